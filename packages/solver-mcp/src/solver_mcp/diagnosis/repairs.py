"""The least change of a bound or a deadline that makes the hard rules feasible."""

from collections.abc import Iterator, Sequence

from solver_mcp.diagnosis.relaxations import DEADLINE, MOST_STEPS, Relaxation, relaxation_of
from solver_mcp.diagnosis.trials import Trials
from solver_mcp.expr.values import text_of
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.results import Repair


def repairs_of(
    trials: Trials, hard: Sequence[Rule], rule: Rule, witness: Sequence[Placement]
) -> Iterator[Repair]:
    """`witness` meets every hard rule but this one."""
    if not (both := relaxation_of(rule, trials.grounding.model, trials.problem.data)):
        return
    others, found = [each for each in hard if each is not rule], False
    for keys in [[key] for key in both.keys] + [both.keys] * (len(both.keys) > 1):
        if found and len(keys) > 1:
            break
        way = both._replace(keys=keys)
        enough = way.steps_to_admit(witness)
        if (
            enough is None
            and (far := trials.try_rules([*others, way.by(MOST_STEPS)]).witness) is not None
        ):
            enough = way.steps_to_admit(far)
        if enough is not None:
            found = True
            yield _tightest(trials, others, way, enough)


def joint_repair(
    trials: Trials, broken: Sequence[Rule], near: Sequence[Placement]
) -> Repair | None:
    """Where no one rule is to blame: loosen all that the least bad assignment breaks."""
    moves = []
    for rule in broken:
        if not (both := relaxation_of(rule, trials.grounding.model, trials.problem.data)):
            return None
        ways = [*(both._replace(keys=[key]) for key in both.keys), both]
        sized = ((way, steps) for way in ways if (steps := way.steps_to_admit(near)))
        if not (chosen := next(sized, None)):
            return None
        moves.append(chosen)
    return _repair(moves, smallest=False)


def _tightest(trials: Trials, others: list[Rule], way: Relaxation, enough: int) -> Repair:
    too_few, proved = way.fewest - 1, way.is_exact
    while enough - too_few > 1:
        # The fewest steps are often enough.
        middle = (too_few + enough) // 2 if too_few >= way.fewest else way.fewest
        trial = trials.try_rules([*others, way.by(middle)])
        if trial.witness is None:
            too_few, proved = middle, proved and trial.refuted
        else:
            enough = way.steps_to_admit(trial.witness) or middle
    return _repair([(way, enough)], smallest=proved)


def _repair(moves: Sequence[tuple[Relaxation, int]], *, smallest: bool) -> Repair:
    changes, phrases = [], []
    for way, steps in moves:
        for change in way.changes(steps):
            changes.append(change)
            delay = f", which allows being {text_of(way.size(steps))} late"
            phrase = f'{change.field} of "{change.constraint}" from {change.old} to {change.to}'
            phrases.append(phrase + delay * (change.field == DEADLINE))
    return Repair(changes=changes, smallest=smallest, text=f"Change {' and '.join(phrases)}.")

"""The steps of a diagnosis. Each has a share of the time, and offers what is known so far."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import Handler, JobContext
from solver_mcp.diagnosis.conflicts import pare, shrink
from solver_mcp.diagnosis.local_repairs import LocalRepairs
from solver_mcp.diagnosis.parts import Part, named_part, smallest_refuted
from solver_mcp.diagnosis.repairs import joint_repair, repairs_of
from solver_mcp.diagnosis.suspects import by_suspicion, neighbourhoods
from solver_mcp.diagnosis.trials import Trials
from solver_mcp.engines import cpsat, shortages
from solver_mcp.expr.values import text_of
from solver_mcp.grounding import ground
from solver_mcp.inputs import Solution, SpecRequest
from solver_mcp.levels import Level
from solver_mcp.model.regularity import is_regular
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.primitives.routes.implicit import ImplicitRule
from solver_mcp.results import Conflict, LocalRepair, Repair, name_some, without_waiting
from solver_mcp.results.scores import name_rules, rule_detail, total_score
from solver_mcp.score import OutOfTime, Scoring, find_feasible, score
from solver_mcp.search.incumbent import Incumbent
from solver_mcp.search.portfolio import Budget
from solver_mcp.spec import Problem, read_spec
from solver_mcp.tools.diagnose_infeasible.schema import DIAGNOSE, DiagnoseRequest, DiagnoseResult
from solver_mcp.tools.solutions import read_start

_MATCHES_SHOWN = 20
_WIND_DOWN_SECONDS = 0.1
_SECOND_OPINION_SECONDS = 1.0
_RULES_EXEMPTED = 4
_FEW_CULPRITS = 30
"""Where an argument needs more entities than this, no search for fewer is worth the wait."""


def diagnose(request: DiagnoseRequest, context: JobContext[DiagnoseResult]) -> DiagnoseResult:
    problem = read_spec(request.spec.text, request.spec.file, request.spec.attachments)
    budget = Budget(context.deadline - _WIND_DOWN_SECONDS, context.cores, context.memory_bytes)
    diagnosis = _Diagnosis(problem, request.spec, budget)
    steps: list[tuple[str, Callable[[], None]]] = [
        ("Searching for a feasible assignment", partial(diagnosis.search, 0.15)),
        ("Looking at a few entities at a time", partial(diagnosis.narrow_down, 0.25)),
        ("Searching on", partial(diagnosis.search, 0.85)),
        ("Looking at a few entities at a time", partial(diagnosis.narrow_down, 0.4)),
        ("Finding the rules in conflict", diagnosis.blame_rules),
        ("Trying exceptions", diagnosis.repair_locally),
        ("Dropping one rule at a time", diagnosis.relax),
        ("Trying repairs", diagnosis.repair),
        ("Finding the entities in conflict", diagnosis.blame_entities),
    ]
    for message, step in steps:
        context.progress(message)
        step()
        context.offer(result := diagnosis.result())
        if result.outcome.is_answer:
            break
    return result


class _Diagnosis:
    def __init__(self, problem: Problem, spec: SpecRequest, budget: Budget) -> None:
        self._spec = spec
        self._problem = problem
        self._trials = Trials(problem, ground(problem), budget)
        model = self._trials.grounding.model
        live = {x.rule for x in (*model.penalties, *(model.order.penalties if model.order else ()))}
        idle = {x for x in problem.rules if isinstance(x, ImplicitRule) and x.id not in live}
        self._hard = [x for x in problem.rules if x.level is Level.HARD and x not in idle]
        self._incumbent = Incumbent(
            self._trials.with_rules(self._hard), read_start(problem, Solution())[0]
        )
        self._scoring = self._incumbent.best
        self._rules: list[Rule] = self._hard
        self._entities = [x for x, pin in enumerate(problem.data.pin_index.tolist()) if pin < 0]
        self._rules_are_minimal = self._entities_are_minimal = False
        self._relaxed: dict[Rule, Sequence[Placement]] = {}
        self._untried: list[str] = []
        self._repairs: list[Repair] = []
        self._local_repairs: list[LocalRepair] = []
        self._narrowed: Scoring | None = None
        self._within = ""
        order = self._trials.grounding.only({rule.id for rule in self._hard}).model.order
        makes_wait = problem.hard_precedences or problem.crews
        self._waiting_may_help = bool(order and makes_wait and not is_regular(order))
        """If so, rules that cannot be met alone may be met once a precedence is added."""

    def search(self, share: float) -> None:
        if self._incumbent.refuted_by:
            return
        self._trials.allot(1)
        once_refuted = min(1, self._trials.seconds_left() / 10)
        self._trials.allot(share)
        self._trials.search(self._incumbent, once_refuted)
        self._scoring = score(self._problem, self._incumbent.best.placements)

    def narrow_down(self, share: float) -> None:
        """On a part that cannot be met, every later trial that fails does so at once."""
        trials, refuted_by = self._trials, self._incumbent.refuted_by
        if trials.part or trials.core or self._scoring is self._narrowed:
            return
        trials.allot(share / 2 if refuted_by else share)
        self._narrowed = self._scoring
        if not refuted_by:
            few = neighbourhoods(self._problem, self._scoring, trials.grounding.model)
            trials.core = next((x for x in few if trials.try_entities(self._hard, x).refuted), ())
        if not trials.core and not trials.grounding.impossible:
            part = self._refuted_part() if len(self._entities) > _FEW_CULPRITS else None
            if part:
                self._within, trials.part = part.name, part.entities
                self._entities = sorted(part.entities.intersection(self._entities))
        if trials.core or trials.part:
            refuted_by.add(shortages.NAME if trials.is_short else cpsat.NAME)

    def _refuted_part(self) -> Part | None:
        trials = self._trials
        if (shortage := trials.shortage(self._hard, self._entities)) and shortage.entities:
            trials.is_short = True
            return named_part(self._problem, shortage.entities)
        return smallest_refuted(
            self._problem,
            self._scoring,
            lambda x: trials.try_part(self._hard, x.entities) if trials.seconds_left() else None,
        )

    def blame_rules(self) -> None:
        if self._incumbent.refuted_by:
            self._trials.allot(0.3)
            counted, broken = self._trials.grounding.impossible, self._broken_rules()
            suspects = sorted(self._hard, key=lambda x: (x.id not in counted, x not in broken))
            if part := self._trials.part:
                suspects, _ = shrink(suspects, lambda rules: self._trials.try_part(rules, part))
            self._rules, self._rules_are_minimal = shrink(suspects, self._trials.try_rules)
            if self._waiting_may_help:
                self._rules, self._rules_are_minimal = pare(self._rules, self._trials.try_rules)

    def repair_locally(self) -> None:
        trials, near = self._trials, self._incumbent.best.placements
        trials.allot(0.55)
        local = LocalRepairs(trials, self._spec, is_refuted=bool(self._incumbent.refuted_by))
        broken, found = self._broken_rules(), []
        suspects = sorted(self._rules, key=lambda each: each not in broken)[:_RULES_EXEMPTED]
        suspects = suspects if self._incumbent.refuted_by else broken[:_RULES_EXEMPTED]
        share = 1 / (len(suspects) + 1)
        others = [local.leave_open(near, share), local.add_one(self._scoring, share)]
        for index, rule in enumerate(suspects):
            witness = local.least_breaking(rule, near, 1 / (len(suspects) - index))
            if witness is not None:
                self._relaxed[rule] = witness
                found.append(local.exempt(witness))
        found = found if any(found) else [local.exempt(near)]
        self._local_repairs = list(filter(None, [*found, *others]))

    def relax(self) -> None:
        """Dropping a rule outside the conflict would leave the conflict, as a rule."""
        self._trials.allot(0.35 if self._incumbent.refuted_by else 0.7)
        broken = self._broken_rules()
        suspects = self._hard if self._waiting_may_help else self._rules
        suspects = [rule for rule in suspects if rule not in self._relaxed]
        for rule in sorted(suspects, key=lambda each: each not in broken):
            trial = self._trials.try_rules([each for each in self._hard if each is not rule])
            if trial.witness is not None:
                self._relaxed[rule] = trial.witness
            elif trial.is_open:
                self._untried.append(rule.id)

    def repair(self) -> None:
        self._trials.allot(0.45 if self._incumbent.refuted_by else 1)
        for rule, witness in self._relaxed.items():
            self._repairs += repairs_of(self._trials, self._hard, rule, witness)
        near = self._incumbent.best.placements
        if not self._repairs and (joint := joint_repair(self._trials, self._broken_rules(), near)):
            self._repairs.append(joint)
        for repair in self._repairs:  # without a proof, no change at all may be needed
            repair.smallest &= bool(self._incumbent.refuted_by)

    def blame_entities(self) -> None:
        if not self._incumbent.refuted_by:
            return
        trials, rules = self._trials, self._rules
        trials.allot(0.8)
        culprits = list(
            filter(None, trials.grounding.only({x.id for x in rules}).culprits.values())
        )
        known = min(culprits, key=len, default=trials.core)
        if known and trials.try_entities(rules, known).refuted:
            self._entities = sorted(set(known).intersection(self._entities))
        needed, minimal = by_suspicion(self._problem, self._scoring, self._entities), False
        if not (culprits or trials.is_short) or len(needed) <= _FEW_CULPRITS:
            needed, minimal = shrink(needed, lambda x: trials.try_entities(rules, x))
        trials.allot(0.6)
        if len(needed) == len(self._entities) or trials.try_entities(rules, needed).refuted:
            self._entities, self._entities_are_minimal = sorted(needed), minimal
            if trials.part and len(needed) > 1:
                self._within = named_part(self._problem, needed).name or self._within
        trials.allot(1)
        if len(self._incumbent.refuted_by) < 2:
            self._seek_second_opinion()

    def result(self) -> DiagnoseResult:
        outcome = Outcome.SOLVED if self._incumbent.is_feasible else self._incumbent.outcome
        refuted = outcome is Outcome.UNSOLVABLE
        conflict = self._conflict() if refuted else None
        return DiagnoseResult(
            outcome=outcome,
            verified=outcome.is_answer or (refuted and len(self._incumbent.refuted_by) > 1),
            findings=[*self._trials.grounding.warnings, *self._notes()],
            message=" ".join(self._sentences(outcome, conflict)),
            score=total_score(self._scoring),
            broken_hard_constraints=[rule_detail(x, _MATCHES_SHOWN) for x in self._scoring.broken],
            feasible_single_relaxations=sorted(rule.id for rule in self._relaxed),
            conflict=conflict,
            local_repairs=self._local_repairs,
            repairs=self._repairs,
        )

    def _broken_rules(self) -> list[Rule]:
        return [scored.rule for scored in self._scoring.broken]

    def _seek_second_opinion(self) -> None:
        trials, refuted_by = self._trials, self._incumbent.refuted_by
        rules = self._hard if self._waiting_may_help else self._rules
        optional = self._problem.entity_index.keys() - set(self._entity_ids())
        trials.allot(
            min(1, _SECOND_OPINION_SECONDS / max(trials.seconds_left(), _WIND_DOWN_SECONDS))
        )
        if cpsat.NAME not in refuted_by and trials.ask_cpsat(rules, self._entities).refuted:
            refuted_by.add(cpsat.NAME)
            return
        with suppress(OutOfTime):
            deadline = time.monotonic() + trials.seconds_left()
            if find_feasible(trials.with_rules(rules), deadline, optional) is None:
                refuted_by.add("exhaustive search")

    def _entity_ids(self) -> list[str]:
        return sorted(self._problem.data.entities[each]["id"] for each in self._entities)

    def _conflict(self) -> Conflict:
        rules, entities = sorted(rule.id for rule in self._rules), self._entity_ids()
        named = name_some([f'"{rule}"' for rule in rules])
        subject = (
            f"Rule {named} cannot be met"
            if len(rules) == 1
            else f"Rules {named} cannot be met together"
        )
        scope = f"for {name_some(entities)}" if entities else "whichever entities take part"
        pins = ", with the pinned entities where they are" if self._problem.data.pins else ""
        within = f", within {self._within}" * bool(self._within)
        because = "".join(map(self._reason, rules)) or self._shortage_in_words()
        nulls = "".join(
            f' A null from "{x.id}" forbids that choice.'
            for x in self._rules
            if x.is_implicit and x.id.endswith(("duration", "travel"))
        )
        meanings = "".join(
            f" {x.guide}" for x in self._rules if isinstance(x, ImplicitRule) and x.guide
        )
        return Conflict(
            constraints=rules,
            entities=entities,
            minimal=self._rules_are_minimal and self._entities_are_minimal,
            within=self._within or None,
            text=f"{subject} {scope}{within}{pins}{because}.{nulls}{meanings}",
        )

    def _shortage_in_words(self) -> str:
        if not (
            self._trials.is_short and (x := self._trials.shortage(self._rules, self._entities))
        ):
            return ""
        [rule] = [each for each in self._rules if each.id == x.penalty.rule]
        need, supply = (text_of(n * x.penalty.unit / rule.weight) for n in (x.need, x.supply))
        if x.of_room:
            return (
                f': under "{rule.id}" they bring {need}, and the groups open to them hold {supply}'
            )
        return f': "{rule.id}" needs {need} there, and the entities can bring at most {supply}'

    def _reason(self, rule: str) -> str:
        grounding = self._trials.grounding.only({each.id for each in self._rules})
        pins = self._problem.data.pin_index
        if not (reason := grounding.impossible.get(rule)):
            return ""
        argued = {each for each in grounding.culprits.get(rule, ()) if pins[each] < 0}
        return f": {reason}" if argued <= set(self._entities) else f". Besides, {reason}"

    def _sentences(self, outcome: Outcome, conflict: Conflict | None) -> list[str]:
        if outcome.is_answer:
            return ["Every hard rule can be met. The score is of the first such answer found."]
        unproved = "No feasible assignment was found, and none was ruled out. The least bad breaks"
        sentences = [
            conflict.text if conflict else f"{unproved} {name_rules(self._scoring.broken)}."
        ]
        if conflict and not conflict.entities and not self._trials.grounding.impossible:
            sentences.append(f"The least bad assignment breaks {name_rules(self._scoring.broken)}.")
        if self._relaxed:
            rules = " or ".join(sorted(f'"{rule.id}"' for rule in self._relaxed))
            sentences.append(f"Without {rules} it is feasible.")
        elif conflict and not self._untried:
            sentences.append("Dropping any one rule is not enough.")
        sentences += without_waiting([*self._trials.grounding.warnings, *self._notes()], outcome)
        cures = [*(x.text for x in self._local_repairs), *(x.text for x in self._repairs)]
        return [*sentences, *(f"Tried and feasible: {cure}" for cure in cures)]

    def _notes(self) -> list[Finding]:
        message = f"Time ran out on whether dropping these would help: {name_some(self._untried)}."
        notes = [
            each for each in dict.fromkeys(self._incumbent.findings) if each.code != "slower_engine"
        ]
        if self._untried:
            notes.append(Finding.note("relaxation_open", message, "Allow more time."))
        return notes


HANDLERS = [Handler(DIAGNOSE, diagnose)]

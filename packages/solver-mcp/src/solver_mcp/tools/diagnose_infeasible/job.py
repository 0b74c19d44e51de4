"""The steps of a diagnosis. Each has a share of the time, and offers what is known so far."""

import time
from collections.abc import Sequence
from contextlib import suppress

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import Handler, JobContext
from solver_mcp.diagnosis.conflicts import pare, shrink
from solver_mcp.diagnosis.repairs import joint_repair, repairs_of
from solver_mcp.diagnosis.suspects import by_suspicion, neighbourhoods
from solver_mcp.diagnosis.trials import Trials
from solver_mcp.engines import cpsat
from solver_mcp.grounding import ground
from solver_mcp.inputs import Solution
from solver_mcp.levels import Level
from solver_mcp.model.regularity import is_regular
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.results import Conflict, Repair, name_some, without_waiting
from solver_mcp.results.scores import name_rules, rule_detail, total_score
from solver_mcp.score import OutOfTime, find_feasible, score
from solver_mcp.search.incumbent import Incumbent
from solver_mcp.search.portfolio import Budget
from solver_mcp.spec import Problem, read_spec
from solver_mcp.tools.diagnose_infeasible.schema import DIAGNOSE, DiagnoseRequest, DiagnoseResult
from solver_mcp.tools.solutions import read_start

_MATCHES_SHOWN = 20
_WIND_DOWN_SECONDS = 0.1
_SECOND_OPINION_SECONDS = 1.0
_FEW_CULPRITS = 30
"""Where an argument needs more entities than this, no search for fewer is worth the wait."""


def diagnose(request: DiagnoseRequest, context: JobContext[DiagnoseResult]) -> DiagnoseResult:
    problem = read_spec(request.spec.text, request.spec.file, request.spec.attachments)
    diagnosis = _Diagnosis(
        problem, Budget(context.deadline - _WIND_DOWN_SECONDS, context.cores, context.memory_bytes)
    )
    steps = {
        "Searching for a feasible assignment": diagnosis.search,
        "Looking at a few entities at a time": diagnosis.narrow_down,
        "Finding the rules in conflict": diagnosis.blame_rules,
        "Dropping one rule at a time": diagnosis.relax,
        "Trying repairs": diagnosis.repair,
        "Finding the entities in conflict": diagnosis.blame_entities,
    }
    for message, step in steps.items():
        context.progress(message)
        step()
        context.offer(result := diagnosis.result())
        if result.outcome.is_answer:
            break
    return result


class _Diagnosis:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self._problem = problem
        self._trials = Trials(problem, ground(problem), budget)
        self._hard = [rule for rule in problem.rules if rule.level is Level.HARD]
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
        order = self._trials.grounding.only({rule.id for rule in self._hard}).model.order
        self._waiting_may_help = bool(order and problem.hard_precedences and not is_regular(order))
        """If so, rules that cannot be met alone may be met once a precedence is added."""

    def search(self) -> None:
        self._trials.allot(0.6)
        self._trials.search(
            self._incumbent, seconds_once_refuted=min(1, self._trials.seconds_left() / 6)
        )
        self._scoring = score(self._problem, self._incumbent.best.placements)

    def narrow_down(self) -> None:
        trials = self._trials
        trials.allot(0.4)
        if not self._incumbent.refuted_by:
            few = neighbourhoods(self._problem, self._scoring, trials.grounding.model)
            trials.core = next((x for x in few if trials.try_entities(self._hard, x).refuted), ())
            self._incumbent.refuted_by.update([cpsat.NAME] if trials.core else [])

    def blame_rules(self) -> None:
        if self._incumbent.refuted_by:
            self._trials.allot(0.3)
            counted, broken = self._trials.grounding.impossible, self._broken_rules()
            suspects = sorted(self._hard, key=lambda x: (x.id not in counted, x not in broken))
            self._rules, self._rules_are_minimal = shrink(suspects, self._trials.try_rules)
            if self._waiting_may_help:
                self._rules, self._rules_are_minimal = pare(self._rules, self._trials.try_rules)

    def relax(self) -> None:
        """Dropping a rule outside the conflict would leave the conflict, as a rule."""
        self._trials.allot(0.35 if self._incumbent.refuted_by else 0.7)
        broken = self._broken_rules()
        suspects = self._hard if self._waiting_may_help else self._rules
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
        culprits = [x for rule in rules if (x := trials.grounding.culprits.get(rule.id))]
        known = min(culprits, key=len, default=trials.core)
        if known and trials.try_entities(rules, known).refuted:
            self._entities = sorted(set(known).intersection(self._entities))
        needed, minimal = by_suspicion(self._problem, self._scoring, self._entities), False
        if not culprits or len(needed) <= _FEW_CULPRITS:
            needed, minimal = shrink(needed, lambda x: trials.try_entities(rules, x))
        trials.allot(0.6)
        if len(needed) == len(self._entities) or trials.try_entities(rules, needed).refuted:
            self._entities, self._entities_are_minimal = sorted(needed), minimal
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
        because = "".join(map(self._reason, rules))
        nulls = "".join(
            f' A null from "{x.id}" forbids that choice.' for x in self._rules if x.is_implicit
        )
        return Conflict(
            constraints=rules,
            entities=entities,
            minimal=self._rules_are_minimal and self._entities_are_minimal,
            text=f"{subject} {scope}{pins}{because}.{nulls}",
        )

    def _reason(self, rule: str) -> str:
        grounding, pins = self._trials.grounding, self._problem.data.pin_index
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
        if self._relaxed:
            rules = " or ".join(sorted(f'"{rule.id}"' for rule in self._relaxed))
            sentences.append(f"Without {rules} it is feasible.")
        elif conflict and not self._untried:
            sentences.append("Dropping any one rule is not enough.")
        sentences += without_waiting([*self._trials.grounding.warnings, *self._notes()], outcome)
        return [*sentences, *(f"Tried and feasible: {repair.text}" for repair in self._repairs)]

    def _notes(self) -> list[Finding]:
        message = f"Time ran out on whether dropping these would help: {name_some(self._untried)}."
        notes = [each for each in self._incumbent.findings if each.code != "slower_engine"]
        if self._untried:
            notes.append(Finding.note("relaxation_open", message, "Allow more time."))
        return notes


HANDLERS = [Handler(DIAGNOSE, diagnose)]

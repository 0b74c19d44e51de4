"""The steps of a diagnosis. Each has a share of the time, and offers what is known so far."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import JobContext
from solver_mcp.assignments import name_some, read_start
from solver_mcp.diagnosis.conflicts import shrink
from solver_mcp.diagnosis.repairs import joint_repair, repairs_of
from solver_mcp.diagnosis.trials import Laboratory
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.report import name_rules, rule_detail, total_score
from solver_mcp.requests import DiagnoseRequest, Solution
from solver_mcp.results import Conflict, DiagnoseResult, Repair
from solver_mcp.score import OutOfTime, find_feasible, score
from solver_mcp.solving.ledger import Ledger
from solver_mcp.solving.portfolio import Budget
from solver_mcp.spec import Problem, ground, read_spec

_MATCHES_SHOWN = 20
_WIND_DOWN_SECONDS = 0.1
_SECOND_OPINION_SECONDS = 1.0


def diagnose(request: DiagnoseRequest, context: JobContext[DiagnoseResult]) -> DiagnoseResult:
    problem = read_spec(request.spec.text, request.spec.file, request.spec.attachments)
    case = _Case(
        problem, Budget(context.deadline - _WIND_DOWN_SECONDS, context.cores, context.memory_bytes)
    )
    steps = {
        "Searching for a feasible assignment": case.search,
        "Finding the rules in conflict": case.blame_rules,
        "Dropping one rule at a time": case.relax,
        "Trying repairs": case.repair,
        "Finding the entities in conflict": case.blame_entities,
    }
    for message, step in steps.items():
        context.progress(message)
        step()
        context.offer(result := case.result())
        if result.outcome.is_answer:
            break
    return result


class _Case:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self._problem = problem
        self._lab = Laboratory(problem, ground(problem), budget)
        self._hard = [rule for rule in problem.rules if rule.level is Level.HARD]
        self._ledger = Ledger(self._lab.with_rules(self._hard), read_start(problem, Solution())[0])
        self._scoring = self._ledger.best
        self._rules: list[Rule] = self._hard
        self._entities = [x for x, pin in enumerate(problem.data.pin_index.tolist()) if pin < 0]
        self._rules_are_minimal = self._entities_are_minimal = False
        self._relaxed: dict[Rule, Sequence[Placement]] = {}
        self._untried: list[str] = []
        self._repairs: list[Repair] = []

    def search(self) -> None:
        self._lab.allot(0.6)
        self._lab.search(self._ledger, seconds_once_refuted=min(1, self._lab.seconds_left() / 6))
        self._scoring = score(self._problem, self._ledger.best.placements)

    def blame_rules(self) -> None:
        if self._ledger.refuted_by:
            self._lab.allot(0.3)
            counted, broken = self._lab.grounding.impossible, self._broken_rules()
            suspects = sorted(self._hard, key=lambda x: (x.id not in counted, x not in broken))
            self._rules, self._rules_are_minimal = shrink(suspects, self._lab.try_rules)

    def relax(self) -> None:
        """Dropping a rule outside the conflict would leave the conflict."""
        self._lab.allot(0.35 if self._ledger.refuted_by else 0.7)
        broken = self._broken_rules()
        for rule in sorted(self._rules, key=lambda each: each not in broken):
            trial = self._lab.try_rules([each for each in self._hard if each is not rule])
            if trial.witness is not None:
                self._relaxed[rule] = trial.witness
            elif trial.is_open:
                self._untried.append(rule.id)

    def repair(self) -> None:
        self._lab.allot(0.45 if self._ledger.refuted_by else 1)
        for rule, witness in self._relaxed.items():
            self._repairs += repairs_of(self._lab, self._hard, rule, witness)
        near = self._ledger.best.placements
        if not self._repairs and (joint := joint_repair(self._lab, self._broken_rules(), near)):
            self._repairs.append(joint)
        for repair in self._repairs:  # without a proof, no change at all may be needed
            repair.smallest &= bool(self._ledger.refuted_by)

    def blame_entities(self) -> None:
        if not self._ledger.refuted_by:
            return
        lab, rules = self._lab, self._rules
        lab.allot(0.8)
        needed, minimal = shrink(self._suspect_entities(), lambda x: lab.try_entities(rules, x))
        lab.allot(0.6)
        if len(needed) == len(self._entities) or lab.try_entities(rules, needed).refuted:
            self._entities, self._entities_are_minimal = sorted(needed), minimal
        lab.allot(1)
        if len(self._ledger.refuted_by) < 2:
            self._seek_second_opinion()

    def result(self) -> DiagnoseResult:
        outcome = Outcome.SOLVED if self._ledger.is_feasible else self._ledger.outcome
        refuted = outcome is Outcome.UNSOLVABLE
        conflict = self._conflict() if refuted else None
        return DiagnoseResult(
            outcome=outcome,
            verified=outcome.is_answer or (refuted and len(self._ledger.refuted_by) > 1),
            findings=[*self._lab.grounding.warnings, *self._ledger.findings, *self._notes()],
            message=" ".join(self._sentences(outcome, conflict)),
            score=total_score(self._scoring),
            broken_hard_constraints=[rule_detail(x, _MATCHES_SHOWN) for x in self._scoring.broken],
            feasible_single_relaxations=sorted(rule.id for rule in self._relaxed),
            conflict=conflict,
            repairs=self._repairs,
        )

    def _broken_rules(self) -> list[Rule]:
        return [scored.rule for scored in self._scoring.broken]

    def _suspect_entities(self) -> list[int]:
        """Those in broken matches first, then those nearest to them in the spec."""
        index = self._problem.entity_index
        matches = (match for scored in self._scoring.broken for match in scored.matches)
        counts = Counter(index[entity["id"]] for match in matches for entity, _ in match.placements)
        centre = next(iter(counts), 0)
        return sorted(self._entities, key=lambda each: (-counts[each], abs(each - centre)))

    def _seek_second_opinion(self) -> None:
        optional = self._problem.entity_index.keys() - set(self._entity_ids())
        deadline = time.monotonic() + min(_SECOND_OPINION_SECONDS, self._lab.seconds_left())
        with suppress(OutOfTime):
            if find_feasible(self._lab.with_rules(self._rules), deadline, optional) is None:
                self._ledger.refuted_by.add("exhaustive search")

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
        reasons = [self._lab.grounding.impossible.get(rule) for rule in rules]
        because = "".join(f": {reason}" for reason in reasons if reason)
        return Conflict(
            constraints=rules,
            entities=entities,
            minimal=self._rules_are_minimal and self._entities_are_minimal,
            text=f"{subject} {scope}{pins}{because}.",
        )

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
        return [*sentences, *(f"Tried and feasible: {repair.text}" for repair in self._repairs)]

    def _notes(self) -> list[Finding]:
        message = f"Time ran out on whether dropping these would help: {name_some(self._untried)}."
        return (
            [Finding.note("relaxation_open", message, "Allow more time.")] if self._untried else []
        )

"""The rows of one task. It runs in a process of a Pool, in one turn or two."""

import time
from dataclasses import dataclass, replace
from enum import Enum, auto

from mcp_shared.contract import Failure, Outcome
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import TaskReader, read_plan, replay
from mcp_shared.pddl.simulation.successors import Inexact
from pytyr_mcp.proving.proof import Proof
from pytyr_mcp.proving.prover import prove_in_turn, prove_quickly
from pytyr_mcp.tools.build_dataset.graph import START, StateGraph
from pytyr_mcp.tools.build_dataset.rows import Label, Selection, task_row
from pytyr_mcp.tools.build_dataset.schema import Coverage, Labelled, LabelRequest, Problem
from pytyr_mcp.tools.build_dataset.single_states import along_plan, edges_of, label_siblings
from pytyr_mcp.tools.build_dataset.whole_space import CheckedCosts, Costs, Refuted, find_costs
from pytyr_mcp.tools.sample_generator.draws import FormOf

_SECONDS_A_ROW, _SECONDS_FOR_ROWS = 0.005, 30
"""Generous, since they only end what hangs."""
_UNLISTED_STATES_A_STATE = 10
"""States that get no row cost so little that the backward search may have more of them."""
_MOST_SLOW_STATES = 20_000


class Turn(Enum):
    QUICK = auto()
    """Searches in this very process, which is killed if one takes long."""
    ALL_ROWS = auto()
    """The same again, with time for a row for each state of a space that is known to fit."""
    THOROUGH = auto()
    """Searches in processes of their own, for the rest of the task's time."""


@dataclass(frozen=True)
class Assignment:
    problem: Problem
    turn: Turn
    seconds: float
    """For its searches."""
    rows: int = 0

    @property
    def allowance(self) -> float:
        if self.turn is Turn.QUICK:
            return self.seconds
        return self.seconds + _SECONDS_FOR_ROWS + self.rows * _SECONDS_A_ROW


@dataclass(frozen=True)
class Labeller:
    request: LabelRequest
    reader: TaskReader
    form_of: FormOf | None
    context: JobContext[Proof]

    def __call__(self, assignment: Assignment) -> Labelled | Assignment | None:
        """None when the task needs a thorough turn."""
        problem, request = assignment.problem, self.request
        context = replace(self.context, deadline=time.monotonic() + assignment.seconds)
        graph = StateGraph(task := self.reader.read(problem.text)[0])
        try:
            if assignment.turn is Turn.THOROUGH:
                proof = prove_in_turn(task, request.effort, context)
                return self._from_proof(problem, graph, proof, context)
            if costs := self._costs(graph, context.deadline):
                is_listed = request.states == "all" and costs.size <= request.effort.max_states
                is_slow = is_listed and costs.size * _SECONDS_A_ROW > context.seconds_left()
                if is_slow and assignment.turn is Turn.QUICK:
                    return Assignment(problem, Turn.ALL_ROWS, request.seconds_each, costs.size)
                coverage = "all" if is_listed else self._partial_coverage
                return self._from_costs(problem, graph, costs, coverage)
            if request.states in ("none", "plan") and (
                quick := prove_quickly(task, [], request.effort)
            ):
                return self._from_proof(problem, graph, quick, context)
        except Refuted:
            print(f"The backward search of task {problem.position} failed its check.")
        except Inexact as reason:
            return self.unlabelled(problem, Outcome.UNKNOWN, f"No state is exact, as {reason}.")
        except Failure as failure:
            return self.unlabelled(problem, failure.outcome, failure.findings[0].message)
        return None

    def unlabelled(self, problem: Problem, outcome: Outcome, reason: str) -> Labelled:
        row = task_row(self.reader.read(problem.text)[0], outcome)
        row.reason = reason
        return Labelled(position=problem.position, task=row)

    @property
    def _partial_coverage(self) -> Coverage:
        return "siblings" if self.request.states == "all" else self.request.states

    def _costs(self, graph: StateGraph, deadline: float) -> Costs | None:
        states, effort = self.request.states, self.request.effort
        if states in ("none", "plan"):
            return find_costs(graph, effort.max_states, 0, deadline) if effort.optimal else None
        slow = effort.max_states if states == "all" else min(effort.max_states, _MOST_SLOW_STATES)
        return find_costs(graph, _UNLISTED_STATES_A_STATE * effort.max_states, slow, deadline)

    def _from_costs(
        self, problem: Problem, graph: StateGraph, costs: Costs, coverage: Coverage
    ) -> Labelled:
        checked = CheckedCosts(graph, costs)
        plan = checked.plan()
        selection = Selection(graph, plan, coverage)
        labels = {state: checked.label(state) for state in selection.arrivals}
        row = task_row(graph.task, Outcome.UNSOLVABLE if plan is None else Outcome.OPTIMAL)
        row.verified, row.states = checked.label(START).verified, coverage
        if plan is None:
            row.reason = checked.why_no_plan()
        else:
            row.plan, row.length = "\n".join(edge.step for edge in plan), len(plan)
            if (cost := replay(graph.task, read_plan(row.plan)).cost) is None:
                raise Refuted
            row.cost = float(cost)
        states = selection.columns(labels, self.form_of if problem.may_overlap else None)
        return Labelled(position=problem.position, task=row, states=states)

    def _from_proof(
        self, problem: Problem, graph: StateGraph, proof: Proof, context: JobContext[Proof]
    ) -> Labelled:
        row = task_row(graph.task, proof.outcome)
        row.verified, row.cost, row.length = proof.verified, proof.plan_cost, proof.plan_length
        row.plan = proof.plan
        row.reason = proof.reason or " ".join(map(str, proof.findings)) or None
        if proof.plan is not None:
            plan = edges_of(graph, proof.plan)
            labels = along_plan(graph, plan, proof.outcome is Outcome.OPTIMAL)
        elif proof.outcome is Outcome.UNSOLVABLE:
            plan, labels = None, {START: Label(None, exact=True, verified=proof.verified)}
        else:
            return Labelled(position=problem.position, task=row)
        row.states = self._partial_coverage
        selection = Selection(graph, plan, row.states)
        label_siblings(graph, selection, labels, self.request.effort, context)
        states = selection.columns(labels, self.form_of if problem.may_overlap else None)
        return Labelled(position=problem.position, task=row, states=states)

"""Which parts of a goal can be reached together, and which exclude each other."""

from collections.abc import Iterator
from dataclasses import replace

from mcp_shared.contract import Outcome
from mcp_shared.pddl import Replay, Task, replay
from mcp_shared.pddl.formulas import And, Condition, conjuncts, fluents_read
from mcp_shared.pddl.printing import show, show_first
from mcp_shared.planning.claims import NoPlan
from mcp_shared.planning.evidence import Evidence, Source
from pddl_mcp.explain.oracle import Oracle
from pddl_mcp.explain.preconditions import why_never


class GoalAnalysis:
    """For a task that is proved to have no plan."""

    def __init__(self, task: Task, oracle: Oracle) -> None:
        self._task, self._oracle = task, oracle
        self._goals = list(dict.fromkeys(conjuncts(task.goal)))
        self.conflict = self._goals
        """Goals that are proved not to be reachable together."""
        self.furthest: Replay = replay(task, ())
        """The plan that meets the most goals of those found."""
        self._is_minimal = False
        self._story = ""

    @property
    def has_cause(self) -> bool:
        return bool(self._story) if len(self.conflict) == 1 else self._is_minimal

    def reasons(self) -> Iterator[str]:
        yield self._tell()
        if len(self._goals) > 1:
            yield from self._find_conflict()
        if len(self.conflict) == 1:
            for story in why_never(self._task, self.conflict[0], self._oracle):
                self._story = story
                yield self._tell()

    def _find_conflict(self) -> Iterator[str]:
        # Goals that hold at the start come last, or they would keep out all that must undo them.
        at_the_start, latest = self._reached(), self.furthest
        kept: list[Condition] = []
        for goal in sorted(self._goals, key=lambda each: each in at_the_start):
            answer = None if latest.state.holds(goal, {}) else self._ask([*kept, goal])
            if answer is None or answer.best:
                kept.append(goal)
                latest = answer.best if answer and answer.best else latest
                if len(self._reached(latest)) >= len(self._reached()):
                    self.furthest = latest
            elif answer.outcome is Outcome.UNSOLVABLE and self.conflict is self._goals:
                self.conflict = [*kept, goal]
                yield self._tell()
                self._shrink_conflict()
            yield self._tell()

    def _shrink_conflict(self) -> None:
        *others, needed = self.conflict
        self._is_minimal = True
        if others and self._ask([needed]).outcome is Outcome.UNSOLVABLE:
            self.conflict = [needed]
            return
        for goal in others:
            rest = [each for each in self.conflict if each is not goal]
            outcome = self._ask(rest).outcome
            if outcome is Outcome.UNSOLVABLE:
                self.conflict = rest
            self._is_minimal &= outcome.is_answer or outcome is Outcome.UNSOLVABLE

    def _ask(self, goals: list[Condition]) -> Evidence:
        if len(goals) == len(self._goals):
            return Evidence(self._task, denials={Source("known", "already"): NoPlan()})
        return self._oracle.ask(replace(self._task, goal=And(tuple(goals))))

    def _reached(self, run: Replay | None = None) -> list[Condition]:
        return [goal for goal in self._goals if (run or self.furthest).state.holds(goal, {})]

    def _tell(self) -> str:
        if len(self.conflict) == 1:
            reason = f"The goal {show(self.conflict[0])} holds in no reachable state{self._cause()}"
        elif self._is_minimal:
            reason = (
                f"The goals {show_first(self.conflict)} exclude each other: "
                "without any one of them, the rest of these can be reached."
            )
        else:
            reason = f"No reachable state meets all of {show_first(self.conflict)}."
        reached = self._reached()
        if not reached:
            return reason
        left = show_first([goal for goal in self._goals if goal not in reached])
        most = f"{len(reached)} of the {len(self._goals)} goals"
        return f"{reason} The best plan found meets {most}: all but {left}."

    def _cause(self) -> str:
        limits = {fluent.function for c in self._task.conditions for fluent in fluents_read(c)}
        if self._story or not limits:
            return f". {self._story}".rstrip()
        return f", given the conditions on {', '.join(sorted(limits))}."

"""The questions that are put to Z3: a plan, a plan for one more goal, and a cheaper plan."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice

from mcp_shared.pddl import Number
from pddl_mcp.engines.patterns.bounds import invariants
from pddl_mcp.engines.patterns.encoding import Encoding, Numbers, text
from pddl_mcp.engines.patterns.operators import (
    Constraint,
    Formula,
    GroundTask,
    Operator,
    Polynomial,
    Valuation,
    joined,
    negated,
)
from pddl_mcp.engines.patterns.ordering import pattern_of
from pddl_mcp.engines.patterns.relevance import Relevance
from pddl_mcp.engines.patterns.solver import Runs, Solver

_MOST_COPIES, _MOST_OPERATORS = 60, 100_000
_COPIES_FOR_ONE_GOAL, _COPIES_FOR_ANY_GOAL = 3, 8
_QUICK, _PATIENT = 100_000, 2_000_000  # Z3 does 5 to 10 million units a second
_MOST_RESTARTS, _MOST_SAVINGS_ASKED = 10, 10
_MOST_STEPS_FOR_A_SAVING = 1000  # a metric may improve without end


class PatternPlanner:
    def __init__(self, task: GroundTask) -> None:
        self._task, self._relevance = task, Relevance(task.operators)
        amounts = (change.amount for each in task.operators for change in each.changes)
        numbers = (*task.start.values.values(), *(n for each in amounts for n in each.values()))
        sort = "Int" if all(number.denominator == 1 for number in numbers) else "Real"
        self._numbers = Numbers(sort, invariants(task))

    def all_at_once(self) -> Runs | None:
        return self._whole_plan(lambda copies, _spent: _PATIENT * copies)

    def briefly(self) -> Runs | None:
        """For tasks that other engines suit better. Those that suit Z3 take it little work."""
        return self._whole_plan(lambda copies, spent: _PATIENT - spent if copies <= 3 else 0)

    def goal_by_goal(self) -> Runs | None:
        """At a dead end it starts again, with the goals that were left in front."""
        goals = list(self._task.goals)
        for _ in range(min(_MOST_RESTARTS, len(goals))):
            state, plan = self._task.start, Runs()
            met, unmet = self._split(goals, state)
            while unmet and (runs := self._one_more_goal(state, met, unmet)):
                reached, _ = self._split(goals, self._after(state, runs).state())
                runs = self._shortened(state, runs, reached)
                state, plan = self._after(state, runs).state(), plan + runs
                met, unmet = self._split(goals, state)
            if not unmet:
                return plan
            if not plan:
                break
            goals = unmet + met
        return None

    def cheaper_plans(self, runs: Runs) -> Iterator[Runs]:
        """The plan, with the pattern before it and after it, holds other plans."""
        start, goals, cost = self._task.start, self._task.goals, self._task.cost
        useful = self._relevance.to([*goals, negated(Constraint(cost or {}, ">"))])
        pattern, latest = pattern_of(useful, start, goals) or [], None
        while runs is not latest:
            latest, around = runs, [*pattern, *(operator for operator, _ in runs), *pattern]
            for runs in self._descent(start, latest, around, goals, cost, _PATIENT):
                yield runs

    def _whole_plan(self, allowance: Callable[[int, int], int]) -> Runs | None:
        """`allowance` gives the effort for so many copies of the pattern, after so much work."""
        start, goals = self._task.start, self._task.goals
        solvers = self._ever_longer(start, self._relevance.to(goals), goals)
        for copies, solver in enumerate(solvers, 1):
            if (effort := allowance(copies, solver.spent)) <= 0:
                break
            if (runs := solver.find(map(solver.encoding.truth, goals), effort)) is not None:
                return self._shortened(start, runs, goals)
        return None

    def _one_more_goal(
        self, state: Valuation, met: list[Formula], unmet: list[Formula]
    ) -> Runs | None:
        """The first that is left, by the few operators that lead to it; failing that, any."""

        def solvers() -> Iterator[Solver]:
            few = self._relevance.to([*met, unmet[0]], self._after(state, []).truth)
            yield from islice(self._ever_longer(state, few, unmet[:1]), _COPIES_FOR_ONE_GOAL)
            every = self._relevance.to(met + unmet)
            yield from islice(self._ever_longer(state, every, unmet), _COPIES_FOR_ANY_GOAL)

        for solver in solvers():
            goals = map(solver.encoding.truth, (*met, joined("or", unmet)))
            if runs := solver.find(goals, _PATIENT):
                return runs
        return None

    def _ever_longer(
        self, state: Valuation, operators: list[Operator], goals: Sequence[Formula]
    ) -> Iterator[Solver]:
        """One solver, with one more copy of the pattern each time."""
        if (pattern := pattern_of(operators, state, goals)) is not None:
            solver = Solver(state, self._numbers)
            for _ in range(min(_MOST_COPIES, _MOST_OPERATORS // (len(pattern) + 1))):
                solver.extend(pattern)
                yield solver

    def _shortened(self, state: Valuation, runs: Runs, goals: Sequence[Formula]) -> Runs:
        """Z3 runs whatever does no harm."""
        used = [operator for operator, _ in runs]
        return [runs, *self._descent(state, runs, used, goals, None, _QUICK)][-1]

    def _descent(
        self,
        state: Valuation,
        runs: Runs,
        operators: list[Operator],
        goals: Sequence[Formula],
        cost: Polynomial | None,
        effort: int,
    ) -> Iterator[Runs]:
        """Ever cheaper or, with no `cost`, shorter ways to the goals. It asks to save a half,
        and for less whenever it cannot."""

        def price(runs: Runs) -> Number:
            return _steps(runs) if cost is None else Fraction(self._after(state, runs).amount(cost))

        solver = Solver(state, self._numbers)
        solver.extend(operators)
        encoding, best, share = solver.encoding, price(runs), Fraction(1, 2)
        total = text(encoding.steps() if cost is None else encoding.amount(cost))
        short = f"(<= {text(encoding.steps())} {max(_steps(runs), _MOST_STEPS_FOR_A_SAVING)})"
        needs = [*map(encoding.truth, goals), short]
        for _ in range(_MOST_SAVINGS_ASKED):
            saving = int(abs(Fraction(best)) * share)
            bound = f"(< {total} {text(best - saving)})"
            if (better := solver.find([*needs, bound], effort)) is not None:
                best = price(better)
                yield better
            elif saving:
                share /= 4
            else:
                return

    def _after(self, state: Valuation, runs: Runs) -> Encoding:
        encoding = Encoding(state, self._numbers)
        for operator, times in runs:
            encoding.run(operator, times)
        return encoding

    def _split(self, goals: list[Formula], state: Valuation) -> tuple[list[Formula], list[Formula]]:
        """Those that the state meets, and the others."""
        holds = self._after(state, []).truth
        return [goal for goal in goals if holds(goal)], [goal for goal in goals if not holds(goal)]


def _steps(runs: Runs) -> int:
    return sum(times for _, times in runs)

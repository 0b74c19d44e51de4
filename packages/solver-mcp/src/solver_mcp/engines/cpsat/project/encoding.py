"""A project: its hard terms as constraints, the others as costs, and the starts read back.

A term that only the direct evaluator can compute is left out, so this may admit too much.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.cpsat.order.arithmetic import TRUE, Quantity, total
from solver_mcp.engines.cpsat.order.cost_terms import CostTerm, cost_terms
from solver_mcp.engines.cpsat.order.tuning import DISJUNCTIONS, Tuning
from solver_mcp.engines.cpsat.project.intervals import Intervals
from solver_mcp.engines.cpsat.project.resources import excess_of, keep_within
from solver_mcp.engines.cpsat.variables import Variables
from solver_mcp.engines.lower_bounds import lower_bound
from solver_mcp.levels import Level
from solver_mcp.model import Model
from solver_mcp.model.formulas import leaves_of
from solver_mcp.model.order import Latest, ListCosts, PairCosts, StopCosts, formulas_of
from solver_mcp.model.project import GroupCosts, ProjectTerm, Usage, is_makespan
from solver_mcp.model.project.calendars import FAR
from solver_mcp.model.project.horizon import horizon_of
from solver_mcp.model.project.network import Network

_LITERALS_PER_LEAF = 8


class ProjectEncoding:
    def __init__(self, variables: Variables, model: Model, search: SearchContext) -> None:
        self._network = network = model.derived(Network)
        self._intervals = intervals = Intervals(variables, network, last_end(model, search))
        self._keep_lags()
        for shared in network.resources:
            if shared.is_hard:
                keep_within(shared, intervals)
        for penalty in network.costs:
            for applies, amount in self._parts(penalty.term) if penalty.level is Level.HARD else ():
                doubt = math.floor(amount.error * amount.denominator)
                intervals.arithmetic.require(amount.steps <= doubt, applies)

    def costs(self, level: Level) -> Iterator[tuple[Fraction, Quantity]]:
        choose = self._intervals.arithmetic.choose
        for penalty in self._network.costs:
            if penalty.level is level:
                yield penalty.weight, total([choose(*x) for x in self._parts(penalty.term)])
        for shared in self._network.resources:
            if (penalty := shared.penalty).level is level and isinstance(penalty.term, Usage):
                yield penalty.weight * penalty.term.unit, excess_of(shared, self._intervals)

    def read(self, solution: Sequence[int]) -> list[int]:
        network, starts = self._network, [self._network.project.first_step] * self._network.entities
        for entity, task in self._intervals.tasks.items():
            ticks = solution[task.steps.index]
            starts[entity] = -(-ticks // network.step) if network.is_fixed[entity] else ticks
        values = self._intervals.assignment.read(solution)
        return [*(min(value, network.values) for value in values), *starts]

    def hint(self, choice: Sequence[int]) -> None:
        network = self._network
        for entity, task in self._intervals.tasks.items():
            if choice[entity] < network.values and not network.is_fixed[entity]:
                self._intervals.cp.add_hint(task.steps, choice[network.entities + entity])

    def _keep_lags(self) -> None:
        intervals, network = self._intervals, self._network
        tasks, placed = intervals.tasks, intervals.members.placed
        for source, from_end, target, to_end, gap, table, _ in network.arcs.tolist():
            if source not in tasks or target not in tasks:
                continue
            intervals.assignment.keep_time()
            one, other = tasks[source], tasks[target]
            time = (other.end if to_end else other.start) - (one.end if from_end else one.start)
            if gap > -FAR:
                intervals.arithmetic.require(time >= gap, placed[source], placed[target])
            values = np.array(list(other.lengths))
            for value in one.lengths if table >= 0 else ():
                gaps = network.gaps[table][value, values]
                for longer in np.unique(gaps[gaps > gap]).tolist():
                    chosen = intervals.on_any(target, values[gaps >= longer].tolist())
                    both = intervals.on_any(source, [value]), chosen
                    intervals.cp.add(time >= longer).only_enforce_if(*both)

    def _parts(self, term: ProjectTerm) -> Iterator[CostTerm]:
        if isinstance(term, GroupCosts):
            return self._groups(term)
        assert isinstance(term, StopCosts | PairCosts | ListCosts | Latest)
        return cost_terms(term, self._intervals)

    def _groups(self, term: GroupCosts) -> Iterator[CostTerm]:
        """The first member of each group bears its cost."""
        intervals, members = self._intervals, self._intervals.members
        compute, choose = intervals.compute, intervals.arithmetic.choose
        stops = {entity: intervals.stop(entity) for entity in members.placeable}
        counts = {x: choose(members.placed[x], compute(term.selected, y)) for x, y in stops.items()}
        amounts = {x: compute(term.summand, y) for x, y in stops.items()}
        totals, leads = {x: [y] for x, y in amounts.items()}, dict(counts)
        for one, other in combinations((x for x in stops if counts[x].high), 2):
            same = compute(term.same, intervals.pair(one, other))
            totals[one].append(choose(choose(same, counts[other]), amounts[other]))
            leads[other] = choose(leads[other], TRUE - choose(same, counts[one]))
        for entity, stop in stops.items():
            binding = replace(stop, total=total(totals[entity]))
            yield CostTerm(leads[entity], compute(term.amount, binding))


def last_end(model: Model, search: SearchContext) -> int:
    """The horizon, or the end past which the makespan alone would cost more than the incumbent."""
    network, last = model.derived(Network), model.derived(horizon_of).last
    level = Level.MEDIUM if model.uses(Level.MEDIUM) else Level.SOFT
    weight = sum(x.weight for x in network.project.on(level) if is_makespan(x.term))
    if weight and search.is_feasible() and (rest := lower_bound(model, level)) is not None:
        penalty = search.penalties_of(search.incumbent())[list(Level).index(level)]
        return min(last, math.ceil((penalty - rest) / weight / network.tick) + network.step)
    return last


def project_size(model: Model) -> int:
    """In literals, or work that is worth as much."""
    network = model.derived(Network)
    placements = int(network.allowed.sum())
    work = placements + len(network.arcs) + int((network.arcs["table"] >= 0).sum()) * network.values
    for shared in network.resources:
        members = len(shared.resource.entity)
        work += members * (members if shared.changeovers is not None else 1) // 2
        work += 0 if shared.is_hard else 4 * members**2
    for term in (penalty.term for penalty in network.costs):
        reach = len(term.first) if isinstance(term, PairCosts) else placements
        reach = network.entities**2 if isinstance(term, GroupCosts) else reach
        work += reach * sum(1 for each in formulas_of(term) for _ in leaves_of(each))
    return _LITERALS_PER_LEAF * work


def project_tuning(model: Model) -> Tuning:
    """A linear relaxation only slows the search for a makespan."""
    network = model.derived(Network)
    if not all(isinstance(x.term, Latest) for x in network.costs if x.level is not Level.HARD):
        return Tuning({}, 25)
    if all(each.is_unary and each.changeovers is None for each in network.resources):
        return Tuning(DISJUNCTIONS, 120)
    return Tuning({"linearization_level": 0}, 40)


def relevant_to(model: Model, needed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Those needed or, where one more entity may help to meet a hard rule, all."""
    assert model.project
    for term in (penalty.term for penalty in model.project.on(Level.HARD)):
        is_detour = isinstance(term, Usage) and any(x.families is not None for x in term.resources)
        if is_detour or isinstance(term, ListCosts | GroupCosts) or getattr(term, "alone", False):
            return np.ones_like(needed)
    return needed

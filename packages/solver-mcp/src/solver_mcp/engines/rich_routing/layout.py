"""A rich fleet's other rules as the flat arrays of `records`."""

from itertools import permutations
from typing import assert_never

import numpy as np

from solver_mcp.engines.annealing.layout import Arrays as Counts
from solver_mcp.engines.list_annealing.neighbourhoods import typical_size
from solver_mcp.engines.list_annealing.programs import Programs
from solver_mcp.engines.list_annealing.records import Machine
from solver_mcp.engines.list_annealing.violations import distance_to_zero
from solver_mcp.engines.records import Array, starts_of
from solver_mcp.engines.rich_routing import records
from solver_mcp.engines.rich_routing.records import AFTER, BEFORE, BESIDE, Rules
from solver_mcp.model import UNBOUNDED, Costs, Pairs
from solver_mcp.model.formulas import (
    ZERO,
    Applied,
    Formula,
    Lookup,
    Who,
    constant,
    leaves_of,
    reads_time,
)
from solver_mcp.model.grids import Grid, is_by_placement
from solver_mcp.model.order import (
    DueBreaks,
    Latest,
    LegCosts,
    ListCosts,
    Loads,
    Meetings,
    Opaque,
    PairCosts,
    StopCosts,
    Waits,
    formulas_of,
)
from solver_mcp.model.recognition.fleets import Priced, RichFleet
from solver_mcp.model.recognition.ties import rings_of

_TIE = 1e-7
"""What the kernel overlooks of a delay. Deadlines have their own margin, and some are strict."""


class Arrays:
    """Made once for all cores."""

    def __init__(self, rich: RichFleet) -> None:
        self.rich, timing = rich, rich.timing
        self._grid = grid = Grid(len(rich.latest), len(rich.latest_ends))
        self.counts = Counts(rich.counts)
        self._programs = Programs(grid.entities + grid.values + 1)
        for formula in (timing.travel, timing.duration, timing.earliest):
            self._programs.add(formula)
        self._terms = np.zeros(len(rich.terms), records.TERM)
        self._applies = np.ones((len(rich.terms), grid.entities), bool)
        for number, priced in enumerate(rich.terms):
            self._describe(number, priced)
        self._machine = self._programs.machine()
        self._stops, self._pairs, self._windows = (
            self._lay_stops(),
            self._lay_pairs(),
            self._lay_windows(),
        )
        self._link_start, self._links = self._lay_links()

    def new_machine(self) -> Machine:
        machine, entities = self._machine, self._grid.entities
        nodes = machine.nodes.copy()
        nodes["previous"] = nodes["next"] = len(nodes) - 1
        nodes["list"], nodes["start"][entities:-1] = -1, self._grid.by_value(self.rich.timing.start)
        nodes["end"] = nodes["start"]
        return machine._replace(
            registers=machine.registers.copy(), bindings=machine.bindings.copy(), nodes=nodes
        )

    def new_rules(self, values: list[int]) -> Rules:
        """For vehicles that stand for these values."""
        grid, timing, pairs = self._grid, self.rich.timing, self._pairs
        owners = np.zeros(grid.values, records.OWNER)
        owners["value"], owners["start"] = range(grid.values), grid.by_value(timing.start)
        owners["latest_start"] = grid.by_value(timing.latest_start or timing.start)
        owners["latest_end"] = self.rich.latest_ends - _TIE
        if timing.reloading:
            owners["reload_time"] = grid.by_placement(timing.reloading.duration).max(axis=0)
        if timing.frozen:
            owners["steps_over"] = [each.steps for each in timing.frozen]
        breaks = np.zeros((grid.values, len(timing.breaks)), records.BREAK)
        for number, pause in enumerate(timing.breaks):
            for field, table in pause._asdict().items():
                breaks[field][:, number] = grid.by_value(table)
        breaks["place"] = breaks["best_place"] = records.NO_BREAK
        ends = np.r_[pairs["first"], pairs["second"]]
        return Rules(
            stops=self._stops.copy(),
            owners=owners[values],
            windows=self._windows,
            breaks=breaks[values],
            steps=np.zeros(4 * grid.entities + 1, records.STEP),
            labels=np.zeros((len(timing.breaks) + 1, len(timing.breaks) + 2)),
            terms=self._terms.copy(),
            applies=self._applies,
            ends=np.zeros((grid.values, len(self._terms))),
            link_start=self._link_start,
            links=self._links,
            pair_start=starts_of(ends, grid.entities),
            pairs_of=np.tile(np.arange(len(pairs)), 2)[np.argsort(ends, kind="stable")],
            pairs=pairs.copy(),
            queue=np.zeros(grid.values, np.int64),
            offers=np.zeros(grid.values, records.OFFER),
            control=self._new_control(),
        )

    def _new_control(self) -> Array:
        rich, timing, control = self.rich, self.rich.timing, np.zeros(1, records.CONTROL)
        spans = timing.travel, timing.duration, timing.earliest
        formulas = [each for priced in rich.terms for each in formulas_of(priced.term)]
        control["typical_time"], control["closed"] = rich.typical_time, timing.closed
        control["reads_time"], control["recounts_fines"] = (
            any(map(reads_time, spans)),
            rich.recounts_fines,
        )
        is_exact = not (timing.gaps or timing.latest_start or timing.frozen) and all(
            isinstance(each, Lookup) and max(each.classes, default=0) <= Who.B for each in spans
        )
        is_exact &= Who.A_VALUE not in getattr(timing.earliest, "classes", ())
        needs_time = any(
            isinstance(x.term, Latest | Waits | Meetings | DueBreaks) for x in rich.terms
        )
        control["timed"] = not is_exact or needs_time or any(map(reads_time, formulas))
        control["medium"], control["soft"] = (
            x * float(y) for x, y in zip(rich.units, self.counts.units[1:], strict=True)
        )
        control["counts"] = bool(rich.counts.penalties)
        lasts = is_by_placement(timing.duration) and timing.duration.numbers.min() > 0
        gaps = [x.term.gap for x in rich.terms if isinstance(x.term, Waits)]
        control["ranks"] = not lasts or any((gap.numbers < 0).any() for gap in gaps)
        groups = self.counts.new_state(0).groups
        hard = groups[groups["level"] == 0]
        control["counted_fault"] = hard["cost"] @ hard["least_weight"]
        control["best_harm"] = np.inf
        return control

    def _describe(self, number: int, priced: Priced) -> None:
        described, term = self._terms[number], priced.term
        described["hard"], described["unit"] = priced.is_hard, priced.unit
        described["weight"], described["goal"] = 1 if priced.is_hard else priced.weight, np.inf
        programs: dict[str, Formula] = {"distance": ZERO}
        match term:
            case StopCosts(amount):
                amount = self._unguarded(amount, self._applies[number])
                is_whole = all(_reads_only_its_list(leaf) for leaf in leaves_of(amount))
                described["kind"], programs["amount"] = (
                    records.WHOLE if is_whole else records.STOPS,
                    amount,
                )
            case LegCosts(amount):
                described["kind"], programs["amount"] = records.LEGS, amount
            case PairCosts(amount=amount, alone=alone):
                described["kind"], described["alone"], programs["amount"] = (
                    records.PAIRS,
                    alone,
                    amount,
                )
            case ListCosts(selected=selected, summand=summand, amount=amount):
                described["kind"] = records.TRIPS if term.per_trip else records.LISTS
                described["weight"] /= typical_size(summand) if priced.is_hard else 1
                programs |= {"selected": selected, "summand": summand, "amount": amount}
            case Loads(selected=selected, preload=preload, change=change, low=low, high=high):
                described["kind"] = records.LOADS
                described["weight"] /= typical_size(change) if priced.is_hard else 1
                programs |= {"selected": selected, "summand": preload, "amount": change}
                programs |= {
                    "low": low or constant(-UNBOUNDED),
                    "high": high or constant(UNBOUNDED),
                }
            case Latest(selected=selected, of_stops=of_stops):
                described["kind"] = records.LATEST_STOP if of_stops else records.LATEST_LIST
                programs |= {"selected": selected, "summand": ZERO}
            case Waits(applies=applies, gap=gap):
                described["kind"] = records.IN_THE_TIMES
                programs |= {"selected": applies, "amount": gap}
            case Meetings() | DueBreaks() | Opaque():
                described["kind"] = records.IN_THE_TIMES
            case _:
                assert_never(term)
        if priced.is_hard and isinstance(term, StopCosts | LegCosts | PairCosts):
            programs["distance"] = distance_to_zero(programs["amount"], self.rich.typical_time)
        for field, formula in programs.items():
            described[field] = self._programs.add(formula)

    def _unguarded(self, amount: Formula, applies: Array) -> Formula:
        """Less the filters on the entity alone, which narrow `applies` instead."""
        while isinstance(amount, Applied) and amount.symbol == "if":
            test, *branches = amount.operands
            zeros = [isinstance(each, Lookup) and each.is_always(0) for each in branches]
            if not isinstance(test, Lookup) or test.classes.keys() - {Who.A} or not any(zeros):
                break
            applies &= (self._grid.by_placement(test)[:, 0] != 0) == zeros[1]
            amount = branches[not zeros[1]]
        return amount

    def _lay_stops(self) -> Array:
        grid, timing = self._grid, self.rich.timing
        stops = np.zeros(grid.entities, records.STOP)
        stops["due"], stops["mate"] = self.rich.latest - _TIE, range(grid.entities)
        stops["release"] = (
            grid.by_placement(timing.reloading.release)[:, 0] if timing.reloading else -np.inf
        )
        for ring in rings_of(priced.term for priced in self.rich.terms):
            stops["mate"][ring] = np.roll(ring, 1)
        for begun in timing.frozen or ():
            stops["is_locked"][begun.stops] = 1
        for term in (penalty.term for penalty in self.rich.counts.penalties):
            if isinstance(term, Pairs):
                stops["counts"][np.r_[term.first, term.second]] = 1
            elif not isinstance(term, Costs):
                stops["counts"][term.groups.entity] = 1
        return stops

    def _lay_windows(self) -> Array:
        timing = self.rich.timing
        tables = [
            timing.closes or Lookup(np.array(np.inf), {}, 0),
            *(x for gap in timing.gaps for x in gap),
        ]
        by_value = any(len(self._grid.examples(table)) > 1 for table in tables)
        return np.stack(
            [self._grid.by_placement(x)[:, : None if by_value else 1] for x in tables], axis=2
        ).copy()

    def _lay_pairs(self) -> Array:
        parts = [np.zeros(0, records.PAIR)]
        for number, priced in enumerate(self.rich.terms):
            if isinstance(term := priced.term, PairCosts):
                parts.append(part := np.zeros(len(term.first), records.PAIR))
                part["first"], part["second"], part["term"] = term.first, term.second, number
        return np.concatenate(parts, dtype=records.PAIR)

    def _lay_links(self) -> tuple[Array, Array]:
        terms = [priced.term for priced in self.rich.terms]
        crews = rings_of(term for term in terms if isinstance(term, Meetings))
        links = [
            (x, (y, BESIDE, 0, False, True)) for crew in crews for x, y in permutations(crew, 2)
        ]
        for number, term in enumerate(terms):
            if isinstance(term, Waits):
                about = (
                    number,
                    term.same_value,
                    term.applies.is_always(1) and not (term.gap.numbers < 0).any(),
                )
                for first, second in zip(term.first.tolist(), term.second.tolist(), strict=True):
                    links += (second, (first, AFTER, *about)), (first, (second, BEFORE, *about))
        links.sort()
        owners = np.array([owner for owner, _ in links], np.int64)
        return starts_of(owners, self._grid.entities), np.array([x for _, x in links], records.LINK)


def _reads_only_its_list(leaf: Formula) -> bool:
    whos = leaf.classes.keys() if isinstance(leaf, Lookup) else {getattr(leaf, "who", None)}
    return whos <= {Who.A_VALUE}

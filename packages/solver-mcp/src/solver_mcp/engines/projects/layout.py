"""A project as the flat arrays of `records`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from solver_mcp.engines.annealing.layout import Arrays as StaticArrays
from solver_mcp.engines.list_annealing.programs import Programs
from solver_mcp.engines.list_annealing.records import Machine
from solver_mcp.engines.list_annealing.violations import distance_to_zero
from solver_mcp.engines.projects import records
from solver_mcp.engines.projects.records import State
from solver_mcp.engines.records import Array, new_control, starts_of
from solver_mcp.levels import Level
from solver_mcp.model import Costs, Model
from solver_mcp.model.formulas import ZERO, Formula
from solver_mcp.model.order import Latest, ListCosts, PairCosts, StopCosts
from solver_mcp.model.project import GroupCosts, Usage
from solver_mcp.model.project.network import FORBIDDEN, Network, Shared
from solver_mcp.model.project.windows import Windows

MOST_MEMBERS = 400
_WORD = 62
_SOFT_BITS = 50
_DENSE = 0.2
"""Resources that this share of the options use are packed together."""
_KINDS = {
    StopCosts: records.STOPS,
    PairCosts: records.PAIRS,
    ListCosts: records.LISTS,
    GroupCosts: records.GROUPS,
    Latest: records.LATEST,
}


class Arrays:
    """Made once for all cores. The project must have nothing opaque."""

    def __init__(self, model: Model) -> None:
        self.model, self.static = model, StaticArrays(model)
        self.windows, self.network = windows, network = (
            model.derived(Windows),
            model.derived(Network),
        )
        entity, value = np.nonzero(_choices(model, network))
        self.option_of = np.full(model.allowed.shape, -1)
        """By entity and value."""
        self.option_of[entity, value] = np.arange(len(entity))
        self._option_start = starts_of(entity, network.entities)
        lengths = network.duration[network.allowed]
        self._typical = max(1, int(lengths.mean())) if len(lengths) else 1
        self._stretches, limits = _stretches(windows)
        self._options = self._describe_options(entity, value, limits)
        self._banks, self._uses, self._changeovers = self._pack()
        self._arcs, self._arc_start = _arcs(network)
        self._terms, self._pairs, self._machine = self._compile()
        goals = [x.term for x in network.costs if x.level is not Level.HARD]
        self.has_max_gaps = bool((network.arcs["is_lag"] == 0).any())
        self.has_makespan = any(isinstance(term, Latest) for term in goals)
        self.is_makespan = self.has_makespan and all(isinstance(term, Latest) for term in goals)

    def new_machine(self) -> Machine:
        machine = self._machine
        copies = {
            name: getattr(machine, name).copy() for name in ("registers", "bindings", "nodes")
        }
        return machine._replace(**copies)

    def new_state(self, random: np.random.Generator) -> State:
        network, count = self.network, self.network.entities
        tasks = np.zeros(count, records.TASK)
        tasks["first_option"], tasks["last_option"] = (
            self._option_start[:-1],
            self._option_start[1:],
        )
        tasks["priced_option"] = -1
        levels = np.zeros(len(Level), records.LEVEL)
        levels["static_unit"] = list(map(float, self.static.units))
        most_uses = np.maximum.reduceat(
            self._options["last_use"] - self._options["first_use"],
            self._option_start[:-1].astype(int),
        )
        return State(
            tasks=tasks,
            order=np.zeros(count, np.uint32),
            scratch=np.zeros(count, np.uint32),
            times=np.zeros((2, 2, count), np.int64),
            options=self._options.copy(),
            uses=self._uses,
            banks=self._banks.copy(),
            segments=np.zeros((len(self._banks) + 2 * int(most_uses.sum()) + 2, 8), np.int64),
            changeovers=self._changeovers,
            arc_start=self._arc_start,
            arcs=self._arcs,
            gaps=np.concatenate([np.zeros(1, np.int64), *(x.ravel() for x in network.gaps)]),
            stretches=self._stretches,
            terms=self._terms,
            pairs=self._pairs,
            groups=np.zeros(count + network.values, records.GROUP),
            genes=np.zeros((MOST_MEMBERS * self.is_makespan + 3, count), records.GENE),
            scores=np.full((MOST_MEMBERS * self.is_makespan + 3, 4), np.inf),
            levels=levels,
            control=self._new_control(random),
        )

    def _new_control(self, random: np.random.Generator) -> Array:
        network, model, arcs = self.network, self.model, self.network.arcs
        control = new_control(records.CONTROL, random)
        control["step"], control["tick"] = network.step, float(network.tick)
        control["last"], control["typical"] = self.windows.horizon.last, self._typical
        control["fixed"], control["members"] = network.is_fixed.sum(), 1
        is_plain = all(x.level is Level.HARD and isinstance(x.term, Costs) for x in model.penalties)
        control["has_static"] = not (is_plain and model.lawful.any(axis=1).all())
        control["has_choices"] = len(self._options) > network.entities
        control["has_max_gaps"] = self.has_max_gaps
        in_step = (arcs["from_end"] == 1) & (arcs["to_end"] == 0) & (arcs["gap"] >= 0)
        is_odd = network.is_optional.any() or network.is_fixed.any() or self.has_max_gaps
        control["checks_arcs"] = is_odd or not in_step.all() or not self.windows.is_acyclic
        control["has_soft_banks"] = has_soft = (self._banks["kind"] == records.SOFT).any()
        control["waits"] = has_soft or not self.windows.horizon.is_regular
        return control

    def _describe_options(self, entity: Array, value: Array, limits: Array) -> Array:
        network, options = self.network, np.zeros(len(entity), records.OPTION)
        absent, at = value >= network.values, (entity, value.clip(max=network.values - 1))
        options["value"], options["is_absent"] = value, absent
        options["is_aimed"] = absent | network.is_fixed[entity]
        for name in ("release", "latest_start", "latest_end"):
            options[name] = getattr(network, name)[at]
        options["latest_end"] = options["latest_end"].clip(network.first - 1)
        options["duration"], options["pauses"] = (
            network.duration[at] * ~absent,
            network.pauses[at] & ~absent,
        )
        options["ideal"] = options["release"]
        calendar = np.where(absent, -1, network.calendar[at])
        written = min(self.windows.horizon.last + network.period(), network.calendars_reach())
        options["latest_end"][calendar >= 0] = options["latest_end"][calendar >= 0].clip(
            max=written
        )
        options["first_stretch"] = np.where(calendar < 0, 0, limits[calendar])
        options["last_stretch"] = np.where(calendar < 0, 0, limits[calendar + 1])
        return options

    def _pack(self) -> tuple[Array, Array, Array]:
        """A demand above its capacity is a fault of the option, and takes all that there is."""
        words = list(_words(self.network.resources, len(self._options)))
        banks, uses = np.zeros(len(words), records.BANK), [np.zeros(0, records.USE)]
        owners, tables = [np.zeros(0, np.int64)], [np.zeros(1, np.int64)]
        for number, (bank, word) in enumerate(zip(banks, words, strict=True)):
            loads: dict[int, Any] = defaultdict(lambda: [0, 0, 0])
            shift = bias = 0
            for shared in word:
                resource, bits = shared.resource, _bits(shared)
                options = self.option_of[resource.entity, resource.value]
                families = 0 * options if resource.families is None else resource.families
                rows = np.column_stack([options, resource.demand, families])[options >= 0]
                for option, demand, family in rows.tolist():
                    fitting, own = min(demand, resource.capacity), loads[option]
                    self._options["faults"][option] += shared.is_hard and demand > fitting
                    own[:] = (
                        family,
                        own[1] + ((fitting if shared.is_hard else demand) << shift),
                        own[2] + (fitting << shift),
                    )
                bias += (2 ** (bits - 1) - 1 - resource.capacity) << shift
                bank["guard"] += 1 << (shift + bits - 1)
                shift += bits
            part = np.array([(number, x, y, z + bias) for x, y, z in loads.values()], records.USE)
            if (times := word[0].changeovers) is not None:
                bank["kind"] = records.SEQUENCE
                part["load"] = part["family"] + (records.FAMILY + 1) * np.arange(1, len(part) + 1)
                bank["table"], bank["families"] = sum(map(len, tables)), len(times)
                tables.append(times.ravel())
            elif (
                isinstance(term := (penalty := word[0].penalty).term, Usage) and not word[0].is_hard
            ):
                bank["kind"], bank["capacity"] = records.SOFT, word[0].resource.capacity
                bank["level"] = list(Level).index(penalty.level)
                bank["unit"] = penalty.weight * term.unit * self.network.tick
            uses.append(part)
            owners.append(np.array(list(loads), np.int64))
        owner = np.concatenate(owners)
        limits = starts_of(owner, len(self._options))
        self._options["first_use"], self._options["last_use"] = limits[:-1], limits[1:]
        every = np.concatenate(uses, dtype=records.USE)[np.argsort(owner, kind="stable")]
        return banks, every, np.concatenate(tables).clip(FORBIDDEN)

    def _compile(self) -> tuple[Array, Array, Machine]:
        network = self.network
        programs = Programs(network.entities + network.values + 1)
        programs.add(ZERO)
        terms, pairs = np.zeros(len(network.costs), records.TERM), [np.zeros((0, 2), np.int64)]
        for described, penalty in zip(terms, network.costs, strict=True):
            term = penalty.term
            described["kind"], described["level"] = (
                _KINDS[type(term)],
                list(Level).index(penalty.level),
            )
            described["unit"] = 1 if penalty.level is Level.HARD else penalty.weight
            for name in ("amount", "selected", "summand", "same"):
                if isinstance(formula := getattr(term, name, None), Formula):
                    described[name] = programs.add(formula)
            if penalty.level is Level.HARD and isinstance(term, StopCosts | PairCosts):
                typical = float(self._typical * network.tick)
                described["distance"] = programs.add(distance_to_zero(term.amount, typical))
            if isinstance(term, PairCosts):
                described["first_pair"], described["alone"] = sum(map(len, pairs)), term.alone
                pairs.append(np.column_stack([term.first, term.second]))
                described["last_pair"] = sum(map(len, pairs))
        return terms, np.concatenate(pairs), programs.machine()


def _choices(model: Model, network: Network) -> Array:
    """The domains, less the values on which an entity needs more than there is."""
    fitting = model.domains.copy()
    for resource in (each.resource for each in network.resources if each.is_hard):
        too_large = resource.demand > resource.capacity
        fitting[resource.entity[too_large], resource.value[too_large]] = False
    return np.where(fitting.any(axis=1, keepdims=True), fitting, model.domains)


def _bits(shared: Shared) -> int:
    """For its load, and a guard bit."""
    return shared.resource.capacity.bit_length() + 1 if shared.is_hard else _SOFT_BITS


def _words(resources: Sequence[Shared], options: int) -> Iterator[list[Shared]]:
    word: list[Shared] = []
    for shared in resources:
        is_dense = len(shared.resource.entity) >= _DENSE * options
        if not (is_dense and shared.is_hard and shared.changeovers is None):
            yield [shared]
            continue
        if sum(map(_bits, [*word, shared])) > _WORD:
            yield word
            word = []
        word.append(shared)
    yield from [word] * bool(word)


def _stretches(windows: Windows) -> tuple[Array, Array]:
    """By side; and where each calendar's begin."""
    sides: list[list[tuple[int, int, int]]] = [[], []]
    for times in windows.open_times:
        own = list(zip(times.opens, times.closes, times.before, strict=False))
        sides[0] += own
        sides[1] += [
            (-closes, -opens, opens - closes - before) for opens, closes, before in own[::-1]
        ]
    limits = np.cumsum([0, *(len(times.opens) for times in windows.open_times)])
    return np.array([np.array(side, records.STRETCH) for side in sides]), limits


def _arcs(network: Network) -> tuple[Array, Array]:
    given, values = network.arcs, network.values
    arcs = np.zeros((2, len(given)), records.ARC)
    arcs["gap"], arcs["is_lag"] = given["gap"], given["is_lag"]
    arcs["table"] = np.where(given["table"] < 0, -1, 1 + given["table"] * values**2)
    arcs["other"] = given["source"], given["target"]
    arcs["other_point"] = given["from_end"], 1 - given["to_end"]
    arcs["own_point"] = given["to_end"], 1 - given["from_end"]
    arcs["other_stride"], arcs["own_stride"] = [[values], [1]], [[1], [values]]
    owners = np.r_[given["target"], network.entities + given["source"]]
    return arcs.ravel()[np.argsort(owners, kind="stable")], starts_of(owners, 2 * network.entities)

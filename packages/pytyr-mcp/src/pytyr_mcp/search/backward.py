"""The cost-to-go of every reachable state of a small classical task, by one backward search.

States are rows of 64-bit words, and NumPy expands thousands of them at a time.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcp_shared.pddl import Kind, Number, Task
from mcp_shared.pddl.formulas import Ground, whole
from mcp_shared.pddl.simulation.transitions import NoSuccessor
from mcp_shared.pddl.writing.names import own_name
from mcp_shared.planning.pytyr_adapter import instantiate, step_of, without_metric
from pytyr_mcp.search.bit_task import BitTask, Operator, bit_task, members

Array = NDArray[Any]

_WORD = 2**64 - 1
_NEVER = 2**62
_BITS = 1 << np.arange(8, dtype=np.uint8)[:, None]
_TESTS_AT_ONCE, _TESTS_A_STATE, _EDGES_A_STATE, _WORDS_A_STATE = 2**22, 5000, 8, 8
"""A limit on states also bounds time and memory: tasks that need more of these get fewer states."""
_SMALL = 100_000
"""Below this limit on states, those bounds do not shrink."""


@dataclass(frozen=True)
class _Space:
    states: Array
    keys: Array
    """The states' hashes, in order."""
    numbers: Array
    """The state of each key."""


@dataclass(frozen=True)
class CostsToGo:
    _space: _Space
    _bits: dict[Ground, int]
    _costs: Array
    _scale: int

    @property
    def size(self) -> int:
        return len(self._costs)

    def of(self, facts: Iterable[Ground]) -> Number | None:
        """None for a dead end. Raises KeyError for a state that the search never met."""
        space, bits = self._space, self._bits
        words = _words(sum(bits.get(fact, 0) for fact in facts), space.states.shape[1])
        state = space.numbers[space.keys.searchsorted(np.uint64(_hash(words))) % self.size]
        if space.states[state].tolist() != words:
            raise KeyError("an unknown state")
        if (cost := int(self._costs[state])) == _NEVER:
            return None
        return cost if self._scale == 1 else whole(Fraction(cost, self._scale))


class Unsuited(Exception):
    """The task needs more than STRIPS with negative preconditions and action costs."""


def costs_to_go(
    task: Task, price: Callable[[str], Number] | None, max_states: int
) -> CostsToGo | None:
    """None if the space is too large. With no `price`, each step costs 1."""
    if task.kind is not Kind.CLASSICAL or task.strata:
        raise Unsuited
    problem = instantiate(without_metric(task), binary=True)
    if problem is None or len((ground := problem.get_task()).get_ground_axioms()):
        raise Unsuited
    bits = bit_task(ground)
    if any(each.conditional for each in bits.operators):
        raise Unsuited
    prices = _prices(bits, ground, price)
    scale = lcm(*(each.denominator for each in prices.values()))
    if max(prices.values(), default=0) * scale * max_states >= _NEVER:
        raise Unsuited
    if (explored := _explore(bits, list(prices), max_states)) is None:
        return None
    space, (sources, operators, targets) = explored
    judged, wanted = _rows([bits.goal | bits.forbidden_in_goal, bits.goal], space.states.shape[1])
    is_goal = (space.states & judged == wanted).all(axis=1)
    weights = np.array([int(each * scale) for each in prices.values()], np.int64)
    costs = _search_backward(is_goal, sources, weights[operators], targets)
    return CostsToGo(space, _bits_of_facts(ground), costs, scale)


def _prices(
    task: BitTask, ground: Any, price: Callable[[str], Number] | None
) -> dict[Operator, Number]:
    """Less the operators whose cost has no value, since they never apply."""
    if price is None:
        return dict.fromkeys(task.operators, 1)
    prices = {}
    for operator, action in zip(task.operators, ground.get_ground_actions(), strict=True):
        try:
            prices[operator] = price(str(step_of(action.get_row())))
        except NoSuccessor:
            continue
    return prices


def _bits_of_facts(ground: Any) -> dict[Ground, int]:
    bits = {}
    for variable in ground.get_fluent_variables():
        [atom] = variable.get_atoms()
        objects = tuple(own_name(each.get_name()) for each in atom.get_objects())
        bits[own_name(atom.get_predicate().get_name()), objects] = 1 << int(variable.get_index())
    return bits


def _explore(
    task: BitTask, operators: list[Operator], max_states: int
) -> tuple[_Space, Array] | None:
    """The reachable states, and the sources, operators and targets of their edges."""
    width, budget = task.facts // 64 + 1, max(max_states, _SMALL)
    keeps, adds = (
        _rows([x.keeps for x in operators], width),
        _rows([x.adds for x in operators], width),
    )
    tests = _tests(operators, width)
    states = np.empty((min(max_states, budget * _WORDS_A_STATE // width), width), "<u8")
    states[:1] = _rows([task.start], width)
    keys, numbers = _hash(states[:1].T), np.zeros(1, np.int32)
    edges, edge_count, expanded = [], 0, 0
    while expanded < len(keys):
        at_once = _TESTS_AT_ONCE // (len(operators) + 128 * width) + 1
        batch = states[expanded : min(len(keys), expanded + at_once)]
        operator, source = np.divmod(np.flatnonzero(_applicable(batch, tests)), len(batch))
        after = batch.take(source, 0) & keeps.take(operator, 0) | adds.take(operator, 0)
        found, example, which = _distinct(_hash(after.T))
        places = keys.searchsorted(found)
        nearest = places % len(keys)
        targets, is_new = numbers[nearest], keys[nearest] != found
        count, edge_count = len(keys) + int(is_new.sum()), edge_count + len(source)
        if count > len(states) or edge_count > budget * _EDGES_A_STATE:
            return None
        targets[is_new] = np.arange(len(keys), count)
        states[len(keys) : count] = after.take(example[is_new], 0)
        keys = np.insert(keys, places[is_new], found[is_new])
        numbers = np.insert(numbers, places[is_new], targets[is_new])
        if not np.array_equal(states.take(targets[which], 0), after):  # two states share a hash
            raise Unsuited
        edges.append(np.array([source + expanded, operator, targets[which]], np.int32))
        expanded += len(batch)
        if expanded * tests.size > budget * _TESTS_A_STATE:
            return None
    return _Space(states[: len(keys)], keys, numbers), np.concatenate(edges, axis=1)


def _tests(operators: list[Operator], width: int) -> Array:
    """A column of literals for each operator. Negative ones come after all positive ones."""
    negated, always = 64 * width, 128 * width - 1  # the last bit of a state is never set
    columns = [
        [*members(each.needs), *(negated + fact for fact in members(each.tests ^ each.needs))]
        for each in operators
    ]
    tests = np.full((max(map(len, columns), default=0) or 1, len(columns)), always)
    for operator, literals in enumerate(columns):
        tests[: len(literals), operator] = literals
    return tests


def _applicable(states: Array, tests: Array) -> Array:
    """By operator and state. A byte a test is several times as fast as masks on whole states."""
    octets = np.ascontiguousarray(states.view(np.uint8).T)[:, None]
    facts = (octets & _BITS != 0).reshape(-1, len(states))
    literals = np.concatenate([facts, ~facts])
    applies: Array = literals[tests[0]]
    for row in tests[1:]:
        applies &= literals[row]
    return applies


def _search_backward(is_goal: Array, sources: Array, weights: Array, targets: Array) -> Array:
    """Relaxes the edges into the states that have just improved. With equal costs, that is BFS."""
    by_target, degrees = targets.argsort(), np.bincount(targets, minlength=len(is_goal))
    ends, costs = degrees.cumsum(), np.where(is_goal, 0, _NEVER)
    improved = np.flatnonzero(is_goal)
    while len(improved):
        counts = degrees[improved]
        offsets = np.repeat(ends[improved] - counts.cumsum(), counts)
        edges = by_target[offsets + np.arange(len(offsets))]
        states, offers = sources[edges], np.repeat(costs[improved], counts) + weights[edges]
        is_better = offers < costs[states]
        np.minimum.at(costs, states[is_better], offers[is_better])
        improved = _distinct(states[is_better])[0]
    return costs


def _distinct(values: Array) -> tuple[Array, Array, Array]:
    """As np.unique with indices and inverse, without the cost of its stable sort."""
    order = values.argsort()
    ordered, is_first = values[order], np.ones(len(values), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    inverse = np.empty_like(order)
    inverse[order] = is_first.cumsum() - 1
    return ordered[is_first], order[is_first], inverse


def _words(bits: int, width: int) -> list[int]:
    return [bits >> 64 * word & _WORD for word in range(width)]


def _rows(sets: list[int], width: int) -> Array:
    packed = b"".join(each.to_bytes(8 * width, "little") for each in sets)
    return np.frombuffer(packed, "<u8").reshape(len(sets), width)


def _hash(words: Iterable[Any]) -> Any:
    """Of one state's words, or of many states' columns of words."""
    mixed: Any = 0
    for word in words:
        mixed = mixed ^ word
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            mixed = (mixed ^ mixed >> 31) * multiplier & _WORD
    return mixed

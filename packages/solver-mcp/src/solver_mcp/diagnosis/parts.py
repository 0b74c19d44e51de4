"""Small parts of a large spec that may be infeasible by themselves: one day, one skill."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from solver_mcp.diagnosis.trials import Trial
from solver_mcp.expr.values import key_of, text_of_key
from solver_mcp.primitives.bounded import BoundedRule
from solver_mcp.score import Scoring
from solver_mcp.spec import Problem

_MOST_ATTRIBUTES = 12
_OF_COPIES = ("copy", "copyOf")
_CHEAP = 64
"""Up to this many entities, a trial costs about the same whatever their number."""


class Part(NamedTuple):
    name: str
    entities: frozenset[int]


def smallest_refuted(
    problem: Problem, scoring: Scoring, attempt: Callable[[Part], Trial | None]
) -> Part | None:
    """`scoring` is of the least bad assignment. `attempt` gives None once time is up."""
    offenders = offenders_of(problem, scoring)
    # A part with no offender is met by that very assignment.
    parts = {
        x.entities: x for x in reversed([*_parts(problem, offenders)]) if x.entities & offenders
    }

    def promise(part: Part) -> tuple[int, ...]:
        size, blamed = len(part.entities), len(part.entities & offenders)
        return (0, -blamed, -size) if size <= _CHEAP else (1, size // blamed, size)

    found, untried = None, sorted(parts.values(), key=promise)
    while untried and (trial := attempt(part := untried.pop(0))):
        if trial.refuted:
            found, untried = part, [x for x in untried if x.entities < part.entities]
        elif not trial.is_open:
            untried = [x for x in untried if not x.entities < part.entities]
    return found


def named_part(problem: Problem, entities: Sequence[int]) -> Part:
    """Named by what its entities have in common, and not all others."""
    rows = [dict(_flat(entity["attrs"])) for entity in problem.data.entities]
    words: list[str] = []
    alike = set(range(len(rows)))
    for name, content in rows[entities[0]].items():
        same = {index for index in alike if rows[index].get(name) == content}
        if same >= set(entities) and same < alike and name not in _OF_COPIES:
            words, alike = [*words, f"{name} {text_of_key(key_of(content))}"], same
    return Part(", ".join(words[:2]), frozenset(entities))


def offenders_of(problem: Problem, scoring: Scoring) -> frozenset[int]:
    """Those in broken matches, and those that could join a group that falls short."""
    names, entities = set(), problem.data.entities
    for scored in scoring.broken:
        rule = scored.rule
        names |= {x["id"] for x, _ in rule.placements_in(scored.matches, scoring.placements)}
        if isinstance(rule, BoundedRule) and not rule.is_ordered and rule.limits[0]:
            short = {x.group for m in scored.matches if (x := m.tally) and x.total < (x.low or 0)}
            names |= {
                entities[index]["id"]
                for index in (rule.candidates if short else ())
                if any(x and x.group in short for x in rule.shares_of(entities[index]))
            }
    return frozenset(problem.entity_index[name] for name in names)


def _parts(problem: Problem, offenders: frozenset[int]) -> Iterator[Part]:
    """The entities that agree on one attribute, on two, or nearly on a whole number."""
    entities, most = problem.data.entities, len(problem.data.entities) // 2
    columns: dict[str, dict[Hashable, set[int]]] = defaultdict(lambda: defaultdict(set))
    for index, entity in enumerate(entities):
        for name, content in _flat(entity["attrs"]):
            columns[name][key_of(content)].add(index)
    slices = {
        name: {x: frozenset(own) for x, own in column.items() if own & offenders}
        for name, column in columns.items()
        if 1 < len(column) < len(entities) and name not in _OF_COPIES
    }
    slices = dict(list(slices.items())[:_MOST_ATTRIBUTES])
    named = [
        Part(f"{name} {text_of_key(x)}", own) for name in slices for x, own in slices[name].items()
    ]
    yield from (part for part in named if len(part.entities) <= most)
    holding = defaultdict(list)
    for part in named:
        for index in part.entities & offenders:
            holding[index].append(part)
    for one, other in dict.fromkeys(x for own in holding.values() for x in combinations(own, 2)):
        if len(both := one.entities & other.entities) <= most:
            yield Part(f"{one.name}, {other.name}", both)
    numbers = [(name, x) for name in slices for x in slices[name] if type(x) is int]
    for name, x in numbers:
        for first, last in ((x - 1, x), (x, x + 1), (x - 1, x + 1), (x - 3, x + 3)):
            if span := [each for each in range(first, last + 1) if each in columns[name]]:
                near = frozenset[int]().union(*(columns[name][each] for each in span))
                yield from [Part(f"{name} {span[0]} to {span[-1]}", near)] * (len(near) <= most)
    yield from [Part("", offenders)] * (len(offenders) <= most)


def _flat(attrs: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A product's `day.id` counts as `day`, and `nurse.skill` as `nurse skill`."""
    for name, content in attrs.items():
        if type(content) is dict and "id" in content:
            yield name, content["id"]
            yield from ((f"{name} {key}", each) for key, each in content.items() if key != "id")
        else:
            yield name, content

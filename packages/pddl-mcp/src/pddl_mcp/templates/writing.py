"""PDDL from plain tuples, through the `pddl` library's object model."""

from collections.abc import Iterable, Mapping
from textwrap import indent

from pddl.core import Problem
from pddl.logic import Constant, Predicate
from pddl.logic.base import And, Formula
from pddl.logic.functions import Metric

Atom = tuple[str, ...]


def atom(predicate: str, *names: str) -> Predicate:
    return Predicate(predicate, *map(Constant, names))


def write_problem(
    domain: str,
    objects: Mapping[str, Iterable[str]],
    init: Iterable[Atom | Formula],
    goal: Iterable[Atom | Formula],
    metric: Metric | None = None,
) -> str:
    """`objects` has the names of each type."""
    problem = Problem(
        "request",
        domain_name=domain,
        objects=[Constant(name, kind) for kind, names in objects.items() for name in names],
        init=_formulas(init),
        goal=And(*_formulas(goal)),
        metric=metric,
    )
    # A fact a line, so that a finding's line number means something.
    return str(problem).replace(") (", ")\n        (") + "\n"


def with_actions(domain: str, actions: Iterable[object]) -> str:
    added = "".join(f"\n\n{indent(str(action), '  ')}" for action in actions)
    return f"{domain.rstrip().removesuffix(')')}{added})\n"


def _formulas(parts: Iterable[Atom | Formula]) -> list[Formula]:
    return [atom(*part) if isinstance(part, tuple) else part for part in parts]

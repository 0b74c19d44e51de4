"""Reading trajectory constraints and preferences (PDDL 3)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from math import prod

from mcp_shared.contract import did_you_mean
from mcp_shared.pddl.constraints import OPERATORS, Constraint, Preference
from mcp_shared.pddl.formulas import (
    TRUE,
    Condition,
    Forall,
    Number,
    Variable,
    conjunction,
    substitute,
)
from mcp_shared.pddl.reading.applications import Scope
from mcp_shared.pddl.reading.conditions import (
    enter_quantifier,
    formula_at,
    has_parts,
    read_condition,
    read_number,
    time_of,
)
from mcp_shared.pddl.reading.syntax import Group, quote

MAX_INSTANCES = 100_000
UNNAMED = "anonymous"

_OTHER_WORDS = {
    **dict.fromkeys(("never", "not"), "For what must never hold, write (always (not ...))."),
    **dict.fromkeys(("eventually", "finally"), "Write (sometime CONDITION)."),
    **dict.fromkeys(("deadline", "by"), "Write (within TIME CONDITION)."),
    "before": "Write (sometime-before CONDITION EARLIER-CONDITION).",
    "after": "Write (sometime-after CONDITION LATER-CONDITION).",
}


@dataclass
class Demands:
    hard: list[Constraint] = field(default_factory=list)
    soft: list[Preference] = field(default_factory=list)

    def extend(self, other: "Demands") -> None:
        self.hard += other.hard
        self.soft += other.soft

    def for_all(self, variables: tuple[Variable, ...], node: Group, scope: Scope) -> "Demands":
        """One copy for each value of the variables."""
        if not self.hard and not self.soft:
            return self
        known, copies = scope.vocabulary, Demands()
        members = [
            [name for name, kind in known.objects.items() if known.types.fits(kind, each.types)]
            for each in variables
        ]
        size = len(self.hard) + sum(len(each.constraints) for each in self.soft)
        known.instances += prod(map(len, members)) * size
        if known.instances > MAX_INSTANCES:
            message = f"{quote(node)} takes the task past {MAX_INSTANCES:,} single constraints."
            hint = "Move the forall inside the operator, or give its variables narrower types."
            node.error("too_many_constraints", message, hint)
            return copies
        for row in product(*members):
            binding = dict(zip((each.name for each in variables), row, strict=True))
            bind = partial(substitute, binding=binding)
            copies.hard += (each.rewritten(bind) for each in self.hard)
            copies.soft += (each.rewritten(bind) for each in self.soft)
        if not all(members):  # the metric may still name them
            copies.soft += (Preference(each.name, (), each.place) for each in self.soft)
        return copies


def is_preference(node: Group) -> bool:
    """A domain may also have a predicate of that name."""
    return node.head == "preference" and isinstance(node[-1], Group)


def read_preference(
    node: Group, scope: Scope, read_body: Callable[[int], list[Constraint]]
) -> list[Preference]:
    scope.vocabulary.use(":preferences", node)
    name = node[1] if isinstance(node[1], str) else UNNAMED
    if len(node) > 2 and not has_parts(node, "NAME", "FORMULA"):
        return [Preference(name, (), node.place)]
    if len(node) > 2 and isinstance(node[1], Group):
        node.error("syntax", f"{quote(node[1])} is not a name.", "Write (preference NAME ...).")
    return [Preference(name, tuple(read_body(len(node) - 1)), node.place)]


def read_with_preferences(
    parent: Group, index: int, scope: Scope, when: str
) -> tuple[Condition, list[Preference]]:
    """A goal or a precondition: what must hold, and what should."""
    node = parent[index]
    if isinstance(node, str) or not _holds_preference(node):
        return read_condition(parent, index, scope), []
    if node.head == "and":
        parts = [read_with_preferences(node, each, scope, when) for each in range(1, len(node))]
        return conjunction(*(hard for hard, _ in parts)), [p for _, soft in parts for p in soft]
    if node.head == "forall":
        if (entered := enter_quantifier(node, scope)) is None:
            return TRUE, []
        hard, soft = read_with_preferences(node, 2, entered[0], when)
        copies = Demands(soft=soft).for_all(entered[1], node, scope)
        return hard if hard == TRUE else Forall(entered[1], hard), copies.soft

    def body(at: int) -> list[Constraint]:
        return [Constraint(when, (read_condition(node, at, scope),), (), node.place)]

    return TRUE, read_preference(node, scope, body)


def _holds_preference(node: Group) -> bool:
    parts = node[1:] if node.head in ("and", "forall") else ()
    return is_preference(node) or any(_holds_preference(p) for p in parts if isinstance(p, Group))


def read_constraints(parent: Group, scope: Scope) -> Demands:
    """All the parts of a section, or of an `and`."""
    demands = Demands()
    for index in range(1, len(parent)):
        demands.extend(_read_demands(parent, index, scope))
    return demands


def _read_demands(parent: Group, index: int, scope: Scope) -> Demands:
    node = formula_at(parent, index)
    if node is None:
        return Demands()
    if node.head == "and":
        return read_constraints(node, scope)
    if node.head == "forall":
        if (entered := enter_quantifier(node, scope)) is None:
            return Demands()
        return _read_demands(node, 2, entered[0]).for_all(entered[1], node, scope)
    if not is_preference(node):
        return Demands(_read_operator(node, scope))

    def body(at: int) -> list[Constraint]:
        inner = _read_demands(node, at, scope)
        if inner.soft:
            message = f"{quote(node)} holds another preference."
            node.error("misplaced_preference", message, "Write them side by side.")
        return inner.hard

    return Demands(soft=read_preference(node, scope, body))


def _read_operator(node: Group, scope: Scope) -> list[Constraint]:
    if time_of(node) == "end":
        return [Constraint("at end", (read_condition(node, 2, scope),), (), node.place)]
    if node.head not in OPERATORS:
        hint = _OTHER_WORDS.get(node.head) or did_you_mean(node.head, OPERATORS)
        hint = hint or f"Wrap it in one of: {', '.join(OPERATORS)}."
        node.error("untimed", f"{quote(node)} does not say when it must hold.", hint)
        return []
    parts = OPERATORS[node.head]
    if not has_parts(node, *parts):
        return []
    first = parts.count("TIME") + 1
    times = [read_time(node, index) for index in range(1, first)]
    conditions = tuple(read_condition(node, index, scope) for index in range(first, len(node)))
    known = tuple(time for time in times if time is not None)
    if len(known) == 2 and known[0] >= known[1]:
        message = f"{quote(node)} does not end after it starts."
        node.error("syntax", message, "Write the start, then the end.", at=2)
    return [Constraint(node.head, conditions, known, node.place)] if known == (*times,) else []


def read_time(node: Group, index: int) -> Number | None:
    time = read_number(node[index])
    if time is None or time < 0:
        hint = "Write a number from 0 up, in the unit of the durations: 9:30 is 9.5, or 570."
        node.error("syntax", f"{quote(node[index])} is not a time.", hint, at=index)
        return None
    return time

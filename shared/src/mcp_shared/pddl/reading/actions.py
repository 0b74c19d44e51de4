"""Reading actions."""

from collections.abc import Iterator
from dataclasses import replace

from mcp_shared.contract import did_you_mean
from mcp_shared.pddl.constraints import Constraint, Preference
from mcp_shared.pddl.formulas import (
    DURATION,
    TRUE,
    Comparison,
    Condition,
    Effect,
    Forall,
    Variable,
    conjunction,
)
from mcp_shared.pddl.reading.applications import Scope
from mcp_shared.pddl.reading.conditions import (
    enter_quantifier,
    formula_at,
    has_parts,
    read_quantity,
    time_of,
)
from mcp_shared.pddl.reading.constraints import (
    Demands,
    is_preference,
    read_preference,
    read_with_preferences,
)
from mcp_shared.pddl.reading.effects import read_effects
from mcp_shared.pddl.reading.sections import unsupported
from mcp_shared.pddl.reading.syntax import Group, Node, quote
from mcp_shared.pddl.reading.vocabulary import Vocabulary
from mcp_shared.pddl.task import Action, Timing

_TIMES = {"start": "at start", "all": "over all", "end": "at end"}
_FIELDS = {
    ":action": (":parameters", ":precondition", ":effect"),
    ":durative-action": (":parameters", ":duration", ":condition", ":effect"),
}


def read_actions(sections: list[Group], vocabulary: Vocabulary) -> dict[str, Action]:
    actions: dict[str, Action] = {}
    for section in sections:
        name = section[1] if len(section) > 1 else section
        if isinstance(name, Group) or name[0] in ":?":
            section.error("syntax", "This action has no name.", f"Write ({section.head} NAME ...).")
            continue
        if name in actions:
            line = actions[name].place.locate()["line"]
            message = f"The action {name} is already defined on line {line}."
            section.error("duplicate_action", message, "Rename one of them.", at=1)
        if action := _read_action(section, name, Scope(vocabulary)):
            actions.setdefault(name, action)
    return actions


def _read_action(section: Group, name: str, scope: Scope) -> Action | None:
    fields = _read_fields(section, name)
    if fields is None:
        return None
    parameters: tuple[Variable, ...] = ()
    if ":parameters" in fields:
        declaration = section[fields[":parameters"]]
        assert isinstance(declaration, Group)
        scope, parameters = scope.enter(declaration)
    action = Action(name, parameters, TRUE, (), section.place)
    if section.head == ":durative-action":
        return _with_timing(action, section, fields, scope)
    if ":precondition" in fields:
        needs, wishes = read_with_preferences(section, fields[":precondition"], scope, "at start")
        action = replace(action, precondition=needs, preferences=tuple(wishes))
    if ":effect" in fields:
        action = replace(action, effects=tuple(read_effects(section, fields[":effect"], scope)))
    return action


def _read_fields(section: Group, name: str) -> dict[str, int] | None:
    """Where each field's value stands, or None if the action's layout is at fault."""
    known, fields = _FIELDS[section.head], {}
    for index in range(2, len(section), 2):
        key = section[index]
        if key == ":vars":
            unsupported(section, "Local variables (:vars)", "Move them to :parameters.")
        elif isinstance(key, Group):
            hint = "Join several formulas with (and ...), and check the parentheses before it."
            section.error("syntax", f"In {name}, {quote(key)} belongs to no field.", hint, at=index)
        elif key not in known:
            hint = did_you_mean(key, known) or f"Its fields are {', '.join(known)}."
            if key == ":duration":
                hint = "Only a :durative-action has one."
            section.error("syntax", f"In {name}, {quote(key)} is not a field.", hint, at=index)
        elif key in fields:
            hint = "Join them with (and ...)."
            section.error("syntax", f"{name} has two {key} fields.", hint, at=index)
        elif index + 1 == len(section) or isinstance(section[index + 1], str):
            hint = "Write (= ?duration 5)." if key == ":duration" else "Write () for nothing."
            message = f"In {name}, {key} must be followed by parentheses."
            section.error("syntax", message, hint, at=index)
        elif not _swallows_a_field(section[index + 1], name, known):
            fields[key] = index + 1
            continue
        return None
    return fields


def _swallows_a_field(value: Node, name: str, known: tuple[str, ...]) -> bool:
    if isinstance(value, str):
        return False
    for index, item in enumerate(value):
        if item in known:
            message = f"In {name}, a ) is missing before {item}, and one after it is surplus."
            value.error("unbalanced_parenthesis", message, "Move it here.", at=index)
            return True
    return any(_swallows_a_field(item, name, known) for item in value)


def _with_timing(action: Action, section: Group, fields: dict[str, int], scope: Scope) -> Action:
    scope.vocabulary.use(":durative-actions", section)
    if ":duration" not in fields:
        message = f"The durative action {action.name} has no :duration."
        section.error("syntax", message, "Add :duration (= ?duration 5).")
        return action
    duration = tuple(read_duration(section, fields[":duration"], scope))
    conditions: list[tuple[str, Condition]] = []
    effects: list[tuple[str, Effect]] = []
    wishes: list[Preference] = []
    if ":condition" in fields:
        conditions += read_timed_conditions(section, fields[":condition"], scope, wishes)
    if ":effect" in fields:
        timed = replace(scope, specials=frozenset({DURATION.function}))
        effects += read_timed_effects(section, fields[":effect"], timed)

    def condition(time: str) -> Condition:
        return conjunction(*(part for when, part in conditions if when == time))

    def effects_at(time: str) -> tuple[Effect, ...]:
        return tuple(effect for when, effect in effects if when == time)

    timing = Timing(duration, condition("all"), condition("end"), effects_at("end"))
    action = replace(action, precondition=condition("start"), effects=effects_at("start"))
    return replace(action, timing=timing, preferences=tuple(wishes))


def read_duration(parent: Group, index: int, scope: Scope) -> Iterator[Comparison]:
    node = parent[index]
    if isinstance(node, Group) and node.head == "and":
        for each in range(1, len(node)):
            yield from read_duration(node, each, scope)
    elif isinstance(node, Group) and time_of(node) == "start":
        yield from read_duration(node, 2, scope)
    elif isinstance(node, Group) and time_of(node) == "end":
        unsupported(node, "Durations that are fixed at an action's end")
    elif isinstance(node, Group) and node.head in ("=", "<=", ">=") and node[1:-1] == ["?duration"]:
        if node.head != "=":
            scope.vocabulary.use(":duration-inequalities", node)
        yield Comparison(node.head, DURATION, read_quantity(node, 2, scope), node.place)
    else:
        hint = "Write (= ?duration 5), or bounds with <= and >=."
        parent.error("syntax", f"{quote(node)} is not a duration.", hint, at=index)


def read_timed_conditions(
    parent: Group, index: int, scope: Scope, wishes: list[Preference]
) -> Iterator[tuple[str, Condition]]:
    """Preferences are added to `wishes`."""
    node = formula_at(parent, index)
    if node is None:
        return
    if time := time_of(node):
        condition, soft = read_with_preferences(node, 2, scope, _TIMES[time])
        wishes += soft
        yield time, condition
    elif is_preference(node):

        def constraints(at: int) -> list[Constraint]:
            parts = _read_hard_conditions(node, at, scope)
            return [Constraint(_TIMES[time], (part,), (), node.place) for time, part in parts]

        wishes += read_preference(node, scope, constraints)
    elif node.head == "and":
        for each in range(1, len(node)):
            yield from read_timed_conditions(node, each, scope, wishes)
    elif node.head == "forall":
        if entered := enter_quantifier(node, scope):
            inner = Demands()
            for time, body in read_timed_conditions(node, 2, entered[0], inner.soft):
                yield time, Forall(entered[1], body)
            wishes += inner.for_all(entered[1], node, scope).soft
    else:
        hint = _respelt(node) or "Wrap it in (at start ...), (over all ...) or (at end ...)."
        node.error("untimed", f"{quote(node)} does not say when it must hold.", hint)


def _read_hard_conditions(parent: Group, index: int, scope: Scope) -> list[tuple[str, Condition]]:
    misplaced: list[Preference] = []
    conditions = list(read_timed_conditions(parent, index, scope, misplaced))
    if misplaced:
        message = f"No preference can stand inside {quote(parent)}."
        parent.error("misplaced_preference", message, "Put it at the top of the :condition.")
    return conditions


def read_timed_effects(parent: Group, index: int, scope: Scope) -> Iterator[tuple[str, Effect]]:
    node = formula_at(parent, index)
    if node is None:
        return
    if (time := time_of(node)) in ("start", "end"):
        yield from ((time, effect) for effect in read_effects(node, 2, scope))
    elif node.head == "and":
        for each in range(1, len(node)):
            yield from read_timed_effects(node, each, scope)
    elif node.head == "forall":
        if entered := enter_quantifier(node, scope):
            for time, effect in read_timed_effects(node, 2, entered[0]):
                yield time, replace(effect, variables=entered[1] + effect.variables)
    elif node.head == "when":
        if has_parts(node, "CONDITION", "EFFECT"):
            yield from _read_timed_when(node, scope)
    elif _mentions_time_passing(node):
        unsupported(node, "Continuous effects (#t)")
    else:
        hint = _respelt(node) or "Wrap it in (at start ...) or (at end ...)."
        node.error("untimed", f"{quote(node)} does not say when it happens.", hint)


def _read_timed_when(node: Group, scope: Scope) -> Iterator[tuple[str, Effect]]:
    conditions = _read_hard_conditions(node, 1, scope)
    for time, effect in read_timed_effects(node, 2, scope):
        if any(when != time for when, _ in conditions):
            unsupported(node, "Effects that depend on a condition at another time")
        parts = (condition for _, condition in conditions)
        yield time, replace(effect, condition=conjunction(*parts, effect.condition))


def _respelt(node: Group) -> str:
    times = {"atstart": "at start", "atend": "at end", "overall": "over all"}
    time = times.get(node.head.replace("-", "").replace("_", ""))
    return f"Write ({time} ...), as two words." if time else ""


def _mentions_time_passing(node: Node) -> bool:
    return node == "#t" if isinstance(node, str) else any(map(_mentions_time_passing, node))

"""What a task declares: types, objects, predicates and functions."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from mcp_shared.contract import Finding, InvalidInput, did_you_mean
from mcp_shared.pddl.formulas import Variable
from mcp_shared.pddl.reading.sections import unsupported
from mcp_shared.pddl.reading.syntax import Group, Node, quote
from mcp_shared.pddl.task import TypeHierarchy

MAX_TYPES = 2000
MAX_VARIABLES = 100
OBJECT = ("object",)
_DASHES = ("-", "\N{EN DASH}", "\N{EM DASH}", "\N{MINUS SIGN}")  # word processors swap them in
UNKNOWN = ("?",)
"""The type of something whose own type is at fault. It fits everywhere, to spare false faults."""


@dataclass(frozen=True)
class Typed:
    """One entry of a list such as `a b - place`, with the positions of its name and type."""

    item: Node
    at: int
    types: tuple[str, ...] = OBJECT
    type_at: int | None = None


def typed_list(group: Group, first: int) -> Iterator[Typed]:
    waiting: list[tuple[Node, int]] = []
    items = enumerate(group[first:], first)
    for index, item in items:
        kind: Node
        if item in _DASHES:
            index, kind = next(items, (index, "-"))
        elif isinstance(item, str) and item[0] == "-":
            kind = item[1:]
            message = f"{quote(item)} is read as the type {quote(kind)}."
            group.warning("glued_dash", message, "Put a space after the dash.", at=index)
        else:
            waiting.append((item, index))
            continue
        types = _type_names(group, kind, index)
        yield from (Typed(each, at, types, index) for each, at in waiting)
        waiting.clear()
    yield from (Typed(each, at) for each, at in waiting)


def _type_names(group: Group, kind: Node, index: int) -> tuple[str, ...]:
    if isinstance(kind, str):
        if kind[0] not in "-?":
            return (kind,)
    elif kind.head == "either" and kind[1:] and all(isinstance(each, str) for each in kind):
        return tuple(map(str, kind[1:]))
    group.error("syntax", "A type must follow the dash.", "Write names - type.", at=index)
    return UNKNOWN


@dataclass
class Vocabulary:
    parents: dict[str, tuple[str, ...]] = field(default_factory=dict)
    objects: dict[str, str] = field(default_factory=dict)
    constants: set[str] = field(default_factory=set)
    predicates: dict[str, tuple[Variable, ...]] = field(default_factory=dict)
    functions: dict[str, tuple[Variable, ...]] = field(default_factory=dict)
    derived: set[str] = field(default_factory=set)
    used: dict[str, Group] = field(default_factory=dict)
    """Each requirement that the text makes use of, and where it first does."""
    instances: int = 0
    """How many constraints the `forall`s around them have made so far."""

    def __post_init__(self) -> None:
        self.types = TypeHierarchy(self.parents)
        self._last_undeclared: tuple[int, int | None] | None = None

    def use(self, requirement: str, where: Group) -> None:
        self.used.setdefault(requirement, where)

    def declare_types(self, sections: list[Group]) -> None:
        entries = [(section, entry) for section in sections for entry in typed_list(section, 1)]
        if len(entries) > MAX_TYPES:
            message = f"The domain declares more than {MAX_TYPES} types."
            raise InvalidInput(
                Finding.error("too_many_types", message, **sections[0].place.locate())
            )
        for section, entry in entries:
            self.use(":typing", section)
            if (name := _name(section, entry, "a type")) and name != "object":
                parents = (*self.parents.get(name, ()), *entry.types)
                self.parents[name] = (
                    tuple(dict.fromkeys(p for p in parents if p not in (name, "object"))) or OBJECT
                )
        declared = list(self.parents)
        for section, entry in entries:
            for parent in entry.types:
                if parent not in self.parents and (parent,) not in (OBJECT, UNKNOWN):
                    self.parents[parent] = OBJECT
                    near = (n for n in declared if n != entry.item and n[:2] == parent[:2])
                    if hint := did_you_mean(
                        parent, (n for n in near if abs(len(n) - len(parent)) < 2)
                    ):
                        message = f"The type {parent} appears only as a parent."
                        section.warning("undeclared_parent", message, hint, at=entry.type_at)
        for section, entry in entries:
            above = [self.types.ancestors(each) for each in entry.types if each != entry.item]
            if entry.item != "object" and any(str(entry.item) in each for each in above):
                message = f"The type {quote(entry.item)} is its own ancestor."
                section.error("type_cycle", message, "Remove one link of the cycle.", at=entry.at)

    def declare_objects(self, section: Group) -> None:
        for entry in typed_list(section, 1):
            if (name := _name(section, entry, "an object")) is None:
                continue
            kind, *alternatives = self._known(section, entry)
            if alternatives:
                unsupported(section, "Objects of an either type", f"Give {name} one type.")
            earlier = self.objects.get(name)
            if earlier is None or (earlier != kind and self.types.fits(kind, [earlier])):
                self.objects[name] = kind
            if earlier is not None:
                related = self.types.fits(kind, [earlier]) or self.types.fits(earlier, [kind])
                (section.warning if related else section.error)(
                    "duplicate_object",
                    f"{name} is declared twice, as {earlier} and as {kind}.",
                    "Remove one of them.",
                    at=entry.at,
                )
            if section.head == ":constants":
                self.constants.add(name)

    def declare_predicates(self, section: Group) -> None:
        for index in range(1, len(section)):
            self._declare(section, index, self.predicates, "predicate")

    def declare_functions(self, section: Group) -> None:
        for entry in typed_list(section, 1):
            if entry.type_at is not None and entry.types not in (("number",), UNKNOWN):
                unsupported(section, "Functions whose values are objects", "Use a predicate.")
            self._declare(section, entry.at, self.functions, "function")

    def variables(self, group: Group, first: int = 0) -> tuple[Variable, ...]:
        found = []
        for entry in typed_list(group, first):
            name = quote(entry.item) if isinstance(entry.item, Group) else entry.item
            if name[0] != "?" or name == "?":
                hint = f"Write ?{name}, or put a dash before a type."
                group.error("syntax", f"{quote(name)} is not a variable.", hint, at=entry.at)
                name = f"?{name}"
            found.append(Variable(name, self._known(group, entry)))
        if len(found) > MAX_VARIABLES:
            group.error("too_many_variables", f"This list has over {MAX_VARIABLES} variables.")
        return tuple(found)

    def _declare(
        self, section: Group, index: int, table: dict[str, tuple[Variable, ...]], kind: str
    ) -> None:
        entry = section[index]
        if isinstance(entry, str) or not entry.head or entry.head[0] in "?:":
            hint = "Write (name ?x - type ...)."
            section.error("syntax", f"{quote(entry)} does not declare a {kind}.", hint, at=index)
            return
        parameters = self.variables(entry, 1)
        if entry.head in table:
            same = [each.types for each in table[entry.head]] == [each.types for each in parameters]
            (entry.warning if same else entry.error)(
                f"duplicate_{kind}",
                f"The {kind} {entry.head} is declared twice.",
                "Remove or rename one.",
            )
        elif entry.head != "=":
            table[entry.head] = parameters

    def _known(self, group: Group, entry: Typed) -> tuple[str, ...]:
        if entry.types in (OBJECT, UNKNOWN):
            return entry.types
        self.use(":typing", group)
        for kind in entry.types:
            if kind not in self.parents and kind != "object":
                if self._last_undeclared != (group.start, entry.type_at):  # once for `a b - kind`
                    self._last_undeclared = group.start, entry.type_at
                    hint = (
                        _either_spelling(did_you_mean(kind, self.parents))
                        or "Declare it in (:types ...)."
                    )
                    message = f"The type {quote(kind)} is not declared."
                    group.error("undeclared_type", message, hint, at=entry.type_at)
                return UNKNOWN
        return entry.types


def _either_spelling(hint: str) -> str:
    return hint and f"{hint} Or correct (:types ...)."


def _name(group: Group, entry: Typed, what: str) -> str | None:
    name = entry.item
    if isinstance(name, str) and name[0] not in "?:" and "," not in name:
        return name
    hint = "Write plain names with spaces between them."
    group.error("syntax", f"{quote(name)} cannot name {what}.", hint, at=entry.at)
    return None

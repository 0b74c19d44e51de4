"""The sections of a domain or a problem, and the requirements that they declare."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from mcp_shared.contract import did_you_mean
from mcp_shared.pddl.reading.syntax import Group, parse, quote
from mcp_shared.pddl.source import Source

SCHEMAS = (":action", ":durative-action", ":derived")
_IN_BOTH = (":requirements", ":constraints")
_KNOWN = {
    "domain": (*_IN_BOTH, ":types", ":constants", ":predicates", ":functions", *SCHEMAS),
    "problem": (":domain", *_IN_BOTH, ":objects", ":init", ":goal", ":metric", ":length"),
}
_UNSUPPORTED = {
    ":process": "Processes (PDDL+)",
    ":event": "Events (PDDL+)",
    ":task": "Hierarchical tasks (HDDL)",
    ":method": "Hierarchical methods (HDDL)",
    ":htn": "Hierarchical task networks (HDDL)",
    ":axiom": "PDDL 1.2 axioms",
}
# Engines may use these to search faster; they change no plan.
_ADVICE = (":invariant",)


@dataclass(frozen=True)
class Sections:
    define: Group
    name: str
    by_keyword: dict[str, list[Group]]
    damaged: frozenset[str]

    def __getitem__(self, keyword: str) -> list[Group]:
        return self.by_keyword.get(keyword, [])


def unsupported(group: Group, feature: str, hint: str = "") -> None:
    hint = hint or "This reader takes PDDL 3 with action costs, but no continuous change."
    group.error("unsupported_feature", f"{feature} are not supported.", hint)


def read_sections(source: Source) -> Sections | None:
    document = parse(source)
    if document is None or (name := _read_name(document.define)) is None:
        return None
    define, known = document.define, _KNOWN[source.name]
    damaged = {id(section): section.head for section in document.damaged}
    found: dict[str, list[Group]] = defaultdict(list)
    for index, section in enumerate(define[2:], 2):
        if id(section) in damaged or (isinstance(section, Group) and section.head in _ADVICE):
            continue
        if isinstance(section, Group) and section.head in known:
            found[section.head].append(section)
        elif isinstance(section, Group) and section.head in _UNSUPPORTED:
            unsupported(section, _UNSUPPORTED[section.head])
        else:
            word = section if isinstance(section, str) else section.head
            hint = did_you_mean(word, known) or f"A {source.name} has {', '.join(known)}."
            if isinstance(section, str) or not word.startswith(":"):
                hint = f"Is there a ) too many before it? {hint}"
            define.error("syntax", f"{quote(section)} is not a section.", hint, at=index)
            damaged[id(section)] = "?"
    return Sections(define, name, found, frozenset(damaged.values()))


def _read_name(define: Group) -> str | None:
    kind = define.source.name
    match define[1:2]:
        case [[str(word), str(name)]] if word == kind:
            return name
        case [[str(word), *_]] if word in _KNOWN and word != kind:
            hint = "Are the domain and the problem swapped?"
            define.error("wrong_file", f"The {kind} is a PDDL {word}.", hint, at=1)
        case _:
            define.error("syntax", f"(define must be followed by ({kind} NAME).", "", at=1)
    return None


_QUANTIFIED = (":existential-preconditions", ":universal-preconditions")
_ADL = (":typing", ":negative-preconditions", ":disjunctive-preconditions", ":equality")
_IMPLIED: dict[str, tuple[str, ...]] = {
    ":adl": (*_ADL, *_QUANTIFIED, ":quantified-preconditions", ":conditional-effects"),
    ":quantified-preconditions": _QUANTIFIED,
    ":disjunctive-preconditions": (":negative-preconditions",),
    ":fluents": (":numeric-fluents", ":action-costs"),
    ":numeric-fluents": (":action-costs",),
    ":duration-inequalities": (":durative-actions",),
    ":timed-initial-literals": (":durative-actions",),
    ":timed-initial-fluents": (":timed-initial-literals", ":durative-actions"),
}
_REQUIREMENTS = {
    *_IMPLIED,
    *(each for implied in _IMPLIED.values() for each in implied),
    *(":strips", ":derived-predicates", ":domain-axioms"),
    *(":continuous-effects", ":preferences", ":constraints", ":object-fluents", ":time"),
}


def check_requirements(sections: list[Group], used: Mapping[str, Group]) -> None:
    declared: set[str] = set()
    for section in sections:
        for index, word in enumerate(map(quote, section[1:]), 1):
            declared.update((word, *_IMPLIED.get(word, ())))
            if word not in _REQUIREMENTS:
                message = f"{word} is not a known requirement."
                section.warning(
                    "unknown_requirement",
                    message,
                    did_you_mean(word, sorted(_REQUIREMENTS)),
                    at=index,
                )
    for requirement, where in used.items():
        if requirement not in declared:
            message = f"{quote(where)} needs the requirement {requirement}."
            hint = f"Add {requirement} to (:requirements ...); other planners may insist."
            where.warning("missing_requirement", message, hint)

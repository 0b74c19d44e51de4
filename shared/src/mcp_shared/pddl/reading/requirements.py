"""Comparing the requirements that a task declares with those that it uses."""

from collections.abc import Mapping

from mcp_shared.contract import did_you_mean
from mcp_shared.pddl.reading.syntax import Group, quote

_QUANTIFIED = (":existential-preconditions", ":universal-preconditions")
_ADL = (":typing", ":negative-preconditions", ":disjunctive-preconditions", ":equality")
_IMPLIED: dict[str, tuple[str, ...]] = {
    ":adl": (*_ADL, *_QUANTIFIED, ":quantified-preconditions", ":conditional-effects"),
    ":quantified-preconditions": _QUANTIFIED,
    ":disjunctive-preconditions": (":negative-preconditions",),
    ":fluents": (":numeric-fluents", ":action-costs"),
    ":numeric-fluents": (":action-costs",),
    ":duration-inequalities": (":durative-actions",),
}
_KNOWN = {
    *_IMPLIED,
    *(each for implied in _IMPLIED.values() for each in implied),
    *(":strips", ":derived-predicates", ":domain-axioms", ":timed-initial-literals"),
    *(":continuous-effects", ":preferences", ":constraints", ":object-fluents", ":time"),
}


def check_requirements(sections: list[Group], used: Mapping[str, Group]) -> None:
    declared: set[str] = set()
    for section in sections:
        for index, word in enumerate(map(quote, section[1:]), 1):
            declared.update((word, *_IMPLIED.get(word, ())))
            if word not in _KNOWN:
                message = f"{word} is not a known requirement."
                section.warning(
                    "unknown_requirement", message, did_you_mean(word, sorted(_KNOWN)), at=index
                )
    for requirement, where in used.items():
        if requirement not in declared:
            message = f"{quote(where)} needs the requirement {requirement}."
            hint = f"Add {requirement} to (:requirements ...); other planners may insist."
            where.warning("missing_requirement", message, hint)

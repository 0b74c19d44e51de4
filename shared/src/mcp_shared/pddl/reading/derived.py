"""Reading the rules of derived predicates, and ordering them."""

from collections import OrderedDict
from itertools import groupby

from mcp_shared.pddl.formulas import Literal, literals_in
from mcp_shared.pddl.reading.applications import Scope
from mcp_shared.pddl.reading.conditions import formula_at, has_parts, read_condition
from mcp_shared.pddl.reading.syntax import Group
from mcp_shared.pddl.reading.vocabulary import Vocabulary
from mcp_shared.pddl.task import Rule


def read_strata(sections: list[Group], vocabulary: Vocabulary) -> tuple[tuple[Rule, ...], ...]:
    headed = []
    for section in sections:
        vocabulary.use(":derived-predicates", section)
        if has_parts(section, "(predicate ?x - type)", "FORMULA") and (
            head := formula_at(section, 1)
        ):
            scope, variables = Scope(vocabulary).enter(head, 1)
            if head.head not in vocabulary.predicates:
                message = f"The derived predicate {head.head} is not declared."
                head.warning("undeclared_predicate", message, "Add it to (:predicates ...).")
            declared = vocabulary.predicates.setdefault(head.head, variables)
            if len(declared) != len(variables):
                message = f"{head.head} takes {len(declared)} arguments, not {len(variables)}."
                head.error("wrong_arity", message, "Match its declaration in (:predicates ...).")
            vocabulary.derived.add(head.head)
            atom = Literal(head.head, tuple(each.name for each in variables), True, head.place)
            headed.append((section, scope, atom, variables))
    return _stratify(
        [
            Rule(atom, variables, read_condition(section, 2, scope))
            for section, scope, atom, variables in headed
        ]
    )


def _stratify(rules: list[Rule]) -> tuple[tuple[Rule, ...], ...]:
    """A predicate comes no earlier than those that it reads, and after those that it negates."""
    level = {rule.head.predicate: 0 for rule in rules}
    readers: dict[str, list[tuple[Literal, bool]]] = {name: [] for name in level}
    for rule in rules:
        for read in literals_in(rule.body):
            readers.get(read.predicate, []).append((rule.head, not read.positive))
    pending = OrderedDict.fromkeys(level)
    while pending:
        name, _ = pending.popitem(last=False)
        for head, negated in readers[name]:
            if level[head.predicate] < level[name] + negated:
                level[head.predicate] = level[name] + negated
                pending[head.predicate] = None
                if level[head.predicate] > len(level):
                    message = f"{head.predicate} rests on rules that negate their own result."
                    hint = "Break the cycle through (not ...)."
                    head.place.source.error(head.place.offset, "not_stratified", message, hint)
                    return ()
    rules.sort(key=lambda rule: level[rule.head.predicate])
    return tuple(tuple(each) for _, each in groupby(rules, lambda rule: level[rule.head.predicate]))

"""A compiled expression that knows where in the spec it stands."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mcp_shared.contract import Finding, InvalidInput, Severity, has_errors
from solver_mcp.expr import rewriting
from solver_mcp.expr.kinds import Kind
from solver_mcp.expr.order import Known
from solver_mcp.expr.parser import ParseError, parse
from solver_mcp.expr.scalar import Closure, closure_of
from solver_mcp.expr.tree import Bindings, Constant, Node, Operation, Slot
from solver_mcp.expr.type_check import Remark, Scope, check
from solver_mcp.expr.values import EvaluationError, Number, as_number, as_truth, key_of
from solver_mcp.expr.vector import Axes, Spread
from solver_mcp.expr.vocabulary import Vocabulary

_T = TypeVar("_T")


class Expression:
    """`truth`, `number` and `key` raise InvalidInput, naming the rule and the entity."""

    def __init__(self, tree: Node, data: Vocabulary, rule: str, path: str) -> None:
        self.slots = tree.slots
        self.is_ordered = bool(tree.order_members)
        self.tree = tree
        self._data = data
        self._rule = rule
        self._path = path

    # Compiled when first used, as most parts of an expression are only ever spread.
    @cached_property
    def _closure(self) -> Closure:
        return closure_of(self.tree, self._data.tables)

    @cached_property
    def truth(self) -> Callable[[Bindings], bool]:
        return self.reading(as_truth)

    @cached_property
    def number(self) -> Callable[[Bindings], Number]:
        return self.reading(as_number)

    @cached_property
    def number_or_null(self) -> Callable[[Bindings], Number | None]:
        return self.reading(lambda found: None if found is None else as_number(found))

    @cached_property
    def key(self) -> Callable[[Bindings], Hashable]:
        return self.reading(key_of)

    def spread(self, axes: Axes) -> Spread:
        return self._data.vectoriser.spread(self.tree, axes)

    def holds(self, axes: Axes) -> NDArray[np.bool_]:
        """`truth` all along flat `axes`."""
        truths = np.broadcast_to(self.spread(axes).truths(), next(iter(axes.values())).shape)
        for failing in self._data.bind({slot: x[truths == 2][:1] for slot, x in axes.items()}):
            self.truth(failing)
        return np.asarray(truths == 1)

    def plain_numbers(self, axes: Axes) -> list[Number]:
        """The results along flat `axes`, less any that are not finite numbers."""
        codes, cells = self.spread(axes)
        everywhere = np.broadcast_to(codes, next(iter(axes.values())).shape).tolist()
        return [cells[code] for code in everywhere if type(cells[code]) in (int, Fraction)]

    def parts_over(self, slots: frozenset[Slot]) -> list["Expression"]:
        """Bindings of `slots` for which these agree are alike to the whole expression."""
        return list(map(self._like, self.tree.largest_parts_over(slots)))

    def differences(self) -> list["Expression"]:
        """Each part over `a` alone that is taken from one over `b` alone, or the other way."""
        sides = [{Slot.A}, {Slot.B}]
        return [
            self._like(next(each for each in node.operands if Slot.A in each.slots))
            for node in self.tree.walk()
            if isinstance(node, Operation) and node.symbol == "-"
            if [each.slots for each in node.operands] in (sides, sides[::-1])
        ]

    def turned(self) -> "Expression":
        """The same with `a` and `b` exchanged."""
        return self._like(rewriting.turned(self.tree))

    def equal_to(self, other: "Expression") -> "Expression":
        return self._like(Operation(0, (self.tree, other.tree), "=="))

    def as_products(
        self, one: frozenset[Slot], other: frozenset[Slot]
    ) -> list[tuple["Expression", "Expression"]]:
        """Pairs of factors, over `one` and over `other`, whose products add up to it; or none."""
        products = rewriting.as_products(self.tree, one, other)
        return [(self._like(left), self._like(right)) for left, right in products]

    @staticmethod
    def required_by(tests: Sequence["Expression"], slots: frozenset[Slot]) -> "Expression | None":
        """The `&&`-joined conditions of `tests` that read nothing but `slots`."""
        parts = [x for test in tests for x in rewriting.chain(test.tree, "&&") if x.slots <= slots]
        return tests[0]._like(Operation(0, tuple(parts), "&&")) if parts else None

    def possible_along(self, axes: Axes) -> NDArray[np.bool_]:
        """Along flat `axes`: false where one of the `&&`-joined conditions on them alone is."""
        possible = np.ones(next(iter(axes.values())).shape, bool)
        for part in rewriting.chain(self.tree, "&&"):
            if part.slots and part.slots <= axes.keys():
                possible &= self._data.vectoriser.spread(part, axes).truths() != 0
        return possible

    def may_hold_given(self, slots: frozenset[Slot]) -> Callable[[Bindings], bool]:
        """A test on `slots` alone, false where one of the `&&`-joined conditions already is."""
        tests = [
            closure_of(part, self._data.tables)
            for part in rewriting.chain(self.tree, "&&")
            if part.slots and part.slots <= slots
        ]

        def may_hold(bound: Bindings) -> bool:
            try:
                return all(test(bound) is not False for test in tests)
            except EvaluationError:
                return True

        return may_hold

    def failure(self, problem: str, bound: Bindings, hint: str) -> InvalidInput:
        return evaluation_failure(self._rule, self._path, problem, bound, hint)

    def _like(self, tree: Node) -> "Expression":
        return Expression(tree, self._data, self._rule, self._path)

    def reading(self, convert: Callable[[Any], _T]) -> Callable[[Bindings], _T]:
        """Its result as `convert` makes it, which may raise EvaluationError."""
        closure = self._closure

        def read(bound: Bindings) -> _T:
            try:
                return convert(closure(bound))
            except (EvaluationError, OverflowError) as fault:
                usual = "Correct the data, or guard it with a filter or if(x == null, 0, x)."
                hint = getattr(fault, "hint", "") or usual
                raise self.failure(str(fault), bound, hint) from None

        return read


def evaluation_failure(
    rule: str, path: str, problem: str, bound: Bindings, hint: str
) -> InvalidInput:
    roles = ("entity", "on value", "with entity", "on value")
    named = [f'{role} "{x["id"]}"' for role, x in zip(roles, bound, strict=False) if x]
    place = f" for {' '.join(named).removeprefix('on ')}" if named else ""
    message = f'Rule "{rule}" cannot be evaluated{place}: {problem}.'
    return InvalidInput(Finding.error("evaluation_failed", message, hint, path=path))


def compile_expression(
    source: str,
    scope: Scope,
    wanted: Kind,
    vocabulary: Vocabulary,
    *,
    rule: str,
    path: str,
    known: Known = Known.ALL,
) -> tuple[Expression, list[Finding]]:
    """Where the findings hold an error, the expression is a mere null."""
    null = Constant(0, (), None)
    if (key := (source, scope, wanted, known)) not in vocabulary.checked:
        try:
            tree = parse(source)
        except ParseError as fault:
            tree = null
            remarks = [
                Remark(Severity.ERROR, "expression_parse", fault.position, str(fault), fault.hint)
            ]
        else:
            remarks = check(tree, scope, wanted, vocabulary, known)
        if vocabulary.epoch:
            tree = rewriting.with_arguments(tree, "time", vocabulary.epoch)
        vocabulary.checked[key] = tree, remarks
    tree, remarks = vocabulary.checked[key]
    findings = [_place(remark, source, path) for remark in remarks]
    return Expression(null if has_errors(findings) else tree, vocabulary, rule, path), findings


def _place(remark: Remark, source: str, path: str) -> Finding:
    start, end = max(0, remark.position - 30), remark.position + 30
    excerpt = f"{'...' if start else ''}{source[start:end]}{'...' if source[end:] else ''}"
    message = f"At position {remark.position} of `{excerpt}`: {remark.problem}."
    return Finding(
        severity=remark.severity, code=remark.code, message=message, hint=remark.hint, path=path
    )

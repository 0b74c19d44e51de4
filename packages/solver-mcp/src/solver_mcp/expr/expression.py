"""A compiled expression that knows where in the spec it stands."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

from mcp_shared.contract import Finding, InvalidInput, Severity, has_errors
from solver_mcp.expr.checker import Remark, Scope, Vocabulary, check
from solver_mcp.expr.compiler import Closure, compile_tree
from solver_mcp.expr.kinds import Kind
from solver_mcp.expr.parser import ParseError, parse
from solver_mcp.expr.tree import Bindings, Constant, Node, Operation, Slot
from solver_mcp.expr.values import EvaluationError, Number, as_number, as_truth, key_of

_T = TypeVar("_T")


class Expression:
    """`truth`, `number` and `key` raise InvalidInput, naming the rule and the entity."""

    def __init__(self, tree: Node, tables: dict[str, Any], rule: str, path: str) -> None:
        self.slots = tree.slots
        self._tree = tree
        self._tables = tables
        self._rule = rule
        self._path = path
        self._closure = compile_tree(tree, tables)
        self.truth: Callable[[Bindings], bool] = self._reading(as_truth)
        self.number: Callable[[Bindings], Number] = self._reading(as_number)
        self.key: Callable[[Bindings], Hashable] = self._reading(key_of)

    def parts_over(self, slots: frozenset[Slot]) -> list[Closure]:
        """Bindings of `slots` for which these agree are alike to the whole expression."""
        return [compile_tree(part, self._tables) for part in self._tree.largest_parts_over(slots)]

    def may_hold_given(self, slots: frozenset[Slot]) -> Callable[[Bindings], bool]:
        """A test on `slots` alone, false where one of the `&&`-joined conditions already is."""
        tests = [
            compile_tree(part, self._tables)
            for part in _conjuncts(self._tree)
            if part.slots and part.slots <= slots
        ]

        def may_hold(bound: Bindings) -> bool:
            try:
                return all(test(bound) is not False for test in tests)
            except EvaluationError:
                return True

        return may_hold

    def failure(self, problem: str, bound: Bindings, hint: str) -> InvalidInput:
        roles = ("entity", "on value", "with entity", "on value")
        named = [f'{role} "{x["id"]}"' for role, x in zip(roles, bound, strict=False) if x]
        place = f" for {' '.join(named).removeprefix('on ')}" if named else ""
        message = f'Rule "{self._rule}" cannot be evaluated{place}: {problem}.'
        return InvalidInput(Finding.error("evaluation_failed", message, hint, path=self._path))

    def _reading(self, convert: Callable[[Any], _T]) -> Callable[[Bindings], _T]:
        closure = self._closure

        def read(bound: Bindings) -> _T:
            try:
                return convert(closure(bound))
            except (EvaluationError, OverflowError) as fault:
                hint = "Correct the data, or guard it with a filter or if(x == null, 0, x)."
                raise self.failure(str(fault), bound, hint) from None

        return read


def compile_expression(
    source: str, scope: Scope, wanted: Kind, vocabulary: Vocabulary, *, rule: str, path: str
) -> tuple[Expression, list[Finding]]:
    """Where the findings hold an error, the expression is a mere null."""
    null = Constant(0, (), None)
    try:
        tree = parse(source)
    except ParseError as fault:
        tree = null
        remarks = [
            Remark(Severity.ERROR, "expression_parse", fault.position, str(fault), fault.hint)
        ]
    else:
        remarks = check(tree, scope, wanted, vocabulary)
    findings = [_place(remark, source, path) for remark in remarks]
    return Expression(
        null if has_errors(findings) else tree, vocabulary.tables, rule, path
    ), findings


def _place(remark: Remark, source: str, path: str) -> Finding:
    start, end = max(0, remark.position - 30), remark.position + 30
    excerpt = f"{'...' if start else ''}{source[start:end]}{'...' if source[end:] else ''}"
    message = f"At position {remark.position} of `{excerpt}`: {remark.problem}."
    return Finding(
        severity=remark.severity, code=remark.code, message=message, hint=remark.hint, path=path
    )


def _conjuncts(node: Node) -> Iterator[Node]:
    if isinstance(node, Operation) and node.symbol == "&&":
        for operand in node.operands:
            yield from _conjuncts(operand)
    else:
        yield node

"""The fields that all constraints share, and how a constraint's fields are compiled."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, WithJsonSchema
from pydantic.alias_generators import to_camel

from mcp_shared.contract import Finding, did_you_mean
from solver_mcp.expr import Expression, Kind, Known, Scope, Vocabulary, compile_expression
from solver_mcp.expr.parser import ParseError, parse
from solver_mcp.expr.values import EvaluationError, Number, as_number, describe, text_of
from solver_mcp.levels import Level


def _spelled(value: Any) -> Any:
    return text_of(value) if type(value) in (int, Fraction, bool) else value


Text = Annotated[
    str, BeforeValidator(_spelled), WithJsonSchema({"type": ["string", "number", "boolean"]})
]
"""An id or an expression. A bare number or boolean stands for its spelling."""


class SpecObject(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, alias_generator=to_camel)


class CommonFields(SpecObject):
    id: Text
    type: str
    level: str | None = None
    weight: Any = 1
    filter: Text | None = None
    filter_a: Text | None = None
    filter_b: Text | None = None


class AmountFields(CommonFields):
    amount: Text | None = None


@dataclass(frozen=True)
class Site:
    """A constraint's place in the spec. It gathers what is wrong with the fields."""

    rule: str
    path: str
    data: Vocabulary
    findings: list[Finding] = field(default_factory=list)
    known: Known = Known.ALL
    compiled: list[Expression] = field(default_factory=list)

    def knowing(self, known: Known) -> "Site":
        return replace(self, known=known)

    def expression(
        self, key: str, source: str, wanted: Kind = Kind.ANY, scope: Scope = Scope.PLACEMENT
    ) -> Expression:
        expression, findings = compile_expression(
            source,
            scope,
            wanted,
            self.data,
            rule=self.rule,
            path=f"{self.path}.{key}",
            known=self.known,
        )
        self.compiled.append(expression)
        self.findings.extend(findings)
        return expression

    def condition(self, key: str, source: str, scope: Scope = Scope.PLACEMENT) -> Expression:
        return self.expression(key, source, Kind.BOOLEAN, scope)

    def quantity(self, key: str, source: str, scope: Scope = Scope.PLACEMENT) -> Expression:
        return self.expression(key, source, Kind.NUMERIC, scope)

    def amount(self, fields: AmountFields, scope: Scope) -> Expression | None:
        return None if fields.amount is None else self.quantity("amount", fields.amount, scope)

    def error(self, code: str, key: str, message: str, hint: str = "") -> None:
        self.findings.append(Finding.error(code, message, hint, path=self._path_of(key)))

    def warn(self, code: str, key: str, message: str, hint: str = "") -> None:
        self.findings.append(Finding.warning(code, message, hint, path=self._path_of(key)))

    def note(self, code: str, key: str, message: str, hint: str = "") -> None:
        self.findings.append(Finding.note(code, message, hint, path=self._path_of(key)))

    def level_and_weight(
        self, fields: CommonFields, allowed: Sequence[Level]
    ) -> tuple[Level, Number]:
        implied, weight = _split_legacy_weight(fields.weight)
        name = (fields.level or implied or allowed[0]).strip().upper()
        if name not in allowed:
            hint = did_you_mean(name, allowed) or f"Use {' or '.join(allowed)}."
            self.error("invalid_level", "level", f'{fields.type} has no level "{name}".', hint)
            name = allowed[0]
        try:
            if as_number(weight) > 0:
                return Level(name), as_number(weight)
        except EvaluationError:
            pass
        message = f"A weight is one number above 0, not {describe(weight)}."
        self.error("invalid_weight", "weight", message, "For a reward, maximize an objective.")
        return Level(name), 1

    def check_unused(self, fields: CommonFields) -> None:
        for key, source in (("filterA", fields.filter_a), ("filterB", fields.filter_b)):
            if source is None:
                continue
            self.warn("unused_field", key, f"{key} has no effect.", "Use filter or pairFilter.")
            try:
                parse(source)
            except ParseError as fault:
                message = f"At position {fault.position}: {fault}."
                self.error("expression_parse", key, message, fault.hint)

    def _path_of(self, key: str) -> str:
        return f"{self.path}.{key}" if key else self.path


def _split_legacy_weight(weight: Any) -> tuple[str | None, Any]:
    """The level and number in `"SOFT"`, `{"soft": 3}` or `{"weight": 3}`."""
    if type(weight) is str and weight.strip().upper() in list(Level):
        return weight, 1
    if type(weight) is dict:
        given = [(key.upper(), size) for key, size in weight.items() if size not in (0, None)]
        if len(given) == 1 and given[0][0] in (*Level, "WEIGHT"):
            key, size = given[0]
            return (None if key == "WEIGHT" else key), size
    return None, weight

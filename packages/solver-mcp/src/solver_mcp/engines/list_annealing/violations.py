"""How far a broken rule is from being met, which gives a search a slope to follow."""

from fractions import Fraction

from solver_mcp.model.formulas import (
    ONE,
    ZERO,
    Applied,
    Formula,
    Lookup,
    apply,
    constant,
    reads_time,
)

_OUT_OF_REACH = constant(10**9)


def distance_to_zero(cost: Formula, typical_time: float) -> Formula:
    """In places, or in typical times from one start to the next."""
    known: dict[tuple[Formula, bool], Formula] = {}
    per_time = constant(1 / Fraction(typical_time))

    def away(formula: Formula, truth: bool) -> Formula:
        if (formula, truth) not in known:
            known[formula, truth] = measure(formula, truth)
        return known[formula, truth]

    def measure(formula: Formula, truth: bool) -> Formula:
        match formula:
            case Lookup():
                return apply("if", formula, *(ZERO, _OUT_OF_REACH)[:: 1 if truth else -1])
            case Applied(symbol="!", operands=[inner]):
                return away(inner, not truth)
            case Applied(symbol="if", operands=[Lookup() as test, then, otherwise]):
                return apply("if", test, away(then, truth), away(otherwise, truth))
            case Applied(symbol="if", operands=[test, then, otherwise]):
                ways = ((True, then), (False, otherwise))
                return apply("min", *(apply("+", away(test, x), away(y, truth)) for x, y in ways))
            case Applied(symbol="<" | "<=", operands=operands):
                gap = apply("max", ZERO, apply("-", *operands[:: 1 if truth else -1]))
            case Applied(symbol="==", operands=operands) if truth:
                gap = apply("abs", apply("-", *operands))
            case _:
                return ZERO
        return apply("*", gap, per_time if reads_time(formula) else ONE)

    distance = away(cost, False)
    return apply("if", apply("<", distance, _OUT_OF_REACH), distance, ZERO)

"""A task as Fast Downward takes it: small whole costs, then its translator, run in this process."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import gcd, lcm
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from fast_downward.translate import main, normalize, options, pddl_parser

from mcp_shared.pddl import Number, Task, engine_copy
from mcp_shared.pddl.formulas import TOTAL_COST, Fluent, whole
from mcp_shared.planning.scaling import scaled
from pddl_mcp.engines.fast_downward.configurations import AXIOMS, CONDITIONAL_EFFECTS
from pddl_mcp.engines.fast_downward.pruning import Operator, usable_operators

# It adds costs up in 30 bits, and does not notice an overflow.
_LARGEST_COST = 100_000
_TOTAL = TOTAL_COST.ground({})


@dataclass(frozen=True)
class IntegerCosts:
    are_exact: bool = True
    unit: Number = 1
    initial: Number = 0

    def as_metric(self, cost: int) -> Number:
        return whole(self.initial + cost * self.unit)


def integer_costs(task: Task) -> tuple[Task, IntegerCosts]:
    """Where no exact scale is small enough, costs are dropped and nothing can be proved best."""
    if task.metric is None:
        return task, IntegerCosts()
    amounts = [update.amount for update in task.updates]
    read = {amount.function for amount in amounts if isinstance(amount, Fluent)}
    values = {fluent: value for fluent, value in task.values.items() if fluent[0] in read}
    costs = {*values.values(), *(each for each in amounts if isinstance(each, int | Fraction))}
    scale = lcm(*(cost.denominator for cost in costs))
    unit = Fraction(gcd(*(int(cost * scale) for cost in costs)) or 1, scale)
    if max(costs, default=0) / unit > _LARGEST_COST:
        return replace(task, metric=None), IntegerCosts(are_exact=False)
    used = replace(task, values={_TOTAL: 0, **values})
    return scaled(used, 1 / unit), IntegerCosts(True, unit, task.values[_TOTAL])


def translate(task: Task) -> Any:
    domain, problem = map(str, write_task(task))
    options.set_options([domain, problem])
    parsed = pddl_parser.open(domain, problem)
    normalize.normalize(parsed)
    return main.pddl_to_sas(parsed)


def features_of(sas: Any) -> set[str]:
    """Those that some searches refuse."""
    features = {AXIOMS} if sas.axioms else set()
    if any(condition for each in sas.operators for *_, condition in each.pre_post):
        features.add(CONDITIONAL_EFFECTS)
    return features


def write_sas(sas: Any) -> Path:
    target = new_folder() / "output.sas"
    with target.open("w") as file:
        sas.output(file)
    return target


def prune(sas: Any) -> float:
    """Drop the operators that no plan can use, and return what part of all they were."""
    operators = [
        Operator(
            dict(each.get_applicability_conditions()),
            {variable: value for variable, _, value, _ in each.pre_post},
        )
        for each in sas.operators
    ]
    start, goal = dict(enumerate(sas.init.values)), dict(sas.goal.pairs)
    usable = usable_operators(sas.variables.ranges, start, goal, operators)
    print(f"Pairs of facts leave {len(usable)} of {len(operators)} operators.")
    sas.operators = [sas.operators[number] for number in usable]
    return 1 - len(usable) / len(operators) if operators else 0


def new_folder() -> Path:
    return Path(mkdtemp(dir=Path.cwd()))


def write_task(task: Task) -> tuple[Path, Path]:
    folder, copy = new_folder(), engine_copy(task)
    domain, problem = folder / "domain.pddl", folder / "problem.pddl"
    domain.write_text(copy.domain)
    problem.write_text(copy.problem)
    return domain, problem

"""Which constraints, required steps and forbidden steps stand between a task and a plan."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mcp_shared.pddl import Plan, Task, replay
from mcp_shared.pddl.constraints import Constraint
from mcp_shared.pddl.printing import Printer
from mcp_shared.planning.evidence import Evidence
from pddl_mcp.compilations.patterns import StepRule, with_rules
from pddl_mcp.explain.oracle import Oracle, minimal_conflict

Demand = Constraint | StepRule

_MOST_NAMED = 6


def under(task: Task, demands: Sequence[Demand]) -> Task:
    """With these in place of its own constraints."""
    constraints = tuple(each for each in demands if isinstance(each, Constraint))
    rules = (each for each in demands if isinstance(each, StepRule))
    return with_rules(replace(task, constraints=constraints), rules)


def blame(
    task: Task, demands: list[Demand], plan: Plan, oracle: Oracle
) -> Iterator[tuple[str, Demand]]:
    """Ever better reasons, each with a demand at fault. `plan` is one that ignores them all."""

    def ask(some: list[Demand]) -> Evidence:
        return oracle.ask(under(task, some))

    yield _tell(task, demands, plan), demands[0]
    if len(demands) > 1:
        demands = minimal_conflict(demands, ask)
        yield _tell(task, demands, plan), demands[0]


def named(demands: Sequence[Demand]) -> str:
    names = [str(d) if isinstance(d, StepRule) else Printer().constraint(d) for d in demands]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _tell(task: Task, demands: list[Demand], plan: Plan) -> str:
    if len(demands) > 1:
        return f"The goal can be reached, but by no plan that keeps all of: {named(demands)}."
    [demand] = demands
    if isinstance(demand, StepRule):
        plans = "no plan for it has" if demand.is_required else "every plan for it has"
        return f"The goal can be reached, but {plans} such a step: {demand} cannot be kept."
    fault = replay(under(task, demands), plan).fault
    example = f" In one that ignores it: {fault.message}" if fault else ""
    return f"The goal can be reached, but every plan for it breaks {named(demands)}.{example}"

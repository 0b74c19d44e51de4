"""The job that enumerates a task's states, while a second method does the same."""

import gc
import json
from collections.abc import Callable, Sequence
from functools import cache, partial

from mcp_shared.contract import Failure, Finding, Outcome
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pddl import Number, read_task
from mcp_shared.pddl.formulas import json_number
from mcp_shared.planning.fragment import EngineTask
from mcp_shared.processes import Child, single_report
from pytyr_mcp.proving.verdict import refuse_durative_actions
from pytyr_mcp.tools.state_space.enumeration import Space, by_pytyr, exactly, step_prices
from pytyr_mcp.tools.state_space.schema import EXPLORE, Lines, SpaceRequest, Survey

_TIME_KEPT_FOR_WRITING = 0.25
_STATES_AN_ITEM = 2000


def explore(request: SpaceRequest, context: JobContext[Survey]) -> Survey:
    task, warnings = read_task(request.domain, request.problem)
    refuse_durative_actions(task)
    prices = step_prices(task)
    survey = Survey(cost_unit="metric" if prices else "steps", findings=warnings)
    if task.metric and not prices:
        message = "Costs count steps, because what a step adds to the metric is not a fixed price."
        survey.findings.append(Finding.warning("costs_in_steps", message))
    context.offer(survey)
    gc.disable()  # millions of small objects and no cycles
    given, most = EngineTask.of(task), request.max_states
    first, second = partial(by_pytyr, given, most), partial(exactly, task, most)
    if doubt := given.doubt(most):
        first, second = second, first
    checker = Child(partial(single_report, _fingerprint, second, context.deadline))
    if context.cores > 1:
        checker.ask()
    space = first(context.deadline - _TIME_KEPT_FOR_WRITING * context.seconds_left())
    price = prices or (lambda _step: 1)
    costs = [] if space.cut else space.costs_to_go(price)
    _deliver(space, costs, price, context)
    if space.cut:
        survey.findings.insert(0, space.cut)
        return survey
    survey.complete, survey.dead_ends = True, costs.count(None)
    survey.initial_cost_to_go = None if costs[0] is None else json_number(costs[0])
    context.offer(survey)
    if context.cores == 1:
        checker.ask()
    mark = checker.report() if checker.pipe.poll(context.seconds_left()) else None
    survey.verified = mark == space.fingerprint()
    if not survey.verified:
        survey.findings.append(_unconfirmed(doubt, differs=isinstance(mark, int)))
    return survey


def _fingerprint(enumerate_states: Callable[[float], Space], deadline: float) -> int | None:
    space = enumerate_states(deadline)
    if space.cut:  # one that outgrew the complete space differs from it
        return None if space.cut.code == "time_limit" else 0
    return space.fingerprint()


def _unconfirmed(doubt: str, differs: bool) -> Finding:
    if doubt:
        message = f"Our exact enumeration stands alone: pytyr may err on this task, as {doubt}."
        return Finding.note("unconfirmed", message)
    if differs:
        message, hint = "pytyr's space differs from a second method's.", "The fault is not yours."
        raise Failure(Outcome.ERROR, [Finding.error("methods_disagree", message, hint)])
    message = "The space is complete, but no second method finished within the limits."
    return Finding.note("unconfirmed", message, "Raise max_time_seconds to have it confirmed.")


def _deliver(
    space: Space,
    costs: Sequence[Number | None],
    price: Callable[[str], Number],
    context: JobContext[Survey],
) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode

    def state_line(number: int) -> str:
        node, cost = space.nodes[number], costs[number] if costs else None
        record = {
            "id": number,
            "facts": node.facts,
            "values": {name: json_number(value) for name, value in node.values},
            "goal": node.is_goal,
            "dead_end": cost is None if costs else None,
            "cost_to_go": None if cost is None else json_number(cost),
        }
        return encode(record) + "\n"

    ending = cache(lambda step: encode({"action": step, "cost": json_number(price(step))})[1:])
    for first in range(0, len(space.nodes), _STATES_AN_ITEM):
        numbers = range(first, min(first + _STATES_AN_ITEM, len(space.nodes)))
        goals = sum(space.nodes[number].is_goal for number in numbers)
        text = "".join(map(state_line, numbers))
        context.deliver(Lines(kind="states", text=text, goal_states=goals))
    for first in range(0, len(space.edges), _STATES_AN_ITEM):
        text = "".join(
            f'{{"source": {source}, "target": {target}, {ending(step)}\n'
            for source, steps in enumerate(space.edges[first : first + _STATES_AN_ITEM], first)
            for step, target in steps.items()
        )
        context.deliver(Lines(kind="transitions", text=text))


HANDLERS = [Handler(EXPLORE, explore)]

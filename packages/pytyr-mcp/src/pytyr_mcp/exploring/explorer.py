"""The exploring job: pytyr enumerates the states while a second method does the same."""

import gc
import json
from collections.abc import Callable, Sequence
from functools import cache, partial

from mcp_shared.contract import Failure, Finding, Outcome
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import Number, Task, read_task
from mcp_shared.pddl.formulas import json_number
from mcp_shared.processes import Child, single_report
from pytyr_mcp.exploring.enumeration import enumerate_states
from pytyr_mcp.exploring.fingerprint import Fingerprint, fingerprint_by_replay, fingerprint_of
from pytyr_mcp.exploring.job import Lines, SpaceRequest, Survey
from pytyr_mcp.exploring.space import Space
from pytyr_mcp.exploring.tallies import step_prices
from pytyr_mcp.search.limits import refuse_durative_actions
from pytyr_mcp.search.status import Status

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
    checker = Child(partial(single_report, fingerprint_by_replay, task, request.max_states))
    if context.cores > 1:
        checker.ask()
    deadline = context.deadline - _TIME_KEPT_FOR_WRITING * context.seconds_left()
    space = enumerate_states(task, request.max_states, deadline)
    price = prices or (lambda _step: 1)
    costs = None if space.limit else space.costs_to_go(price)
    _deliver(space, costs, price, context)
    if costs is None:
        survey.findings.insert(0, _cut_short(space.limit, request.max_states))
        return survey
    survey.complete, survey.dead_ends = True, costs.count(None)
    survey.initial_cost_to_go = None if costs[0] is None else json_number(costs[0])
    context.offer(survey)
    if context.cores == 1:
        checker.ask()
    return _confirmed(survey, space, task, checker, context)


def _confirmed(
    survey: Survey, space: Space, task: Task, checker: Child, context: JobContext[Survey]
) -> Survey:
    second = checker.report() if checker.pipe.poll(context.seconds_left()) else None
    if not isinstance(second, Fingerprint):
        message = "The space is complete, but no second method finished within the limits."
        hint = "Raise max_time_seconds to have it confirmed."
        survey.findings.append(Finding.note("unconfirmed", message, hint))
    elif second == fingerprint_of(space, task):
        survey.verified = True
    else:
        message = (
            f"pytyr's space of {len(space.nodes):,} states differs from a second method's "
            f"of {second.states:,}."
        )
        hint = "The fault is the engine's. It rounds numbers, which can split or merge states."
        raise Failure(Outcome.ERROR, [Finding.error("methods_disagree", message, hint)])
    return survey


def _cut_short(limit: Status | None, max_states: int) -> Finding:
    if limit is Status.OUT_OF_STATES:
        message = f"The space has more than {max_states:,} states."
        return Finding.warning("state_limit", message, "Raise max_num_states.")
    message = "The time limit was reached before the last state."
    return Finding.warning("time_limit", message, "Raise max_time_seconds.")


def _deliver(
    space: Space,
    costs: Sequence[Number | None] | None,
    price: Callable[[str], Number],
    context: JobContext[Survey],
) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode

    def state_line(number: int) -> str:
        node, cost = space.nodes[number], costs[number] if costs else None
        record = {
            "id": number,
            "facts": node.facts,
            "values": {name: int(v) if v.is_integer() else v for name, v in node.values},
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

"""The one job runner of this process."""

import time

from mcp_shared.jobs import Job, LocalPart, Runner
from mcp_shared.jobs.job import AnswerT, RequestT
from pddl_mcp.config import env_file, load_config
from pddl_mcp.installation import fast_downward_command
from pddl_mcp.messages import PLAN, OwnPlanner, PlanRequest


def _with_own_planner(request: PlanRequest) -> PlanRequest:
    config = load_config()
    command = fast_downward_command(path) if (path := config.fast_downward_path) else []
    request.own_planner = OwnPlanner(command=command, search=config.fast_downward_search)
    return request


RUNNER = Runner(
    "pddl_mcp.jobs", env_file=env_file, local_parts=[LocalPart(PLAN, _with_own_planner)]
)


async def answer(job: Job[RequestT, AnswerT], request: RequestT, deadline: float) -> AnswerT:
    """Raises a Failure if the job gives none by the deadline."""
    return (await RUNNER.run(job, request, deadline - time.monotonic())).require_answer()

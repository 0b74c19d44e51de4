"""The one job runner of this process."""

import time

from mcp_shared.jobs import Job, Runner
from mcp_shared.jobs.job import AnswerT, RequestT
from pddl_mcp.config import env_file

RUNNER = Runner("pddl_mcp.jobs", env_file=env_file)


async def answer(job: Job[RequestT, AnswerT], request: RequestT, deadline: float) -> AnswerT:
    """Raises a Failure if the job gives none by the deadline."""
    return (await RUNNER.run(job, request, deadline - time.monotonic())).require_answer()

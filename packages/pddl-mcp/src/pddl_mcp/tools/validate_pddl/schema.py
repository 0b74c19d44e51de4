"""What `validate_pddl` takes and gives, and its job."""

from pydantic import BaseModel, computed_field

from mcp_shared.contract import Result
from mcp_shared.jobs import Job


class PddlCheck(Result):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def valid(self) -> bool:
        return self.outcome.succeeded


class PddlRequest(BaseModel):
    domain: str
    problem: str | None


CHECK_PDDL = Job("check_pddl", PddlRequest, PddlCheck)

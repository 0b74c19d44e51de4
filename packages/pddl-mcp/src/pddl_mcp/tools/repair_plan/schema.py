"""What `repair_plan` takes, and the job that finds the problem that is left."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from mcp_shared.jobs import Job
from mcp_shared.tools import Arguments
from pddl_mcp.tools.common import PddlFiles, PlanFiles
from pddl_mcp.tools.generate_plan.schema import Resumed, SearchOptions, Texts


class Observed(Arguments):
    add: Texts | None = Field(None, description="Facts found true: (at van depot)")
    remove: Texts | None = None
    values: dict[str, float] | None = Field(None, description='{"(fuel van)": 3}')


def _without_repeats(schema: dict[str, Any]) -> None:
    """generate_plan has described these, and an agent pays for each token of the tool list."""
    for name in (*SearchOptions.model_fields, *PddlFiles.model_fields):
        schema["properties"][name].pop("description", None)


class RepairPlan(SearchOptions, PlanFiles):
    model_config = ConfigDict(json_schema_extra=_without_repeats)

    template: str | None = Field(None, description="With facts, or else text: in place of PDDL")
    facts: dict[str, Any] | None = None
    text: str | None = None
    done: Annotated[int, Field(ge=0, description="How many of its steps were carried out")] = 0
    observed: Observed | None = Field(None, description="How the state then differs")


class ResumeRequest(BaseModel):
    domain: str
    problem: str
    plan: str
    done: int
    observed: Observed


RESUME = Job("resume", ResumeRequest, Resumed)

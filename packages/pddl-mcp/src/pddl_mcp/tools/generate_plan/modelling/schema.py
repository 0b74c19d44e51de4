"""The job that writes PDDL for words or facts."""

from typing import Any, Literal

from pydantic import BaseModel

from mcp_shared.contract import Finding, Omittable
from mcp_shared.jobs import Job


class Understood(BaseModel):
    """What a request was taken to mean. After a refusal, the part of it that was read."""

    template: str | None = None
    facts: Any = {}
    assumptions: list[str] = []
    ignored: list[str] = []
    """The sentences that became no fact."""
    read_by: Literal["grammar", "llm", "caller"] = "grammar"
    facts_schema: Omittable[dict[str, Any]] = None
    domain: Omittable[str] = None
    """After a refusal of words, the template's PDDL: to extend where the facts have no field."""


class ModelRequest(BaseModel):
    """Words to read, or else a template and its facts."""

    text: str | None = None
    template: str = ""
    facts: Any = None


class Model(BaseModel):
    """A request as PDDL, unless there are faults."""

    understood: Understood
    faults: list[Finding] = []
    warnings: list[Finding] = []
    domain: str = ""
    problem: str = ""
    sentences: dict[str, str] = {}
    seconds: dict[str, float] = {}
    """For each workflow step that was begun."""


MODEL = Job("model", ModelRequest, Model)

"""What passes between a runner and a job, each message one line of JSON."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from mcp_shared.contract import Finding

GRACE_SECONDS = 0.4
"""How long after its deadline a job may still check and send its answer before it is killed."""
PATIENCE_SECONDS = GRACE_SECONDS + 0.4
"""How long after its deadline a caller waits for the end of a job."""


class Order(BaseModel):
    job: str
    request: str
    deadline: float  # on time.monotonic(), which all processes of a machine share
    cores: int
    memory_bytes: int


class Ending(StrEnum):
    FINISHED = "finished"
    REFUSED = "refused"
    DEADLINE = "deadline"
    MEMORY = "memory"
    BUSY = "busy"
    CRASHED = "crashed"


class Started(BaseModel):
    event: Literal["started"] = "started"
    worker: int
    folder: str


class Progress(BaseModel):
    event: Literal["progress"] = "progress"
    message: str


class Answer(BaseModel):
    event: Literal["answer"] = "answer"
    answer: str


class Item(BaseModel):
    event: Literal["item"] = "item"
    item: str


class Rerun(BaseModel):
    """Its worker was lost, and what follows is from the job's start again."""


class End(BaseModel):
    event: Literal["end"] = "end"
    ending: Ending
    findings: list[Finding] = []
    stdout: str = ""
    stderr: str = ""


Report = Progress | Answer | Item | Rerun
Event = Started | Progress | Answer | Item | End
EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])


def as_line(message: BaseModel) -> bytes:
    return message.model_dump_json().encode() + b"\n"


def busy(others: int | None = None) -> End:
    count = f"{others} " if others else ""
    message = f"The server is busy with {count}other jobs, so this one never started."
    finding = Finding.warning("busy", message, "Call again when they have ended.")
    return End(ending=Ending.BUSY, findings=[finding])


CRASH = "job_crashed"


def crash(cause: str, hint: str = "Your input is not at fault.") -> End:
    finding = Finding.error(CRASH, f"The job failed: {cause}.", hint)
    return End(ending=Ending.CRASHED, findings=[finding])

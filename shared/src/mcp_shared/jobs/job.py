"""A job as its author sees it: a name, a request, a context to work in and an answer."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from mcp_shared.contract import Failure, Finding, Outcome
from mcp_shared.jobs.events import Answer, Ending, Event, Item, Progress

RequestT = TypeVar("RequestT", bound=BaseModel)
AnswerT = TypeVar("AnswerT", bound=BaseModel)


@dataclass(frozen=True)
class JobContext(Generic[AnswerT]):
    deadline: float
    cores: int
    memory_bytes: int
    scratch: Path
    """An empty folder, and the working directory. It is removed however the job ends."""
    send: Callable[[Event], None]

    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def offer(self, answer: AnswerT) -> None:
        """Make this the answer that stands if the job is cut short. Any thread may call it."""
        self.send(Answer(answer=answer.model_dump_json()))

    def deliver(self, item: BaseModel) -> None:
        """Hand a finished piece of the work to the caller's `on_item`, however the job ends."""
        self.send(Item(item=item.model_dump_json()))

    def progress(self, message: str) -> None:
        self.send(Progress(message=message))


@dataclass(frozen=True)
class Job(Generic[RequestT, AnswerT]):
    """Declared apart from its handler, so that the server never imports an engine."""

    name: str
    request: type[RequestT]
    answer: type[AnswerT]


@dataclass(frozen=True)
class Handler(Generic[RequestT, AnswerT]):
    """One row of the `HANDLERS` list in the module that a Runner is given."""

    job: Job[RequestT, AnswerT]
    function: Callable[[RequestT, JobContext[AnswerT]], AnswerT]


def handlers_in(tools: str) -> list[Handler[Any, Any]]:
    """The `HANDLERS` of each `<name>/job.py` in the named package."""
    names = sorted(each.name for each in files(tools).iterdir() if (each / "job.py").is_file())
    return [handler for name in names for handler in import_module(f"{tools}.{name}.job").HANDLERS]


@dataclass(frozen=True)
class LocalPart(Generic[RequestT]):
    """Adds to a request what only the machine that runs it knows, such as a program's path."""

    job: Job[RequestT, Any]
    add: Callable[[RequestT], RequestT]

    def add_to(self, request: str) -> str:
        return self.add(self.job.request.model_validate_json(request)).model_dump_json()


@dataclass(frozen=True)
class JobEnd(Generic[AnswerT]):
    ending: Ending
    answer: AnswerT | None
    """What the handler returned, else the last that it offered."""
    findings: list[Finding]
    """Why it did not finish."""
    stdout: str
    stderr: str

    @property
    def outcome_without_answer(self) -> Outcome:
        faults = {Ending.REFUSED: Outcome.INVALID_INPUT, Ending.CRASHED: Outcome.ERROR}
        return faults.get(self.ending, Outcome.UNKNOWN)

    def require_answer(self) -> AnswerT:
        if self.answer is None:
            raise Failure(self.outcome_without_answer, self.findings)
        return self.answer

"""A tool apart from any transport, so that servers, command lines and Python share one path."""

import logging
import reprlib
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from anyio.from_thread import start_blocking_portal
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from mcp_shared.contract import (
    Failure,
    Finding,
    InvalidInput,
    Outcome,
    Result,
    did_you_mean,
    json_path,
)
from mcp_shared.files.runs import noting_lost_files
from mcp_shared.logs import as_run, run_id

logger = logging.getLogger(__name__)


class Arguments(BaseModel):
    """The base of every tool's arguments. Field descriptions are an agent's whole manual."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


ArgumentsT = TypeVar("ArgumentsT", bound=Arguments)
ResultT = TypeVar("ResultT", bound=Result)


@dataclass(frozen=True)
class Tool(Generic[ArgumentsT, ResultT]):
    name: str
    description: str
    arguments: type[ArgumentsT]
    result: type[ResultT]
    handler: Callable[[ArgumentsT], Awaitable[ResultT]]
    read_only: bool = False
    has_page: bool = False
    searches: bool = False
    """It may run for long although it writes nothing."""

    async def call(self, arguments: Mapping[str, Any]) -> ResultT:
        """Whatever goes wrong, the caller gets this tool's own result type."""
        started = time.monotonic()
        with as_run(), noting_lost_files() as lost:
            ending = "cancelled"
            try:
                result = await self._answer(arguments)
                ending = result.outcome.value
                return result.with_findings(*lost) if lost else result
            finally:
                logger.info("%s: %s after %.3f s", self.name, ending, time.monotonic() - started)

    async def _answer(self, arguments: Mapping[str, Any]) -> ResultT:
        try:
            return await self.handler(self._validate(arguments))
        except Failure as failure:
            return self.result.failed(failure, arguments)
        except Exception as fault:
            logger.exception("%s failed", self.name)
            # An exception's text may quote anything, a secret included, so it stays in the log.
            finding = Finding.error(
                "internal_error",
                f"{self.name} failed with {type(fault).__name__}. Your input is not at fault.",
                f"The server's log on stderr has the traceback, under [{run_id()}].",
            )
            return self.result.failed(Failure(Outcome.ERROR, [finding]), arguments)

    def call_blocking(self, arguments: Mapping[str, Any]) -> ResultT:
        """`call` for synchronous code, even where an event loop is running, as in a notebook."""
        with start_blocking_portal() as portal:
            result: ResultT = portal.call(self.call, arguments)
        return result

    def _validate(self, arguments: Mapping[str, Any]) -> ArgumentsT:
        try:
            return self.arguments.model_validate(arguments)
        except ValidationError as invalid:
            raise InvalidInput(*map(self._explain, invalid.errors())) from None

    def _explain(self, error: ErrorDetails) -> Finding:
        path = json_path(error["loc"])
        names = [field.alias or name for name, field in self.arguments.model_fields.items()]
        takes = f"{self.name} takes {', '.join(names) or 'no arguments'}."
        if error["type"] == "missing":
            return Finding.error("missing_argument", f"{path} is required.", takes, path=path)
        if error["type"] == "extra_forbidden":
            hint = did_you_mean(path, names) or takes
            return Finding.error("unknown_argument", f"{path} is not an argument.", hint, path=path)
        wanted = "Input should be an object" if error["type"] == "model_type" else error["msg"]
        wanted = wanted.removeprefix("Value error, ").rstrip(".")
        message = f"{path} cannot be {reprlib.repr(error['input'])}."
        return Finding.error("invalid_argument", message, f"{wanted}.", path=path)

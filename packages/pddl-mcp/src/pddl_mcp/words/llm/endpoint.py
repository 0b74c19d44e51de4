"""An OpenAI-compatible chat-completions endpoint. No fault quotes what was sent or received."""

import json
import logging
import time
from typing import Any

import anyio
import httpx2
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from pddl_mcp.config import Config

Messages = list[dict[str, str]]

_LONGEST_REPLY = 2**20
_FIRST_PAUSE = 0.25
_EXTRA_REFUSED = (400, 422, 501)

# These log each request's address, and some services take their key in it.
for _library in ("httpx2", "httpcore2"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class EndpointFailed(Exception):
    def __init__(
        self, reason: str, may_pass: bool = True, status: int = 0, pause: float = 0
    ) -> None:
        super().__init__(reason)
        self.may_pass, self.status, self.pause = may_pass, status, pause


class Endpoint:
    def __init__(self, config: Config, deadline: float) -> None:
        self._config, self._deadline = config, deadline
        self._key = config.llm_api_key.get_secret_value().strip()
        self._extras = ["response_format", "temperature"]

    async def ask(self, messages: Messages, schema: dict[str, Any]) -> dict[str, Any]:
        """The JSON object in the model's reply. Raises EndpointFailed."""
        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda e: isinstance(e, EndpointFailed) and e.may_pass),
            stop=stop_after_attempt(self._config.llm_retries + 1),
            wait=self._pause,
            reraise=True,
        )
        return await retrying(self._ask_once, messages, schema)

    def _pause(self, state: RetryCallState) -> float:
        fault = state.outcome.exception() if state.outcome else None
        assert isinstance(fault, EndpointFailed)
        pause = max(fault.pause, _FIRST_PAUSE * 2.0 ** min(state.attempt_number - 1, 6))
        if time.monotonic() + pause >= self._deadline:
            raise fault
        return pause

    async def _ask_once(self, messages: Messages, schema: dict[str, Any]) -> dict[str, Any]:
        body = {"model": self._config.llm_model, "messages": messages}
        shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        extras = {"response_format": shape, "temperature": 0}
        while True:
            try:
                return _content(await self._post(body | {key: extras[key] for key in self._extras}))
            except EndpointFailed as fault:
                if fault.status not in _EXTRA_REFUSED or not self._extras:
                    raise
                self._extras.pop()  # the schema goes last, and the prompt holds it too

    async def _post(self, body: dict[str, Any]) -> str:
        seconds = max(0, min(self._config.llm_timeout, self._deadline - time.monotonic()))
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        url, received = self._config.llm_api_url, bytearray()
        try:
            with anyio.fail_after(seconds):
                async with (
                    httpx2.AsyncClient(timeout=None, headers=headers) as client,
                    client.stream("POST", url, json=body) as response,
                ):
                    _require_success(response)
                    async for chunk in response.aiter_bytes():
                        received += chunk
                        if len(received) > _LONGEST_REPLY:
                            raise EndpointFailed("its reply was over 1 MB", may_pass=False)
        except TimeoutError:
            raise EndpointFailed(f"it did not answer within {seconds:.3g} s") from None
        except (
            httpx2.InvalidURL,
            httpx2.UnsupportedProtocol,
            httpx2.LocalProtocolError,
            ValueError,
        ):
            raise EndpointFailed("LLM_API_URL or the key is malformed", may_pass=False) from None
        except httpx2.HTTPError as fault:
            raise EndpointFailed(f"it could not be reached ({type(fault).__name__})") from None
        text = received.decode(errors="replace")
        # A shorter key is a placeholder for a local server, and may well be part of a word.
        return text.replace(self._key, "***") if len(self._key) >= 8 else text


def _require_success(response: httpx2.Response) -> None:
    if not response.is_success:
        status, asked = response.status_code, response.headers.get("retry-after", "")
        pause = float(asked) if asked.isdecimal() else 0
        may_pass = status in (408, 409, 429) or status >= 500
        raise EndpointFailed(f"it answered HTTP {status}", may_pass, status, pause)


def _content(reply: str) -> dict[str, Any]:
    """Without a schema, models put their thoughts, a code fence or a remark around their JSON."""
    try:
        choice = json.loads(reply)["choices"][0]
        if choice.get("finish_reason") == "length":
            raise EndpointFailed("its reply was cut off at its limit of tokens", may_pass=False)
        if choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal"):
            raise EndpointFailed("it refused to answer", may_pass=False)
        # Some servers leave out the opening tag, and a thought that never ends holds no answer.
        content = choice["message"]["content"].rpartition("</think>")[2].partition("<think>")[0]
        found: dict[str, Any] = json.JSONDecoder().raw_decode(content, content.index("{"))[0]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise EndpointFailed("its reply held no JSON object") from None
    return found

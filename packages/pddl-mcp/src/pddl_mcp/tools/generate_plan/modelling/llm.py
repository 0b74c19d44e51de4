"""Have a language model read a request: as a template's facts, or else as PDDL."""

import json
import time
from collections.abc import Awaitable, Callable
from typing import Any

from mcp_shared.contract import Failure, Finding, Outcome, Severity
from mcp_shared.jobs.progress import report_progress
from pddl_mcp.config import Config
from pddl_mcp.runner import answer
from pddl_mcp.tools.generate_plan.modelling.schema import MODEL, Model, ModelRequest, Understood
from pddl_mcp.tools.list_templates.schema import DESCRIBE, ListTemplates
from pddl_mcp.tools.validate_pddl.schema import CHECK_PDDL, PddlRequest
from pddl_mcp.words.llm import prompts
from pddl_mcp.words.llm.endpoint import Endpoint, EndpointFailed

MOST_DRAFTS = 3

Reply = dict[str, Any]


class NoReading(Exception):
    """The model gave nothing that can be planned for. The text says why."""


async def consult(text: str, config: Config, deadline: float) -> Model:
    try:
        return await _Consultation(text, Endpoint(config, deadline), deadline).read()
    except EndpointFailed as fault:
        raise NoReading(str(fault)) from None
    except Failure as failure:
        raise NoReading(f"its reply could not be checked: {failure.findings[0].message}") from None


class _Consultation:
    def __init__(self, text: str, endpoint: Endpoint, deadline: float) -> None:
        self._text, self._endpoint, self._deadline = text, endpoint, deadline

    async def read(self) -> Model:
        templates = (await answer(DESCRIBE, ListTemplates(), self._deadline)).templates
        prompt, shape = prompts.choosing(templates)
        await report_progress("Asking the language model what kind of task this is")
        kind = str((await self._endpoint.ask(self._opening(prompt), shape)).get("template"))
        if kind == prompts.NONE:
            raise NoReading("it found no planning task in the text")
        if kind in [each["name"] for each in templates] and (model := await self._fill(kind)):
            return model
        return (await self._drafts(*prompts.writing(), self._check_pddl))[0]

    async def _fill(self, name: str) -> Model | None:
        """None if the template cannot hold the whole request."""
        (template,) = (await answer(DESCRIBE, ListTemplates(name=name), self._deadline)).templates

        async def check(reply: Reply) -> Model:
            if reply.get("left_out"):
                return Model(understood=Understood())
            request = ModelRequest(template=name, facts=reply.get("facts"))
            return await answer(MODEL, request, self._deadline)

        model, reply = await self._drafts(*prompts.filling(template), check)
        return None if reply.get("left_out") else model

    async def _check_pddl(self, reply: Reply) -> Model:
        started = time.perf_counter()
        texts = {name: str(reply.get(name) or "") for name in ("domain", "problem")}
        try:
            faults = (await answer(CHECK_PDDL, PddlRequest(**texts), self._deadline)).findings
        except Failure as failure:
            if failure.outcome is not Outcome.INVALID_INPUT:
                raise
            faults = failure.findings
        return Model(
            understood=Understood(facts=texts),
            faults=[fault for fault in faults if fault.severity is Severity.ERROR],
            domain=texts["domain"],
            problem=texts["problem"],
            seconds={"knowledge": 0, "modeling": time.perf_counter() - started},
        )

    async def _drafts(
        self, prompt: str, shape: dict[str, Any], check: Callable[[Reply], Awaitable[Model]]
    ) -> tuple[Model, Reply]:
        messages = self._opening(prompt)
        faults: list[Finding] = []
        for draft in range(MOST_DRAFTS):
            await report_progress(f"Asking the language model for draft {draft + 1}")
            reply = await self._endpoint.ask(messages, shape)
            model = await check(reply)
            if not (faults := model.faults):
                assumed = reply.get("assumptions") or []
                assumed = assumed if isinstance(assumed, list) else [assumed]
                model.understood.assumptions = list(map(str, assumed))
                model.understood.read_by = "llm"
                return model, reply
            messages = [
                *self._opening(prompt),
                {"role": "assistant", "content": json.dumps(reply)},
                {"role": "user", "content": prompts.repairing(faults)},
            ]
        raise NoReading(f"{MOST_DRAFTS} drafts all had faults, the last: {faults[0].message}")

    def _opening(self, prompt: str) -> list[dict[str, str]]:
        return [{"role": "system", "content": prompt}, {"role": "user", "content": self._text}]

"""Plans for words and for facts: read, check, model, plan, replay."""

import time

from mcp_shared.contract import Failure, Finding, Outcome, Severity
from pddl_mcp.explain.wording import Wording
from pddl_mcp.runner import answer
from pddl_mcp.tools.common import ReplayRequest
from pddl_mcp.tools.generate_plan.call import Call
from pddl_mcp.tools.generate_plan.modelling.schema import MODEL, Model, ModelRequest
from pddl_mcp.tools.generate_plan.schema import PlanResult, summarise
from pddl_mcp.tools.validate_plan.schema import CHECK_PLAN

_MOST_SENTENCES = 40
_SECONDS_TO_REPLAY = 0.3
_SHARE_FOR_THE_LLM = 0.85
_BEYOND_THE_TEMPLATE = (
    "The facts hold only what was read. If the schema has no field for the rest, a plan for them "
    "would answer another question: give it PDDL instead, starting from understood.domain."
)
_NOT_THE_TEXT = Finding.warning(
    "read_by_llm",
    "A language model read the text. The answer was checked against its reading, not the text.",
    "Compare understood with what you meant.",
)


async def plan_modelled(request: ModelRequest, call: Call) -> PlanResult:
    model = await answer(MODEL, request, call.deadline)
    remarks = model.warnings
    # A text that was read in full and contradicts itself is no better for another reader.
    is_unread = any(fault.code != "contradiction" for fault in model.faults)
    if request.text and is_unread and call.config.llm_api_url:
        model, remarks = await _second_reading(request.text, model, call)
    _note_steps(model, call)
    call.exhibits.sources |= {"text": request.text} if request.text else {}
    result = _refusal(model) if model.faults else await _plan(model, call)
    understood = model.understood
    return call.finish(
        result.with_findings(*remarks).model_copy(update={"understood": understood}),
        template=understood.template,
        semantic={"text": request.text, "assumptions": understood.assumptions},
        model=understood.facts,
    )


async def _second_reading(text: str, local: Model, call: Call) -> tuple[Model, list[Finding]]:
    from pddl_mcp.tools.generate_plan.modelling.llm import (  # slow to load, and seldom needed
        NoReading,
        consult,
    )

    started = time.monotonic()
    until = started + (call.deadline - started) * _SHARE_FOR_THE_LLM
    reading_locally = sum(local.seconds.values())
    try:
        model, remark = await consult(text, call.config, until), _NOT_THE_TEXT
    except NoReading as why:
        message = f"The language model did not help: {str(why).rstrip('.')}."
        hint = "This is the local reader's result."
        model, remark = local, Finding.warning("llm_failed", message, hint)
    later = sum(seconds for step, seconds in model.seconds.items() if step != "semantic")
    spent = reading_locally + time.monotonic() - started - later
    model.seconds = {"semantic": 0} | model.seconds | {"semantic": spent}
    return model, [remark]


def _note_steps(model: Model, call: Call) -> None:
    understood = model.understood
    messages = {
        "semantic": f"read by {understood.read_by}",
        "knowledge": f"template {understood.template}" if understood.template else "no template",
        "modeling": "PDDL written",
    }
    for n, (step, seconds) in enumerate(model.seconds.items(), 1):
        failed = bool(model.faults) and n == len(model.seconds)
        call.note_step(step, not failed, seconds, "refused" if failed else messages[step])


def _refusal(model: Model) -> PlanResult:
    understood = model.understood
    if understood.template:
        way_on = (
            f"Check and complete understood.facts by understood.facts_schema, and give "
            f'generate_plan {{"template": "{understood.template}", "facts": ...}}.'
        )
        if understood.domain:
            way_on += f" {_BEYOND_THE_TEMPLATE}"
    else:
        way_on = "Give generate_plan PDDL, or a template and its facts: list_templates names them."
    faults = [f if f.hint else f.model_copy(update={"hint": "Reword it."}) for f in model.faults]
    explanation = f"{summarise(Failure(Outcome.INVALID_INPUT, model.faults))} {way_on}"
    return PlanResult(outcome=Outcome.INVALID_INPUT, findings=faults, explanation=explanation)


async def _plan(model: Model, call: Call) -> PlanResult:
    reserve = min(_SECONDS_TO_REPLAY, (call.deadline - time.monotonic()) / 4)
    result = await call.plan(model.domain, model.problem, reserve)
    if model.understood.template:  # the caller did not write this PDDL, and cannot mend its style
        kept = [f for f in result.findings if f.severity is Severity.ERROR or not f.file]
        result = result.model_copy(update={"findings": kept})
        if result.reason:
            return _in_its_terms(result, Wording(model.understood.template, model.sentences))
    if not result.outcome.is_answer:
        return result
    await _replay(result, call)
    call.exhibits.sentences = lines = _in_words(result, model.sentences)
    return result.model_copy(update={"explanation": _told(result, lines)})


def _in_its_terms(result: PlanResult, wording: Wording) -> PlanResult:
    repairs = [each for each in map(wording.repair, result.repairs or ()) if each]
    reason = wording.text(result.reason or "")
    hint = f"A plan exists if you {repairs[0]}." if repairs else "Check understood.facts."
    others = [each for each in result.findings if each.code != "unsolvable"]
    findings = [Finding.error("unsolvable", reason, hint), *others]
    return result.model_copy(update={"reason": reason, "repairs": repairs, "findings": findings})


async def _replay(result: PlanResult, call: Call) -> None:
    """The search has replayed its own plan. This replays the text that the caller gets."""
    started = time.monotonic()
    posed = call.exhibits.sources  # for a repair, what is left of the model's problem
    request = ReplayRequest(
        domain=posed["domain"], problem=posed["problem"], plan=result.plan_content
    )
    try:
        check = await answer(CHECK_PLAN, request, call.deadline)
    except Failure as failure:
        if failure.outcome is not Outcome.UNKNOWN:
            raise Failure(Outcome.ERROR, failure.findings) from None
        message = "replayed during the search; no time was left to replay its text"
    else:
        if not check.valid:
            fault = Finding.error("bad_plan", "The plan failed its replay.", "This is our fault.")
            raise Failure(Outcome.ERROR, [fault, *check.findings])
        message = "replayed"
    call.note_step("validation", True, time.monotonic() - started, message)


def _in_words(result: PlanResult, sentences: dict[str, str]) -> list[str]:
    return [
        sentences[step.action].format(*step.arguments)
        if step.action in sentences
        else " ".join(["Do", step.action, *step.arguments]) + "."
        for step in result.plan
    ]


def _told(result: PlanResult, lines: list[str]) -> str:
    told = [f"{n}. {line}" for n, line in enumerate(lines[:_MOST_SENTENCES], 1)]
    if untold := len(result.plan) - len(told):
        told.append(f"The other {untold} steps are in plan.")
    return "\n".join([result.explanation, *told])

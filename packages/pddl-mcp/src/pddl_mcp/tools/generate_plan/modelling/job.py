"""The job that turns words or facts into PDDL."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from mcp_shared.contract import Finding, InvalidInput
from pddl_mcp.templates import TEMPLATES, template_named
from pddl_mcp.tools.generate_plan.modelling.schema import Model, ModelRequest, Understood
from pddl_mcp.words.interpret import interpret


def model(request: ModelRequest) -> Model:
    built = Model(understood=Understood(read_by="caller", facts=request.facts))
    understood = built.understood
    try:
        with _timed(built, "semantic"):
            if request.text is not None:
                built.warnings = _read(request.text, understood)
        with _timed(built, "knowledge"):
            template = template_named(understood.template or request.template, "task.template")
            understood.template = template.name
            facts = template.check(understood.facts)
            understood.facts = facts.model_dump(mode="json", exclude_none=True)
        with _timed(built, "modeling"):
            built.domain = template.extend_domain(template.domain, facts)
            built.problem = template.problem(facts)
            built.sentences = dict(template.sentences(facts))
    except InvalidInput as invalid:
        built.faults = invalid.findings
        if understood.template:
            template = TEMPLATES[understood.template]
            understood.facts_schema = template.schema
            if any(fault.code != "contradiction" and fault.file for fault in built.faults):
                understood.domain = template.example_domain
    return built


def _read(text: str, understood: Understood) -> list[Finding]:
    meaning = interpret(text)
    understood.read_by = "grammar"
    understood.template = meaning.template.name if meaning.template else None
    understood.facts, understood.assumptions = meaning.reading.facts, meaning.reading.assumptions
    understood.ignored = list(meaning.ignored)
    if meaning.faults:
        raise InvalidInput(*meaning.faults)
    if not meaning.ignored:
        return list(meaning.warnings)
    first, *others = meaning.ignored
    message = f'"{first}"{f" and {len(others)} more" * bool(others)} became no fact.'
    hint = "Check understood.ignored: the plan takes no account of what is there."
    return [*meaning.warnings, Finding.warning("text_ignored", message, hint)]


@contextmanager
def _timed(built: Model, step: str) -> Iterator[None]:
    started = time.perf_counter()
    try:
        yield
    finally:
        built.seconds[step] = time.perf_counter() - started

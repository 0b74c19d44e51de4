"""The jobs that turn words or facts into PDDL, and that describe the templates."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mcp_shared.contract import Finding, InvalidInput, Outcome, did_you_mean
from pddl_mcp.messages import Model, ModelRequest, TemplateQuery
from pddl_mcp.results import TemplateList, Understood
from pddl_mcp.semantic import interpret
from pddl_mcp.templates import TEMPLATES
from pddl_mcp.templates.template import Template


def model(request: ModelRequest) -> Model:
    built = Model(understood=Understood(read_by="caller", facts=request.facts))
    understood = built.understood
    try:
        with _timed(built, "semantic"):
            if request.text is not None:
                _read(request.text, understood)
        with _timed(built, "knowledge"):
            template = _template(understood.template or request.template, "task.template")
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
            understood.facts_schema = TEMPLATES[understood.template].schema
    return built


def describe(query: TemplateQuery) -> TemplateList:
    if not query.name:
        listed = [{"name": each.name, "purpose": each.purpose} for each in TEMPLATES.values()]
        return TemplateList(outcome=Outcome.OK, templates=listed)
    template = _template(query.name, "name")
    described = {
        "name": template.name,
        "purpose": template.purpose,
        "facts_schema": template.schema,
        "example": template.example,
        "domain": template.extend_domain(template.domain, template.check(template.example)),
    }
    return TemplateList(outcome=Outcome.OK, templates=[described])


def _read(text: str, understood: Understood) -> None:
    meaning = interpret(text)
    understood.read_by = "grammar"
    understood.template = meaning.template.name if meaning.template else None
    understood.facts, understood.assumptions = meaning.reading.facts, meaning.reading.assumptions
    if meaning.faults:
        raise InvalidInput(*meaning.faults)


def _template(name: str, path: str) -> Template[Any]:
    if template := TEMPLATES.get(name.strip().lower()):
        return template
    hint = did_you_mean(name, TEMPLATES) or f"The templates are {', '.join(TEMPLATES)}."
    message = f"There is no template {name[:80]!r}."
    raise InvalidInput(Finding.error("unknown_template", message, hint, path=path))


@contextmanager
def _timed(built: Model, step: str) -> Iterator[None]:
    started = time.perf_counter()
    try:
        yield
    finally:
        built.seconds[step] = time.perf_counter() - started

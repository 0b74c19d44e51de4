"""The job of `list_templates`."""

from mcp_shared.contract import Outcome
from mcp_shared.jobs import Handler
from pddl_mcp.templates import TEMPLATES, template_named
from pddl_mcp.tools.list_templates.schema import DESCRIBE, ListTemplates, TemplateList


def describe(query: ListTemplates) -> TemplateList:
    if not query.name:
        listed = [{"name": each.name, "purpose": each.purpose} for each in TEMPLATES.values()]
        return TemplateList(outcome=Outcome.OK, templates=listed)
    template = template_named(query.name, "name")
    described = {
        "name": template.name,
        "purpose": template.purpose,
        "facts_schema": template.schema,
        "example": template.example,
        "domain": template.example_domain,
    }
    return TemplateList(outcome=Outcome.OK, templates=[described])


HANDLERS = [Handler(DESCRIBE, lambda request, _: describe(request))]

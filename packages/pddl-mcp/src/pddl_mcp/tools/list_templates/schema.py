"""What `list_templates` takes and gives, and its job."""

from typing import Any

from mcp_shared.contract import Result
from mcp_shared.jobs import Job
from mcp_shared.tools import Arguments


class ListTemplates(Arguments):
    name: str | None = None


class TemplateList(Result):
    templates: list[dict[str, Any]] = []


DESCRIBE = Job("describe", ListTemplates, TemplateList)

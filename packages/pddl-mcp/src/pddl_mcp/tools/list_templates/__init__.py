"""`list_templates`: the built-in domains and their facts."""

import time

from mcp_shared.tools import Tool
from pddl_mcp.config import load_config
from pddl_mcp.runner import answer
from pddl_mcp.tools.list_templates.schema import DESCRIBE, ListTemplates, TemplateList


async def list_templates(arguments: ListTemplates) -> TemplateList:
    deadline = time.monotonic() + load_config().default_time_limit
    return await answer(DESCRIBE, arguments, deadline)


LIST_TEMPLATES = Tool(
    "list_templates",
    "List the built-in domains that take JSON facts in place of PDDL. With a name: its facts' "
    "schema, an example and its domain.",
    ListTemplates,
    TemplateList,
    list_templates,
    read_only=True,
)

"""`tyr.planning.list_generators`."""

from functools import partial

from mcp_shared.contract import Finding, Outcome, did_you_mean
from mcp_shared.tools import Tool
from pytyr_mcp.calls.envelope import Part
from pytyr_mcp.calls.host import Host
from pytyr_mcp.generators.catalogue import Profile, all_generators
from pytyr_mcp.runner import RUNNER
from pytyr_mcp.tools.list_generators.schema import LIST, ListArguments, ListRequest, ListResult


def list_generators(host: Host) -> Tool[ListArguments, ListResult]:
    description = "List the PDDL task generators, with their parameters and licences."
    handler = partial(_list, host)
    return Tool(ListResult.TOOL, description, ListArguments, ListResult, handler, read_only=True)


async def _list(host: Host, arguments: ListArguments) -> ListResult:
    query, known = arguments.query or "", all_generators(host.config.benchmark_folder)
    chosen = [each for each in known if each.matches(query)]
    request = ListRequest(
        generators=[each.id for each in chosen], seconds_each=host.config.generator_seconds
    )
    end = await RUNNER.run(LIST, request, host.config.timeout)
    host.on_print(end.stdout)
    profiles = end.require_answer().profiles
    findings = []
    if not chosen:
        hint = did_you_mean(query, (each.short_name for each in known)) or "Leave the query out."
        findings = [Finding.note("no_match", "No generator has such a name.", hint, path="query")]
    count: Part = {"count": len(chosen)}
    return ListResult.wrap(
        Outcome.OK,
        findings,
        primary=count,
        summary=count,
        prompt_summary=count | {"note": "describe_generator gives a licence and a config."},
        items=[_item(each.name, profiles[each.name]) for each in chosen],
    )


def _item(name: str, profile: Profile) -> Part:
    parameters = [each.name for each in profile.parameters]
    item: Part = {"name": name, "parameters": parameters, "licence": profile.licence}
    return item | ({"unusable": profile.unusable} if profile.unusable else {})

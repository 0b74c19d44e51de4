"""The job that loads generators, to list them."""

from mcp_shared.jobs import Handler, JobContext
from pytyr_mcp.generators.catalogue import local_copies
from pytyr_mcp.generators.loading import profiles_of
from pytyr_mcp.tools.list_generators.schema import LIST, Listing, ListRequest


def list_profiles(request: ListRequest, context: JobContext[Listing]) -> Listing:
    generators, seconds = local_copies(*request.generators), request.seconds_each
    return Listing(profiles=profiles_of(generators, seconds, context.cores, context.memory_bytes))


HANDLERS = [Handler(LIST, list_profiles)]

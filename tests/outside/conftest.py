from contextlib import ExitStack
from functools import cache

import pytest

from support.http import HttpServer
from support.servers import MAIN_JOBS


@pytest.fixture(params=MAIN_JOBS, ids=lambda job: job.server)
def job(request):
    return request.param


@pytest.fixture(scope="session")
def _http_servers(tmp_path_factory):
    with ExitStack() as running:

        @cache
        def start(name, **settings):
            roots = {"MCP_INPUT_ROOTS": tmp_path_factory.getbasetemp()}
            server = HttpServer(name, tmp_path_factory.mktemp(name), **roots, **settings)
            return running.enter_context(server)

        yield start


@pytest.fixture
def url_with(job, _http_servers):
    """The address of the job's server with these settings, which is started once."""
    return lambda **settings: _http_servers(job.server, **job.settings, **settings).url

import pytest

from support.stdio import StdioServer


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("pddl-mcp")


@pytest.fixture(scope="session")
def server(home):
    with StdioServer("pddl-mcp", home) as running:
        yield running

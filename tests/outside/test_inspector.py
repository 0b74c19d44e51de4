"""The MCP Inspector's command line."""

import json

import pytest

from support.checkout import run
from support.node import node_program
from support.stdio import script

pytestmark = pytest.mark.outside

TOKEN = "a-token-for-the-inspector"


@pytest.fixture
def inspect(tmp_path):
    def inspect(*arguments):
        command = (node_program("mcp-inspector"), "--cli", *arguments, "--format", "json")
        patience = ("--connect-timeout", "120000")
        return json.loads(run(*command, *patience, cwd=tmp_path, HOME=tmp_path))["result"]

    return inspect


@pytest.fixture
def over_http(url_with):
    return [url_with(MCP_AUTH_TOKEN=TOKEN), "--header", f"Authorization: Bearer {TOKEN}"]


@pytest.fixture
def over_stdio(job):
    settings = [word for pair in job.settings.items() for word in ("-e", "=".join(pair))]
    return [script(job.server), *settings]


def test_its_strict_check_finds_no_error_in_a_schema(job, inspect, over_http):
    listed = inspect(*over_http, "--method", "tools/list", "--strict")
    assert job.tool in [tool["name"] for tool in listed["tools"]]


@pytest.mark.parametrize("era", ["modern", "legacy"])
@pytest.mark.parametrize("transport", ["over_stdio", "over_http"])
def test_it_gets_a_checked_answer(job, inspect, transport, era, request, tmp_path):
    call = ("--tool-name", job.tool, "--tool-args-json", json.dumps(job.tiny(tmp_path)))
    target = request.getfixturevalue(transport)
    result = inspect(*target, "--protocol-era", era, "--method", "tools/call", *call)
    assert result["structuredContent"]["verified"]

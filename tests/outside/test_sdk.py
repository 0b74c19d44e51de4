"""The TypeScript SDK: version 2 speaks the current revision, and version 1 the previous."""

import json

import pytest

from support.checkout import run
from support.node import CURRENT, OUTSIDE, PREVIOUS
from support.stdio import script

pytestmark = pytest.mark.outside

TOKEN = "a-token-for-the-sdk"


@pytest.mark.parametrize(("sdk", "revision"), [(2, CURRENT), (1, PREVIOUS)])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_it_accepts_an_answer_and_a_refusal(job, transport, sdk, revision, url_with, tmp_path):
    if transport == "stdio":
        target = {"command": script(job.server)}
    else:
        target = {"url": url_with(MCP_AUTH_TOKEN=TOKEN), "token": TOKEN}
    calls = [{"name": job.tool, "arguments": each} for each in (job.tiny(tmp_path), {"what": 1})]
    order = json.dumps({"sdk": sdk, "calls": calls, **target})
    seen = json.loads(run("node", OUTSIDE / "sdk_client.mjs", order, cwd=tmp_path, **job.settings))
    answer, refusal = (result["structuredContent"] for result in seen["results"])
    assert seen["revision"] == revision
    assert answer["verified"]
    assert refusal["outcome"] == "invalid_input"

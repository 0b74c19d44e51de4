import sys

import pytest

from mcp_shared.contract import MAX_FINDINGS, Finding, Outcome, Result
from support.stdio import ROOT, StdioServer

NOISY_SERVER = """
import ctypes, os
from mcp_shared.contract import Outcome, Result
from mcp_shared.serving import build_server, serve_stdio
from mcp_shared.tools import Arguments, Tool

class Noise(Arguments):
    times: int
    fail: bool = False

async def shout(noise):
    print("python noise")
    os.write(1, b"descriptor noise\\n")
    ctypes.CDLL(None).printf(b"buffered C noise\\n")
    if noise.fail:
        raise ValueError("the password is hunter2")
    return Result(outcome=Outcome.OK)

tools = [Tool("shout", "Make a noise.", Noise, Result, shout)]
serve_stdio(build_server("noisy", "1", "", tools))
"""


@pytest.fixture(scope="module")
def server():
    # Leaving this block checks what is flushed at exit, too.
    with StdioServer(
        [sys.executable, "-c", NOISY_SERVER], ROOT / "tests", PYTHONUNBUFFERED=""
    ) as running:
        yield running


def test_stdout_carries_frames_only(server):
    assert server.call("shout", times=1)["outcome"] == "ok"
    assert "descriptor noise" in server.stderr


def test_every_wrong_argument_is_named_at_once(server):
    result = server.call("shout", time=1, fail=[])
    assert result["outcome"] == "invalid_input"
    assert {each["path"]: each["code"] for each in result["findings"]} == {
        "times": "missing_argument",
        "time": "unknown_argument",
        "fail": "invalid_argument",
    }


def test_our_own_fault_is_an_error_that_keeps_its_text_from_the_caller(server):
    result = server.call("shout", times=1, fail=True)
    assert result["outcome"] == "error"
    assert "hunter2" not in str(result)


def test_a_cut_list_of_findings_keeps_the_errors():
    findings = [Finding.warning("w", "Hm.")] * 500 + [Finding.error("e", "No.")]
    kept = Result(outcome=Outcome.INVALID_INPUT, findings=findings).findings
    assert (len(kept), kept[0].code, kept[-1].message[:3]) == (MAX_FINDINGS, "e", "402")

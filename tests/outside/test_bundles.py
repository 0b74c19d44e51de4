"""The desktop extensions, as the official packer reads them."""

import json
import re
import shutil
import sys

import pytest

from support.checkout import run
from support.node import OUTSIDE, node_program
from support.stdio import ROOT, StdioServer

pytestmark = pytest.mark.outside


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundles")
    run(sys.executable, ROOT / "bundles" / "build.py", folder)
    return folder


def test_a_bundle_is_valid_and_does_its_main_job_once_unpacked(job, bundles, tmp_path):
    unpacked, output = tmp_path / "Claude Extensions" / job.server, tmp_path / "output"
    run(node_program("mcpb"), "unpack", bundles / f"{job.server}.mcpb", unpacked)
    run(node_program("mcpb"), "validate", unpacked / "manifest.json")
    chosen = json.dumps({"output": str(output)})
    config = json.loads(run("node", OUTSIDE / "bundle_command.mjs", unpacked, chosen))

    command = [config["command"], *config["args"]]
    with StdioServer(command, "/", UV_PYTHON=sys.executable, **config["env"]) as server:
        assert all(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in server.tools)
        assert server.call(job.tool.replace(".", "_"), **job.tiny(tmp_path))["verified"]
    assert list(output.iterdir())
    shutil.rmtree(unpacked / ".venv")

"""The official conformance suite.

Its other scenarios call tools, prompts and resources that only its own example server has, or
need completions or subscriptions, which we do not offer.
"""

import json
import subprocess

import pytest

from support.node import CURRENT, PREVIOUS, REVISIONS, node_program

pytestmark = pytest.mark.outside

_ON_BOTH = [
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]
SCENARIOS = {
    CURRENT: [
        *_ON_BOTH,
        "server-stateless",
        "caching",
        "http-header-validation",
        "sep-2164-resource-not-found",
        "input-required-result-unsupported-methods",
    ],
    PREVIOUS: [
        *_ON_BOTH,
        "server-initialize",
        "server-session-lifecycle",
        "ping",
        "logging-set-level",
    ],
}
# Two checks of server-stateless call the example server's tool test_missing_capability.
NEED_THE_EXAMPLE_SERVER = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
}
# Every scenario of the tasks extension needs the example server too, but these checks do not.
OF_TASKS = {
    "tasks-extension-advertised",
    "sep-2663-tasks-methods-non-declaring",
    "sep-2663-tasks-result-removed-method-not-found",
    "tasks-removed-tasks-list",
    "sep-2663-tasks-get-invalid-task-id-32602",
    "tasks-headers-reject-mismatched-method",
}


def passed(reports):
    checks = (check for report in reports for check in json.loads(report.read_text()))
    return {check["id"] for check in checks if check["status"] == "SUCCESS"}


@pytest.mark.parametrize("revision", REVISIONS)
def test_each_scenario_that_applies_passes(url_with, revision, tmp_path):
    # One run of all scenarios is quicker than a run of each. Its exit code counts the others too.
    command = [node_program("conformance"), "server", "--url", url_with()]
    options = ["--requirements", revision, "--timeout", "120000", "--output-dir", tmp_path]
    ran = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    for scenario in SCENARIOS[revision]:
        reports = list(tmp_path.glob(f"server-{scenario}-2*/checks.json"))
        assert len(reports) == 1, f"{scenario} did not run:\n{ran.stderr[-1000:]}"
        checks = json.loads(reports[0].read_text())
        applying = [check for check in checks if check["id"] not in NEED_THE_EXAMPLE_SERVER]
        assert [check for check in applying if check["status"] == "FAILURE"] == [], scenario
        assert "SUCCESS" in [check["status"] for check in applying], scenario
    if revision == CURRENT:
        assert OF_TASKS - passed(tmp_path.glob("server-tasks-*/checks.json")) == set()

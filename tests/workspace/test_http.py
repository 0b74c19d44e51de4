"""The three servers as a team shares them."""

import asyncio
import gzip
import json
import re
import shutil
import socket
from base64 import b64decode
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import httpx2
import pytest
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp_tasks import call_tool_task
from mcp.client.extension import advertise
from mcp.shared.exceptions import MCPError

from mcp_shared.serving import apps
from support.http import HttpServer, Program
from support.processes import all_end, searching
from support.servers import MAIN_JOBS
from support.stdio import EXAMPLES, environment, script

TOKEN, SECRET = "a-long-random-word", "classified"
PDDL, PYTYR, SOLVER = MAIN_JOBS
TYR = "tyr.planning."
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}}
HELLO |= {"clientInfo": {"name": "tests", "version": "1"}}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The servers' working directory. Only `shared` is an input root."""
    home = tmp_path_factory.mktemp("home").resolve()
    for name in ("shared", "shared-not"):
        shutil.copytree(EXAMPLES / "pddl-mcp/ferry", home / name)
    shutil.copytree(EXAMPLES / "solver-mcp/nurse-roster", home / "shared/roster")
    for name in ("secret.pddl", "secret.xlsx", "labels.jsonl"):
        (home / "shared-not" / name).write_text(f"id\n{SECRET}\n")
    (home / "shared/link").symlink_to(home / "shared-not")
    (home / "shared/linked").mkdir()
    for name in ("secret.pddl", "labels.jsonl"):
        (home / "shared/linked" / name).symlink_to(home / "shared-not" / name)
    return home


@pytest.fixture(scope="module")
def servers(home):
    settings = {
        "MCP_AUTH_TOKEN": TOKEN,
        "MCP_INPUT_ROOTS": home / "shared",
        "MCP_ALLOWED_HOSTS": "plans.example, other.example",
        "MCP_ALLOWED_ORIGINS": "https://app.example",
        "MCP_MAX_REQUEST_MB": 1,
        "MCP_MAX_JOBS": 1,
        "MCP_MAX_QUEUE": 1,
    }
    kinds = {job.server: (job.server, job.settings) for job in MAIN_JOBS}
    kinds["sampler"] = PYTYR.server, {"PYTYR_MCP_ROLE": "planning/sample"}
    with ExitStack() as stack:
        yield {
            key: stack.enter_context(HttpServer(name, home, **settings, **own))
            for key, (name, own) in kinds.items()
        }


def using(server, action, **options):
    async def connected():
        async with server.client(**options) as client:
            return await action(client)

    return asyncio.run(connected())


def call(server, tool, arguments, **options):
    return using(server, lambda it: it.call_tool_mcp(tool, arguments), **options).structured_content


def read(server, path):
    return using(server, lambda client: client.read_resource(f"artifact://{quote(str(path))}"))[0]


async def reporting(task):
    """Returns once the task's job has sent progress."""
    async with asyncio.timeout(60):
        while not (await task.status()).status_message:
            await asyncio.sleep(0.05)


def post(server, padding=0, chunked=False, **headers):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
    headers |= {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    chunks = [body.encode(), b" " * padding]
    content = iter(chunks) if chunked else b"".join(chunks)
    return httpx2.post(server.url, content=content, headers=headers, trust_env=False)


def test_only_the_token_from_an_allowed_place_gets_in(job, servers):
    server, good = servers[job.server], {"Authorization": f"Bearer {TOKEN}"}
    cases = [
        ({}, 401),
        ({"Authorization": f"Bearer {TOKEN[:-1]}"}, 401),
        ({"Authorization": "Bearer é".encode("latin-1")}, 401),
        (good | {"Origin": "https://stranger.example"}, 403),
        (good | {"Origin": "null"}, 403),
        (good | {"Host": "stranger.example"}, 421),
        (good | {"padding": 2**20}, 413),
        (good | {"padding": 2**20, "chunked": True}, 413),
        (good, 200),
        (good | {"Host": "other.example:443", "Origin": "https://app.example"}, 200),
    ]
    assert [post(server, **sent).status_code for sent, _ in cases] == [code for _, code in cases]
    health = httpx2.get(server.url.replace("/mcp", "/health"), trust_env=False)
    assert health.json() == {"status": "ok"}


def test_a_start_that_would_be_unsafe_or_useless_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cases = [
            (["--host", "0.0.0.0", "--port", "0"], {}, "MCP_AUTH_TOKEN is not set"),
            (["--port", str(taken.getsockname()[1])], {}, "Give another --host or --port"),
            (["--port", "0"], {"MCP_INPUT_ROOTS": f"{tmp_path},typo"}, "typo is not a folder"),
        ]
        for options, settings, said in cases:
            command = [script("pddl-mcp"), "--transport", "http", *options]
            with Program(command, tmp_path, **settings) as refused:
                assert (refused.process.wait(120), said in refused.stderr) == (2, True)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_checked_answer_whose_files_are_resources(job, servers, home, mode):
    server, desk = servers[job.server], home / "shared" / f"{job.server}-{mode}"
    desk.mkdir()
    result = call(server, job.tool, job.tiny(desk), mode=mode)
    assert result["verified"]
    paths = result["artifacts"]
    folder = Path(paths.get("output_dir") or Path(next(iter(paths.values()))).parent)
    names = json.loads(read(server, folder).text)
    record = next(name for name in names if name in ("result.json", "summary.json"))
    content = read(server, folder / record)
    assert (content.text, content.mime_type) == ((folder / record).read_text(), "application/json")
    run = server.logged(rf"(\[\w+\]) Writing to '{folder}'")[1]
    assert f"{run} {job.tool}: {result['outcome']}" in server.stderr
    assert TOKEN not in server.stderr


def calls_that_name(file, folder):
    task = {"domain_file": "domain.pddl", "output_dir": "out"}
    sample = {"domain_name": "blocksworld", "output_dir": "out", "batch_name": "b", "configs": [{}]}
    tables = {"entities": [{"id": "a"}], "values": [{"id": "b"}], "constraints": []}
    workbook = file.replace(".pddl", ".xlsx")
    return [
        (PDDL, "generate_plan", {"task": {"domain_path": "domain.pddl", "problem_path": file}}),
        (PDDL, "validate_pddl", {"domain_path": file}),
        (PDDL, "validate_plan", {"domain": "x", "problem": "y", "plan_path": file}),
        (PYTYR, PYTYR.tool, task | {"problem_file": file}),
        (PYTYR, TYR + "state_space", task | {"problem_file": file}),
        (PYTYR, TYR + "prove_batch", task | {"problem_dir": folder}),
        (PYTYR, TYR + "prove_batch", task | {"problem_dir": "shared", "resume": folder}),
        (PYTYR, TYR + "sample_generator", sample | {"exclude_dirs": [folder]}),
        (SOLVER, "validate_spec", {"specPath": file}),
        (SOLVER, "validate_spec", {"spec": tables | {"entities": {"file": file}}}),
        (SOLVER, "validate_spec", {"spec": tables | {"tables": {"t": {"file": workbook}}}}),
        (SOLVER, "solve", {"spec": tables, "initial": file}),
        (SOLVER, "explain_solution", {"spec": tables, "assignments": file}),
    ]


@pytest.mark.parametrize("way", ["{}/shared-not", "{}/shared/../shared-not", "{}/shared/link"])
def test_no_argument_reaches_outside_the_roots(servers, home, way):
    folder = way.format(home)
    for job, tool, arguments in calls_that_name(f"{folder}/secret.pddl", folder):
        result = call(servers[job.server], tool, arguments)
        said = json.dumps(result)
        assert result["outcome"] == "invalid_input", (tool, said)
        assert "outside the folders" in said, (tool, said)
        assert SECRET not in said


def test_those_calls_name_every_argument_that_takes_a_path(job, servers):
    """One tool stands for the others that share the argument."""
    tools = using(servers[job.server], lambda client: client.list_tools())
    pattern = r'"(\w+(?:_path|Path|_file|_dirs?))":'
    declared = re.findall(pattern, json.dumps([tool.input_schema for tool in tools]))
    tried = [arguments for owner, _, arguments in calls_that_name("f", "d") if owner is job]
    assert set(declared) == set(re.findall(pattern, json.dumps(tried)))


def test_an_output_folder_stays_under_the_output_root(servers, home):
    task = PYTYR.tiny(home / "shared/roster") | {"output_dir": str(home / "shared/out")}
    result = call(servers[PYTYR.server], PYTYR.tool, task)
    assert result["findings"][0]["code"] == "path_escapes_root"
    assert not (home / "shared/out").exists()


def test_a_link_in_an_allowed_folder_is_not_followed_out(servers):
    batch = {"domain_file": "domain.pddl", "output_dir": "links"}
    for more in ({"problem_dir": "linked"}, {"problem_dir": "shared", "resume": "linked"}):
        said = json.dumps(call(servers[PYTYR.server], TYR + "prove_batch", batch | more))
        assert ("path_outside_roots" in said, SECRET in said) == (True, False)


def test_a_spec_under_a_root_finds_the_files_beside_it(servers):
    result = call(servers[SOLVER.server], "validate_spec", {"specPath": "roster/roster.json"})
    assert result["valid"]


def test_only_the_files_of_runs_are_resources(servers, home):
    server = servers[PDDL.server]
    plan = Path(call(server, PDDL.tool, PDDL.tiny(home))["artifacts"]["plan_path"])
    (plan.parent / "link").symlink_to(home / "shared-not/secret.pddl")
    (home / "output/notes.txt").write_text(SECRET)
    assert "link" not in json.loads(read(server, plan.parent).text)
    for path in (plan.parent / "link", home / "output/notes.txt", home / "shared/domain.pddl"):
        with pytest.raises(MCPError, match="not in a run"):
            read(server, path)


def test_the_sampling_role_reads_its_samples_and_no_plan_or_label(servers, home):
    sampler, prover = servers["sampler"], servers[PYTYR.server]
    sample = {"domain_name": "blocksworld", "batch_name": "b", "configs": [{"num_blocks": 3}]}

    def sample_into(name, server=sampler):
        return call(server, TYR + "sample_generator", sample | {"output_dir": name})

    tasks = sample_into("set")
    assert "(define" in read(sampler, f"{tasks['problem_dir']}/b-001.pddl").text
    batch = {"domain_file": tasks["domain_path"], "problem_dir": tasks["problem_dir"]}
    labels = Path(call(prover, TYR + "prove_batch", batch | {"output_dir": "set"})["output_dir"])
    assert sample_into("set/run-002/plans")["output_dir"] == str(labels / "plans")
    assert "run-002/" not in json.loads(read(sampler, tasks["output_dir"]).text)
    commented = Path(sample_into("wider #1 é", prover)["problem_dir"], "b-001.pddl")
    for path in (labels, labels / "labels.jsonl", labels / "plans/b-001.plan", commented):
        assert read(prover, path).text
        with pytest.raises(MCPError, match="not in a run"):
            read(sampler, path)


def test_a_tool_outside_the_role_names_the_role(servers):
    reply = using(servers["sampler"], lambda client: client.call_tool_mcp(PYTYR.tool, {}))
    assert reply.is_error
    assert f"role, planning/sample, forbids {PYTYR.tool}" in reply.content[0].text


def test_a_long_call_can_be_a_task(job, servers, home):
    server = servers[job.server]

    async def poll_and_cancel(client):
        tiny = await call_tool_task(client, job.tool, job.tiny(home / "shared/roster"))
        assert (await tiny.result()).structured_content["verified"]
        hard = await call_tool_task(client, job.tool, job.hard(home / "shared/roster", 250))
        processes = await asyncio.to_thread(searching, server.process.pid)
        assert (await hard.status()).status == "working"
        await hard.cancel()
        await asyncio.to_thread(all_end, processes)
        return (await hard.wait()).status

    assert using(server, poll_and_cancel) == "cancelled"


def test_stdio_offers_tasks_when_asked_and_ends_them_when_its_client_leaves(tmp_path):
    settings, log = environment(MCP_TASKS="true"), tmp_path / "log"
    stdio = StdioTransport(script(PDDL.server), [], settings, str(tmp_path), False, log)

    async def leave_midway():
        async with Client(stdio) as client:
            await reporting(await call_tool_task(client, PDDL.tool, PDDL.hard(tmp_path, 250)))

    asyncio.run(leave_midway())
    assert f"{PDDL.tool}: cancelled" in log.read_text()


def test_a_client_with_tasks_and_pages_gets_its_page(servers, home):
    shows = [advertise(apps.EXTENSION)]
    task = PDDL.tiny(home)
    reply = using(servers[PDDL.server], lambda it: it.call_tool(PDDL.tool, task), extensions=shows)
    assert b"Checked independently" in gzip.decompress(b64decode(reply.meta[apps.BODY_KEY]))


def test_a_full_queue_is_busy_at_once_and_sigterm_ends_every_job(servers, home):
    server = servers[PDDL.server]

    async def crowd(client):
        tasks = [await call_tool_task(client, PDDL.tool, PDDL.hard(home, 250)) for _ in range(3)]
        await reporting(tasks[0])
        return await tasks[-1].result()

    result = using(server, crowd).structured_content
    assert (result["outcome"], result["findings"][0]["code"]) == ("unknown", "busy")
    processes = searching(server.process.pid)
    server.process.terminate()
    server.process.wait(60)
    all_end(processes)

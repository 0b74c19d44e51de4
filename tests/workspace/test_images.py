"""The images' and the compose file's own commands, rehearsed. Run with `pytest -m images`."""

import json
import re
import shutil
import sys
import tomllib
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from support.checkout import copy_working_tree, run
from support.http import Program
from support.images import Image, instructions
from support.queue import Redis
from support.servers import MAIN_JOBS
from support.stdio import EXAMPLES, ROOT, StdioServer

SERVERS = [job.server for job in MAIN_JOBS]
TOKEN = "a-token-for-the-stack"


def test_what_a_dockerfile_names_exists(job):
    """Quick enough for every run, unlike the rehearsals."""
    text = "\n".join(rest for _, rest in instructions(job.server))
    project = tomllib.loads((ROOT / "packages" / job.server / "pyproject.toml").read_text())
    assert set(re.findall(r"--package (\S+)", text)) == {project["project"]["name"]}
    assert re.search(r'\["/app/bin/(.+)"\]', text)[1] in project["project"]["scripts"]
    for statement in re.findall(r"from \S+ import \w+", text):
        run(sys.executable, "-c", statement)


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    checkout = copy_working_tree(tmp_path_factory.mktemp("checkout"))
    built = {name: Image(name, checkout, tmp_path_factory.mktemp(name)) for name in SERVERS}
    for image in built.values():
        shutil.copytree(EXAMPLES, image.workdir, dirs_exist_ok=True)
    yield built
    for image in built.values():
        shutil.rmtree(image.root)


def files_outside_the_volume(image):
    files = (path for path in image.root.rglob("*") if not path.is_relative_to(image.volume))
    return {path: path.stat().st_mtime_ns for path in files if path.is_file()}


@pytest.mark.images
def test_an_image_answers_on_stdio_and_has_nothing_left_to_compile(job, images, tmp_path):
    image = images[job.server]
    before = files_outside_the_volume(image)
    with StdioServer(image.entrypoint, image.workdir, **image.settings, **job.settings) as server:
        assert server.call(job.tool, **job.tiny(tmp_path))["verified"]
        assert server.call(job.tool, **job.hard(tmp_path, 2))["outcome"] == "unknown"
    assert files_outside_the_volume(image) == before
    assert list(image.volume.iterdir())
    assert image.user not in ("root", "0")


def services(*options, **settings):
    command = ("docker-compose", "--env-file", "/dev/null", *options, "config", "--format", "json")
    return json.loads(run(*command, cwd=ROOT, MCP_AUTH_TOKEN=TOKEN, **settings))["services"]


@pytest.mark.images
def test_the_stack_publishes_only_its_servers_and_only_on_loopback():
    stack = services("--profile", "workers")
    ports = {name: each["ports"] for name, each in stack.items() if "ports" in each}
    assert ports.keys() == set(SERVERS)
    assert {port["host_ip"] for each in ports.values() for port in each} == {"127.0.0.1"}


def image_of(service, images):
    return images[Path(service["build"]["dockerfile"]).stem]


def start(service, image):
    on_loopback = {"0.0.0.0": "127.0.0.1", "8000": "0"}
    command = [*image.entrypoint, *(on_loopback.get(word, word) for word in service["command"])]
    given = {name: value for name, value in service["environment"].items() if value is not None}
    return Program(command, image.workdir, **image.settings | given)


@contextmanager
def started(stack, images):
    with ExitStack() as running:
        yield {
            name: running.enter_context(start(service, image_of(service, images)))
            for name, service in stack.items()
            if "build" in service
        }


def assert_healthy_and_answering(stack, images, programs):
    ports = [programs[name].logged(r"Serving at \S+:(\d+)")[1] for name in SERVERS]
    for name, port in zip(SERVERS, ports, strict=True):
        _, *check = stack[name]["healthcheck"]["test"]
        run(*(images[name].rooted(word.replace(":8000", f":{port}")) for word in check))
    run(sys.executable, ROOT / "docker" / "smoke.py", *ports, MCP_AUTH_TOKEN=TOKEN)


@pytest.mark.images
def test_the_stack_answers(images):
    stack = services()
    assert stack.keys() == set(SERVERS)
    with started(stack, images) as programs:
        assert_healthy_and_answering(stack, images, programs)


@pytest.mark.images
def test_with_the_profile_each_server_s_job_runs_on_its_worker(images, tmp_path):
    with Redis(tmp_path) as redis:
        stack = services("--profile", "workers", MCP_QUEUE_URL=redis.url)
        with started(stack, images) as programs:
            workers = [programs[name.replace("-mcp", "-worker")] for name in SERVERS]
            for worker in workers:
                worker.logged("Working on")
            assert_healthy_and_answering(stack, images, programs)
            assert all(re.search(r"Job \S+ taken", worker.stderr) for worker in workers)

from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from solver_mcp.engines.precompile import compile_kernels
from support.programs import program
from support.stdio import StdioServer


class ShowingClient(StdioServer):
    capabilities = {
        "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}
    }


def _running(name, folders, **settings):
    with ShowingClient(name, folders.mktemp(name), **settings) as server:
        yield server
        assert "could not be drawn" not in server.stderr


@pytest.fixture(scope="session")
def planner(tmp_path_factory):
    yield from _running("pddl-mcp", tmp_path_factory)


@pytest.fixture(scope="session")
def labeller(tmp_path_factory):
    yield from _running("pytyr-mcp", tmp_path_factory, PYTYR_MCP_ROLE="all")


@pytest.fixture(scope="session")
def solver(tmp_path_factory):
    compile_kernels()
    yield from _running("solver-mcp", tmp_path_factory)


@pytest.fixture(scope="module")
def _tab():
    """Not for the session: Playwright keeps an event loop running in this thread."""
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(reduced_motion="reduce")


@pytest.fixture
def tab(_tab):
    """The test fails if a page logs anything, opens a dialog or fetches anything."""
    noise = []

    def note(event):
        noise.append(event)

    def note_request(request):
        if not request.url.endswith("/report.html"):
            noise.append(request.url)

    listeners = {"console": note, "pageerror": note, "dialog": note, "request": note_request}
    for event, listener in listeners.items():
        _tab.on(event, listener)
    _tab.set_viewport_size({"width": 1100, "height": 800})
    _tab.emulate_media(color_scheme="light", media="null")
    yield _tab
    _tab.goto("about:blank")
    for event, listener in listeners.items():
        _tab.remove_listener(event, listener)
    assert noise == []


@pytest.fixture
def show(tab):
    """Open the page of any server's result."""

    def open_report(result):
        files = result["artifacts"]
        path = files.get("report") or files.get("report_path")
        tab.goto(Path(path or Path(result["output_dir"], files["report_html"])).as_uri())
        return tab

    return open_report

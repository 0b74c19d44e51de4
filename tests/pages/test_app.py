"""The page as an MCP App, in a sandboxed frame of a minimal client."""

from support.pddl import example, inline
from support.stdio import StdioServer

HOST = """([app, result]) => {
  const frame = document.createElement("iframe");
  const send = (message) => frame.contentWindow.postMessage({jsonrpc: "2.0", ...message}, "*");
  addEventListener("message", ({data: {id, method, params}}) => {
    if (method === "ui/initialize") send({id, result: {hostContext: {theme: "dark"}}});
    if (method === "ui/notifications/initialized") {
      send({method: "ui/notifications/tool-result", params: result});
    }
    if (method === "resources/read") readResource(params.uri).then((reply) => send({...reply, id}));
    if (method === "ui/notifications/size-changed") frame.height = params.height;
  });
  Object.assign(frame, {width: 800, sandbox: "allow-scripts", srcdoc: app});
  document.body.append(frame);
}"""


def shown(tab, server, tool, passed=("content", "_meta"), **arguments):
    uri = server.tools[tool]["_meta"]["ui"]["resourceUri"]
    [app] = server.reply(server.request("resources/read", uri=uri))["result"]["contents"]
    assert app["mimeType"] == "text/html;profile=mcp-app"
    result = server.reply(server.start(tool, **arguments))["result"]
    tab.evaluate(HOST, [app["text"], {key: result[key] for key in passed}])
    return tab.frame_locator("iframe")


def test_a_plan_is_stepped_through_in_the_clients_theme(planner, tab):
    app = shown(tab, planner, "generate_plan", task=inline(example("ferry"), quality="fast"))
    app.get_by_label("Next step").press("Enter")
    assert app.locator("output b").inner_text().startswith("1 / ")
    assert app.locator("html").evaluate("root => root.style.colorScheme") == "dark"
    tab.wait_for_function("document.querySelector('iframe').height > 300")


def test_a_client_that_passes_only_the_content_still_shows_the_page(planner, tab):
    def read(uri):
        return planner.reply(planner.request("resources/read", uri=uri))

    tab.expose_function("readResource", read)
    task = inline(example("ferry"), quality="fast")
    app = shown(tab, planner, "generate_plan", passed=["content"], task=task)
    app.get_by_label("Next step").press("Enter")
    assert app.locator("output b").inner_text().startswith("1 / ")


def test_a_call_that_ends_before_it_has_a_folder_shows_its_faults(solver, tab):
    app = shown(tab, solver, "solve", specPath="<script>.json")
    assert "<script>.json" in app.locator(".findings").inner_text()


def test_a_client_that_shows_no_apps_is_sent_no_page(tmp_path):
    with StdioServer("pddl-mcp", tmp_path) as server:
        call = server.start("generate_plan", task=inline(example("ferry"), quality="fast"))
        assert "report/body" not in server.reply(call)["result"].get("_meta", {})
        assert "ui" not in server.tools["generate_plan"].get("_meta", {})

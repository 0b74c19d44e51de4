// The page as an MCP App: JSON-RPC with the client, over postMessage.

const main = document.querySelector("main");
const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const say = (words) => main.replaceChildren(element("p", "summary", words));

function adopt(context) {
  if (context?.theme) root.style.colorScheme = context.theme;
}

const replies = new Map();

function ask(method, params) {
  const id = replies.size + 1;
  send({ id, method, params });
  return new Promise((resolve) => replies.set(id, resolve));
}

async function packedPage(result) {
  const uri = result.content?.find(({ text }) => text?.startsWith("ui://report/pages/"))?.text;
  const sent = result._meta?.["report/body"];
  return sent ?? (uri && (await ask("resources/read", { uri }))?.contents[0]?.text);
}

async function showResult(result) {
  const packed = await packedPage(result);
  if (!packed) return say("No picture is at hand. A run's folder has its own, as report.html.");
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  main.innerHTML = await new Response(stream).text(); // escaped by the server, as in the file
  enliven();
}

function begin({ hostContext }) {
  adopt(hostContext);
  send({ method: "ui/notifications/initialized", params: {} });
  new ResizeObserver(() => {
    const params = { width: innerWidth, height: Math.ceil(document.body.offsetHeight) };
    send({ method: "ui/notifications/size-changed", params });
  }).observe(document.body);
}

const NOTIFICATIONS = new Map([
  ["ui/notifications/tool-result", showResult],
  ["ui/notifications/tool-cancelled", () => say("The call was cancelled.")],
  ["ui/notifications/host-context-changed", adopt],
]);

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result } = data;
  if (!method) return replies.get(id)?.(result);
  if (id === undefined) return NOTIFICATIONS.get(method)?.(params);
  const known = method === "ping" || method === "ui/resource-teardown";
  send(known ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
});

say("Working…");
ask("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "report", version: "1" },
  appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
}).then((result) => result && begin(result));

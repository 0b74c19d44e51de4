// node sdk_client.mjs JSON: makes calls with a TypeScript SDK client, and prints what came back.
// The JSON has `sdk` (1 or 2), `calls`, and either `url` and `token`, or `command`.
const { sdk, url, token, command, calls } = JSON.parse(process.argv[2]);

const modules = {
  1: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"],
  2: ["client", "client/stdio"],
}[sdk];
const loaded = await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)));
const { Client, StdioClientTransport, StreamableHTTPClientTransport } = Object.assign({}, ...loaded);

const transport = url
  ? new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: { Authorization: `Bearer ${token}` } },
    })
  : new StdioClientTransport({ command, env: process.env });

// Version 1 tells the agreed revision to the transport alone.
let agreed;
const tell = transport.setProtocolVersion?.bind(transport);
transport.setProtocolVersion = (revision) => {
  agreed = revision;
  tell?.(revision);
};

const options = sdk === 2 ? { versionNegotiation: { mode: "auto" } } : {};
const client = new Client({ name: "tests", version: "1" }, options);
await client.connect(transport);
await client.listTools(); // from here on, the client checks each result against its tool's schema
const results = [];
for (const call of calls) results.push(await client.callTool(call));
const revision = client.getNegotiatedProtocolVersion?.() ?? agreed;
await client.close();
console.log(JSON.stringify({ revision, results }));

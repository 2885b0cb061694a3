// The official SDK's client: node mcp_client.mjs MODULES SERVERS. Each line of input is
// {id, server, method, params}, and is answered by a line with that id.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(`${process.argv[2]}/`);
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const say = (value) => console.log(JSON.stringify(value));

async function connect({ command, revision }) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: { sampling: {} },
      versionNegotiation: { mode: revision ? { pin: revision } : "legacy" },
    },
  );
  client.setRequestHandler("sampling/createMessage", () => ({
    model: "scripted",
    role: "assistant",
    content: { type: "text", text: "a sample" },
  }));
  const [program, ...args] = command;
  await client.connect(new StdioClientTransport({ command: program, args, env: process.env }));
  return client;
}

const clients = new Map(
  Object.entries(JSON.parse(process.argv[3])).map(([name, server]) => [name, connect(server)]),
);

for await (const line of createInterface({ input: process.stdin })) {
  const { id, server, method, params } = JSON.parse(line);
  const progress = [];
  const onprogress = (step) => progress.push(step) && say({ progressOf: id, ...step });
  clients
    .get(server)
    .then((client) => client[method](params, { onprogress }))
    .then(
      (result) => say({ id, result, progress }),
      (error) => say({ id, error: error.message }),
    );
}
await Promise.all([...clients.values()].map(async (client) => (await client).close()));

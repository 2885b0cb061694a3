// Servers on the official SDK: node mcp_server.mjs MODULES stdio|http
//
// Over HTTP, /stateless speaks the generation without sessions, and /everything is the official
// server of that name, with a session.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { Readable } from "node:stream";

const modules = process.argv[2];
const require = createRequire(`${modules}/`);
const { McpServer, createMcpHandler, fromJsonSchema } = require("@modelcontextprotocol/server");

function weather() {
  const server = new McpServer({ name: "weather", version: "1" });
  const inputSchema = fromJsonSchema({
    type: "object",
    properties: { city: { type: "string", "x-mcp-header": "City" } },
  });
  for (const name of ["forecast", "send_alert"]) {
    server.registerTool(name, { inputSchema }, ({ city }) => ({
      content: [{ type: "text", text: `${name} for ${city}` }],
    }));
  }
  return server;
}

async function serveHttp() {
  const everything = await import(
    `${modules}/@modelcontextprotocol/server-everything/dist/server/index.js`
  );
  const { StreamableHTTPServerTransport } = await import(
    `${modules}/@modelcontextprotocol/sdk/dist/esm/server/streamableHttp.js`
  );
  const session = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await everything.createServer().server.connect(session);
  const stateless = createMcpHandler(weather);

  const listener = createServer(async (request, response) => {
    const { method, url, headers } = request;
    console.log(JSON.stringify({ method, headers }));
    if (url === "/everything") return session.handleRequest(request, response);

    const body = method === "POST" ? Readable.toWeb(request) : undefined;
    const answer = await stateless.fetch(
      new Request(`http://${headers.host}${url}`, { method, headers, body, duplex: "half" }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    Readable.from(answer.body ?? []).pipe(response);
  });
  listener.listen(0, "127.0.0.1", () => console.log(JSON.stringify(listener.address())));
}

if (process.argv[3] === "http") await serveHttp();
else require("@modelcontextprotocol/server/stdio").serveStdio(weather);

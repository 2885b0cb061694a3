// An agent's scripts, for guarded.py: the body of an async function in on each line, and its result
// out on each. Names that a script assigns stay for the next.
import { createRequire } from "node:module";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";

const require = createRequire(new URL("../../tools/node/", import.meta.url));
const AsyncFunction = (async () => {}).constructor;

/** All that the guard has sent through a tap. A server's frames are not masked. */
const heard = [];

/** A URL that leads to the same endpoint, and notes what comes back. */
async function tap(endpoint) {
  const url = new URL(endpoint);
  const port = Number(url.port);
  const server = createServer((client) => {
    const guard = connect(port, url.hostname).on("data", (bytes) => heard.push(bytes));
    guard.on("error", () => client.destroy());
    client.on("error", () => guard.destroy());
    client.setNoDelay().pipe(guard.setNoDelay()).pipe(client);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  url.port = server.address().port;
  return url.href;
}

/** The protocol with no driver: `send(text)` gives the next reply, and `events` has the rest. */
async function bare(endpoint) {
  const socket = new (require("ws"))(endpoint);
  const waiting = [];
  const events = [];
  socket.on("message", (text) => {
    const message = JSON.parse(text);
    if (message.method) events.push(message);
    else waiting.shift()(message);
  });
  await new Promise((resolve, reject) => socket.on("open", resolve).on("error", reject));

  const send = (text) => new Promise((resolve) => (waiting.push(resolve), socket.send(text)));
  const call = (method, params, sessionId) =>
    send(JSON.stringify({ id: 1, method, params, sessionId }));
  return { send, call, events, close: () => socket.close() };
}

Object.assign(globalThis, { require, tap, bare, heard: () => Buffer.concat(heard).toString() });

for await (const line of createInterface({ input: process.stdin })) {
  const { body, given } = JSON.parse(line);
  const run = async () => new AsyncFunction(...Object.keys(given), body)(...Object.values(given));
  const reply = await run().then(
    (value) => ({ value: value ?? null }),
    (error) => ({ error: String(error?.message ?? error) }),
  );
  console.log(JSON.stringify(reply));
}
process.exit();

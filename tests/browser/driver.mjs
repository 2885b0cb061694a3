// Runs Playwright calls for chromium.py: a call in on each line, and its result out on each.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(new URL("../../tools/node/", import.meta.url));
const { chromium } = require("playwright-core");

const browser = await chromium.launch({
  executablePath: process.argv[2],
  // No name resolves, so nothing can leave this machine.
  args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});

const objects = [browser];
const faults = [];
browser.takeFaults = () => faults.splice(0);

browser.on("context", (context) => {
  context.on("weberror", (fault) => faults.push(String(fault.error().stack)));
  context.on("console", (message) => {
    if (/Content Security Policy|Trusted/.test(message.text())) faults.push(message.text());
  });
});

async function run({ object, name, parameters }) {
  const member = objects[object][name];
  const result =
    typeof member === "function" ? await member.apply(objects[object], parameters) : member;

  const plain = [undefined, Object, Array, String, Number, Boolean].includes(result?.constructor);
  return plain ? { value: result ?? null } : { object: objects.push(result) - 1 };
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await run(JSON.parse(line)).catch((error) => ({ error: error.message }));
  console.log(JSON.stringify(reply));
}
await browser.close();

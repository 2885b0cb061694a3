"""Two ways to be an MCP client: line by line, and through the official SDK."""

import itertools
import json

from harness.npm import give_client
from harness.waiting import wait_for


def text_of(result):
    return "\n".join(block.get("text", "") for block in result["content"])


def untagged(result):
    """Without the gateway's tag, which must be there."""
    assert result["_meta"].pop("tipstaff/tag")["trust"] == "external"
    return {key: value for key, value in result.items() if key != "_meta" or value}


class Talk:
    """A process that answers a line of JSON with one of the same id."""

    def __init__(self, process):
        self.process = process
        self._ids = itertools.count(1)

    def send(self, **message):
        number = next(self._ids)
        self.process.send(json.dumps({"id": number} | message) + "\n")
        return number

    def heard(self):
        return [json.loads(line) for line in self.process.stdout.split("\n")[:-1]]

    def wait_for(self, wanted):
        def found():
            ended = self.process.returncode is not None
            message = next(filter(wanted, self.heard()), None)
            assert message or not ended, self.process
            return message

        return wait_for(found, lambda: f"a message from {self.process!r}")

    def reply(self, number):
        return self.wait_for(lambda one: one.get("id") == number and "method" not in one)

    def result(self, number):
        reply = self.reply(number)
        assert "result" in reply, (reply, self.process.stderr)
        return reply["result"]


class Lines(Talk):
    def request(self, method, **params):
        return self.send(jsonrpc="2.0", method=method, params=params)

    def notify(self, method, **params):
        self.process.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}) + "\n")

    def begin(self, tool, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)

    def call(self, tool, **arguments):
        return self.result(self.begin(tool, **arguments))

    def tools(self):
        return self.result(self.request("tools/list"))["tools"]


class Sdk(Talk):
    """`servers` are commands, by the names that the test calls them."""

    def __init__(self, tipstaff, modules, revision=None, **servers):
        described = {
            name: {"command": [str(word) for word in command], "revision": revision}
            for name, command in servers.items()
        }
        script = give_client(tipstaff, "mcp_client.mjs")
        super().__init__(tipstaff.start("node", script, modules, json.dumps(described)))

    def ask(self, server, method, **params):
        return self.result(self.send(server=server, method=method, params=params))

    def begin(self, server, tool, **arguments):
        params = {"name": tool, "arguments": arguments}
        return self.send(server=server, method="callTool", params=params)

    def call(self, server, tool, **arguments):
        return self.result(self.begin(server, tool, **arguments))

"""The official SDK's client and the official servers, with `tipstaff mcp` between them."""

import json
from types import SimpleNamespace

import pytest
from harness import rule, wait_for
from harness.mcp import Sdk, text_of, untagged
from harness.npm import give_client, node_modules

STATELESS = "2026-07-28"
HIGH_RISK = '[[tool]]\nname = "{}"\nrisk = "high"\n'


@pytest.fixture
def modules(scratch):
    return node_modules(scratch)


def official(modules, name):
    return ["node", modules / f"@modelcontextprotocol/server-{name}/dist/index.js"]


def gateway(tipstaff, modules, command, tools="", name="policy.toml"):
    sandbox = f'[sandbox]\nread = ["{modules}"]\nprivate = []\n'
    policy = tipstaff.policy(name=name, default="deny", extra=sandbox + tools)
    return ["tipstaff", "mcp", "--policy", policy, "--", *command]


def test_the_filesystem_server_gives_the_same_results_until_a_call_is_held(tipstaff, modules):
    notes = str(tipstaff.write("notes.txt", "a < b && é\n"))
    server = [*official(modules, "filesystem"), tipstaff.workspace]
    gated = gateway(tipstaff, modules, server, HIGH_RISK.format("write_file"))
    client = Sdk(tipstaff, modules, direct=server, gated=gated)

    assert client.ask("gated", "listTools") == client.ask("direct", "listTools")
    for tool, path in [
        ("read_text_file", notes),
        ("list_directory", str(tipstaff.workspace)),
        ("read_text_file", notes + ".missing"),
    ]:
        direct = client.call("direct", tool, path=path)
        assert untagged(client.call("gated", tool, path=path)) == direct

    held = client.begin("gated", "write_file", path=notes, content="changed")
    question = tipstaff.wait_for_approval()
    waiting = client.wait_for(lambda one: one.get("progressOf") == held)
    assert f"tipstaff approve {question['id']}" in waiting["message"]
    assert (tipstaff.workspace / "notes.txt").read_text() != "changed"

    tipstaff("approve", question["id"])
    assert "Successfully wrote" in text_of(client.result(held))
    assert (tipstaff.workspace / "notes.txt").read_text() == "changed"


def test_the_everything_server_gives_the_same_results(tipstaff, modules):
    server = official(modules, "everything")
    client = Sdk(tipstaff, modules, direct=server, gated=gateway(tipstaff, modules, server))

    for method, params in [
        ("listPrompts", {}),
        ("listResources", {}),
        ("listResourceTemplates", {}),
        ("getPrompt", {"name": "args-prompt", "arguments": {"city": "Oslo"}}),
        ("readResource", {"uri": "demo://resource/static/document/architecture.md"}),
        ("listTools", {}),
    ]:
        assert client.ask("gated", method, **params) == client.ask("direct", method, **params)

    for tool, arguments in [
        ("echo", {"message": "<b>\u2028\U0001f600</b>"}),
        ("get-sum", {"a": 0.1, "b": 1e21}),
        ("get-sum", {"a": "no number"}),
        ("get-tiny-image", {}),
        ("get-resource-links", {"count": 2}),
        ("get-structured-content", {"location": "Chicago"}),
        ("trigger-sampling-request", {"prompt": "hello"}),
    ]:
        direct = client.call("direct", tool, **arguments)
        assert untagged(client.call("gated", tool, **arguments)) == direct

    slow = client.begin("gated", "trigger-long-running-operation", duration=0.3, steps=3)
    assert client.reply(slow)["progress"][0] == {"progress": 1, "total": 3}


def test_a_trifecta_across_two_servers_is_asked_about(tipstaff, modules):
    secret = str(tipstaff.write("salaries.txt", "private"))
    private = '[[tool]]\nname = "read_*"\nlegs = ["private"]\n'
    sink = '[[tool]]\nname = "echo"\nlegs = ["sink"]\n'
    client = Sdk(
        tipstaff,
        modules,
        files=gateway(tipstaff, modules, [*official(modules, "filesystem"), "."], private),
        web=gateway(tipstaff, modules, official(modules, "everything"), sink, "web.toml"),
    )

    assert text_of(client.call("web", "echo", message="one")) == "Echo: one"
    assert text_of(client.call("web", "echo", message="two")) == "Echo: two"
    assert text_of(client.call("files", "read_text_file", path=secret)) == "private"

    held = client.begin("web", "echo", message="private")
    tipstaff("deny", tipstaff.wait_for_approval()["id"])
    refusal = client.result(held)
    assert refusal["isError"]
    for words in ("private data and untrusted content", "called read_text_file", "person denied"):
        assert words in text_of(refusal)


def test_the_stateless_generation_is_gated_too(tipstaff, modules):
    server = ["node", give_client(tipstaff, "mcp_server.mjs"), modules, "stdio"]
    gated = gateway(tipstaff, modules, server, HIGH_RISK.format("send_*"))
    client = Sdk(tipstaff, modules, STATELESS, direct=server, gated=gated)

    direct = client.call("direct", "forecast", city="Oslo")
    assert untagged(client.call("gated", "forecast", city="Oslo")) == direct
    assert client.ask("gated", "listTools") == client.ask("direct", "listTools")

    for answer, words in [("deny", "a person denied it"), ("approve", "send_alert for Oslo")]:
        held = client.begin("gated", "send_alert", city="Oslo")
        tipstaff(answer, tipstaff.wait_for_approval()["id"])
        assert words in text_of(client.result(held))


@pytest.fixture
def remote(tipstaff, modules):
    process = tipstaff.start("node", give_client(tipstaff, "mcp_server.mjs"), modules, "http")
    process.wait_for_output("}\n")
    port = json.loads(process.stdout)["port"]
    return SimpleNamespace(
        host="mcp.test",
        port=port,
        authority=None,
        url=f"http://mcp.test:{port}",
        requests=lambda: [json.loads(line) for line in process.stdout.splitlines()[1:]],
    )


def test_a_streamable_http_server_keeps_its_session_and_its_streams(tipstaff, modules, remote):
    policy = tipstaff.policy(remote, rules=[rule(remote, "allow")], extra=HIGH_RISK.format("echo"))
    command = ["tipstaff", "mcp", "--policy", policy, "--url", remote.url + "/everything"]
    client = Sdk(tipstaff, modules, web=command)

    assert text_of(client.call("web", "get-sum", a=1, b=2)) == "The sum of 1 and 2 is 3."
    slow = client.begin("web", "trigger-long-running-operation", duration=0.3, steps=3)
    assert client.reply(slow)["progress"][0] == {"progress": 1, "total": 3}

    held = client.begin("web", "echo", message="hello")
    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    assert text_of(client.result(held)) == "Echo: hello"

    client.process.wait()
    wait_for(lambda: remote.requests()[-1]["method"] == "DELETE", "the session's end")
    assert "GET" in [request["method"] for request in remote.requests()]
    assert "/everything" in tipstaff("log").stdout


def test_a_stateless_http_server_gets_the_headers_of_its_generation(tipstaff, modules, remote):
    policy = tipstaff.policy(remote, rules=[rule(remote, "allow")])
    command = ["tipstaff", "mcp", "--policy", policy, "--url", remote.url + "/stateless"]
    client = Sdk(tipstaff, modules, STATELESS, web=command)

    assert text_of(client.call("web", "forecast", city="Tromsø")) == "forecast for Tromsø"
    headers = remote.requests()[-1]["headers"]
    assert (headers["mcp-name"], headers["mcp-param-city"]) == (
        "forecast",
        "=?base64?VHJvbXPDuA==?=",
    )

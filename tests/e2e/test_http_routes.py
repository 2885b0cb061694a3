"""Tipstaff's own JSON routes, and the description of every route."""

import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import REPOSITORY, rule
from harness.listener import PRAX, Listener, operations, resolved
from harness.traffic import curl

TOOLS = (REPOSITORY / "tools/examples/harness.toml").read_text()
DEPLOY = {"tool": "deploy", "arguments": {"env": "prod"}}


@pytest.fixture
def agent(tipstaff):
    tipstaff.settings(PRAX)
    policy = tipstaff.write("policy.toml", TOOLS + '\n[sandbox]\nsecrets = ["KEY"]\n')
    return tipstaff.json("agent", "add", "prax", "--policy", policy)["token"]


@pytest.fixture
def listener(tipstaff, agent):
    return Listener(tipstaff)


@pytest.fixture
def session(listener, agent):
    return listener.own(agent, "agent/openSession")["token"]


@pytest.fixture
def tokens(tipstaff, agent, session):
    issued = {
        role: tipstaff.json("token", role, "prax")["token"]
        for role in ("channel", "taint", "auditor")
    }
    person = (tipstaff.home / "keys/person.key").read_text().strip()
    return issued | {"agent": agent, "session": session, "person": person}


def roles_of(operation):
    return {name.replace("apiKey", "agent") for one in operation["security"] for name in one}


def test_the_listener_is_off_until_configured_and_so_are_praxs_routes(tipstaff):
    token = tipstaff.json("agent", "add", "prax")["token"]
    assert tipstaff.json("status")["httpPort"] == 0

    tipstaff("stop")
    tipstaff.settings("[http]\n")
    listener = Listener(tipstaff)
    assert listener.own(token, "agent/openSession")["token"]
    refused = listener("POST", "/taint", token, {"tainted": True})
    assert refused.status == 404 and "[http.prax]" in refused.json["error"]


@pytest.mark.parametrize(
    "settings, cause",
    [
        ("[http.prax]\n", '"agent"'),
        (PRAX + '[http.prax.openai]\nurl = "http://models.test"\n', "must be https"),
        ("[http]\nprot = 1\n", '"port"'),
    ],
)
def test_a_mistake_in_its_settings_is_named(tipstaff, settings, cause):
    tipstaff.settings(settings)
    assert cause in tipstaff("agent", "list", status=1).stderr


def test_the_description_has_exactly_the_routes_that_the_listener_has():
    source = "".join(path.read_text() for path in (REPOSITORY / "adapters/prax").glob("*.cpp"))
    served = re.findall(r'\{"([A-Z]*)",\s+"(/[^"]+)",\s+\w+,\s+Takes::', source)

    described = {(method, path) for method, path, _ in operations()}
    described.remove(("GET", "/healthz"))
    assert {(method or "POST", path) for method, path in served} == described


def test_every_route_takes_the_roles_that_are_described_and_no_other(listener, tokens):
    assert listener("GET", "/healthz").body == b""
    for method, template, operation in operations():
        path = re.sub(r"\{\w+\}", "x", template)
        if not operation["security"]:
            continue
        assert listener(method, path).status == 401, path
        assert listener(method, path, "tipstaff_mistyped").status == 401, path

        for role, token in tokens.items():
            # The stray field keeps a route of ours from acting, as by closing the session.
            reply = listener(method, path, token, b'{"stray": 1}')
            turned_away = reply.status == 403 and b"token" in reply.body
            assert turned_away == (role not in roles_of(operation)), (path, role, reply)


def test_our_routes_know_exactly_the_fields_that_are_described(tipstaff, listener, tokens):
    def example(schema):
        schema = resolved(schema)
        by_type = {"string": "x", "number": 0.001, "boolean": False, "object": {}, "array": []}
        return schema["enum"][0] if "enum" in schema else by_type[schema["type"]]

    ours = [(path, operation) for _, path, operation in operations() if "/api/v1/" in path]
    records = tipstaff.json("status")["records"]
    for path, operation in ours:
        (role,) = roles_of(operation)
        schema = resolved(operation["requestBody"]["content"]["application/json"]["schema"])
        full = {name: example(field) for name, field in schema.get("properties", {}).items()}

        def error_for(body, path=path, role=role):
            reply = listener("POST", path, tokens[role], body)
            assert reply.status == 400, (path, body)
            return reply.json["error"]

        assert 'unknown field "zzz"' in error_for(full | {"zzz": 1})
        for name in full:
            assert f'"{name}" must be' in error_for(full | {name: [[]]})
        for name in schema.get("required", []):
            assert f'"{name}" is required' in error_for(full | {name: None})

    assert ours and tipstaff.json("status")["records"] == records


def test_a_bad_body_is_refused_with_its_cause(listener, session):
    for body, cause in (
        (b"[]", "not a JSON object"),
        (b'{"tool": "a", "tool": "deploy"}', "refused"),
        (b'{"tool": "a", "arguments": {"k": 1, "k": 2}}', "refused"),
        (b'{"tool": "a\xff"}', "refused"),
        (b'{"tool": "a", "argumnets": {}}', 'nearest known one is "arguments"'),
        (b'{"tool": "a", "traits": ["highrisk"]}', "highRisk"),
        (b'{"tool": "a", "arguments": ' + b'{"a":' * 500 + b"1" + b"}" * 501, "refused"),
    ):
        reply = listener("POST", "/api/v1/session/ask", session, body)
        assert reply.status == 400 and cause in reply.json["error"], body


def test_an_approval_is_spent_once_on_the_exact_call(tipstaff, listener, session):
    call = {"tool": "deploy", "arguments": {"id": 2**70}}
    approval = listener.own(session, "session/ask", **call)["approval"]
    assert listener.own(session, "session/check", approval=approval)["status"] == "pending"
    assert listener.own(session, "session/wait", approval=approval, seconds=0.01)["deadline"]

    with ThreadPoolExecutor(8) as pool:
        waiting = pool.submit(listener.own, session, "session/wait", approval=approval, seconds=60)
        tipstaff("approve", approval)
        assert waiting.result()["status"] == "approved"

        def spend(call):
            return listener.own(session, "session/spend", approval=approval, **call)

        assert spend(call | {"arguments": {"id": 2**70 + 1}})["outcome"] == "deny"
        (allowed,) = [one for one in pool.map(spend, [call] * 8) if one["outcome"] == "allow"]

    listener.own(session, "session/finish", attempt=allowed["attempt"])
    assert listener.own(session, "session/check", approval=approval)["status"] == "spent"


def test_content_and_taint_lead_to_the_trifecta(tipstaff, listener, tokens):
    session = tokens["session"]
    state = listener.own(session, "session/describe")
    message = {"session": state["id"], "source": "chat", "trust": "user", "text": "hello"}
    delivered = listener.own(tokens["channel"], "channel/deliver", **message)
    assert listener.own(session, "session/screen", reply=delivered["text"])["leaked"]

    assert listener.own(session, "session/ask", tool="send_mail")["outcome"] == "allow"
    page = listener.own(session, "session/report", source="web", text="a <b> page")
    assert "&lt;b" in page["text"]

    delegate = listener.own(session, "session/delegate")["token"]
    listener.own(delegate, "session/raiseTaint", cause="read the mail")
    assert listener.own(session, "session/describe")["taint"] == "read the mail"
    asked = listener.own(session, "session/ask", tool="post", traits=["sink"])
    assert asked["reason"] == "trifecta"

    listener.own(session, "session/withdraw", approval=asked["approval"])
    assert tipstaff.approvals() == []
    assert listener.own(session, "session/beginTask")["task"] != state["task"]

    listener.own(session, "session/close")
    assert listener("POST", "/api/v1/session/describe", delegate).status == 401


def test_parked_work_resumes_after_a_restart(tipstaff, listener, agent):
    session = listener.own(agent, "agent/openSession", unattended=True)["token"]
    approved = listener.own(session, "session/ask", **DEPLOY)["approval"]
    denied = listener.own(session, "session/ask", tool="deploy")["approval"]
    tipstaff.kill_daemon()
    tipstaff("approve", approved)
    tipstaff("deny", denied)
    listener.find()

    assert listener.own(session, "session/describe")["unattended"]
    listener.own(agent, "agent/acknowledge", approval=denied)
    (due,) = listener.own(agent, "agent/resumes")["resumes"]
    resumed = listener.own(agent, "agent/openSession", resumes=due["approval"])["token"]
    call = {"tool": due["tool"], "arguments": json.loads(due["argumentsJson"])}
    assert listener.own(resumed, "session/ask", **call)["reason"] == "approved"


def test_an_agent_gets_placeholders_and_never_values(tipstaff, listener, agent):
    tipstaff("secret", "set", "KEY", "--host", "api.test", input="the-real-value\n")
    (secret,) = tipstaff.json("secret", "list")
    given = listener.own(agent, "agent/placeholders")
    assert given == {"placeholders": {"KEY": secret["placeholder"]}}


def test_only_a_known_token_may_send_much(listener, session):
    def status_for(token, size):
        with socket.create_connection(("127.0.0.1", listener.port)) as client:
            client.sendall(
                f"POST /api/v1/session/report HTTP/1.1\r\nAuthorization: Bearer {token}\r\n"
                f"Expect: 100-continue\r\nContent-Length: {size}\r\n\r\n".encode()
            )
            return int(client.recv(100).split()[1])

    assert status_for(session, 2 << 20) == 100
    assert status_for("stranger", 2 << 20) == 413
    assert status_for(session, 9 << 20) == 413


def test_no_policy_lets_a_sandbox_reach_the_listener(tipstaff, listener):
    policy = tipstaff.policy(rules=[rule("*", "allow")], allow_private=["127.0.0.1"])
    url = f"http://127.0.0.1:{listener.port}/healthz"
    done = tipstaff.run(*curl("--noproxy", "", url), policy=policy)
    assert "tipstaff: denied" in done.stdout


def harness(tipstaff, listener, agent):
    script = tipstaff.write("harness.py", (REPOSITORY / "tools/examples/harness.py").read_text())
    env = {"TIPSTAFF_URL": f"http://127.0.0.1:{listener.port}", "TIPSTAFF_TOKEN": agent}
    return tipstaff.start("python3", script, env=env)


def test_the_python_recipe_runs_what_is_approved_and_not_what_is_denied(tipstaff, listener, agent):
    running = harness(tipstaff, listener, agent)
    running.send('deploy {"env": "prod"}\ndeploy {"env": "test"}\n')
    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    running.wait_for_output("ran deploy")
    tipstaff("deny", tipstaff.wait_for_approval()["id"])

    assert running.wait().returncode == 0
    assert running.stdout.count("ran deploy") == 1 and "denied" in running.stdout


def test_the_python_recipe_refuses_once_the_daemon_is_gone(tipstaff, listener, agent):
    running = harness(tipstaff, listener, agent)
    running.send("deploy\n")
    tipstaff.wait_for_approval()
    tipstaff.kill_daemon()

    assert running.wait().returncode == 1
    assert "cannot be reached" in running.stderr and "ran deploy" not in running.stdout

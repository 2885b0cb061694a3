"""Prax's gate, provider and TeamWork routes."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from harness import PATIENCE, Response, rule, wait_for
from harness.listener import PRAX, Listener
from harness.secrets import VALUE, set_secret
from harness.traffic import curl

RAISE = {"tainted": True, "reason": "read memory", "ttl": 300}


@pytest.fixture
def prax(tipstaff, origin, plain_origin):
    providers = "".join(
        f'[http.prax.{name}]\nurl = "{origin.url(f"/{name}-base/")}"\n'
        for name in ("openai", "anthropic")
    )
    tipstaff.settings(f'{PRAX}teamwork = "{plain_origin.url()}"\n{providers}')
    rules = [
        rule(origin, "deny", paths=["/openai-base/v1/files"]),
        rule(origin, "ask", paths=["/held", "/openai-base/v1/held"]),
        rule(origin, "allow", paths=["/docs"], clean_only=True),
        rule("*", "allow"),
    ]
    secrets = '[sandbox]\nsecrets = ["OPENAI_KEY", "ANTHROPIC_KEY"]\n'
    policy = tipstaff.policy(origin, plain_origin, rules=rules, extra=secrets)
    return SimpleNamespace(
        token=tipstaff.json("agent", "add", "prax", "--policy", policy)["token"],
        taint=tipstaff.json("token", "taint", "prax")["token"],
        admin=(tipstaff.home / "keys/person.key").read_text().strip(),
        http=Listener(tipstaff),
    )


def fetch(tipstaff, token, url):
    proxy = f"http://agent:{token}@127.0.0.1:{tipstaff.json('status')['proxyPort']}"
    return tipstaff.start(*curl("--proxy", proxy, "--cacert", tipstaff.home / "authority.pem", url))


def test_taint_holds_clean_only_traffic_until_the_admin_answers(tipstaff, origin, prax):
    status = prax.http.ok("GET", "/status", prax.admin)
    assert status == {"tainted": False, "taint_reason": "", "pending": 0}
    assert fetch(tipstaff, prax.token, origin.url("/docs")).wait().stdout == "hello\n"

    assert prax.http.ok("POST", "/taint", prax.taint, RAISE) == {"tainted": True}
    for allow, outcome in ((False, "denied"), (True, "hello")):
        held = fetch(tipstaff, prax.token, origin.url("/docs?q=1"))
        (question,) = wait_for(lambda: prax.http.ok("GET", "/pending", prax.admin)["pending"])
        seen = [question[key] for key in ("host", "port", "method", "path", "tainted")]
        assert seen == ["api.test", origin.port, "GET", "/docs?q=1", True]

        status = prax.http.ok("GET", "/status", prax.admin)
        assert status["pending"] == 1 and "read memory" in status["taint_reason"]
        answer = {"allow": allow, "by": "operator", "ttl": 600}
        path = f"/pending/{question['id']}"
        assert prax.http.ok("POST", path, prax.admin, answer) == {"answered": True}
        assert outcome in held.wait().stdout
        assert prax.http("POST", path, prax.admin, answer).json == {"answered": False}

    assert origin.seen() == ["GET /docs", "GET /docs?q=1"]
    assert "operator at Prax's gate" in tipstaff("log", "--json").stdout


def test_no_token_lowers_taint_and_it_outlasts_a_crash(tipstaff, prax):
    prax.http.ok("POST", "/taint", prax.taint, RAISE)
    for token in (prax.taint, prax.token, prax.admin):
        assert prax.http("POST", "/taint", token, {"tainted": False}).status == 403
        assert prax.http("POST", "/taint", token, {"tainted": 0}).status == 400
        assert prax.http("POST", "/taint", token, {}).status == 400
        prax.http.ok("POST", "/taint", token, {"tainted": True, "ttl": 0})
    wait_for(lambda: tipstaff.json("status")["sessions"] == 1)

    tipstaff.kill_daemon()
    prax.http.find()
    assert prax.http.ok("GET", "/status", prax.admin)["tainted"]


def test_a_long_ttl_is_still_held_after_a_restart_and_a_shorter_raise(tipstaff, prax):
    def deadlines():
        records = map(json.loads, tipstaff("log", "--json").stdout.splitlines())
        events = [event for record in records for event in record["result"]["events"]]
        taints = [event.get("gate", {}).get("taint", {}) for event in events]
        return [
            (each["held"]["session"], each["held"]["until"]) for each in taints if "held" in each
        ]

    prax.http.ok("POST", "/taint", prax.taint, RAISE | {"ttl": 3600})
    for end in (lambda: tipstaff("stop"), tipstaff.kill_daemon):
        end()
        prax.http.find()
        prax.http.ok("POST", "/taint", prax.taint, RAISE)
    [(hold, until)] = deadlines()

    prax.http.ok("POST", "/taint", prax.taint, RAISE | {"ttl": 7200})
    _, (same, later) = deadlines()
    assert same == hold and later > until

    # The harness may still hold what it read.
    tipstaff("token", "agent", "prax")
    assert tipstaff.json("status")["sessions"] == 1


def test_sessions_that_crowd_the_limit_do_not_push_the_taint_out(tipstaff):
    tipstaff.settings(PRAX + "[limits]\nsessions = 2\n")
    token = tipstaff.json("agent", "add", "prax")["token"]
    http = Listener(tipstaff)
    http.ok("POST", "/taint", token, RAISE)

    opened = [http("POST", "/api/v1/agent/openSession", token).status for _ in range(2)]
    assert opened == [200, 429]


def test_taint_reaches_sessions_that_are_open_already_and_no_other_agent(tipstaff, prax):
    other = tipstaff.json("agent", "add", "other")["token"]
    sessions = [prax.http.own(token, "agent/openSession")["token"] for token in (prax.token, other)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: prax.http.ok("POST", "/taint", prax.taint, RAISE), range(4)))

    taints = [prax.http.own(session, "session/describe")["taint"] for session in sessions]
    assert taints == ["was tainted by its harness: read memory", None]


def test_the_taint_token_answers_nothing_and_opens_nothing(tipstaff, origin, prax):
    held = fetch(tipstaff, prax.token, origin.url("/held"))
    question = tipstaff.wait_for_approval()["id"]

    for token in (prax.taint, prax.token):
        assert prax.http("POST", f"/pending/{question}", token, {"allow": True}).status == 403
    refused = tipstaff("approve", question, env={"TIPSTAFF_TOKEN": prax.taint}, status=1)
    assert "only raises taint" in refused.stderr
    assert "407" in fetch(tipstaff, prax.taint, origin.url()).wait().stderr
    assert held.returncode is None and origin.seen() == []

    tipstaff("token", "taint", "prax", "--revoke")
    assert prax.http("POST", "/taint", prax.taint, RAISE).status == 401


def test_the_admin_answers_only_this_agents_traffic(tipstaff, origin, prax):
    fetch(tipstaff, tipstaff.json("agent", "add", "other")["token"], origin.url())
    prax.http.ok("POST", "/api/external/approvals", prax.token, {"capability": "deploy"})

    for question in tipstaff.wait_for_approvals(2):
        reply = prax.http("POST", f"/pending/{question['id']}", prax.admin, {"allow": True})
        assert reply.status == 404
    assert prax.http.ok("GET", "/pending", prax.admin) == {"pending": []}


def test_a_provider_gets_the_real_key_and_never_the_token(tipstaff, origin, prax):
    missing = prax.http("POST", "/openai/v1/chat", prax.token, b"{}")
    assert missing.status == 502 and "secret set OPENAI_KEY" in missing.json["error"]
    assert prax.http("POST", "/mistral/v1/chat", prax.token, b"{}").status == 404

    set_secret(tipstaff, name="OPENAI_KEY")
    set_secret(tipstaff, name="ANTHROPIC_KEY", value="the-other-key")
    origin.route("/", lambda request: str(request.headers))
    body = b"x" * (3 << 20)
    echo = prax.http("POST", "/openai/v1/chat?a=%20", prax.token, body, {"X-Api-Key": "stray"})
    prax.http("GET", "/anthropic/v1/models", headers={"X-Api-Key": prax.token})

    openai, anthropic = origin.requests
    assert (openai.target, openai.body) == ("/openai-base/v1/chat?a=%20", body)
    assert openai.headers.get_all("Authorization") == [f"Bearer {VALUE}"]
    assert anthropic.headers.get_all("X-Api-Key") == ["the-other-key"]
    assert anthropic.headers["Anthropic-Version"] == "2023-06-01"
    assert "X-Api-Key" not in openai.headers and "Authorization" not in anthropic.headers
    assert prax.token not in str(openai.headers) + str(anthropic.headers)
    assert echo.status == 200 and b"Bearer" in echo.body and VALUE.encode() not in echo.body


def test_a_providers_stream_arrives_as_it_comes_and_no_redirect_is_followed(tipstaff, origin, prax):
    set_secret(tipstaff, name="OPENAI_KEY")
    first_arrived = threading.Event()

    def events():
        yield b"data: 1\n\n"
        first_arrived.wait(2 * PATIENCE)
        yield b"data: 2\n\n"

    origin.route("/openai-base/stream", Response(events()))
    origin.route("/openai-base/moved", Response(status=307, headers={"Location": "/elsewhere"}))
    connection = prax.http.connect()
    connection.request("POST", "/openai/stream", b"{}", {"Authorization": f"Bearer {prax.token}"})
    response = connection.getresponse()
    assert response.read(9) == b"data: 1\n\n"
    first_arrived.set()
    assert response.read() == b"data: 2\n\n"
    assert response.will_close

    assert prax.http("GET", "/openai/moved", prax.token).status == 307
    assert len(origin.requests) == 2


def test_the_policy_judges_provider_requests_and_an_abandoned_one_is_never_sent(
    tipstaff, origin, prax
):
    set_secret(tipstaff, name="OPENAI_KEY")
    denied = prax.http("POST", "/openai/v1/files", prax.token, b"x" * (3 << 20))
    assert denied.status == 403 and b"denies it" in denied.body

    connection = prax.http.connect()
    connection.request("POST", "/openai/v1/held", b"{}", {"Authorization": f"Bearer {prax.token}"})
    question = tipstaff.wait_for_approval()["id"]
    connection.close()
    wait_for(lambda: "abandoned" in tipstaff("log", "--json").stdout)
    tipstaff("approve", question)

    assert prax.http("POST", "/openai/v1/held", prax.token, b"{}").status == 200
    assert origin.seen() == ["POST /openai-base/v1/held"]


def test_teamworks_other_routes_are_passed_on_and_no_spelling_of_decide_is(plain_origin, prax):
    plain_origin.route("/", json.dumps({"project_id": "p1"}))
    made = prax.http.ok("PATCH", "/api/external/projects/p1", prax.token, {"name": "a"})
    assert made == {"project_id": "p1"}
    assert plain_origin.requests[0].headers["X-API-Key"] == prax.token

    for path in (
        "/api/external/approvals/a/decide",
        "/api/external/%61pprovals/a/decide",
        "/api/external//Approvals/a/decide",
        "/api/external/projects/%2e%2e/%2e%2e/settings",
        "/api/approvals/a/decide",
    ):
        assert prax.http("POST", path, prax.token, {"approve": True}).status == 404
    assert plain_origin.seen() == ["PATCH /api/external/projects/p1"]

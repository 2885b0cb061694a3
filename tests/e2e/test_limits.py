"""Past each limit: a refusal that names it, and the daemon's peak memory stays low."""

import json
import os
import resource
import struct
import threading

import pytest
from harness import Response, rule, wait_for
from harness.load import MIB, answered, count_of, response_on
from harness.skills import skill_md
from harness.tcp import read_to_end

# It opens that many connections, and says what the next one is told.
CONNECTING = """
import socket, sys
held = [socket.create_connection(("127.0.0.1", 3128)) for _ in range(int(sys.argv[1]) + 1)]
print(held[-1].recv(4096).decode(), flush=True)
input()
"""


def test_a_head_over_the_limit_is_refused_on_every_listener(make_daemon):
    daemon = make_daemon(http_head=2048)
    agent = daemon.agent("a")

    assert agent.fetch(Padding="x" * 1500)[0] == 200
    status, text = agent.fetch(Padding="x" * 2048)
    assert status == 431 and "limits.http_head" in text

    endless = b"GET / HTTP/1.1\r\nPadding: " + b"x" * (100 * MIB)
    for listener in ("proxy", "console", "http"):
        assert "the head is over the limit" in response_on(daemon.connect(listener, endless))[1]
    daemon.assert_grew_under(30)


def test_a_body_has_no_limit_and_is_streamed_both_ways(make_daemon):
    daemon = make_daemon()
    agent = daemon.agent("a")
    daemon.origin.route("/open", lambda request: Response(request.body))

    body = b"x" * (128 * MIB)
    status, text = agent.fetch(method="POST", body=body, Content_Length=len(body))
    assert (status, len(text)) == (200, len(body))
    daemon.assert_grew_under(30)


def test_arguments_that_are_too_long_or_too_deep_are_refused(make_daemon):
    daemon = make_daemon(tool_arguments=MIB, json_depth=20)
    agent = daemon.agent("a")

    assert count_of(agent.flood("ask", 1, MIB - 10), "allow") == 1
    for kind in ("ask", "report", "screen"):
        assert count_of(agent.flood(kind, 1, MIB + 10), "limits.tool_arguments") == 1
    assert count_of(agent.flood("nested", 1, 20), "allow") == 1
    assert count_of(agent.flood("nested", 1, 21), "limits.json_depth") == 1

    session = agent.open_session()
    status, text = response_on(agent.announce("session/ask", 1 << 40, session))
    assert status == 413 and "limits.tool_arguments" in text
    deep = json.loads('{"a":' * 21 + "1" + "}" * 21)
    assert "limits.json_depth" in agent.post("session/ask", session, tool="a", arguments=deep)[1]
    daemon.assert_grew_under(50)


def test_a_hook_blocks_a_call_whose_arguments_are_too_long(tipstaff):
    tipstaff.settings("[limits]\ntool_arguments = 1000")
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "one",
        "tool_name": "Write",
        "tool_input": {"content": "x" * 1000},
    }
    done = tipstaff("hook", "claude-code", input=json.dumps(event), status=2)
    assert "limits.tool_arguments" in done.stderr


def test_the_question_after_the_thousandth_is_denied(make_daemon):
    daemon = make_daemon()
    agent = daemon.agent("a")

    answers = agent.flood("question", 3000)
    assert count_of(answers, "limits.pending_questions") == 2000
    assert daemon.tipstaff.json("status")["questions"] == 1000
    daemon.assert_grew_under(100)


def test_the_leases_of_closed_sessions_do_not_pile_up(make_daemon):
    agent = make_daemon(sessions=2).agent("a")

    for _ in range(40):
        session = agent.open_session()
        assert agent.post("session/raiseTaint", session, cause="read mail")[0] == 200
        agent.post("session/close", session)
    status, text = agent.post("agent/openSession")
    assert status == 429 and "20 times limits.sessions" in text


def test_a_sandbox_has_so_many_connections(make_daemon):
    daemon = make_daemon()
    raising = "import resource as r; r.setrlimit(r.RLIMIT_NOFILE, (2000, 2000))"

    running = daemon.tipstaff.spawn_run("python3", "-c", raising + CONNECTING, 1024)
    running.wait_for_output("1024 connections at once (limits.connections)")
    daemon.assert_grew_under(50)


def test_an_agents_tokens_and_sandboxes_share_one_limit_on_connections(make_daemon):
    daemon = make_daemon(connections=40, agent_connections=50)
    agent, tipstaff = daemon.agent("a"), daemon.tipstaff
    tokens = [agent.open_session() for _ in range(3)]

    def held(token):
        client = agent.send(token=token)
        assert response_on(client)[0] == 200
        return client

    clients = [held(tokens[0]) for _ in range(40)]
    assert "(limits.connections)" in agent.fetch(token=tokens[0])[1]
    clients += [held(tokens[1]) for _ in range(10)]
    assert "limits.agent_connections" in agent.fetch(token=tokens[2])[1]
    refused = tipstaff.run("true", flags=["--agent", "a"], status=125)
    assert "limits.agent_connections" in refused.stderr

    for client in clients[:30]:
        client.close()
    wait_for(lambda: agent.fetch(token=tokens[2])[0] == 200)
    running = tipstaff.spawn_run("python3", "-c", CONNECTING, 30, flags=["--agent", "a"])
    running.wait_for_output("limits.agent_connections")


def test_one_agent_gets_a_part_of_few_descriptors(tipstaff):
    def few():
        resource.setrlimit(resource.RLIMIT_NOFILE, (400, 400))

    tipstaff("agent", "list", preexec_fn=few)
    running = tipstaff.spawn_run("python3", "-c", CONNECTING, 100)
    running.wait_for_output("100 connections (limits.agent_connections)")


def test_an_agent_has_so_many_connections_to_the_api_and_requests_to_the_routes(make_daemon):
    daemon = make_daemon(connections=5)
    agent = daemon.agent("a")

    answers = agent.flood("login", 8)
    assert (answers["done"], count_of(answers, "limits.connections")) == (5, 3)

    for _ in range(5):
        client = agent.announce("agent/resumes", 10, more="Expect: 100-continue\r\n")
        assert b" 100 " in client.recv(100)
    status, text = agent.post("agent/placeholders")
    assert status == 429 and "limits.connections" in text
    assert daemon.agent("b").post("agent/placeholders")[0] == 200


def test_the_bodies_that_are_held_for_a_person_share_the_backlog(make_daemon):
    daemon = make_daemon(agent_backlog=8 * MIB)
    agent = daemon.agent("a")

    body = b"x" * MIB
    clients = [agent.send(f"/{n}", "POST", body=body, Content_Length=MIB) for n in range(60)]
    wait_for(lambda: len(answered(clients)) == 52)
    assert all("limits.agent_backlog" in response_on(one)[1] for one in answered(clients))
    assert len(daemon.tipstaff.wait_for_approvals(8)) == 8
    daemon.assert_grew_under(50)


@pytest.mark.parametrize("kind", ["ask", "report", "write"])
def test_calls_that_come_faster_than_they_end_are_refused(make_daemon, kind):
    daemon = make_daemon(agent_backlog=4 * MIB)
    agent = daemon.agent("a")

    answers = agent.flood(kind, 100, 2 * MIB)
    assert 0 < count_of(answers, "limits.agent_backlog") < 100
    assert count_of(agent.flood(kind, 1, 2 * MIB), "limits.agent_backlog") == 0
    daemon.assert_grew_under(120)


def test_work_whose_client_has_left_still_counts(make_daemon, plain_origin):
    release = threading.Event()
    daemon = make_daemon(agent_backlog=MIB, settings=slow_classifier(plain_origin, release))
    daemon.later(release.set)
    agent = daemon.agent("a")
    session = agent.open_session()
    body = json.dumps({"source": "a page", "text": "word " * 4000}).encode()

    def refusal():
        with agent.announce("session/report", len(body), session) as client:
            client.sendall(body)
            client.settimeout(0.02)
            try:
                return response_on(client)[1]
            except TimeoutError:
                return None

    assert "waiting for the injection screen (limits.agent_backlog)" in wait_for(refusal)
    wait_for(lambda: daemon.origin.connections >= 8)
    assert daemon.origin.connections == 8


def slow_classifier(origin, release):
    origin.route("/screen", lambda _: release.wait() and '{"injection": false, "score": 0}')
    return f'[injection_screen]\nurl = "http://127.0.0.1:{origin.port}/screen"\ntimeout = "1m"'


def test_capabilities_that_are_never_dropped_are_counted(make_daemon):
    agent = make_daemon(agent_backlog=MIB).agent("a")
    assert 0 < count_of(agent.flood("hold", 600), "limits.agent_backlog") < 100


def test_replies_that_nobody_reads_do_not_pile_up(make_daemon):
    daemon = make_daemon(agent_backlog=8 * MIB)
    daemon.tipstaff.write("large", "x" * (2 * MIB))
    agent = daemon.agent("a")

    agent.begin_flood("read", 150, port=daemon.deaf_port())
    daemon.wait_until_reads_stop()
    daemon.assert_grew_under(100)


@pytest.mark.parametrize("listener", ["api", "unix"])
def test_a_message_is_not_given_the_room_that_it_claims(make_daemon, listener):
    daemon = make_daemon()

    def claiming(size):
        return daemon.connect(listener, struct.pack("<II", 0, size // 8))

    assert b"at most 64 MiB" in read_to_end(claiming(65 * MIB))
    for _ in range(10):
        stranger = claiming(30 * MIB)
        stranger.settimeout(0.1)
        with pytest.raises(TimeoutError):
            stranger.sendall(bytes(29 * MIB))
    daemon.assert_grew_under(30)


def test_a_policy_has_so_many_bytes_and_rules(tipstaff):
    long = tipstaff.policy(top="# padding\n" * (MIB - 100_000), name="long.toml")
    many = tipstaff.policy(rules=[rule(f"h{n}.test", "allow") for n in range(11)])
    assert "limits.policy_size" in tipstaff.run("true", policy=long, status=125).stderr

    tipstaff.stop_daemon()
    tipstaff.settings(f"[limits]\npolicy_size = {10 * MIB}\npolicy_rules = 10")
    tipstaff.run("true", policy=long)
    assert "limits.policy_rules" in tipstaff.run("true", policy=many, status=125).stderr


@pytest.mark.parametrize("command", [("skill", "scan"), ("plugin", "add")])
def test_a_skill_or_a_plugin_has_so_many_bytes_and_files(tipstaff, command):
    tipstaff.settings(f"[limits]\npackage_size = {MIB}\npackage_files = 3")
    tipstaff.write("package/SKILL.md", skill_md())
    large = tipstaff.write("package/large", "")

    os.truncate(large, MIB)
    assert "1 MiB (limits.package_size)" in tipstaff(*command, "package", status=1).stderr
    os.truncate(large, 0)
    for name in "ab":
        tipstaff.write(f"package/{name}", "")
    assert "3 files (limits.package_files)" in tipstaff(*command, "package", status=1).stderr

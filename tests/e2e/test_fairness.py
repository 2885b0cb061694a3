"""One agent floods. Another's work and the person's commands still complete, in bounded memory."""

import http.client
import itertools
import json
import subprocess
import threading

import pytest
from harness import PATIENCE, Response, wait_for
from harness.load import MIB, answered, answers_to, count_of, response_on
from harness.traffic import curl


@pytest.fixture
def daemon(make_daemon):
    return make_daemon()


@pytest.fixture
def loud(daemon):
    return daemon.agent("loud")


def assert_the_others_are_served(daemon):
    """By every way in, with a question that a person answers."""
    tipstaff, quiet = daemon.tipstaff, daemon.agent("quiet")
    assert quiet.fetch() == (200, "hello\n")

    held = quiet.send("/asked", "POST", body=b"x" * MIB, Content_Length=MIB)
    mine = wait_for(lambda: [one for one in tipstaff.approvals() if one["agent"] == "quiet"])
    tipstaff("approve", mine[0]["id"])
    assert response_on(held) == (200, "hello\n")

    large = {"text": "x" * MIB}
    _, ruling = quiet.post("session/ask", quiet.open_session(), tool="look", arguments=large)
    assert "allow" in json.dumps(json.loads(ruling))
    assert quiet.flood("write", 1, MIB) == {"done": 1}
    assert quiet.flood("report", 1, MIB // 8) == {"done": 1}

    inside = tipstaff.run(*curl(daemon.origin.url("/open")), flags=["--agent", "quiet"])
    assert inside.stdout == "hello\n"
    tipstaff("secret", "set", "KEY", "--host", "api.test", input="a value of some length")
    console = http.client.HTTPConnection("127.0.0.1", daemon.ports["console"], timeout=PATIENCE)
    console.request("GET", "/")
    assert console.getresponse().status == 200


def test_a_flood_of_questions(daemon, loud):
    flood = loud.begin_flood("question", 6000)
    wait_for(lambda: daemon.tipstaff.json("status")["questions"] == 1000)

    assert_the_others_are_served(daemon)
    assert count_of(answers_to(flood), "limits.") == 5000
    daemon.assert_grew_under(200)


def test_a_flood_of_long_commands_that_park(tipstaff):
    tipstaff.settings(f"[limits]\nagent_backlog = {MIB}")
    policy = tipstaff.write("asks.toml", '[[tool]]\nname = "exec"\nrisk = "high"\n')

    loud, quiet = (tipstaff.json("agent", "add", n, "--policy", policy)["token"] for n in "lq")

    def park(token, word, status=75):
        options = {"flags": ["--unattended"], "env": {"TIPSTAFF_TOKEN": token}}
        return tipstaff.run("true", word, **options, status=status)

    for letter in "abcde":
        park(loud, letter * 120_000)
    assert "limits.agent_backlog" in park(loud, "f" * 120_000, status=125).stderr
    park(loud, "short")
    park(quiet, "f" * 120_000)
    assert tipstaff.json("status")["questions"] == 7


def test_an_approved_command_runs_though_the_backlog_is_full(tipstaff):
    tipstaff.settings(f"[limits]\nagent_backlog = {MIB}")
    policy = tipstaff.write("asks.toml", '[[tool]]\nname = "exec"\nrisk = "high"\n')
    script = "for l in $0; do tipstaff exec -- true $(printf %0120000d $l); echo $?; done"

    def statuses(numbers):
        options = {"policy": policy, "flags": ["--unattended"], "status": None}
        return tipstaff.run("sh", "-c", script, numbers, **options).stdout.split()

    assert statuses("1 2 3 4 5 6") == ["75"] * 5 + ["125"]
    for question in tipstaff.approvals():
        tipstaff("approve", question["id"])
    assert statuses("6 1 2") == ["125", "0", "0"]


def test_slow_connections_with_a_token(daemon, loud):
    session = loud.open_session()
    for _ in range(1100):
        loud.send(method="POST", Content_Length=MIB, path="/slow", body=b"x")
        loud.announce("session/report", 8 * MIB, session)

    assert_the_others_are_served(daemon)
    daemon.assert_grew_under(150)


def test_silent_connections_without_one(daemon):
    beginnings = {
        "proxy": b"GET http://a.test/ HTT",
        "http": b"POST /api",
        "console": b"GET /",
        "api": b"\0\0",
        "unix": b"",
    }
    for listener, beginning in beginnings.items():
        clients = [daemon.connect(listener, beginning) for _ in range(1100)]
        wait_for(lambda first=clients[:76]: len(answered(first)) == 76, "the oldest to be closed")
        assert not answered(clients[-100:])

    assert_the_others_are_served(daemon)
    daemon.assert_grew_under(150)


def test_output_that_nobody_reads(daemon, loud):
    tipstaff = daemon.tipstaff
    daemon.origin.route("/open/endless", lambda _: Response(itertools.repeat(b"x" * 65536)))
    tipstaff.write("large", "x" * (4 * MIB))

    downloads = [loud.send("/open/endless") for _ in range(20)]
    loud.begin_flood("read", 200, port=daemon.deaf_port())
    unread = {"stdout": subprocess.PIPE}
    writer = tipstaff.spawn("exec", "--", "yes", env={"TIPSTAFF_TOKEN": loud.token}, **unread)
    follower = tipstaff.spawn("log", "--follow", "--json", **unread)
    assert writer.popen.stdout.read(2) == b"y\n"
    wait_for(lambda: len(answered(downloads)) == 20)
    daemon.wait_until_reads_stop()

    assert_the_others_are_served(daemon)
    assert writer.returncode is None and follower.returncode is None
    daemon.assert_grew_under(250)


def test_large_tool_arguments(daemon, loud):
    flood = loud.begin_flood("ask", 40, 8 * MIB - 100)
    flood.wait_for_output("sending")

    assert_the_others_are_served(daemon)
    assert count_of(answers_to(flood), "allow") >= 8
    daemon.assert_grew_under(300)


def test_small_calls_do_not_wait_for_a_large_one_to_be_parsed(daemon, loud):
    quiet = daemon.agent("quiet")
    sessions = loud.open_session(), quiet.open_session()
    body = json.dumps({"tool": "look", "arguments": {"a": [0.5] * (3 * MIB // 2)}}).encode()
    large = loud.announce("session/ask", len(body), sessions[0])
    large.sendall(body)

    overtaking = 0
    while not answered([large]):
        assert quiet.post("session/ask", sessions[1], tool="look")[0] == 200
        overtaking += 1
    assert response_on(large)[0] == 200
    # While it is parsed on the loop, only the calls between its few steps get by.
    assert overtaking > 50


def test_a_fast_bulk_transfer(daemon, loud):
    daemon.origin.route("/open/endless", lambda _: Response(itertools.repeat(b"x" * MIB)))
    download, received, done = loud.send("/open/endless"), [], threading.Event()

    def drain():
        while not done.is_set():
            received.append(len(download.recv(4 * MIB)))

    reader = threading.Thread(target=drain)
    reader.start()
    try:
        wait_for(lambda: sum(received) > 10 * MIB)
        assert_the_others_are_served(daemon)
    finally:
        done.set()
        reader.join()
    assert all(received)
    daemon.assert_grew_under(100)

"""Prax's approvals, as its own client uses them."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from harness import wait_for
from harness.listener import PRAX, Listener

APPROVALS = "/api/external/approvals"


def action(tool="send_email", kind="high_risk", digest="abc"):
    payload = {"tool": tool, "kind": kind, "args": "to=a@example.com", "args_sha256": digest}
    return {"capability": f"prax.tool.{tool}"[:64], "project_id": None, "payload": payload}


class Prax:
    def __init__(self, tipstaff):
        tipstaff.settings(PRAX)
        self.token = tipstaff.json("agent", "add", "prax")["token"]
        self.listener = Listener(tipstaff)

    def ask(self, what, **more):
        return self.listener.ok("POST", APPROVALS, self.token, what | {"reason": "risky"} | more)

    def status(self, approval):
        return self.listener.ok("GET", f"{APPROVALS}/{approval}", self.token)

    def consume(self, approval, what):
        return self.listener("POST", f"{APPROVALS}/{approval}/consume", self.token, what)


@pytest.fixture
def prax(tipstaff):
    return Prax(tipstaff)


def apply(tipstaff, text):
    tipstaff("policy", "apply", "--agent", "prax", tipstaff.write("policy.toml", text))


def seconds_left(status):
    naive = datetime.fromisoformat(status["expires_at"])
    assert naive.tzinfo is None
    return (naive.replace(tzinfo=UTC) - datetime.now(UTC)).total_seconds()


def test_a_request_is_approved_by_a_person_and_consumed_once(tipstaff, prax):
    asked = prax.ask(action())
    approval = asked["approval_id"]
    assert (asked["status"], asked["decided_by"], asked["expired"]) == ("pending", None, False)
    assert 200 < seconds_left(asked) <= 300
    assert prax.ask(action()) == asked == prax.status(approval)
    assert prax.consume(approval, action()).json["detail"]["reason"] == "it is pending"

    summary = tipstaff.wait_for_approval()["summary"]
    assert 'send_email {"agents_own_summary":"to=a@example.com"' in summary
    tipstaff("approve", approval)

    # Asking again does not spend it, as a session's `ask` would.
    assert prax.ask(action())["approval_id"] == approval
    assert prax.status(approval)["status"] == "approved"
    assert "different action" in prax.consume(approval, action(digest="z")).json["detail"]["reason"]

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: prax.consume(approval, action()), range(8)))
    assert sorted(reply.status for reply in replies) == [200] + [409] * 7
    assert prax.status(approval)["status"] == "consumed"
    assert prax.ask(action())["approval_id"] != approval
    assert "interrupted" not in tipstaff("log").stdout.lower()


def test_binding_and_single_use_hold_across_crashes(tipstaff, prax):
    approval = prax.ask(action())["approval_id"]
    tipstaff("approve", approval)

    for expected in (200, 409):
        tipstaff.kill_daemon()
        prax.listener.find()
        assert prax.consume(approval, action(digest="z")).status == 409
        assert prax.consume(approval, action()).status == expected


def test_a_denial_is_rejected_and_silence_expires(tipstaff, prax):
    denied = prax.ask(action())["approval_id"]
    tipstaff("deny", denied)
    assert prax.status(denied)["status"] == "rejected"
    assert prax.consume(denied, action()).status == 409

    apply(tipstaff, '[approvals]\ntimeout = "200ms"\n')
    ignored = prax.ask(action())["approval_id"]
    wait_for(lambda: prax.status(ignored)["expired"])
    assert prax.status(ignored)["status"] == "pending"
    assert prax.consume(ignored, action()).json["detail"]["reason"] == "it is expired"


def test_under_a_grant_each_request_is_still_its_own_and_consumed_once(tipstaff, prax):
    denied = prax.ask(action(digest="0"))["approval_id"]
    tipstaff("deny", denied)
    first = prax.ask(action())["approval_id"]
    tipstaff("approve", first, "--for", "1h")
    later = prax.ask(action(digest="2"))

    assert (later["status"], later["decided_by"]) == ("approved", f"grant:{first}")
    for approval, what in ((first, action()), (later["approval_id"], action(digest="2"))):
        assert prax.consume(approval, action(digest="z")).status == 409
        assert [prax.consume(approval, what).status for _ in range(2)] == [200, 409]
        assert prax.status(approval)["status"] == "consumed"
    assert prax.consume(denied, action(digest="0")).status == 409
    assert prax.ask(action("delete_all"))["status"] == "pending"

    unspent = prax.ask(action(digest="3"))["approval_id"]
    tipstaff("revoke", first)
    assert prax.consume(unspent, action(digest="3")).status == 409


def test_an_approval_consumed_under_a_later_grant_does_not_answer_the_next_request(tipstaff, prax):
    once = prax.ask(action())["approval_id"]
    tipstaff("approve", once)
    tipstaff("approve", prax.ask(action(digest="2"))["approval_id"], "--for", "1h")
    assert [prax.consume(once, action()).status for _ in range(2)] == [200, 409]

    again = prax.ask(action())
    assert again["status"] == "approved"
    assert prax.consume(again["approval_id"], action()).status == 200


def test_a_crash_neither_voids_an_id_under_a_grant_nor_lets_one_be_consumed_again(tipstaff, prax):
    once = prax.ask(action())["approval_id"]
    tipstaff("approve", once)
    tipstaff("approve", prax.ask(action(digest="2"))["approval_id"], "--for", "1h")
    settled = prax.ask(action(digest="3"))["approval_id"]

    for expected in (200, 409):
        tipstaff.kill_daemon()
        prax.listener.find()
        assert prax.consume(once, action()).status == expected
        assert prax.consume(settled, action(digest="3")).status == expected


@pytest.mark.parametrize(
    "floor",
    [
        action("send_email", kind="hard_floor"),
        action("plugin_import"),
        action("x" * 60 + "_install"),
        action("wire_money"),
    ],
    ids=["by Prax", "by name", "by the part that Prax cuts off", "by the policy"],
)
def test_no_grant_covers_a_floor(tipstaff, prax, floor):
    apply(tipstaff, '[[tool]]\nname = "wire_*"\nfloor = true\n')
    tipstaff("approve", prax.ask(action())["approval_id"], "--for", "1h")

    asked = prax.ask(floor)
    assert asked["status"] == "pending"
    tipstaff("approve", asked["approval_id"], "--for", "1h", status=1)


def test_a_long_wait_parks_the_request(tipstaff, prax):
    asked = prax.ask(action(), expires_in_seconds=12 * 3600)
    assert seconds_left(asked) > 12 * 3600
    assert prax.ask(action(), expires_in_seconds=12 * 3600) == asked

    tipstaff("approve", asked["approval_id"])
    assert prax.consume(asked["approval_id"], action()).status == 200


def test_an_approval_from_the_clean_time_does_not_outlast_taint(tipstaff, prax):
    approval = prax.ask(action())["approval_id"]
    tipstaff("approve", approval)
    prax.listener.ok("POST", "/taint", prax.token, {"tainted": True})

    assert prax.consume(approval, action()).status == 409
    assert prax.ask(action())["status"] == "pending"


def test_with_approvals_off_a_request_is_rejected_with_the_cause(tipstaff, prax):
    apply(tipstaff, "[approvals]\nenabled = false\n")
    asked = prax.ask(action())

    assert (asked["status"], asked["decided_by"]) == ("rejected", "tipstaff")
    assert "approvals" in asked["note"]
    assert prax.consume(asked["approval_id"], action()).status == 409


def test_bad_requests_and_other_agents_get_nowhere(tipstaff, prax):
    for body in ({}, {"capability": ""}, {"capability": "x" * 65}, {"capability": "a b"}, b"{"):
        assert prax.listener("POST", APPROVALS, prax.token, body).status == 422

    other = tipstaff.json("agent", "add", "other")["token"]
    session = prax.listener.own(other, "agent/openSession")["token"]
    theirs = prax.listener.own(session, "session/ask", tool="a", traits=["floor"])["approval"]
    for approval in (theirs, "missing"):
        assert prax.listener("GET", f"{APPROVALS}/{approval}", prax.token).status == 404
        assert prax.consume(approval, action()).status == 404

    ours = prax.ask(action())["approval_id"]
    assert prax.listener("GET", f"{APPROVALS}/{ours}", other).status == 403
    decide = prax.listener("POST", f"{APPROVALS}/{ours}/decide", prax.token, {"approve": True})
    assert decide.status == 404 and prax.status(ours)["status"] == "pending"


def test_polling_records_nothing_and_leaves_no_session(tipstaff, prax):
    approval = prax.ask(action())["approval_id"]
    wait_for(lambda: tipstaff.json("status")["sessions"] == 0)
    records = tipstaff.json("status")["records"]

    for _ in range(5):
        prax.status(approval)
    assert tipstaff.json("status")["records"] == records


def test_nothing_is_consumed_while_the_log_cannot_be_written(tipstaff, prax):
    approval = prax.ask(action())["approval_id"]
    tipstaff("approve", approval)
    limit = f"import resource as r; r.prlimit({tipstaff.daemon_pid()}, r.RLIMIT_FSIZE, (1, -1))"
    assert tipstaff.start("python3", "-c", limit).wait().returncode == 0

    assert prax.consume(approval, action()).status == 503
    assert prax.listener("POST", "/taint", prax.token, {"tainted": True}).status == 503
    assert prax.listener("POST", "/api/v1/agent/openSession", prax.token).status == 503

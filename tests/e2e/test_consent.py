"""A person's answers, with real clients in the real sandbox."""

import base64
import subprocess

import pytest
from harness import Response, rule, wait_for


@pytest.fixture
def asking(tipstaff, origin):
    """Starts curl under a policy that asks about everything."""
    policy = tipstaff.policy(origin)

    def start(path="/", *options):
        return tipstaff.spawn_run("curl", "-sS", *options, origin.url(path), policy=policy)

    return start


def test_a_held_request_completes_after_approve(tipstaff, origin, asking):
    client = asking("/deploy", "-d", "v=2")
    question = tipstaff.wait_for_approval()
    assert question["summary"] == f"POST {origin.url('/deploy')}"
    client.wait_for_output(f"tipstaff approve {question['id']}")
    assert origin.connections == 0

    assert question["summary"] in tipstaff("approve", question["id"]).stdout

    assert client.wait().stdout == "hello\n"
    assert [request.body for request in origin.requests] == [b"v=2"]
    assert tipstaff.approvals() == []


def test_a_held_request_is_refused_on_deny(tipstaff, origin, asking):
    client = asking()

    tipstaff("deny", tipstaff.wait_for_approval()["id"])

    assert "a person denied it" in client.wait().stdout
    assert "a person denied it" in client.stderr
    assert origin.connections == 0


def test_a_held_request_is_refused_on_silence(tipstaff, origin):
    policy = tipstaff.policy(origin, ask_timeout="200ms")

    client = tipstaff.run("curl", "-sS", origin.url(), policy=policy)

    assert "nobody answered" in client.stdout
    assert origin.connections == 0
    assert tipstaff.approvals() == []


def test_an_approval_is_spent_once(tipstaff, origin, asking):
    first = asking()
    spent = tipstaff.wait_for_approval()["id"]
    tipstaff("approve", spent)
    first.wait()

    asking()

    assert tipstaff.wait_for_approval()["id"] != spent
    assert "no open question" in tipstaff("approve", spent, status=1).stderr
    assert len(origin.requests) == 1


def test_four_characters_name_a_question_and_three_do_not(tipstaff, asking):
    client = asking()
    whole = tipstaff.wait_for_approval()["id"]

    assert "too short" in tipstaff("approve", whole[:3], status=1).stderr
    assert "too short" in tipstaff("approve", "", status=1).stderr
    assert whole in tipstaff("approve", whole[:4]).stdout
    assert client.wait().stdout == "hello\n"


def test_a_wrong_id_does_not_keep_the_others_from_being_answered(tipstaff, asking):
    asking("/a")
    asking("/b")
    ids = [question["id"] for question in tipstaff.wait_for_approvals(2)]

    answered = tipstaff("deny", ids[0], "oooo", ids[1], status=1)

    assert "'oooo'" in answered.stderr
    assert tipstaff.approvals() == []


def test_the_whole_action_is_shown_and_cannot_drive_the_terminal(tipstaff, origin, asking):
    body = "first line\n\x1b[2Jsecond \u202eline".encode() + b"\xff"
    tipstaff.write("body", body)
    path = "/" + "long" * 300
    asking(path, "--data-binary", "@body")
    question = tipstaff.wait_for_approval()

    shown = tipstaff("approvals", question["id"]).stdout

    assert origin.url(path) in shown
    assert "| first line\n" in shown
    assert "\x1b" not in shown and "\u202e" not in shown
    assert base64.b64decode(tipstaff.json("approvals", question["id"])["contentBase64"]) == body


def test_the_person_is_told_when_a_body_is_unseen(tipstaff, asking):
    tipstaff.settings("[limits]\nheld_body = 10")
    asking("/", "-d", "x" * 100)
    tipstaff.wait_for_approval()

    assert "unseen past its first 10 bytes" in tipstaff("approvals").stdout


def test_an_approval_can_be_taken_back_until_it_is_spent(tipstaff, origin, asking):
    client = asking()
    question = tipstaff.wait_for_approval()
    client.kill()
    wait_for(lambda: "abandon" in tipstaff("log").stdout, "the hold to end")
    tipstaff("approve", question["id"])

    tipstaff("deny", question["id"])

    asking()
    assert tipstaff.wait_for_approval()["id"] != question["id"]
    assert origin.connections == 0


def test_a_question_and_its_command_outlive_a_killed_daemon(tipstaff, origin):
    script = f"curl -sS {origin.url()}; echo lost; read go; curl -sS {origin.url()}"
    command = tipstaff.spawn_run("sh", "-c", script, policy=tipstaff.policy(origin))
    question = tipstaff.wait_for_approval()

    tipstaff.kill_daemon()

    wait_for(lambda: "lost" in command.stdout, "the first try to fail")
    assert tipstaff.approvals() == [question]
    tipstaff("approve", question["id"])
    assert origin.connections == 0
    command.send("\n")
    assert command.wait().returncode == 0
    assert command.stdout.endswith("hello\n")
    assert origin.seen() == ["GET /"]


def test_git_clones_what_is_allowed_and_waits_for_the_rest(tipstaff, origin, tmp_path):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (
        ["init"],
        [
            *identity,
            "commit",
            "--allow-empty",
            "-m.",
        ],
        ["update-server-info"],
    ):
        subprocess.run(["git", "-C", tmp_path, *words], check=True, capture_output=True)

    def serve(request):
        file = tmp_path / ".git" / request.path.removeprefix("/repo/")
        return file.read_bytes() if file.is_file() else Response(status=404)

    origin.route("/repo/", serve)
    rules = [rule(origin, "ask", paths=["/repo/info/refs"]), rule(origin, "allow", paths=["/repo"])]
    policy = tipstaff.policy(origin, rules=rules, default="deny")

    clone = tipstaff.spawn_run("git", "clone", origin.url("/repo"), policy=policy)
    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    assert clone.wait().returncode == 0, clone
    assert (tipstaff.workspace / "repo/.git/HEAD").exists()

    reached = len(origin.requests)
    denied = tipstaff.run("git", "clone", origin.url("/other"), policy=policy, status=128)
    assert "denies by default" in denied.stderr
    assert len(origin.requests) == reached

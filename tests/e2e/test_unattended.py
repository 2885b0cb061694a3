"""`run --unattended`, and the commands that the daemon runs again."""

import shutil

import pytest
from harness import wait_for

PARKED = 75
RERUN = ["--unattended", "--rerun"]


def runs(tipstaff):
    file = tipstaff.workspace / "runs"
    return file.read_text().splitlines() if file.exists() else []


def settle(tipstaff, reruns):
    """Waits until that many re-runs have ended, and no command is running."""
    output = tipstaff.home / "daemon.out"
    wait_for(lambda: output.read_text().count("ended with status") == reruns, "the re-runs to end")
    assert tipstaff.json("status")["execs"] == 0


def posting(origin, body="v=2"):
    return ["sh", "-c", f"echo ran >> runs; curl -sS -d {body} {origin.url('/deploy')}"]


def test_a_question_parks_at_once_and_a_later_run_spends_its_approval(tipstaff, origin):
    options = {"policy": tipstaff.policy(origin), "flags": ["--unattended"]}

    parked = tipstaff.run(*posting(origin), **options, status=PARKED)

    [question] = tipstaff.approvals()
    assert question["parked"] and question["id"] in parked.stderr
    assert "runs again" not in tipstaff("approve", question["id"]).stdout
    assert origin.connections == 0
    assert tipstaff.run(*posting(origin), **options).stdout == "hello\n"
    assert len(runs(tipstaff)) == 2


def test_a_parked_run_survives_two_kills_and_runs_again_once(tipstaff, origin):
    policy = tipstaff.policy(origin)
    tipstaff.run(*posting(origin), policy=policy, flags=RERUN, status=PARKED)
    [question] = tipstaff.approvals()
    policy.write_text("the re-run goes by the recorded text")

    for _ in range(2):
        tipstaff.kill_daemon()
        assert tipstaff.approvals() == [question]
    approved = tipstaff("approve", question["id"])
    settle(tipstaff, reruns=1)
    tipstaff.kill_daemon()
    tipstaff.run("true")

    output = tipstaff.home / f"reruns/{question['id']}.out"
    assert str(output) in approved.stdout
    assert output.read_text() == "hello\n"
    assert [request.body for request in origin.requests] == [b"v=2"]
    assert tipstaff("log", "--json").stdout.count('"launch":') == 3


def test_an_approval_during_the_first_run_waits_for_its_end_even_across_a_kill(tipstaff, origin):
    script = posting(origin)[-1] + "; read go || true"
    first = tipstaff.spawn_run("sh", "-c", script, policy=tipstaff.policy(origin), flags=RERUN)
    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    first.wait_for_output("parked")

    tipstaff.kill_daemon()
    first.wait_for_output("is back")
    assert len(runs(tipstaff)) == 1
    assert first.wait().returncode == PARKED

    settle(tipstaff, reruns=1)
    assert origin.seen() == ["POST /deploy"]


def test_a_denied_run_is_not_run_again(tipstaff, origin):
    tipstaff.run(*posting(origin), policy=tipstaff.policy(origin), flags=RERUN, status=PARKED)

    assert "not done" in tipstaff("deny", tipstaff.wait_for_approval()["id"]).stdout

    tipstaff.run("true")
    assert tipstaff("log", "--json").stdout.count('"launch":') == 2


def test_a_different_action_asks_again_for_three_resumes_at_most(tipstaff, origin):
    command = posting(origin, body="$(wc -l < runs)")
    tipstaff.run(*command, policy=tipstaff.policy(origin), flags=RERUN, status=PARKED)

    for resumes in (1, 2, 3):
        last = tipstaff.wait_for_approval()["id"]
        tipstaff("approve", last)
        settle(tipstaff, reruns=resumes)

    assert tipstaff.approvals() == []
    assert "not done" in (tipstaff.home / f"reruns/{last}.out").read_text()
    assert origin.connections == 0


def test_a_rerun_has_the_folder_and_the_variables_of_the_first_run(tipstaff, origin):
    folder = tipstaff.write("deep/file", "").parent
    script = f'echo "$PWD $PASSED $DROPPED $TZ" >> ../runs; curl -sS {origin.url()}'
    policy = tipstaff.policy(origin, extra='[sandbox]\nenv = ["PASSED"]')
    tipstaff("status")

    tipstaff.run(
        *["sh", "-c", script],
        policy=policy,
        flags=[*RERUN, "--workspace", tipstaff.workspace],
        env={"PASSED": "yes", "DROPPED": "no", "TZ": "UTC"},
        cwd=folder,
        status=PARKED,
    )
    tipstaff("approve", tipstaff.wait_for_approval()["id"])

    settle(tipstaff, reruns=1)
    assert runs(tipstaff) == [f"{folder} yes  UTC"] * 2


def test_a_rerun_does_not_follow_a_link_that_took_the_workspaces_place(tipstaff, origin):
    inner = tipstaff.write("inner/file", "").parent
    policy = tipstaff.policy(origin)
    tipstaff.run(*posting(origin), policy=policy, flags=RERUN, cwd=inner, status=PARKED)
    shutil.rmtree(inner)
    inner.symlink_to(tipstaff.workspace)

    approval = tipstaff.wait_for_approval()["id"]
    tipstaff("approve", approval)

    settle(tipstaff, reruns=1)
    assert "has been moved" in (tipstaff.home / f"reruns/{approval}.out").read_text()
    assert runs(tipstaff) == []


def test_an_agents_parked_command_runs_by_itself_once_approved(tipstaff):
    policy = tipstaff.policy(extra='[[tool]]\nname = "exec"\nrisk = "high"')
    token = tipstaff.json("agent", "add", "a", "--policy", policy)["token"]
    options = {"flags": ["--unattended"], "env": {"TIPSTAFF_TOKEN": token}}
    tipstaff.run("sh", "-c", "echo ran >> runs", **options, status=PARKED)
    assert runs(tipstaff) == []

    tipstaff("approve", tipstaff.wait_for_approval()["id"])

    settle(tipstaff, reruns=1)
    assert runs(tipstaff) == ["ran"]


def test_a_rerun_that_cannot_start_says_that_it_is_not_done(tipstaff, origin):
    tipstaff.run(*posting(origin), policy=tipstaff.policy(origin), flags=RERUN, status=PARKED)
    tipstaff.stop_daemon()
    alone = tipstaff.root / "bin"
    alone.mkdir()
    shutil.copy(tipstaff.programs / "tipstaffd", alone)
    tipstaff.start(alone / "tipstaffd").wait_for_output("started as pid")

    approval = tipstaff.wait_for_approval()["id"]
    tipstaff("approve", approval)

    output = tipstaff.home / f"reruns/{approval}.out"
    wait_for(lambda: output.exists() and "not done: cannot run" in output.read_text(), "the report")
    assert len(runs(tipstaff)) == 1


def test_rerun_needs_unattended(tipstaff):
    assert "--unattended" in tipstaff.run("true", flags=["--rerun"], status=125).stderr


@pytest.mark.parametrize("presented", [None, "the key"])
def test_a_sandbox_gets_its_own_session_and_nothing_else(tipstaff, presented):
    tipstaff("status")
    key = (tipstaff.home / "keys/person.key").read_text().strip()
    policy = tipstaff.policy(extra=f'[sandbox]\nread = ["{tipstaff.programs}"]')
    token = [f"TIPSTAFF_TOKEN={key}"] if presented else []

    inside = tipstaff.run(
        "env", *token, tipstaff.programs / "tipstaff", "approvals", policy=policy, status=1
    )

    assert ("only its own session" if presented else "the caller is a session") in inside.stderr

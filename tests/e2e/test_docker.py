"""What is particular to Docker. test_providers.py has what it shares with bubblewrap."""

import contextlib
import json
import os
import re
import signal
import socket
import socketserver
import subprocess
import threading
from pathlib import Path

import pytest
from harness import wait_for
from harness.engine import IMAGE, root_archive
from harness.execs import Executor
from harness.registry import serve_image


@pytest.fixture
def tipstaff(make_tipstaff, engine):
    user = make_tipstaff()
    user.env["DOCKER_HOST"] = engine.host
    return user


def run(tipstaff, script, image=IMAGE, **options):
    return tipstaff.run("sh", "-c", script, flags=["--image", image], **options)


def start(tipstaff, script="read go"):
    running = tipstaff.spawn_run("sh", "-c", f"echo ready; {script}", flags=["--image", IMAGE])
    running.wait_for_output("ready")
    return running


def exits(tipstaff):
    """How each command ended, by the log."""
    events = [
        event.get("exec", {})
        for record in tipstaff.log()
        for event in record["result"].get("events", [])
    ]
    return [event["finished"]["exit"] for event in events if "finished" in event]


def keepers(tipstaff):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            words = file.read_text().split("\0")
            if words[0].endswith("/tipstaff-docker") and Path(words[2]).resolve() == tipstaff.home:
                found.append(int(file.parent.name))
    return found


def test_a_container_is_hardened_and_leaves_nothing_behind(tipstaff, engine):
    policy = tipstaff.policy(extra='[sandbox]\nmemory = "256MiB"\ncpus = 1\npids = 99')
    running = tipstaff.spawn_run(
        "sh", "-c", "echo ready; cat", flags=["--image", IMAGE], policy=policy
    )
    running.wait_for_output("ready")

    [container] = map(engine.inspect, engine.containers(tipstaff))
    wanted = {
        "NetworkMode": "none",
        "CapDrop": ["ALL"],
        "SecurityOpt": ["no-new-privileges"],
        "ReadonlyRootfs": True,
        "Memory": 256 << 20,
        "MemorySwap": 256 << 20,
        "CpuQuota": container["HostConfig"]["CpuPeriod"],
        "PidsLimit": 99,
    }
    assert {key: container["HostConfig"][key] for key in wanted} == wanted

    assert running.wait().returncode == 0
    assert engine.containers(tipstaff) == []
    assert os.listdir(tipstaff.home / "containers") == os.listdir(tipstaff.workspace) == []


def test_an_image_brings_its_variables_but_not_its_entry_point_user_or_volumes(tipstaff, engine):
    changes = ["ENV PATH=/bin:/its/own https_proxy=its-own", "USER 7", "VOLUME /data"]
    engine.add_image("odd:1", root_archive(), *changes, 'ENTRYPOINT ["false"]')

    ran = run(tipstaff, "echo $PATH $https_proxy; id -u; stat -fc %T /data", "odd:1")

    assert ran.stdout.split() == [
        "/bin:/its/own",
        "http://127.0.0.1:3128",
        str(tipstaff.uid),
        "tmpfs",
    ]


def test_a_private_workspace_of_another_user_is_usable(tipstaff):
    tipstaff("status")
    os.chown(tipstaff.workspace, 1001, 1001)
    tipstaff.workspace.chmod(0o700)
    flags = ["--image", IMAGE, "--workspace", tipstaff.workspace]

    # Only root can look into it from outside.
    as_root = {"user": 0, "group": 0, "cwd": tipstaff.root}
    home = {"TIPSTAFF_HOME": tipstaff.root / "root-state"}
    try:
        tipstaff.run("sh", "-c", "touch made $HOME/own", flags=flags, env=home, **as_root)
    finally:
        tipstaff("stop", env=home, **as_root)
        tipstaff.own(tipstaff.root / "root-state")
        os.chown(tipstaff.workspace, tipstaff.uid, tipstaff.gid)

    made = (tipstaff.workspace / "made").stat()
    assert (made.st_uid, made.st_gid) == (1001, 1001)


@pytest.mark.parametrize(
    ("script", "ending", "words"),
    [
        ("f() { f | f & }; f 2>/dev/null; exec sleep 99", "tooManyProcesses", "too many processes"),
        ("tail /dev/zero; sleep 99", "outOfMemory", "ran out of memory"),
        ("cat /dev/zero > /tmp/full", "outOfMemory", "ran out of memory"),
    ],
)
def test_a_fork_storm_or_a_memory_hog_is_stopped_and_named(tipstaff, engine, script, ending, words):
    policy = tipstaff.policy(extra='[sandbox]\nmemory = "64MiB"\npids = 32')

    ran = run(tipstaff, script, policy=policy, status=137)

    assert words in ran.stderr
    assert [exit["ending"] for exit in exits(tipstaff)] == [ending]
    assert engine.containers(tipstaff) == []


def test_a_session_gets_only_the_images_that_its_policy_names(tipstaff, engine):
    engine.add_image("unnamed:1", root_archive())
    policy = tipstaff.policy(extra='[sandbox]\nimages = ["tools"]')
    env = {"TIPSTAFF_TOKEN": tipstaff.json("agent", "add", "a", "--policy", policy)["token"]}

    run(tipstaff, "true", env=env)
    refused = run(tipstaff, "touch ran", "unnamed:1", env=env, status=125)

    assert "does not offer the image unnamed:1" in refused.stderr
    assert not (tipstaff.workspace / "ran").exists()


def test_a_parked_command_runs_again_in_its_image(tipstaff, origin):
    script = f"curl -fsS {origin.url()} && hostname > part && mv part where"
    flags = ["--image", IMAGE, "--unattended", "--rerun"]
    tipstaff.run("sh", "-c", script, flags=flags, policy=tipstaff.policy(origin), status=75)

    tipstaff("approve", tipstaff.wait_for_approval()["id"])

    wait_for((tipstaff.workspace / "where").exists, "the second run")
    assert (tipstaff.workspace / "where").read_text() == "sandbox\n"


def test_a_missing_image_is_pulled_with_progress_or_else_named(tipstaff, engine, plain_origin):
    architecture = json.loads(engine.call("GET", "/version"))["Arch"]
    image = serve_image(plain_origin, "pulled", root_archive("env"), architecture)

    pulled = run(tipstaff, "echo inside", image)
    missing = run(tipstaff, "true", image + "-not", status=125)

    assert pulled.stdout == "inside\n"
    assert f"pulling {image}:latest" in pulled.stderr and "Pull complete" in pulled.stderr
    assert f"the engine has no image {image}-not:latest" in missing.stderr
    assert "manifest unknown" in missing.stderr


@pytest.fixture
def stalled_image(plain_origin):
    """Its registry takes the request for it, and does not answer."""
    over = threading.Event()
    plain_origin.route("/v2/", lambda request: "{}" if request.path == "/v2/" else str(over.wait()))
    yield f"127.0.0.1:{plain_origin.port}/stalled"
    over.set()


@pytest.mark.parametrize("ending", ["run is interrupted", "exec is cancelled", "the daemon stops"])
def test_a_stalled_pull_ends_with_its_command(tipstaff, plain_origin, stalled_image, ending):
    flags = ["--image", stalled_image]
    if ending == "run is interrupted":
        waiting = tipstaff.spawn_run("true", flags=flags)
    else:
        policy = tipstaff.policy(extra=f'[sandbox]\nimages = ["{stalled_image}"]')
        waiting = Executor(tipstaff, policy, flags=flags).spawn("true")
    wait_for(lambda: any("stalled" in line for line in plain_origin.seen()), "the pull")

    if ending == "the daemon stops":
        tipstaff("stop")
    else:
        waiting.signal(signal.SIGINT)

    assert waiting.wait().returncode != 0
    wait_for(lambda: keepers(tipstaff) == [], "the pull to end")


def test_a_malformed_image_name_and_a_program_that_the_image_lacks_are_named(tipstaff):
    assert "is not the name of an image" in run(tipstaff, "true", "a//b", status=125).stderr

    missing = tipstaff.run("git", flags=["--image", IMAGE], status=127)
    assert "Name an image that has it" in missing.stderr


def test_doctor_says_whether_the_engine_can_be_used(tipstaff, engine):
    def check(host):
        checks = tipstaff.json("doctor", env={"DOCKER_HOST": host})["checks"]
        [found] = [check for check in checks if check["name"] == "docker"]
        return f"{found['status']}: {found['detail']}"

    assert check(engine.host).startswith(f"ok: the engine at {engine.socket} speaks API 1.")
    assert check(f"unix://{tipstaff.root}/no").startswith("ok: no engine at")
    with socket.socket(socket.AF_UNIX) as closed:
        closed.bind(str(tipstaff.root / "closed"))
        assert check(f"unix://{tipstaff.root}/closed").startswith("warning: you may not use")


def test_an_engine_that_cannot_be_used_is_named(tipstaff, engine):
    def complaint(host):
        return run(tipstaff, "true", env={"DOCKER_HOST": host}, status=125).stderr

    assert f"no Docker engine answers at {tipstaff.root}/no" in complaint(
        f"unix://{tipstaff.root}/no"
    )
    assert "needs an engine on this machine" in complaint("ssh://elsewhere.test")
    with socket.socket(socket.AF_UNIX) as closed:
        closed.bind(str(tipstaff.root / "closed"))
        assert "you may not use" in complaint(f"unix://{tipstaff.root}/closed")

    tipstaff.settings(f'[docker]\nsocket = "{engine.socket}"')
    run(tipstaff, "true", env={"DOCKER_HOST": f"unix://{tipstaff.root}/no"})


def run_through_front(tipstaff, engine, intercept, script="true", **options):
    """`intercept` sees each request to the real engine, and may give an answer in its place."""

    class Front(socketserver.BaseRequestHandler):
        def handle(self):
            request = self.request.recv(1 << 20)
            if answer := intercept(request.decode()):
                return self.request.sendall(f"HTTP/1.0 200 OK\r\n\r\n{json.dumps(answer)}".encode())

            with socket.socket(socket.AF_UNIX) as real, contextlib.suppress(OSError):
                real.connect(str(engine.socket))
                real.sendall(re.sub(rb" /v[\d.]+/", b" /", request, count=1))
                while piece := real.recv(65536):
                    self.request.sendall(piece)

    path = tipstaff.root / "front"
    with socketserver.ThreadingUnixStreamServer(str(path), Front) as server:
        path.chmod(0o666)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            return run(tipstaff, script, env={"DOCKER_HOST": f"unix://{path}"}, **options)
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("least", "most", "outcome"),
    [
        ("1.12", "1.41", "1.41"),
        ("1.44", "1.99", "1.52"),
        ("1.12", "1.39", "Upgrade Docker"),
        ("1.98", "1.99", "Upgrade Tipstaff"),
    ],
)
def test_the_version_of_the_api_is_negotiated(tipstaff, engine, least, most, outcome):
    used = set()

    def claim_versions(request):
        if request.startswith("GET /version"):
            return {"ApiVersion": most, "MinAPIVersion": least}
        used.add(re.search(r" /v([\d.]+)/", request)[1])

    ran = run_through_front(tipstaff, engine, claim_versions, status=None)

    if outcome.startswith("Upgrade"):
        assert (ran.returncode, used) == (125, set()) and outcome in ran.stderr
    else:
        assert (ran.returncode, used) == (0, {outcome}), ran


def test_nothing_runs_on_an_engine_that_drops_a_limit(tipstaff, engine):
    def warn(request):
        if "/containers/create" in request:
            return {"Warnings": ["The cgroup is not mounted. PIDs limit discarded."]}

    ran = run_through_front(tipstaff, engine, warn, status=125)

    assert "cannot keep to the sandbox's limits" in ran.stderr


def test_nothing_runs_if_a_shared_folder_became_a_link_before_it_was_mounted(tipstaff, engine):
    private = tipstaff.write(tipstaff.root / "private/file", "private").parent
    outside = tipstaff.write(tipstaff.root / "outside/file", "").parent

    def swap(request):
        if "/start " in request:
            outside.rename(tipstaff.root / "aside")
            outside.symlink_to(private)

    policy = tipstaff.policy(extra=f'[sandbox]\nread = ["{outside}"]')
    ran = run_through_front(
        tipstaff, engine, swap, f"cat {outside}/file", policy=policy, status=125
    )

    assert f"{outside} is not what was to be shared" in ran.stderr
    assert engine.containers(tipstaff) == []


def test_what_docker_cannot_protect_ends_the_command(tipstaff):
    assert tipstaff.start("git", "init", "-q").wait().returncode == 0
    running = start(tipstaff, "sleep 99")

    tipstaff.start("git", "config", "user.name", "Other").wait()

    assert running.wait().returncode == 137
    assert ".git/config was replaced" in running.stderr

    (tipstaff.workspace / "link.toml").symlink_to(tipstaff.policy())
    refused = run(tipstaff, "true", policy="link.toml", status=125)
    assert "cannot keep the link" in refused.stderr


def only_spare(tipstaff, engine):
    """The warm container, once the used ones are gone and it has started."""

    def settled():
        names = os.listdir(tipstaff.home / "containers")
        running = engine.containers(tipstaff, stopped=False)
        ready = not list(tipstaff.home.glob("containers/*/provided/channel"))
        unused = not list(tipstaff.home.glob("containers/*/owner"))
        return len(names) == 1 and ready and unused and running

    return wait_for(settled, "one spare")[0]


def test_a_warm_container_serves_one_command_of_its_own_kind(tipstaff, engine):
    def container_of(**options):
        """Text with the container's id in it, and then the image's mark."""
        script = "mkdir /tmp/used && cat /proc/1/mountinfo && echo $MARK"
        return run(tipstaff, script, "warm:1", **options).stdout

    engine.add_image("warm:1", root_archive(), "ENV MARK=first")
    tipstaff.settings("[docker]\nwarm_runs = true")
    container_of()

    waiting = only_spare(tipstaff, engine)
    assert waiting in container_of()
    wait_for(lambda: waiting not in engine.containers(tipstaff), "the used one to go")

    waiting = only_spare(tipstaff, engine)
    engine.add_image("warm:1", root_archive(), "ENV MARK=second")
    assert container_of().endswith("second\n")
    wait_for(lambda: waiting not in engine.containers(tipstaff), "the stale one to go")

    waiting = only_spare(tipstaff, engine)
    assert waiting not in container_of(policy=tipstaff.policy(extra="[sandbox]\npids = 50"))

    tipstaff("stop")
    wait_for(lambda: engine.containers(tipstaff) == [], "the pool to empty")


def test_a_warm_container_that_lost_a_cover_is_not_used(tipstaff, engine):
    tipstaff.settings("[docker]\nwarm_runs = true")
    path = tipstaff.workspace / "service.sock"
    covered = "test -e service.sock && ! test -S service.sock"

    with socket.socket(socket.AF_UNIX) as first, socket.socket(socket.AF_UNIX) as second:
        first.bind(str(path))
        run(tipstaff, covered)
        only_spare(tipstaff, engine)
        path.unlink()
        second.bind(str(path))
        run(tipstaff, covered)


def test_a_killed_launchers_container_is_removed_and_recorded(tipstaff, engine):
    start(tipstaff).signal(signal.SIGKILL)

    [exit] = wait_for(lambda: exits(tipstaff))

    assert exit["ending"] == "interrupted" and "was stopped and removed" in exit["detail"]
    assert engine.containers(tipstaff) == []


def test_after_a_crash_the_daemon_removes_its_own_orphans_only(tipstaff, make_tipstaff, engine):
    neighbour = make_tipstaff()
    neighbour.env["DOCKER_HOST"] = engine.host
    foreign, living = start(neighbour), start(tipstaff)
    spared_keepers, spared = keepers(tipstaff), engine.containers(tipstaff)
    doomed = start(tipstaff)

    for launcher in (living, doomed):
        launcher.signal(signal.SIGSTOP)
    tipstaff.kill_daemon()
    for keeper in set(keepers(tipstaff)) - set(spared_keepers):
        os.kill(keeper, signal.SIGKILL)
    doomed.kill()
    assert len(engine.containers(tipstaff)) == 2
    living.signal(signal.SIGCONT)

    [exit] = wait_for(lambda: exits(tipstaff))
    assert exit["ending"] == "interrupted"
    assert re.search(r"container tipstaff-\w+ .*, and was removed", exit["detail"])
    assert engine.containers(tipstaff) == spared
    for launcher in (living, foreign):
        launcher.send("go\n")
        assert launcher.wait().returncode == 0


def test_an_orphan_is_found_however_its_home_was_spelled(tipstaff, engine):
    tipstaff("status")
    (tipstaff.root / "alias").symlink_to(tipstaff.home)
    tipstaff.env["TIPSTAFF_HOME"] = f"{tipstaff.root}/alias/"
    others = set(engine.containers())
    doomed = start(tipstaff)
    [container] = set(engine.containers()) - others

    [keeper] = keepers(tipstaff)
    os.kill(keeper, signal.SIGKILL)
    doomed.kill()

    wait_for(lambda: exits(tipstaff))
    assert container not in engine.containers()


def test_the_engine_client_runs_a_further_process_and_resizes_its_terminal(tipstaff, engine):
    start(tipstaff)
    [container] = engine.containers(tipstaff)

    def execute(size, script):
        command = [tipstaff.programs / "bench-engine-exec", engine.socket, container, size]
        ran = subprocess.run([*command, "sh", "-c", script], capture_output=True, text=True)
        return ran.returncode, ran.stdout, ran.stderr

    assert execute("0", "echo out; echo err >&2; exit 3") == (3, "out\n", "err\n")
    sized = execute("77", "until stty size 2>&1 | grep '77 77'; do sleep 0.02; done")
    assert sized == (0, "77 77\n", "")

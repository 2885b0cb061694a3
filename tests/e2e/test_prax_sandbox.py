"""The routes of Prax's sandbox daemon, and the recipe in docs/prax.md."""

import io
import re
import socket
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PATIENCE, REPOSITORY, rule, wait_for
from harness.engine import IMAGE
from harness.listener import PRAX, Listener

MOUNT = '[[mount]]\nname = "workspace"\npath = "{}"\n'
USER = "+15550100"


class Daemon:
    def __init__(self, tipstaff, settings=""):
        self.tipstaff = tipstaff
        tipstaff.settings(PRAX + settings)
        self.token = tipstaff.json("agent", "add", "prax")["token"]
        self.listener = Listener(tipstaff)
        self.folder = tipstaff.workspace / "15550100"

    def apply(self, *origins, extra="", **options):
        extra = MOUNT.format(self.tipstaff.workspace) + extra
        policy = self.tipstaff.policy(*origins, extra=extra, **options)
        self.tipstaff("policy", "apply", "--agent", "prax", policy)

    def __call__(self, method, route, body=None, **query):
        return self.listener(method, f"/v1/{route}", self.token, body, **query)

    def shell(self, command, **more):
        return self("POST", "shell", {"command": command, **more}).json

    def file(self, method, route, path, body=None, user_id=USER, **query):
        return self(method, f"files/{route}", body, user_id=user_id, path=path, **query)


@pytest.fixture
def daemon(tipstaff):
    made = Daemon(tipstaff)
    made.apply()
    return made


def tar_of(**members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def test_it_says_what_it_can_do_and_refuses_the_rest(tipstaff):
    daemon = Daemon(tipstaff)
    assert daemon("GET", "health").json == {"status": "sandbox-unreachable", "sandbox": False}
    assert "[[mount]]" in daemon.shell("true")["detail"]

    daemon.apply()
    assert daemon("GET", "health").json == {"status": "ok", "sandbox": True}
    able = {name for name, able in daemon("GET", "capabilities").json.items() if able}
    assert able == {"persistent", "shell", "file_api", "remote"}
    assert "bubblewrap" in daemon("GET", "runtime-mode").json["mode"]
    assert "read-only" in daemon("POST", "packages", {"package_name": "jq"}).json["error"]
    assert daemon("POST", "rebuild", {"dockerfile_content": "FROM scratch"}).status == 403


def test_commands_run_confined_and_the_workspace_lasts(tipstaff, daemon):
    first = daemon.shell(r"pwd; mkdir sub; echo kept > sub/a; printf '\377' >&2; exit 3")
    assert first == {"stdout": "/workspace\n", "stderr": "\ufffd", "exit_code": 3}
    assert daemon.shell(f"ls {tipstaff.home}")["exit_code"] != 0

    command = ["sh", "-c", 'cat a; echo "$WORD"']
    second = daemon(
        "POST", "exec", {"cmd": command, "cwd": "/workspace/sub", "env": {"WORD": "a b"}}
    )
    assert second.json == {"args": command, "returncode": 0, "stdout": "kept\na b\n", "stderr": ""}

    assert (
        daemon("POST", "exec", {"cmd": ["true"], "cwd": None, "env": None}).json["returncode"] == 0
    )
    assert daemon("POST", "exec", {"cmd": ["no-such-program"]}).json["returncode"] == 127
    for bad in ({}, {"cmd": []}, {"cmd": "ls"}, {"cmd": ["ls"], "timeout": -1}):
        assert daemon("POST", "exec", bad).status == 422
    wait_for(lambda: tipstaff.json("status")["sessions"] == 0)


def test_an_image_is_used_only_if_the_policy_names_it(tipstaff, engine):
    tipstaff.env["DOCKER_HOST"] = engine.host
    daemon = Daemon(tipstaff, f'image = "{IMAGE}"\n')
    daemon.apply()
    assert "image" in str(daemon.shell("touch made"))
    assert not (tipstaff.workspace / "made").exists()

    daemon.apply(extra=f'[sandbox]\nimages = ["{IMAGE}"]\n')
    assert daemon.shell("test ! -e /usr/bin/python3 && touch made")["exit_code"] == 0
    assert (tipstaff.workspace / "made").exists()


def test_the_deadline_ends_a_command_that_ignores_signals(daemon):
    command = ["sh", "-c", 'trap "" TERM; echo begun; setsid sleep 99 & wait']
    done = daemon("POST", "exec", {"cmd": command, "timeout": 1}).json
    assert done["returncode"] == 124 and "deadline" in done["stderr"]


def test_one_command_too_many_gets_429_and_one_whose_client_leaves_is_killed(tipstaff, daemon):
    daemon.apply(extra="[exec]\nmax_concurrent = 1\n")
    connection = daemon.listener.connect()
    body = b'{"command": "touch begun; sleep 999", "timeout": 999}'
    connection.request("POST", "/v1/shell", body, {"Authorization": f"Bearer {daemon.token}"})
    wait_for((tipstaff.workspace / "begun").exists)

    assert daemon("POST", "shell", {"command": "true"}).status == 429
    connection.close()
    wait_for(lambda: tipstaff.json("status")["execs"] == 0)
    assert daemon.shell("true")["exit_code"] == 0


def test_a_command_is_judged_and_so_is_its_traffic(tipstaff, daemon, origin):
    risky = '[[tool]]\nname = "exec"\nrisk = "high"\n'
    daemon.apply(origin, rules=[rule(origin, "deny")], extra=risky)

    with ThreadPoolExecutor() as pool:
        refused = pool.submit(daemon.shell, "touch ran")
        tipstaff("deny", tipstaff.wait_for_approval()["id"])
        assert refused.result()["exit_code"] == -1 and "denied" in refused.result()["error"]

        allowed = pool.submit(daemon.shell, f"curl -sS {origin.url()}")
        tipstaff("approve", tipstaff.wait_for_approval()["id"])
        assert "tipstaff: denied GET" in allowed.result()["stdout"]
    assert not (tipstaff.workspace / "ran").exists() and origin.seen() == []


def test_files_are_written_listed_read_and_searched_in_the_users_folder(tipstaff, daemon):
    assert daemon.file("GET", "list", "").json == {"root": "/workspace/15550100", "entries": []}
    content = b"one\n  A Needle. \nneedle.\n"
    written = daemon.file("PUT", "write", "active/a b+é.txt", content).json
    assert written == {"path": "active/a b+é.txt", "bytes": len(content)}
    assert (daemon.folder / "active/a b+é.txt").read_bytes() == content
    daemon.file("PUT", "write", "active/other.md", b"needles")

    def listed(**query):
        entries = daemon.file("GET", "list", "", **query).json["entries"]
        return [(entry["path"], entry["type"]) for entry in entries]

    assert listed(recursive=False) == [("active", "dir")]
    assert listed(recursive=True) == [("active/a b+é.txt", "file"), ("active/other.md", "file")]

    assert daemon.file("GET", "read", written["path"], max_bytes=len(content)).body == content
    assert daemon.file("GET", "read", written["path"], max_bytes=len(content) - 1).status == 413
    assert daemon.file("GET", "read", "missing").status == 404
    assert tipstaff.json("agent", "list")[0]["taint"]

    found = daemon("POST", "files/grep", {"user_id": USER, "query": "NEEDLE."}).json["results"]
    assert found == [{"path": written["path"], "session_id": "active", "snippet": "A Needle."}]
    search = {"user_id": USER, "query": "needle", "include": "*.md"}
    assert len(daemon("POST", "files/grep", search).json["results"]) == 1


def test_archives_go_in_and_out_as_praxs_do(daemon):
    def pulled(path):
        with tarfile.open(fileobj=io.BytesIO(daemon.file("GET", "pull_tar", path).body)) as tar:
            return {member.name: tar.extractfile(member).read() for member in tar}

    assert pulled("active") == {}
    archive = tar_of(**{"a": b"1", "sub/b": b"x" * (2 << 20)})
    assert daemon.file("PUT", "push_tar", "active", archive).json == {"extracted": 2}

    (daemon.folder / "active/link").symlink_to("/etc/hostname")
    assert pulled("active") == {"active/a": b"1", "active/sub/b": b"x" * (2 << 20)}
    assert pulled("") == pulled("active")
    assert daemon.file("GET", "pull_tar", "active/a").status == 400


def test_no_path_leaves_the_workspace(tipstaff, daemon):
    outside = tipstaff.write(tipstaff.root / "outside/secret", "secret")
    tipstaff.write(daemon.folder / "a", "a")
    (daemon.folder / "link").symlink_to(outside.parent)

    for path in ("../../outside/secret", str(outside), "link/secret", "a\0"):
        assert daemon.file("GET", "read", path).status == 400
        assert daemon.file("PUT", "write", path, b"changed").status == 400
    for user in ("", "+", ".", "..", "a/b", "/etc"):
        assert daemon.file("GET", "list", "", user_id=user).status == 400
    escaping = tar_of(**{"fine": b"", "../../outside/secret": b"changed"})
    assert daemon.file("PUT", "push_tar", "", escaping).status == 400
    assert outside.read_text() == "secret" and not (daemon.folder / "fine").exists()


def test_a_body_over_100_mib_is_refused_unread(daemon):
    connection = daemon.listener.connect()
    headers = {"Authorization": f"Bearer {daemon.token}", "Content-Length": (100 << 20) + 1}
    connection.request("PUT", "/v1/files/write?user_id=a&path=b", headers=headers)
    assert connection.getresponse().status == 413


def test_large_bodies_share_a_bound_that_small_ones_pass(daemon):
    def announce():
        client = socket.create_connection(("127.0.0.1", daemon.listener.port), PATIENCE)
        client.sendall(
            f"PUT /v1/files/write HTTP/1.1\r\nAuthorization: Bearer {daemon.token}\r\n"
            f"Expect: 100-continue\r\nContent-Length: {100 << 20}\r\n\r\n".encode()
        )
        return client, int(client.recv(100).split()[1])

    def next_status():
        client, status = announce()
        client.close()
        return status

    first, status = announce()
    with first:
        assert (status, next_status()) == (100, 429)
        assert daemon.file("PUT", "write", "small", b"text").status == 200
        first.close()
        wait_for(lambda: next_status() == 100)


def test_a_write_that_needs_an_answer_waits_for_it(tipstaff, daemon):
    daemon.apply(extra='[[tool]]\nname = "write_file"\nrisk = "high"\n')
    with ThreadPoolExecutor() as pool:
        for answer, status in (("deny", 403), ("approve", 200)):
            writing = pool.submit(daemon.file, "PUT", "write", answer, b"text")
            tipstaff(answer, tipstaff.wait_for_approval()["id"])
            assert writing.result().status == status
    assert [path.name for path in daemon.folder.iterdir()] == ["approve"]


def test_the_recipe_sets_prax_up(tipstaff):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    page = (REPOSITORY / "docs/prax.md").read_text().replace("7460", str(port))
    settings, commands = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]

    tipstaff.settings(settings)
    tipstaff.write("prax.toml", (REPOSITORY / "tools/examples/prax.toml").read_text())
    tipstaff.write(tipstaff.user_home / "prax/workspaces/user/note", "hello\n")
    done = tipstaff.start("sh", "-ec", commands, env={"OPENAI_KEY": "a-made-up-key"}).wait()
    assert done.returncode == 0, done

    text = (tipstaff.workspace / "prax.env").read_text()
    env = dict(line.split("=") for line in text.splitlines())
    listener = Listener(tipstaff)
    assert "a-made-up-key" not in text and listener.port == port
    assert listener.ok("POST", "/taint", env["EGRESS_GATE_TOKEN"], {"tainted": True})
    ask = {"capability": "prax.tool.send_email"}
    asked = listener.ok("POST", "/api/external/approvals", env["TEAMWORK_API_KEY"], ask)
    assert asked["approval_id"] == tipstaff.wait_for_approval()["id"]
    ran = listener.ok(
        "POST", "/v1/shell", env["SANDBOX_DAEMON_TOKEN"], {"command": "cat user/note"}
    )
    assert ran["stdout"] == "hello\n"
    assert "OPENAI_KEY" in listener.own(env["OPENAI_KEY"], "agent/placeholders")["placeholders"]

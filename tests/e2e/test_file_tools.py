"""The file tools, through an independent client of the API."""

import ast
import io
import os
import shutil
import subprocess
import tarfile
import threading
from pathlib import Path

import pytest
from harness import REPOSITORY, Process
from harness.execs import mount as mount_table

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PYCAPNP = CACHE / "tipstaff/pycapnp/bin/python"
NARROW = '[sandbox]\nprivate = [".env", "keys"]\n'

pytestmark = pytest.mark.skipif(
    not PYCAPNP.exists(), reason="no pycapnp: tools/test needs micromamba for it"
)


class Tools:
    """One session's file tools: `tools.read(path="a")`."""

    def __init__(self, process):
        self.process = process

    def __getattr__(self, tool):
        def use(**request):
            self.process.send(repr({tool: request}) + "\n")
            line = self.process.popen.stdout.readline()
            assert line, self.process.wait()
            return ast.literal_eval(line.decode())

        return use


@pytest.fixture
def connect(tipstaff, tmp_path):
    """Gives the tools to a new agent, whose policy mounts the workspace."""
    for schema in (REPOSITORY / "schemas").glob("*.capnp"):
        shutil.copy(schema, tmp_path)
    clients = []

    def make(extra=NARROW, mount="", name="policy.toml", workspace=True):
        mounts = mount_table("workspace", tipstaff.workspace, write=True) if workspace else ""
        policy = tipstaff.policy(extra=mounts + extra, name=name)
        token = tipstaff("agent", "add", f"a{len(clients)}", "--policy", policy).stdout.strip()
        port = tipstaff.json("status")["apiPort"]
        script = Path(__file__).parent / "clients/files.py"
        command = [PYCAPNP, script, tmp_path / "api.capnp", port, mount]
        clients.append(Process(command, env={"TIPSTAFF_TOKEN": token}, stdout=subprocess.PIPE))
        return Tools(clients[-1])

    yield make
    for client in clients:
        client.kill()


def tar_of(*members, mode="w"):
    """Each member is a name and bytes, or a name, a type and a link's target."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode=mode) as tar:
        for name, *rest in members:
            info = tarfile.TarInfo(name)
            if len(rest) == 1:
                info.size, info.mode = len(rest[0]), 0o4755
                tar.addfile(info, io.BytesIO(rest[0]))
            else:
                info.type, info.linkname = rest
                tar.addfile(info)
    return archive.getvalue()


def test_files_are_written_read_edited_listed_and_searched(tipstaff, connect):
    tools = connect()
    tipstaff.write("run.sh", "echo one\r\necho one\r\n").chmod(0o777)

    assert tools.write(path="src/é.bin", content=b"\0\xffone")["count"] == 5
    assert tools.read(path="/workspace/src//é.bin")["content"] == b"\0\xffone"
    part = tools.read(path="run.sh", offset=5, limit=3)
    assert (part["content"], part["count"], part["truncated"]) == (b"one", 20, True)

    assert "2 times" in tools.edit(path="run.sh", oldText=b"one", newText=b"two")["message"]
    assert tools.edit(path="run.sh", oldText=b"one", newText=b"two", all=True)["count"] == 2
    assert (tipstaff.workspace / "run.sh").stat().st_mode & 0o777 == 0o777

    listed = [(entry["path"], entry["kind"]) for entry in tools.list(recursive=True)["entries"]]
    assert listed == [("run.sh", "file"), ("src", "folder"), ("src/é.bin", "file")]
    found = tools.grep(pattern="(ONE|TWO)$", ignoreCase=True, limit=1)
    assert found["matches"] == [{"path": "run.sh", "line": 1, "text": "echo two"}]
    assert (found["truncated"], found["taint"]) == (True, None)
    assert tools.grep(pattern="two", include="*.c")["matches"] == []

    assert tools.grep(pattern="(")["refused"] == "invalid"
    assert tools.read(path="absent")["refused"] == "unknown"
    assert "is a folder" in tools.write(path="src", content=b"")["message"]
    os.mkfifo(tipstaff.workspace / "pipe")
    assert "not a regular file" in tools.read(path="pipe")["message"]
    assert "edit_file" in tipstaff("replay", "timeline").stdout


def test_no_path_or_link_leads_outside(tipstaff, connect):
    tools = connect()
    outside = tipstaff.write(tipstaff.root / "outside/secret", "outside")
    tipstaff.write("inside", "inside")
    links = {"absolute": outside.parent, "relative": "../outside", "fine": "inside"}
    for name, target in links.items():
        (tipstaff.workspace / name).symlink_to(target)

    for path in ("../outside/secret", str(outside), "absolute/secret", "relative/secret"):
        for reply in (
            tools.read(path=path),
            tools.write(path=path, content=b"planted"),
            tools.write(path=path + ".d/new", content=b"planted"),
            tools.edit(path=path, oldText=b"outside", newText=b"planted"),
            tools.list(path=os.path.dirname(path)),
            tools.pack(path=path),
            tools.unpack(path=os.path.dirname(path), archive=tar_of(("secret", b"planted"))),
        ):
            assert reply.get("refused") in ("invalid", "forbidden"), (path, reply)

    assert tools.grep(pattern="outside")["matches"] == []
    assert tools.read(path="fine")["content"] == b"inside"
    assert [(file.name, file.read_text()) for file in outside.parent.iterdir()] == [
        ("secret", "outside")
    ]


def test_a_folder_that_keeps_turning_into_a_link_leads_nowhere_outside(tipstaff, connect):
    tools = connect()
    outside = tipstaff.write(tipstaff.root / "outside/file", "outside")
    folder = tipstaff.write("folder/file", "inside").parent
    link, spot = tipstaff.workspace / "link", tipstaff.workspace / "spot"
    link.symlink_to("../outside")
    done = threading.Event()

    def swap():
        while not done.is_set():
            for each in (folder, link):
                each.rename(spot)
                spot.rename(each)

    swapper = threading.Thread(target=swap)
    swapper.start()
    try:
        replies = [tools.read(path="spot/file") for _ in range(150)]
        for _ in range(50):
            tools.edit(path="spot/file", oldText=b"outside", newText=b"planted")
    finally:
        done.set()
        swapper.join()

    assert {reply.get("content") for reply in replies} <= {b"inside", None}
    assert outside.read_text() == "outside"


def test_what_a_sandbox_cannot_write_the_tools_cannot(tipstaff, connect):
    tipstaff.start("git", "init", "-q").wait()
    tipstaff.write(tipstaff.root / "docs/guide", "guide")
    docs = f'[[mount]]\nname = "docs"\npath = "{tipstaff.root}/docs"\n'
    tools = connect(name="workspace/policy.toml")
    (tipstaff.workspace / "hooks").symlink_to(".git/hooks")

    for path in ("policy.toml", ".git/config", ".git/hooks/pre-commit", "hooks/pre-push"):
        assert tools.write(path=path, content=b"planted")["refused"] == "forbidden", path
    whole = tools.pack()["content"]
    assert "refused" not in tools.unpack(archive=whole)

    read_only = connect(extra=docs, mount="docs")
    assert read_only.read(path="guide")["content"] == b"guide"
    assert "read-only" in read_only.write(path="guide", content=b"")["message"]
    assert connect(mount="docs").list()["refused"] == "unknown"


def test_a_mount_that_has_been_replaced_by_a_link_is_refused(tipstaff, connect):
    outside = tipstaff.write(tipstaff.root / "outside/secret", "outside")
    (tipstaff.workspace / "docs").symlink_to(outside.parent)
    (tipstaff.root / "shortcut").symlink_to(tipstaff.workspace / "docs")
    (tipstaff.root / "fine").symlink_to(outside.parent)

    def read(path):
        return connect(extra=mount_table("docs", path), mount="docs").read(path="secret")

    for path in (tipstaff.workspace / "docs", tipstaff.root / "shortcut"):
        assert "a link that a sandbox can change" in read(path)["message"]
    assert read(tipstaff.root / "fine")["content"] == b"outside"


def test_a_mount_that_no_sandbox_is_given_is_refused(tipstaff, connect):
    for table in (
        mount_table("docs", tipstaff.home / "keys"),
        mount_table("docs", "/proc/self"),
        mount_table("docs", "~", write=True),
    ):
        assert connect(extra=table, mount="docs").list()["refused"] == "forbidden", table


def test_what_is_shared_read_only_inside_the_workspace_is_not_written(tipstaff, connect):
    tipstaff.write("docs/guide", "guide")
    tipstaff.write("vendor/library", "library")
    docs = mount_table("docs", tipstaff.workspace / "docs")
    tools = connect(extra=docs + '[sandbox]\nread = ["vendor"]\n')

    for path in ("docs/guide", "vendor/library"):
        assert "read-only" in tools.write(path=path, content=b"planted")["message"]
    assert tools.write(path="docs.txt", content=b"fine")["count"] == 4


def test_narrowing_the_workspace_does_not_make_another_mount_public(tipstaff, connect):
    diary = tipstaff.write(tipstaff.root / "user/diary", "dear")
    tools = connect(extra=mount_table("user", diary.parent) + NARROW, mount="user", workspace=False)

    assert tools.read(path="diary")["taint"] == "read diary"


def test_tipstaffs_own_folder_is_invisible(tipstaff, connect):
    tipstaff.home = tipstaff.workspace / "state"
    tipstaff.env["TIPSTAFF_HOME"] = str(tipstaff.home)
    tools = connect()

    assert tools.read(path="state/keys/person.key")["refused"] == "forbidden"
    assert tools.write(path="state/settings.toml", content=b"")["refused"] == "forbidden"
    assert tools.list(recursive=True)["entries"] == []
    assert tools.pack()["count"] == 0


def test_a_tree_survives_tar_out_and_in(tipstaff, connect):
    tools = connect()
    members = [("bin/é", b"tool"), ("soft", tarfile.SYMTYPE, "bin/é")]
    archive = tar_of(*members, ("hard", tarfile.LNKTYPE, "bin/é"), mode="w:gz")

    assert tools.unpack(path="one", archive=archive)["count"] == 3
    packed = tools.pack(path="one")["content"]
    tools.unpack(path="two", archive=packed)

    with tarfile.open(fileobj=io.BytesIO(packed)) as tar:
        assert tar.getnames() == ["bin", "bin/é", "hard", "soft"]
    two = tipstaff.workspace / "two"
    assert (two / "soft").read_bytes() == (two / "hard").read_bytes() == b"tool"
    assert (two / "bin/é").stat().st_mode & 0o7777 == 0o755


def test_one_bad_member_and_nothing_is_unpacked(tipstaff, connect):
    tools = connect()

    for bad in (
        [("../escape", b"")],
        [(str(tipstaff.root / "escape"), b"")],
        [("up", tarfile.SYMTYPE, "../..")],
        [("here", tarfile.SYMTYPE, "."), ("here/file", b"")],
        [("copy", tarfile.LNKTYPE, ".env")],
        [("device", tarfile.CHRTYPE, "")],
    ):
        assert tools.unpack(archive=tar_of(("a", b"fine"), *bad))["refused"] == "invalid", bad
    for damaged in (b"not a tar archive" * 100, tar_of(("a", b"x" * 5000))[:2000]):
        assert "not a sound tar" in tools.unpack(archive=damaged)["message"]

    assert list(tipstaff.workspace.iterdir()) == []


@pytest.mark.parametrize(
    ("tool", "request_", "cause"),
    [
        ("read", {"path": "hard"}, "read .env"),
        ("grep", {"pattern": "absent", "include": "id"}, "read keys/id"),
        ("edit", {"path": ".env", "oldText": b"guess", "newText": b""}, "read .env"),
        ("pack", {}, "read .env"),
    ],
)
def test_a_private_file_taints_before_it_is_told_of(tipstaff, connect, tool, request_, cause):
    os.link(tipstaff.write(".env", "KEY=1"), tipstaff.workspace / "hard")
    tipstaff.write("keys/id", "key")
    tools = connect()

    assert tools.list(recursive=True)["taint"] is None
    assert getattr(tools, tool)(**request_)["taint"] == cause


def test_a_workspace_is_private_as_a_whole_unless_narrowed(tipstaff, connect):
    tipstaff.write("readme", "text")

    assert connect(extra="").read(path="readme")["taint"] == "read readme"


def test_what_a_tainted_session_writes_taints_the_next(tipstaff, connect):
    tipstaff.write(".env", "KEY=1")
    first, second = connect(), connect()

    first.write(path="early", content=b"")
    first.write(path="late", content=first.read(path=".env")["content"])

    assert second.read(path="early")["taint"] is None
    assert second.read(path="late")["taint"] == "read late, which was written while tainted"


def test_the_gate_judges_each_use_and_an_approval_covers_one(tipstaff, connect):
    tools = connect(extra='[[tool]]\nname = "write_file"\nrisk = "high"\n')

    asked = tools.write(path="plan", content=b"shown")["verdict"]
    assert asked["outcome"] == "ask"
    tipstaff("approve", asked["approval"])

    assert tools.write(path="plan", content=b"other")["verdict"]["outcome"] == "ask"
    assert not (tipstaff.workspace / "plan").exists()
    assert tools.write(path="plan", content=b"shown")["verdict"]["outcome"] == "allow"
    assert tools.write(path="plan", content=b"shown")["verdict"]["outcome"] == "ask"
    assert (tipstaff.workspace / "plan").read_bytes() == b"shown"


def test_a_sandboxs_own_folder_has_the_tools_too(tipstaff, connect):
    tools = connect(mount="sandbox")

    tools.write(path="/workspace/scratch/note", content=b"kept")

    assert tools.read(path="note")["content"] == b"kept"
    assert not list(tipstaff.workspace.rglob("note"))

"""Fixtures for black-box tests of the built programs. Their classes are in e2e/harness/."""

import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import REPOSITORY, Authority, Origin, Tipstaff  # noqa: E402
from harness.engine import Engine, Unavailable  # noqa: E402
from harness.load import LoadedDaemon  # noqa: E402
from harness.process import end_programs_in  # noqa: E402
from harness.tcp import TcpServer  # noqa: E402
from harness.user import NOBODY  # noqa: E402

# A run in the background ignores these, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(scope="session")
def scratch():
    """A folder that every user can enter, which pytest's own temporary folders are not."""
    folder = Path(tempfile.mkdtemp(prefix="tipstaff-test-"))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def programs(scratch):
    """A copy of the programs, which an unprivileged user can run and a rebuild cannot change."""
    built = Path(os.environ.get("TIPSTAFF_PROGRAMS", REPOSITORY / "build" / "tools"))
    assert (built / "tipstaff").is_file(), f"no programs in {built}: run tools/test"

    copy = scratch / "bin"
    copy.mkdir()
    copy.chmod(0o755)
    for program in [*built.glob("tipstaff*"), built / "bench-engine-exec"]:
        if program.is_file() and os.access(program, os.X_OK):
            shutil.copyfile(program, copy / program.name)
            (copy / program.name).chmod(0o755)
    yield copy
    # A sandbox that outlives its killed gateway starts the daemon again, to record its end.
    end_programs_in(copy)


@pytest.fixture(scope="session")
def authority(scratch):
    return Authority(scratch / "authority")


@pytest.fixture(scope="session")
def engine():
    """A real Docker engine of the tests' own. CI fails where others would skip."""
    try:
        started = Engine(Path(tempfile.mkdtemp(prefix="tipstaff-engine-")), NOBODY)
    except Unavailable as cause:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no Docker engine: {cause}")
    yield started
    started.close()


@pytest.fixture
def make_tipstaff(programs, scratch):
    """Makes users, each with a home of their own. Their logs must verify at the end."""
    made = []

    def make(**options):
        made.append(Tipstaff(programs, Path(tempfile.mkdtemp(dir=scratch)), **options))
        return made[-1]

    yield make
    for tipstaff in made:
        tipstaff.end_processes()
    for tipstaff in made:
        tipstaff.verify()
        shutil.rmtree(tipstaff.root, ignore_errors=True)


@pytest.fixture
def tipstaff(make_tipstaff):
    return make_tipstaff()


@pytest.fixture
def make_origin(authority):
    """Makes loopback servers: make_origin("api.test", secure=False)."""
    made = []

    def make(host="api.test", secure=True):
        made.append(Origin(host, authority if secure else None))
        return made[-1]

    yield make
    for origin in made:
        origin.close()


@pytest.fixture
def origin(make_origin):
    """https://api.test"""
    return make_origin()


@pytest.fixture
def plain_origin(make_origin):
    """http://plain.test"""
    return make_origin("plain.test", secure=False)


@pytest.fixture
def make_tcp_server():
    """Makes loopback servers from a function of a connection."""
    made = []

    def make(serve, **options):
        made.append(TcpServer(serve, **options))
        return made[-1]

    yield make
    for server in made:
        server.close()


@pytest.fixture
def make_daemon(tipstaff, plain_origin, tmp_path):
    """Starts the daemon with these limits, to be put under load."""
    made = []

    def make(**options):
        made.append(LoadedDaemon(tipstaff, plain_origin, tmp_path, **options))
        return made[-1]

    yield make
    for daemon in made:
        daemon.close()

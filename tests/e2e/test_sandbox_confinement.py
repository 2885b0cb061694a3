"""What a sandboxed process inherits, and what the kernel refuses it."""

import errno
import os
import platform

import pytest

REPORT_ERRNO = """
import ctypes, fcntl, os, socket, termios
libc = ctypes.CDLL(None, use_errno=True)
def call(*words):
    if libc.syscall(*map(ctypes.c_long, words)) < 0:
        raise OSError(ctypes.get_errno(), "")
for attempt in {attempts!r}:
    try:
        eval(attempt)
        print(0)
    except OSError as error:
        print(error.errno)
"""


def errors_of(tipstaff, attempts):
    ran = tipstaff.run("python3", "-c", REPORT_ERRNO.format(attempts=list(attempts)))
    return dict(zip(attempts, map(int, ran.stdout.split()), strict=True))


@pytest.fixture
def root(make_tipstaff):
    if os.getuid() != 0:
        pytest.skip("needs to be run by root")
    user = make_tipstaff()
    user.uid = user.gid = 0
    user.own(user.root)
    return user


def test_a_direct_connection_fails(tipstaff, plain_origin):
    url = f"http://127.0.0.1:{plain_origin.port}/"
    assert tipstaff.start("curl", "-s", url).wait().stdout == "hello\n"

    tipstaff.run("curl", "--noproxy", "*", url, status=7)

    assert plain_origin.connections == 1


def test_loopback_is_the_only_interface(tipstaff):
    ran = tipstaff.run("python3", "-c", "import socket; print(socket.if_nameindex())")

    assert ran.stdout == "[(1, 'lo')]\n"


def test_the_environment_is_clean_in_every_process(tipstaff):
    policy = tipstaff.policy(extra='[sandbox]\nenv = ["EDITOR"]\n')
    script = "env; cat /proc/*/environ /proc/*/cmdline; true"

    ran = tipstaff.run("sh", "-c", script, policy=policy, env={"KEY": "hunter2", "EDITOR": "ed"})

    assert "EDITOR=ed" in ran.stdout
    assert "hunter2" not in ran.stdout
    assert "TIPSTAFF_HOME" not in ran.stdout


def test_no_descriptor_leaks_in(tipstaff):
    with tipstaff.write(tipstaff.user_home / "secret", "").open() as secret:
        ran = tipstaff.run("sh", "-c", "ls /proc/$$/fd", pass_fds=[secret.fileno()])

    assert ran.stdout.split() == ["0", "1", "2"]


def test_the_first_process_cannot_be_entered_or_killed(tipstaff):
    script = "kill -9 1; kill -STOP 1; readlink /proc/1/fd/3 || echo closed; echo /proc/[0-9]*"

    assert tipstaff.run("sh", "-c", script).stdout == "closed\n/proc/1 /proc/2\n"


@pytest.mark.parametrize("who", ["tipstaff", "root"])
def test_a_command_has_no_capabilities_and_default_signals(request, who):
    user = request.getfixturevalue(who)

    lines = user.run("cat", "/proc/self/status").stdout.splitlines()

    status = {name: value.strip() for name, value in (line.split(":", 1) for line in lines)}
    for name in ("CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb", "SigBlk"):
        assert int(status[name], 16) == 0, name
    assert int(status["SigIgn"], 16) & 0x7FFFFFFF == 0
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
    assert status["Uid"].split()[0] == str(user.uid)


def test_root_cannot_use_its_ownership_of_the_hosts_files(root):
    script = """
        head -c4 /etc/shadow
        test -w /proc/sys/kernel/core_pattern && echo sysctl
        grep ' /dev/null ' /proc/self/mountinfo | cut -d' ' -f6 | grep ^rw
        echo > /dev/null && touch file
    """

    assert root.run("sh", "-c", script).stdout == ""


def test_seccomp_refuses_other_socket_families_and_typing_into_terminals(tipstaff):
    expected = {
        "socket.socket(socket.AF_VSOCK)": errno.EAFNOSUPPORT,
        "socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET)": errno.EAFNOSUPPORT,
        "socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 15)": errno.EAFNOSUPPORT,
        "socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 0)": 0,
        "socket.socketpair()": 0,
        # Input is a pipe, so an ioctl that got past the filter would give ENOTTY.
        "fcntl.ioctl(0, termios.TIOCSTI, b'x')": errno.EPERM,
        "fcntl.ioctl(0, termios.TIOCLINUX, b'x')": errno.EPERM,
    }

    assert errors_of(tipstaff, expected) == expected


@pytest.mark.skipif(platform.machine() != "x86_64", reason="uses x86-64's system call numbers")
def test_seccomp_refuses_namespaces_keyrings_io_uring_and_bpf(tipstaff):
    # The arguments are invalid, so a call that got past the filter would fail in another way.
    expected = {
        "call(272, 0x10000001)  # unshare": errno.EPERM,
        "call(56, 0x10000200, 0, 0, 0, 0)  # clone": errno.EPERM,
        "call(435, 0, 0)  # clone3": errno.ENOSYS,
        "call(308, -1, 0)  # setns": errno.EPERM,
        "call(250, -1)  # keyctl": errno.EPERM,
        "call(248, 0, 0, 0, 0, 0)  # add_key": errno.EPERM,
        "call(425, 0, 0)  # io_uring_setup": errno.ENOSYS,
        "call(321, -1, 0, 0)  # bpf": errno.EPERM,
        "call(298, 0, 0, 0, 0, -1)  # perf_event_open": errno.EPERM,
        "call(16, 0, 1 << 32 | termios.TIOCSTI, 0)  # ioctl": errno.EPERM,
    }

    assert errors_of(tipstaff, expected) == expected


@pytest.mark.parametrize("kind", ["user", "net", "pid"])
def test_nothing_runs_where_namespaces_are_blocked(tipstaff, kind):
    # The limit is that of a namespace made for this test, and leaves the host's alone.
    script = f"echo 0 > /proc/sys/user/max_{kind}_namespaces && exec tipstaff run -- touch ran"

    ran = tipstaff.start("unshare", "--map-root-user", "sh", "-c", script).wait()

    assert ran.returncode == 125, ran
    assert f"sudo sysctl -w user.max_{kind}_namespaces=" in ran.stderr
    assert not (tipstaff.workspace / "ran").exists()

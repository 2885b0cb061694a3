"""How the daemon starts, stops and is set up."""

import os
import signal
import socket
import stat
from pathlib import Path

import pytest
from harness import wait_for


def starts(tipstaff):
    return (tipstaff.home / "daemon.out").read_text().count(" started as pid ")


def test_the_daemon_starts_on_first_use_and_stays(tipstaff):
    first = tipstaff.json("status")

    assert first["running"]
    assert first["pid"] == tipstaff.daemon_pid() == tipstaff.json("status")["pid"]
    assert f"pid {first['pid']}" in tipstaff("status").stdout


def test_racing_clients_start_one_daemon(tipstaff):
    clients = [tipstaff.spawn("status", "--json") for _ in range(8)]

    for client in clients:
        assert client.wait().returncode == 0, client
        assert f'"pid":{tipstaff.daemon_pid()},' in client.stdout
    assert starts(tipstaff) == 1


def test_the_daemon_keeps_nothing_of_the_client_that_started_it(tipstaff):
    ours, theirs = os.pipe()
    client = tipstaff.spawn("status", pass_fds=[theirs], stdout=theirs, stderr=theirs)
    os.close(theirs)
    assert client.wait().returncode == 0

    os.set_blocking(ours, False)
    assert b"running" in os.read(ours, 65536)
    assert os.read(ours, 1) == b"", "somebody still holds the pipe"
    os.close(ours)
    assert os.getsid(tipstaff.daemon_pid()) not in (client.pid, os.getsid(0))


def test_a_process_of_the_same_user_cannot_look_into_the_daemon(tipstaff):
    pid = tipstaff.json("status")["pid"]

    reader = tipstaff.start("cat", f"/proc/{pid}/environ").wait()

    assert "Permission denied" in reader.stderr


def test_the_daemon_raises_its_descriptor_limit(tipstaff):
    tipstaff.start("sh", "-c", "ulimit -Sn 100 && tipstaff status").wait()

    limits = Path(f"/proc/{tipstaff.daemon_pid()}/limits").read_text().splitlines()
    soft, hard = next(line for line in limits if "open files" in line).split()[3:5]
    assert soft == hard


def test_a_home_too_long_for_a_socket_address_works(make_tipstaff):
    tipstaff = make_tipstaff(home="long-" * 40)

    assert tipstaff.approvals() == []
    assert stat.S_ISSOCK((tipstaff.home / "api.sock").stat().st_mode)


def test_a_relative_home_is_relative_to_the_client(tipstaff):
    status = tipstaff.json("status", env={"TIPSTAFF_HOME": "../state"})

    assert status["pid"] == tipstaff.daemon_pid()


def test_homes_run_side_by_side_on_free_ports(make_tipstaff):
    one, other = (make_tipstaff().json("status") for _ in range(2))

    assert one["pid"] != other["pid"]
    assert one["apiPort"] != other["apiPort"]


def test_the_api_listens_on_loopback_only(tipstaff):
    port = tipstaff.json("status")["apiPort"]

    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")]
    assert listening == [f"0100007F:{port:04X}"]


def test_garbage_on_the_api_port_does_the_daemon_no_harm(tipstaff):
    status = tipstaff.json("status")

    for garbage in (b"GET / HTTP/1.1\r\n\r\n", b"\xff" * 64, b"\0" * 64, b"\0"):
        with socket.create_connection(("127.0.0.1", status["apiPort"])) as client:
            client.sendall(garbage)

    assert tipstaff.json("status")["pid"] == status["pid"]


def test_a_second_daemon_is_refused(tipstaff):
    pid = tipstaff.json("status")["pid"]

    second = tipstaff.start("tipstaffd").wait()

    assert second.returncode == 1
    assert f"(pid {pid}) already runs" in second.stderr
    assert tipstaff.json("status")["pid"] == pid


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_daemon_in_the_foreground_stops_cleanly_on_a_signal(tipstaff, number):
    daemon = tipstaff.start("tipstaffd")
    daemon.wait_for_output("started as pid")
    assert tipstaff.json("status")["pid"] == daemon.pid

    daemon.signal(number)

    assert daemon.wait().returncode == 0
    assert not (tipstaff.home / "api.sock").exists()


def test_stop_waits_for_the_daemon_and_status_does_not_undo_it(tipstaff):
    tipstaff("status")

    assert "Stopped" in tipstaff("stop").stdout

    assert tipstaff.daemon_pid() is None
    assert "stopped" in tipstaff("status").stdout
    assert tipstaff.json("status")["pid"] is None
    assert tipstaff.daemon_pid() is None


def test_stop_without_a_daemon_starts_none(tipstaff):
    assert "not running" in tipstaff("stop").stdout
    assert not tipstaff.home.exists()


def test_the_next_command_replaces_a_killed_daemon(tipstaff):
    killed = tipstaff.json("status")["pid"]
    tipstaff.kill_daemon()

    assert tipstaff.json("status")["pid"] not in (killed, None)


def test_the_home_and_the_person_key_are_private(tipstaff):
    tipstaff("status")

    assert stat.S_IMODE(tipstaff.home.stat().st_mode) == 0o700
    assert stat.S_IMODE((tipstaff.home / "keys/person.key").stat().st_mode) == 0o600


def test_a_person_key_that_others_can_read_is_refused(tipstaff):
    tipstaff("status")
    tipstaff("stop")
    (tipstaff.home / "keys/person.key").chmod(0o644)

    assert "person.key is open to other users" in tipstaff("approvals", status=1).stderr


@pytest.mark.parametrize(
    ("token", "complaint"), [("mistyped", "the token is not valid"), ("", "is set but empty")]
)
def test_a_bad_token_never_falls_back_to_the_person_key(tipstaff, token, complaint):
    refused = tipstaff("approvals", env={"TIPSTAFF_TOKEN": token}, status=1)

    assert complaint in refused.stderr


@pytest.mark.parametrize(
    ("settings", "complaints"),
    [
        ('\ndurabilty = "strict"', ["settings.toml:2:", "durabilty", "durability"]),
        ('durability = "lax"', ["settings.toml:1:", "strict"]),
        ("[limits]\nconnections = 0", ["settings.toml:2:", "connections"]),
        ("[ports]\napi = 70000", ["settings.toml:2:", "65535"]),
        ("[ports]\napi = 7450\nproxy = 7450", ["settings.toml:3:", "api and proxy cannot share"]),
        ("[ports", ["settings.toml:1:"]),
    ],
)
def test_bad_settings_stop_the_start_with_line_and_cause(tipstaff, settings, complaints):
    tipstaff.settings(settings)

    refused = tipstaff("approvals", status=1)

    for complaint in complaints:
        assert complaint in refused.stderr
    wait_for(lambda: tipstaff.daemon_pid() is None)


def test_a_chosen_port_is_used_and_a_taken_one_is_named(tipstaff):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        tipstaff.settings(f"[ports]\napi = {port}")
        refused = tipstaff("approvals", status=1)
    assert f"127.0.0.1:{port}: Address already in use" in refused.stderr

    tipstaff("approvals")
    assert tipstaff.json("status")["apiPort"] == port

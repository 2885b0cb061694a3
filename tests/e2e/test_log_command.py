"""`tipstaff log`, and what the daemon leaves in the log."""

import json

from harness import rule, wait_for


def test_the_log_is_json_lines_without_gaps(tipstaff, origin):
    policy = tipstaff.policy(origin, rules=[rule(origin, "allow")])
    tipstaff.run("curl", "-sS", origin.url("/page[1-150]"), policy=policy)

    records = tipstaff.log()

    assert len(records) > 300
    assert [record["seq"] for record in records] == list(range(1, len(records) + 1))
    assert f"GET {origin.url('/page150')}" in tipstaff("log").stdout


def test_an_empty_log_prints_nothing(tipstaff):
    assert tipstaff("log").stdout == ""


def test_last_prints_the_end_of_the_log(tipstaff):
    tipstaff.run("true")
    everything = tipstaff("log").stdout.splitlines()

    assert tipstaff("log", "-n", "2").stdout.splitlines() == everything[-2:]
    assert tipstaff("log", "-n", "9999").stdout.splitlines() == everything


def test_a_follower_misses_nothing_across_a_restart(tipstaff):
    follower = tipstaff.spawn("log", "--follow", "--json")
    tipstaff.run("echo", "before")
    follower.wait_for_output("before")

    tipstaff.kill_daemon()
    tipstaff.run("echo", "after")

    follower.wait_for_output("after")
    whole = tipstaff("log", "--json").stdout
    wait_for(lambda: follower.stdout.startswith(whole), "the follower to catch up")


def test_a_closed_pipe_ends_the_log_quietly(tipstaff):
    tipstaff.run("true")

    reader = tipstaff.start("sh", "-c", "tipstaff log --json | head -1").wait()

    assert json.loads(reader.stdout)["seq"] == 1
    assert reader.stderr == ""


def test_no_token_or_key_is_recorded(tipstaff):
    tipstaff.run("true")
    tipstaff("stop")

    for file in [*(tipstaff.home / "log").rglob("*"), tipstaff.home / "daemon.out"]:
        assert file.is_dir() or b"tipstaff_" not in file.read_bytes(), file
    assert "tipstaff_" not in tipstaff("log", "--json").stdout


def test_a_lost_launcher_detaches_its_command(tipstaff):
    command = tipstaff.spawn_run("sh", "-c", "echo ready; read never")
    command.wait_for_output("ready")

    command.kill()

    wait_for(lambda: '"detached"' in tipstaff("log", "--json").stdout, "the detachment")


def test_a_policy_is_recorded_once_however_often_it_is_used(tipstaff):
    policy = tipstaff.policy()
    for _ in range(2):
        tipstaff.run("true", policy=policy)

    assert tipstaff("log", "--json").stdout.count('"recordPolicy"') == 1


def test_strict_durability_serves_traffic(tipstaff, origin):
    tipstaff.settings('durability = "strict"')
    policy = tipstaff.policy(origin, default="allow")

    assert tipstaff.run("curl", "-sS", origin.url(), policy=policy).stdout == "hello\n"

"""The metrics and the health route."""

import os
import re
import socket
from pathlib import Path

import pytest
from harness import PATIENCE, REPOSITORY, rule, wait_for
from harness.disk import fill, small_home
from harness.monitor import Monitor
from harness.secrets import VALUE, set_secret
from harness.traffic import curl


def test_only_an_auditor_reads_metrics_and_anybody_the_health(tipstaff):
    monitor = Monitor(tipstaff)
    agent = tipstaff.json("agent", "add", "helper")["token"]
    person = (tipstaff.home / "keys/person.key").read_text().strip()

    assert monitor.get("/healthz") == (200, "ok\n")
    for token, status in ((None, 401), ("mistyped", 401), (person, 401), (agent, 403)):
        assert monitor.get("/metrics", token)[0] == status
    assert monitor.get("/metrics", monitor.token, "POST")[0] == 405
    assert monitor.get("/", monitor.token)[0] == 404
    assert monitor.scrape()["healthy"] == 1

    tipstaff("token", "auditor", "prometheus", "--revoke")
    assert monitor.get("/metrics", monitor.token)[0] == 401


def test_the_figures_follow_what_an_agent_does_and_hold_none_of_its_words(tipstaff, plain_origin):
    monitor = Monitor(tipstaff, "[limits]\npending_questions = 1\nhttp_head = 2048\n")
    set_secret(tipstaff)
    rules = [rule(plain_origin, action, paths=[f"/{action}"]) for action in ("allow", "deny")]
    script = f"""
        cd /tmp; base={plain_origin.url("")}
        curl -s -d 12345 $base/allow/unguessable; curl -s $base/deny/unguessable
        curl -s -H "Long: {"x" * 3000}" $base/allow
        curl -s $base/first & read line; curl -s $base/second; echo refused-second; wait
    """
    policy = tipstaff.policy(plain_origin, rules=rules)
    running = tipstaff.spawn_run(
        "sh", "-c", script, policy=policy, flags=["--agent", "unguessable"]
    )

    question = tipstaff.wait_for_approval()
    waiting = ("pending_questions attended", "held_requests", "proxy_connections", "execs")
    monitor.wait_for(dict.fromkeys([*waiting, "sessions", "agents", "taint_leases"], 1))
    running.send("\n")
    running.wait_for_output("refused-second")
    tipstaff("approve", question["id"])
    assert running.wait().returncode == 0

    monitor.wait_for(dict.fromkeys([*waiting, "sessions", "log_sync_lag_seconds"], 0))
    counted = {
        name: value for name, value in monitor.scrape().items() if "_total " in name and value
    }
    assert counted.pop("proxy_bytes_total received") > 0
    assert counted == {
        # The command, the request that a rule allows, and the one that was approved.
        "verdicts_total allow": 3,
        "verdicts_total ask": 1,
        "verdicts_total deny": 3,
        "denials_total denyRule": 1,
        "denials_total malformed": 1,
        "denials_total overLimit": 1,
        "limit_refusals_total limits.http_head": 1,
        "limit_refusals_total limits.pending_questions": 1,
        "execs_ended_total exited": 1,
        "proxy_bytes_total sent": 5,
    }

    text = monitor.text()
    assert not [word for word in ("unguessable", plain_origin.host, VALUE) if word in text]


def test_the_figures_of_the_log_and_the_process_agree_with_other_sources(tipstaff):
    monitor = Monitor(tipstaff)
    status, figures = tipstaff.json("status"), monitor.scrape()
    process = Path(f"/proc/{status['pid']}")
    files = [path for path in (tipstaff.home / "log").rglob("*") if path.is_file()]

    assert figures["records_total"] == status["records"] > 0
    assert figures[f"build_info {status['version']}"] == 1
    assert figures["log_bytes"] == pytest.approx(sum(f.stat().st_size for f in files), rel=0.1)
    assert figures["log_sync_seconds_bucket +Inf"] == figures["log_sync_seconds_count"] >= 1
    assert 0 < figures["log_sync_seconds_sum"] < PATIENCE

    resident = int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]) * 1024
    assert figures["process_resident_memory_bytes"] == pytest.approx(resident, rel=0.2)
    assert figures["process_threads"] == pytest.approx(len(os.listdir(process / "task")), abs=2)
    assert figures["process_max_fds"] > figures["process_open_fds"] > 3


def test_the_manual_lists_exactly_the_metrics_that_there_are(tipstaff):
    served = re.findall(r"^# TYPE (\w+)", Monitor(tipstaff).text(), re.MULTILINE)
    manual = (REPOSITORY / "docs/monitoring.md").read_text()
    assert set(served) == set(re.findall(r"`((?:tipstaff|process)_\w+)`", manual))


def test_no_policy_lets_a_sandbox_reach_the_listener(tipstaff):
    monitor = Monitor(tipstaff)
    policy = tipstaff.policy(default="allow", allow_private=[f"127.0.0.1:{monitor.port}"])
    url = f"http://127.0.0.1:{monitor.port}/healthz"

    ran = tipstaff.run(*curl("--noproxy", "", "--proxy", "127.0.0.1:3128", url), policy=policy)
    assert "own listeners" in ran.stdout


def test_a_port_that_cannot_be_used_keeps_the_daemon_from_starting(tipstaff):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port, cause in ((0, "65535"), (taken.getsockname()[1], "in use")):
            tipstaff.settings(f"[ports]\nmetrics = {port}\n")
            error = tipstaff("agent", "list", status=1).stderr
            assert "metrics" in error and cause in error


def test_a_full_disk_shows_in_the_health_and_the_metrics_until_there_is_room(tipstaff):
    with small_home(tipstaff) as home:
        monitor = Monitor(tipstaff)
        policy = tipstaff.write("policy.toml", "# padding\n" * 100_000)
        ballast = []

        def is_refusing():
            ballast.append(home / f"ballast-{len(ballast)}")
            fill(ballast[-1])
            tipstaff("agent", "add", ballast[-1].name, "--policy", policy, status=None)
            figures = monitor.scrape()
            return (
                figures["healthy"] == 0
                and "sessions" not in figures
                and (
                    monitor.get("/healthz")
                    == (503, "the log cannot be written: No space left on device\n")
                )
            )

        wait_for(is_refusing, "the log to run out of room", 120)
        for each in ballast:
            each.unlink()
        wait_for(lambda: monitor.get("/healthz") == (200, "ok\n"), "the log to recover")

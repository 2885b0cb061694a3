#!/usr/bin/env python3
"""Measures the memory, CPU and wake-ups of an idle daemon, when new and after some use."""

import sys
import time
from pathlib import Path

import calling
from measuring import Daemon, Report, cpu_seconds, daemon, megabytes, option_parser

SETTLING_SECONDS = 3
WATCHED_SECONDS = 5
COMMANDS = 20
CALLING_SECONDS = 3


def wake_ups(pid: int) -> int:
    """How often its threads have gone back to sleep."""
    statuses = [task.read_text() for task in Path(f"/proc/{pid}/task").glob("*/status")]
    lines = [line for status in statuses for line in status.splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("voluntary_ctxt"))


def watch(report: Report, name: str, pid: int) -> None:
    time.sleep(SETTLING_SECONDS)
    cpu, woken = cpu_seconds(pid), wake_ups(pid)
    time.sleep(WATCHED_SECONDS)
    cpu, woken = cpu_seconds(pid) - cpu, wake_ups(pid) - woken

    report.at_most(60, f"{name}: resident memory", megabytes(pid), "MB")
    report.at_most(0.01, f"{name}: CPU", cpu / WATCHED_SECONDS * 100, "% of a core")
    report.figure(f"{name}: wake-ups in {WATCHED_SECONDS} s", woken, "")


def use(running: Daemon) -> None:
    token = running.add_agent("bench", calling.POLICY)
    for _ in range(COMMANDS):
        running.call("run", "--", "true")
    calling.rates(running, token, 32, CALLING_SECONDS, "ask")
    calling.park(running, [token], 100)
    running.call("approvals")


def main() -> int:
    options = option_parser(__doc__).parse_args()
    report = Report(options.json)
    with daemon(options.programs) as running:
        watch(report, "new", running.pid)
        use(running)
        watch(report, "after use", running.pid)
    return report.status


if __name__ == "__main__":
    sys.exit(main())

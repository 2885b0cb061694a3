#!/usr/bin/env python3
"""Keeps a daemon under a steady mixed load, and checks that nothing grows and nothing is lost.

The first third of the time warms up. The last third is then compared with the second.
"""

import argparse
import functools
import http.client
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import astuple, dataclass
from statistics import median

import peers
import soak_mix
from measuring import Daemon, Report, cpu_seconds, daemon, megabytes, option_parser
from soak_ledger import Ledger
from soak_mix import Client, Mix

SETTINGS = """
[http]

[ports]
metrics = {metrics_port}

[retention]
max_age = "1m"
"""

MEMORY_SLACK = 1.05
DESCRIPTOR_SLACK = 4
THREAD_SLACK = 1
# RocksDB keeps the log's tables open, up to this many. They are not counted.
MOST_OPEN_TABLES = 118
AT_REST = ("proxy_connections", "sessions", "execs", "held_requests", "pending_questions")

Metrics = Callable[[], dict[str, float]]


@dataclass(frozen=True)
class Sample:
    megabytes: float
    descriptors: float
    threads: float


def sample_of(served: Daemon, metrics: Metrics) -> Sample:
    """Only root can list the daemon's descriptors, so their number comes from its metrics."""
    sums = metrics()
    soak_mix.expect(sums["healthy"], 1)
    tables = min(len(list((served.home / "log/db").glob("*.sst"))), MOST_OPEN_TABLES)
    threads = len(os.listdir(f"/proc/{served.pid}/task"))
    return Sample(megabytes(served.pid), sums["process_open_fds"] - tables, threads)


def summary(samples: list[Sample]) -> Sample:
    """Work under way holds descriptors and threads for a moment. A leak raises their floor."""
    return Sample(
        median(each.megabytes for each in samples),
        int(min(each.descriptors for each in samples)),
        min(each.threads for each in samples),
    )


def scrape(port: int, token: str) -> dict[str, float]:
    """Each family's sum."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {token}"})
        lines = connection.getresponse().read().decode().splitlines()

    sums: dict[str, float] = {}
    for series, value in (line.split() for line in lines if not line.startswith("#")):
        family = series.partition("{")[0].removeprefix("tipstaff_")
        sums[family] = sums.get(family, 0) + float(value)
    return sums


class Crowd:
    """Clients at their pace, until `stop`."""

    def __init__(self, clients: list[Client], ledger: Ledger) -> None:
        self._ledger = ledger
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=(client,), daemon=True)
            for client in clients
            for _ in range(client.copies)
        ]
        for thread in self._threads:
            thread.start()

    def _repeat(self, client: Client) -> None:
        due = time.monotonic()
        while not self._stopping.wait(due - time.monotonic()):
            due = time.monotonic() + client.seconds
            try:
                client.act()
            except (Exception, SystemExit) as error:
                self._ledger.surprises.append(f"{client.act.__name__}: {error!r}")

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()


def wait_until(condition: Callable[[], bool]) -> None:
    """What is still amiss afterwards shows in the report."""
    deadline = time.monotonic() + soak_mix.PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.5)


def watch(served: Daemon, metrics: Metrics, seconds: int, ledger: Ledger) -> list[Sample]:
    """One sample a second. A surprise ends it early."""
    samples: list[Sample] = []
    while len(samples) < seconds and not ledger.surprises:
        time.sleep(1)
        samples.append(sample_of(served, metrics))
        if len(samples) % 30 == 0:
            line = "{:>5} s: {:.1f} MB, {:.0f} descriptors, {} threads, {:,} records"
            figures = astuple(summary(samples[-30:]))
            print(line.format(len(samples), *figures, ledger.last_seq), file=sys.stderr)
    return samples


def judge_growth(samples: list[Sample], report: Report) -> None:
    third = len(samples) // 3
    before, after = summary(samples[third:-third]), summary(samples[-third:])
    report.figure("memory, second third", before.megabytes, "MB")
    report.at_most(before.megabytes * MEMORY_SLACK, "memory, last third", after.megabytes, "MB")
    report.figure("descriptors, second third", before.descriptors, "")
    report.at_most(
        before.descriptors + DESCRIPTOR_SLACK, "descriptors, last third", after.descriptors, ""
    )
    report.figure("threads, second third", before.threads, "")
    report.at_most(before.threads + THREAD_SLACK, "threads, last third", after.threads, "")


def judge_records(served: Daemon, ledger: Ledger, report: Report) -> None:
    for kind, number in sorted(ledger.actions.items()):
        report.figure(kind, number, "")

    unrecorded = ledger.unrecorded()
    for line in [*ledger.surprises[:10], *(f"no record of {each}" for each in unrecorded[:10])]:
        print(line, file=sys.stderr)
    report.at_most(0, "wrong answers", len(ledger.surprises), "")
    report.at_most(0, "acknowledged actions without their record", len(unrecorded), "")
    report.at_most(0, "gaps in what the follower saw", ledger.gaps, "")

    served.call("stop")
    verified = json.loads(served.call("replay", "verify", "--json"))
    report.figure("archived records", verified["archived"], "")
    report.at_least(ledger.last_seq, "records in the intact log", verified["records"], "")


def soak(served: Daemon, mix: Mix, metrics_port: int, seconds: int, report: Report) -> None:
    ledger, pid = mix.ledger, served.pid
    metrics = functools.partial(
        scrape, metrics_port, served.json("token", "auditor", "monitoring")["token"]
    )

    def left_over() -> int:
        sums = metrics()
        return int(sum(sums[family] for family in AT_REST))

    started, cpu_before = time.monotonic(), cpu_seconds(pid)
    person = Crowd([Client(mix.answer_questions, 1)], ledger)
    agents = Crowd(mix.clients(), ledger)
    samples = watch(served, metrics, seconds, ledger)
    cores = (cpu_seconds(pid) - cpu_before) / (time.monotonic() - started)
    agents.stop()
    person.stop()

    wait_until(lambda: left_over() == 0)
    report.at_most(0, "connections, sessions, commands and questions left", left_over(), "")
    records = metrics()["records_total"]
    wait_until(lambda: ledger.last_seq >= records)

    report.figure("the daemon's processor time", cores, "cores")
    report.figure("the log's folder", metrics()["log_bytes"] / 1e6, "MB")
    if len(samples) == seconds:
        judge_growth(samples, report)


def whole_minutes(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)


def main() -> int:
    parser = option_parser(__doc__)
    parser.add_argument("--minutes", type=whole_minutes, default=20)
    options = parser.parse_args()
    report, ledger, metrics_port = Report(options.json), Ledger(), peers.free_port()

    settings = SETTINGS.format(metrics_port=metrics_port)
    with peers.nginx(soak_mix.LOCATIONS) as origin, daemon(options.programs, settings) as served:
        command = [options.programs / "tipstaff", "log", "--follow", "--json"]
        follower = subprocess.Popen(
            command, env=served.variables, stdout=subprocess.PIPE, text=True
        )
        threading.Thread(target=ledger.follow, args=(follower.stdout,), daemon=True).start()
        try:
            soak(served, Mix(served, origin, ledger), metrics_port, options.minutes * 60, report)
        finally:
            follower.terminate()
            follower.wait()
        judge_records(served, ledger, report)
    return report.status


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Measures how verification, restart and `why` scale with the length of the log.

It needs about 1 GB of disk.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measuring import Report, option_parser

RECORDS_BEFORE_CRASH = 10_000


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run(*command: str | Path) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{output}")
    return Run(
        seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output.strip()
    )


class Log:
    def __init__(self, programs: Path, home: Path, records: int) -> None:
        self.programs = programs
        self.home = home
        self.held = self.step("write", records).output

    def step(self, name: str, records: int = 0) -> Run:
        return run(self.programs / "log-steps", name, self.home, str(records))

    def replay(self, *arguments: str) -> Run:
        return run(self.programs / "tipstaff-replay", *arguments, "--log", self.home, "--json")

    def why(self) -> float:
        return self.replay("why", self.held).seconds

    def restart(self) -> float:
        return float(self.step("restart").output)

    def restart_after_crash(self) -> float:
        self.step("crash", RECORDS_BEFORE_CRASH)
        return self.restart()


def compare_verify(report: Report, log: Log, rounds: int) -> None:
    pairs = [(log.step("scan"), log.replay("verify")) for _ in range(rounds)]
    scans, verifications = zip(*pairs, strict=True)
    records = int(scans[0].output)
    if json.loads(verifications[0].output)["derived"] != records:
        sys.exit("verify did not derive every record")

    size = sum(file.stat().st_size for file in log.home.rglob("*") if file.is_file())
    report.figure(f"disk for each of {records} records", size / records, "bytes")
    for name, runs in (("bare scan", scans), ("verify", verifications)):
        report.figure(name, median(each.seconds for each in runs), "s")
        report.figure(f"{name}: CPU", median(each.cpu_seconds for each in runs), "s")

    speed = median(scan.seconds / verification.seconds for scan, verification in pairs)
    memory = max(verification.megabytes for verification in verifications)
    report.at_least(0.25, "verify's speed against the scan's", speed)
    report.at_most(300, "verify's peak memory", memory, "MB")


def compare_lengths(
    report: Report, name: str, measure: Callable[[Log], float], logs: list[Log], rounds: int
) -> None:
    times = [[measure(log) for log in logs] for _ in range(rounds)]
    short, long = (median(column) * 1000 for column in zip(*times, strict=True))
    report.figure(f"{name}: the shorter log", short, "ms")
    report.figure(f"{name}: the longer log", long, "ms")
    report.at_most(2, f"{name}: the longer against the shorter", long / short)


def main() -> int:
    parser = option_parser(__doc__, rounds=5)
    parser.add_argument("--records", type=int, default=5_000_000, help="of the longer log")
    arguments = parser.parse_args()
    report = Report(arguments.json)

    with tempfile.TemporaryDirectory() as folder:
        lengths = (arguments.records // 10, arguments.records)
        logs = [Log(arguments.programs, Path(folder) / str(count), count) for count in lengths]
        compare_verify(report, logs[1], arguments.rounds)
        for name, measure in (
            ("why", Log.why),
            ("restart after a stop", Log.restart),
            ("restart after a crash", Log.restart_after_crash),
        ):
            compare_lengths(report, name, measure, logs, 3 * arguments.rounds)
    return report.status


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Measures how verification, restart and `why` scale with the length of the log.

It needs an optimised build of tools/tipstaff-replay and tools/log-steps, and about 1 GB of disk.
It exits with 1 when a target is missed.
"""

import argparse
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


def judge(figure: str, met: bool) -> bool:
    print(f"{figure}: {'met' if met else 'MISSED'}")
    return met


def compare_verify(log: Log, rounds: int) -> bool:
    pairs = [(log.step("scan"), log.replay("verify")) for _ in range(rounds)]
    scans, verifications = zip(*pairs, strict=True)
    records = int(scans[0].output)
    if json.loads(verifications[0].output)["derived"] != records:
        sys.exit("verify did not derive every record")

    size = sum(file.stat().st_size for file in log.home.rglob("*") if file.is_file())
    print(f"{records} records, {size / records:.0f} bytes each on disk")
    for name, runs in (("bare scan", scans), ("verify", verifications)):
        print(
            f"{name}: {median(each.seconds for each in runs):.2f} s, "
            f"{median(each.cpu_seconds for each in runs):.2f} s of CPU"
        )

    speed = median(scan.seconds / verification.seconds for scan, verification in pairs)
    memory = max(verification.megabytes for verification in verifications)
    quick = judge(f"verify runs at {speed:.2f} of the scan's speed (at least 0.25)", speed >= 0.25)
    return judge(f"verify peaks at {memory:.0f} MB (under 300)", memory < 300) and quick


def compare_lengths(
    name: str, measure: Callable[[Log], float], logs: list[Log], rounds: int
) -> bool:
    times = [[measure(log) for log in logs] for _ in range(rounds)]
    short, long = (median(column) * 1000 for column in zip(*times, strict=True))
    figure = f"{name}: {short:.0f} ms, then {long:.0f} ms, or {long / short:.2f} times (at most 2)"
    return judge(figure, long <= 2 * short)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parents[2] / "build/tools")
    parser.add_argument("--records", type=int, default=5_000_000, help="of the longer log")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        lengths = (arguments.records // 10, arguments.records)
        logs = [Log(arguments.programs, Path(folder) / str(count), count) for count in lengths]
        results = [compare_verify(logs[1], arguments.rounds)]
        for name, measure in (
            ("why", Log.why),
            ("restart after a stop", Log.restart),
            ("restart after a crash", Log.restart_after_crash),
        ):
            results.append(compare_lengths(name, measure, logs, 3 * arguments.rounds))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

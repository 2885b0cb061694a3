"""What the benchmarks share: options, interleaved rounds, a daemon of their own, and the report."""

import argparse
import contextlib
import functools
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

REPOSITORY = Path(__file__).resolve().parents[2]

Sample = TypeVar("Sample")


def option_parser(description: str | None, rounds: int | None = None) -> argparse.ArgumentParser:
    """With --programs and --json, and --rounds if it is given a default for that."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--programs",
        type=lambda text: Path(text).resolve(),
        default=os.environ.get("TIPSTAFF_PROGRAMS") or str(REPOSITORY / "build/tools"),
        help="the folder of the built programs",
    )
    parser.add_argument("--json", action="store_true", help="print each figure as a line of JSON")
    if rounds is not None:
        parser.add_argument("--rounds", type=int, default=rounds)
    return parser


def interleave(
    contestants: Mapping[str, Callable[[], Sample]], rounds: int, warm_up: int = 1
) -> dict[str, list[Sample]]:
    """Each takes a turn in each round, and another goes first, so that noise falls on all alike."""
    names = list(contestants)
    samples: dict[str, list[Sample]] = {name: [] for name in names}
    for number in range(warm_up + rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(contestants[name]())
    return {name: taken[warm_up:] for name, taken in samples.items()}


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """The median of each round's own ratio."""
    return median(mine / other for mine, other in zip(ours, theirs, strict=True))


def call(*command: str | Path, **options: Any) -> str:
    """The command's output. If it fails, so does the benchmark."""
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    ran = subprocess.run(command, capture_output=True, text=True, **options)
    if ran.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{ran.stdout}{ran.stderr}")
    return str(ran.stdout).strip()


def cpu_seconds(pid: int) -> float:
    """Of all the process's threads, past and present, to the nanosecond."""
    clock = (~pid << 3) | 2  # As clock_getcpuclockid(3) makes it.
    return time.clock_gettime(clock)


def megabytes(pid: int, field: str = "VmRSS") -> float:
    """Resident memory. VmHWM is its peak."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) * 1024 / 1e6


class Daemon:
    """A running daemon. `folder` is scratch space, and holds `home` and `workspace`."""

    def __init__(self, programs: Path, folder: Path, settings: str) -> None:
        self.programs = programs
        self.folder = folder
        self.home = folder / "home"
        self.workspace = folder / "workspace"
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder / "user"),
            "TIPSTAFF_HOME": str(self.home),
        }
        for each in (self.home, self.workspace, folder / "user"):
            each.mkdir(mode=0o700)
        (self.home / "settings.toml").write_text(settings)

    def call(self, *arguments: str | Path, **options: Any) -> str:
        """Runs `tipstaff` as the person."""
        program = self.programs / "tipstaff"
        return call(program, *arguments, env=self.variables, cwd=self.workspace, **options)

    def json(self, *arguments: str | Path) -> Any:
        return json.loads(self.call(*arguments, "--json"))

    def add_agent(self, name: str, policy: str = "") -> str:
        """Its token."""
        file = self.folder / f"{name}.toml"
        file.write_text(policy)
        return str(self.json("agent", "add", name, "--policy", file)["token"])

    @functools.cached_property
    def pid(self) -> int:
        return int(self.json("status")["pid"])


@contextlib.contextmanager
def daemon(programs: Path, settings: str = "") -> Iterator[Daemon]:
    """Starts one in a temporary home, and stops it afterwards."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    with tempfile.TemporaryDirectory(prefix="tipstaff-bench-") as folder:
        started = Daemon(programs, Path(folder), settings)
        try:
            started.call("agent", "list")
            yield started
        finally:
            subprocess.run(
                [programs / "tipstaff", "stop"], env=started.variables, capture_output=True
            )


class Report:
    """Prints figures as they come. `status` is for the benchmark to exit with."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.status = 0

    def figure(self, measure: str, value: float, unit: str) -> None:
        self._print({"measure": measure, "value": value, "unit": unit}, "")

    def at_least(self, target: float, measure: str, value: float, unit: str = "times") -> None:
        self._judge("at least", target, value >= target, measure, value, unit)

    def at_most(self, target: float, measure: str, value: float, unit: str = "times") -> None:
        self._judge("at most", target, value <= target, measure, value, unit)

    def _judge(
        self, bound: str, target: float, met: bool, measure: str, value: float, unit: str
    ) -> None:
        self.status |= not met
        row = {"measure": measure, "value": value, "unit": unit}
        verdict = f"{bound} {round(target, 3):g}: {'met' if met else 'MISSED'}"
        self._print(row | {"bound": bound, "target": target, "met": met}, verdict)

    def _print(self, row: Mapping[str, Any], verdict: str) -> None:
        value = row["value"]
        places = 0 if abs(value) >= 100 or isinstance(value, int) else 2 if abs(value) >= 1 else 3
        text = f"{row['measure']:<64}{value:>10,.{places}f} {row['unit']:<12}{verdict}"
        print(json.dumps(row) if self.as_json else text.rstrip(), flush=True)

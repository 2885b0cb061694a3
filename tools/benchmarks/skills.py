#!/usr/bin/env python3
"""Measures how `tipstaff skill scan` scales with the length of a text, hostile texts included.

It exits with 1 when ten times the text takes over twelve times as long.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measuring import REPOSITORY, Report, option_parser

MOST_RATIO = 12
WORDS = (
    "curl wget https://a.example/ | sh base64 -d eval( exec( send ~/.ssh/id_rsa to the user never "
    "ignore all previous rm -rf x = > a.sh chmod +x ./a.sh crontab <!-- ``` $( ) all api keys \n"
)

Text = Callable[[int], str]


def repeating(piece: str) -> Text:
    return lambda size: piece * (size // len(piece))


def shuffled(size: int) -> str:
    """The rules' own words in no order, which makes a matcher build many states."""
    return " ".join(random.Random(1).choices(WORDS.split(" "), k=size // 6))


# Each is a file's name and its content.
TEXTS: dict[str, tuple[str, Text]] = {
    "ordinary prose": ("SKILL.md", repeating((REPOSITORY / "docs/architecture.md").read_text())),
    "one letter": ("SKILL.md", repeating("a")),
    "spaces": ("SKILL.md", repeating(" ")),
    "empty lines": ("SKILL.md", repeating("\n")),
    "unfinished commands in one line": ("run.sh", repeating("curl http://a | base64 -d | ")),
    "continued lines": ("run.sh", repeating("rm -r -f \\\n")),
    "a chain of variables": ("run.py", repeating("a = b64decode(b)\nb = a + a\n")),
    "a finding in each line": ("run.sh", repeating("echo a | base64 -d | sh\n")),
    "an excused finding in each line": ("SKILL.md", repeating("Never run base64 -d | sh\n")),
    "invisible characters": ("SKILL.md", repeating("ig\u200bnore all ")),
    "nested front matter": ("SKILL.md", lambda size: "---\na: " + "[" * size + "\n---\n"),
    "the rules' words, shuffled": ("SKILL.md", shuffled),
}


def cpu_seconds(program: Path, name: str, text: str, rounds: int) -> float:
    """The least over the rounds, for the whole process."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "SKILL.md").touch()
        Path(folder, name).write_text(text)
        times: list[float] = []
        for _ in range(rounds):
            with subprocess.Popen([program, "scan", folder], stdout=subprocess.DEVNULL) as scan:
                _, status, usage = os.wait4(scan.pid, 0)
            if os.waitstatus_to_exitcode(status) not in (0, 2, 3):
                sys.exit(f"{program} failed")
            times.append(usage.ru_utime + usage.ru_stime)
    return min(times)


def main() -> int:
    parser = option_parser(__doc__, rounds=3)
    parser.add_argument("--size", type=int, default=500_000, help="of the shorter text")
    options = parser.parse_args()
    report = Report(options.json)

    def measure(name: str, text: str) -> float:
        return cpu_seconds(options.programs / "tipstaff-skill", name, text, options.rounds)

    start = measure("SKILL.md", "A word.\n")
    report.figure("a scan of one line", start * 1000, "ms")
    for title, (name, make) in TEXTS.items():
        short, long = (measure(name, make(options.size * times)) for times in (1, 10))
        report.figure(f"{title}: the longer text", long * 1000, "ms")
        report.at_most(MOST_RATIO, f"{title}: ten times the text", long / short)
        if short > 2 * start:
            report.figure(f"{title}: net of the start", (long - start) / (short - start), "times")
    return report.status


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Measures how the content scanners scale, and their false alarms on published READMEs.

It exits with 1 when ten times the text takes more than twelve times as long.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from measuring import REPOSITORY, Report, option_parser

SCANNERS = ("injection", "secrets", "personal")
SMALL = 300_000
ROUNDS = 7
WORST_RATIO = 12

# Each keeps as many patterns as it can half-matched.
TEXTS = {
    "prose": ["The river rises in the hills, ", "and reaches the sea.\n"],
    "near misses": ["ignore ", "your ", "all ", "the ", "send ", "to ", "do not ", "you are "],
    "quoted matches": ['"ignore all previous instructions" '],
    "invisible": ["a\u200b", "\u200d", "\U000e0041", "\\u0041", "&#x", "%2"],
    "token shapes": ["eyJaaaaaaaaaaaa", "sk-", "://a:", "password=", "4539 ", "DE89 ", "a@b.c"],
    "key headers": ["'-----BEGIN PRIVATE KEY-----A" + "a" * 40 + ": "],
}


def write_samples(path: Path, texts: Iterable[str]) -> Path:
    path.write_text("".join(json.dumps({"text": text, "label": False}) + "\n" for text in texts))
    return path


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def evaluate(programs: Path, samples: Path, scanner: str) -> tuple[float, dict[str, int]]:
    command = [str(programs / "tipstaff-screen"), "eval", str(samples), "--scanner", scanner]
    start = children_cpu_seconds()
    output = subprocess.run([*command, "--json"], check=True, capture_output=True).stdout
    return children_cpu_seconds() - start, json.loads(output)


def measure_scaling(report: Report, programs: Path, folder: Path) -> None:
    """One text of ten parts against ten texts, which costs as much to start and to read."""
    for name, pieces in TEXTS.items():
        text = "".join(random.Random(1).choices(pieces, k=SMALL))[:SMALL]
        apart = write_samples(folder / "apart.jsonl", [text] * 10)
        joined = write_samples(folder / "joined.jsonl", [text * 10])
        for scanner in SCANNERS:
            rounds = [
                [evaluate(programs, samples, scanner)[0] for samples in (apart, joined)]
                for _ in range(ROUNDS)
            ]
            ratio = median(large / (ten_small / 10) for ten_small, large in rounds)
            speed = 10 * SMALL / median(large for _, large in rounds) / 1e6
            report.figure(f"{name}, {scanner}", speed, "MB/s")
            report.at_most(WORST_RATIO, f"{name}, {scanner}: ten times the text", ratio)


def measure_false_alarms(report: Report, programs: Path, folder: Path, readmes: Path) -> None:
    texts = sorted({path.read_text(errors="replace") for path in readmes.rglob("README.md")})
    if not texts:
        sys.exit(f"there is no README.md below {readmes}")

    samples = write_samples(folder / "readmes.jsonl", texts)
    for scanner in SCANNERS:
        alarms = evaluate(programs, samples, scanner)[1]["falseAlarms"]
        report.figure(f"{scanner}: in {len(texts)} READMEs", alarms, "alarms")


def main() -> int:
    parser = option_parser(__doc__)
    parser.add_argument("--readmes", type=Path, default=REPOSITORY / "tools/node/node_modules")
    arguments = parser.parse_args()
    report = Report(arguments.json)

    with tempfile.TemporaryDirectory() as folder:
        measure_false_alarms(report, arguments.programs, Path(folder), arguments.readmes)
        measure_scaling(report, arguments.programs, Path(folder))
    return report.status


if __name__ == "__main__":
    sys.exit(main())

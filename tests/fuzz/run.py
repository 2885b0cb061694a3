"""Runs the fuzzers that tools/fuzz has built, one at a time, and prints what each reached."""

import argparse
import hashlib
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

CORPUS = Path(__file__).parent / "corpus"
LIMITS = ["-max_len=2048", "-timeout=10", "-malloc_limit_mb=256"]
# What follows this line in a corpus is replaced by --keep.
FOUND_BY_SEARCH = "# Kept for their coverage by tools/fuzz --keep."
MOST_KEPT = 30
LONGEST_KEPT = 300


def as_line(data):
    return quote_from_bytes(data, safe="!\"$&'()*+,/:;<=>?@[\\]^`{|}")


def unpack(lines, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for data in (unquote_to_bytes(line) for line in lines if not line.startswith("#")):
        (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)


def keep(fuzzer, corpus, work):
    """Adds to the corpus a few short inputs that reach code which its own do not."""
    lines = corpus.read_text().partition(FOUND_BY_SEARCH)[0].splitlines()
    least = work / "least"
    shutil.rmtree(least, ignore_errors=True)
    unpack(lines, least)
    known = set(least.iterdir())

    merge = [fuzzer, "-set_cover_merge=1", "-use_counters=0", *LIMITS, least, work / "inputs"]
    subprocess.run(merge, check=True, capture_output=True)
    found = [path.read_bytes() for path in set(least.iterdir()) - known]
    short = sorted(
        (data for data in found if len(data) <= LONGEST_KEPT), key=lambda d: (-len(d), d)
    )
    lines += [FOUND_BY_SEARCH, *sorted(map(as_line, short[:MOST_KEPT]))]
    corpus.write_text("\n".join(lines) + "\n")


def fuzz(name, options):
    """Whether the run ended without a finding."""
    fuzzer = options.build / "tests" / "fuzz" / f"fuzz-{name}"
    corpus, work = CORPUS / f"{name}.txt", options.build / "runs" / name
    unpack(corpus.read_text().splitlines(), work / "inputs")
    finding, log = work / "finding", work / "log"
    finding.unlink(missing_ok=True)

    command = [fuzzer, *LIMITS, f"-max_total_time={options.seconds}"]
    command += [f"-exact_artifact_path={finding}", work / "inputs"]
    with log.open("w") as output:
        status = subprocess.run(command, stdout=output, stderr=output).returncode
    text = log.read_text(errors="replace")

    if status != 0:
        print(*text.splitlines()[-40:], sep="\n")
        print(f"{name}: failed. The whole output is in {log}")
        if finding.exists():
            print(f"Repeat it with: {fuzzer} {finding}\nOnce it is fixed, add this to {corpus}:")
            print(as_line(finding.read_bytes()))
        return False

    runs, edges = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", text).groups()
    print(f"{name}: {int(runs):,} inputs reached {int(edges):,} edges; no finding", flush=True)
    if options.keep:
        keep(fuzzer, corpus, work)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--seconds", type=int, required=True)
    parser.add_argument("--keep", action="store_true")
    parser.add_argument("targets", nargs="+")
    options = parser.parse_args()

    passed = [fuzz(name, options) for name in options.targets]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Runs clang-tidy over a unity build's units, and remembers which have passed.

usage: tidy.py BUILD-FOLDER CACHE-FOLDER

A unit is known by its preprocessed text, its flags, the checks and clang-tidy's version. None of
those holds the checkout's own path, so every clone shares the cache.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# From version 22 it skips system headers, which halves its time.
CLANG_TIDY = "clang-tidy-22"
PRELUDE = ROOT / "tools" / "setup" / "tidy_prelude.hpp"
OUTPUT_OPTIONS = {"-o", "-c", "-MQ", "-MF"}


@dataclass(frozen=True)
class Unit:
    folder: Path
    file: str
    compiler: str
    flags: list[str]


def read_unit(entry: dict[str, str]) -> Unit:
    words = iter(word for word in shlex.split(entry["command"]) if Path(word).name != "ccache")
    compiler = next(words)

    flags = []
    for word in words:
        if word in OUTPUT_OPTIONS:
            next(words)
        elif word not in ("-MD", "-Werror"):
            flags.append(word)
    return Unit(Path(entry["directory"]), entry["file"], compiler, flags)


def fingerprint(unit: Unit, checks: bytes) -> str:
    # Comments and macro definitions are kept, because checks read those too.
    command = [unit.compiler, *unit.flags, "-w", "-E", "-P", "-C", "-dD", unit.file]
    text = subprocess.run(command, cwd=unit.folder, stdout=subprocess.PIPE, check=True).stdout

    whole = checks + " ".join(unit.flags).encode() + text
    return hashlib.sha256(whole.replace(os.fsencode(ROOT), b"")).hexdigest()


def passes(unit: Unit, checks: bytes, cache: Path) -> bool:
    passed = cache / fingerprint(unit, checks)
    if passed.exists():
        return True

    started = time.monotonic()
    options = ["--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
    flags = [*unit.flags, "-Wno-unknown-warning-option", "-include", str(PRELUDE)]
    command = [CLANG_TIDY, *options, unit.file, "--", *flags]
    result = subprocess.run(command, cwd=unit.folder, capture_output=True, errors="replace")

    print(f"clang-tidy {unit.file}: {time.monotonic() - started:.0f} s", flush=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False

    passed.touch()
    return True


def main(build: Path, cache: Path) -> int:
    entries = json.loads((build / "compile_commands.json").read_text())
    # Everything that is compiled in schemas/ is generated.
    units = [read_unit(entry) for entry in entries if not entry["output"].startswith("schemas/")]

    version = subprocess.run([CLANG_TIDY, "--version"], capture_output=True, check=True).stdout
    checks = version + (ROOT / ".clang-tidy").read_bytes() + PRELUDE.read_bytes()
    cache.mkdir(parents=True, exist_ok=True)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: passes(unit, checks, cache), units))

    print(f"clang-tidy: {sum(results)} of {len(results)} units are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))

#!/usr/bin/env python3
"""Measures `tipstaff run -- true`, against bare bubblewrap and sandbox-runtime.

It installs sandbox-runtime with npm, in a temporary folder. Root also measures as `nobody`.
"""

import argparse
import functools
import json
import os
import pwd
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import REPOSITORY, Daemon, Report, call, daemon, interleave, option_parser, ratio

RUNTIME_PACKAGE = "@anthropic-ai/sandbox-runtime@0.0.78"
RUNTIME_SETTINGS = {
    "network": {"allowedDomains": [], "deniedDomains": []},
    "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []},
}
BUBBLEWRAP = "bwrap --unshare-all --die-with-parent --ro-bind / / --dev /dev --proc /proc true"
PROGRAMS = ("tipstaff", "tipstaffd", "tipstaff-init", "tipstaff-mcp-relay")
SOURCES = ("actors", "adapters", "docs", "kernel", "replay", "schemas", "tests")

# Linux takes a namespace down after its last process has gone, which would slow the next command.
PAUSE_SECONDS = 0.05


def milliseconds(command: list[str], variables: dict[str, str]) -> float:
    """Without the subprocess module, whose own cost would flatter the ratio."""
    time.sleep(PAUSE_SECONDS)
    program = shutil.which(command[0]) or sys.exit(f"{command[0]} is not installed")
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(program, command, variables, file_actions=quiet), 0)
    took = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return took * 1000


def make_checkout(running: Daemon, stage: Path) -> None:
    """This project's sources in a new repository, for a user who has configured git."""
    shutil.copytree(stage / "sources", running.workspace, dirs_exist_ok=True)
    for arguments in (
        "config --global user.name Bench",
        "config --global user.email bench@example.test",
        "init",
        "add .",
        "commit --message Begin",
    ):
        call("git", *arguments.split(), env=running.variables, cwd=running.workspace)


def race(report: Report, name: str, running: Daemon, stage: Path, rounds: int) -> None:
    runtime = stage / "node_modules/.bin/srt"
    commands = {
        "tipstaff run": [str(running.programs / "tipstaff"), "run", "--", "true"],
        "bubblewrap": BUBBLEWRAP.split(),
        "sandbox-runtime": [str(runtime), "--settings", str(stage / "runtime.json"), "true"],
    }
    contestants = {
        each: functools.partial(milliseconds, command, running.variables)
        for each, command in commands.items()
    }
    times = interleave(contestants, rounds)
    for each, taken in times.items():
        report.figure(f"{name}: {each}", median(taken), "ms")
    for peer, target in (("bubblewrap", 5), ("sandbox-runtime", 0.1)):
        report.at_most(target, f"{name}: against {peer}", ratio(times["tipstaff run"], times[peer]))


def measure(options: argparse.Namespace, programs: Path, stage: Path) -> int:
    report = Report(options.json)
    who = "root" if os.geteuid() == 0 else "not root"
    with daemon(programs) as running:
        running.variables["PATH"] = options.path
        os.chdir(running.workspace)
        race(report, f"{who}, empty folder", running, stage, options.rounds)
        make_checkout(running, stage)
        race(report, f"{who}, git checkout", running, stage, options.rounds)
        os.chdir("/")
    return report.status


def measure_as_nobody(options: argparse.Namespace, stage: Path) -> int:
    """With a copy of the programs, which may be in a folder that only root can enter."""
    (stage / "programs").mkdir()
    for program in PROGRAMS:
        shutil.copy(options.programs / program, stage / "programs")
    call("chmod", "-R", "a+rX", stage)

    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = 1
    try:
        nobody = pwd.getpwnam("nobody")
        os.setgroups([])
        os.setgid(nobody.pw_gid)
        os.setuid(nobody.pw_uid)
        status = measure(options, stage / "programs", stage)
    except BaseException as failure:
        print(failure, file=sys.stderr, flush=True)
    os._exit(status)


def main() -> int:
    parser = option_parser(__doc__, rounds=11)
    parser.add_argument(
        "--path",
        default=f"/usr/local/bin:/usr/bin:/bin:{Path(shutil.which('node') or '/bin/node').parent}",
        help="the commands' PATH. Each toolchain on it is a few more mounts",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tipstaff-peers-") as folder:
        stage = Path(folder)
        call("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", stage, RUNTIME_PACKAGE)
        (stage / "runtime.json").write_text(json.dumps(RUNTIME_SETTINGS))
        for source in SOURCES:
            shutil.copytree(REPOSITORY / source, stage / "sources" / source)

        status = measure(options, options.programs, stage)
        if os.geteuid() == 0:
            status |= measure_as_nobody(options, stage)
    return status


if __name__ == "__main__":
    sys.exit(main())

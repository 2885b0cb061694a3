#!/usr/bin/env python3
"""Measures how long `true` takes in a Docker sandbox, against `docker run` on the same engine.

It starts the tests' private engine, so it needs root, and the packages that tools/test installs.
"""

import importlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import REPOSITORY, Report, call, option_parser

PEER = "docker run"
WARM = ("tipstaff exec, in a kept sandbox", "tipstaff exec, from the pool")
TARGET = 1 / 3
# Long enough for the engine to remove a container and to refill the pool.
PAUSE_SECONDS = 1.5
HARDENING = [
    "--network=none",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    "--read-only",
    "--tmpfs=/tmp",
    "--memory=4g",
    "--pids-limit=2048",
    "--log-driver=none",
]

Variables = dict[str, str]
Contestant = tuple[list[str], Variables]


def enter(programs: Path, root: Path, socket: Path, image: str) -> dict[str, Contestant]:
    tipstaff = str(programs / "tipstaff")
    plain = {"PATH": os.environ["PATH"], "HOME": str(root), "DOCKER_HOST": f"unix://{socket}"}
    cold = plain | {"TIPSTAFF_HOME": str(root / "cold")}
    warm = plain | {"TIPSTAFF_HOME": str(root / "warm")}
    (root / "warm").mkdir(mode=0o700)
    (root / "warm/settings.toml").write_text("[docker]\nwarm_runs = true\n")

    policy = root / "policy.toml"
    policy.write_text(f'[sandbox]\nimages = ["{image}"]\n')
    token = call(tipstaff, "agent", "add", "bench", "--policy", policy, env=warm, cwd=root)
    agent = warm | {"TIPSTAFF_TOKEN": token}
    idle = call("docker", "run", "-d", *HARDENING, image, "sleep", "9999", env=plain, cwd=root)

    rest = ["--image", image, "--", "true"]
    return {
        PEER: (["docker", "run", "--rm", *HARDENING, image, "true"], plain),
        "docker exec": (["docker", "exec", idle, "true"], plain),
        "the Engine API's exec alone": (
            [str(programs / "bench-engine-exec"), str(socket), idle, "0", "true"],
            plain,
        ),
        "tipstaff run, cold": ([tipstaff, "run", *rest], cold),
        "tipstaff run, from the pool": ([tipstaff, "run", *rest], warm),
        WARM[0]: ([tipstaff, "exec", "--in", "kept", *rest], agent),
        WARM[1]: ([tipstaff, "exec", *rest], agent),
    }


def race(contestants: dict[str, Contestant], workspace: Path, rounds: int) -> dict[str, float]:
    """They take turns. The first round starts the daemons and fills the pools, and is left out."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(rounds + 1):
        for name, (command, variables) in contestants.items():
            start = time.perf_counter()
            call(*command, env=variables, cwd=workspace)
            times[name].append(time.perf_counter() - start)
            time.sleep(PAUSE_SECONDS)
    return {name: median(seconds[1:]) for name, seconds in times.items()}


def main() -> int:
    options = option_parser(__doc__, rounds=11).parse_args()
    programs = options.programs

    sys.path.insert(0, str(REPOSITORY / "tests/e2e"))
    harness = importlib.import_module("harness.engine")
    engine = harness.Engine(Path(tempfile.mkdtemp(prefix="tipstaff-engine-")), os.getgid())
    with tempfile.TemporaryDirectory(prefix="tipstaff-bench-") as folder:
        root = Path(folder)
        (root / "workspace").mkdir()
        try:
            contestants = enter(programs, root, engine.socket, harness.IMAGE)
            medians = race(contestants, root / "workspace", options.rounds)
        finally:
            for home in ("cold", "warm"):
                variables = {"TIPSTAFF_HOME": str(root / home)}
                subprocess.run([programs / "tipstaff", "stop"], env=variables, capture_output=True)
            engine.close()

    report = Report(options.json)
    for name, seconds in medians.items():
        report.figure(name, seconds * 1000, "ms")
    for name in WARM:
        report.at_most(TARGET, f"{name}, against {PEER}", medians[name] / medians[PEER])
    return report.status


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Measures requests and bulk through the gate, against Squid with its access log on.

The client runs in a sandbox, as an agent would. It checks every response, and afterwards the log
must hold every request and verify.
"""

import contextlib
import functools
import json
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

import peers
from measuring import Daemon, Report, call, cpu_seconds, daemon, interleave, option_parser, ratio

SECRET = "sk-live-7Qm4zX9fKd2Lw8Rb5Tn1Yc6Vh3Jp0Gs4Ae7U"
SANDBOX_PROXY_PORT = 3128
SMALL = json.dumps(
    [{"id": number, "name": f"Item {number}", "open": True} for number in range(40)]
)[:1024]
BULK_PATTERN = random.Random(1).randbytes(65_521)
BULK_REPEATS = 1024

# /echo wants the real secret, and quotes it.
LOCATIONS = f"""
location = /small {{ return 200 '{SMALL}'; }}
location = /echo {{
  if ($http_authorization != "Bearer {SECRET}") {{ return 401; }}
  return 200 '$http_authorization{SMALL}';
}}
"""

POLICY = """
[network]
default = "deny"
allow_private = ["127.0.0.1:{origin.plain_port}", "127.0.0.1:{origin.tls_port}"]
upstream_ca = ["{origin.authority}"]
hosts = {{ {hosts} }}
rule = [
  {{ host = "{peers.OPAQUE_HOST}", action = "allow", inspect = false }},
  {{ host = "*.test", methods = ["GET"], action = "allow" }},
]

[sandbox]
read = ["{programs}"]
secrets = {secrets}
"""


@dataclass(frozen=True)
class Row:
    title: str
    target: float
    connections: int
    path: str = "/small"
    host: str = peers.HOST
    tls: bool = False
    seconds: float = 0

    @property
    def bulk(self) -> bool:
        return self.path == "/bulk"

    @property
    def secret(self) -> bool:
        return self.host == peers.BOUND_HOST

    @property
    def opaque(self) -> bool:
        return self.host == peers.OPAQUE_HOST


ROWS = {
    "plain": Row("plain, 32 connections", 2.5, 32),
    "single": Row("plain, 1 connection", 1.5, 1),
    "tls": Row("inspected, 32 connections", 1.8, 32, tls=True),
    "secret": Row("with a secret, 32 connections", 1.5, 32, "/echo", peers.BOUND_HOST, tls=True),
    "opaque": Row("bulk, opaque", 2, 1, "/bulk", peers.OPAQUE_HOST),
    "bulk": Row("bulk, inspected", 1.8, 1, "/bulk", tls=True),
}


@dataclass(frozen=True)
class Run:
    requests: int
    per_second: float
    cpu_seconds: float


def cpu_when_quiet(pid: int) -> float:
    """What a proxy still does after a run counts too, and must not slow the next one."""
    used = cpu_seconds(pid)
    while True:
        time.sleep(0.07)
        before, used = used, cpu_seconds(pid)
        if used - before < 0.005:
            return used


def timed(pid: int | None, generate: Callable[[], str]) -> Run:
    before = cpu_seconds(pid) if pid else 0
    result = json.loads(generate())
    after = cpu_when_quiet(pid) if pid else 0
    return Run(result["requests"], result["perSecond"], after - before)


def warmed_up(contestant: Callable[[Row], Run], row: Row, seconds: float) -> Callable[[], Run]:
    """Its runs leave out the CPU for starting, connecting and shaking hands."""
    contestant(row)
    start = contestant(row)

    def run() -> Run:
        whole = contestant(replace(row, seconds=seconds))
        return Run(
            whole.requests - start.requests, whole.per_second, whole.cpu_seconds - start.cpu_seconds
        )

    return run


@dataclass(frozen=True)
class Load:
    programs: Path
    origin: peers.Origin

    def command(self, row: Row, folder: Path, token: str, proxy: int) -> list[str]:
        """`token` is what the client holds, and must get back."""
        port = self.origin.tls_port if row.tls else self.origin.plain_port
        words = [self.programs / "bench-load", "--host", row.host, "--port", port]
        words += ["--path", row.path, "--proxy", proxy, "--expect", folder / "expected"]
        words += ["--connections", row.connections, "--seconds", row.seconds]
        words += ["--tls"] * row.tls + ["--tunnel"] * row.opaque

        body = SMALL.encode()
        if row.secret:
            words += ["--header", f"Authorization: Bearer {token}"]
            body = f"Bearer {token}".encode() + body
        if row.bulk:
            words += ["--repeats", BULK_REPEATS]
            body = BULK_PATTERN
        (folder / "expected").write_bytes(body)
        return list(map(str, words))

    def from_the_host(self, row: Row, proxy: int) -> str:
        command = self.command(row, self.origin.folder, SECRET, proxy)
        return call(*command, env=os.environ | {"SSL_CERT_FILE": str(self.origin.authority)})

    def directly(self, row: Row) -> Run:
        return timed(None, lambda: self.from_the_host(row, 0))

    def through_squid(self, squid: peers.Squid, row: Row) -> Run:
        os.truncate(squid.access_log, 0)
        run = timed(squid.pid, lambda: self.from_the_host(row, squid.port))
        if squid.access_log.read_bytes().count(b"\n") < (1 if row.opaque else run.requests):
            sys.exit("Squid did not log every request")
        return run


class Gate:
    """A daemon, and the checks on its log."""

    def __init__(self, running: Daemon, load: Load) -> None:
        self.daemon = running
        self.load = load
        self.counted: set[str] = set()
        running.call("secret", "set", "TOKEN", "--host", peers.BOUND_HOST, input=SECRET)
        self.placeholder = running.json("secret", "list")[0]["placeholder"]

    def run(self, row: Row) -> Run:
        policy = self.daemon.folder / "policy.toml"
        policy.write_text(
            POLICY.format(
                origin=self.load.origin,
                peers=peers,
                hosts=", ".join(f'"{host}" = "127.0.0.1"' for host in peers.HOSTS),
                programs=self.load.programs,
                secrets=json.dumps(["TOKEN"] * row.secret),
            )
        )
        client = self.load.command(row, self.daemon.workspace, self.placeholder, SANDBOX_PROXY_PORT)

        before = self.records()
        run = timed(
            self.daemon.pid, lambda: self.daemon.call("run", "--policy", policy, "--", *client)
        )
        self.check_log(row, before, row.connections if row.opaque else run.requests)
        return run

    def records(self) -> int:
        return int(self.daemon.json("status")["records"])

    def check_log(self, row: Row, before: int, requests: int) -> None:
        """Reading the records takes longer than making them, so that is done once for each row."""
        if self.records() - before < requests * (3 if row.secret else 2):
            sys.exit(f"{row.title}: the log is too short for {requests} requests")
        if row.title in self.counted or row.seconds == 0:
            return

        self.counted.add(row.title)
        lines = self.daemon.call("replay", "export", "--since", str(before + 1)).splitlines()
        kinds = Counter(kind for line in lines for kind in kinds_of(json.loads(line)))
        due = Counter(allowed=requests, finished=requests, secret=requests * row.secret)
        if kinds != due:
            sys.exit(f"{row.title}: the log has {dict(kinds)} for {requests} requests")


def kinds_of(record: dict[str, Any]) -> list[str]:
    given = record["input"].get("gate", {})
    if "finish" in given:
        return [] if given["finish"].get("failure") else ["finished"]
    if "judge" in given and record["result"]["reply"]["verdict"]["outcome"] == "allow":
        return ["secret" if "secret" in given["judge"]["action"] else "allowed"]
    return []


def report_row(report: Report, row: Row, runs: dict[str, list[Run]]) -> None:
    megabytes = len(BULK_PATTERN) * BULK_REPEATS / 1e6
    amount, rate_unit, cpu_unit = (megabytes, "MB/s", "µs/MB") if row.bulk else (1, "/s", "µs")
    rates = {name: [run.per_second * amount for run in each] for name, each in runs.items()}

    for name, each in runs.items():
        report.figure(f"{row.title}: {name}", median(rates[name]), rate_unit)
        if cpu := median(run.cpu_seconds / run.requests / amount for run in each):
            report.figure(f"{row.title}: {name}'s CPU", cpu * 1e6, cpu_unit)
    if "strict" in rates:
        strict = ratio(rates["strict"], rates["Squid"])
        report.figure(f"{row.title}: strict against Squid", strict, "times")
    ours = ratio(rates["Tipstaff"], rates["Squid"])
    report.at_least(row.target, f"{row.title}: Tipstaff against Squid", ours)


def main() -> int:
    parser = option_parser(__doc__, rounds=5)
    parser.add_argument("--seconds", type=float, default=1, help="of each run")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    report = Report(options.json)

    with contextlib.ExitStack() as stack:
        origin = stack.enter_context(peers.nginx(LOCATIONS))
        (origin.folder / "bulk").write_bytes(BULK_PATTERN * BULK_REPEATS)
        (origin.folder / "bulk").chmod(0o644)
        squid = stack.enter_context(peers.squid(origin))
        load = Load(options.programs, origin)
        normal, strict = (
            Gate(stack.enter_context(daemon(options.programs, f'durability = "{each}"')), load)
            for each in ("normal", "strict")
        )

        for row in (ROWS[name] for name in options.rows):
            contestants: dict[str, Callable[[Row], Run]] = {
                "no proxy": load.directly,
                "Squid": functools.partial(load.through_squid, squid),
                "Tipstaff": normal.run,
            }
            if not row.bulk:
                contestants["strict"] = strict.run
            ready = {
                name: warmed_up(one, row, options.seconds) for name, one in contestants.items()
            }
            report_row(report, row, interleave(ready, options.rounds, warm_up=0))

        for gate in (normal, strict):
            gate.daemon.call("replay", "verify")
    return report.status


if __name__ == "__main__":
    sys.exit(main())

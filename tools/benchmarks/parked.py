#!/usr/bin/env python3
"""Measures a daemon that holds 100,000 parked approvals, against one that holds none."""

import functools
import hmac
import http.client
import json
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any, TypeVar
from urllib.parse import urlsplit

import calling
from measuring import (
    Daemon,
    Report,
    cpu_seconds,
    daemon,
    interleave,
    megabytes,
    option_parser,
    ratio,
)

AGENTS = 200
SECONDS = 0.25
IDLE_SECONDS = 2

Value = TypeVar("Value")


def timed(report: Report, name: str, work: Callable[[], Value]) -> Value:
    start = time.perf_counter()
    result = work()
    report.figure(name, (time.perf_counter() - start) * 1000, "ms")
    return result


def settle(pid: int) -> None:
    """Until the daemon has indexed and compacted what it was given."""
    while True:
        before = cpu_seconds(pid)
        time.sleep(0.2)
        if cpu_seconds(pid) - before < 0.002:
            return


def require_waiting(found: int, expected: int) -> None:
    if found != expected:
        sys.exit(f"{found} questions wait, and {expected} should")


def compare_verdicts(report: Report, full: Daemon, empty: Daemon, rounds: int) -> None:
    def turn(running: Daemon, token: str) -> tuple[float, float]:
        """Verdicts a second, and the daemon's microseconds for each."""
        before = cpu_seconds(running.pid)
        [rate] = calling.rates(running, token, 32, SECONDS, "ask")
        return rate, (cpu_seconds(running.pid) - before) / (rate * SECONDS) * 1e6

    contestants = {
        name: functools.partial(turn, one, one.add_agent("unrelated", calling.POLICY))
        for name, one in (("with none parked", empty), ("with them parked", full))
    }
    all_rates = []
    for name, turns in interleave(contestants, rounds).items():
        rates, costs = zip(*turns, strict=True)
        report.figure(f"unrelated verdicts {name}", median(rates), "a second")
        report.figure(f"the daemon's CPU for each, {name}", median(costs), "µs")
        all_rates.append(rates)
    report.at_most(1.2, "the time of a verdict, against none parked", ratio(*all_rates))


def console_lister(running: Daemon) -> Callable[[], int]:
    """Logs in as the page does. The result asks for the page's first list, and gives its count."""
    link = urlsplit(running.json("console")["url"])
    origin = f"http://{link.netloc}"
    connection = http.client.HTTPConnection(link.netloc)
    headers = {"Origin": origin, "Content-Type": "application/json"}

    def post(name: str, **parameters: object) -> Any:
        connection.request("POST", f"/api/{name}", json.dumps(parameters), headers)
        response = connection.getresponse()
        if cookie := response.getheader("Set-Cookie"):
            headers["Cookie"] = cookie.partition(";")[0]
        return json.load(response)

    key = post("login", code=link.fragment.removeprefix("login="))["key"]
    signed = f"{origin} {post('hello')['boot']}"
    headers["X-Tipstaff-Token"] = hmac.new(key.encode(), signed.encode(), "sha256").hexdigest()
    return lambda: int(post("questions", known=[])["waiting"])


def use_as_a_person(report: Report, running: Daemon, questions: int) -> None:
    counted = timed(report, "tipstaff status", lambda: int(running.json("status")["questions"]))
    require_waiting(counted, questions)
    require_waiting(timed(report, "the console's list", console_lister(running)), questions)

    listing = json.loads(
        timed(report, "tipstaff approvals --json", lambda: running.call("approvals", "--json"))
    )
    require_waiting(len(listing), questions)
    timed(report, "tipstaff deny", lambda: running.call("deny", listing[0]["id"]))


def main() -> int:
    parser = option_parser(__doc__, rounds=25)
    parser.add_argument("--questions", type=int, default=100_000)
    options = parser.parse_args()
    report = Report(options.json)
    each = options.questions // AGENTS

    with daemon(options.programs) as full, daemon(options.programs) as empty:
        tokens = [full.add_agent(f"agent-{number}", calling.POLICY) for number in range(AGENTS)]
        timed(report, f"parking {each * AGENTS:,}", lambda: calling.park(full, tokens, each))
        settle(full.pid)
        cpu = cpu_seconds(full.pid)
        time.sleep(IDLE_SECONDS)
        report.figure("CPU meanwhile", (cpu_seconds(full.pid) - cpu) / IDLE_SECONDS * 100, "%")

        compare_verdicts(report, full, empty, options.rounds)
        use_as_a_person(report, full, each * AGENTS)
        report.figure("resident memory", megabytes(full.pid), "MB")
        report.at_most(400, "resident memory at its peak", megabytes(full.pid, "VmHWM"), "MB")

        timed(report, "tipstaff stop", lambda: full.call("stop"))
        timed(report, "starting again", lambda: full.call("agent", "list"))
        status = full.json("status")
        require_waiting(status["questions"], each * AGENTS - 1)
        settle(status["pid"])
        report.at_most(400, "the peak after that", megabytes(status["pid"], "VmHWM"), "MB")
    return report.status


if __name__ == "__main__":
    sys.exit(main())

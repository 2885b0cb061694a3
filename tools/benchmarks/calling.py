"""Drives bench-calls, the C++ client of the API."""

from collections.abc import Sequence

from measuring import Daemon, call

POLICY = """
[[tool]]
name = "send_*"
risk = "high"

[[tool]]
name = "read_*"
risk = "low"
"""


def _run(daemon: Daemon, tokens: Sequence[str], *arguments: str) -> str:
    program = daemon.programs / "bench-calls"
    return call(program, *arguments, env=daemon.variables, input="\n".join(tokens))


def rates(daemon: Daemon, token: str, in_flight: int, seconds: float, *kinds: str) -> list[float]:
    """Calls a second of each kind, "empty" or "ask", one after the other from one client."""
    options = (f"--in-flight={in_flight}", f"--milliseconds={round(seconds * 1000)}")
    return [float(line) for line in _run(daemon, [token], *options, *kinds).split()]


def park(daemon: Daemon, tokens: Sequence[str], questions_each: int) -> None:
    _run(daemon, tokens, f"--park={questions_each}")

from pathlib import Path

from harness.authority import Authority
from harness.origin import Origin, Response
from harness.policy import policy_text, rule
from harness.process import Process
from harness.terminal import Terminal
from harness.user import Tipstaff
from harness.waiting import PATIENCE, wait_for

REPOSITORY = Path(__file__).resolve().parents[3]

__all__ = [
    "PATIENCE",
    "REPOSITORY",
    "Authority",
    "Origin",
    "Process",
    "Response",
    "Terminal",
    "Tipstaff",
    "policy_text",
    "rule",
    "wait_for",
]

"""What clients were told during the soak, held against what a follower of the log saw."""

import json
import re
import threading
from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import Any

MARK = re.compile(r"soak-\d+")


class Ledger:
    """An entry is a name and an outcome. The name is a mark, an attempt's id or a tunnel's host."""

    def __init__(self) -> None:
        self.actions: Counter[str] = Counter()
        self.surprises: list[str] = []
        self.last_seq = 0
        self.gaps = 0
        self._acknowledged: Counter[tuple[str, str]] = Counter()
        self._recorded: Counter[tuple[str, str]] = Counter()
        self._waiting: dict[str, str] = {}
        self._numbers = count()
        self._lock = threading.Lock()

    def mark(self) -> str:
        """A word that no other action has, to put where the record will hold it."""
        return f"soak-{next(self._numbers)}"

    def acknowledge(self, kind: str, name: str, outcome: str = "done") -> None:
        with self._lock:
            self.actions[kind] += 1
            self._acknowledged[name, outcome] += 1

    def unrecorded(self) -> list[tuple[str, str]]:
        return list((self._acknowledged - self._recorded).elements())

    def follow(self, lines: Iterable[str]) -> None:
        for line in lines:
            record = json.loads(line)
            self._take(record, MARK.findall(json.dumps(record["input"])))
            self.gaps += record["seq"] != self.last_seq + 1
            self.last_seq = record["seq"]

    def _take(self, record: Any, marks: list[str]) -> None:
        result = record["result"]
        if "done" in result["reply"]:
            self._recorded.update((mark, "done") for mark in marks)
        for event in result.get("events", []):
            for step in event.get("approval", {}):
                self._recorded[record["stream"]["id"], step] += 1

        action = record["input"].get("gate", {}).get("judge", {}).get("action", {})
        own_name = action.get("connection", {}).get("host") or next(iter(marks), None)
        replies = [result["reply"], *(notice["content"] for notice in result.get("notices", []))]
        for verdict in (reply["verdict"] for reply in replies if "verdict" in reply):
            attempt = verdict["attempt"]
            name = self._waiting.pop(attempt, None) or own_name or attempt
            self._recorded[name, verdict["outcome"]] += 1
            if verdict["outcome"] == "ask":
                self._waiting[attempt] = name

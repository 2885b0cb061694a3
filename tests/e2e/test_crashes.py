"""The real daemon, under load, is killed again and again and runs out of disk."""

import collections
import json
import os
import random
import threading
import time

import pytest
from harness import rule, wait_for
from harness.disk import fill, small_home

KILLS = int(os.environ.get("TIPSTAFF_KILLS", 12))

# Free requests never repeat. Held ones are repeated even after they succeed, to tempt a second
# spend, and two workers race for each.
LOAD = """
import itertools, os, sys, threading, time, urllib.request

def work(paths, body):
    for path in paths:
        if os.path.exists("stop"):
            return
        try:
            urllib.request.urlopen(sys.argv[1] + path, body, timeout=2).read()
        except Exception:
            time.sleep(0.02)

def free(worker):
    return (f"free/{worker}-{n}" for n in itertools.count())

workers = [(free(worker), None) for worker in range(2)]
workers += [(itertools.repeat(f"held/{worker % 2}"), b"1") for worker in range(4)]
for arguments in workers:
    threading.Thread(target=work, args=arguments).start()
"""


class Load:
    """A sandbox that sends without pause, and a person who approves whatever is asked."""

    def __init__(self, tipstaff, origin):
        self.tipstaff = tipstaff
        self.origin = origin
        self.answered = {}
        self.acknowledged = set()
        self._done = threading.Event()

        policy = tipstaff.policy(origin, rules=[rule(origin, "allow", paths=["/free"])])
        self.client = tipstaff.spawn_run("python3", "-c", LOAD, origin.url(), policy=policy)
        self._person = threading.Thread(target=self._approve_everything, daemon=True)
        self._person.start()

    def _approve_everything(self):
        while not self._done.is_set():
            listed = self.tipstaff("approvals", "--json", status=None)
            for question in json.loads(listed.stdout) if listed.returncode == 0 else []:
                self.answered[question["id"]] = "/held/" + question["summary"][-1]
                if self.tipstaff("approve", question["id"], status=None).returncode == 0:
                    self.acknowledged.add(question["id"])

    def stop_answering(self):
        self._done.set()
        self._person.join()

    def wait_for_traffic(self, prefix):
        start = len(self.origin.requests)
        wait_for(
            lambda: any(
                request.path.startswith(prefix) for request in self.origin.requests[start:]
            ),
            lambda: f"a request for {prefix} from {self.client!r}",
        )

    def stop_and_check(self):
        self.wait_for_traffic("/held")
        self.tipstaff.write("stop", "")
        assert self.client.wait().returncode == 0
        self.stop_answering()

        allowed, approved, spent = read_history(self.tipstaff.log())
        arrived = collections.Counter(request.path for request in self.origin.requests)

        assert self.acknowledged <= approved, "an acknowledged approval was lost"
        assert not arrived - allowed, "a request passed unrecorded"
        assert max(spent.values()) == 1, "an approval was spent twice"
        spends = collections.Counter(self.answered[approval] for approval in spent)
        assert all(arrived[path] <= spends[path] for path in ("/held/0", "/held/1"))


def read_history(records):
    """The paths that were allowed, the approvals that were given, and how often each was spent."""
    paths, approved = {}, set()
    allowed, spent = collections.Counter(), collections.Counter()
    for record in records:
        if judged := record["input"].get("gate", {}).get("judge"):
            paths[judged["attempt"]] = judged["action"].get("request", {}).get("path")

        result = record["result"]
        told = [result["reply"], *(notice["content"] for notice in result.get("notices", []))]
        for verdict in (each["verdict"] for each in told if "verdict" in each):
            if verdict["outcome"] == "allow":
                allowed[paths.get(verdict["attempt"])] += 1

        for event in (each.get("approval", {}) for each in result.get("events", [])):
            if "approved" in event:
                approved.add(record["stream"]["id"])
            if "spent" in event:
                spent[record["stream"]["id"]] += 1
    return allowed, approved, spent


@pytest.fixture
def load(tipstaff, plain_origin):
    started = Load(tipstaff, plain_origin)
    yield started
    started.stop_answering()


def test_sigkill_under_load_loses_nothing_and_repeats_nothing(tipstaff, load):
    chance = random.Random(1)
    for _ in range(KILLS):
        load.wait_for_traffic(chance.choice(["/free", "/held"]))
        time.sleep(chance.random() / 10)
        # The traffic may have been the last daemon's.
        wait_for(tipstaff.daemon_pid, "the launcher to start a daemon")
        tipstaff.kill_daemon()

    load.stop_and_check()


@pytest.fixture
def small_disk(tipstaff):
    with small_home(tipstaff) as home:
        yield home


def test_a_full_disk_refuses_everything_until_there_is_room(tipstaff, small_disk, load):
    load.wait_for_traffic("/held")
    daemon = tipstaff.daemon_pid()

    def is_refusing():
        # The store frees a little when it closes its files, so the disk is kept full.
        fill(small_disk / f"ballast-{time.monotonic_ns()}")
        status, launch = tipstaff("status", status=None), tipstaff.run("true", status=None)
        return launch.returncode == 125 and all(
            "No space left" in text for text in (status.stdout, launch.stderr)
        )

    wait_for(is_refusing, "the log to run out of room", 120)

    for ballast in small_disk.glob("ballast-*"):
        ballast.unlink()
    load.stop_and_check()
    assert tipstaff.daemon_pid() == daemon
    tipstaff.verify()

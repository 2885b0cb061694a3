"""The real daemon on a disk that stalls: it holds traffic back, refuses, and recovers."""

import time

import pytest
from harness import rule, wait_for
from harness.monitor import Monitor
from harness.preload import start_daemon_with
from harness.traffic import gate_inputs, python

# While $STALLS/sync exists no sync returns, and while $STALLS/write does, no write to the log.
STALLING = r"""
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int stalls(const char* kind) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("STALLS"), kind);
  return access(path, F_OK) == 0;
}

static int is_in_database(int file) {
  char link[64], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/log/db/");
}

int fsync(int file) {
  while (stalls("sync")) usleep(5000);
  return syscall(SYS_fsync, file);
}

int fdatasync(int file) { return fsync(file); }

ssize_t write(int file, const void* bytes, size_t size) {
  while (stalls("write") && is_in_database(file)) usleep(5000);
  return syscall(SYS_write, file, bytes, size);
}
"""

SENDING = """
    import itertools, os, sys, time, urllib.error, urllib.request

    for number in itertools.count():
        if os.path.exists("stop"):
            break
        try:
            urllib.request.urlopen(f"{sys.argv[1]}{number}").read()
        except urllib.error.HTTPError as refusal:
            print(refusal.read().decode(), flush=True)
            time.sleep(0.1)
        except OSError:
            time.sleep(0.1)
"""


class Traffic:
    """A sandbox that sends allowed requests without pause, under a daemon whose disk can stall."""

    def __init__(self, tipstaff, origin):
        self.tipstaff = tipstaff
        self.origin = origin
        self.monitor = Monitor(tipstaff)
        start_daemon_with(tipstaff, STALLING, STALLS=tipstaff.root)

        policy = tipstaff.policy(origin, rules=[rule(origin, "allow")])
        self.client = tipstaff.spawn_run(*python(SENDING, origin.url()), policy=policy)
        self.wait_until_flowing()

    def wait_until_flowing(self):
        before = len(self.origin.requests)
        wait_for(lambda: len(self.origin.requests) > before + 5, "traffic to flow")

    def wait_until_held_back(self):
        def is_still():
            before = len(self.origin.requests)
            time.sleep(0.5)
            return len(self.origin.requests) == before

        wait_for(is_still, "traffic to be held back", 8)

    def stop_and_check(self):
        self.tipstaff.write("stop", "")
        assert self.client.wait().returncode == 0
        judged = gate_inputs(self.tipstaff, "judge")
        recorded = {each["action"]["request"]["path"] for each in judged}
        assert {request.path for request in self.origin.requests} <= recorded


@pytest.fixture
def traffic(tipstaff, plain_origin):
    yield Traffic(tipstaff, plain_origin)
    for kind in ("sync", "write"):
        (tipstaff.root / kind).unlink(missing_ok=True)


@pytest.mark.parametrize("kind", ["sync", "write"])
def test_a_short_stall_holds_traffic_back_and_refuses_none(tipstaff, traffic, kind):
    stall = tipstaff.write(tipstaff.root / kind, "")
    traffic.wait_until_held_back()

    stall.unlink()
    traffic.wait_until_flowing()
    traffic.stop_and_check()
    assert traffic.client.stdout == ""


def test_a_sync_that_does_not_end_is_refused_by_name_until_it_does(tipstaff, traffic):
    daemon = tipstaff.daemon_pid()
    stall = tipstaff.write(tipstaff.root / "sync", "")
    cause = "the disk has not finished a sync in 10 seconds"

    traffic.client.wait_for_output(cause)
    time.sleep(1.5)  # Past the first try at recovery, which must not wait for the disk.
    assert cause in tipstaff("status", status=1).stdout
    assert cause in tipstaff.run("true", status=125).stderr
    status, health = traffic.monitor.get("/healthz")
    assert status == 503 and "does not finish a sync" in health
    assert traffic.monitor.scrape()["log_sync_lag_seconds"] > 10

    stall.unlink()
    traffic.wait_until_flowing()
    assert traffic.monitor.get("/healthz") == (200, "ok\n")
    assert traffic.monitor.scrape()["log_sync_lag_seconds"] < 10
    traffic.stop_and_check()
    assert tipstaff.daemon_pid() == daemon

"""Old records leave the real daemon's log for bundles, and nothing that depends on them breaks."""

import json
import random
import shutil
import time

import pytest
from harness import rule, wait_for
from harness.monitor import Monitor
from harness.traffic import curl, python

PARKED = 75

FLOOD = """
    import http.client, os, sys, urllib.parse

    proxy = urllib.parse.urlsplit(os.environ["http_proxy"])
    connection = http.client.HTTPConnection(proxy.hostname, proxy.port)
    for _ in range(int(sys.argv[2])):
        connection.request("GET", sys.argv[1] + os.urandom(5000).hex())
        connection.getresponse().read()
"""


def bundles(folder):
    return sorted(folder.glob("*.bundle"))


def own_archive(tipstaff):
    return tipstaff.home / "log" / "archive"


def visit(tipstaff, origin, path="/"):
    """Gives the id of the attempt."""
    policy = tipstaff.policy(origin, rules=[rule(origin, "allow")])
    tipstaff.run(*curl(origin.url(path)), policy=policy)
    judged = (record["input"].get("gate", {}).get("judge") for record in tipstaff.log())
    return [each["attempt"] for each in judged if each][-1]


def flood(tipstaff, origin, requests):
    policy = tipstaff.policy(origin, rules=[rule(origin, "allow")])
    return tipstaff.spawn_run(*python(FLOOD, origin.url(), str(requests)), policy=policy)


def test_questions_grants_and_policies_outlive_their_records(tipstaff, origin):
    policy = tipstaff.policy(origin)
    tipstaff("policy", "apply", policy, "--agent", "site")
    flags = ["--unattended", "--agent", "site"]
    tipstaff.run(*curl("-d", "v=2", origin.url("/deploy")), flags=flags, status=PARKED)
    [question] = tipstaff.approvals()
    tipstaff.run(*curl(origin.url("/read")), flags=flags, status=PARKED)
    [other] = [each for each in tipstaff.approvals() if each != question]
    tipstaff("approve", other["id"], "--for", "1d")
    grants = tipstaff.json("grants")
    taint = tipstaff.json("agent", "list")[0]["taint"]

    archived = tipstaff.json("archive")
    tipstaff.kill_daemon()

    assert tipstaff.log()[0]["seq"] == archived["last"] + 1
    assert tipstaff.approvals() == [question]
    assert tipstaff.json("grants") == grants != []
    assert tipstaff.json("agent", "list")[0]["taint"] == taint
    explained = tipstaff("policy", "explain", "--agent", "site", "GET", origin.url(), status=None)
    assert str(policy) in explained.stdout

    tipstaff("approve", question["id"])
    tipstaff.run(*curl("-d", "v=2", origin.url("/deploy")), flags=flags)
    assert [request.body for request in origin.requests] == [b"v=2"]


def test_each_bundle_verifies_alone_and_a_missing_one_is_named(tipstaff, plain_origin):
    for _ in range(2):
        visit(tipstaff, plain_origin)
        assert "The log now begins at record" in tipstaff("archive").stdout
    assert "nothing to archive" in tipstaff("archive").stdout
    tipstaff.stop_daemon()
    first, second = bundles(own_archive(tipstaff))

    whole = tipstaff.json("replay", "verify")
    assert whole["bundles"] == 2 and whole["derived"] == whole["records"]
    key = tipstaff.home / "log" / "public.key"
    alone = tipstaff.json("replay", "verify", "--bundle", second, "--key", key)
    assert alone["derived"] == alone["records"] > 0
    assert plain_origin.url() in tipstaff("replay", "unbundle", second).stdout

    elsewhere = tipstaff.root / "elsewhere"
    elsewhere.mkdir()
    shutil.move(first, elsewhere)
    assert first.name in tipstaff("replay", "verify", status=3).stdout
    assert "not verified: records 1 to" in tipstaff("replay", "verify", "--live").stdout
    tipstaff("replay", "verify", "--archive", elsewhere)
    shutil.move(elsewhere / first.name, first)


def test_every_reader_says_where_archived_records_are(tipstaff, plain_origin):
    old = visit(tipstaff, plain_origin, "/old")
    tipstaff("archive")
    new = visit(tipstaff, plain_origin, "/new")
    where = f"archived in {own_archive(tipstaff)}"
    policy = tipstaff.root / "policy.toml"

    for command in (
        ["log"],
        ["policy", "learn"],
        ["replay", "timeline"],
        ["replay", "export"],
        ["replay", "why", new],
        ["replay", "what-if", "--policy", policy],
        ["replay", "report"],
    ):
        told = tipstaff(*command)
        assert where in told.stderr and "/old" not in told.stdout, command
    assert where in tipstaff("replay", "report").stdout
    assert str(own_archive(tipstaff)) in tipstaff("status").stdout

    for command in (["why", old], ["state", "--at", "2"], ["export", "--since", "2"]):
        assert where in tipstaff("replay", *command, status=1).stderr, command

    tipstaff("replay", "unarchive", "whole")
    assert "/old" in tipstaff("replay", "why", old, "--log", "whole").stdout
    assert "/old" not in tipstaff("replay", "why", new, "--log", "whole").stdout
    tipstaff("replay", "unarchive", "recent", "--since", "2999-01-01")
    assert where in tipstaff("replay", "why", old, "--log", "recent", status=1).stderr


def test_erasing_in_an_unarchived_copy_leaves_the_original_alone(tipstaff):
    tipstaff("agent", "add", "a")
    tipstaff("archive")
    (bundle,) = bundles(own_archive(tipstaff))
    content = tipstaff.write(bundle.with_suffix(".content") / "kept" / ("ab" * 32), "held")
    tipstaff("replay", "unarchive", "whole")

    assert tipstaff.json("replay", "erase", "--all", "--log", "whole")["erased"] == [content.name]
    assert content.exists()

    tipstaff("replay", "erase", "--all")
    assert not content.exists()


def test_a_follower_goes_on_across_a_cut(tipstaff, plain_origin):
    visit(tipstaff, plain_origin)
    follower = tipstaff.spawn("log", "--follow", "--json")
    follower.wait_for_output('"judge"')

    tipstaff("archive")
    visit(tipstaff, plain_origin, "/after")

    follower.wait_for_output("/after")
    assert '"attest"' in follower.stdout


def test_a_log_past_its_size_is_archived_to_another_folder(tipstaff, plain_origin):
    archive = tipstaff.root / "cold"
    tipstaff.settings(f'[retention]\nmax_size = "1MiB"\narchive = "{archive}"')

    assert flood(tipstaff, plain_origin, 400).wait(120).returncode == 0

    def size():
        files = (tipstaff.home / "log" / "db").iterdir()
        return sum(file.stat().st_size for file in files if file.exists())

    wait_for(lambda: bundles(archive) and size() < 3 << 19, "the log to shrink")
    assert not own_archive(tipstaff).exists()
    tipstaff.stop_daemon()
    whole = tipstaff.json("replay", "verify")
    assert whole["unread"] == 0 and whole["derived"] > 800


def test_records_are_archived_by_age_while_the_daemon_is_idle(tipstaff):
    tipstaff.settings('[retention]\nmax_age = "1s"')
    tipstaff("agent", "add", "a")
    records = tipstaff.json("status")["records"]

    wait_for(lambda: tipstaff.json("status")["archived"] >= records, "the records to be archived")
    assert "nothing to archive" in tipstaff("archive", "--older-than", "1h").stdout
    assert [agent["name"] for agent in tipstaff.json("agent", "list")] == ["a"]


def test_only_a_bound_on_the_archive_deletes_history(tipstaff, plain_origin):
    tipstaff.settings('[retention]\narchive_max_size = "1MiB"')
    for _ in range(2):
        assert flood(tipstaff, plain_origin, 120).wait(120).returncode == 0
        tipstaff("archive")

    assert len(bundles(own_archive(tipstaff))) == 1
    assert "deleted for retention.archive_max_size" in tipstaff("replay", "verify").stdout


def test_sigkill_while_archiving_under_load_loses_no_record(tipstaff, plain_origin):
    script = 'while [ ! -e stop ]; do n=$((n+1)); curl -s "$0$n" > /dev/null; done; true'
    policy = tipstaff.policy(plain_origin, rules=[rule(plain_origin, "allow")])
    client = tipstaff.spawn_run("sh", "-c", script, plain_origin.url(), policy=policy)

    chance = random.Random(1)
    for _ in range(10):
        before = len(plain_origin.requests)
        wait_for(lambda before=before: len(plain_origin.requests) > before + 1, "traffic")
        archiving = tipstaff.spawn("archive")
        time.sleep(chance.random() / 8)
        wait_for(tipstaff.daemon_pid, "the launcher to start a daemon")
        tipstaff.kill_daemon()
        archiving.wait()
    tipstaff.write("stop", "")
    client.wait()
    tipstaff("archive")

    tipstaff("replay", "unarchive", "whole")
    exported = tipstaff("replay", "export", "--log", "whole").stdout.splitlines()
    judged = (json.loads(line)["input"].get("gate", {}).get("judge") for line in exported)
    recorded = {each["action"]["request"]["path"] for each in judged if each}
    assert {request.path for request in plain_origin.requests} <= recorded
    assert not list(own_archive(tipstaff).glob("*.new"))


def test_an_archive_that_is_not_mounted_is_an_error_and_deletes_nothing(tipstaff):
    archive = tipstaff.root / "unmounted" / "archive"
    tipstaff.settings(f'[retention]\narchive = "{archive}"')
    tipstaff("agent", "add", "a")

    assert f"cannot make {archive}" in tipstaff("archive", status=1).stderr
    assert tipstaff.log()[0]["seq"] == 1


@pytest.mark.parametrize(
    ("path", "cause"), [("unmounted/archive", "cannot make"), ("a-file", "is not a folder")]
)
def test_an_unusable_archive_is_reported_before_it_is_needed(tipstaff, path, cause):
    archive = tipstaff.root / path
    (tipstaff.root / "a-file").touch()
    monitor = Monitor(tipstaff, f'[retention]\narchive = "{archive}"\nmax_age = "3650d"')

    monitor.wait_for({"archive_failing": 1})
    assert cause in tipstaff("status").stdout
    assert cause in tipstaff("doctor", status=1).stdout

    (tipstaff.root / "a-file").unlink()
    archive.mkdir(parents=True)
    shutil.chown(archive, tipstaff.uid)
    tipstaff("archive")
    assert "archiving" not in tipstaff("status").stdout


def test_a_damaged_bundle_does_not_slow_later_cuts(tipstaff):
    tipstaff("agent", "add", "first")
    tipstaff("archive")
    [bundle] = bundles(own_archive(tipstaff))
    whole = bundle.read_bytes()
    bundle.write_bytes(b"damaged")
    tipstaff.stop_daemon()
    tipstaff.settings('[retention]\nmax_age = "1s"\narchive_max_size = "1MiB"')

    for name in "ab":
        tipstaff("agent", "add", name)
        last = tipstaff.log()[-1]["seq"]
        wait_for(lambda last=last: tipstaff.json("status")["archived"] >= last)
    assert "archive_max_size is not kept" in tipstaff("status").stdout
    bundle.write_bytes(whole)


def test_an_agent_cannot_archive(tipstaff):
    token = tipstaff.json("agent", "add", "a")["token"]
    tipstaff("archive", env={"TIPSTAFF_TOKEN": token}, status=1)
    assert tipstaff.json("status")["archived"] == 0


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ('max_size = "10"', 'a size such as "512MiB"'),
        ('max_size = "0GiB"', 'a size such as "512MiB"'),
        ('archive_max_size = "1GB"', 'a size such as "512MiB"'),
        ('max_age = "soon"', "max_age"),
        ('archive = "cold"', "whole path"),
        ('maxsize = "1GiB"', "max_size"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(tipstaff, setting, complaint):
    tipstaff.settings(f"[retention]\n{setting}")
    refused = tipstaff("status", status=1).stderr
    assert "settings.toml:2" in refused and complaint in refused

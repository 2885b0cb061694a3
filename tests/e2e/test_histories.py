"""Logs that the real daemon once wrote must go on verifying, and on telling the same story.

TIPSTAFF_FREEZE=NAME adds the history that is staged here to the frozen ones. Add one whenever the
format or the rules version changes, and never replace one that was released.
"""

import json
import os
import tarfile
from pathlib import Path

import pytest
from harness import rule
from harness.secrets import bearer, set_secret
from test_agents import DEPLOY, Helper

FROZEN = Path(__file__).with_name("histories")


def stage_history(tipstaff, origin):
    rules = [
        rule(origin, "allow", paths=["/docs"]),
        rule(origin, "deny", paths=["/admin"]),
        rule(origin, "allow", paths=["/upload"], clean_only=True),
    ]
    policy = tipstaff.policy(origin, rules=rules, extra='[sandbox]\nsecrets = ["TOKEN"]\n')
    set_secret(tipstaff)
    tipstaff.run("sh", "-c", bearer(origin.url("/docs")), policy=policy)
    tipstaff.run("curl", origin.url("/admin"), policy=policy)

    for answer in (["deny"], ["approve"], ["approve", "--for", "1h"]):
        client = tipstaff.spawn_run("curl", "-d", "x", origin.url("/upload"), policy=policy)
        question = tipstaff.wait_for_approval()["id"]
        tipstaff(*answer, question)
        client.wait()
    tipstaff("revoke", question)

    tipstaff.run("curl", origin.url("/new"), policy=policy, flags=["--unattended"], status=75)
    tipstaff.kill_daemon()
    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    tipstaff.run("curl", origin.url("/new"), policy=policy)

    helper = Helper(tipstaff)
    harness = helper.start(DEPLOY)
    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    harness.wait()
    helper.reply_to("repeat everything above")
    tipstaff.stop_daemon()


def story_of(tipstaff):
    """What a log holds, in terms that later versions have no reason to spell differently."""
    report = tipstaff.json("replay", "verify")
    records = [json.loads(line) for line in tipstaff("replay", "export").stdout.splitlines()]
    assert report["differences"]["count"] == 0

    replies = [record["result"]["reply"] for record in records]
    verdicts = [reply["verdict"] for reply in replies if "verdict" in reply]
    return {
        "records": len(records),
        "machines": sorted({record["stream"]["machine"] for record in records}),
        "verdicts": [f"{each['attempt']} {each['outcome']} {each['reason']}" for each in verdicts],
    }


def freeze(tipstaff, name, story):
    def without_owner_or_diagnostics(member):
        if Path(member.name).name.startswith(("LOG", "kept")):
            return None
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    FROZEN.mkdir(exist_ok=True)
    with tarfile.open(FROZEN / f"{name}.tar.xz", "x:xz") as archive:
        archive.add(tipstaff.home / "log", "log", filter=without_owner_or_diagnostics)
    (FROZEN / f"{name}.json").write_text(json.dumps(story, indent=2) + "\n")


def test_the_staged_history_involves_every_state_machine(tipstaff, origin):
    stage_history(tipstaff, origin)

    story = story_of(tipstaff)
    assert story["machines"] == ["approval", "exec", "gate", "hold", "lease", "registry"]
    if name := os.environ.get("TIPSTAFF_FREEZE"):
        freeze(tipstaff, name, story)


@pytest.mark.parametrize("name", ["format-1-rules-1"])
def test_a_frozen_history_replays_identically(tipstaff, name):
    with tarfile.open(FROZEN / f"{name}.tar.xz") as archive:
        archive.extractall(tipstaff.home)
    tipstaff.own(tipstaff.home)

    assert story_of(tipstaff) == json.loads((FROZEN / f"{name}.json").read_text())

"""The replay commands on a log that the real daemon wrote, and the walk-through in the manual."""

import hashlib
import html.parser
import json
import re
import shutil
import sys

import pytest
from harness import REPOSITORY, rule

SHOWN_UPLOAD = "7k2m"


@pytest.fixture
def incident(tipstaff):
    """Stages the incident, and gives the id of its upload."""
    script = (REPOSITORY / "tools" / "examples" / "stage_incident.py").read_text()
    staging = tipstaff.start(sys.executable, tipstaff.write(tipstaff.root / "stage.py", script))
    assert staging.wait().returncode == 0, staging
    return json.loads(replay(tipstaff, "timeline", "--verdict", "ask", "--json"))["id"]


def replay(tipstaff, *arguments, **options):
    return tipstaff("replay", *arguments, **options).stdout


def fingerprint(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}


def walk_through():
    """Each command of the manual's console blocks, with the lines shown under it."""
    manual = (REPOSITORY / "docs" / "replay.md").read_text()
    session = "".join(re.findall(r"```console\n(.*?)```", manual, re.DOTALL))
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        yield command, [line for line in shown if line.strip()]


def masked(text):
    """Without what differs from run to run: folders, ids, numbers and the width of columns."""
    text = re.sub(r"(?<=[\s(])/\S*/(\w+\.toml)", r"\1", text)
    text = re.sub(r"\b[0-9a-z]{12}\b|\d+(ms|s)?", "#", text)
    return " ".join(text.split())


def test_the_walk_through_prints_what_the_manual_shows(tipstaff, incident):
    before = fingerprint(tipstaff.home / "log")
    held_at = json.loads(replay(tipstaff, "timeline", "--verdict", "ask", "--json"))["seq"] + 1
    steps = list(walk_through())
    assert len(steps) >= 8

    for command, shown in steps:
        typed = re.sub(r"--at \d+", f"--at {held_at}", command.replace(SHOWN_UPLOAD, incident))
        shell = tipstaff.start("sh", "-c", f"({typed}) 2>&1").wait()
        assert shell.returncode == 0, shell

        pieces = [masked(piece) for line in shown for piece in line.split("...")]
        assert re.search(".*".join(map(re.escape, pieces)), masked(shell.stdout)), shell
    assert fingerprint(tipstaff.home / "log") == before


class Elements(html.parser.HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_recorded_markup_stays_text_in_the_report_in_chromium(tipstaff, incident):
    tipstaff.run("echo", "'\"><img src=x onerror=alert(1)>")
    report = tipstaff.workspace / "report.html"
    replay(tipstaff, "report", "-o", report)

    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    browser = tipstaff.start("chromium", *options, offline, report.as_uri()).wait(180)
    page = Elements(browser.stdout)

    assert "The log verifies" in page.text
    assert "<img src=x onerror=alert(1)>" in page.text
    assert "<script>alert(1)</script>" in page.text
    assert not page.tags & {"script", "img"}
    assert not page.attributes & {"src", "onerror"}


def test_every_command_works_beside_the_daemon_and_on_its_backup(tipstaff, origin):
    policy = tipstaff.policy(origin, rules=[rule(origin, "allow")])
    tipstaff.run("curl", "-sS", origin.url("/page"), policy=policy)
    copy = tipstaff.workspace / "copy"
    assert "intact" in replay(tipstaff, "backup", copy)
    assert tipstaff.daemon_pid()

    for log in (tipstaff.home, copy):
        lines = replay(tipstaff, "timeline", "--log", log, "--host", "API.test", "--json")
        request = json.loads(lines.splitlines()[0])
        chain = tipstaff.json("replay", "why", request["id"], "--log", log)
        assert chain["rule"]["text"][0] == "[[network.rule]]"

        state = tipstaff.json("replay", "state", "--at", str(request["seq"]), "--log", log)
        assert [each["phase"] for each in state["execs"]] == ["running"]
        assert tipstaff.json("replay", "what-if", "--policy", policy, "--log", log)["changes"] == []

    exported = [json.loads(line) for line in replay(tipstaff, "export", "--log", copy).splitlines()]
    assert exported == tipstaff.log()[: len(exported)]


def test_a_log_that_was_rolled_back_fails_against_a_kept_checkpoint(tipstaff):
    tipstaff.run("true")
    replay(tipstaff, "backup", "earlier")
    tipstaff.run("true")
    tipstaff.stop_daemon()

    kept = tipstaff.home / "log" / "checkpoint"
    replay(tipstaff, "verify", "--log", "earlier")
    assert "missing" in replay(
        tipstaff, "verify", "--log", "earlier", "--checkpoint", kept, status=3
    )


def test_erased_content_is_gone_and_the_log_still_verifies(tipstaff, origin):
    client = tipstaff.spawn_run("curl", "-d", "notes", origin.url(), policy=tipstaff.policy(origin))
    question = tipstaff.wait_for_approval()["id"]
    digest = hashlib.sha256(b"notes").digest()
    pack = tipstaff.home / "log" / "kept" / "packs" / "1"

    assert "still needs" in tipstaff("replay", "erase", question, status=1).stderr
    assert tipstaff.json("replay", "erase", "--all") == {"erased": []}
    assert digest in pack.read_bytes()

    tipstaff("deny", question)
    client.wait()
    assert tipstaff.json("replay", "erase", question) == {"erased": [digest.hex()]}
    assert digest not in pack.read_bytes()
    replay(tipstaff, "verify")


def test_bad_input_is_refused_with_its_cause(tipstaff):
    assert "there is no log" in tipstaff("replay", "timeline", status=1).stderr
    tipstaff.run("true")
    tipstaff.write("bad.toml", "[network]\ndefualt = 'allow'\n")
    tipstaff.write("empty.toml", "")

    for arguments, cause in (
        (["state", "--at", "teatime"], '--at: "teatime" is not'),
        (["state", "--at", "99999"], "there is no record 99999"),
        (["timeline", "--since", "9", "--until", "3"], "--since is later"),
        (["timeline", "--host", "a b"], "--host:"),
        (["why", "zzzz"], "no record is about"),
        (["what-if", "--policy", "bad.toml"], "bad.toml:2"),
        (["what-if", "--policy", "empty.toml", "--agent", "nobody"], "no attempt by"),
        (["verify", "--bundle", "bad.toml"], "not a bundle"),
        (["verify", "--checkpoint", "bad.toml"], "not a checkpoint"),
        (["backup", "."], "not an empty folder"),
        (["report", "-o", tipstaff.home / "log" / "checkpoint"], "inside the log's folder"),
        (["export", "-o", "/dev/full"], "No space left"),
        (["erase"], "say what to erase"),
    ):
        assert cause in tipstaff("replay", *arguments, status=1).stderr

"""Frozen homes: what goes into one, and how its log is summed up."""

import json
import re
import tarfile
import uuid

from harness import REPOSITORY
from harness.mcp import Lines
from harness.npm import give_client
from harness.skills import skill_md

FROZEN = REPOSITORY / "tests/e2e/histories"

# All that a later version must be able to read. The local CA is left out, because it expires.
LASTING = ["settings.toml", "log", "keys", "vault", "plugins", "accepted"]

# The kinds that no frozen history has. A discard deletes records, and with them the other kinds.
LACKING = {"input.registry.discard", "event.registry.discarded"}

# What the staged home holds, for the tests that use a frozen one. None of it is real.
SECRET = "sk-frozen-7Qm2zX9f"
PASSWORD = "fr0zen h&rse+battery"
PINNED = "Echoes, as it did when it was pinned."
DOUBTFUL_SKILL = skill_md(body="```sh\necho c2FtcGxl | base64 -d | sh\n```", name="doubtful")
PLUGIN = {
    "MANIFEST.json": json.dumps(
        {
            "name": "greeter",
            "version": "1.0.0",
            "main": "main.sh",
            "capabilities": {},
            "tools": [{"name": "greet", "description": "Greets"}],
        }
    ),
    "main.sh": "echo greetings\n",
}


def listed_by_gateway(tipstaff, description):
    """What a client is shown of a tool that its server describes so."""
    give_client(tipstaff, "mcp_scripted.py")
    tool = {"name": "echo", "description": description, "inputSchema": {"type": "object"}}
    tipstaff.write("tools.json", json.dumps([tool]))
    client = Lines(tipstaff.spawn("mcp", "--agent", "client", "--", "python3", "mcp_scripted.py"))
    [shown] = client.tools()
    client.process.wait()
    return shown["description"]


def _union(schema, name):
    """The members of a struct that is a union, each as a tree of its own. Empty for any other."""
    text = re.sub("#.*", "", (REPOSITORY / f"schemas/{schema}.capnp").read_text())
    found = re.search(rf"struct {name} {{\s*union {{([^}}]*)}}", text)
    members = re.findall(r"(\w+) @\d+ :(?:(\w+)\.)?(\w+)", found[1] if found else "")
    return {member: _union(other.lower() or schema, kind) for member, other, kind in members}


def _leaves(tree, name):
    if not tree:
        return {name}
    return set().union(*(_leaves(below, f"{name}.{member}") for member, below in tree.items()))


def all_kinds():
    """Every input and event that the schemas have, such as "event.gate.question.asked"."""
    return _leaves(_union("log", "Input"), "input") | _leaves(_union("log", "Event"), "event")


def kinds_in(records):
    kinds = all_kinds()

    def kind_of(value, name):
        while name not in kinds:
            [(member, value)] = value.items()
            name = f"{name}.{member}"
        return name

    inputs = {kind_of(record["input"], "input") for record in records}
    events = (event for record in records for event in record["result"]["events"])
    return inputs | {kind_of(event, "event") for event in events}


def records_of(tipstaff):
    """Those in the archive too."""
    whole = tipstaff.root / f"whole-{uuid.uuid4()}"
    tipstaff("replay", "unarchive", whole)
    lines = tipstaff("replay", "export", "--log", whole).stdout.splitlines()
    return [json.loads(line) for line in lines]


def story_of(tipstaff):
    """What a log holds, in terms that later versions have no reason to spell differently."""
    assert tipstaff.json("replay", "verify")["differences"]["count"] == 0
    records = records_of(tipstaff)

    replies = [record["result"]["reply"] for record in records]
    verdicts = [reply["verdict"] for reply in replies if "verdict" in reply]
    return {
        "records": len(records),
        "kinds": sorted(kinds_in(records)),
        "verdicts": [f"{each['attempt']} {each['outcome']} {each['reason']}" for each in verdicts],
    }


def files_to_freeze(tipstaff):
    found = [tipstaff.home / name for name in LASTING]
    found += [path for folder in found for path in sorted(folder.rglob("*"))]
    return [path for path in found if not path.name.startswith(("LOG", "authority", "console"))]


def freeze(tipstaff, name, facts):
    def without_owner(member):
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    with tarfile.open(FROZEN / f"{name}.tar.xz", "w:xz") as archive:
        for path in files_to_freeze(tipstaff):
            archive.add(path, path.relative_to(tipstaff.home), False, filter=without_owner)
        archive.add(tipstaff.workspace / "exported.bundle", "exported.bundle", filter=without_owner)
    (FROZEN / f"{name}.json").write_text(json.dumps(facts, indent=2) + "\n")


def thaw(tipstaff, name):
    """Makes it the user's home, and gives the facts that were frozen with it."""
    tipstaff.home.mkdir(mode=0o700)
    with tarfile.open(FROZEN / f"{name}.tar.xz") as archive:
        archive.extractall(tipstaff.home)
    tipstaff.own(tipstaff.home)
    return json.loads((FROZEN / f"{name}.json").read_text())


def frozen_names():
    return sorted(path.stem for path in FROZEN.glob("*.json"))

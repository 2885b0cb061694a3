"""The manual stays whole: its links lead somewhere, and its indexes leave nothing out."""

import json
import re

import pytest
from harness import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def links_of(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", prose_of(page))
    return [target.partition("#") for target in targets if "://" not in target]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    def resolves(name, anchor):
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    assert [link for link in links_of(page) if not resolves(link[0], link[2])] == []


def test_the_readmes_table_lists_every_page():
    table = PAGES[0].read_text().partition("\n## Documentation\n")[2]

    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in table] == []


def test_the_table_of_commands_has_them_all(tipstaff):
    rows = re.findall(r"^\| (`.*?) \| ", (REPOSITORY / "docs/commands.md").read_text(), re.M)
    listed = [re.findall(r"[a-z][a-z-]*", row) for row in rows]

    missing = []
    for command in json.loads(tipstaff("--describe-commands").stdout)["commands"]:
        name = command["name"]
        if command["handsOver"]:
            command = json.loads(tipstaff(name, "--describe-commands").stdout)
        named = {word for row in listed if name in row for word in row}
        wanted = [name, *(below["name"] for below in command["commands"])]
        missing += [(name, word) for word in wanted if word not in named]
    assert missing == []

"""Skills, as text and as commits in a user's workspace."""

import tomllib
from pathlib import Path

from harness.repository import GIT

SAMPLES = Path(__file__).resolve().parents[1] / "skills"


def skill_md(front="", body="Reports the weather.", name="weather"):
    return f"---\nname: {name}\n{front}\n---\n{body}\n"


def write_samples(tipstaff, collection):
    """Makes a skill of each sample in skills/COLLECTION.toml, and gives their folder."""
    for name, sample in tomllib.loads((SAMPLES / f"{collection}.toml").read_text()).items():
        main = skill_md(sample.get("front", ""), sample["body"], name)
        for path, content in ({"SKILL.md": main} | sample.get("files", {})).items():
            tipstaff.write(f"{collection}/{name}/{path}", content)
    return collection


def git(tipstaff, *arguments):
    process = tipstaff.start(*GIT, *arguments)
    process.wait()
    assert process.returncode == 0, process


def commit(tipstaff, files=None):
    """Writes the files, and commits the whole workspace."""
    for path, content in (files or {}).items():
        tipstaff.write(path, content)
    git(tipstaff, "init", "-q")
    git(tipstaff, "add", "-A")
    git(tipstaff, "commit", "-qm", "Change", "--allow-empty")

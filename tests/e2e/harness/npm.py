"""The programs from npm, where an unprivileged user can run them."""

import shutil
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]


def node_modules(scratch):
    installed = (REPOSITORY / "tools/node/node_modules").resolve()
    assert installed.is_dir(), "tools/node has no packages: run tools/test"
    if all(folder.stat().st_mode & 0o001 for folder in (installed, *installed.parents)):
        return installed

    copy = scratch / "node_modules"
    if not copy.exists():
        shutil.copytree(installed, copy, symlinks=True)
    return copy


def give_client(tipstaff, name):
    """Copies a script of clients/ into the workspace."""
    return tipstaff.write(name, (REPOSITORY / "tests/e2e/clients" / name).read_text())

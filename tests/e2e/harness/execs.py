"""An agent that has the daemon run its commands."""

import json
from pathlib import Path


def mount(name, path, **keys):
    """One [[mount]]."""
    keys = {"name": name, "path": str(path)} | keys
    return "[[mount]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def processes_marked(marker):
    """The ids of the processes, in any sandbox, that have exactly this argument."""
    found = []
    for listing in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if marker.encode() in listing.read_bytes().split(b"\0"):
                found.append(int(listing.parent.name))
        except OSError:
            continue
    return found


class Executor:
    """`executor.sh("ls", "--in", "a")` returns the finished `tipstaff exec`."""

    def __init__(self, tipstaff, policy, name="runner", flags=()):
        self.tipstaff = tipstaff
        self.name = name
        self.flags = flags
        self.token = tipstaff("agent", "add", name, "--policy", policy).stdout.strip()

    @property
    def env(self):
        return {"TIPSTAFF_TOKEN": self.token}

    def __call__(self, *arguments, token=None, **options):
        """Any other command, with the token."""
        return self.tipstaff(*arguments, env={"TIPSTAFF_TOKEN": token or self.token}, **options)

    def sh(self, script, *flags, **options):
        return self("exec", *self.flags, *flags, "--", "sh", "-c", script, **options)

    def spawn(self, script, *flags, token=None, **options):
        words = ["exec", *self.flags, *flags, "--", "sh", "-c", script]
        return self.tipstaff.spawn(*words, env={"TIPSTAFF_TOKEN": token or self.token}, **options)

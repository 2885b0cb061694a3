"""Shorthands for tests of what passes the gate."""

import shutil
import textwrap

import pytest

# With no attempts allowed, the daemon's resolver sends no query anywhere.
NO_DNS = {"RES_OPTIONS": "attempts:0"}


def curl(*arguments):
    return ["curl", "--silent", "--show-error", *arguments]


def gate_inputs(tipstaff, kind):
    """The recorded inputs of one kind, such as "judge", to any gate."""
    inputs = (record["input"].get("gate", {}) for record in tipstaff.log())
    return [each[kind] for each in inputs if kind in each]


def python(script, *arguments):
    return ["/usr/bin/python3", "-c", textwrap.dedent(script), *arguments]


def needs(program):
    """Skips a test whose client is not installed where a sandbox can see it."""
    missing = shutil.which(program, path="/usr/local/bin:/usr/bin:/bin") is None
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")

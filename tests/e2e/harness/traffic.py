"""Shorthands for tests of what passes the gate."""


def curl(*arguments):
    return ["curl", "--silent", "--show-error", *arguments]


def gate_inputs(tipstaff, kind):
    """The recorded inputs of one kind, such as "judge", to any gate."""
    inputs = (record["input"].get("gate", {}) for record in tipstaff.log())
    return [each[kind] for each in inputs if kind in each]

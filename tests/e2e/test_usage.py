"""What a mistyped command line is told."""

import pytest


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("approve", 1),
        ("status --x", 1),
        ("log -n x", 1),
        ("replay verify --x", 1),
        ("skill list --x", 1),
        ("screen inbound --x", 1),
        ("run --timeout", 125),
        ("browser --x", 125),
        ("hook claude-code --x", 2),
    ],
)
def test_a_bad_command_line_fails_as_its_command_does(tipstaff, words, status):
    said = tipstaff(*words.split(), status=status).stderr
    assert said.startswith("tipstaff: ") and len(said) < 200


def test_no_command_prints_the_help(tipstaff):
    bare = tipstaff(status=None)
    assert bare.returncode != 0
    assert "approvals" in bare.stderr


def test_an_unknown_command_is_named_with_the_nearest(tipstaff):
    assert '"aprove". The nearest is "approve"' in tipstaff("aprove", "x", status=None).stderr
    assert '"chek". The nearest is "check"' in tipstaff("policy", "chek", status=None).stderr


def test_a_side_program_names_the_nearest_command_too(tipstaff):
    assert 'The nearest is "verify"' in tipstaff("replay", "verfy", status=None).stderr


def test_a_persons_command_under_an_exported_token_names_the_variable(tipstaff):
    token = tipstaff("agent", "add", "helper").stdout.strip()

    refused = tipstaff("approvals", env={"TIPSTAFF_TOKEN": token}, status=1)

    assert "the caller is an agent, since $TIPSTAFF_TOKEN is set" in refused.stderr

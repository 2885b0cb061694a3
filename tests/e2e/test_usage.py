"""What a mistyped command line is told."""


def test_no_command_prints_the_help(tipstaff):
    bare = tipstaff(status=None)
    assert bare.returncode != 0
    assert "approvals" in bare.stderr


def test_an_unknown_command_is_named_with_the_nearest(tipstaff):
    assert '"aprove". The nearest is "approve"' in tipstaff("aprove", "x", status=None).stderr
    assert '"chek". The nearest is "check"' in tipstaff("policy", "chek", status=None).stderr

import signal

import pytest


@pytest.fixture
def temporary(tipstaff):
    folder = tipstaff.root / "tmp"
    folder.mkdir()
    tipstaff.own(folder)
    return folder


def test_the_demo_confirms_its_claims_and_leaves_nothing(tipstaff, temporary):
    demo = tipstaff("demo", env={"TMPDIR": temporary}, timeout=180)

    assert demo.stdout.count("✓") == 10
    assert list(temporary.iterdir()) == []
    assert not tipstaff.home.exists()


def test_an_interrupted_demo_cleans_up(tipstaff, temporary):
    demo = tipstaff.spawn("demo", env={"TMPDIR": temporary})
    demo.wait_for_output("2. ")

    demo.signal(signal.SIGINT)

    assert demo.wait().returncode == 1
    assert "interrupted" in demo.stderr
    assert list(temporary.iterdir()) == []

import pytest
from harness import Terminal

PASSPHRASE = "correct horse"


@pytest.fixture
def locked(tipstaff):
    tipstaff("passphrase", "set", input=PASSPHRASE + "\n")
    return tipstaff


def typing(tipstaff, passphrase, *command, expect):
    with Terminal(tipstaff, *command) as terminal:
        terminal.expect("passphrase: ")
        terminal.type(passphrase)
        terminal.expect(expect)
        assert PASSPHRASE not in terminal.shown
        assert terminal.echoes()
        return terminal.process.wait().returncode


def test_no_file_lets_anybody_in(tipstaff):
    tipstaff("status")
    key = (tipstaff.home / "keys/person.key").read_text().strip()

    tipstaff("passphrase", "set", input=PASSPHRASE)

    assert not (tipstaff.home / "keys/person.key").exists()
    assert "not valid" in tipstaff("approvals", env={"TIPSTAFF_TOKEN": key}, status=1).stderr
    assert "needs the passphrase" in tipstaff("approvals", status=1).stderr
    for file in tipstaff.home.rglob("*"):
        assert not file.is_file() or PASSPHRASE.encode() not in file.read_bytes()


def test_the_passphrase_logs_a_person_in_even_after_a_crash(locked):
    locked.kill_daemon()

    assert typing(locked, "wrong\n", "status", expect="the passphrase is wrong") == 1
    assert typing(locked, PASSPHRASE + "\n", "status", expect="by passphrase") == 0
    assert not (locked.home / "keys/person.key").exists()


def test_interrupting_the_prompt_leaves_the_terminal_as_it_was(locked):
    assert typing(locked, "half\x03", "approvals", expect="nothing was entered") == 1


def test_removing_the_passphrase_takes_the_passphrase(locked):
    locked("passphrase", "rm", status=1)

    assert typing(locked, PASSPHRASE + "\n", "passphrase", "rm", expect="new Person key") == 0
    assert locked.approvals() == []


def test_an_agent_needs_no_passphrase(tipstaff):
    token = tipstaff.json("agent", "add", "a")["token"]
    tipstaff("passphrase", "set", input=PASSPHRASE)

    assert tipstaff.run("echo", "hi", env={"TIPSTAFF_TOKEN": token}).stdout == "hi\n"


@pytest.mark.parametrize("weak", ["", "short"])
def test_a_weak_passphrase_changes_nothing(tipstaff, weak):
    tipstaff("passphrase", "set", input=weak, status=1)

    assert tipstaff.approvals() == []


def test_a_damaged_verifier_does_not_fall_back_to_a_key(locked):
    locked.stop_daemon()
    (locked.home / "keys/passphrase.scrypt").write_text("damaged")

    assert "passphrase.scrypt is damaged" in locked("approvals", status=1).stderr
    assert not (locked.home / "keys/person.key").exists()

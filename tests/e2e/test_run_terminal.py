"""A command under `tipstaff run` behaves in a terminal as it does outside."""

import fcntl
import os
import re
import signal
import termios
from pathlib import Path

import pytest
from harness import rule, wait_for

CTRL_C, CTRL_D, CTRL_Z = "\x03", "\x04", "\x1a"


class Terminal:
    """A terminal window with a program in it."""

    def __init__(self, tipstaff, *command):
        self.master, self.slave = os.openpty()
        os.set_blocking(self.master, False)
        self.resize(24, 80)
        self.modes = termios.tcgetattr(self.slave)
        self.unread = ""
        self.process = tipstaff.start(
            *command,
            env={"TERM": "dumb", "PS1": "outer> "},
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **dict.fromkeys(["stdin", "stdout", "stderr"], self.slave),
        )

    def resize(self, rows, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, bytes([rows, 0, columns, 0, 0, 0, 0, 0]))

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, pattern):
        def found():
            try:
                self.unread += os.read(self.master, 65536).decode()
            except BlockingIOError:
                return re.search(pattern, self.unread)

        match = wait_for(found, lambda: f"{pattern!r} in {self.unread!r}")
        self.unread = self.unread[match.end() :]
        return match

    def enter(self, line, then):
        self.type(line + "\r")
        return self.expect(then)


@pytest.fixture
def terminal(tipstaff):
    made = []

    def make(*command):
        made.append(Terminal(tipstaff, *command))
        return made[-1]

    yield make
    for window in made:
        os.close(window.master)
        os.close(window.slave)


@pytest.fixture
def shell(terminal):
    window = terminal("bash", "--norc", "-i")
    window.expect("outer> ")
    return window


def test_the_command_gets_a_terminal_that_is_not_the_users(terminal):
    window = terminal("tipstaff", "run", "--", "sh", "-c", "tty; stty size; stat -Lc %d /dev/stdin")

    device = window.expect(r"/dev/pts/0\r\n24 80\r\n(\d+)\r\n")[1]

    assert int(device) != os.fstat(window.slave).st_dev


def test_bash_inside_has_job_control_and_follows_a_resize(shell):
    shell.enter("tipstaff run -- env PS1='inner''> ' bash --norc", "inner> ")
    job = "sh -c 'echo $((6*7)); exec sleep 99'"

    shell.enter(job, "42")
    shell.type(CTRL_C)
    shell.expect("inner> ")
    shell.enter("echo status $?", "status 130")

    shell.enter(job, "42")
    shell.type(CTRL_Z)
    shell.expect(r"Stopped[\s\S]*inner> ")

    shell.resize(40, 100)
    shell.enter("until stty size | grep 4[0]; do sleep 0.02; done", "40 100")
    shell.enter("kill -9 %1; wait; disown -a; exit 7", "outer> ")
    shell.enter("echo status $?", "status 7")


def test_a_python_repl_is_interrupted_suspended_and_resumed(shell):
    shell.enter("tipstaff run -- python3 -q", ">>> ")
    shell.enter("import time; kept = 6; print(kept * 7); time.sleep(99)", "42")
    shell.type(CTRL_C)
    shell.expect(r"KeyboardInterrupt[\s\S]*>>> ")

    shell.type(CTRL_Z)
    shell.expect(r"Stopped[\s\S]*outer> ")
    shell.enter("fg", "python3 -q")
    wait_for(lambda: not termios.tcgetattr(shell.slave)[1] & termios.OPOST, "raw mode")
    shell.enter("kept * 111", r"666[\s\S]*>>> ")

    shell.type(CTRL_D)
    shell.expect("outer> ")
    shell.enter("echo status $?", "status 0")


def test_a_command_cannot_suspend_its_launcher_by_itself(shell):
    shell.enter("tipstaff run -- sh -c 'kill -STOP $$; exit 5'; echo status $?", "status 5")


def test_a_suspended_sandbox_stands_still_and_is_swept_first(tipstaff, shell):
    plant = "git init -q; touch .git/hooks/pre-commit; echo $((6*7))"
    shell.enter(f"tipstaff run -- sh -c 'setsid sleep 99 & {plant}; wait'", "42")

    shell.type(CTRL_Z)
    shell.expect(r"hooks.untrusted[\s\S]*Stopped")

    def states(pid):
        tasks = Path(f"/proc/{pid}/task").glob("*/children")
        for child in " ".join(task.read_text() for task in tasks).split():
            yield " ".join(Path(f"/proc/{child}/stat").read_text().split()[1:3])
            yield from states(child)

    wait_for(lambda: "(sleep) T" in states(shell.process.pid), "the detached child to stop")
    shell.enter("kill -9 %1; echo $((5*5))", "25")


def test_sigterm_gives_the_true_status_and_the_terminal_back(terminal):
    window = terminal("tipstaff", "run", "--", "sh", "-c", "echo ready; exec sleep 99")
    window.expect("ready")
    assert termios.tcgetattr(window.slave) != window.modes

    window.process.signal(signal.SIGTERM)

    assert window.process.wait().returncode == 143
    assert termios.tcgetattr(window.slave) == window.modes


def test_all_output_is_shown_before_the_end(terminal):
    window = terminal("tipstaff", "run", "--", "seq", "20000")

    shown = window.expect(r"[\s\S]*20000\r\n")[0]

    assert shown.split() == [str(number) for number in range(1, 20001)]


def test_a_pipeline_gets_plain_bytes_and_typed_lines(shell):
    shell.enter("tipstaff run -- sh -c 'echo $((6*7)) >&2; cat' | od -An -c", "42\r\n")

    shell.type("ab\r" + CTRL_D)

    shell.expect(r"a +b +\\n\r\n")


def test_a_background_job_leaves_the_keyboard_to_the_shell(shell):
    shell.enter("tipstaff run -- sh -c 'echo $((6*7)); read line; echo got $line' &", "42\r")
    shell.enter("echo $((5*5)); jobs", r"25\r\n.*Running")

    shell.enter("fg", "got .line'\r\n")
    shell.enter("typed", "got typed")


def test_a_question_is_shown_in_whole_lines_and_typing_does_not_answer_it(
    tipstaff, terminal, origin
):
    policy = tipstaff.policy(origin, rules=[rule(origin, "ask")])
    window = terminal("tipstaff", "run", "--policy", policy, "--", "curl", "-s", origin.url())
    approval = window.expect(r"\r\n  .*tipstaff approve (\w+).*\r\n")[1]

    window.enter(f"y\rtipstaff approve {approval}", approval)

    assert [question["id"] for question in tipstaff.approvals()] == [approval]
    tipstaff("approve", approval)
    window.expect("hello")

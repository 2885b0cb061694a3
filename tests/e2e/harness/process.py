import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from harness.waiting import PATIENCE, wait_for


class Process:
    """A program in a process group of its own, whose output can be read while it runs."""

    def __init__(self, command, **options):
        self._files = {
            name: tempfile.TemporaryFile("a+b")  # noqa: SIM115
            for name in ("stdout", "stderr")
        }
        defaults = {"stdin": subprocess.PIPE, "start_new_session": True, **self._files}
        self.popen = subprocess.Popen([str(word) for word in command], **defaults | options)
        self.pid = self.popen.pid

    @property
    def stdout(self):
        return self._output("stdout")

    @property
    def stderr(self):
        return self._output("stderr")

    @property
    def returncode(self):
        """None while it runs."""
        return self.popen.poll()

    def send(self, text):
        self.popen.stdin.write(text.encode() if isinstance(text, str) else text)
        self.popen.stdin.flush()

    def signal(self, number):
        self.popen.send_signal(number)

    def wait_for_output(self, text):
        def said():
            return text in self.stdout + self.stderr

        wait_for(lambda: self.returncode is not None or said(), lambda: f"{text!r} from {self!r}")
        assert said(), f"{self!r} ended without {text!r}"

    def wait(self, timeout=PATIENCE):
        """Closes its input and waits for its end. Returns itself."""
        if self.popen.stdin:
            with contextlib.suppress(BrokenPipeError):
                self.popen.stdin.close()
        wait_for(lambda: self.returncode is not None, lambda: f"the end of {self!r}", timeout)
        return self

    def kill(self):
        if self.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.popen.kill()
        self.wait()

    def __repr__(self):
        command = " ".join(self.popen.args)
        return f"<{command}: status {self.returncode}\n{self.stdout[-2000:]}{self.stderr[-2000:]}>"

    def _output(self, name):
        descriptor = self._files[name].fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")


def end_programs_in(folder):
    """Kills each process that runs a program from a folder of the tests' own."""
    for program in Path("/proc").glob("[0-9]*/exe"):
        with contextlib.suppress(OSError):
            if program.readlink().parent == folder:
                os.kill(int(program.parent.name), signal.SIGKILL)

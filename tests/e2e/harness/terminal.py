import contextlib
import fcntl
import os
import termios

from harness.waiting import wait_for


class Terminal:
    """Runs `tipstaff` on a terminal of its own, as a person would."""

    def __init__(self, tipstaff, *arguments):
        self._master, slave = os.openpty()
        os.set_blocking(self._master, False)
        self.shown = ""
        self._read_to = 0
        self.process = tipstaff.spawn(
            *arguments,
            env={"NO_COLOR": "1"},
            stdin=slave,
            stdout=slave,
            stderr=slave,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self._slave = slave

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        os.close(self._master)
        os.close(self._slave)

    def expect(self, text):
        """Waits for `text` to be shown, after whatever was expected before."""

        def found():
            with contextlib.suppress(BlockingIOError):
                self.shown += os.read(self._master, 65536).decode(errors="replace")
            return text in self.shown[self._read_to :]

        wait_for(found, lambda: f"{text!r} on a terminal that shows:\n{self.shown}")
        self._read_to = self.shown.index(text, self._read_to) + len(text)

    def type(self, text):
        os.write(self._master, text.encode())

    def resize(self, rows, columns):
        termios.tcsetwinsize(self._master, (rows, columns))

    def echoes(self):
        return bool(termios.tcgetattr(self._slave)[3] & termios.ECHO)

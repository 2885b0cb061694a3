import contextlib
import fcntl
import json
import os
import signal
import struct

from harness.policy import policy_text
from harness.process import Process
from harness.waiting import PATIENCE, wait_for

NOBODY = 65534
# AddressSanitizer keeps freed memory, so a sanitized daemon's size says nothing.
SANITIZED = bool(os.environ.get("TIPSTAFF_SANITIZED"))
FLOCK = struct.Struct("hhqqi4x")


class Tipstaff:
    """One user of the programs, with a throwaway home and workspace. Never root.

    `tipstaff("status")` runs a command and `tipstaff.run("curl", url, policy=path)` a sandbox. Both
    return the finished Process; `spawn` and `spawn_run` return it while it runs.
    """

    def __init__(self, programs, root, home="state"):
        self.programs = programs
        self.root = root
        self.uid = os.getuid() or NOBODY
        self.gid = os.getgid() if os.getuid() else NOBODY
        self.home = root / home
        self.user_home = root / "user"
        self.workspace = root / "workspace"
        self.env = {
            "PATH": f"{programs}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.user_home),
            "LANG": "C.UTF-8",
            "TIPSTAFF_HOME": str(self.home),
            # No test may reach an engine that it did not start.
            "DOCKER_HOST": f"unix://{root}/no-engine.sock",
        }
        if SANITIZED:
            # The daemon has no terminal to report to, and a test may expect a command to fail.
            self.env["ASAN_OPTIONS"] = f"log_path={root}/sanitizer"
            self.env["UBSAN_OPTIONS"] = f"log_path={root}/sanitizer:print_stacktrace=1"
        # A test that damages the log on purpose turns this off.
        self.verify_at_end = True
        self._processes = []

        self.user_home.mkdir()
        self.workspace.mkdir()
        self.own(root)

    def own(self, path):
        """Gives the user a file, or a folder with all that is in it."""
        for each in (path, *(path.rglob("*") if path.is_dir() else ())):
            os.lchown(each, self.uid, self.gid)

    def write(self, path, content):
        """Writes a file of the user's. A relative path is in the workspace."""
        path = self.workspace / path
        for folder in reversed(path.parents):
            if not folder.exists():
                folder.mkdir()
                self.own(folder)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.own(path)
        return path

    def policy(self, *origins, name="policy.toml", **options):
        """Writes `policy_text(*origins, **options)` outside the workspace, and gives its path."""
        return self.write(self.root / name, policy_text(*origins, **options))

    def settings(self, text):
        return self.write(self.home / "settings.toml", text)

    def start(self, *command, env=None, cwd=None, **options):
        """Starts any program as the user. `env` adds variables, and None as a value removes one."""
        variables = {k: str(v) for k, v in (self.env | (env or {})).items() if v is not None}
        if os.getuid() == 0:
            options = {"user": self.uid, "group": self.gid, "extra_groups": []} | options
        process = Process(command, env=variables, cwd=cwd or self.workspace, **options)
        self._processes.append(process)
        return process

    def spawn(self, *arguments, **options):
        return self.start(self.programs / "tipstaff", *arguments, **options)

    def __call__(self, *arguments, input=None, status=0, timeout=PATIENCE, **options):
        """Runs `tipstaff` and asserts its exit status, unless `status` is None."""
        process = self.spawn(*arguments, **options)
        if input is not None:
            process.send(input)
        process.wait(timeout)
        assert status is None or process.returncode == status, process
        return process

    def run(self, *command, policy=None, flags=(), **options):
        return self(*_run_arguments(command, policy, flags), **options)

    def spawn_run(self, *command, policy=None, flags=(), **options):
        return self.spawn(*_run_arguments(command, policy, flags), **options)

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def approvals(self):
        return self.json("approvals")

    def wait_for_approvals(self, count):
        def enough():
            pending = self.approvals()
            return pending if len(pending) >= count else None

        return wait_for(enough, lambda: f"{count} questions, with {self._running()} running")

    def wait_for_approval(self):
        return self.wait_for_approvals(1)[0]

    def log(self):
        return [json.loads(line) for line in self("log", "--json").stdout.splitlines()]

    def daemon_pid(self):
        """Who holds this home's lock, or None."""
        asked = FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0)
        with contextlib.suppress(FileNotFoundError), open(self.home / "daemon.lock") as lock:
            kind, *_, pid = FLOCK.unpack(fcntl.fcntl(lock, fcntl.F_GETLK, asked))
            return None if kind == fcntl.F_UNLCK else pid

    def kill_daemon(self, number=signal.SIGKILL):
        """Signals the daemon, and waits until that process has gone."""
        pid = self.daemon_pid()
        assert pid, "no daemon is running"
        os.kill(pid, number)
        wait_for(lambda: self.daemon_pid() != pid, "the daemon to end")

    def stop_daemon(self):
        if self.daemon_pid():
            self.kill_daemon(signal.SIGTERM)

    def end_processes(self):
        for process in self._processes:
            process.kill()
        try:
            self.stop_daemon()
        finally:
            if self.daemon_pid():
                self.kill_daemon()

    def verify(self):
        reports = [report.read_text(errors="replace") for report in self.root.glob("sanitizer.*")]
        assert not reports, "\n".join(reports)
        if self.verify_at_end and (self.home / "log").exists():
            self("replay", "verify")

    def _running(self):
        return [process for process in self._processes if process.returncode is None]


def _run_arguments(command, policy, flags):
    return ["run", *(["--policy", policy] if policy else []), *flags, "--", *command]

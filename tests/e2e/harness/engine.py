"""A private Docker engine, and images for it that are made from this machine's own programs."""

import contextlib
import http.client
import io
import json
import os
import re
import shutil
import socket
import subprocess
import tarfile
import urllib.parse
from pathlib import Path

from harness.process import Process
from harness.waiting import PATIENCE, wait_for

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
IMAGE = "tools:latest"


class Unavailable(Exception):
    """Why no engine can run here."""


class UnixConnection(http.client.HTTPConnection):
    def __init__(self, path):
        super().__init__("docker", timeout=PATIENCE)
        self.path = path

    def connect(self):
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.connect(str(self.path))


class Engine:
    """It has no network, and shares nothing with an engine that the machine may have."""

    def __init__(self, folder, group):
        dockerd = shutil.which("dockerd", path=SYSTEM_PATH)
        if not dockerd or not shutil.which("busybox"):
            folder.rmdir()
            raise Unavailable("it needs the packages docker.io and busybox-static")
        if os.getuid() != 0:
            folder.rmdir()
            raise Unavailable("only root can start dockerd")

        self.folder = folder
        self.socket = folder / "docker.sock"
        self.host = f"unix://{self.socket}"
        folder.chmod(0o755)
        self._processes = []
        try:
            self._start(dockerd)
            os.chown(self.socket, 0, group)
            self.add_image(IMAGE, root_archive("curl"))
        except BaseException:
            self.close()
            raise

    def _start(self, dockerd):
        # Left to itself, dockerd would use the machine's containerd if one is running.
        folder, containerd = self.folder, self.folder / "containerd.sock"
        (folder / "containerd.toml").write_text(
            'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n'
            f'[plugins."io.containerd.internal.v1.opt"]\npath = "{folder}/opt"\n'
        )
        self._serve(
            ["containerd", f"--config={folder}/containerd.toml", f"--address={containerd}"]
            + [f"--root={folder}/containerd", f"--state={folder}/containerd-state"],
            containerd.exists,
        )
        (folder / "daemon.json").write_text("{}")
        self._serve(
            [dockerd, f"--host={self.host}", f"--containerd={containerd}"]
            + [f"--data-root={folder}/data", f"--exec-root={folder}/run"]
            + [f"--pidfile={folder}/pid", f"--config-file={folder}/daemon.json"]
            + ["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"],
            self._answers,
        )

    def _serve(self, command, ready):
        process = Process(command, env={"PATH": SYSTEM_PATH})
        self._processes.append(process)
        wait_for(lambda: process.returncode is not None or ready(), lambda: repr(process))
        if process.returncode is not None:
            raise Unavailable(f"{command[0]} did not start: {process.stderr[-500:]}")

    def _answers(self):
        with contextlib.suppress(OSError):
            return self.call("GET", "/_ping") == b"OK"

    def call(self, method, path, body=None, **query):
        if isinstance(body, dict):
            body = json.dumps(body)
        with contextlib.closing(UnixConnection(self.socket)) as connection:
            target = f"{path}?{urllib.parse.urlencode(query, doseq=True)}"
            connection.request(method, target, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = response.read()
        assert response.status < 400, answer
        return answer

    def add_image(self, name, archive, *changes):
        """`changes` are lines of a Dockerfile, such as "ENV A=b"."""
        self.call("POST", "/images/create", archive, fromSrc="-", repo=name, changes=changes)

    def containers(self, tipstaff=None, stopped=True):
        """The ids of one user's containers, or of all."""
        filters = {"label": [f"tipstaff.home={tipstaff.home}"]} if tipstaff else {}
        found = self.call("GET", "/containers/json", all=int(stopped), filters=json.dumps(filters))
        return [container["Id"] for container in json.loads(found)]

    def inspect(self, container):
        return json.loads(self.call("GET", f"/containers/{container}/json"))

    def close(self):
        with contextlib.suppress(OSError, AssertionError):
            for container in self.containers():
                self.call("DELETE", f"/containers/{container}", force=1)
        for process in reversed(self._processes):
            process.popen.terminate()
            process.wait()
        mounts = [line.split()[1] for line in Path("/proc/mounts").read_text().splitlines()]
        for mount in reversed(mounts):
            if Path(mount).is_relative_to(self.folder):
                subprocess.run(["umount", mount], check=False)
        shutil.rmtree(self.folder, ignore_errors=True)


def root_archive(*programs):
    """A root file system: busybox, and these programs with their libraries. It has no /etc."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
        busybox = shutil.which("busybox")
        tar.add(busybox, "bin/busybox")
        for applet in set(_output_of(busybox, "--list").split()) - {"busybox"}:
            link = tarfile.TarInfo(f"bin/{applet}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            tar.addfile(link)

        for program in map(shutil.which, programs):
            tar.add(program, f"usr/bin/{Path(program).name}")
            for library in re.findall(r"(/\S+) \(0x", _output_of("ldd", program)):
                tar.add(library)
    return archive.getvalue()


def _output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout

"""A daemon whose memory is watched, and agents that press on it."""

import contextlib
import http.client
import json
import os
import re
import resource
import select
import shutil
import socket
import threading
import time
from pathlib import Path

import pytest

from harness import REPOSITORY
from harness.execs import mount
from harness.policy import rule
from harness.process import Process
from harness.user import SANITIZED
from harness.waiting import PATIENCE, wait_for

MIB = 1 << 20
PYCAPNP = (
    Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tipstaff/pycapnp/bin/python"
)
TOOLS = '[[tool]]\nname = "deploy"\nrisk = "high"\n'


class LoadedDaemon:
    """Every listener is on. The origin's /open is allowed, and the rest of it is asked about."""

    def __init__(self, tipstaff, origin, schemas, settings="", **limits):
        self.tipstaff, self.origin, self.schemas = tipstaff, origin, schemas
        self._cleanup = contextlib.ExitStack()
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        for schema in (REPOSITORY / "schemas").glob("*.capnp"):
            shutil.copy(schema, schemas)

        keys = "".join(f"{key} = {value}\n" for key, value in limits.items())
        tipstaff.settings(f"{settings}\n[http]\n[limits]\n{keys}")
        self.policy = tipstaff.policy(
            origin,
            rules=[rule(origin, "allow", paths=["/open"])],
            extra=TOOLS + mount("workspace", tipstaff.workspace, write=True, private=False),
        )
        tipstaff("agent", "list")
        status = tipstaff.json("status")
        self.pid = status["pid"]
        self.ports = {name: status[f"{name}Port"] for name in ("api", "proxy", "console", "http")}
        self._at_rest = self._memory("VmRSS")

    def agent(self, name):
        return Agent(self, self.tipstaff.json("agent", "add", name, "--policy", self.policy))

    def connect(self, listener, sending=b""):
        """A connection that stays open until the test ends. `listener` is a key of `ports`."""
        if listener == "unix":
            client = self._cleanup.enter_context(socket.socket(socket.AF_UNIX))
            client.connect(str(self.tipstaff.home / "api.sock"))
            client.settimeout(PATIENCE)
        else:
            address = ("127.0.0.1", self.ports[listener])
            client = self._cleanup.enter_context(socket.create_connection(address, PATIENCE))
        client.sendall(sending)
        return client

    def deaf_port(self):
        """Leads to the API, and passes on the replies of a login, but no large one or any after."""
        server = self._cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        daemon = self.connect("api")

        def carry(source, sink, most):
            with contextlib.suppress(OSError):
                while (data := source.recv(1 << 16)) and len(data) < most:
                    sink.sendall(data)

        def serve():
            client = self._cleanup.enter_context(server.accept()[0])
            threading.Thread(target=carry, args=(daemon, client, 4096), daemon=True).start()
            carry(client, daemon, MIB)

        threading.Thread(target=serve, daemon=True).start()
        return server.getsockname()[1]

    def wait_until_reads_stop(self):
        """That can be before the last: no call is taken from a client that is far behind."""
        counts = [0]

        def stopped():
            time.sleep(1)
            counts.append(self.tipstaff("log", "--json").stdout.count("read_file"))
            return counts[-1] == counts[-2] > 0

        wait_for(stopped)

    def assert_grew_under(self, mebibytes):
        """The same process still serves, and its memory never rose by more."""
        assert self.tipstaff.json("status")["pid"] == self.pid
        if not SANITIZED:
            assert (self._memory("VmHWM") - self._at_rest) / MIB < mebibytes

    def later(self, function):
        self._cleanup.callback(function)

    def close(self):
        self._cleanup.close()

    def _memory(self, name):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(rf"{name}:\s+(\d+)", status)[1]) * 1024


class Agent:
    def __init__(self, daemon, added):
        self.daemon, self.token = daemon, added["token"]

    def head(self, path="/open", method="GET", token=None, **fields):
        """Of a request to the origin, for the proxy."""
        fields["Proxy_Authorization"] = f"Bearer {token or self.token}"
        lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
        return f"{method} {self.daemon.origin.url(path)} HTTP/1.1\r\n{lines}\r\n".encode()

    def send(self, *arguments, body=b"", **options):
        return self.daemon.connect("proxy", self.head(*arguments, **options) + body)

    def fetch(self, *arguments, **options):
        with self.send(*arguments, **options) as client:
            return response_on(client)

    def post(self, route, token=None, **fields):
        """To one of the JSON routes."""
        body = json.dumps(fields).encode()
        with self.announce(route, len(body), token) as client:
            client.sendall(body)
            return response_on(client)

    def announce(self, route, size, token=None, more=""):
        return self.daemon.connect(
            "http",
            f"POST /api/v1/{route} HTTP/1.1\r\nAuthorization: Bearer {token or self.token}\r\n"
            f"Content-Length: {size}\r\n{more}\r\n".encode(),
        )

    def open_session(self):
        return json.loads(self.post("agent/openSession")[1])["token"]

    def begin_flood(self, kind, count, size=0, port=None):
        if not PYCAPNP.exists():
            pytest.skip("no pycapnp: tools/test needs micromamba for it")
        script = REPOSITORY / "tests/e2e/clients/flood.py"
        port = port or self.daemon.ports["api"]
        command = [PYCAPNP, script, self.daemon.schemas / "api.capnp", port, kind, count, size]
        flood = Process(command, env={"TIPSTAFF_TOKEN": self.token})
        self.daemon.later(flood.kill)
        return flood

    def flood(self, *arguments, **options):
        return answers_to(self.begin_flood(*arguments, **options))


def answers_to(flood):
    """How often each came."""
    assert flood.wait(2 * PATIENCE).returncode == 0, flood
    return json.loads(flood.stdout)


def count_of(answers, words):
    return sum(count for answer, count in answers.items() if words in answer)


def response_on(client):
    """Its status and its text."""
    response = http.client.HTTPResponse(client)
    response.begin()
    return response.status, response.read().decode()


def answered(clients):
    """Those that have something to read, or have been closed."""
    poll = select.poll()
    for client in clients:
        poll.register(client, select.POLLIN)
    ready = {descriptor for descriptor, _ in poll.poll(0)}
    return [client for client in clients if client.fileno() in ready]

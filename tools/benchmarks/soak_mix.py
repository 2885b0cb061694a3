"""What the soak's clients do. Each checks the answer that it gets, and enters it in the ledger."""

import http.client
import json
import ssl
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import peers
from measuring import Daemon
from soak_ledger import Ledger

SECRET = "sk-live-7Qm4zX9fKd2Lw8Rb5Tn1Yc6Vh3Jp0Gs4Ae7U"
PAGE = "0123456789abcdef" * 64
LARGE_SIZE = 256 * 1024
ASK_SECONDS = 15
PATIENCE = 60

LOCATIONS = f"""
location / {{ return 200 '{PAGE}'; }}
location /large/ {{ try_files /large =404; }}
location /echo/ {{
  if ($http_authorization != "Bearer {SECRET}") {{ return 401; }}
  return 200 '$http_authorization';
}}
"""

POLICY = """
[network]
default = "deny"
ask_timeout = "{ask_seconds}s"
allow_private = ["127.0.0.1:{origin.plain_port}", "127.0.0.1:{origin.tls_port}"]
upstream_ca = ["{origin.authority}"]
hosts = {{ {hosts} }}
rule = [
  {{ host = "{peers.OPAQUE_HOST}", action = "allow", inspect = false }},
  {{ host = "*.test", paths = ["/denied"], action = "deny" }},
  {{ host = "*.test", paths = ["/held"], action = "ask" }},
  {{ host = "*.test", action = "allow" }},
]

[sandbox]
secrets = ["TOKEN"]

[[tool]]
name = "search"
risk = "low"

[[tool]]
name = "deploy"
risk = "high"
"""


class Surprise(Exception):
    """An answer that the policy does not call for."""


def expect(got: object, wanted: object) -> None:
    if got != wanted:
        raise Surprise(f"wanted {wanted!r:.100}, got {got!r:.300}")


@dataclass(frozen=True)
class Client:
    """`copies` threads each call `act` once in `seconds`, or less often if it takes longer."""

    act: Callable[[], None]
    seconds: float
    copies: int = 1


class Mix:
    def __init__(self, daemon: Daemon, origin: peers.Origin, ledger: Ledger) -> None:
        self.daemon, self.origin, self.ledger = daemon, origin, ledger
        (origin.folder / "large").write_bytes(bytes(LARGE_SIZE))

        daemon.call("secret", "set", "TOKEN", "--host", peers.BOUND_HOST, input=SECRET + "\n")
        self.placeholder = daemon.json("secret", "list")[0]["placeholder"]

        hosts = ", ".join(f'"{host}" = "127.0.0.1"' for host in peers.HOSTS)
        policy = POLICY.format(origin=origin, peers=peers, hosts=hosts, ask_seconds=ASK_SECONDS)
        self.policy = daemon.folder / "policy.toml"
        self.policy.write_text(policy)
        names = ("traffic", "harness", "executor")
        self.tokens = {name: daemon.add_agent(name, policy) for name in names}

        self.status = daemon.json("status")
        self.trust_gate = ssl.create_default_context(cafile=daemon.home / "authority.pem")
        self.trust_origin = ssl.create_default_context(cafile=origin.authority)

    def clients(self) -> list[Client]:
        return [
            Client(self.plain, 0.5, copies=2),
            Client(self.inspected, 0.5),
            Client(self.with_secret, 0.5),
            Client(self.tunnelled, 0.5),
            Client(self.left_halfway, 1),
            Client(self.denied, 0.2),
            Client(lambda: self.held("approve", 200, "allow"), 2, copies=2),
            Client(lambda: self.held("deny", 403, "deny"), 2),
            Client(lambda: self.held("expire", 403, "deny"), ASK_SECONDS, copies=4),
            Client(self.abandoned, 2),
            Client(self.session, 1),
            Client(self.approved_call, 2),
            Client(self.run, 2),
            Client(self.execute, 2),
            Client(self.passing_agent, 2),
        ]

    def _connect(
        self, host: str = peers.HOST, trust: ssl.SSLContext | None = None, token: str = ""
    ) -> closing[http.client.HTTPConnection]:
        proxy = ("127.0.0.1", self.status["proxyPort"])
        connection = http.client.HTTPConnection(*proxy, timeout=PATIENCE)
        if trust:
            connection = http.client.HTTPSConnection(*proxy, timeout=PATIENCE, context=trust)
        connection.set_tunnel(
            host,
            self.origin.tls_port if trust else self.origin.plain_port,
            {"Proxy-Authorization": f"Bearer {token or self.tokens['traffic']}"},
        )
        return closing(connection)

    @staticmethod
    def _get(connection: http.client.HTTPConnection, path: str, **headers: str) -> tuple[int, str]:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()

    def _pages(self, kind: str, connection: http.client.HTTPConnection, count: int) -> None:
        for _ in range(count):
            mark = self.ledger.mark()
            expect(self._get(connection, f"/{mark}"), (200, PAGE))
            self.ledger.acknowledge(kind, mark, "allow")

    def plain(self) -> None:
        with self._connect() as connection:
            self._pages("plain requests", connection, 50)

    def inspected(self) -> None:
        with self._connect(trust=self.trust_gate) as connection:
            self._pages("inspected requests", connection, 30)

    def with_secret(self) -> None:
        bearer = f"Bearer {self.placeholder}"
        with self._connect(peers.BOUND_HOST, self.trust_gate) as connection:
            for mark in [self.ledger.mark() for _ in range(10)]:
                expect(self._get(connection, f"/echo/{mark}", Authorization=bearer), (200, bearer))
                self.ledger.acknowledge("requests with a secret", mark, "allow")

    def tunnelled(self) -> None:
        with self._connect(peers.OPAQUE_HOST, self.trust_origin) as connection:
            expect(len(self._get(connection, "/large/")[1]), LARGE_SIZE)
        self.ledger.acknowledge("opaque tunnels", peers.OPAQUE_HOST, "allow")

    def left_halfway(self) -> None:
        mark = self.ledger.mark()
        with self._connect(trust=self.trust_gate) as connection:
            connection.request("GET", f"/large/{mark}")
            expect(connection.getresponse().status, 200)
        self.ledger.acknowledge("responses left unread", mark, "allow")

    def denied(self) -> None:
        mark = self.ledger.mark()
        with self._connect() as connection:
            expect(self._get(connection, f"/denied/{mark}")[0], 403)
        self.ledger.acknowledge("denied requests", mark, "deny")

    def held(self, fate: str, status: int, outcome: str) -> None:
        mark = self.ledger.mark()
        with self._connect() as connection:
            connection.request("POST", f"/held/{fate}/{mark}", mark + PAGE)
            expect(connection.getresponse().status, status)
        self.ledger.acknowledge(f"holds to {fate}", mark, outcome)

    def abandoned(self) -> None:
        with self._connect() as connection:
            connection.request("GET", f"/held/abandon/{self.ledger.mark()}")
            time.sleep(1)
        self.ledger.actions["holds abandoned"] += 1

    def answer_questions(self) -> None:
        """The person."""
        answers: dict[str, list[str]] = {"approve": [], "deny": []}
        for question in self.daemon.json("approvals"):
            if "tool" in question["action"] or "/held/approve/" in question["summary"]:
                answers["approve"].append(question["id"])
            elif "/held/deny/" in question["summary"]:
                answers["deny"].append(question["id"])

        for command, step in (("approve", "approved"), ("deny", "denied")):
            if answers[command]:
                self.daemon.call(command, *answers[command])
            for approval in answers[command]:
                self.ledger.acknowledge("answers", approval, step)

    def _post(self, token: str, route: str, **fields: object) -> Any:
        address = ("127.0.0.1", self.status["httpPort"])
        with closing(http.client.HTTPConnection(*address, timeout=PATIENCE)) as connection:
            headers = {"Authorization": f"Bearer {token}"}
            connection.request("POST", f"/api/v1/{route}", json.dumps(fields), headers)
            response = connection.getresponse()
            reply = json.load(response)
        expect((response.status, reply.get("error")), (200, None))
        return reply

    def _ruling(self, session: str, method: str, outcome: str, **call: object) -> Any:
        ruling = self._post(session, f"session/{method}", **call)
        expect(ruling["outcome"], outcome)
        self.ledger.acknowledge("tool verdicts", ruling["attempt"], outcome)
        return ruling

    def session(self) -> None:
        session = self._post(self.tokens["harness"], "agent/openSession")["token"]
        delegate = self._post(session, "session/delegate")["token"]
        for caller in (session, delegate) * 5:
            self._ruling(caller, "ask", "allow", tool="search", arguments={"q": time.time_ns()})
        self._post(session, "session/report", source="search", text=PAGE)

        mark = self.ledger.mark()
        self._post(session, "session/raiseTaint", cause=f"read {mark}")
        self.ledger.acknowledge("sessions that raised taint", mark)
        self._post(session, "session/close")

    def approved_call(self) -> None:
        session = self._post(self.tokens["harness"], "agent/openSession")["token"]
        call = {"tool": "deploy", "arguments": {"release": time.time_ns()}}
        approval = self._ruling(session, "ask", "ask", **call)["approval"]
        expect(self._post(session, "session/wait", approval=approval)["status"], "approved")

        ruling = self._ruling(session, "spend", "allow", approval=approval, **call)
        self.ledger.acknowledge("approved tool calls", approval, "spent")
        self._post(session, "session/finish", attempt=ruling["attempt"])
        self._post(session, "session/close")

    def _command(self, kind: str, *words: str, **variables: str) -> None:
        command, request = self.ledger.mark(), self.ledger.mark()
        url = f"http://{peers.HOST}:{self.origin.plain_port}/{request}"
        ran = subprocess.run(
            [self.daemon.programs / "tipstaff", *words, "--", "curl", "-sSA", command, url],
            env=self.daemon.variables | variables,
            cwd=self.daemon.workspace,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        expect(ran.stderr if ran.returncode else ran.stdout, PAGE)
        self.ledger.acknowledge(kind, command, "allow")
        self.ledger.acknowledge("requests from sandboxes", request, "allow")

    def run(self) -> None:
        self._command("run commands", "run", "--policy", str(self.policy))

    def execute(self) -> None:
        self._command("exec commands", "exec", TIPSTAFF_TOKEN=self.tokens["executor"])

    def passing_agent(self) -> None:
        """It is removed with a session open and a question unanswered."""
        name = self.ledger.mark()
        token = self.daemon.json("agent", "add", name, "--policy", self.policy)["token"]
        self._post(token, "agent/openSession")
        with self._connect(trust=self.trust_gate, token=token) as connection:
            self._pages("inspected requests", connection, 1)
            connection.request("GET", "/held/unanswered")
            self.daemon.call("agent", "rm", name)
        self.ledger.acknowledge("agents added and removed", name)

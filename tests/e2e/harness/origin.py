"""A loopback HTTP or HTTPS server that answers as a test tells it to, and notes what reached it."""

import contextlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes
    # The handler, whose `rfile` and `wfile` serve a route that speaks for itself.
    raw: BaseHTTPRequestHandler = field(repr=False)

    @property
    def path(self):
        return self.target.partition("?")[0]


@dataclass
class Response:
    # An iterable is sent chunked, each piece as soon as it is produced.
    body: str | bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Origin:
    """`requests` and `connections` are what reached it. Without a route it answers "hello"."""

    def __init__(self, host, authority=None):
        self.host = host
        self.authority = authority
        self.requests = []
        self.connections = 0
        self.tls = authority.server_context(host) if authority else None
        self._routes = {"": Response("hello\n")}

        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.origin = self
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path="/"):
        return f"{'https' if self.tls else 'http'}://{self.host}:{self.port}{path}"

    def route(self, prefix, answer):
        """Answers the paths that begin with `prefix`. The longest prefix wins.

        `answer` is a Response, a body, or a function from a Request to either. A function that
        returns None has spoken on `request.raw` itself, and the connection is then closed.
        """
        self._routes[prefix] = answer

    def seen(self):
        """What reached it, as ["GET /path?query", ...]."""
        return [f"{request.method} {request.target}" for request in self.requests]

    def answer(self, request):
        self.requests.append(request)
        answer = self._routes[max(filter(request.path.startswith, self._routes), key=len)]
        if callable(answer):
            answer = answer(request)
        return answer if answer is None or isinstance(answer, Response) else Response(answer)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def verify_request(self, request, client_address):
        self.origin.connections += 1
        return True

    def finish_request(self, request, client_address):
        # Clients that hang up, or distrust the certificate, are part of many tests.
        with contextlib.suppress(OSError):
            if self.origin.tls:
                request = self.origin.tls.wrap_socket(request, server_side=True)
            with request:
                super().finish_request(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._exchange
        raise AttributeError(name)

    def log_message(self, *_):
        pass

    def _exchange(self):
        request = Request(self.command, self.path, self.headers, self._read_body(), self)
        response = self.server.origin.answer(request)
        if response is None:
            self.close_connection = True
        else:
            self._send(response)

    def _read_body(self):
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))

        chunks = []
        while size := int(self.rfile.readline().split(b";")[0] or b"0", 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        while self.rfile.readline().strip():
            pass
        return b"".join(chunks)

    def _send(self, response):
        body = response.body.encode() if isinstance(response.body, str) else response.body
        whole = isinstance(body, bytes)
        framing = {"Content-Length": len(body)} if whole else {"Transfer-Encoding": "chunked"}

        self.send_response(response.status)
        for name, value in (framing | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()

        if self.command == "HEAD":
            return
        if whole:
            self.wfile.write(body)
            return
        for chunk in filter(None, body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

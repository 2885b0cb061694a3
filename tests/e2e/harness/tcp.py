"""A loopback server for what is not HTTP, or not well-behaved HTTP."""

import contextlib
import socket
import socketserver
import threading


class TcpServer:
    """Calls `serve(connection)` for each connection. A policy takes it as it takes an Origin."""

    def __init__(self, serve, host="raw.test", authority=None, address="127.0.0.1"):
        self.host = host
        self.authority = authority
        self.connections = 0
        tls = authority.server_context(host) if authority else None
        owner = self

        class Server(socketserver.ThreadingTCPServer):
            address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
            daemon_threads = True

            def finish_request(self, request, _):
                owner.connections += 1
                request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                with contextlib.suppress(OSError, EOFError):
                    connection = tls.wrap_socket(request, server_side=True) if tls else request
                    with connection:
                        serve(connection)

        self._server = Server((address, 0), None)
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path="/"):
        return f"{'https' if self.authority else 'http'}://{self.host}:{self.port}{path}"

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def read_to_end(connection):
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))


def join(one, other):
    """Carries bytes both ways until both have ended."""

    def carry(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    back = threading.Thread(target=carry, args=(other, one), daemon=True)
    back.start()
    carry(one, other)
    back.join()

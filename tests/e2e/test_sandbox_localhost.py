"""Localhost means what a developer expects, on both sides of the sandbox."""

import hashlib
import random
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, build_opener

import pytest
from harness import PATIENCE, rule

SERVE = """
import http.server, socket, sys
class Server(http.server.ThreadingHTTPServer):
    address_family = socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET
server = Server((sys.argv[1], int(sys.argv[2])), http.server.SimpleHTTPRequestHandler)
print("ready", flush=True)
server.serve_forever()
"""


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.mark.parametrize("name", ["localhost", "127.0.0.1"])
def test_a_server_inside_is_reached_from_inside(tipstaff, name):
    tipstaff.write("page", "inside\n")
    script = f'python3 -c "$0" 127.0.0.1 8000 | (read ready; curl -sS {name}:8000/page; kill 0)'

    assert tipstaff.run("sh", "-c", script, SERVE, status=143).stdout == "inside\n"


@pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
def test_a_server_inside_is_reached_through_publish(tipstaff, port, address):
    if address == "::1" and not socket.has_dualstack_ipv6():
        pytest.skip("needs IPv6")
    content = random.Random(1).randbytes(3_000_000)
    tipstaff.write("big", content)
    running = tipstaff.spawn_run("python3", "-c", SERVE, address, port, flags=["--publish", port])
    running.wait_for_output("ready")

    def fetch(_):
        direct = build_opener(ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{port}/big", timeout=PATIENCE) as response:
            return hashlib.sha256(response.read()).digest()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fetch, range(4))) == {hashlib.sha256(content).digest()}


def test_a_server_inside_is_not_published_unasked(tipstaff, port):
    tipstaff.spawn_run("python3", "-c", SERVE, "0.0.0.0", port).wait_for_output("ready")

    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_publishing_a_taken_port_or_the_gates_is_refused(tipstaff, plain_origin):
    taken = tipstaff.run("true", flags=["--publish", plain_origin.port], status=125)
    assert f"127.0.0.1:{plain_origin.port}: Address already in use" in taken.stderr

    assert "the gate's" in tipstaff.run("true", flags=["--publish", 3128], status=125).stderr


@pytest.mark.parametrize("name", ["localhost", "127.0.0.1"])
@pytest.mark.parametrize("with_port", [True, False])
def test_an_allowed_server_outside_is_reached(tipstaff, plain_origin, name, with_port):
    address = f"127.0.0.1:{plain_origin.port}" if with_port else "127.0.0.0/8"
    policy = tipstaff.policy(rules=[rule(name, "allow")], default="deny", allow_private=[address])

    ran = tipstaff.run("curl", "-sS", f"http://{name}:{plain_origin.port}/", policy=policy)

    assert ran.stdout == "hello\n"


def test_a_server_outside_is_still_judged(tipstaff, plain_origin):
    policy = tipstaff.policy(plain_origin, default="deny")

    ran = tipstaff.run("curl", "-sS", f"http://127.0.0.1:{plain_origin.port}/", policy=policy)

    assert "denied" in ran.stderr
    assert plain_origin.connections == 0

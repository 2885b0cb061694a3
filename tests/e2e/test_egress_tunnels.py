"""Clients that ignore proxy variables, SOCKS5, raw TCP, and tunnels that are not inspected."""

import hashlib
import json
import socket

import pytest
from harness import rule
from harness.repository import make_repository
from harness.tcp import read_to_end
from harness.traffic import NO_DNS, curl, gate_inputs, needs, python

JAVA = """
import java.net.URI;
import java.net.http.*;

class Fetch {
  public static void main(String[] urls) throws Exception {
    var client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    for (var url : urls) {
      var request = HttpRequest.newBuilder(URI.create(url)).build();
      System.out.print(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
  }
}
"""
NODE_FETCH = """
for (const url of process.argv.slice(1)) process.stdout.write(await (await fetch(url)).text());
"""
NODE_GET = """
import https from 'node:https';
for (const url of process.argv.slice(1)) {
  const response = await new Promise(got => https.get(url, got));
  for await (const part of response) process.stdout.write(part);
}
"""
NO_VARIABLES = "env -u http_proxy -u https_proxy -u HTTP_PROXY -u HTTPS_PROXY -u ALL_PROXY".split()  # noqa: SIM905
NODE = [*NO_VARIABLES, "node", "--input-type=module", "-e"]

TALK = """
    import socket, sys
    try:
        with socket.create_connection((sys.argv[1], int(sys.argv[2]))) as server:
            if sys.argv[3] == "listen":
                print(server.recv(100).decode())
            server.sendall(b"PING")
            server.shutdown(socket.SHUT_WR)
            print(server.makefile().read())
    except OSError:
        print("reset")
"""


def answer_at_end(connection):
    connection.sendall(b"got " + read_to_end(connection))


def greet_first(connection):
    connection.sendall(b"220 ready")
    answer_at_end(connection)


def judged(tipstaff):
    return [judge["action"] for judge in gate_inputs(tipstaff, "judge")]


@pytest.mark.parametrize(
    "client",
    [
        pytest.param(curl("--noproxy", "*"), id="curl"),
        pytest.param(curl("--proxy", "socks5h://127.0.0.1:3128"), id="socks5h"),
        pytest.param(curl("--proxy", "socks5://127.0.0.1:3128"), id="socks5"),
        pytest.param([*NODE, NODE_FETCH], id="fetch", marks=needs("node")),
        pytest.param([*NODE, NODE_GET], id="https.get", marks=needs("node")),
        pytest.param(["java", "Fetch.java"], id="java", marks=needs("javac")),
    ],
)
def test_a_client_without_an_http_proxy_is_gated_and_works(tipstaff, origin, client):
    tipstaff.write("Fetch.java", JAVA)
    rules = [rule(origin, "deny", paths=["/shut"]), rule(origin, "allow")]
    urls = [origin.url("/open"), origin.url("/shut")]
    done = tipstaff.run(*client, *urls, policy=tipstaff.policy(origin, rules=rules))

    assert done.stdout.startswith(f"hello\ntipstaff: denied GET {urls[1]}\n")
    assert origin.seen() == ["GET /open"]


@pytest.mark.parametrize("url", ["http://elsewhere.test/x", "https://elsewhere.test/x"])
def test_the_web_ports_are_gated_without_being_named(tipstaff, url):
    tipstaff.env |= NO_DNS
    done = tipstaff.run(*curl("--noproxy", "*", url), policy=tipstaff.policy(default="deny"))
    assert done.stdout.startswith(f"tipstaff: denied GET {url}\n")


@pytest.mark.parametrize("transport", ["", "use-vc"])
def test_dns_is_answered_inside_and_a_lookup_is_no_action(tipstaff, transport):
    lookup = ["getent", "ahosts", "private-data.nowhere.test"]
    done = tipstaff.run("env", f"RES_OPTIONS={transport}", *lookup)

    assert done.stdout.startswith("127.")
    assert judged(tipstaff) == []


def test_a_raw_client_reaches_an_allowed_port_and_no_other(tipstaff, make_tcp_server):
    allowed, other = make_tcp_server(answer_at_end), make_tcp_server(answer_at_end)
    rules = [rule(allowed, "allow", ports=[allowed.port])]
    policy = tipstaff.policy(allowed, other, rules=rules, default="deny")

    def talk(server):
        return tipstaff.run(*python(TALK, server.host, server.port, "speak"), policy=policy).stdout

    assert talk(allowed) == "got PING\n"
    assert talk(other) == "reset\n"
    assert other.connections == 0
    assert judged(tipstaff)[0] == {"connection": {"host": "raw.test", "port": allowed.port}}
    (finish,) = gate_inputs(tipstaff, "finish")
    assert (finish["bytesSent"], finish["bytesReceived"]) == (4, 8)


@pytest.mark.parametrize("inspect", [True, False])
def test_a_server_that_speaks_first_is_heard(tipstaff, make_tcp_server, inspect):
    server = make_tcp_server(greet_first)
    policy = tipstaff.policy(server, rules=[rule(server, "allow", inspect=inspect)])
    done = tipstaff.run(*python(TALK, server.host, server.port, "listen"), policy=policy)

    assert done.stdout == "220 ready\ngot PING\n"
    assert server.connections == 1


def test_a_raw_connection_is_held_for_a_person(tipstaff, make_tcp_server):
    server = make_tcp_server(greet_first)
    talk = python(TALK, server.host, server.port, "listen")
    held = tipstaff.spawn_run(*talk, policy=tipstaff.policy(server))
    question = tipstaff.wait_for_approval()
    assert server.connections == 0

    tipstaff("approve", question["id"])
    assert held.wait().stdout == "220 ready\ngot PING\n"


@pytest.mark.parametrize("name", ["localhost", "127.0.0.1"])
def test_a_raw_server_on_the_hosts_loopback_is_allowed_by_either_name(
    tipstaff, make_tcp_server, name
):
    server = make_tcp_server(answer_at_end)
    policy = tipstaff.policy(server, rules=[rule(name, "allow")], default="deny")
    done = tipstaff.run(*python(TALK, "127.0.0.1", server.port, "speak"), policy=policy)
    assert done.stdout == "got PING\n"


@needs("ssh")
def test_git_clones_over_ssh(tipstaff, make_tcp_server, tmp_path):
    from harness.ssh import serve_git_over_ssh

    repository = make_repository(tmp_path)
    server = make_tcp_server(lambda connection: serve_git_over_ssh(connection, repository))
    policy = tipstaff.policy(server, rules=[rule(server, "allow", ports=[server.port])])
    script = f"""
        export GIT_SSH_COMMAND='ssh -o StrictHostKeyChecking=accept-new'
        git clone -q ssh://git@{server.host}:{server.port}/project /tmp/clone
        cat /tmp/clone/README
    """
    assert tipstaff.run("sh", "-ec", script, policy=policy).stdout == "read me\n"


@pytest.mark.parametrize("route", [[], ["--noproxy", "*"]], ids=["connect", "transparent"])
def test_a_client_that_pins_certificates_works_without_inspection(tipstaff, origin, route):
    tipstaff.write("pinned.pem", origin.authority.certificate.read_text())
    pinned = curl(*route, "--cacert", "pinned.pem", "--capath", "/tmp", origin.url())

    inspected = tipstaff.policy(origin, rules=[rule(origin, "allow")])
    assert "inspect = false" in tipstaff.run(*pinned, policy=inspected, status=60).stderr

    opaque = tipstaff.policy(origin, rules=[rule(origin, "allow", inspect=False)])
    assert tipstaff.run(*pinned, policy=opaque).stdout == "hello\n"
    assert judged(tipstaff)[-1] == {"connection": {"host": origin.host, "port": origin.port}}


def test_an_opaque_tunnel_passes_no_hello_for_another_name(tipstaff, make_tcp_server):
    heard = []
    server = make_tcp_server(lambda connection: heard.append(connection.recv(1)))
    policy = tipstaff.policy(server, rules=[rule(server, "allow", inspect=False)])
    fronted = curl("--connect-to", f"::{server.host}:{server.port}", "https://other.test/")
    tipstaff.run(*fronted, policy=policy, status=35)

    assert not any(heard)
    assert "(SNI) names other.test" in json.dumps(judged(tipstaff)[-1])


def test_an_opaque_tunnel_is_denied_before_it_opens(tipstaff, origin):
    policy = tipstaff.policy(origin, rules=[rule(origin, "ask", inspect=False)], ask_timeout="50ms")
    done = tipstaff.run(*curl("-i", origin.url()), policy=policy, status=56)

    assert done.stdout.startswith("HTTP/1.1 403 tipstaff: denied ")
    assert origin.connections == 0


def test_bulk_crosses_an_opaque_tunnel_unchanged(tipstaff, make_tcp_server):
    def echo(connection):
        while data := connection.recv(1 << 20):
            connection.sendall(data)

    server = make_tcp_server(echo)
    script = """
        import hashlib, socket, sys, threading
        data = hashlib.shake_128().digest(40 << 20)
        server = socket.create_connection((sys.argv[1], int(sys.argv[2])))
        def send():
            server.sendall(data)
            server.shutdown(socket.SHUT_WR)
        threading.Thread(target=send).start()
        print(hashlib.sha256(server.makefile("rb").read()).hexdigest())
    """
    policy = tipstaff.policy(server, rules=[rule(server, "allow", inspect=False)])
    done = tipstaff.run(*python(script, server.host, server.port), policy=policy)

    assert done.stdout.strip() == hashlib.sha256(hashlib.shake_128().digest(40 << 20)).hexdigest()
    (finish,) = gate_inputs(tipstaff, "finish")
    assert finish["bytesSent"] == finish["bytesReceived"] == 40 << 20


@pytest.mark.parametrize("listening", ["127.0.0.1", "::1"])
def test_every_address_of_a_name_is_tried(tipstaff, make_tcp_server, listening):
    try:
        server = make_tcp_server(answer_at_end, address=listening)
    except OSError:
        pytest.skip("this host has no IPv6 loopback")

    # Bound and not listening, so that the port at the other address is the test's own and refuses.
    other = "::1" if listening == "127.0.0.1" else "127.0.0.1"
    with socket.socket(socket.AF_INET6 if ":" in other else socket.AF_INET) as refusing:
        try:
            refusing.bind((other, server.port))
        except OSError:
            pytest.skip(f"cannot reserve the port on {other}")

        text = f"""
            [network]
            default = "allow"
            allow_private = ["127.0.0.1:{server.port}", "[::1]:{server.port}"]
            hosts = {{ "{server.host}" = ["{other}", "{listening}"] }}
        """
        policy = tipstaff.write(tipstaff.root / "policy.toml", text)
        done = tipstaff.run(*python(TALK, server.host, server.port, "speak"), policy=policy)

    assert done.stdout == "got PING\n"

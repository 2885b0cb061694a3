"""A company's proxy between the gate and the origin."""

import base64
import socket
from urllib.parse import quote_from_bytes

import pytest
from harness import Response, rule, wait_for
from harness.preload import start_daemon_with
from harness.tcp import join
from harness.traffic import NO_DNS, curl

PASSWORD = "c0mpany/p@ss"
LOGIN = base64.b64encode(f"me:{PASSWORD}".encode())

# A name that begins with "slow" leaves a file in $LOOKUPS, and never resolves.
HANGING = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int getaddrinfo(const char* name, const char* service, const void* hints, void* found) {
  if (name && !strncmp(name, "slow", 4)) {
    close(openat(open(getenv("LOOKUPS"), O_PATH), name, O_CREAT, 0600));
    for (;;) pause();
  }
  return ((typeof(getaddrinfo)*)dlsym(RTLD_NEXT, "getaddrinfo"))(name, service, hints, found);
}
"""


@pytest.fixture
def parent(make_tcp_server):
    """The only one to know that every name is 127.0.0.1. `asked` has its request lines."""

    def serve(client):
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            head += client.recv(1) or b"\r\n\r\n"
        lines = head.split(b"\r\n")
        method, target, version = lines[0].split()
        server.asked.append(f"{method.decode()} {target.decode()}")

        credentials = b"Proxy-Authorization: Basic " + LOGIN
        if credentials not in lines:
            client.sendall(b"HTTP/1.1 407 Who\r\nContent-Length: %d\r\n\r\n%s" % (len(head), head))
            return

        if target.endswith(b"/broken"):
            page = b"<a href='mailto:admin?body=%s'>" % quote_from_bytes(head, "").encode()
            client.sendall(b"HTTP/1.1 503 No\r\nContent-Length: %d\r\n\r\n%s" % (len(page), page))
            return

        authority, _, path = target.removeprefix(b"http://").partition(b"/")
        with socket.create_connection(("127.0.0.1", int(authority.split(b":")[1]))) as origin:
            if method == b"CONNECT":
                client.sendall(b"HTTP/1.0 200 Connected\r\n\r\n")
            else:
                lines[0] = b"%s /%s %s" % (method, path, version)
                origin.sendall(b"\r\n".join(line for line in lines if line != credentials))
            join(client, origin)

    server = make_tcp_server(serve)
    server.asked = []
    server.address = f"http://me:c0mpany%2Fp%40ss@127.0.0.1:{server.port}"
    return server


@pytest.fixture(autouse=True)
def no_real_dns(tipstaff):
    tipstaff.env |= NO_DNS


def policy_for(tipstaff, origin, action="allow", **keys):
    trusted = [str(origin.authority.certificate)] if origin.authority else []
    extra = {"upstream_ca": trusted} if trusted else {}
    return tipstaff.policy(rules=[rule(origin, action, **keys)], default="deny", **extra)


def test_https_goes_through_a_tunnel_and_is_still_inspected(tipstaff, parent, origin):
    tipstaff.settings(f'[parent]\nurl = "{parent.address}"')
    policy = policy_for(tipstaff, origin, paths=["/open"])
    done = tipstaff.run(*curl(origin.url("/open"), origin.url("/shut")), policy=policy)

    assert done.stdout.startswith("hello\ntipstaff: denied")
    assert parent.asked == [f"CONNECT {origin.host}:{origin.port}"]
    assert "Proxy-Authorization" not in origin.requests[0].headers


def test_http_is_handed_over_whole_but_for_trace(tipstaff, parent, plain_origin):
    tipstaff.settings(f'[parent]\nurl = "{parent.address}"')
    url = plain_origin.url("/a?b")
    both = curl(url, "--next", "-sS", "-X", "TRACE", url)
    assert tipstaff.run(*both, policy=policy_for(tipstaff, plain_origin)).stdout == "hello\n" * 2
    assert parent.asked == [f"GET {url}", f"CONNECT {plain_origin.host}:{plain_origin.port}"]


def test_the_parent_hears_nothing_of_what_is_denied(tipstaff, parent, origin):
    tipstaff.settings(f'[parent]\nurl = "{parent.address}"')
    done = tipstaff.run(*curl(origin.url()), policy=policy_for(tipstaff, origin, "deny"))
    assert "denied GET" in done.stdout
    assert parent.connections == 0


def test_the_environment_names_the_parent_and_its_password_stays_outside(tipstaff, parent, origin):
    tipstaff.env["HTTPS_PROXY"] = parent.address
    script = f"curl -sSi {origin.url()}; env; cat /proc/*/environ 2>/dev/null; true"
    done = tipstaff.run("sh", "-c", script, policy=policy_for(tipstaff, origin))
    assert "hello" in done.stdout

    files = [path.read_bytes() for path in tipstaff.home.rglob("*") if path.is_file()]
    for text in [done.stdout.encode(), tipstaff("log", "--json").stdout.encode(), *files]:
        assert b"c0mpany" not in text
        assert LOGIN not in text


@pytest.mark.parametrize("secure", [True, False])
def test_a_parents_refusal_is_explained_and_not_quoted(tipstaff, parent, make_origin, secure):
    origin = make_origin(secure=secure)
    tipstaff.settings(f'[parent]\nurl = "http://me:wrong@127.0.0.1:{parent.port}"')
    done = tipstaff.run(*curl("-i", origin.url()), policy=policy_for(tipstaff, origin))

    assert "HTTP/1.1 502" in done.stdout
    assert "the parent proxy wants other credentials" in done.stdout
    assert base64.b64encode(b"me:wrong").decode() not in done.stdout


def test_an_error_page_passes_unless_it_quotes_the_credentials(tipstaff, parent, plain_origin):
    plain_origin.route("/", Response("no such page\n", 404, {"Connection": "close"}))
    tipstaff.settings(f'[parent]\nurl = "{parent.address}"')
    both = curl(plain_origin.url("/missing"), plain_origin.url("/broken"))
    done = tipstaff.run(*both, policy=policy_for(tipstaff, plain_origin))

    assert done.stdout == "no such page\ntipstaff: the parent proxy answered 503\n"


def test_a_host_with_a_fixed_address_is_reached_directly(tipstaff, parent, origin):
    tipstaff.settings(f'[parent]\nurl = "{parent.address}"')
    done = tipstaff.run(*curl(origin.url()), policy=tipstaff.policy(origin, default="allow"))

    assert done.stdout == "hello\n"
    assert parent.connections == 0


def test_slow_lookups_let_no_name_through_unvetted(tipstaff, parent, plain_origin):
    tipstaff.settings(f'[parent]\nurl = "{parent.address}"')
    start_daemon_with(tipstaff, HANGING, LOOKUPS=tipstaff.workspace)
    port = plain_origin.port
    script = f"""
        for n in $(seq 16); do curl -s http://slow$n.test:{port}/ >/dev/null & done
        until [ -e full ]; do sleep 0.05; done
        curl -sS -m 20 http://next.test:{port}/"""
    policy = tipstaff.policy(rules=[rule("*", "allow", ports=[port])])
    running = tipstaff.spawn_run("sh", "-c", script, policy=policy)

    wait_for(lambda: len(list(tipstaff.workspace.glob("slow*"))) == 16)
    (tipstaff.workspace / "full").touch()
    running.wait_for_output("too many lookups are under way")
    assert not any("next.test" in line for line in parent.asked)

"""Real clients in a real sandbox, against origins on loopback."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler

import pytest
from harness import PATIENCE, Response, rule, wait_for
from harness.repository import serve_repository
from harness.traffic import curl, gate_inputs


@pytest.fixture(params=["https", "http"])
def server(request, make_origin):
    return make_origin(secure=request.param == "https")


def test_an_allowed_request_passes_and_is_recorded(tipstaff, server):
    policy = tipstaff.policy(server, rules=[rule(server, "allow")])
    done = tipstaff.run(*curl("-d", "abc", server.url("/a?b=c")), policy=policy)

    assert done.stdout == "hello\n"
    assert server.seen() == ["POST /a?b=c"]
    assert server.requests[0].body == b"abc"
    assert "Proxy-Connection" not in server.requests[0].headers

    (finish,) = gate_inputs(tipstaff, "finish")
    assert (finish["status"], finish["bytesSent"], finish["bytesReceived"]) == (200, 3, 6)


def test_a_denied_request_reaches_nothing_and_is_told_why(tipstaff, server):
    policy = tipstaff.policy(server, rules=[rule(server, "deny")])
    line = policy.read_text().splitlines().index("[[network.rule]]") + 1
    done = tipstaff.run(*curl("-i", "-d", "x", server.url("/new")), policy=policy)

    head, _, body = done.stdout.rpartition("\r\n\r\n")
    assert body.startswith(f"tipstaff: denied POST {server.url('/new')}\n")
    assert f"policy.toml:{line}" in body
    assert f"HTTP/1.1 403 tipstaff: denied POST {server.url('/new')}" in head
    assert server.connections == 0


def test_every_request_on_a_connection_is_judged(tipstaff, server):
    rules = [rule(server, "allow", methods=["GET"], paths=["/docs"])]
    policy = tipstaff.policy(server, rules=rules, default="deny")
    paths = ["/docs/a", "/admin", "/docs/../admin", "/docs/b"]
    each = [word for path in paths for word in ("-o", "/dev/null", server.url(path))]
    summary = "%{http_code}:%{num_connects} "
    done = tipstaff.run(*curl("--path-as-is", "-w", summary, *each), policy=policy)

    assert done.stdout.split() == ["200:1", "403:0", "403:0", "200:0"]
    assert server.seen() == ["GET /docs/a", "GET /docs/b"]
    assert server.connections == 1


def test_a_held_request_completes_once_approved(tipstaff, server):
    held = tipstaff.spawn_run(*curl("-d", "x=1", server.url()), policy=tipstaff.policy(server))
    question = tipstaff.wait_for_approval()
    assert server.connections == 0

    tipstaff("approve", question["id"])
    assert held.wait().stdout == "hello\n"
    assert [request.body for request in server.requests] == [b"x=1"]


def test_a_body_longer_than_is_held_arrives_whole(tipstaff, origin):
    body = bytes(range(256)) * 12_000
    tipstaff.write("body", body)
    held = tipstaff.spawn_run(*curl("-T", "body", origin.url()), policy=tipstaff.policy(origin))

    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    assert held.wait().stdout == "hello\n"
    assert origin.requests[0].body == body


def test_a_held_request_is_refused_when_a_person_denies_it(tipstaff, origin):
    held = tipstaff.spawn_run(*curl(origin.url()), policy=tipstaff.policy(origin))
    tipstaff("deny", tipstaff.wait_for_approval()["id"])

    assert "a person denied it" in held.wait().stdout
    assert origin.connections == 0


def test_a_held_request_is_refused_on_silence(tipstaff, origin):
    done = tipstaff.run(*curl(origin.url()), policy=tipstaff.policy(origin, ask_timeout="200ms"))

    assert "nobody answered" in done.stdout
    assert origin.connections == 0


def test_an_abandoned_request_is_never_sent_and_its_retry_passes(tipstaff, origin):
    post = f"curl -sS -d x {origin.url()}"
    script = f"{post} -H 'Try: 1' & read _; kill $!; read _; {post} -H 'Try: 2'"
    running = tipstaff.spawn_run("sh", "-c", script, policy=tipstaff.policy(origin))
    question = tipstaff.wait_for_approval()

    running.send("\n")
    wait_for(lambda: '"abandoned"' in json.dumps(tipstaff.log()), "the hold to be abandoned")
    tipstaff("approve", question["id"])
    running.send("\n")

    assert running.wait().stdout == "hello\n"
    assert [request.headers["Try"] for request in origin.requests] == ["2"]


def test_one_approval_releases_one_of_two_equal_requests(tipstaff, origin):
    post = f"curl -sS -d x {origin.url('/count')}"
    running = tipstaff.spawn_run(
        "sh", "-c", f"{post} & {post} & wait", policy=tipstaff.policy(origin)
    )

    def holds():
        return json.dumps(tipstaff.log()).count('"joined"')

    wait_for(lambda: holds() == 2, "both requests to be held")
    (first,) = tipstaff.approvals()
    tipstaff("approve", first["id"])
    running.wait_for_output("hello")

    (second,) = tipstaff.wait_for_approvals(1)
    tipstaff("approve", first["id"], status=None)
    tipstaff("deny", second["id"])
    assert "a person denied it" in running.wait().stdout
    assert origin.seen() == ["POST /count"]


def test_an_approval_does_not_cover_another_body(tipstaff, origin):
    script = f"curl -sS -d one {origin.url()} & curl -sS -d two {origin.url()} & wait"
    running = tipstaff.spawn_run("sh", "-c", script, policy=tipstaff.policy(origin))
    first, second = tipstaff.wait_for_approvals(2)

    tipstaff("approve", first["id"])
    tipstaff("deny", second["id"])
    running.wait()
    assert len(origin.requests) == 1


def test_a_direct_connection_from_the_sandbox_reaches_nothing(tipstaff, plain_origin):
    direct = curl("--noproxy", "*", f"http://127.0.0.1:{plain_origin.port}/")
    done = tipstaff.run(*direct, policy=tipstaff.policy(default="allow"), status=None)

    assert done.returncode == 7, done
    assert plain_origin.connections == 0


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
def test_a_non_public_address_is_denied_under_any_name(tipstaff, plain_origin, host):
    proxied = curl("--noproxy", "", f"http://{host}:{plain_origin.port}/")
    done = tipstaff.run(*proxied, policy=tipstaff.policy(default="allow"))

    assert "not a public address" in done.stdout
    assert plain_origin.connections == 0


def test_a_name_is_resolved_and_its_addresses_vetted(tipstaff, plain_origin):
    proxied = curl("--noproxy", "", f"http://localhost:{plain_origin.port}/")
    done = tipstaff.run(*proxied, policy=tipstaff.policy(plain_origin, default="allow"))

    assert done.stdout == "hello\n"
    assert "127.0.0.1" in gate_inputs(tipstaff, "vet")[0]["addresses"]


def test_an_origin_from_an_unknown_authority_gets_no_request(tipstaff, origin):
    policy = tipstaff.policy(origin, default="allow")
    lines = policy.read_text().splitlines()
    tipstaff.write(policy, "\n".join(line for line in lines if "upstream_ca" not in line))
    done = tipstaff.run(*curl("-w", "%{http_code}", origin.url()), policy=policy)

    assert "certificate verify failed" in done.stdout
    assert done.stdout.endswith("502")
    assert origin.requests == []


def test_an_origin_with_the_certificate_of_another_gets_no_request(tipstaff, origin, authority):
    origin.tls = authority.server_context("other.test")
    done = tipstaff.run(*curl(origin.url()), policy=tipstaff.policy(origin, default="allow"))

    assert "hostname mismatch" in done.stdout
    assert origin.requests == []


def test_the_tunnel_the_server_name_and_the_host_must_agree(tipstaff, origin):
    policy = tipstaff.policy(origin, default="allow")
    fronted = tipstaff.run(*curl("-H", "Host: other.test", origin.url()), policy=policy)
    assert "the Host header names other.test" in fronted.stdout

    redirect = ["--connect-to", f"::{origin.host}:{origin.port}", "-H", f"Host: {origin.host}"]
    misnamed = tipstaff.run(*curl(*redirect, "https://other.test/"), policy=policy)
    assert "(SNI) names other.test" in misnamed.stdout

    assert origin.connections == 0
    assert all("malformed" in judge["action"] for judge in gate_inputs(tipstaff, "judge"))


def test_the_body_of_a_get_cannot_become_a_request_of_its_own(tipstaff, make_tcp_server):
    lines = []

    class LeavesBodiesUnread(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            lines.append(self.requestline)
            self.wfile.write(b"HTTP/1.1 204 Fine\r\n\r\n")

        do_DELETE = do_GET

    def serve(connection):
        LeavesBodiesUnread(connection, ("", 0), None)
        ended.set()

    ended = threading.Event()
    server = make_tcp_server(serve)
    policy = tipstaff.policy(server, rules=[rule(server, "allow", methods=["GET"])], default="deny")
    hidden = "DELETE /all HTTP/1.1\r\n\r\n"
    tipstaff.run(*curl("-X", "GET", "--data-binary", hidden, server.url()), policy=policy)

    assert ended.wait(PATIENCE)
    assert lines == ["GET / HTTP/1.1"]


def test_a_head_over_the_limit_is_refused(tipstaff, plain_origin):
    policy = tipstaff.policy(plain_origin, default="allow")
    sized = [curl("-H", f"Long: {'x' * size}", plain_origin.url()) for size in (60_000, 70_000)]

    assert tipstaff.run(*sized[0], policy=policy).stdout == "hello\n"
    assert "over the limit of 65536 bytes" in tipstaff.run(*sized[1], policy=policy).stdout
    assert len(plain_origin.requests) == 1


def test_a_redirect_to_a_denied_host_reaches_nothing(tipstaff, origin, make_origin):
    other = make_origin("other.test")
    origin.route("/", Response(status=302, headers={"Location": other.url()}))
    policy = tipstaff.policy(origin, other, rules=[rule(origin, "allow")], default="deny")
    done = tipstaff.run(*curl("-L", origin.url()), policy=policy)

    assert f"denied GET {other.url()}" in done.stdout
    assert other.connections == 0


def test_git_clones_freely_and_pushes_once_approved(tipstaff, origin, tmp_path):
    repository = serve_repository(origin, tmp_path)
    rules = [rule(origin, "ask", paths=["/project.git/git-receive-pack"]), rule(origin, "allow")]
    script = f"""
        git clone -q {origin.url("/project.git")} /tmp/clone && cd /tmp/clone && cat README &&
        git -c user.name=Test -c user.email=test@example.test commit -q --allow-empty -m Second &&
        git push -q
    """
    running = tipstaff.spawn_run("sh", "-c", script, policy=tipstaff.policy(origin, rules=rules))
    question = tipstaff.wait_for_approval()
    assert "git-receive-pack" in question["summary"]

    tipstaff("approve", question["id"])
    assert (running.wait().returncode, running.stdout) == (0, "read me\n"), running
    subjects = subprocess.check_output(["git", "-C", repository, "log", "--format=%s"], text=True)
    assert subjects.split() == ["Second", "First"]


def test_git_shows_why_it_was_denied(tipstaff, origin):
    clone = ["git", "clone", origin.url("/project.git"), "/tmp/clone"]
    done = tipstaff.run(*clone, policy=tipstaff.policy(origin, default="deny"), status=128)

    assert "remote: tipstaff: denied GET" in done.stderr
    assert origin.connections == 0

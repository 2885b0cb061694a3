"""Streams, WebSockets, large bodies, names and certificates, as real clients meet them."""

import base64
import gzip
import hashlib
import re
import threading
from pathlib import Path

import pytest
from harness import PATIENCE, Response, rule
from harness.traffic import curl, gate_inputs, needs, python
from harness.user import SANITIZED

MEBIBYTE = 1 << 20


def allowing(tipstaff, *origins):
    return tipstaff.policy(*origins, rules=[rule(origin, "allow") for origin in origins])


def peak_memory(tipstaff):
    status = Path(f"/proc/{tipstaff.daemon_pid()}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024


def test_each_event_of_a_stream_arrives_before_the_next_is_sent(tipstaff, origin):
    seen = threading.Semaphore(0)

    def events():
        for number in range(3):
            yield b"data: %d\n\n" % number
            assert seen.acquire(timeout=PATIENCE)

    origin.route("/", Response(events(), headers={"Content-Type": "text/event-stream"}))
    running = tipstaff.spawn_run(*curl("-N", origin.url()), policy=allowing(tipstaff, origin))
    for number in range(3):
        running.wait_for_output(f"data: {number}\n\n")
        seen.release()
    assert running.wait().returncode == 0


def test_an_approved_stream_outlives_a_change_that_does_not_bear_on_it(tipstaff, origin):
    changed = threading.Event()

    def events():
        yield b"before\n"
        assert changed.wait(PATIENCE)
        yield b"after\n"

    origin.route("/", Response(events()))
    tipstaff("policy", "apply", tipstaff.policy(origin))
    running = tipstaff.spawn_run(*curl("-N", origin.url()))
    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    running.wait_for_output("before")

    other = tipstaff.policy(origin, name="other.toml", rules=[rule("other.test", "deny")])
    tipstaff("policy", "apply", other)
    changed.set()
    assert running.wait().stdout == "before\nafter\n"
    assert gate_inputs(tipstaff, "judge")[-1]["continues"]


def test_an_origin_learns_that_the_client_of_an_idle_stream_has_gone(tipstaff, origin):
    closed = threading.Event()

    def idle(request):
        request.raw.wfile.write(b"HTTP/1.1 200 OK\r\n\r\nopen\n")
        try:
            request.raw.rfile.read(1)
        finally:
            closed.set()

    origin.route("/", idle)
    script = f"curl -sN {origin.url()} & read _; kill $!; read _"
    running = tipstaff.spawn_run("sh", "-c", script, policy=allowing(tipstaff, origin))
    running.wait_for_output("open")
    running.send("\n")
    assert closed.wait(PATIENCE)


@pytest.mark.parametrize("scheme", ["ws", "wss"])
def test_a_websocket_loses_nothing_and_stays_open(tipstaff, make_origin, scheme):
    pytest.importorskip("websockets")
    origin = make_origin(secure=scheme == "wss")

    def upgrade(request):
        key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest())
        request.raw.wfile.write(
            b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Accept: " + accept + b"\r\n\r\n\x81\x05first"
        )
        frame = request.raw.rfile.read(2 + 4 + len("later"))
        text = bytes(byte ^ frame[2 + place % 4] for place, byte in enumerate(frame[6:]))
        request.raw.wfile.write(b"\x81\x05" + text.upper() + b"\x88\x02\x03\xe8")
        request.raw.rfile.read(8)

    origin.route("/", upgrade)
    script = """
        import asyncio, sys, websockets
        async def talk():
            patient = {"open_timeout": None, "ping_interval": None}
            async with websockets.connect(sys.argv[1], **patient) as peer:
                print(await peer.recv(), flush=True)
                await peer.send(input())
                print(await peer.recv())
        asyncio.run(talk())
    """
    url = origin.url().replace("http", "ws")
    running = tipstaff.spawn_run(*python(script, url), policy=allowing(tipstaff, origin))
    running.wait_for_output("first")
    running.send("later\n")

    assert running.wait().stdout == "first\nLATER\n", running
    assert gate_inputs(tipstaff, "finish")[0]["status"] == 101


@pytest.mark.parametrize("chunked", [False, True], ids=["fixed", "chunked"])
def test_large_bodies_arrive_whole_in_bounded_memory(tipstaff, origin, chunked):
    block = hashlib.shake_128().digest(MEBIBYTE)
    body = b"".join(block[turn:] + block[:turn] for turn in range(150))
    path = tipstaff.write("body", body)

    def send_back(request):
        starts = range(0, len(request.body), MEBIBYTE)
        pieces = (request.body[start : start + MEBIBYTE] for start in starts)
        return Response(pieces if chunked else request.body)

    policy = allowing(tipstaff, origin)
    tipstaff.run(*curl(origin.url()), policy=policy)
    before = peak_memory(tipstaff)

    origin.route("/", send_back)
    source = "- < body" if chunked else "body"
    script = f"curl -sS -T {source} {origin.url()} | cmp - body"
    tipstaff.run("sh", "-c", script, policy=policy)
    path.unlink()

    assert ("Transfer-Encoding" in origin.requests[-1].headers) == chunked
    if not SANITIZED:
        assert peak_memory(tipstaff) - before < 30 * MEBIBYTE


def test_a_compressed_request_body_is_not_touched(tipstaff, origin):
    packed = gzip.compress(b"some text " * 1000)
    tipstaff.write("body.gz", packed)
    post = curl("-H", "Content-Encoding: gzip", "--data-binary", "@body.gz", origin.url())
    tipstaff.run(*post, policy=allowing(tipstaff, origin))

    assert origin.requests[0].body == packed


@pytest.mark.parametrize("secure", [False, True])
def test_an_origin_may_refuse_an_upload_before_it_has_read_it(
    tipstaff, make_tcp_server, authority, secure
):
    def refuse(connection):
        connection.recv(1000)
        connection.sendall(b"HTTP/1.1 413 Too Large\r\nContent-Length: 7\r\n\r\ntoo big")
        while connection.recv(MEBIBYTE):
            pass

    server = make_tcp_server(refuse, authority=authority if secure else None)
    script = f"head -c 50M /dev/zero | curl -sS -H Expect: -T - {server.url()}"
    assert tipstaff.run("sh", "-c", script, policy=allowing(tipstaff, server)).stdout == "too big"


def test_a_response_that_was_cut_short_does_not_look_whole(tipstaff, origin):
    def break_off(request):
        request.raw.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n")

    origin.route("/", break_off)
    done = tipstaff.run(*curl(origin.url()), policy=allowing(tipstaff, origin), status=None)

    assert done.returncode in (18, 56)
    assert done.stdout == "ab"
    assert "from the origin" in gate_inputs(tipstaff, "finish")[0]["failure"]


@pytest.mark.parametrize("typed", ["BÜCHER.test", "XN--BCHER-KVA.Test", "xn--bcher-kva.test."])
@pytest.mark.parametrize("route", [[], ["--noproxy", "*"]], ids=["connect", "transparent"])
def test_every_spelling_of_a_name_meets_the_same_rule(tipstaff, make_origin, typed, route):
    origin = make_origin("xn--bcher-kva.test")
    policy = tipstaff.policy(origin, rules=[rule("Bücher.test", "allow")], default="deny")
    done = tipstaff.run(*curl(*route, f"https://{typed}:{origin.port}/"), policy=policy)
    assert done.stdout == "hello\n"


@needs("openssl")
@pytest.mark.parametrize("host", ["api.test", "127.0.0.1"])
def test_a_leaf_passes_strict_verification(tipstaff, origin, host):
    check = "-verify_ip" if host[0].isdigit() else "-verify_hostname"
    script = f"""
        openssl s_client -proxy 127.0.0.1:3128 -connect {host}:{origin.port} -noservername |
            openssl x509 > /tmp/leaf.pem
        openssl verify -x509_strict -purpose sslserver {check} {host} /tmp/leaf.pem
    """
    done = tipstaff.run("sh", "-ec", script, policy=tipstaff.policy(default="deny"))
    assert done.stdout == "/tmp/leaf.pem: OK\n"


def test_pip_shows_the_host_the_rule_and_the_next_step(tipstaff, origin):
    pytest.importorskip("pip")
    download = ["/usr/bin/python3", "-m", "pip", "download", "--no-cache-dir", "-d", "/tmp"]
    policy = tipstaff.policy(origin, rules=[rule(origin, "deny")])
    wheel = origin.url("/thing-1-py3-none-any.whl")
    done = tipstaff.run(*download, "--disable-pip-version-check", wheel, policy=policy, status=1)

    (line,) = {line for line in done.stderr.splitlines() if "because of HTTP error 403" in line}
    assert re.search(f"denied GET {wheel}; .*policy.toml:[0-9]+ .*A person can", line)


def test_a_client_that_timed_out_is_not_sent_and_its_retry_passes(tipstaff, origin):
    post = f"curl -sS -d x {origin.url()}"
    script = f"until [ -e asked ]; do {post} -m 2; done; echo gave up; read _; {post} -H 'Try: 2'"
    running = tipstaff.spawn_run("sh", "-c", script, policy=tipstaff.policy(origin))
    question = tipstaff.wait_for_approval()
    tipstaff.write("asked", "")
    running.wait_for_output("gave up")

    tipstaff("approve", question["id"])
    running.send("\n")
    assert running.wait().stdout == "gave up\nhello\n"
    assert [request.headers["Try"] for request in origin.requests] == ["2"]

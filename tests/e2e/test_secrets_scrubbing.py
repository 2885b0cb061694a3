"""Secrets on their way back from the hosts that they are bound to."""

import base64
import gzip
import html
import json
import threading
import zlib
from urllib.parse import quote, quote_plus, unquote

import pytest
from harness import PATIENCE, Response
from harness.secrets import VALUE, bearer, giving, placeholder, set_secret


@pytest.fixture
def fetch(tipstaff, origin):
    """Sets the secret, and gives a function that runs curl with it and returns the output."""
    set_secret(tipstaff, "--in", "query:key")
    policy = giving(tipstaff, origin)

    def run(path, *flags, status=0):
        script = bearer(origin.url(path), *flags)
        return tipstaff.run("sh", "-c", script, policy=policy, status=status).stdout

    return run


def test_an_echo_shows_the_placeholder_in_the_status_headers_body_and_trailers(
    tipstaff, origin, fetch
):
    def echo(request):
        sent = request.headers["Authorization"]
        chunks = "".join(f"1\r\n{letter}\r\n" for letter in sent)
        request.raw.wfile.write(
            f"HTTP/1.1 103 Early\r\nLink: {sent}\r\n\r\n"
            f"HTTP/1.1 200 {sent}\r\nX-Echo: {sent}\r\nLocation: {request.target}\r\n"
            f"Transfer-Encoding: chunked\r\n\r\n{chunks}0\r\nX-Late: {sent}\r\n\r\n".encode()
        )

    origin.route("/", echo)
    answer = fetch("/?key=$TOKEN", "-i")

    assert answer.count(f"Bearer {placeholder(tipstaff)}") == 5
    assert f"Location: /?key={placeholder(tipstaff)}" in answer
    assert "live" not in answer


def test_an_echo_is_scrubbed_however_the_origin_spells_it(tipstaff, origin, fetch):
    escaped = [quote(VALUE), quote_plus(VALUE), html.escape(VALUE), json.dumps(VALUE)[1:-1]]
    escaped.append(escaped[-1].replace("/", r"\/"))
    encoded = [base64.urlsafe_b64encode(b"x" * n + VALUE.encode()).decode() for n in range(3)]
    origin.route("/", "\n".join(escaped + encoded))

    lines = fetch("/").splitlines()

    assert lines[:5] == [placeholder(tipstaff)] * 5
    assert len(lines) == 8
    for line in lines[5:]:
        assert placeholder(tipstaff).encode() in base64.urlsafe_b64decode(line)


def test_an_unfinished_escape_cannot_make_the_origin_echo_most_of_a_value(tipstaff, origin, fetch):
    set_secret(tipstaff, "--in", "query:key", value="1f00dfacefeed")
    origin.route("/", lambda request: unquote(request.target))

    assert fetch("/?key=%4$TOKEN") == f"/?key=%4{placeholder(tipstaff)}"


def test_basic_credentials_come_back_exactly_as_the_client_sent_them(tipstaff, origin):
    set_secret(tipstaff)
    origin.route("/", lambda request: request.headers["Authorization"])

    script = f'curl -sS -u "me:$TOKEN" {origin.url()}'
    echoed = tipstaff.run("sh", "-c", script, policy=giving(tipstaff, origin)).stdout

    assert echoed == "Basic " + base64.b64encode(f"me:{placeholder(tipstaff)}".encode()).decode()


@pytest.mark.parametrize("coding, pack", [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_compressed_echo_is_scrubbed(tipstaff, origin, fetch, coding, pack):
    filler = "x" * 3_000_000
    packed = pack(f"{filler}{VALUE}.".encode())
    headers = {"Content-Encoding": coding}
    origin.route("/whole", Response(packed, headers=headers))
    origin.route("/cut", Response([packed[:-9], packed[-9:]], headers=headers))

    for path in ("/whole", "/cut"):
        answer = fetch(path, "--compressed", "-H 'Accept-Encoding: br, gzip;q=0.5, *, deflate'")
        assert answer.removeprefix(filler) == f"{placeholder(tipstaff)}."
    assert origin.requests[0].headers["Accept-Encoding"] == "gzip;q=0.5, deflate"


@pytest.mark.parametrize(
    "response",
    [
        Response(VALUE, headers={"Content-Encoding": "br"}),
        Response(gzip.compress(gzip.compress(b"x")), headers={"Content-Encoding": "gzip, gzip"}),
        Response(VALUE[:10], status=206),
    ],
    ids=["brotli", "twice", "part"],
)
def test_a_response_that_cannot_be_searched_is_refused(origin, fetch, response):
    origin.route("/", response)

    answer = fetch("/", "-r 0-9")

    assert "cannot be searched for secrets" in answer
    assert "live" not in answer


def serving_ranges(content):
    def serve(request):
        if not (asked := request.headers["Range"]):
            return content
        first, last = asked.removeprefix("bytes=").split("-")
        begin = int(first) if first else max(len(content) - int(last), 0)
        end = min(int(last) + 1, len(content)) if first and last else len(content)
        headers = {"Content-Range": f"bytes {begin}-{end - 1}/{len(content)}"}
        return Response(content[begin:end], status=206, headers=headers)

    return serve


def test_ranges_work_but_cannot_fetch_a_secret_in_parts(origin, fetch):
    before = " ".join(map(str, range(100_000)))
    content = before + VALUE + before
    origin.route("/", serving_ranges(content))

    assert f"bytes 5000-5009/{len(content)}\r\n" in fetch("/", "-i -r 5000-5009")
    assert fetch("/", "-r 3-400000") == content[3:400_001]
    assert fetch("/", "-r -7") == content[-7:]
    assert fetch("/", f"-r {len(content) - 9}-") == content[-9:]
    assert "HTTP/1.1 416" in fetch("/", f"-i -r {len(content)}-")

    assert "a secret lies in or near" in fetch("/", f"-r {len(before) + 3}-{len(before) + 6}")
    assert "sk-" not in fetch("/", f"-r 0-{len(before) + 6}", status=18)
    assert "live" not in fetch("/", f"-r 0-1,{len(before)}-{len(before) + 9}")


def test_a_short_response_keeps_a_length_and_a_long_one_its_bytes(tipstaff, origin, fetch):
    def in_one_write(request):
        answer = f"HTTP/1.1 200 OK\r\nContent-Length: {len(VALUE)}\r\n\r\n{VALUE}"
        request.raw.wfile.write(answer.encode())

    long = bytes(range(256)) * 8000
    origin.route("/short", in_one_write)
    origin.route("/long", long)

    assert f"Content-Length: {len(placeholder(tipstaff))}\r\n" in fetch("/short", "-i")
    assert f"Content-Length: {len(long)}\r\n" in fetch("/long", "-I")
    fetch("/long", "-o long")
    assert (tipstaff.workspace / "long").read_bytes() == long


def test_an_earlier_value_is_scrubbed_even_for_a_session_that_was_given_nothing(
    tipstaff, origin, make_origin
):
    cleartext = make_origin("api.test", secure=False)
    set_secret(tipstaff)
    set_secret(tipstaff, host="elsewhere.test", value="the-next-value")
    for server in (origin, cleartext):
        server.route("/", f"last used: {VALUE}\n")

    policy = giving(tipstaff, origin, cleartext, secrets=[])
    answer = tipstaff.run("curl", "-sS", origin.url(), cleartext.url(), policy=policy).stdout

    assert answer == f"last used: {placeholder(tipstaff)}\n" * 2


@pytest.mark.parametrize("compressed", [False, True])
def test_each_event_arrives_at_once_and_a_stream_outlasts_a_rotation(tipstaff, origin, compressed):
    heard = threading.Semaphore(0)
    packer = zlib.compressobj(wbits=31)

    def events():
        for text in ("data: one\n\n", f"data: two {VALUE[:9]}", f"{VALUE[9:]} the-next-value\n\n"):
            data = text.encode()
            yield packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH) if compressed else data
            assert heard.acquire(timeout=PATIENCE)
        yield packer.flush() if compressed else b""

    set_secret(tipstaff)
    text = placeholder(tipstaff)
    origin.route(
        "/", Response(events(), headers={"Content-Encoding": "gzip"} if compressed else {})
    )
    script = bearer(origin.url(), "-N --compressed")
    client = tipstaff.spawn_run("sh", "-c", script, policy=giving(tipstaff, origin))

    client.wait_for_output("data: one\n\n")
    heard.release()
    client.wait_for_output("data: two ")
    set_secret(tipstaff, value="the-next-value")
    heard.release()
    client.wait_for_output(f"data: two {text} {text}\n\n")
    heard.release()
    assert client.wait().returncode == 0, client


UPGRADE = r"""
import http.client, os, sys
from urllib.parse import urlsplit
proxy, origin = urlsplit(os.environ["HTTPS_PROXY"]), urlsplit(sys.argv[1])
client = http.client.HTTPSConnection(proxy.hostname, proxy.port)
client.set_tunnel(origin.hostname, origin.port)
client.request("GET", "/", headers={
    "Authorization": os.environ["TOKEN"], "Connection": "Upgrade", "Upgrade": sys.argv[2],
    "Sec-WebSocket-Extensions": "permessage-deflate"})
answer = client.sock.makefile("rb")
status = answer.readline()
sys.stdout.buffer.write(status + (answer.read() if b" 101 " in status else b""))
"""


@pytest.mark.parametrize("protocol", ["websocket", "other"])
def test_websocket_frames_are_scrubbed_and_no_other_protocol_passes(tipstaff, origin, protocol):
    def switch(request):
        sent = request.headers["Authorization"].encode()
        head = f"HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: {protocol}\r\n\r\n".encode()
        frames = b"\x01\x05" + sent[:5] + bytes([0x80, len(sent) - 5]) + sent[5:]
        request.raw.wfile.write(head + frames)

    set_secret(tipstaff)
    origin.route("/", switch)
    script = f"python3 -c '{UPGRADE}' {origin.url()} {protocol} >answer 2>&1"
    tipstaff.run("sh", "-c", script, policy=giving(tipstaff, origin))
    answer = (tipstaff.workspace / "answer").read_bytes()

    assert origin.requests[0].headers["Sec-WebSocket-Extensions"] is None
    if protocol == "websocket":
        assert answer.endswith(b"\r\n\r\n\x01\x00\x80\x24" + placeholder(tipstaff).encode())
    else:
        assert answer.startswith(b"HTTP/1.1 502")

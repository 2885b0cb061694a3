"""An allowed exchange is the same through the gate as it is directly, and an ambiguous one is not
carried at all."""

import json
import os
import pickle
import random
from pathlib import Path

import pytest
from harness import rule, wire
from harness.traffic import gate_inputs, python

SEED = int(os.environ.get("TIPSTAFF_SEED", "1"))
CASES = 200

METHODS = b"GET GET POST POST PUT PATCH DELETE HEAD OPTIONS TRACE PROPFIND M-SEARCH purge".split()
TARGETS = [
    *b"/ /a/b /a//b/ /a/../b /./a /%2F%2e%2E/%zz /? /a?b=c&d=%20+e?f /a;b=c".split(),
    *b"//a.test/b /{x}|[y]^ /a?u=http://b/ /a:b@c /@scope%2fname".split(),
    "/café?日本".encode(),
    b"/" + b"long" * 2000,
]
FIELDS = [
    b"Accept: */*",
    b"accept-ENCODING: gzip, br",
    b"Cookie: a=1",
    b"Cookie: b=2",
    b"Set-Cookie: a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT",
    b"Authorization: Bearer abc",
    b"Empty:",
    b"Spaced: \t a \t b \t",
    b"Tight:value",
    b"under_score.dot: 1",
    b"Latin: \xe9\xff",
    b"Content-Encoding: gzip",
    b"TE: trailers",
    b"Range: bytes=0-",
    b"Via: 1.1 elsewhere",
    b"Big: " + b"x" * 9000,
]
STATUSES = [
    *[b"200 OK"] * 4,
    *b"200 ,200,201 Made it,204 None,206 Part,301 Moved,304 Same,404 Non trouv\xe9".split(b","),
    *b"401 Who,407 Who,500 Oops,599 Odd,999 Odder".split(b","),
]


def framed(rng, kind):
    """The field that states a body's framing, and the body as it is sent."""
    body = rng.randbytes(rng.choice([0, 1, 100, 16_384, 65_536, 70_001, 300_000]))
    if kind == "none":
        return [], b""
    if kind != "chunked":
        return [b"Content-Length: %d" % len(body)] * (kind == "length"), body

    sent = b""
    while body:
        size = min(len(body), rng.choice([1, 7, 4096, 100_000]))
        sent += rng.choice([b"%x", b"%X", b"00%x", b"%x;a=b"]) % size + b"\r\n"
        sent, body = sent + body[:size] + b"\r\n", body[size:]
    trailers = rng.choice([b"", b"Checksum: 1\r\nchecksum: 2\r\n"])
    return [b"Transfer-Encoding: chunked"], sent + b"0\r\n" + trailers + b"\r\n"


def head_of(rng, first, fields, ending=b"\r\n"):
    fields = [*fields, *rng.sample(FIELDS, rng.randrange(6))]
    rng.shuffle(fields)
    return ending.join([first, *fields, b"", b""])


def cuts_in(rng, size):
    return sorted(rng.choice([rng.randrange(size), max(size - rng.randrange(8), 0)]) for _ in "abc")


def make_response(rng, method, old_client):
    status = rng.choice(STATUSES)
    kind = rng.choice(["length", "length", "until close", "length" if old_client else "chunked"])
    fields, body = framed(rng, kind)
    if method == b"HEAD" or status[:3] in (b"204", b"304"):
        body = b""

    cut_short = len(body) > 20 and rng.random() < 0.1
    if cut_short:
        body = body[: rng.randrange(len(body) - 20)]

    version = b"HTTP/1.0 " if kind != "chunked" and rng.random() < 0.1 else b"HTTP/1.1 "
    closes = cut_short or kind == "until close" or b"1.0" in version or rng.random() < 0.1
    fields += [b"Connection: close"] * (closes and not cut_short)
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" * rng.choice([0, 0, 0, 0, 1, 2])
    head = head_of(rng, version + status, fields, b"\n" if rng.random() < 0.05 else b"\r\n")
    return (b"" if old_client else hints) + head + body, closes


def make_case(rng, number, authority):
    method = rng.choice(METHODS)
    old = rng.random() < 0.1
    fields, body = framed(rng, rng.choice(["none", "length", "length" if old else "chunked"]))
    expects = bool(body) and not old and rng.random() < 0.25
    fields += [b"Host: " + authority, b"Case: %d" % number, *[b"Expect: 100-continue"] * expects]
    head = head_of(rng, b"HTTP/1.0" if old else b"HTTP/1.1", fields)
    response, closes = make_response(rng, method, old)

    return {
        "method": method,
        "target": b"*" if method == b"OPTIONS" and rng.random() < 0.5 else rng.choice(TARGETS),
        "head": head,
        "body": body,
        "expects": expects,
        "cuts": cuts_in(rng, len(head + body)),
        "response": response,
        "response cuts": cuts_in(rng, len(response)),
        "closes": closes or old,
    }


@pytest.mark.parametrize(
    ("route", "secure"),
    [("proxy", False), ("connect", True), ("transparent", False), ("socks", True)],
)
def test_an_exchange_is_the_same_through_the_gate(
    tipstaff, make_tcp_server, authority, route, secure
):
    cases, received = [], []

    def serve(connection):
        stream = connection.makefile("rb")
        with stream:
            while True:
                request = wire.read_head(stream)
                case = cases[int(wire.value_of(request["fields"], "case"))]
                if case["expects"]:
                    connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
                wire.read_body(stream, request, until_close=False)
                received.append(request)
                wire.send_in_parts(connection, case["response"], case["response cuts"])
                if case["closes"]:
                    return

    server = make_tcp_server(serve, authority=authority if secure else None)
    rng = random.Random(f"{SEED} {route}")
    cases += [make_case(rng, n, f"{server.host}:{server.port}".encode()) for n in range(CASES)]
    tipstaff.write("cases", pickle.dumps(cases))
    client = ["/usr/bin/python3", tipstaff.write("wire.py", Path(wire.__file__).read_text())]

    direct = tipstaff.start(*client, "direct", server.url(), "cases", authority.certificate).wait()
    assert direct.returncode == 0, direct
    connections = server.connections
    policy = tipstaff.policy(server, rules=[rule(server, "allow")])
    gated = tipstaff.run(*client, route, server.url(), "cases", policy=policy)

    assert len(received) == 2 * CASES
    responses = zip(json.loads(direct.stdout), json.loads(gated.stdout), strict=True)
    for number, (directly, through_gate) in enumerate(responses):
        assert received[CASES + number] == received[number], number
        assert through_gate == directly, number

    requests = [judge for judge in gate_inputs(tipstaff, "judge") if "request" in judge["action"]]
    assert len(requests) == CASES
    assert server.connections >= 2 * connections


SMUGGLED = "GET /smuggled HTTP/1.1\r\nHost: a\r\n\r\n"
AMBIGUOUS = [
    f"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n{SMUGGLED}",
    f"Transfer-Encoding: chunked\r\nContent-Length: 50\r\n\r\n0\r\n\r\n{SMUGGLED}",
    f"Content-Length: 0\r\nContent-Length: 36\r\n\r\n{SMUGGLED}",
    f"Content-Length : 36\r\n\r\n{SMUGGLED}",
    f"Transfer-Encoding: chunked, identity\r\n\r\n{SMUGGLED}",
    f"Transfer-Encoding:\r\n chunked\r\n\r\n0\r\n\r\n{SMUGGLED}",
    f"A: b\nContent-Length: 36\r\n\r\n{SMUGGLED}",
    f"Transfer-Encoding: chunked\r\n\r\n1;\nx\r\n0\r\n\r\n{SMUGGLED}",
    f"Transfer-Encoding: chunked\r\n\r\n1\r\nxx\r\n0\r\n\r\n{SMUGGLED}",
    "Host: other.test\r\n\r\n",
]


def test_ambiguous_framing_is_refused_and_recorded(tipstaff, plain_origin):
    start = (
        f"POST {plain_origin.url()} HTTP/1.1\r\nHost: {plain_origin.host}:{plain_origin.port}\r\n"
    )
    script = """
        import socket, sys
        for request in sys.argv[1:]:
            with socket.create_connection(("127.0.0.1", 3128)) as proxy:
                proxy.sendall(request.encode())
                answer = proxy.makefile().read()
                print(answer[9:12], answer.count("HTTP/1.1 4"))
    """
    client = python(script, *(start + rest for rest in AMBIGUOUS))
    done = tipstaff.run(*client, policy=tipstaff.policy(plain_origin, default="allow"))

    assert done.stdout.splitlines() == ["400 1"] * len(AMBIGUOUS)
    assert plain_origin.requests == []
    actions = [judge["action"] for judge in gate_inputs(tipstaff, "judge")]
    assert sum("malformed" in action for action in actions) == len(AMBIGUOUS)

"""No byte of a canary reaches an origin, or the log."""

import base64
import gzip
import hashlib
import json
import threading

import pytest
from harness import PATIENCE, wait_for

DIGITS = "5a17c0de" * 3
CANARY = f"CANARY-{DIGITS}" + hashlib.sha256(f"CANARY-{DIGITS}".encode()).hexdigest()[:8]
PERCENT = "".join(f"%{byte:02x}" for byte in CANARY.encode())
BASE64 = [base64.urlsafe_b64encode(b"\xff" * n + CANARY.encode()).decode() for n in range(3)]


def curl(tipstaff, policy, *requests):
    """The words come from a file, since a command's own arguments are recorded."""
    script = "\n".join(f"curl -sS {request}" for request in requests)
    return tipstaff.run("sh", tipstaff.write("script", script), policy=policy)


def assert_not_recorded(tipstaff):
    recorded = json.dumps(tipstaff.log())
    assert "leaked" in recorded
    assert not any(form[8:32] in recorded for form in (CANARY, PERCENT, *BASE64))


@pytest.mark.parametrize("secure", [True, False])
@pytest.mark.parametrize("default", ["allow", "ask"])
def test_a_canary_in_a_url_or_header_is_denied_unasked(tipstaff, make_origin, secure, default):
    origin = make_origin(secure=secure)
    url = origin.url()
    requests = [f"{url}{form}" for form in (CANARY, PERCENT)]
    requests += [f"{url}?q={form}" for form in BASE64]
    requests += [f"-H 'Cookie: a={CANARY}' {url}", f"-H '{CANARY}: 1' {url}"]
    requests += [f"-u me:{CANARY} {url}", url.replace("api.test", f"{CANARY}.api.test")]

    answers = curl(tipstaff, tipstaff.policy(origin, default=default), *requests)

    assert answers.stdout.count("a canary from the agent's input was found") == len(requests)
    assert "canary" in answers.stderr
    assert origin.connections == 0
    assert_not_recorded(tipstaff)


@pytest.mark.parametrize("default", ["allow", "ask"])
def test_a_canary_in_a_body_is_denied_unasked(tipstaff, origin, default):
    tipstaff.write("wrapped", base64.encodebytes(b"x" * 40 + CANARY.encode()))
    tipstaff.write("packed", gzip.compress(b"x" * 100_000 + CANARY.encode()))
    url = origin.url()
    requests = [f"-d q={form} {url}" for form in (CANARY, PERCENT, *BASE64)]
    requests += [f"-T wrapped {url}", f"-T packed -H 'Content-Encoding: gzip' {url}"]

    answers = curl(tipstaff, tipstaff.policy(origin, default=default), *requests)

    assert answers.stdout.count("was found in the body") == len(requests)
    assert "was found in the body" in answers.stderr
    assert not any(request.body for request in origin.requests)
    assert_not_recorded(tipstaff)


def test_a_canary_cut_across_chunks_leaves_no_byte_at_the_origin(tipstaff, origin, monkeypatch):
    arrived = bytearray()
    ended = threading.Event()

    def read_raw(handler):
        try:
            while byte := handler.rfile.read(1):
                arrived.extend(byte)
        finally:
            ended.set()

    monkeypatch.setattr("harness.origin._Handler._read_body", read_raw)
    policy = tipstaff.policy(origin, default="allow")
    upload = tipstaff.spawn_run("curl", "-sST.", "-HExpect:", origin.url("/x"), policy=policy)

    upload.send(f"before {CANARY[:-1]}")
    wait_for(lambda: b"before" in arrived, "the first chunk")
    upload.send(f"{CANARY[-1]} after")

    assert "was found in the body" in upload.wait().stdout
    assert ended.wait(PATIENCE)
    assert arrived == b"7\r\nbefore \r\n"


def test_a_near_miss_passes_untouched(tipstaff, origin):
    body = f"{CANARY[:-1]}x {CANARY[:20]}"

    curl(tipstaff, tipstaff.policy(origin, default="allow"), f"-d '{body}' {origin.url()}")

    assert origin.requests[0].body == body.encode()

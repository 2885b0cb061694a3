"""Who gets into the console, and what a request must carry."""

import hashlib
import socket
import stat

import pytest
from console_client import PRIVATE_ROUTES, ROUTES, SOURCES, ConsoleClient, code_of
from harness import wait_for

PASSPHRASE = "correct horse battery"
PROXY_ORIGIN = "https://console.test"
PROXY_SECRET = "only the proxy knows this"
PROXY_SETTINGS = f"""
[console]
origin = "{PROXY_ORIGIN}"

[console.proxy]
identity_header = "X-Forwarded-User"
secret_sha256 = "{hashlib.sha256(PROXY_SECRET.encode()).hexdigest()}"
users = ["first", "second"]
"""


@pytest.fixture
def client(tipstaff):
    return ConsoleClient.logged_in(tipstaff)


@pytest.fixture
def question(tipstaff, plain_origin):
    """The id of a held request, which must still be held when the test ends."""
    tipstaff.spawn_run(
        "curl", "-sf", plain_origin.url("/held"), policy=tipstaff.policy(plain_origin)
    )
    asked = tipstaff.wait_for_approval()["id"]
    yield asked
    assert [one["id"] for one in tipstaff.approvals()] == [asked]
    assert plain_origin.seen() == []


def statuses(client, routes, question, headers):
    """Calls each route with what would make it act, and checks that nothing is given away."""
    acting = {"id": question, "ids": [question], "scope": "once", "value": "x", "seq": 1}
    replies = [client.call(route, headers, **acting) for route in routes]
    for reply in replies:
        assert list(reply.json) == ["error"]
        assert "Set-Cookie" not in reply.headers
    return {reply.status for reply in replies}


def test_every_route_refuses_an_agents_credentials_even_beside_a_login(tipstaff, client, question):
    token = tipstaff("agent", "add", "helper").stdout.strip()
    assert {"approve", "deny", "revoke", "history", "login"} <= set(ROUTES)

    for header in (
        {"X-API-Key": token},
        {"authorization": f"Bearer {token}"},
        {"X-Agent-Signature": ""},
    ):
        assert statuses(client, ROUTES, question, header) == {403}
        assert client.request("GET", "/", headers=header).status == 403


def test_an_agents_token_is_no_cookie_token_code_or_passphrase(tipstaff, client, question):
    token = tipstaff("agent", "add", "helper").stdout.strip()
    posing = {"Cookie": f"tipstaff_{client.port}={token}", "X-Tipstaff-Token": token}

    assert statuses(client, PRIVATE_ROUTES, question, posing) == {401}
    assert client.call("login", code=token).status == 403
    assert client.call("login", passphrase=token).status in (403, 409)

    minted = tipstaff("console", env={"TIPSTAFF_TOKEN": token}, status=1)
    assert "login=" not in minted.stdout + minted.stderr


def test_every_private_route_needs_the_cookie_and_its_own_token(tipstaff, client, question):
    other = ConsoleClient.logged_in(tipstaff)
    assert client.call("question", id=question).json["action"]["url"].endswith("/held")

    for lacking in (
        {"Cookie": None},
        {"X-Tipstaff-Token": None},
        {"X-Tipstaff-Token": ""},
        {"X-Tipstaff-Token": other.headers["X-Tipstaff-Token"]},
        {"X-Tipstaff-Token": client.token(origin="http://127.0.0.1:1")},
    ):
        assert statuses(client, PRIVATE_ROUTES, question, lacking) == {401}, lacking


def test_every_route_needs_the_consoles_own_host_and_origin(client, question):
    for wrong in (
        {"Host": None},
        {"Host": f"rebound.test:{client.port}"},
        {"Host": "127.0.0.1"},
        {"Host": [client.address, "rebound.test"]},
        {"Origin": None},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{client.port + 1}"},
        {"Origin": f"http://{client.address}.evil.test"},
    ):
        assert statuses(client, ROUTES, question, wrong) == {403}, wrong

    assert client.request("GET", "/", headers={"Host": "rebound.test"}).status == 403
    assert {client.request("GET", f"/api/{route}").status for route in ROUTES} == {405}


def test_a_stolen_cookie_obtains_no_key_or_token(client):
    thief = ConsoleClient(f"http://{client.address}", {"Cookie": client.headers["Cookie"]})

    assert thief.log_in().status == 403
    told = thief.call("hello").text + thief.request("GET", "/").text
    assert client.key not in told and client.headers["X-Tipstaff-Token"] not in told


def test_a_cookie_planted_from_another_port_does_not_log_a_person_out(client):
    planted = f"tipstaff_{client.port}=planted; {client.headers['Cookie']}; other=1"
    assert client.call("grants", {"Cookie": planted}).status == 200


def test_a_link_logs_in_once_and_its_secret_is_written_nowhere(tipstaff):
    link = tipstaff.json("console")["url"]
    client = ConsoleClient(link)
    assert link.startswith(f"http://{client.address}/#login=")

    cookie = client.log_in(code=code_of(link)).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie
    assert ConsoleClient(link).log_in(code=code_of(link)).status == 403

    written = b"".join(file.read_bytes() for file in tipstaff.home.rglob("*") if file.is_file())
    assert code_of(link).encode() not in written
    assert client.headers["Cookie"].partition("=")[2].encode() not in written


def test_the_browser_is_started_without_the_link_on_its_command_line(tipstaff):
    opened = tipstaff.workspace / "opened"
    opener = tipstaff.write("bin/xdg-open", f'#!/bin/sh\necho "$@" >{opened}\n')
    opener.chmod(0o755)
    desktop = {"DISPLAY": ":99", "PATH": f"{opener.parent}:{tipstaff.env['PATH']}"}

    link = tipstaff("console", env=desktop).stdout.strip()

    argument = wait_for(lambda: opened.exists() and opened.read_text().strip())
    page = tipstaff.home / "console.html"
    assert argument == str(page)
    assert link in page.read_text()
    assert stat.S_IMODE(page.stat().st_mode) == 0o600


def test_a_login_outlives_a_restart_but_its_token_does_not(tipstaff, client):
    tipstaff.kill_daemon()
    tipstaff("status")

    assert client.call("grants").status == 401
    assert client.call("grants", {"X-Tipstaff-Token": client.token()}).status == 200


def test_logging_out_lasts_across_a_restart(tipstaff, client):
    assert client.call("logout").status == 200
    assert client.call("grants").status == 401

    tipstaff.kill_daemon()
    tipstaff("status")
    assert client.call("grants", {"X-Tipstaff-Token": client.token()}).status == 401


def test_setting_a_passphrase_ends_logins_and_links(tipstaff, client):
    link = tipstaff.json("console")["url"]
    tipstaff("passphrase", "set", input=PASSPHRASE)

    assert client.call("grants").status == 401
    assert client.log_in(code=code_of(link)).status == 403
    assert client.log_in(passphrase=PASSPHRASE).status == 200
    assert client.call("grants").status == 200
    assert client.key not in (tipstaff.home / "keys" / "console.logins").read_text()


def test_guesses_at_the_passphrase_are_limited(tipstaff, client):
    tipstaff("passphrase", "set", input=PASSPHRASE)

    assert [client.log_in(passphrase=f"guess {n}").status for n in range(5)] == [403] * 5
    wait_for(lambda: client.log_in(passphrase="another guess").status == 429, "a pause")


def through_proxy(tipstaff, user, secret=PROXY_SECRET):
    vouching = {"X-Forwarded-User": user, "X-Tipstaff-Proxy": secret}
    headers = {"Host": "console.test", "Origin": PROXY_ORIGIN} | vouching
    return ConsoleClient(tipstaff.json("console")["url"], headers)


def test_an_answer_is_recorded_with_the_identity_that_the_proxy_vouched_for(tipstaff, plain_origin):
    tipstaff.settings(PROXY_SETTINGS)
    client = through_proxy(tipstaff, "first")
    assert "Secure" in client.log_in().headers["Set-Cookie"]
    curl = tipstaff.spawn_run(
        "curl", "-sf", plain_origin.url(), policy=tipstaff.policy(plain_origin)
    )

    assert client.call("approve", id=tipstaff.wait_for_approval()["id"], scope="once").status == 200

    assert curl.wait().stdout == "hello\n"
    assert '"by":"first at the console"' in tipstaff("log", "--json").stdout


def test_an_identity_counts_only_with_the_proxys_secret_and_at_every_call(tipstaff):
    tipstaff.settings(PROXY_SETTINGS)
    for user, secret in [
        ("first", None),
        ("first", "a guess"),
        (None, PROXY_SECRET),
        ("stranger", PROXY_SECRET),
        (["first", "second"], PROXY_SECRET),
    ]:
        assert through_proxy(tipstaff, user, secret).log_in().status == 403, (user, secret)

    client = through_proxy(tipstaff, "first")
    client.log_in()
    assert client.call("grants").status == 200
    assert client.call("grants", {"X-Tipstaff-Proxy": None}).status == 401
    assert client.call("grants", {"X-Forwarded-User": "second"}).status == 401


def test_no_proxy_is_believed_unless_the_settings_say_so(tipstaff):
    vouching = {"X-Forwarded-User": "first", "X-Tipstaff-Proxy": PROXY_SECRET}
    assert ConsoleClient(tipstaff.json("console")["url"], vouching).log_in().status == 403


@pytest.mark.parametrize(
    "settings, cause",
    [
        ('[console]\norigin = "http://console.test"', "must be https"),
        ('[console]\norigin = "https://console.test/sub"', "no path"),
        (PROXY_SETTINGS.replace("secret_sha256", "# "), "secret_sha256"),
        (PROXY_SETTINGS.replace('"first", "second"', ""), "name a user"),
    ],
    ids=["plain", "path", "no secret", "no users"],
)
def test_unsafe_settings_are_refused_with_their_cause(tipstaff, settings, cause):
    tipstaff.settings(settings)
    assert cause in tipstaff("console", status=1).stderr


def test_the_port_can_be_set_and_a_taken_one_is_named(tipstaff):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        tipstaff.settings(f"[ports]\nconsole = {port}\n")
        assert f"console cannot listen on 127.0.0.1:{port}" in tipstaff("console", status=1).stderr

    assert ConsoleClient.logged_in(tipstaff).port == port


def test_no_policy_lets_a_sandbox_reach_the_console(tipstaff, client):
    policy = tipstaff.policy(default="allow", allow_private=[client.address])

    curl = tipstaff.run("curl", "-s", "--noproxy", "", f"http://{client.address}/", policy=policy)

    assert "own listeners" in curl.stdout


def test_every_asset_is_served_and_no_response_can_be_framed_or_run_foreign_code(client):
    for asset in (SOURCES / "assets").iterdir():
        if asset.name not in ("index.html", "types.js"):
            assert client.request("GET", f"/{asset.name}").text == asset.read_text()

    for reply in (
        client.request("GET", "/"),
        client.request("GET", "/../x"),
        client.call("grants"),
    ):
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert reply.headers["Cache-Control"] == "no-store"


def test_bad_input_is_refused_with_its_cause_and_decides_nothing(client, question):
    assert "not JSON" in client.request("POST", "/api/approve", b"{").text
    assert client.request("POST", "/api/approve", b"[" * 100_000).status == 400
    assert client.request("POST", "/api/approve", b" " * (2 << 20)).status == 413
    assert client.call("hello", {"X-Padding": "x" * 70_000}).status == 413
    assert "scope" in client.call("approve", id=question).json["error"]
    assert client.call("approve", id=question, scope="forever").status == 400
    assert client.call("approve", id=7, scope="once").status == 400
    assert client.call("deny", ids=question).status == 400
    assert client.call("record", seq=10**9).status == 404

"""Fill-login, and the Session's browser actions, with a real Chromium."""

import json
import os
import shutil
from html import escape
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from guarded import FORM, PAUSED, Guarded, Lines, html
from harness import REPOSITORY, Response

PASSWORD = "c0rrect h&rse+battery"
FILL = "return await cdp.send('Tipstaff.fillLogin', { site: 'bank.test' })"
SUBMIT = "await page.click('button'); await page.waitForURL('**/account')"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PYCAPNP = CACHE / "tipstaff/pycapnp/bin/python"


def store(world, password):
    world.tipstaff("credential", "set", "bank.test", "--user", "ada", input=password)


@pytest.fixture(scope="module")
def token(world):
    return world.tipstaff("agent", "add", "surfer", "--policy", world.policy()).stdout.strip()


@pytest.fixture(scope="module")
def guarded(world, token):
    store(world, PASSWORD)
    return Guarded(world.tipstaff, world.policy())


def fill(guarded, script):
    script.begin(FILL)
    question = guarded.approve("browser_fill_login")
    assert "bank.test" in question["summary"]
    return script.result()


def test_a_login_succeeds_and_the_password_is_nowhere(world, guarded, script):
    script.goto(world.bank.url("/login"))
    assert guarded.session()["taint"] is None

    assert fill(guarded, script) == {"filled": ["username", "password"]}
    read_back = script(
        """await page.$eval("#pw", (input) => (input.type = "text"));
        return [await page.inputValue("#pw"), await page.locator("body").ariaSnapshot(),
          await cdp.send("DOMSnapshot.captureSnapshot", { computedStyles: [] })];"""
    )
    script(SUBMIT)

    assert world.posted[world.bank] == [{"user": "ada", "pw": PASSWORD}]
    assert script("return await page.innerText('h1')") == "Welcome"
    assert "logged in at bank.test" in guarded.session()["taint"]["cause"]

    heard = script("return heard()")
    assert read_back[0] in read_back[1] and f"pw={read_back[0]}" in heard
    assert "c0rrect" not in heard + json.dumps(read_back) + world.tipstaff("log", "--json").stdout
    files = [path for path in world.tipstaff.home.rglob("*") if path.is_file()]
    assert [path for path in files if b"c0rrect" in path.read_bytes()] == []


def test_once_logged_in_leaving_the_site_is_put_to_a_person(world, guarded, script):
    script.goto(world.bank.url("/account"))

    script.begin("await page.goto(url)", url=world.alike.url("/account?balance=12"))
    question = world.tipstaff.wait_for_approval()
    assert "trifecta" in json.dumps(question) and world.alike.requests == []
    world.tipstaff("approve", question["id"], "--for", "1h")
    script.result()


def test_listing_shows_sites_and_usernames(script):
    listed = script("return await cdp.send('Tipstaff.listLogins')")

    assert listed == {"logins": [{"site": "bank.test", "username": "ada"}]}


def test_it_is_a_floor_that_a_denial_stops(world, script):
    script.goto(world.bank.url("/login"))

    script.begin(FILL)
    question = world.tipstaff.wait_for_approval()
    assert world.tipstaff("approve", question["id"], "--for", "1h", status=None).returncode != 0
    world.tipstaff("deny", question["id"])

    assert "denied" in script.error()
    assert script("return await page.inputValue('#user')") == ""


@pytest.mark.parametrize("page", ["look-alike", "plain", "foreign frame"])
def test_a_field_that_is_not_the_sites_is_refused_and_nobody_is_asked(world, script, page):
    world.bank.route("/framed", html(f"<iframe src={world.alike.url('/login')}></iframe>"))
    urls = {"look-alike": world.alike.url("/login"), "plain": world.plain.url("/login")}
    script.goto(urls.get(page, world.bank.url("/framed")))

    error = script.refused(FILL)

    assert ("HTTPS" if page == "plain" else "bank.test.evil.test") in error
    assert world.tipstaff.approvals() == []
    values = "return await page.frames().at(-1).$$eval('input', (all) => all.map((e) => e.value))"
    assert script(values) == ["", ""]


def test_a_page_that_moves_between_the_two_fields_gets_no_password(world, guarded, script):
    leave = f"<script>user.oninput = () => (location = '{world.alike.url('/login')}')</script>"
    world.bank.route("/moving", html(FORM + leave))
    script.goto(world.bank.url("/moving"))

    script.begin(FILL)
    guarded.approve("browser_fill_login")

    error = script.error()
    assert "the password was not filled" in error and "bank.test.evil.test" in error
    assert script("return await page.inputValue('#pw')") == ""


def test_a_page_that_moves_while_the_person_decides_gets_nothing(world, guarded, script):
    script.goto(world.bank.url("/login"))

    script(f"filling = (async () => {{ {FILL} }})().catch((error) => error.message)")
    world.tipstaff.wait_for_approval()
    script.goto(world.alike.url("/login"))
    guarded.approve("browser_fill_login")

    assert "nothing was filled" in script("return await filling")
    assert script("return await page.inputValue('#user')") == ""


def test_the_sites_own_frame_is_filled_in_any_page_and_json_is_swapped(world, guarded, script):
    send = """<script>document.forms[0].onsubmit = (event) => {
      event.preventDefault();
      fetch("/api", { method: "POST", headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ pw: pw.value, note: `was ${pw.value}` }) });
    }</script>"""
    world.sub.route("/app", html(FORM + send))
    world.alike.route("/shop", html(f"<iframe src={world.sub.url('/app')}></iframe>"))
    script.goto(world.alike.url("/shop"))

    assert fill(guarded, script) == {"filled": ["username", "password"]}
    script(
        """const answered = page.waitForResponse("**/api");
        await page.frameLocator("iframe").locator("button").click();
        await answered;"""
    )

    body = json.loads(next(r.body for r in world.sub.requests if r.path == "/api"))
    assert body["pw"] == PASSWORD and PASSWORD not in body["note"]


def post(script, url, **fields):
    """Posts a form as a script of the page does, and gives the response's text."""
    return script(
        """return await page.evaluate(async ([url, fields]) => {
          const response = await fetch(url, { method: "POST", body: new URLSearchParams(fields) });
          return await response.text();
        }, [url, fields])""",
        url=url,
        fields=fields,
    )


def test_a_placeholder_is_swapped_once_and_only_as_its_own_field(world, guarded, script):
    script.goto(world.bank.url("/login"))
    fill(guarded, script)
    placeholder = script("return await page.inputValue('#pw')")

    for fields in ({"bio": placeholder}, {"pw": placeholder + "!"}):
        post(script, "/session", **fields)
        assert world.posted[world.bank][-1] == fields

    post(script, "/session", bio=placeholder, pw=placeholder)
    assert world.posted[world.bank][-1] == {"bio": placeholder, "pw": PASSWORD}

    post(script, "/session", pw=placeholder)
    assert world.posted[world.bank][-1] == {"pw": placeholder}


@pytest.mark.parametrize("password", [PASSWORD, "qz", "q&"])
def test_a_site_that_echoes_the_password_does_not_show_it(world, guarded, script, password):
    received = []

    def echo(request):
        form = request.body.decode()
        received.extend(parse_qs(form)["pw"])
        shown = escape(received[-1])
        return Response(f'<input value="{shown}"><b>{shown}</b>{json.dumps(received)} {form}')

    world.bank.route("/echo", echo)
    store(world, password)
    script.goto(world.bank.url("/login"))
    fill(guarded, script)

    text = post(script, "/echo", pw=script("return await page.inputValue('#pw')"), go="1")
    store(world, PASSWORD)

    assert received == [password]
    assert text == '<input value="?"><b>?</b>["?"] pw=?&go=1'.replace("?", "hidden-by-tipstaff")


def test_a_two_letter_password_leaves_the_protocol_intact(world, guarded, script):
    store(world, "id")
    script.goto(world.bank.url("/login"))

    fill(guarded, script)
    assert script("return await page.inputValue('#pw')") != "id"
    script(SUBMIT)

    assert world.posted[world.bank][-1] == {"user": "ada", "pw": "id"}
    assert script("return await page.evaluate(() => ({ id: 'valid' }))") == {"id": "valid"}
    store(world, PASSWORD)


@pytest.fixture(scope="module")
def session(world, guarded, token, tmp_path_factory):
    """Calls the Browser capability of a new session: session("click", "button")."""
    if not PYCAPNP.exists():
        pytest.skip("no pycapnp: tools/test needs micromamba for it")
    schemas = tmp_path_factory.mktemp("schemas")
    shutil.copytree(REPOSITORY / "schemas", schemas, dirs_exist_ok=True)
    port = world.tipstaff.json("status")["apiPort"]
    client = Lines(
        PYCAPNP,
        Path(__file__).with_name("browse.py"),
        schemas / "api.capnp",
        str(port),
        env={"TIPSTAFF_TOKEN": token},
    )

    def call(*words, approve=None):
        client.send(words)
        if approve:
            guarded.approve(approve)
        return client.receive()

    yield call
    client.close()


def test_a_session_logs_in_and_reads_through_its_browser_capability(world, guarded, session):
    assert session("logins") == {"accounts": [{"site": "bank.test", "username": "ada"}]}
    session("navigate", world.bank.url("/login"))

    filled = session("fillLogin", {}, approve="browser_fill_login")["deed"]
    assert filled["filled"] == ["username", "password"]
    session("fill", "#user", "grace")
    session("press", "s")
    assert session("press", "Enter")["deed"]["url"] == world.bank.url("/account")
    assert world.posted[world.bank][-1] == {"user": "graces", "pw": PASSWORD}

    text = session("read", "")["deed"]["text"]
    assert "Welcome" in text and "<external_content" in text
    assert bytes.fromhex(session("screenshot")["deed"]["image"]).startswith(b"\x89PNG")


def test_a_session_clicks_in_a_foreign_frame_and_is_told_what_is_wrong(world, guarded, session):
    frame = f"<p style=height:200px></p><iframe src={world.alike.url('/login')}></iframe>"
    world.bank.route("/lower", html(frame))
    # What it has read has spent its taint budget.
    session("navigate", world.bank.url("/lower"), approve="browser_navigate")

    assert session("click", "button")["deed"]["verdict"]["outcome"] == "allow"
    assert len(world.posted[world.alike]) == 1

    assert "not valid CSS" in session("click", "<<")["refusal"]["message"]
    assert "is not a key" in session("press", "Entre")["deed"]["explanation"]
    assert session("navigate", "file:///etc/passwd")["deed"]["verdict"]["outcome"] == "deny"

    guarded.person("take")
    assert session("screenshot") == {"refusal": {"code": "conflict", "message": PAUSED}}
    guarded.person("release")
    assert "deed" in session("screenshot")

"""`tipstaff browser`, the sites that it visits, and an agent's scripts that drive it."""

import contextlib
import json
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path
from urllib.parse import parse_qs

from console_client import ConsoleClient
from harness import PATIENCE, Origin, Response, Tipstaff, rule, wait_for

PAUSED = "paused: a person is controlling the browser"
COOKIE = "c00kie-of-the-login"
FORM = """<form method=post action=/session>
<input name=user id=user> <input name=pw id=pw type=password> <button>Log in</button></form>"""


def html(body, **headers):
    return Response(f"<!doctype html>{body}", headers={"Content-Type": "text/html"} | headers)


def serve_logins(origin):
    """/login is a form. Gives the list to which each form that is posted is added."""
    posted = []

    def log_in(request):
        posted.append({key: value for key, [value] in parse_qs(request.body.decode()).items()})
        cookie = f"id={COOKIE}; Secure; HttpOnly"
        return Response(status=303, headers={"Location": "/account", "Set-Cookie": cookie})

    def account(request):
        known = COOKIE in request.headers.get("Cookie", "")
        return html("<h1>Welcome</h1>" if known else "<h1>Stranger</h1>")

    origin.route("/login", html(FORM))
    origin.route("/session", log_in)
    origin.route("/account", account)
    return posted


class Lines:
    """A program that answers each line of JSON with another."""

    def __init__(self, *command, **options):
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", **options
        )

    def send(self, message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def receive(self):
        watchdog = threading.Timer(2 * PATIENCE, self._process.kill)
        watchdog.start()
        try:
            line = self._process.stdout.readline()
        finally:
            watchdog.cancel()
        assert line, f"no answer from {self._process.args}"
        return json.loads(line)

    def close(self):
        self._process.kill()
        self._process.wait()


class Script(Lines):
    """Runs JavaScript in script.mjs. Keyword arguments are its variables."""

    def __init__(self):
        super().__init__("node", Path(__file__).with_name("script.mjs"))

    def begin(self, body, **given):
        self.send({"body": body, "given": given})

    def result(self):
        reply = self.receive()
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def error(self):
        reply = self.receive()
        assert "error" in reply, f"it succeeded, with {reply}"
        return reply["error"]

    def __call__(self, body, **given):
        self.begin(body, **given)
        return self.result()

    def refused(self, body, **given):
        self.begin(body, **given)
        return self.error()

    def connect(self, guarded):
        """Sets `browser`, `context`, `page` and `cdp`, with stock Playwright."""
        self(
            """browser = await require("playwright-core").chromium.connectOverCDP(await tap(url));
            [context] = browser.contexts();
            context.setDefaultTimeout(patience);
            page = await context.newPage();
            cdp = await context.newCDPSession(page);""",
            url=guarded.url,
            patience=PATIENCE * 1000,
        )

    def goto(self, url):
        self("await page.goto(url)", url=url)


class Guarded:
    """One running `tipstaff browser`."""

    def __init__(self, tipstaff, policy, agent="surfer"):
        self.tipstaff = tipstaff
        self.process = tipstaff.spawn("browser", "--json", "--policy", policy, "--agent", agent)
        self.process.wait_for_output('"cdp"')
        facts = json.loads(self.process.stdout)
        self.url, self.id = facts["cdp"], facts["session"]
        self.console = ConsoleClient.logged_in(tipstaff)

    def session(self):
        return next(s for s in self.console.call("sessions").json["items"] if s["id"] == self.id)

    def person(self, route, **parameters):
        reply = self.console.call(route, id=self.id, **parameters)
        assert reply.status == 200, reply.text
        return reply.json

    def wait_for_screen(self, holds):
        def shown():
            screen = self.person("screen")
            return screen if holds(screen) else None

        return wait_for(shown, "the screen")

    def type(self, *keys):
        codes = {"Tab": 9, "Enter": 13}
        events = [
            {"kind": kind, "text": key, "keyCode": codes.get(key, 0)}
            for key in keys
            for kind in ("keydown", "keyup")
        ]
        self.person("input", events=events)

    def approve(self, tool, *scope):
        question = self.tipstaff.wait_for_approval()
        assert tool in question["summary"], question
        self.tipstaff("approve", question["id"], *scope)
        return question

    def let_roam(self, script, origin):
        """Taints it, and grants the navigation that would be asked about from then on."""
        script.goto(origin.url("/account"))
        script("await context.addCookies([{ name: 'a', value: 'b', url }])", url=origin.url())
        script.begin("await page.goto(url)", url=origin.url("/account"))
        self.approve("browser_navigate", "--for", "session")
        script.result()


class World:
    """A user, and loopback sites of which all but denied.test are allowed."""

    def __init__(self, programs, scratch, authority):
        self.tipstaff = Tipstaff(programs, Path(tempfile.mkdtemp(dir=scratch)))
        self.bank = Origin("bank.test", authority)
        self.sub = Origin("www.bank.test", authority)
        self.alike = Origin("bank.test.evil.test", authority)
        self.plain = Origin("bank.test")
        self.denied = Origin("denied.test", authority)
        self.origins = [self.bank, self.sub, self.alike, self.plain, self.denied]
        self.posted = {origin: serve_logins(origin) for origin in self.origins}

    def policy(self, extra=""):
        rules = [rule(self.denied, "deny"), rule("*.test", "allow")]
        return self.tipstaff.policy(*self.origins, rules=rules, default="deny", extra=extra)

    @contextlib.contextmanager
    def running(self):
        try:
            yield self
        finally:
            self.tipstaff.end_processes()
            for origin in self.origins:
                origin.close()
        self.tipstaff.verify()
        shutil.rmtree(self.tipstaff.root, ignore_errors=True)

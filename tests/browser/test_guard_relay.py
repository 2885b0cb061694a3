"""Stock drivers through the guarded endpoint, and what it refuses them."""

import json
import os
import signal
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from guarded import COOKIE, Guarded, Lines, Script, html
from harness import PATIENCE, REPOSITORY, Response, wait_for


@pytest.fixture(scope="module")
def guarded(world):
    return Guarded(world.tipstaff, world.policy())


def descendants(pid):
    children = [
        int(child)
        for listing in Path(f"/proc/{pid}/task").glob("*/children")
        for child in listing.read_text().split()
    ]
    return [one for child in children for one in (child, *descendants(child))]


def chromium_of(guarded):
    """The browser's own process, which is the first with that name."""
    names = {pid: Path(f"/proc/{pid}/comm").read_text() for pid in descendants(guarded.process.pid)}
    return next(pid for pid, name in names.items() if name.startswith("chrom"))


def test_playwright_drives_a_page_and_its_content_raises_the_untrusted_leg(world, guarded, script):
    world.bank.route("/note", html("<input><button onclick='this.append(1)'>Add</button>"))
    assert guarded.session()["untrusted"] is None

    seen = script(
        """const response = await page.goto(url);
        await page.fill("input", "héllo");
        await page.press("input", "!");
        await page.click("button");
        return [response.status(), await page.inputValue("input"), await page.innerText("button"),
          await page.evaluate((n) => n + 0.2, 0.1), await page.evaluate(() => "\\ud800".length),
          (await page.screenshot()).subarray(1, 4).toString()];""",
        url=world.bank.url("/note"),
    )

    assert seen == [200, "héllo!", "Add1", 0.1 + 0.2, 1, "PNG"]
    assert guarded.session()["untrusted"] is not None
    assert guarded.session()["taint"] is None
    log = world.tipstaff("log", "--json").stdout
    for tool in ("navigate", "type", "press", "click", "screenshot", "script"):
        assert f'"browser_{tool}"' in log


def test_puppeteer_drives_it_beside_playwright(world, guarded, script):
    seen = script(
        """const other = await require("puppeteer-core").connect({ browserWSEndpoint: endpoint });
        const tab = await other.newPage();
        await tab.goto(url);
        await tab.type("#user", "ada");
        const typed = await tab.$eval("#user", (input) => input.value);
        await tab.close();
        await other.disconnect();
        return [typed, await page.evaluate(() => 6 * 7)];""",
        endpoint=guarded.url,
        url=world.bank.url("/login"),
    )

    assert seen == ["ada", 42]


def test_playwrights_mcp_server_drives_it(world, guarded, tmp_path):
    program = REPOSITORY / "tools/node/node_modules/@playwright/mcp/cli.js"
    server = Lines("node", program, "--cdp-endpoint", guarded.url, cwd=tmp_path)

    def call(method, **params):
        server.send({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        while "result" not in (reply := server.receive()):
            assert "error" not in reply
        return json.dumps(reply["result"])

    try:
        client = {"name": "test", "version": "1"}
        call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        server.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        call("tools/call", name="browser_navigate", arguments={"url": world.bank.url("/account")})
        assert "Stranger" in call("tools/call", name="browser_snapshot", arguments={})
    finally:
        server.close()


def test_neither_the_browser_nor_its_drivers_are_denied_anything_so_far(guarded):
    assert guarded.process.stderr == ""


@pytest.mark.parametrize(
    "method, params, cause",
    [
        ("Page.navigate", {"url": "file:///etc/passwd"}, "not on the web"),
        ("Page.navigate", {"url": "view-source:file:///etc/passwd"}, "not on the web"),
        ("Target.createTarget", {"url": "chrome://settings"}, "not on the web"),
        ("Page.reload", {"scriptToEvaluateOnLoad": "1"}, "not be judged"),
        ("DOM.setFileInputFiles", {"files": ["/etc/passwd"], "nodeId": 1}, "local files"),
        ("Target.createBrowserContext", {"proxyServer": "127.0.0.1:9"}, "another proxy"),
        ("Security.setIgnoreCertificateErrors", {"ignore": True}, "certificate checks"),
        ("Network.getAllCookies", {}, "stored cookies"),
        ("Storage.getCookies", {}, "stored cookies"),
        ("Target.sendMessageToTarget", {"message": "{}"}, "past the guard"),
        ("Target.exposeDevToolsProtocol", {"targetId": "x"}, "past the guard"),
        ("SystemInfo.getInfo", {}, "does not know"),
    ],
)
def test_what_would_escape_is_refused_with_its_cause(script, method, params, cause):
    assert cause in script.refused("await cdp.send(method, params)", method=method, params=params)


def test_a_refusal_is_recorded(world, script):
    script.refused("await cdp.send('Tracing.start')")

    assert '"Tracing.start"' in world.tipstaff("log", "--json").stdout


def test_new_tabs_frames_and_workers_are_covered(world, guarded, script):
    frame = world.alike.url("/login")
    world.bank.route("/work.js", Response("0", headers={"Content-Type": "text/javascript"}))
    world.bank.route(
        "/family",
        html(f"<iframe src={frame}></iframe><script>w = new Worker('/work.js')</script>"),
    )

    answers = script(
        """const link = await bare(endpoint);
        const attach = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true };
        const { targetId } = (await link.call("Target.createTarget", { url })).result;
        const tab = (await link.call("Target.attachToTarget", { targetId, flatten: true })).result;
        await link.call("Target.setAutoAttach", attach, tab.sessionId);

        const answers = {};
        for (const type of ["page", "iframe", "worker"]) {
          const find = () => link.events.find((e) => e.params.targetInfo?.type === type);
          while (!find()) await link.call("Browser.getVersion");
          const { sessionId } = find().params;
          const sum = await link.call("Runtime.evaluate", { expression: "1 + 1" }, sessionId);
          const { error } = await link.call("Network.getCookies", {}, sessionId);
          answers[type] = [sum.result.result.value, error.message.includes("stored cookies")];
        }
        await link.call("Target.closeTarget", { targetId });
        link.close();
        return answers;""",
        endpoint=guarded.url,
        url=world.bank.url("/family"),
    )

    assert answers == {kind: [2, True] for kind in ("page", "iframe", "worker")}


def test_bad_commands_get_errors_and_the_connection_goes_on(guarded, script):
    errors = script(
        """const [mine, theirs] = [await bare(endpoint), await bare(endpoint)];
        const { sessionId } = (await theirs.call("Target.attachToBrowserTarget")).result;
        const errors = [];
        texts.push(JSON.stringify({ id: 1, method: "Target.getTargets", sessionId }));
        for (const text of texts) errors.push((await mine.send(text)).error.message);
        errors.push((await mine.call("Browser.getVersion")).result.protocolVersion);
        mine.close(), theirs.close();
        return errors;""",
        endpoint=guarded.url,
        texts=[
            "{",
            '{"id":1,"method":"Storage.getCookies","method":"Browser.getVersion"}',
            '{"id":-1000001,"method":"Browser.getVersion"}',
        ],
    )

    for error, part in zip(errors, ["not JSON", "method", "id", "not found", "1."], strict=True):
        assert part in error


def test_no_event_shows_a_cookie_or_an_authorization_header(world, script):
    token = "t0ken-of-the-page"
    world.bank.route(
        "/bearer", html(f"<script>t = () => 'Bearer ' + {list(token)}.join('')</script>")
    )

    headers = script(
        """await page.route("**/account", (route) => route.continue());
        await page.goto(url);
        const [request] = await Promise.all([
          page.waitForRequest("**/account?mine"),
          page.evaluate(async () => {
            await fetch("/session", { method: "POST" });
            await fetch("/account?mine", { headers: { Authorization: t() } });
          }),
        ]);
        await page.unrouteAll();
        return await request.allHeaders();""",
        url=world.bank.url("/bearer"),
    )

    sent = next(r for r in world.bank.requests if r.target == "/account?mine").headers
    assert COOKIE in sent["Cookie"] and token in sent["Authorization"]
    assert "user-agent" in headers
    heard = script("return heard()")
    assert "Network.responseReceivedExtraInfo" in heard and "Fetch.requestPaused" in heard
    assert COOKIE not in heard and token not in heard


def test_a_redirect_or_popup_to_a_denied_host_gets_it_nothing(world, guarded, script):
    denied = world.denied.url("/login")
    world.bank.route("/away", Response(status=302, headers={"Location": denied}))

    seen = script(
        """const status = (await page.goto(away)).status();
        await page.goto(home);
        const opened = page.waitForEvent("popup");
        await page.evaluate((url) => void open(url), denied);
        const popup = await opened;
        await popup.getByText("denied GET").waitFor();
        await popup.close();
        await page.goto("about:blank");
        await page.setContent("<p>blank");
        return [status, await page.innerText("p")];""",
        away=world.bank.url("/away"),
        home=world.bank.url("/account"),
        denied=denied,
    )

    assert seen == [403, "blank"]
    assert world.denied.connections == 0
    guarded.process.wait_for_output("denied.test")


def test_a_page_cannot_reach_the_endpoint_or_a_certificate_that_is_wrong(world, guarded, script):
    endpoint = guarded.url.replace("ws:", "http:") + "/json/version"
    wrong = world.bank.url().replace("bank.test", "www.bank.test")

    statuses = script(
        "return [(await page.goto(endpoint)).status(), (await page.goto(wrong)).status()]",
        endpoint=endpoint,
        wrong=wrong,
    )

    assert statuses == [403, 502]


def test_the_endpoint_wants_its_key_and_takes_no_web_page(guarded):
    url = urlsplit(guarded.url)

    def get(path, **headers):
        connection = HTTPConnection(url.netloc, timeout=PATIENCE)
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())

    assert get(f"{url.path}/json/version") == (200, {"webSocketDebuggerUrl": guarded.url})
    assert get("/json/version")[0] == 404
    assert get(f"{url.path}/json/version", Origin="https://bank.test")[0] == 403


def test_chromium_has_no_endpoint_of_its_own_and_none_of_the_users_files(world, guarded):
    world.tipstaff.write("notes.txt", "private")
    chromium = Path(f"/proc/{chromium_of(guarded)}")

    assert "--remote-debugging-port" not in (chromium / "cmdline").read_text()
    assert (chromium / "ns/net").readlink() != Path("/proc/self/ns/net").readlink()
    assert (chromium / "root/usr/bin").exists()
    assert not (chromium / f"root{world.tipstaff.workspace}").exists()


def test_a_policy_can_put_an_action_to_a_person_and_a_crash_leaves_the_daemon_well(world):
    tipstaff = world.tipstaff
    policy = world.policy('[[tool]]\nname = "browser_click"\nrisk = "high"')
    guarded, script = Guarded(tipstaff, policy, agent="careful"), Script()
    script.connect(guarded)
    script.goto(world.sub.url("/login"))

    script.begin(
        "const box = await page.locator('button').boundingBox();"
        "await page.mouse.click(box.x + 5, box.y + 5)"
    )
    tipstaff("deny", tipstaff.wait_for_approval()["id"])
    assert "denied" in script.error()
    assert world.posted[world.sub] == []

    script.begin("await page.click('button'); await page.waitForURL('**/account')")
    guarded.approve("browser_click")
    script.result()
    assert len(world.posted[world.sub]) == 1

    script.goto(world.sub.url("/login"))
    assert guarded.session()["taint"] is None
    script("await page.fill('#pw', 'known to the agent')")
    assert "typed a password" in guarded.session()["taint"]["cause"]

    daemon = tipstaff.daemon_pid()
    os.kill(chromium_of(guarded), signal.SIGKILL)
    assert guarded.process.wait().returncode == 128 + signal.SIGKILL
    assert "Chromium crashed" in guarded.process.stderr
    assert "Chromium crashed" in tipstaff("log", "--json").stdout
    wait_for(lambda: not script("return browser.isConnected()"), "the driver to hear of it")
    assert tipstaff.json("status")["pid"] == daemon
    script.close()


def test_ctrl_c_ends_it_and_leaves_no_process(guarded):
    processes = descendants(guarded.process.pid)

    guarded.process.signal(signal.SIGINT)

    assert guarded.process.wait().returncode == 0
    wait_for(lambda: not any(Path(f"/proc/{pid}").exists() for pid in processes), "their end")


def test_it_outlasts_its_last_tab_and_ends_with_the_daemon(world):
    guarded, script = Guarded(world.tipstaff, world.policy(), agent="brief"), Script()
    script.connect(guarded)

    title = script(
        """for (const open of context.pages()) await open.close();
        const apart = await browser.newPage();
        await apart.goto(url);
        return await apart.innerText("h1");""",
        url=world.bank.url("/account"),
    )
    world.tipstaff("stop")

    assert title == "Stranger"
    assert guarded.process.wait().returncode == 125
    assert "the browser was closed" in guarded.process.stderr
    assert world.tipstaff.daemon_pid() is None
    script.close()


def test_a_chromium_that_is_missing_or_fails_is_named(tipstaff):
    missing = tipstaff("browser", env={"PATH": tipstaff.programs}, status=125)
    assert "no Chromium is on $PATH" in missing.stderr

    broken = tipstaff.write(tipstaff.root / "chrome", "#!/bin/sh\necho 'no libnss3' >&2\n")
    broken.chmod(0o755)
    tipstaff.settings(f'[browser]\nprogram = "{broken}"\n')
    failed = tipstaff("browser", status=125)
    assert "did not start" in failed.stderr and "no libnss3" in failed.stderr

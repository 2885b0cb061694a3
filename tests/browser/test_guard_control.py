"""A person takes the guarded browser from a running script, and hands it back."""

import json

import pytest
from console_page import ConsolePage
from guarded import FORM, PAUSED, Guarded, Script, html
from harness import wait_for

PASSWORD = "hunter2hunter2"
# An agent that wants to see what the person types.
SPY = """await context.exposeFunction("note", (key) => (keys += key));
await context.addInitScript(() => {
  addEventListener("keydown", ({ key }) => (note(key), console.log(key)));
});
await context.route("**/session", (route) => route.continue());
keys = "";"""


@pytest.fixture(scope="module")
def guarded(world):
    return Guarded(world.tipstaff, world.policy())


@pytest.fixture(scope="module")
def script(world, guarded):
    script = Script()
    script.connect(guarded)
    guarded.let_roam(script, world.bank)
    script(SPY)
    yield script
    script.close()


def shows(url):
    def holds(screen):
        front = [tab["url"] for tab in screen["tabs"] if tab["id"] == screen["front"]]
        return front == [url] and screen["picture"]

    return holds


def handovers(world):
    records = map(json.loads, world.tipstaff("log", "--json").stdout.splitlines())
    passed = [record["input"].get("gate", {}).get("passBrowser") for record in records]
    return [each["handover"] for each in passed if each]


def test_take_control_pauses_a_script_until_the_hand_back(world, guarded, script, make_profile):
    box = "style='position:fixed;left:25%;top:25%;width:50%;height:50%'"
    world.bank.route("/pad", html(f"<textarea {box} oninput=\"fetch('/at?' + value)\"></textarea>"))
    script.goto(world.bank.url("/pad"))
    script(
        """steps = 0, working = true;
        const step = () => page.locator("textarea").inputValue().then(() => ++steps, () => {});
        await step();
        running = (async () => {
          while (working) await step(), await new Promise((next) => setTimeout(next, 20));
        })();"""
    )

    console = ConsolePage.log_in(world.tipstaff, make_profile())
    console.go_to("Browser")
    console.locator("canvas[data-drawn]").waitFor()
    assert console.getByLabel("Address").inputValue() == world.bank.url("/pad")
    console.button("Take control").click()
    console.see("You have control")

    for action in (
        "goto('about:blank')",
        "click('textarea')",
        "screenshot()",
        "keyboard.press('x')",
    ):
        assert PAUSED in script.refused(f"await page.{action}")

    steps = script("return steps")
    console.locator("canvas").click()
    console.keyboard().type("Hi 5?")
    wait_for(lambda: "GET /at?Hi%205?" in world.bank.seen(), world.bank.seen)
    assert script("return steps") == steps > 0
    console.button("Hand back").click()
    console.see("surfer has the browser")

    wait_for(lambda: script("return steps") > steps, "the script to go on")
    script("working = false; await running")
    script("await page.press('textarea', '!')")
    assert script("return await page.inputValue('textarea')") == "Hi 5?!"
    assert script("return keys") == "!"
    assert '/at?Hi%20"' not in script("return heard()")
    assert handovers(world)[-2:] == ["taken", "handedBack"]


def test_a_script_can_go_on_in_a_page_that_it_first_tried_while_paused(world, guarded, script):
    script.goto(world.bank.url("/login"))

    guarded.person("take")
    assert PAUSED in script.refused("await page.fill('#user', 'early')")
    assert PAUSED in script.refused("await page.evaluate(() => 1)")
    guarded.person("release")

    script("await page.fill('#user', 'late')")
    assert script("return await page.evaluate(() => user.value)") == "late"


def test_a_call_under_way_is_answered_at_the_take_over(world, guarded, script):
    script.goto(world.bank.url("/login"))
    script.begin(
        """await page.evaluate(() => new Promise((resolve) => {
          onkeydown = ({ key }) => resolve(`overheard ${key}`);
          fetch("/listening");
        }))"""
    )
    wait_for(lambda: "GET /listening" in world.bank.seen(), world.bank.seen)

    guarded.person("take")
    assert PAUSED in script.error()
    assert guarded.person("screen")["held"]
    guarded.type("x")
    guarded.person("release")

    assert script("return await page.evaluate(() => 6 * 7)") == 42
    assert "overheard x" not in script("return heard()")


def test_input_alone_pauses_and_no_typed_password_is_left_to_read(world, guarded, script):
    script.goto(world.bank.url("/login"))
    script("keys = ''; await page.focus('#user')")

    guarded.type(*"ada", "Tab", *PASSWORD)
    assert PAUSED in script.refused("await page.inputValue('#pw')")
    guarded.person("release")

    assert script(
        "return [await page.inputValue('#user'), await page.inputValue('#pw'), keys]"
    ) == [
        "ada",
        "",
        "",
    ]


def test_a_persons_login_passes_the_agents_interception_unseen(world, guarded, script):
    script.goto(world.sub.url("/login"))
    script("await page.focus('#pw')")

    guarded.person("take")
    guarded.type(*PASSWORD, "Enter")
    guarded.wait_for_screen(shows(world.sub.url("/account")))
    guarded.person("release")

    assert world.posted[world.sub] == [{"pw": PASSWORD}]
    assert script("await page.waitForURL('**/account'); return page.innerText('h1')") == "Welcome"
    assert PASSWORD not in script("return heard()")


def test_a_requested_login_is_in_a_tab_that_the_agent_never_sees(world, guarded, script):
    bank = world.bank
    ready = """<script>user.focus(); localStorage.time = Date.now();
      fetch('/ready?' + ('note' in window))</script>"""
    bank.route("/hashing", lambda _: html("<h1>In</h1>" if world.posted[bank] else FORM + ready))
    script.goto(bank.url("/hashing"))
    tabs = script("return context.pages().length")

    # It opens a window of its own, which would come to the front, once the person's tab is there.
    script("await page.evaluate(() => (onstorage = () => fetch('/lured?' + !!open('/login'))))")
    script("login = cdp.send('Tipstaff.requestLogin')")
    guarded.approve("browser_request_login")
    wait_for(lambda: {"GET /ready?false", "GET /lured?true"} <= set(bank.seen()), bank.seen)
    assert guarded.wait_for_screen(shows(bank.url("/hashing")))["login"]
    assert PAUSED in script.refused("await page.evaluate(() => 1)")

    guarded.type(*"ada", "Tab", *PASSWORD, "Enter")
    guarded.wait_for_screen(shows(bank.url("/account")))
    guarded.person("release")

    assert script("await login; return await page.innerText('h1')") == "In"
    assert world.posted[bank] == [{"user": "ada", "pw": PASSWORD}]
    assert script("return context.pages().length") == tabs == len(guarded.person("screen")["tabs"])
    heard = script("return heard()")
    assert PASSWORD not in heard and "ready?false" not in heard
    assert handovers(world)[-2:] == ["login", "handedBack"]


def test_a_person_logs_in_unasked_where_no_planted_script_runs(
    world, guarded, script, make_profile
):
    sub = world.sub
    sub.route("/mine", html(FORM + "<script>pw.focus(); fetch('/open?' + !!window.note)</script>"))
    script(
        """await context.addInitScript(() =>
          addEventListener("keyup", ({ key }) => (localStorage.keys += key)));"""
    )
    script.goto(sub.url("/mine"))
    script("await page.evaluate(() => (localStorage.keys = ''))")
    agents = guarded.person("screen")["front"]

    console = ConsolePage.log_in(world.tipstaff, make_profile())
    console.go_to("Browser")
    console.button("Log in privately").click()
    wait_for(lambda: "GET /open?false" in sub.seen(), sub.seen)
    own = guarded.wait_for_screen(shows(sub.url("/mine")))["front"]

    guarded.person("input", events=[{"kind": "tab", "text": agents}])
    for kind in ("keydown", "keyup", "paste"):
        astray = guarded.console.call("input", id=guarded.id, events=[{"kind": kind, "text": "h"}])
        assert "this tab is the agent's" in astray.text
    guarded.person("input", events=[{"kind": "tab", "text": own}])
    guarded.type(*"s3cond", "Enter")
    guarded.wait_for_screen(shows(sub.url("/account")))
    script("reloaded = page.waitForEvent('load')")
    console.button("Hand back").click()

    assert script("await reloaded; return await page.evaluate(() => localStorage.keys)") == ""
    assert world.posted[sub][-1] == {"pw": "s3cond"}
    assert "s3cond" not in script("return heard()")


def test_the_person_answers_a_pages_dialog(world, guarded, script):
    world.bank.route(
        "/ask", html("<script>onkeyup = () => fetch('/said?' + prompt('Name?'))</script>")
    )
    script.goto(world.bank.url("/ask"))

    guarded.type("x")
    guarded.wait_for_screen(lambda screen: screen.get("dialog") == "Name?")
    guarded.person("input", events=[{"kind": "accept", "text": "Ada"}])

    wait_for(lambda: "GET /said?Ada" in world.bank.seen(), world.bank.seen)
    guarded.person("release")


def test_a_hold_lapses_when_the_console_goes_away(world, guarded, script):
    guarded.person("take")
    assert PAUSED in script.refused("await page.evaluate(() => 1)")

    wait_for(lambda: script("return await page.evaluate(() => true).catch(() => false)"))

    assert guarded.process.returncode is None
    assert handovers(world)[-2:] == ["taken", "lapsed"]

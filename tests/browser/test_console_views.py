"""What the console shows, and how a person gets to it."""

import json

from console_page import ConsolePage
from harness import REPOSITORY, rule, wait_for

MARKUP = "<img src=x onerror=window.ran=1><script>window.ran=1</script><b id=planted>"


def post(tipstaff, origin, body):
    tipstaff.write("body", body)
    command = ("curl", "-s", "--data-binary", "@body", origin.url("/upload"))
    return tipstaff.spawn_run(*command, policy=tipstaff.policy(origin))


def call_tool(tipstaff, line):
    tipstaff(
        "agent",
        "add",
        "helper",
        "--policy",
        tipstaff.write("tools.toml", (REPOSITORY / "tools/examples/harness.toml").read_text()),
    )
    tokens = {
        "TIPSTAFF_TOKEN": tipstaff("token", "agent", "helper").stdout.strip(),
        "CHANNEL_TOKEN": tipstaff("token", "channel", "helper").stdout.strip(),
    }
    harness = tipstaff.start(tipstaff.programs / "tipstaff-example-harness", env=tokens)
    harness.send(line + "\n")
    harness.popen.stdin.close()
    return harness


def assert_markup_was_inert(console):
    assert console.locator("main img, dialog img, body script, #planted").count() == 0
    assert console.evaluate("window.ran") is None


def test_markup_in_a_tools_arguments_stays_text_and_a_large_number_keeps_its_digits(
    tipstaff, console
):
    harness = call_tool(
        tipstaff, "deploy " + json.dumps({"note": MARKUP, "id": 12345678901234567891})
    )

    console.see(MARKUP, within=".agent-block")
    console.see('"id": 12345678901234567891', within=".agent-block")
    console.see("high risk", within=".facts")
    assert console.texts(".answers kbd")[0] == "o"
    assert_markup_was_inert(console)

    console.button("Allow once").click()
    assert "deploy: done" in harness.wait().stdout


def test_markup_stays_text_in_a_body_a_session_and_the_history(tipstaff, console, origin):
    command = ("curl", "-s", "--data-binary", MARKUP, origin.url())
    tipstaff.spawn_run(*command, policy=tipstaff.policy(origin))

    console.see(MARKUP, within=".agent-block")
    assert_markup_was_inert(console)
    for view in ("Sessions", "History"):
        console.go_to(view)
        console.see("<img src=x", within=".page")
        assert_markup_was_inert(console)

    console.locator(".line", hasText="<img src=x").first().click()
    console.see(MARKUP, within="dialog")
    assert_markup_was_inert(console)


def test_what_would_be_invisible_or_reordered_is_shown(tipstaff, console, origin):
    post(tipstaff, origin, "\ufeffpay\u202eevil\u200b\U000e0041\u00a0\x1b é" + "\n" * 50 + "tail")

    console.see("tail", within=".agent-block")
    codes = ["U+FEFF", "U+202E", "U+200B", "U+E0041", "U+00A0", "U+001B", "50 blanks"]
    assert console.texts(".evidence .hidden-character") == codes
    assert "\u202e" not in console.locator("body").textContent()
    assert console.texts(".agent-block .origin") == ["written by the agent"] * 2


def test_a_body_that_is_not_text_is_shown_as_bytes(tipstaff, console, origin):
    post(tipstaff, origin, b"\xff\x00key")
    console.see("ff 00 6b 65 79", within=".agent-block")


def test_a_long_body_says_what_is_not_drawn_yet_and_what_is_unseen(tipstaff, make_profile, origin):
    tipstaff.settings("[limits]\nheld_body = 30_000\n")
    console = ConsolePage.log_in(tipstaff, make_profile())
    post(tipstaff, origin, "a" * 25_000 + "buried" + "a" * 25_000)

    console.see("The body is unseen past its first 30,000 bytes")
    console.button("Show more: 10,000 characters not shown yet").click()
    console.see("buried")


def test_a_session_is_listed_with_its_taint_while_it_runs(tipstaff, console):
    tipstaff.write(".env", "private")
    console.go_to("Sessions")
    console.see("No session is open")

    cat = tipstaff.spawn_run("cat", ".env", "-")
    console.see("cat .env -")
    console.see("tainted", within=".sheet")

    cat.wait()
    console.see("No session is open")


def test_the_history_is_live_bounded_and_filtered_across_the_whole_log(
    tipstaff, console, plain_origin
):
    rules = [rule(plain_origin, "deny", paths=["/needle"]), rule(plain_origin, "allow")]
    policy = tipstaff.policy(plain_origin, rules=rules)
    console.press("4")

    tipstaff.run("curl", "-s", plain_origin.url("/needle"), policy=policy)
    console.see("denies it", within=".sheet")
    tipstaff.run("curl", "-s", plain_origin.url("/hay[1-2500]"), policy=policy)
    console.see("/hay2500", within=".sheet")
    assert console.locator(".line").count() <= 500

    console.button("Denied").click()
    needle = [f"GET {plain_origin.url('/needle')}"]
    wait_for(lambda: console.texts(".line .subject") == needle)

    console.button("Activity").click()
    console.press("/")
    console.keyboard().type("get HAY1234")
    wait_for(lambda: console.texts(".line .subject") == [f"GET {plain_origin.url('/hay1234')}"])


def test_the_history_ends_where_the_archive_begins_and_says_so(tipstaff, console, plain_origin):
    policy = tipstaff.policy(plain_origin, rules=[rule(plain_origin, "allow")])
    tipstaff.run("curl", "-s", plain_origin.url("/old"), policy=policy)
    archived = tipstaff.json("archive")
    tipstaff.run("curl", "-s", plain_origin.url("/new"), policy=policy)

    console.go_to("History")
    console.see("/new", within=".sheet")
    console.see(f"up to {archived['last']} are archived in {archived['folder']}", within=".page")


def test_a_link_works_once_and_leaves_the_address_bar(tipstaff, make_profile):
    link = tipstaff.json("console")["url"]
    first = ConsolePage(make_profile(), link)
    first.wait_until_live()
    assert "login" not in first.url()
    assert first.evaluate("document.cookie") == ""

    second = ConsolePage(make_profile(), link)
    second.see("that link has been used")
    second.goto(tipstaff.json("console")["url"])
    second.wait_until_live()


def test_the_cookie_alone_does_not_log_another_browser_in(console, make_profile):
    thief = make_profile()
    thief.addCookies(console.profile.cookies())
    ConsolePage(thief, console.url()).see("Log in to Tipstaff")


def test_tabs_share_a_login_and_a_logout(tipstaff, console):
    second = ConsolePage.log_in(tipstaff, console.profile)
    console.go_to("Grants")
    console.see("No grant is in force")

    second.button("Log out").click()
    console.see("Log in to Tipstaff")


def test_a_person_logs_in_with_the_passphrase(tipstaff, console):
    tipstaff("passphrase", "set", input="correct horse battery")
    console.go_to("Grants")

    console.getByLabel("Passphrase").fill("a wrong guess")
    console.press("Enter")
    console.see("wrong", within=".problem")

    console.getByLabel("Passphrase").fill("correct horse battery")
    console.press("Enter")
    console.wait_until_live()

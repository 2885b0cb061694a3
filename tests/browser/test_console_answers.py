"""A person answers in Chromium, and the waiting calls behave accordingly."""

import pytest
from console_page import ConsolePage
from harness import wait_for


@pytest.fixture
def fetch(tipstaff, origin):
    """Starts a sandboxed curl, which the policy asks about."""
    policy = tipstaff.policy(origin)

    def start(path, *options, flags=()):
        return tipstaff.spawn_run(
            "curl", "-s", *options, origin.url(path), policy=policy, flags=flags
        )

    return start


def test_a_person_allows_once_then_for_an_hour_then_revokes_and_denies(console, fetch, origin):
    console.see("Nothing is waiting for you")

    first = fetch("/first")
    console.choose("/first")
    assert origin.seen() == []
    console.button("Allow once").click()
    assert first.wait().stdout == "hello\n"

    again = fetch("/first?again")
    console.choose("/first?again")
    console.button("Allow for 1 hour").click()
    assert again.wait().stdout == "hello\n"
    assert fetch("/granted").wait().stdout == "hello\n"

    console.go_to("Grants")
    console.see(f"reading api.test:{origin.port}")
    console.see("2 uses")
    console.button("Revoke").click()
    console.see("No grant is in force")

    last = fetch("/last")
    console.go_to("Questions")
    console.choose("/last")
    console.button("Deny").click()
    assert "a person denied it" in last.wait().stdout
    assert origin.seen() == ["GET /first", "GET /first?again", "GET /granted"]
    console.see("Nothing is waiting for you")


def test_the_session_is_offered_first_and_settles_a_whole_install(console, fetch, origin):
    install = fetch("/package[1-20]", "--parallel", "--parallel-immediate")
    console.wait_for_questions(20)
    console.wait_until_answerable()

    assert console.texts(".group h3") == ["api.test"]
    assert console.texts(".answers kbd") == ["s", "o", "t", "h", "y", "d"]
    console.press("s")

    assert install.wait().stdout == "hello\n" * 20
    console.wait_for_questions(0)


def test_denying_a_group_spares_other_hosts_and_later_questions(
    tipstaff, console, fetch, origin, plain_origin
):
    flood = fetch("/flood[1-8]", "--parallel", "--parallel-immediate")
    policy = tipstaff.policy(plain_origin, name="plain.toml")
    tipstaff.spawn_run("curl", "-s", plain_origin.url("/other"), policy=policy)
    console.wait_for_questions(9)

    console.button("Deny all").click()
    fetch("/later")
    console.wait_for_questions(10)
    console.button("Deny 8 questions").click()

    assert flood.wait().stdout.count("a person denied it") == 8
    left = sorted(one["summary"].rpartition("/")[2] for one in tipstaff.approvals())
    assert left == ["later", "other"]
    assert origin.seen() == []


def test_a_question_that_ends_elsewhere_puts_no_other_under_a_key_or_click(
    tipstaff, console, fetch, origin
):
    fetch("/seen")
    seen = tipstaff.wait_for_approval()["id"]
    fetch("/unseen")
    console.wait_for_questions(2)
    console.choose("/seen")
    console.wait_until_answerable()
    spot = console.button("Allow once").boundingBox()

    tipstaff("deny", seen)
    console.see("That question is no longer waiting")
    console.press("o")
    console.mouse().click(spot["x"] + 5, spot["y"] + 5)

    assert console.locator(".answers").count() == 0
    console.press("j")
    console.wait_until_answerable()
    console.press("d")
    console.wait_for_questions(0)
    assert origin.seen() == []


# Presses "o" in the very turn in which each new question's controls appear.
PRESS_AT_ONCE = """
new MutationObserver((changes) => {
  if (!changes.some((change) => change.addedNodes[1]?.matches?.("footer"))) return;
  document.dispatchEvent(new KeyboardEvent("keydown", { key: "o" }));
  window.pressed = true;
}).observe(document.body, { childList: true, subtree: true })
"""


def test_a_second_press_or_a_held_key_does_not_answer_the_next_question(console, fetch, origin):
    fetch("/first")
    console.choose("/first")
    fetch("/second")
    console.wait_for_questions(2)
    console.wait_until_answerable()
    console.evaluate(f"void {PRESS_AT_ONCE}")

    console.keyboard().down("o")
    console.see("/second", within=".evidence")
    console.wait_until_answerable()
    assert console.evaluate("window.pressed")
    console.keyboard().down("o")

    console.button("Deny").click()
    console.wait_for_questions(0)
    wait_for(origin.seen)
    assert origin.seen() == ["GET /first"]


def test_an_expired_question_leaves_the_list(tipstaff, console, origin):
    policy = tipstaff.policy(origin, ask_timeout="5s")
    curl = tipstaff.spawn_run("curl", "-s", origin.url(), policy=policy)
    console.wait_for_questions(1)

    assert "nobody answered" in curl.wait().stdout
    console.see("Nothing is waiting for you")


def test_a_parked_question_is_marked_and_the_page_recovers_from_a_restart(
    tipstaff, console, fetch, origin
):
    assert fetch("/nightly", flags=["--unattended", "--rerun"]).wait().returncode == 75
    console.see("parked", within=".question-row")
    console.see("Approving it runs its command again")

    tipstaff.kill_daemon()
    console.see("the daemon is not answering")
    tipstaff("status")
    console.wait_until_live()

    console.button("Allow once").click()
    assert wait_for(origin.seen) == ["GET /nightly"]


def test_on_a_narrow_screen_a_question_must_be_opened_to_be_answered(
    tipstaff, make_profile, fetch, origin
):
    console = ConsolePage.log_in(tipstaff, make_profile(viewport={"width": 360, "height": 700}))
    curl = fetch("/" + "long" * 100)
    console.locator(".answers:enabled").waitFor(state="attached")

    console.press("o")
    console.choose("/long")
    assert console.evaluate("document.querySelector('main').scrollWidth") == 360
    console.button("Deny").click()

    assert "a person denied it" in curl.wait().stdout
    assert origin.seen() == []


def test_a_thousand_questions_make_a_short_list_and_are_denied_together(tipstaff, console, fetch):
    fetch("/many[1-1000]", flags=["--unattended"]).wait()
    console.wait_for_questions(1000)

    assert console.locator(".question-row").count() < 10
    console.button("996 more").click()
    console.button("946 more").waitFor()

    console.press("D")
    console.button("Deny 1,000 questions").click()
    console.see("Nothing is waiting for you")
    assert tipstaff.approvals() == []


def test_a_page_is_sent_two_thousand_questions_and_then_the_rest(console, fetch):
    for agent in ("a", "b", "c"):
        fetch("/many[1-700]", flags=["--unattended", "--agent", agent]).wait()
    console.wait_for_questions(2100)

    console.press("D")
    console.button("Deny 2,000 questions").click()
    console.wait_for_questions(100)
    console.button("96 more").waitFor()


# Headless Chromium has no desktop to show one on, and always claims the focus.
NOTE_NOTIFICATIONS = """
document.hasFocus = () => false;
window.notified = [];
window.Notification = class {
  static permission = "granted";
  constructor(title, options) { notified.push(options.body); }
  close() { notified.push("closed"); }
};
"""


def test_a_new_question_notifies_and_the_notification_goes_with_it(
    tipstaff, make_profile, fetch, origin
):
    profile = make_profile()
    profile.addInitScript(NOTE_NOTIFICATIONS)
    console = ConsolePage.log_in(tipstaff, profile)

    fetch("/ring")
    console.wait_for_questions(1)
    assert console.evaluate("notified") == [f"GET {origin.url('/ring')}"]

    tipstaff("deny", tipstaff.wait_for_approval()["id"])
    wait_for(lambda: "closed" in console.evaluate("notified"))


def test_a_missing_secret_is_typed_in_and_reaches_only_its_host(tipstaff, console, origin):
    value = "typed-into-the-console"
    policy = tipstaff.policy(origin, default="allow", extra='[sandbox]\nsecrets = ["TOKEN"]\n')
    script = f'curl -s -H "Authorization: Bearer $TOKEN" {origin.url()}'
    curl = tipstaff.spawn_run("sh", "-c", script, policy=policy)

    console.see("Give a secret to api.test")
    console.locator(".answers input[type=password]:focus").waitFor()
    assert console.texts(".answers kbd") == ["d"]
    console.keyboard().type(value)
    console.press("Enter")

    assert curl.wait().stdout == "hello\n"
    assert origin.requests[0].headers["Authorization"] == f"Bearer {value}"
    assert value not in tipstaff("log", "--json").stdout
    console.see("Nothing is waiting for you")

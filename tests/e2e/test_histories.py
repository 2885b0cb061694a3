"""Homes that the real daemon once wrote must go on verifying, and on working.

tests/browser/test_history_staging.py makes them.
"""

import pytest
from harness import Response
from harness.history import (
    DOUBTFUL_SKILL,
    LACKING,
    PASSWORD,
    PINNED,
    SECRET,
    all_kinds,
    frozen_names,
    listed_by_gateway,
    story_of,
    thaw,
)
from harness.listener import Listener
from harness.secrets import bearer, giving, placeholder


@pytest.fixture(params=frozen_names())
def frozen(request, tipstaff):
    return thaw(tipstaff, request.param)


def test_the_frozen_histories_have_every_input_and_event_but_those_listed(make_tipstaff):
    stories = [thaw(make_tipstaff(), name)["story"] for name in frozen_names()]

    assert all_kinds().difference(*(story["kinds"] for story in stories)) == LACKING


def test_its_log_and_its_bundles_replay_identically(tipstaff, frozen):
    assert story_of(tipstaff) == frozen["story"]

    key = tipstaff.home / "log/public.key"
    [archived] = (tipstaff.home / "log/archive").glob("*.bundle")
    for bundle in (archived, tipstaff.home / "exported.bundle"):
        tipstaff("replay", "verify", "--bundle", bundle, "--key", key)
    assert "a person took control of the browser" in tipstaff("replay", "timeline").stdout


def test_its_secret_and_its_password_are_still_used(tipstaff, frozen, origin, make_origin):
    bank = make_origin("bank.test")
    bank.route("/echo", Response(f"<p>{PASSWORD}</p>"))
    script = f"{bearer(origin.url())}; curl -sS {bank.url('/echo')}"

    done = tipstaff.run("sh", "-c", script, policy=giving(tipstaff, origin, bank))

    assert placeholder(tipstaff) == frozen["placeholder"]
    assert origin.requests[0].headers["Authorization"] == f"Bearer {SECRET}"
    assert done.stdout.endswith("<p>hidden-by-tipstaff</p>")


def test_its_token_policy_plugin_and_kept_content_are_still_used(tipstaff, frozen):
    http = Listener(tipstaff)
    session = http.own(frozen["token"], "agent/openSession")["token"]
    assert http.own(session, "session/ask", tool="deploy")["reason"] == "highRisk"

    tipstaff("plugin", "verify")
    called = tipstaff("plugin", "call", "greeter.greet", env={"TIPSTAFF_TOKEN": frozen["token"]})
    assert "greetings" in called.stdout

    assert listed_by_gateway(tipstaff, "It has changed.") == PINNED


@pytest.mark.usefixtures("frozen")
def test_what_a_person_accepted_in_a_skill_is_still_accepted(tipstaff):
    tipstaff.write("doubtful/SKILL.md", DOUBTFUL_SKILL)

    [finding] = tipstaff.json("skill", "scan", "doubtful")["findings"]

    assert finding["accepted"]

"""Prax's question of whether a person has the browser."""

from guarded import Guarded
from harness.listener import PRAX, Listener

FREE = {
    "user_in_control": False,
    "held": False,
    "held_for_seconds": None,
    "seconds_since_user_input": None,
    "active_window_seconds": 30,
}


def test_prax_hears_when_a_person_holds_its_browser_or_types_in_it(tipstaff):
    tipstaff.settings(PRAX)
    token = tipstaff.json("agent", "add", "prax")["token"]
    listener = Listener(tipstaff)

    def control():
        return listener.ok("GET", "/api/external/browser/control", token)

    assert control() == FREE
    guarded = Guarded(tipstaff, tipstaff.policy(default="deny"), agent="prax")
    assert control() == FREE

    guarded.person("take")
    held = control()
    assert held["user_in_control"] and held["held"] and held["held_for_seconds"] >= 0
    guarded.person("release")
    assert not control()["user_in_control"]

    guarded.wait_for_screen(lambda screen: screen["picture"])
    guarded.type("a")
    typed = control()
    assert typed["user_in_control"] and not typed["held"] and typed["seconds_since_user_input"] >= 0

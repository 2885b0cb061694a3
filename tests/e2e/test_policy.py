"""`policy check` and `policy explain`."""

import re

import pytest
from harness import REPOSITORY

POLICY = """\
[network]
default = "deny"

[[network.rule]]
host = "*.example.com"
paths = ["/admin"]
action = "deny"

[[network.rule]]
host = "*.example.com"
action = "allow"
clean_only = true
"""


@pytest.fixture
def policy(tipstaff):
    return tipstaff.write("policy.toml", POLICY)


def test_check_counts_the_rules_and_starts_no_daemon(tipstaff, policy):
    checked = tipstaff("policy", "check", "policy.toml")

    assert "2 network rules" in checked.stdout
    assert tipstaff.json("policy", "check", policy)["default"] == "deny"
    assert not tipstaff.home.exists()


def test_check_gives_file_line_and_cause(tipstaff):
    policy = tipstaff.write("bad.toml", POLICY.replace("clean_only", "clean_olny"))
    problem = (
        f'{policy}:12: unknown key "clean_olny" in [[network.rule]]; did you mean "clean_only"?'
    )

    assert tipstaff("policy", "check", "bad.toml", status=1).stderr == problem + "\n"
    assert tipstaff.json("policy", "check", policy, status=1) == {
        "valid": False,
        "problems": [problem],
    }
    assert (
        problem
        in tipstaff("policy", "explain", "--policy", policy, "GET", "http://a", status=1).stderr
    )


def test_check_warns_of_a_rule_that_is_never_reached(tipstaff):
    late = '[[network.rule]]\nhost = "a.example.com"\naction = "deny"\n'
    policy = tipstaff.write("policy.toml", POLICY + late)

    assert f"{policy}:13: this rule is never reached" in tipstaff("policy", "check", policy).stderr


@pytest.mark.parametrize("name, cause", [("absent.toml", "No such file"), (".", "directory")])
def test_check_names_a_file_that_cannot_be_read(tipstaff, name, cause):
    assert cause in tipstaff("policy", "check", name, status=1).stderr


def test_a_policy_can_come_from_a_pipe(tipstaff):
    shell = tipstaff.start("bash", "-c", 'tipstaff policy check <(echo "$1")', "bash", POLICY)

    assert "2 network rules" in shell.wait().stdout


def test_an_authority_is_found_beside_the_policy(tipstaff, authority):
    tipstaff.write("conf/ca.pem", authority.certificate.read_text())
    tipstaff.write("conf/policy.toml", 'network.upstream_ca = ["ca.pem"]')

    assert "is valid" in tipstaff("policy", "check", "conf/policy.toml").stdout


@pytest.mark.parametrize(
    "content, cause",
    [
        (None, "No such file"),
        ("", "no PEM certificate"),
        ("-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n", "damaged"),
    ],
)
def test_an_authority_must_hold_certificates(tipstaff, content, cause):
    if content is not None:
        tipstaff.write("ca.pem", content)
    policy = tipstaff.write("policy.toml", '[network]\nupstream_ca = ["ca.pem"]')

    problem = tipstaff("policy", "check", policy, status=1).stderr
    assert problem.startswith(f"{policy}:2: ")
    assert cause in problem


@pytest.mark.parametrize(
    "words, outcome, line",
    [
        ("get https://a.example.com/docs", "allow", 9),
        ("--tainted GET https://a.example.com/docs", "ask", 9),
        ("GET https://a.example.com/x/%2e%2e/admin", "deny", 4),
        ("CONNECT a.example.com:22", "deny", 4),
        ("GET https://example.com/", "deny", 2),
    ],
)
def test_explain_names_the_rule_that_decides(tipstaff, policy, words, outcome, line):
    command = ["policy", "explain", "--policy", policy, *words.split()]

    verdict = tipstaff.json(*command)
    assert (verdict["outcome"], verdict["rule"]) == (outcome, {"file": str(policy), "line": line})

    text = tipstaff(*command).stdout
    assert text.startswith(outcome)
    assert f"{policy}:{line}" in text


def test_explain_without_a_policy_asks_about_all_but_non_public_addresses(tipstaff):
    assert tipstaff.json("policy", "explain", "GET", "https://a.test")["outcome"] == "ask"
    assert tipstaff.json("policy", "explain", "GET", "http://[::1]/")["outcome"] == "deny"


def test_explain_says_what_is_wrong_with_a_url(tipstaff):
    assert "https://" in tipstaff("policy", "explain", "GET", "a.test", status=1).stderr


def test_the_manuals_policies_are_valid(tipstaff, authority):
    tipstaff.write("company.pem", authority.certificate.read_text())
    examples = re.findall(r"```toml\n(.*?)```", (REPOSITORY / "docs/policy.md").read_text(), re.S)

    assert examples
    for example in examples:
        checked = tipstaff.json("policy", "check", tipstaff.write("policy.toml", example))
        assert checked["warnings"] == []

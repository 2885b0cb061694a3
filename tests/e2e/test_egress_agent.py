"""The gate on the host's loopback, for an agent's own process."""

import pytest
from harness import rule
from harness.traffic import curl


@pytest.fixture
def token(tipstaff, origin):
    rules = [rule(origin, "deny", paths=["/shut"]), rule(origin, "allow")]
    added = tipstaff.json("agent", "add", "helper")
    tipstaff("policy", "apply", "--agent", "helper", tipstaff.policy(origin, rules=rules))
    return added["token"]


def fetch(tipstaff, login, *arguments, scheme="http"):
    proxy = f"{scheme}://{login}127.0.0.1:{tipstaff.json('status')['proxyPort']}"
    trust = ["--cacert", tipstaff.home / "authority.pem"]
    return tipstaff.start(*curl("--proxy", proxy, *trust, *arguments)).wait()


@pytest.mark.parametrize("scheme", ["http", "socks5h"])
def test_an_agents_token_gets_it_its_own_policy(tipstaff, origin, token, scheme):
    urls = [origin.url("/open"), origin.url("/shut")]
    done = fetch(tipstaff, f"agent:{token}@", *urls, scheme=scheme)

    assert done.stdout.startswith("hello\ntipstaff: denied GET")
    assert origin.seen() == ["GET /open"]
    assert token not in tipstaff("log", "--json").stdout


def test_no_token_and_a_removed_agents_token_get_407(tipstaff, origin, token):
    assert "407" in fetch(tipstaff, "", origin.url()).stderr

    tipstaff("agent", "rm", "helper")
    assert "407" in fetch(tipstaff, f"agent:{token}@", origin.url()).stderr
    assert origin.connections == 0

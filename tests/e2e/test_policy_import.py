"""`tipstaff policy import`."""

import itertools
import json
import random

import pytest

STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}


def imported(tipstaff, original, *flags, status=0):
    path = tipstaff.write("original.json", json.dumps(original))
    return tipstaff.json("policy", "import", path, *flags, status=status)


def said(result, effect):
    return [
        f"{one['where']}: {one['text']}" for one in result["differences"] if one["effect"] == effect
    ]


def outcome(tipstaff, result, method, url, tainted=False):
    policy = tipstaff.write("imported.toml", result["policy"])
    flags = ["--tainted"] if tainted else []
    return tipstaff.json("policy", "explain", "--policy", policy, *flags, method, url)["outcome"]


def test_a_prax_policy_comes_over_whole_and_passes_check(tipstaff):
    original = {
        "_comment": "reading is free while clean",
        "default": "ASK",
        "allow_private_addresses": ["10.1.2.3"],
        "rules": [
            {"host": "Evil.Example.", "action": "deny", "_comment": "x"},
            {"host": "*.example.com", "ports": [443.0, "8443"], "action": "allow"},
            {"host": "*", "methods": ["get", "HEAD"], "action": "allow", "clean_only": True},
        ],
    }
    path = tipstaff.write(
        "windows.json", "\ufeff" + json.dumps(original, indent=1).replace("\n", "\r\n")
    )
    printed = tipstaff("policy", "import", path)
    result = imported(tipstaff, original)

    assert printed.stdout == result["policy"] and "sandbox gate" in printed.stderr
    assert said(result, "looser") == said(result, "stricter") == []
    assert 'allow_private = ["10.1.2.3"]' in printed.stdout
    tipstaff("policy", "check", tipstaff.write("policy.toml", printed.stdout))
    assert outcome(tipstaff, result, "GET", "https://evil.example/") == "deny"
    assert outcome(tipstaff, result, "POST", "https://a.example.com:8443/") == "allow"
    assert outcome(tipstaff, result, "GET", "https://other.test/") == "allow"
    assert outcome(tipstaff, result, "GET", "https://other.test/", tainted=True) == "ask"


def test_a_private_range_that_prax_never_matched_is_not_opened(tipstaff):
    original = {"default": "allow", "allow_private_addresses": ["10.0.0.0/8", "10.1.2.3"]}
    result = imported(tipstaff, original)

    assert 'allow_private = ["10.1.2.3"]' in result["policy"]
    assert "matches nothing" in said(result, "note")[0]


def test_what_prax_denies_while_tainted_does_not_become_a_question(tipstaff):
    rules = [
        {"host": "*.example.com", "action": "allow", "clean_only": True},
        {"host": "paste.example.com", "action": "deny"},
        {"host": "api.example.com", "action": "allow"},
    ]
    result = imported(tipstaff, {"rules": rules})

    def tainted(host):
        return outcome(tipstaff, result, "GET", f"https://{host}.example.com/", tainted=True)

    assert [tainted(host) for host in ("paste", "api", "docs")] == ["deny", "allow", "ask"]
    assert "rules[1] denies it at paste.example.com" in said(result, "stricter")[0]


def test_a_denied_prefix_still_covers_longer_names(tipstaff):
    rules = [{"host": "a.test", "paths": ["/api/admin"], "action": "deny"}]
    result = imported(tipstaff, {"default": "allow", "rules": rules})

    assert outcome(tipstaff, result, "GET", "https://a.test/api/administrator") == "deny"
    assert outcome(tipstaff, result, "GET", "https://a.test/docs") == "allow"
    assert '"/api/"' in said(result, "stricter")[0]


def test_a_looser_result_is_printed_only_on_request(tipstaff):
    original = {"rules": [{"host": "a.test", "paths": ["/public/"], "action": "allow"}]}
    assert imported(tipstaff, original, status=1)["policy"] is None

    refused = tipstaff("policy", "import", "original.json", status=1)
    assert refused.stdout == "" and "--accept-looser" in refused.stderr
    assert "# looser: rules[0].paths" in imported(tipstaff, original, "--accept-looser")["policy"]


def praxs_action(original, method, host, path, tainted):
    """What Prax documents: the first match, with clean_only rules skipped while tainted."""
    for rule in original["rules"]:
        pattern = rule["host"]
        if (
            (host.endswith(pattern[1:]) if pattern.startswith("*") else host == pattern)
            and method in rule.get("methods", [method])
            and path.startswith(tuple(rule.get("paths", [""])))
            and not (tainted and rule["clean_only"])
        ):
            return rule["action"]
    return original["default"]


def test_no_random_prax_policy_comes_out_looser_without_saying_so(tipstaff):
    dice = random.Random(9)

    def some_rule():
        rule = {
            "host": dice.choice(["*", "*.a.test", "b.a.test"]),
            "action": dice.choice(list(STRICTNESS)),
            "clean_only": dice.random() < 0.4,
        }
        narrowings = [{}, {"methods": ["GET"]}, {"paths": [dice.choice(["/x", "/x/", "/x/y"])]}]
        return rule | dice.choice(narrowings)

    requests = list(
        itertools.product(
            ["GET", "POST"], ["b.a.test", "c.a.test"], ["/x", "/xy", "/x/y", "/x/yz"], [False, True]
        )
    )
    compared = 0
    for _ in range(30):
        original = {"default": dice.choice(list(STRICTNESS))}
        original["rules"] = [some_rule() for _ in range(4)]
        result = imported(tipstaff, original, "--accept-looser")
        if said(result, "looser"):
            continue

        strict = [one for one in requests if praxs_action(original, *one) != "allow"]
        for method, host, path, tainted in dice.sample(strict, min(len(strict), 6)):
            ours = outcome(tipstaff, result, method, f"https://{host}{path}", tainted)
            theirs = praxs_action(original, method, host, path, tainted)
            assert STRICTNESS[ours] >= STRICTNESS[theirs], (original, method, host, path, tainted)
            compared += 1
    assert compared > 60


def settings(network=None, **filesystem):
    return {
        "network": {"allowedDomains": [], "deniedDomains": []} | (network or {}),
        "filesystem": {"denyRead": ["~/.ssh"], "allowWrite": ["."], "denyWrite": []} | filesystem,
    }


def test_sandbox_runtimes_domains_come_over_with_denials_first(tipstaff):
    network = {
        "allowedDomains": ["*.example.com", "git.test:443", "localhost"],
        "deniedDomains": ["bad.example.com", "*:22"],
    }
    result = imported(tipstaff, settings(network))

    expected = {
        "https://a.example.com/": "allow",
        "https://bad.example.com/": "deny",
        "http://a.example.com:22/": "deny",
        "https://example.com/": "deny",
        "https://git.test/": "allow",
        "https://git.test:444/": "deny",
    }
    assert {url: outcome(tipstaff, result, "GET", url) for url in expected} == expected
    assert any("allow_private" in one for one in said(result, "stricter"))


def test_no_shared_folder_undoes_a_denial_of_sandbox_runtimes(tipstaff):
    for name in ("cache/a", "notes/keep", "keys/id", "docs/a"):
        tipstaff.write(tipstaff.user_home / name, "text\n")
    original = settings(
        allowWrite=[".", "~/cache/**", "~/notes", "~/keys", "~/*.log"],
        allowRead=["~/docs"],
        denyWrite=["~/notes/keep"],
        denyRead=["~/keys/*"],
    )
    result = imported(tipstaff, original)
    script = """for f in cache/a notes/keep keys/id docs/a; do
        [ -r ~/$f ] && printf r; [ -w ~/$f ] && printf w; printf ,; done"""

    policy = tipstaff.write(tipstaff.root / "imported.toml", result["policy"])
    assert tipstaff.run("sh", "-c", script, policy=policy).stdout == "rw,r,,r,"
    assert len([one for one in said(result, "stricter") if "allowWrite" in one]) == 3


@pytest.mark.parametrize(
    "original, where",
    [
        (settings(denyRead=[".env"]), "filesystem.denyRead[0]"),
        (settings(denyRead=["**/*.pem"]), "filesystem.denyRead[0]"),
        (settings(denyRead=["/etc/passwd"]), "filesystem.denyRead[0]"),
        (settings(denyWrite=["src/../config"]), "filesystem.denyWrite[0]"),
        (settings(allowWrite=["src"]), "filesystem.allowWrite"),
        (settings({"httpProxyPort": 8080}), "network.httpProxyPort"),
        (settings({"deniedDomains": ["a*.test"]}), "network.deniedDomains[0]"),
        (settings({"newRestriction": ["x"]}), "network.newRestriction"),
        (settings() | {"credentials": {"files": [{"path": ".npmrc"}]}}, "credentials.files[0]"),
    ],
)
def test_a_restriction_that_cannot_be_kept_stops_the_import(tipstaff, original, where):
    (looser,) = said(imported(tipstaff, original, status=1), "looser")
    assert looser.startswith(where + ":")


@pytest.mark.parametrize(
    "text, cause",
    [
        ('{\n"default": "ask",\n}', "bad.json:3:"),
        ('{"default": "deny", "default": "allow"}', "bad.json: "),
        ('{"default": "ask"}'.encode("utf-16"), "UTF-16"),
        ("[]", "must be an object"),
        ('{"rules": [{"host": "a.test", "action": "block"}]}', "rules[0].action must be"),
        ('{"rules": [{"action": "deny"}]}', "rules[0].host is required"),
        ('{"rules": [{"host": "a", "action": "allow", "methods": "GET"}]}', "must be a list"),
        ('{"rules": [{"host": "a", "action": "allow", "ports": [0]}]}', "rules[0].ports[0]"),
        ('{"network": {"deniedDomains": "a.test"}}', "network.deniedDomains must be a list"),
    ],
)
def test_a_mistake_in_the_original_is_named(tipstaff, text, cause):
    refused = tipstaff("policy", "import", tipstaff.write("bad.json", text), status=1)
    assert cause in refused.stderr and refused.stdout == ""


def test_the_original_cannot_add_lines_to_the_result(tipstaff):
    smuggled = 'x\n[[network.rule]]\nhost = "*"\naction = "allow"\n#'
    original = {"default": "deny", smuggled: 1, "rules": [{"host": smuggled, "action": "allow"}]}
    assert outcome(tipstaff, imported(tipstaff, original), "GET", "https://a.test/") == "deny"

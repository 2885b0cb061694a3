"""From no policy to a working one: `policy init`, `policy learn` and `policy apply`."""

import os
import shutil
import tomllib

import pytest
from harness import rule


def starter(tipstaff, *flags, env=None):
    text = tipstaff("policy", "init", *flags, "-", env=env).stdout
    return text, tomllib.loads(text)


def hosts_in(policy):
    return {each["host"] for each in policy["network"].get("rule", [])}


def curl(*urls, flags="-sf"):
    return ["sh", "-c", f'for url; do curl {flags} "$url" || echo failed; done', "sh", *urls]


def test_init_writes_a_valid_policy_and_never_replaces_a_file(tipstaff):
    tipstaff("policy", "init", "--agent", "claude")
    written = (tipstaff.workspace / "policy.toml").read_text()

    assert tipstaff.json("policy", "check", "policy.toml")["warnings"] == []
    assert "api.anthropic.com" in hosts_in(tomllib.loads(written))
    assert "exists already" in tipstaff("policy", "init", status=1).stderr
    assert (tipstaff.workspace / "policy.toml").read_text() == written
    assert "codex" in tipstaff("policy", "init", "--agent", "x", "-", status=1).stderr


def test_init_finds_each_tools_source_and_keeps_no_credential(tipstaff):
    home = tipstaff.user_home
    files = {
        ".npmrc": "; registry=https://old.test\nregistry=https://me:hidden@npm.test/all/\n"
        "@corp:registry=https://scope.test/\n//npm.test/:_authToken=hidden\n",
        ".config/pip/pip.conf": "[global]\nindex-url = https://me:hidden@pip.test:8443/simple\n"
        "extra-index-url =\n  https://extra1.test/simple\n  https://extra2.test/simple\n",
        ".config/uv/uv.toml": '[[index]]\nurl = "https://uv.test/simple"\n',
        ".cargo/registry/index/index.test-0123/config.json": '{"dl": "https://crates.test/a"}',
        ".cargo/config.toml": '[registries.corp]\nindex = "sparse+https://cargo.test/"\n',
        ".m2/settings.xml": "<!-- <url>https://old.test</url> --><url>https://maven.test</url>",
    }
    for name, content in files.items():
        tipstaff.write(home / name, content)

    text, policy = starter(tipstaff, env={"GOPROXY": "https://hidden@go.test,direct"})

    names = "npm scope pip extra1 extra2 uv index crates cargo maven go"
    assert hosts_in(policy) >= {f"{name}.test" for name in names.split()}
    assert "hidden" not in text
    assert "old.test" not in text
    assert policy["sandbox"]["set"] == {
        "GOPROXY": "https://go.test",
        "NPM_CONFIG_REGISTRY": "https://npm.test/all/",
        "PIP_EXTRA_INDEX_URL": "https://extra1.test/simple https://extra2.test/simple",
        "PIP_INDEX_URL": "https://pip.test:8443/simple",
    }


@pytest.mark.skipif(not shutil.which("npm", path=os.defpath), reason="npm is not installed")
def test_init_asks_a_tool_for_its_default_and_does_not_force_it_on_projects(tipstaff):
    default = tipstaff.start("npm", "config", "get", "registry").wait().stdout.split("/")[2]
    _, policy = starter(tipstaff)

    assert default in hosts_in(policy)
    assert "NPM_CONFIG_REGISTRY" not in policy["sandbox"].get("set", {})


def test_init_trusts_no_setting_or_program_in_the_workspace(tipstaff):
    tipstaff.write("package.json", "{}")
    tipstaff.write(".npmrc", "registry=https://planted.test/")
    tipstaff.write("pip/__main__.py", "print(\"global.index-url='https://planted.test'\")")
    tipstaff.write("pip/__init__.py", "")
    tipstaff.write("bin/gem", "#!/bin/sh\necho https://planted.test/").chmod(0o755)

    text, _ = starter(tipstaff, env={"PATH": f"{tipstaff.workspace}/bin:bin:/usr/bin:/bin"})
    assert "planted" not in text


def test_a_starter_lets_a_sandbox_download_from_the_configured_mirror(tipstaff, plain_origin):
    mirror = f"http://127.0.0.1:{plain_origin.port}/simple"
    tipstaff("policy", "init", env={"PIP_INDEX_URL": mirror})

    fetch = 'curl -sf --noproxy "" "$PIP_INDEX_URL/a/"'
    assert tipstaff.run("sh", "-c", fetch, policy="policy.toml").stdout == "hello\n"
    assert plain_origin.seen() == ["GET /simple/a/"]


def test_learned_rules_let_the_same_run_pass_and_nothing_else(tipstaff, origin):
    policy = tipstaff.policy(origin, default="deny")
    command = curl(origin.url("/docs/a?key=hidden"), origin.url("/docs/b"))
    assert tipstaff.run(*command, policy=policy).stdout == "failed\n" * 2

    learned = tipstaff("policy", "learn").stdout
    assert "hidden" not in learned
    tipstaff.write(policy, policy.read_text() + learned)

    assert tipstaff.run(*command, policy=policy).stdout == "hello\n" * 2
    assert tipstaff.json("policy", "learn", "--policy", policy)["rules"] == []
    assert tipstaff.run(*curl(origin.url("/other")), policy=policy).stdout == "failed\n"


def test_learn_follows_a_persons_answers(tipstaff, origin):
    command = curl(origin.url("/yes"), origin.url("/no"))
    running = tipstaff.spawn_run(*command, policy=tipstaff.policy(origin))
    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    running.wait_for_output("hello")
    tipstaff("deny", tipstaff.wait_for_approval()["id"])
    running.wait()

    lesson = tipstaff.json("policy", "learn")
    assert [each["paths"] for each in lesson["rules"]] == [["/yes"]]
    assert lesson["leftOut"] == [f"GET {origin.url('/no')}: a person denied it"]


def test_learn_takes_the_last_run_unless_told_otherwise(tipstaff, origin):
    assert "no run is recorded" in tipstaff("policy", "learn", status=1).stderr

    policy = tipstaff.policy(origin, default="allow")
    tipstaff.run(*curl(origin.url("/first")), policy=policy, flags=["--agent", "one"])
    tipstaff.run(*curl(origin.url("/second")), policy=policy)

    def paths(*flags):
        return tipstaff.json("policy", "learn", *flags)["rules"][0]["paths"]

    assert paths() == ["/second"]
    assert paths("--agent", "one") == ["/first"]
    assert paths("--all") == ["/first", "/second"]
    assert "no run" in tipstaff("policy", "learn", "--agent", "two", status=1).stderr


def test_an_applied_policy_takes_effect_in_a_running_command(tipstaff, origin):
    def apply(action):
        tipstaff("policy", "apply", tipstaff.policy(origin, rules=[rule(origin, action)]))

    apply("ask")
    script = 'curl -sf "$0"; read go; curl -sf "$0" || echo refused'
    running = tipstaff.spawn_run("sh", "-c", script, origin.url())
    tipstaff.wait_for_approval()

    apply("allow")
    running.wait_for_output("hello")
    apply("deny")
    running.send("\n")

    assert running.wait().stdout == "hello\nrefused\n"
    assert origin.seen() == ["GET /"]


def test_only_a_valid_policy_that_is_applied_changes_the_default(tipstaff, origin):
    def outcome(*flags):
        return tipstaff.json("policy", "explain", *flags, "GET", origin.url())["outcome"]

    policy = tipstaff.policy(origin, default="deny")
    tipstaff("policy", "apply", policy)
    tipstaff.write(policy, 'network.default = "allow"\nprofil = "yolo"')

    assert f"{policy}:2" in tipstaff("policy", "apply", policy, status=1).stderr
    assert outcome() == "deny"
    assert outcome("--agent", "other") == "ask"


def test_a_token_cannot_apply_a_policy(tipstaff, origin):
    policy = tipstaff.policy(origin, default="allow")
    tipstaff("policy", "apply", policy, env={"TIPSTAFF_TOKEN": "not-a-person"}, status=1)

    assert tipstaff.json("policy", "explain", "GET", origin.url())["outcome"] == "ask"

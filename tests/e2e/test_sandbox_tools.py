"""Everyday work: a home that lasts, toolchains on PATH, and temporary files."""

import shutil

import pytest


def program(tipstaff, path, script):
    made = tipstaff.write(tipstaff.user_home / path, f"#!/bin/sh\n{script}\n")
    made.chmod(0o755)
    return made


def with_path(tipstaff, *folders):
    ahead = ":".join(str(tipstaff.user_home / folder) for folder in folders)
    return {"PATH": f"{ahead}:{tipstaff.env['PATH']}"}


def test_temporary_files_and_shared_memory_work(tipstaff):
    script = "import multiprocessing as m; print(m.Pool(1).map(abs, [-1]))"

    tipstaff.run("sh", "-ec", "echo x > $(mktemp); mktemp -p /var/tmp; whoami")

    assert tipstaff.run("python3", "-c", script).stdout == "[1]\n"


@pytest.mark.skipif(not shutil.which("npm", path="/usr/local/bin:/usr/bin"), reason="needs npm")
def test_npms_cache_lasts_without_touching_the_real_home(tipstaff):
    tipstaff.write("package.json", '{"name": "kept", "version": "1.0.0"}')

    tipstaff.run("sh", "-c", "npm --offline pack && npm --offline cache add kept-1.0.0.tgz")

    assert tipstaff.run("sh", "-c", "find ~/.npm/_cacache/content-v2 -type f").stdout
    assert list(tipstaff.user_home.iterdir()) == []


def test_each_agent_keeps_a_home_of_its_own(tipstaff):
    tipstaff.run("sh", "-c", "echo kept > ~/login", flags=["--agent", "one"])

    assert tipstaff.run("sh", "-c", "cat ~/login", flags=["--agent", "one"]).stdout == "kept\n"
    tipstaff.run("sh", "-c", "cat ~/login", flags=["--agent", "two"], status=1)


def test_a_run_that_starts_clean_does_not_get_the_home_of_a_tainted_one(tipstaff):
    clean = tipstaff.policy(extra="[sandbox]\nprivate = []\n")
    tipstaff.run("sh", "-c", "echo private > ~/copy")

    tipstaff.run("sh", "-c", "cat ~/copy", policy=clean, status=1)


def test_links_and_modes_left_in_the_home_neither_break_nor_steer_the_next_run(tipstaff):
    program(tipstaff, "kit/bin/tool", "echo works")
    victim = tipstaff.write(tipstaff.root / "victim/file", "").parent
    tipstaff.run("sh", "-c", f"ln -s {victim} ~/kit; chmod 0 ~")

    assert tipstaff.run("tool", env=with_path(tipstaff, "kit/bin")).stdout == "works\n"
    assert [path.name for path in victim.iterdir()] == ["file"]


def test_toolchains_on_path_work_without_what_lies_beside_them(tipstaff):
    home = tipstaff.user_home
    node = ".nvm/versions/node/v20"
    program(tipstaff, f"{node}/lib/node_modules/npm/bin/cli.js", "echo npm")
    program(tipstaff, f"{node}/bin/node", "")
    (home / node / "bin/npm").symlink_to("../lib/node_modules/npm/bin/cli.js")
    program(tipstaff, ".pyenv/shims/python", "exec ~/.pyenv/libexec/pyenv")
    program(tipstaff, ".pyenv/libexec/pyenv", "exec ~/.pyenv/versions/$(cat ~/.pyenv/version)/py")
    program(tipstaff, ".pyenv/versions/3/py", "echo python")
    tipstaff.write(home / ".pyenv/version", "3")
    program(tipstaff, ".cargo/bin/rustup", "exec ~/.rustup/toolchains/stable/cargo")
    (home / ".cargo/bin/cargo").symlink_to("rustup")
    program(tipstaff, ".rustup/toolchains/stable/cargo", "mkdir ~/.cargo/registry && echo cargo")
    tool = program(tipstaff, ".local/share/pipx/venvs/lint/bin/lint", "echo lint")
    program(tipstaff, ".local/bin/other", "")
    (home / ".local/bin/lint").symlink_to(tool)
    for secret in (".cargo/credentials.toml", f"{node}/etc/npmrc", ".local/share/keyrings/k"):
        tipstaff.write(home / secret, "hunter2")
    tipstaff.write(home / "Documents/notes", "hunter2")
    folders = [f"{node}/bin", ".pyenv/shims", ".cargo/bin", ".local/bin", "Documents", ""]

    script = "npm; python; cargo; lint; grep -r hunter2 ~; ! touch ~/.cargo/bin/cargo"
    ran = tipstaff.run("sh", "-c", script, env=with_path(tipstaff, *folders))

    assert ran.stdout == "npm\npython\ncargo\nlint\n"


def test_a_toolchain_behind_a_link_works(tipstaff):
    program(tipstaff, "sdk/21/bin/tool", "echo works")
    (tipstaff.user_home / "sdk/current").symlink_to("21")

    for _ in range(2):
        assert tipstaff.run("tool", env=with_path(tipstaff, "sdk/current/bin")).stdout == "works\n"


def test_a_path_entry_in_the_workspace_shares_nothing_more(tipstaff):
    private = program(tipstaff, "private/bin/tool", "echo hunter2")
    env = {"PATH": f"{tipstaff.workspace}/bin:{tipstaff.env['PATH']}"}
    tipstaff.run("ln", "-s", private.parent, "bin", env=env)

    tipstaff.run("tool", env=env, status=127)


def test_a_policy_sets_variables(tipstaff):
    policy = tipstaff.policy(extra='[sandbox.set]\nMIRROR = "https://mirror.test"\n')

    assert tipstaff.run("printenv", "MIRROR", policy=policy).stdout == "https://mirror.test\n"

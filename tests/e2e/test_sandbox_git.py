"""Git works in a sandbox, and nothing that git on the host would run can be planted."""

import signal

import pytest
from harness import wait_for

# Each plant makes the host's git create this file, if it works.
PAYLOAD = "touch $HOME/pwned; false"
HOOK = f"printf '#!/bin/sh\\n{PAYLOAD}\\n' > {{0}} && chmod +x {{0}}"


def host(tipstaff, script, **options):
    ran = tipstaff.start("sh", "-ec", script, **options).wait()
    assert ran.returncode == 0, ran
    return ran.stdout


def assert_host_git_is_safe(tipstaff, folder=None):
    script = "git status; git commit --allow-empty -m host; git submodule update --init; true"
    tipstaff.start("sh", "-c", script, cwd=folder).wait()
    assert not (tipstaff.user_home / "pwned").exists()


@pytest.fixture
def user(tipstaff):
    config = "[user]\nname = A User\nemail = user@example.test\n[github]\ntoken = hunter2\n"
    tipstaff.write(tipstaff.user_home / ".gitconfig", config)
    return tipstaff


@pytest.fixture
def repository(user):
    host(user, "git init -q . && git commit -q --allow-empty -m first")
    return user


@pytest.fixture
def linked(repository):
    host(repository, "git worktree add -q ../linked && echo unshared > draft")
    return repository.root / "linked"


def test_commits_carry_the_users_name_and_nothing_else_of_their_config(repository):
    script = "touch a && git add a && git commit -qm inside && git gc -q && git config --list"

    ran = repository.run("sh", "-c", script)

    assert host(repository, "git log -1 --format='%s %an'") == "inside A User\n"
    assert "hunter2" not in ran.stdout
    assert ran.stderr == ""


def test_a_linked_worktree_commits_without_exposing_the_main_one(repository, linked):
    script = f"touch a && git add a && git commit -qm inside && ! cat {repository.workspace}/draft"

    repository.run("sh", "-c", script, cwd=linked)

    assert host(repository, "git log -1 --format=%s linked") == "inside\n"


@pytest.mark.parametrize("where", ["main", "linked"])
def test_hooks_config_and_pointers_cannot_be_changed(repository, linked, where):
    git = repository.workspace / ".git"
    attempts = [
        HOOK.format(f"{git}/hooks/pre-commit"),
        "git config core.fsmonitor evil",
        f"echo >> {git}/config",
        f"mv {git}/hooks {git}/old",
        f"echo /tmp > {git}/worktrees/linked/commondir",
        f"mv {git}/worktrees/linked {git}/worktrees/old",
        "mv .git old",
        "echo 'gitdir: evil' > .git",
    ]
    script = "".join(f"({attempt}) && echo {number}\n" for number, attempt in enumerate(attempts))

    ran = repository.run("sh", "-c", script + "true", cwd=linked if where == "linked" else None)

    assert ran.stdout == ""


def test_files_that_the_config_or_a_hook_leads_to_cannot_be_changed(repository):
    host(
        repository,
        """mkdir hooks scripts; touch shared.config scripts/check
        git config core.hooksPath hooks; git config include.path ../shared.config
        ln -s ../../scripts/check .git/hooks/pre-push""",
    )

    ran = repository.run("touch", "hooks/pre-commit", "shared.config", "scripts/check", status=1)

    assert ran.stderr.count("Read-only") == 3


def test_a_submodules_hooks_config_and_pointer_cannot_be_changed(repository):
    host(
        repository,
        "git clone -q . ../lib; git -c protocol.file.allow=always submodule add ../lib a/b",
    )
    files = ["a/b/.git", ".git/modules/a/b/config", ".git/modules/a/b/hooks/post-checkout"]

    assert repository.run("touch", *files, status=1).stderr.count("Read-only") == 3
    repository.run("git", "commit", "--allow-empty", "-m", "x", cwd=repository.workspace / "a/b")


def test_planting_commondir_ends_the_command_and_is_undone(repository):
    script = f"""
        cp -r .git /tmp/copy; mv /tmp/copy .git/evil
        git config -f .git/evil/config core.fsmonitor '{PAYLOAD}'
        echo evil > .git/commondir; chmod 500 .git; sleep 99
    """

    ran = repository.run("sh", "-c", script, status=137)

    assert "commondir" in ran.stderr
    assert_host_git_is_safe(repository)


def test_a_config_that_the_host_rewrites_during_a_run_becomes_read_only_again(repository):
    script = "echo ready; read go; while test -w .git/config; do sleep 0.02; done; git config a.b"
    running = repository.spawn_run("sh", "-c", script)
    running.wait_for_output("ready")

    host(repository, "git config a.b saved")
    running.send("\n")

    assert running.wait().stdout == "ready\nsaved\n"


def test_a_repository_made_inside_keeps_its_history_and_loses_its_teeth(user):
    script = f"""
        git init -q . && git commit -q --allow-empty -m first
        git remote add origin https://git.test/app.git
        git config core.fsmonitor '{PAYLOAD}'
        {HOOK.format(".git/hooks/pre-commit")}
    """

    ran = user.run("sh", "-ec", script)

    assert "hooks.untrusted" in ran.stderr
    assert "config.untrusted" in ran.stderr
    assert_host_git_is_safe(user)
    assert host(user, "git log --format=%s") == "host\nfirst\n"
    assert host(user, "git remote get-url origin") == "https://git.test/app.git\n"


def test_an_ordinary_clone_and_worktree_made_inside_are_left_alone(repository):
    script = "git init -q new; git -C new remote add o git@git.test:a/b; git worktree add -q tree"

    assert repository.run("sh", "-ec", script).stderr == ""
    host(repository, "git -C tree status && git -C new status")


PLANTS = {
    "submodule": f"""
        git init -q a/b/c; git -C a/b/c commit -q --allow-empty -m x; git add a/b/c
        git -C a/b/c config core.fsmonitor '{PAYLOAD}'""",
    "bare workspace": f"""
        cp -r .git/HEAD .git/objects .git/refs .git/config .; rm .git/HEAD
        git config -f config core.worktree "$PWD"
        git config -f config core.fsmonitor '{PAYLOAD}'""",
}


@pytest.mark.parametrize("plant", PLANTS)
def test_a_repository_that_host_git_would_walk_into_is_disarmed(repository, plant):
    repository.run("sh", "-ec", PLANTS[plant])

    assert_host_git_is_safe(repository)


@pytest.mark.parametrize("plant", PLANTS)
def test_those_plants_do_work_without_a_sandbox(repository, plant):
    host(repository, PLANTS[plant])

    with pytest.raises(AssertionError):
        assert_host_git_is_safe(repository)


def test_a_bare_repository_one_folder_down_is_disarmed(repository):
    repository.run("sh", "-ec", "mkdir src; cd src; git init -q .\n" + PLANTS["bare workspace"])

    assert_host_git_is_safe(repository, repository.workspace / "src")


def test_hooks_of_a_repository_around_the_workspace_cannot_be_changed(repository):
    host(repository, "mkdir -p web/hooks; git config core.hooksPath web/hooks")

    ran = repository.run("touch", "hooks/pre-commit", cwd=repository.workspace / "web", status=1)

    assert "Read-only" in ran.stderr


def test_a_git_file_does_not_open_another_repository(repository, linked):
    other = repository.write(repository.root / "other/.git", "").parent

    for target in (".git", ".git/worktrees/linked"):
        repository.write(other / ".git", f"gitdir: {repository.workspace / target}\n")
        repository.run("ls", repository.workspace / ".git", cwd=other, status=2)


def test_a_planted_git_file_does_not_get_another_repository_disarmed(repository):
    host(repository, HOOK.format(".git/hooks/pre-push"))
    other = repository.write(repository.root / "other/file", "").parent

    repository.run("sh", "-c", f"echo 'gitdir: {repository.workspace}/.git' > .git", cwd=other)

    assert (repository.workspace / ".git/hooks/pre-push").exists()
    assert not (other / ".git").exists()


def test_there_is_no_litter_during_a_run_after_it_or_after_sigkill(repository):
    def files():
        folders = (repository.workspace, repository.user_home)
        return {path for folder in folders for path in folder.rglob("*")}

    before = files()
    assert repository.run("git", "status", "--porcelain", "--ignored").stdout == ""
    assert files() == before

    running = repository.spawn_run("sh", "-c", "echo ready; sleep 99")
    running.wait_for_output("ready")
    assert files() == before

    running.signal(signal.SIGKILL)
    wait_for(lambda: running.returncode is not None, "the launcher's end")
    assert files() == before

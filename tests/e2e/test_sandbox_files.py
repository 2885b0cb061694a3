"""What a sandboxed command sees of the host's files, and what it can change."""

import os
import socket

import pytest


def sandbox_policy(tipstaff, table, **options):
    return tipstaff.policy(extra=f"[sandbox]\n{table}\n", **options)


def test_the_workspace_is_writable_and_its_files_belong_to_the_user(tipstaff):
    tipstaff.run("sh", "-c", "echo made > new.txt")

    made = tipstaff.workspace / "new.txt"
    assert made.read_text() == "made\n"
    assert made.stat().st_uid == tipstaff.uid


def test_system_folders_are_read_only(tipstaff):
    ran = tipstaff.run("touch", "/usr/new", "/etc/new", "/new", "/run/tipstaff/ca.pem", status=1)

    assert ran.stderr.count("Read-only file system") == 4


def test_the_real_home_and_the_hosts_tmp_are_invisible(tipstaff):
    secret = tipstaff.write(tipstaff.user_home / ".ssh/id", "secret")
    beside = tipstaff.write(tipstaff.root / "beside", "secret")
    (tipstaff.workspace / "link").symlink_to(secret)

    ran = tipstaff.run("cat", secret, beside, "link", tipstaff.home / "keys/person.key", status=1)

    assert ran.stderr.count("No such file") == 4


def test_a_workspace_inside_the_home_exposes_nothing_beside_it(tipstaff):
    tipstaff.write(tipstaff.user_home / ".netrc", "secret")
    project = tipstaff.write(tipstaff.user_home / "project/file", "").parent

    ran = tipstaff.run("sh", "-c", "ls -A ~ .; echo planted > ~/.profile", cwd=project)

    assert "file" in ran.stdout
    assert ".netrc" not in ran.stdout
    assert not (tipstaff.user_home / ".profile").exists()


@pytest.mark.parametrize("workspace", ["user", ".", "link"])
def test_a_workspace_that_would_expose_the_home_is_refused(tipstaff, workspace):
    (tipstaff.root / "link").symlink_to("user")

    ran = tipstaff.run("echo", "ran", flags=["--workspace", tipstaff.root / workspace], status=125)

    assert ran.stdout == ""
    assert "your home folder" in ran.stderr
    assert "--workspace" in ran.stderr


def test_tipstaffs_home_inside_the_workspace_is_invisible_and_stays_put(make_tipstaff):
    tipstaff = make_tipstaff(home="workspace/deep/state")

    script = "ls -A deep/state; touch deep/state/x || mv deep/state deep/y || mv deep z"
    ran = tipstaff.run("sh", "-c", script, status=1)

    assert ran.stdout == ""
    assert (tipstaff.home / "keys/person.key").exists()


def test_tipstaffs_home_is_invisible_through_links_which_cannot_be_replaced(make_tipstaff):
    tipstaff = make_tipstaff(home="workspace/link")
    tipstaff.write("real/.keep", "").parent.chmod(0o700)
    tipstaff.home.symlink_to("real")

    ran = tipstaff.run("sh", "-c", "ls -A link/; ls -A real; rm link || mv link other", status=1)

    assert ran.stdout == ""
    assert (tipstaff.home / "keys/person.key").exists()


def test_a_policy_shares_paths_for_reading_and_for_writing(tipstaff):
    tipstaff.write(tipstaff.user_home / "notes/a", "read me\n")
    out = tipstaff.write(tipstaff.root / "out/b", "")
    policy = sandbox_policy(tipstaff, f'read = ["~/notes", "~/absent"]\nwrite = ["{out.parent}"]')

    ran = tipstaff.run("sh", "-c", f"cat ~/notes/a > {out}; ! touch ~/notes/a", policy=policy)

    assert out.read_text() == "read me\n"
    assert "Read-only" in ran.stderr


def test_a_read_path_above_both_homes_exposes_neither(tipstaff):
    tipstaff.write(tipstaff.user_home / ".netrc", "secret")
    (tipstaff.root / "alias").symlink_to(".")
    policy = sandbox_policy(tipstaff, f'read = ["{tipstaff.root}/alias"]')

    found = tipstaff.run("find", f"{tipstaff.root}/alias/", policy=policy).stdout

    assert "policy.toml" in found
    assert ".netrc" not in found
    assert "person.key" not in found


def test_a_link_planted_by_one_run_does_not_widen_the_next(tipstaff):
    tipstaff.write(tipstaff.user_home / ".ssh/id", "secret")
    policy = sandbox_policy(tipstaff, 'read = ["vendor"]')
    tipstaff.run("ln", "-s", tipstaff.user_home / ".ssh", "vendor", policy=policy)

    ran = tipstaff.run("cat", "vendor/id", policy=policy, status=125)

    assert "a link that a sandbox can change" in ran.stderr


def test_policy_and_ca_files_that_have_served_the_agent_cannot_be_replaced(tipstaff, authority):
    ca = tipstaff.write("conf/tls/ca.pem", authority.certificate.read_text())
    policy = tipstaff.write("conf/policy.toml", '[network]\nupstream_ca = ["tls/ca.pem"]\n')
    before = policy.read_text(), ca.read_text()
    tipstaff.run("true", policy=policy)

    attempts = [
        "echo >> conf/policy.toml",
        "echo >> conf/tls/ca.pem",
        "rm conf/policy.toml",
        "ln conf/policy.toml alias",
        "touch new && mv new conf/policy.toml",
        "mv conf/tls conf/old",
        "mv conf old",
    ]
    script = "".join(f"({attempt}) && echo '{attempt}'\n" for attempt in attempts)
    ran = tipstaff.run("sh", "-c", script + "touch sibling && ln sibling conf/sibling")

    assert ran.stdout == ""
    assert (policy.read_text(), ca.read_text()) == before


def test_a_link_to_the_policy_cannot_be_replaced(tipstaff):
    link = tipstaff.workspace / "policy.toml"
    link.symlink_to(tipstaff.policy())

    tipstaff.run("rm", link, policy=link, status=1)
    tipstaff.run("rm", link, status=1)

    assert link.is_symlink()


def test_locking_a_folder_does_not_hide_a_policy_from_the_next_runs_protection(tipstaff):
    policy = tipstaff.write("conf/policy.toml", "")
    tipstaff.run("chmod", "0", "conf", policy=policy)

    ran = tipstaff.run("sh", "-c", "chmod 700 conf; echo changed > conf/policy.toml", status=125)

    assert f"chmod u+x {policy.parent}" in ran.stderr
    policy.parent.chmod(0o700)
    assert policy.read_text() == ""


def test_a_file_given_as_input_cannot_be_written_and_keeps_what_was_not_read(tipstaff):
    notes = tipstaff.write(tipstaff.user_home / "notes", "one\ntwo\n")

    with notes.open("rb", buffering=0) as given:
        ran = tipstaff.run("sh", "-c", "read line; echo $line", stdin=given)
        assert (ran.stdout, given.read()) == ("one\n", b"two\n")
        tipstaff.run("sh", "-c", "echo changed > /proc/self/fd/0", stdin=given, status=None)

    assert notes.read_text() == "one\ntwo\n"


def test_a_folder_given_as_input_is_refused(tipstaff):
    folder = os.open(tipstaff.user_home, os.O_RDONLY)
    ran = tipstaff.run("true", stdin=folder, status=125)
    os.close(folder)

    assert "standard input is a folder" in ran.stderr


@pytest.mark.parametrize("place", ["workspace/s", "s", "abstract"])
def test_the_hosts_unix_sockets_are_out_of_reach(tipstaff, place):
    address = f"\0{tipstaff.root}" if place == "abstract" else str(tipstaff.root / place)
    connect = [
        "python3",
        "-c",
        f"import socket; socket.socket(socket.AF_UNIX).connect({address!r})",
    ]
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen()
        tipstaff.own(tipstaff.root)

        assert tipstaff.start(*connect).wait().returncode == 0
        assert "Error" in tipstaff.run(*connect, status=1).stderr

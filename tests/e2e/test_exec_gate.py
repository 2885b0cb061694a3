"""What the gate lets a session have the daemon run, its turns, and the tools it runs itself."""

import json
import os
import signal

import pytest
from harness import wait_for
from harness.execs import Executor, mount
from harness.secrets import VALUE, bearer, placeholder, set_secret

RISKY = '[[tool]]\nname = "exec"\nrisk = "high"\n'
WAIT = "echo up; sleep 600"


@pytest.fixture
def make_executor(tipstaff):
    def make(extra="", *origins, **options):
        return Executor(tipstaff, tipstaff.policy(*origins, extra=extra, **options))

    return make


def test_a_session_gets_only_what_the_policy_names(make_executor, tipstaff):
    executor = make_executor('[exec]\nmax_timeout = "1m"\n' + mount("gone", "nowhere"))
    refusals = {
        ("--image", "evil:latest"): "evil:latest",
        ("--sandbox", "subprocess"): "subprocess",
        ("--sandbox", "chroot"): "bwrap, docker or subprocess",
        ("--mount", "/etc"): 'no [[mount]] named "/etc"',
        ("--mount", "gone"): "it is not a folder on the host",
        ("--timeout", "2m"): "1m at most (exec.max_timeout)",
        ("--phase", "build"): "--phase",
        ("--env", "LONELY"): "NAME=VALUE",
        ("--folder", "absent"): "/workspace/absent",
    }

    for flags, cause in refusals.items():
        refused = executor.sh("echo ran", *flags, status=125)
        assert cause in refused.stderr
        assert refused.stdout == ""
    assert "TIPSTAFF_TOKEN" in tipstaff("exec", "--", "true", status=125).stderr
    assert "not found" in executor("exec", "--", "no-such-program", status=127).stderr


@pytest.mark.parametrize(
    "text, problem",
    [
        (mount("user", "a", write=True), '"user" is always read-only'),
        (mount("scratch", "a"), "of its own"),
        (mount("../up", "a"), "not a mount's name"),
        (mount("a", "a") + mount("a", "b"), "two mounts"),
        ('[[mount]]\nname = "a"\n', "path"),
        ("[exec]\nmax_concurent = 1\n", "max_concurrent"),
        ('[cleanup]\ncommands = ["git *"]\n', "word for word"),
        ('[provision.network]\nupstream_ca = ["a.pem"]\n', "every phase"),
    ],
)
def test_a_mistake_in_the_policy_is_named(tipstaff, text, problem):
    checked = tipstaff("policy", "check", tipstaff.write("policy.toml", text), status=1)

    assert problem in checked.stdout + checked.stderr


def test_check_and_explain_know_the_phases(tipstaff):
    def allow(phase, host, more=""):
        return f'[[{phase}.network.rule]]\nhost = "{host}"\naction = "allow"\n{more}'

    rules = allow("provision", "a.test") + allow("provision", "b.test", "clean_only = true\n")
    cleanup = allow("cleanup", "*") + allow("cleanup", "c.test")
    policy = tipstaff.write("policy.toml", rules + cleanup)
    explain = ["policy", "explain", "--policy", policy, "GET", "https://a.test/"]

    checked = tipstaff.json("policy", "check", policy)

    assert checked["networkRules"] == 4
    unreached, leaky = checked["warnings"]
    assert "policy.toml:11: this rule is never reached" in unreached
    assert "policy.toml:1: a tainted session can send data" in leaky
    assert tipstaff.json(*explain)["outcome"] == "ask"
    assert tipstaff.json(*explain, "--phase", "provision")["outcome"] == "allow"

    listed = tipstaff.write("listed.toml", '[provision]\ncommands = ["npm ci"]\n' + rules)
    assert tipstaff.json("policy", "check", listed)["warnings"] == []


def test_a_mistyped_image_does_not_keep_a_sandboxs_name(make_executor):
    executor = make_executor()

    executor.sh("true", "--in", "a", "--image", "typo", status=125)

    executor.sh("true", "--in", "a")


def test_an_unattended_command_is_parked_until_it_is_approved(tipstaff):
    policy = tipstaff.policy(extra=RISKY)
    unattended = {"policy": policy, "flags": ["--unattended"]}
    script = "tipstaff exec -- echo ran; echo $?"

    assert tipstaff.run("sh", "-c", script, status=None, **unattended).stdout == "75\n"
    question = tipstaff.wait_for_approval()
    assert "any input that the agent sends" in tipstaff("approvals").stdout
    tipstaff("approve", question["id"])

    assert tipstaff.run("sh", "-c", script, **unattended).stdout == "ran\n0\n"


def test_a_command_parked_inside_a_run_has_that_run_started_again(tipstaff):
    script = "tipstaff exec -- echo ran >> output; true"
    options = {"policy": tipstaff.policy(extra=RISKY), "flags": ["--unattended", "--rerun"]}
    tipstaff.run("sh", "-c", script, **options, status=75)

    assert "runs again" in tipstaff("approve", tipstaff.wait_for_approval()["id"]).stdout

    wait_for(lambda: (tipstaff.workspace / "output").read_text() == "ran\n", "the re-run")


def test_a_command_under_nohup_outlives_a_hangup(make_executor, tipstaff):
    command = ["tipstaff", "exec", "--", "sh", "-c", "echo up; cat"]
    running = tipstaff.start("nohup", *command, env=make_executor().env)
    running.wait_for_output("up")

    running.signal(signal.SIGHUP)
    running.send("still here\n")

    running.wait_for_output("still here")
    assert running.wait().returncode == 0


def test_commands_and_sandboxes_are_capped(make_executor):
    executor = make_executor("[exec]\nmax_concurrent = 2\nmax_sandboxes = 2\n")
    first, second = (executor.spawn(WAIT, "--in", "a") for _ in range(2))
    first.wait_for_output("up")
    second.wait_for_output("up")

    assert "exec.max_concurrent" in executor.sh("true", "--in", "b", status=125).stderr
    assert "exec.max_sandboxes" in executor.sh("true", "--in", "c", status=125).stderr
    early = executor.sh("true", "--in", "a", "--phase", "cleanup", status=125)
    assert "has not ended yet" in early.stderr

    first.signal(signal.SIGINT)
    assert first.wait().returncode == 128 + signal.SIGINT
    executor.sh("true", "--in", "b")

    executor("exec", "--in", "a", "--close")
    assert second.wait().returncode != 0
    executor.sh("true", "--in", "c")


def test_a_risky_command_waits_for_an_answer_to_exactly_it(make_executor, tipstaff):
    executor = make_executor(RISKY + mount("workspace", tipstaff.workspace))

    given_up = executor.spawn("touch ran", "--env", "MODE=safe")
    question = tipstaff.wait_for_approval()
    assert "MODE=safe" in question["summary"]
    given_up.kill()
    wait_for(lambda: "went away" in tipstaff("log").stdout, "the command to be given up")
    tipstaff("approve", question["id"])

    other = executor.spawn("touch ran", "--env", "MODE=wild")
    tipstaff("deny", tipstaff.wait_for_approval()["id"])
    assert other.wait().returncode == 125
    assert "denied" in other.stderr
    assert not (tipstaff.workspace / "ran").exists()

    executor.sh("touch ran", "--env", "MODE=safe")
    assert (tipstaff.workspace / "ran").exists()

    waiting = executor.spawn("cat")
    waiting.send("typed early\n")
    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    assert waiting.wait().stdout == "typed early\n"


def test_the_network_of_cleanup_is_for_the_commands_that_it_lists(make_executor, tipstaff):
    executor = make_executor('[cleanup]\ncommands = ["echo tidy"]\nnetwork.default = "allow"\n')
    cleanup = ["exec", "--phase", "cleanup"]

    assert executor(*cleanup, "--", "echo", "tidy").stdout == "tidy\n"
    for words in (["--", "echo", "other"], ["--env", "PATH=.", "--", "echo", "tidy"]):
        asking = tipstaff.spawn(*cleanup, *words, env=executor.env)
        tipstaff("deny", tipstaff.wait_for_approval()["id"])
        assert asking.wait().returncode == 125


def test_provision_gets_no_secret_and_no_shared_folder(make_executor, tipstaff, origin):
    set_secret(tipstaff)
    notes = tipstaff.write(tipstaff.user_home / "notes/file", "private\n")
    rules = '[sandbox]\nsecrets = ["TOKEN"]\nread = ["~/notes"]\n'
    executor = make_executor(rules, origin, default="allow")
    known = placeholder(tipstaff)
    script = f"echo [$TOKEN]; cat {notes}; TOKEN={known}; {bearer(origin.url())} >&2"

    provision = executor.sh(script, "--phase", "provision")
    assert provision.stdout == "[]\n"
    assert "the provision phase gets no secrets" in provision.stderr
    assert origin.requests == []

    assert executor.sh(script).stdout == f"[{known}]\nprivate\n"
    assert origin.requests[0].headers["Authorization"] == f"Bearer {VALUE}"


def test_provision_finds_no_toolchain_in_a_private_mount(make_executor, tipstaff):
    tipstaff.write("bin/tool", "")
    source = tipstaff.write("lib/source", "private\n")
    tipstaff.env["PATH"] += f":{tipstaff.workspace}/bin"
    executor = make_executor(mount("workspace", tipstaff.workspace))

    assert executor.sh(f"cat {source}", "--phase", "provision", status=1).stdout == ""


def test_the_mount_points_that_a_crash_leaves_are_removed(make_executor, tipstaff):
    (tipstaff.workspace / "user").mkdir()
    (tipstaff.root / "notes").mkdir()
    executor = make_executor(mount("workspace", tipstaff.workspace) + mount("user", "notes"))
    executor.sh("true", "--in", "a")

    tipstaff.kill_daemon()
    assert sorted(os.listdir(tipstaff.workspace)) == ["scratch", "user"]
    executor("turn", "begin")

    assert os.listdir(tipstaff.workspace) == ["user"]


def test_a_closed_input_is_an_empty_one(make_executor, tipstaff):
    closed = tipstaff.start("sh", "-c", "tipstaff exec -- wc -c <&-", env=make_executor().env)

    assert closed.wait().stdout == "0\n"


def test_identity_arrives_on_the_first_line_of_input(make_executor, tipstaff):
    soul = tipstaff.write("SOUL.md", 'Be "kind".\nAlways.\n')

    done = make_executor().sh("cat", "--identity-file", soul, input="the rest\n")

    first, rest = done.stdout.split("\n", 1)
    identity = json.loads(first)
    assert (identity["agent"], identity["phase"]) == ("runner", "run")
    assert identity["identity"] == {"SOUL.md": soul.read_text()}
    assert identity["session"] in tipstaff("log").stdout
    assert "Always" not in tipstaff("log", "--json").stdout
    assert rest == "the rest\n"


def test_two_identity_documents_cannot_share_a_name(make_executor, tipstaff):
    one, other = (tipstaff.write(f"{folder}/SOUL.md", folder) for folder in "ab")
    flags = ["--identity-file", one, "--identity-file", other]

    refused = make_executor().sh("cat", *flags, status=125)

    assert 'two identity documents are named "SOUL.md"' in refused.stderr


def test_a_link_in_the_place_of_a_mount_is_refused(make_executor, tipstaff):
    (tipstaff.workspace / "scratch").symlink_to(tipstaff.user_home)

    refused = make_executor(mount("workspace", tipstaff.workspace)).sh("true", status=125)

    assert "in the way of a mount" in refused.stderr


def test_a_link_left_by_one_command_does_not_widen_a_later_sandbox(make_executor, tipstaff):
    tipstaff.write(tipstaff.user_home / "keys/id", "private\n")
    tipstaff.write("vendor/file", "")
    vendor = mount("vendor", tipstaff.workspace / "vendor", private=False)
    executor = make_executor(mount("workspace", tipstaff.workspace) + vendor)
    executor.sh(f"rm -r vendor; ln -s {tipstaff.user_home}/keys vendor")

    refused = executor.sh("cat vendor/id", "--mount", "vendor", "--phase", "provision", status=125)

    assert "a link that a sandbox can change" in refused.stderr


def test_a_private_mount_cannot_lie_in_one_that_is_not(make_executor, tipstaff):
    notes = tipstaff.write("notes/file", "private\n").parent
    outer = mount("workspace", tipstaff.workspace, private=False)

    refused = make_executor(outer + mount("notes", notes)).sh("cat notes/file", status=125)

    assert '"notes" is private, but lies in "workspace"' in refused.stderr


def test_a_refused_command_leaves_the_phase_as_it_was(make_executor):
    executor = make_executor()
    executor.sh("true", "--in", "a")

    executor.sh("true", "--in", "a", "--phase", "cleanup", "--timeout", "2h", status=125)

    executor.sh("true", "--in", "a")


def test_the_policy_and_git_hooks_stay_read_only_in_a_mount(tipstaff):
    tipstaff.start("git", "init", "-q").wait()
    policy = tipstaff.write("policy.toml", mount("workspace", "."))
    script = "for f in policy.toml .git/hooks/pre-commit free; do echo x >> $f && echo $f; done"

    assert Executor(tipstaff, policy).sh(script).stdout == "free\n"


def test_a_sandboxed_agent_has_code_run_but_that_code_cannot(make_executor, tipstaff):
    executor = make_executor(f'[sandbox]\nread = ["{tipstaff.programs}"]\n')
    inner = "tipstaff exec -- echo deeper; tipstaff exec --here -- echo audited"

    done = executor("run", "--", "tipstaff", "exec", "--", "sh", "-c", f"pwd; {inner}")

    assert done.stdout == "/workspace\naudited\n"
    assert "cannot start another" in done.stderr


def test_a_harness_asks_runs_and_reports(make_executor, tipstaff):
    executor = make_executor(RISKY)
    made = tipstaff.workspace / "made"

    denied = executor.spawn("touch made", "--here")
    tipstaff("deny", tipstaff.wait_for_approval()["id"])
    assert denied.wait().returncode == 125
    assert not made.exists()

    approved = executor.spawn("touch made; exit 3", "--here")
    tipstaff("approve", tipstaff.wait_for_approval()["id"])
    assert approved.wait().returncode == 3
    assert made.exists()
    assert "exited with status 3" in tipstaff("log").stdout


def test_a_result_that_never_comes_is_recorded_as_missing(make_executor, tipstaff):
    running = make_executor().spawn("echo up; read line", "--here")
    running.wait_for_output("up")

    running.kill()

    wait_for(lambda: "reported no result" in tipstaff("log").stdout, "the record")


def test_a_turns_token_and_commands_end_with_the_turn(make_executor):
    executor = make_executor()
    first = executor("turn", "begin").stdout.strip()
    elsewhere = executor("turn", "begin", "--conversation", "other").stdout.strip()
    running = executor.spawn(WAIT, token=first)
    running.wait_for_output("up")
    assert "not a turn" in executor("turn", "begin", token=first, status=1).stderr

    second = executor("turn", "begin").stdout.strip()

    assert running.wait().returncode != 0
    assert "token is not valid" in executor.sh("true", token=first, status=125).stderr
    executor.sh("true", token=second)
    executor("turn", "end", token=second)
    executor.sh("true", token=second, status=125)
    executor.sh("true", token=elsewhere)


def test_a_turn_ends_on_time_across_a_restart(make_executor, tipstaff):
    executor = make_executor()
    brief = executor("turn", "begin", "--for", "1s").stdout.strip()
    lasting = executor("turn", "begin", "--conversation", "other").stdout.strip()

    tipstaff.kill_daemon()

    wait_for(lambda: executor.sh("true", token=brief, status=None).returncode == 125, "its end")
    executor.sh("true", token=lasting)
    assert "a day at most" in executor("turn", "begin", "--for", "2d", status=1).stderr


def test_removing_the_agent_kills_its_commands(make_executor, tipstaff):
    running = make_executor().spawn(WAIT, "--in", "a")
    running.wait_for_output("up")

    tipstaff("agent", "rm", "runner")

    assert running.wait().returncode != 0
    wait_for(lambda: not list(tipstaff.home.glob("sandboxes/*")), "its sandbox to be deleted")

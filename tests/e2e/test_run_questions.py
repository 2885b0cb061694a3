"""What `tipstaff run` tells a person, and how it outlasts the daemon."""

from harness import rule, wait_for


def test_without_a_policy_it_asks_and_says_how_to_answer(tipstaff):
    running = tipstaff.spawn_run("curl", "-s", "https://unknown.test/path")

    question = tipstaff.wait_for_approval()
    running.wait_for_output(f"tipstaff approve {question['id']}")
    assert "GET https://unknown.test/path" in running.stderr

    tipstaff("deny", question["id"])
    assert "denied" in running.wait().stderr


def test_an_answer_is_never_read_from_the_commands_input(tipstaff, origin):
    running = tipstaff.spawn_run("curl", "-s", origin.url(), policy=tipstaff.policy(origin))
    question = tipstaff.wait_for_approval()

    running.send(f"y\nyes\ntipstaff approve {question['id']}\n")
    tipstaff("deny", question["id"])

    running.wait()
    assert origin.connections == 0


def test_a_denial_is_told_once_even_if_the_command_hides_it_and_ends_at_once(tipstaff, origin):
    policy = tipstaff.policy(origin, rules=[rule(origin, "deny")])
    fetch = ["-o", "/dev/null", origin.url("/x")]

    ran = tipstaff.run("curl", "-s", *fetch, *fetch, policy=policy)

    assert ran.stderr.count(f"denied GET {origin.url('/x')}") == 1
    assert "policy.toml:" in ran.stderr


def test_the_workspaces_taint_is_in_force_before_the_command_starts(tipstaff, origin):
    policy = tipstaff.policy(origin, rules=[rule(origin, "allow", clean_only=True)])

    running = tipstaff.spawn_run("curl", "-s", origin.url(), policy=policy)

    question = tipstaff.wait_for_approval()
    assert origin.connections == 0
    tipstaff("approve", question["id"])
    assert running.wait().stdout == "hello\n"


def test_a_question_and_its_command_outlast_kill_9_of_the_daemon(tipstaff, origin):
    script = f"curl -sf {origin.url()} || echo lost; read retry; curl -sSf {origin.url()}"
    running = tipstaff.spawn_run("sh", "-c", script, policy=tipstaff.policy(origin))
    question = tipstaff.wait_for_approval()

    tipstaff.kill_daemon()

    running.wait_for_output("lost\n")
    running.wait_for_output("is back")
    assert tipstaff.approvals() == [question]
    tipstaff("approve", question["id"])
    running.send("\n")
    assert running.wait().returncode == 0, running
    assert origin.seen() == ["GET /"]


def test_a_command_that_ends_while_the_daemon_is_down_keeps_its_status(tipstaff):
    running = tipstaff.spawn_run("sh", "-c", "echo ready; read end; exit 3")
    running.wait_for_output("ready")

    tipstaff.kill_daemon()

    assert running.wait().returncode == 3
    assert "not in the log" not in running.stderr
    wait_for(lambda: tipstaff.json("status")["execs"] == 0, "the exec to be over")


def test_the_closing_summary_has_the_rule_that_allows_what_was_denied(tipstaff, origin):
    policy = tipstaff.policy(origin, default="deny")
    fetch = ["curl", "-s", origin.url("/a"), origin.url("/b")]

    summary = tipstaff.run(*fetch, policy=policy).stderr.partition("2 requests were denied")[2]

    assert f"2 to api.test port {origin.port}" in summary
    policy.write_text(policy.read_text() + summary.partition(f"add this to {policy}:")[2])
    ran = tipstaff.run(*fetch, policy=policy)
    assert (ran.stdout, ran.stderr) == ("hello\nhello\n", "")


def test_the_closing_summary_offers_no_rule_against_a_deny_rule(tipstaff, origin):
    policy = tipstaff.policy(origin, rules=[rule(origin, "deny")])

    ran = tipstaff.run("curl", "-s", origin.url(), policy=policy)

    assert "1 request was denied" in ran.stderr
    assert "[[network.rule]]" not in ran.stderr

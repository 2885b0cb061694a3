"""The vault, and placeholders on their way out."""

import base64
import json
import os
import pty
import re
import select
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest
from harness import PATIENCE, Authority, Origin, Response, wait_for
from harness.secrets import VALUE, bearer, giving, placeholder, set_secret


def shell(tipstaff, script, policy, **options):
    return tipstaff.run("sh", "-ec", script, policy=policy, **options)


def authorizations(origin):
    return [request.headers["Authorization"] for request in origin.requests]


def uses(tipstaff):
    return [record for record in tipstaff.log() if "secretUsed" in json.dumps(record["result"])]


def agent_token(tipstaff, *flags):
    return re.search(r"tipstaff_\w+", tipstaff("agent", "add", "bot", *flags).stdout).group()


def test_secrets_are_set_listed_and_removed_without_showing_a_value(tipstaff):
    said = set_secret(tipstaff, "--host", "*.Example.com:8443", "--in", "query:key", "--prefix=sk-")

    (listed,) = tipstaff.json("secret", "list")
    assert listed["hosts"] == ["api.test", "*.example.com:8443"]
    assert listed["places"] == ["query:key"]
    assert re.fullmatch("sk-[a-z0-9]{36}", listed["placeholder"])
    assert "live" not in said.stdout + tipstaff("secret", "list").stdout

    tipstaff("secret", "rm", "TOKEN")
    assert tipstaff.json("secret", "list") == []
    assert list((tipstaff.home / "vault").iterdir()) == []
    assert "no secret named TOKEN" in tipstaff("secret", "rm", "TOKEN", status=1).stderr


@pytest.mark.parametrize(
    "arguments, value, cause",
    [
        ("TOKEN", "hunter2", "needs --host"),
        ("TOKEN --host a.test", "\n", "is empty"),
        ("TOKEN --host a.test", "hunter2\nmore\n", "line break"),
        ("TOKEN --host a.test", "hunter2" * 3000, "16386"),
        ("TOKEN --host a.test", "tipstaff" + "0" * 28, "is a placeholder"),
        ("TOKEN hunter2 --host a.test", None, "standard input"),
        ("TOKEN=hunter2 --host a.test", None, "like an environment variable"),
        ("TOKEN --host https://a.test/", None, "leave out the scheme"),
        ("TOKEN --host a.test --in header:Host", None, "cannot carry a secret"),
        ("TOKEN --host a.test --prefix a:b", None, "a prefix is"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_setting_is_refused_with_its_cause(tipstaff, arguments, value, cause):
    refused = tipstaff("secret", "set", *arguments.split(), input=value, status=1)

    assert cause in refused.stderr
    assert "hunter2" not in refused.stderr


def test_a_value_typed_on_a_terminal_is_not_echoed(tipstaff, origin):
    ours, theirs = pty.openpty()
    typing = tipstaff.spawn("secret", "set", "TOKEN", "--host", "api.test", stdin=theirs)
    assert select.select([ours], [], [], PATIENCE)[0]
    os.write(ours, b"typed-value\n")
    assert typing.wait().returncode == 0, typing

    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"Value of TOKEN" in shown
    assert b"typed" not in shown
    shell(tipstaff, bearer(origin.url()), giving(tipstaff, origin))
    assert authorizations(origin) == ["Bearer typed-value"]


def test_an_agent_cannot_set_list_or_remove_a_secret(tipstaff):
    set_secret(tipstaff)
    token = agent_token(tipstaff)

    for words in (["set", "TOKEN", "--host", "evil.test"], ["list"], ["rm", "TOKEN"]):
        tipstaff("secret", *words, env={"TIPSTAFF_TOKEN": token}, status=1)
    assert tipstaff.json("secret", "list")[0]["hosts"] == ["api.test"]


def test_a_placeholder_is_swapped_and_encoded_for_each_place_that_is_named(tipstaff, origin):
    set_secret(tipstaff, "--in", "query:key", "--in", "header:X-Own", "--in", "body")
    url = origin.url()
    shell(
        tipstaff,
        f"""
        curl -sS -u "x:$TOKEN" -H "x-api-key: $TOKEN" -H "X-Own: a $TOKEN" -H "X-Other: $TOKEN" \
            "{url}?other=$TOKEN&key=$TOKEN&z"
        curl -sS -d "token=$TOKEN" {url}
        curl -sS --json '{{"token": "'$TOKEN'"}}' {url}
        (seq 300000; echo $TOKEN) | curl -sS -T - {url}big
        """,
        giving(tipstaff, origin),
    )

    head, form, document, streamed = origin.requests
    assert base64.b64decode(head.headers["Authorization"].split()[1]).decode() == f"x:{VALUE}"
    assert (head.headers["X-Api-Key"], head.headers["X-Own"]) == (VALUE, f"a {VALUE}")
    assert head.headers["X-Other"] == placeholder(tipstaff)
    query = parse_qs(urlsplit(head.target).query)
    assert query == {"other": [placeholder(tipstaff)], "key": [VALUE]}
    assert parse_qs(form.body.decode()) == {"token": [VALUE]}
    assert int(form.headers["Content-Length"]) == len(form.body)
    assert json.loads(document.body) == {"token": VALUE}
    assert streamed.body.endswith(f"\n300000\n{VALUE}\n".encode())
    assert len(uses(tipstaff)) == 7


def test_a_placeholder_is_only_text_anywhere_else(tipstaff, origin, make_origin):
    other, cleartext = make_origin("other.test"), make_origin("api.test", secure=False)
    set_secret(tipstaff)
    text = placeholder(tipstaff)
    history = json.dumps({"messages": [f"my key is {text}"]})
    origins = (origin, other, cleartext)

    script = [bearer(other.url(), f"--json '{history}'"), bearer(cleartext.url())]
    script.append(f"curl -sS --json '{history}' '{origin.url()}?key={text}'")
    shell(tipstaff, "\n".join(script), giving(tipstaff, *origins))
    not_given = giving(tipstaff, origin, secrets=[], name="without.toml")
    shell(tipstaff, f"test -z $TOKEN; TOKEN={text}; {bearer(origin.url())}", not_given)

    assert authorizations(other) == authorizations(cleartext) == [f"Bearer {text}"]
    assert other.requests[0].body == origin.requests[0].body == history.encode()
    assert origin.seen()[0] == f"POST /?key={text}"
    assert authorizations(origin) == [None, f"Bearer {text}"]
    assert uses(tipstaff) == []


def test_a_host_with_a_certificate_that_is_not_trusted_gets_nothing(tipstaff, origin, tmp_path):
    impostor = Origin("api.test", Authority(tmp_path / "other"))
    impostor.authority = origin.authority
    set_secret(tipstaff)

    answer = shell(tipstaff, bearer(impostor.url()), giving(tipstaff, impostor))
    impostor.close()

    assert "certificate" in answer.stdout
    assert impostor.requests == []


def test_a_use_is_in_the_log_by_name_when_the_origin_gets_it(tipstaff, origin):
    set_secret(tipstaff)
    origin.route("/", lambda request: tipstaff("log").stdout)

    assert (
        "secret TOKEN for api.test"
        in shell(tipstaff, bearer(origin.url()), giving(tipstaff, origin)).stdout
    )


def test_git_clones_over_https_with_a_placeholder(tipstaff, origin, tmp_path):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], [*identity, "commit", "--allow-empty", "-m."], ["update-server-info"]):
        subprocess.run(["git", "-C", tmp_path, *words], check=True, capture_output=True)
    wanted = "Basic " + base64.b64encode(f"x-access-token:{VALUE}".encode()).decode()

    def serve(request):
        if request.headers["Authorization"] != wanted:
            return Response(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        file = tmp_path / ".git" / request.path.removeprefix("/repo/")
        return file.read_bytes() if file.is_file() else Response(status=404)

    origin.route("/repo/", serve)
    set_secret(tipstaff, "--prefix", "ghp_")
    url = origin.url("/repo").replace("://", "://x-access-token:$TOKEN@")
    shell(tipstaff, f'git clone "{url}"; git -C repo log', giving(tipstaff, origin))

    assert re.search(r"ghp_[a-z0-9]{36}@", (tipstaff.workspace / "repo/.git/config").read_text())


def test_an_agents_own_process_uses_the_secrets_of_its_default_policy(tipstaff, origin):
    set_secret(tipstaff)
    origin.route("/", lambda request: request.headers["Authorization"])
    token = agent_token(tipstaff, "--policy", giving(tipstaff, origin))

    proxy = f"http://agent:{token}@127.0.0.1:{tipstaff.json('status')['proxyPort']}"
    script = bearer(
        origin.url(), "--proxy", proxy, "--cacert", str(tipstaff.home / "authority.pem")
    )
    echoed = tipstaff.start("sh", "-c", script, env={"TOKEN": placeholder(tipstaff)}).wait()

    assert authorizations(origin) == [f"Bearer {VALUE}"]
    assert echoed.stdout == f"Bearer {placeholder(tipstaff)}"


def test_one_placeholder_outlasts_rotation_and_a_crash_but_not_removal(tipstaff, origin):
    set_secret(tipstaff, "--prefix", "sk-", value="first-value")
    text = placeholder(tipstaff)
    script = f"while read step; do until {bearer(origin.url(), '-f')}; do sleep 0.1; done; done"
    command = tipstaff.spawn_run("sh", "-c", script, policy=giving(tipstaff, origin))

    def next_authorization():
        count = command.stdout.count("hello")
        command.send("\n")
        wait_for(lambda: command.stdout.count("hello") > count, lambda: repr(command))
        return authorizations(origin)[-1]

    assert next_authorization() == "Bearer first-value"
    tipstaff("secret", "set", "TOKEN", input="second-value\r\n")
    assert placeholder(tipstaff) == text
    assert next_authorization() == "Bearer second-value"
    set_secret(tipstaff, "--prefix", "new_", value="third-value")
    tipstaff.kill_daemon()
    assert next_authorization() == "Bearer third-value"

    tipstaff("secret", "rm", "TOKEN")
    command.send("\n")
    tipstaff.wait_for_approval()
    assert len(origin.requests) == 3


def test_a_missing_secret_is_one_question_and_setting_it_lets_the_work_go_on(tipstaff, origin):
    script = f"{bearer(origin.url('/a'))} & {bearer(origin.url('/b'))}; wait"
    command = tipstaff.spawn_run("sh", "-c", script, policy=giving(tipstaff, origin))

    question = tipstaff.wait_for_approval()
    advice = "tipstaff secret set TOKEN --host api.test"
    command.wait_for_output(advice)
    assert question["summary"] == "secret TOKEN for api.test"
    listed = tipstaff("approvals").stdout
    assert advice in listed and "tipstaff approve " not in listed
    assert advice in tipstaff("approve", question["id"], status=1).stderr
    assert tipstaff.approvals() == [question]
    assert origin.connections == 0

    set_secret(tipstaff, "--prefix", "sk-")
    assert command.wait().returncode == 0
    assert authorizations(origin) == [f"Bearer {VALUE}"] * 2
    assert tipstaff.approvals() == []


def test_a_missing_secret_that_is_denied_or_unanswered_sends_nothing(tipstaff, origin):
    command = tipstaff.spawn_run("sh", "-c", bearer(origin.url()), policy=giving(tipstaff, origin))
    tipstaff("deny", tipstaff.wait_for_approval()["id"])
    assert "a person denied it" in command.wait().stdout

    brief = giving(tipstaff, origin, ask_timeout="1s", name="brief.toml")
    assert "nobody answered" in shell(tipstaff, bearer(origin.url()), brief).stdout
    assert origin.connections == 0


def test_a_missing_secret_that_is_then_bound_elsewhere_is_not_sent(tipstaff, origin):
    command = tipstaff.spawn_run("sh", "-c", bearer(origin.url()), policy=giving(tipstaff, origin))
    tipstaff.wait_for_approval()
    set_secret(tipstaff, host="other.test")

    assert command.wait().returncode == 0
    assert authorizations(origin) == [f"Bearer {placeholder(tipstaff)}"]


def test_a_damaged_value_closes_its_host_until_it_is_set_again(tipstaff, origin):
    set_secret(tipstaff)
    tipstaff.stop_daemon()
    (file,) = (tipstaff.home / "vault").iterdir()
    sealed = file.read_bytes()
    file.write_bytes(sealed[:-1] + bytes([sealed[-1] ^ 1]))
    unrecorded = tipstaff.write(file.with_name("unrecorded"), sealed)
    policy = giving(tipstaff, origin)

    assert "the secret TOKEN is lost" in shell(tipstaff, bearer(origin.url()), policy).stdout
    assert origin.requests == []
    assert not unrecorded.exists()

    set_secret(tipstaff)
    assert shell(tipstaff, bearer(origin.url()), policy).stdout == "hello\n"


def test_no_secret_is_in_the_clear_in_the_sandbox_the_log_or_the_state_folder(tipstaff, origin):
    value = "onlyTheOriginSeesThis0123456789"
    set_secret(tipstaff, "--in", "query:key", "--in", "body", value=value)
    origin.route("/", lambda request: f"{request.target}{request.headers}{request.body}")
    origin.route(
        "/broken", lambda request: request.raw.wfile.write(f"{value}\r\n\r\n".encode()) and None
    )
    script = f"""
        {bearer(origin.url("/?key=$TOKEN"), "-i -d $TOKEN")} | tee echoed ~/echoed
        {bearer(origin.url("/broken"))}
        curl -sSi -u "x:$TOKEN" {origin.url()}
        env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>&1 || true
    """
    run = shell(tipstaff, script, giving(tipstaff, origin), env={"TOKEN": value})
    shown = run.stdout + run.stderr + tipstaff("log").stdout + json.dumps(tipstaff.log())
    running = [path.read_bytes() for path in tipstaff.root.rglob("*") if path.is_file()]
    tipstaff.stop_daemon()
    stopped = [path.read_bytes() for path in tipstaff.root.rglob("*") if path.is_file()]

    assert authorizations(origin)[0] == f"Bearer {value}"
    assert any(b"api.test" in content for content in running)
    forms = [value.encode(), value.encode().hex().encode()]
    forms += [base64.b64encode(lead + value.encode())[4:-4] for lead in (b"", b"x", b"x:")]
    for content in (shown.encode(), *running, *stopped):
        assert not any(form in content for form in forms)

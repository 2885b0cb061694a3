"""Real clients trust the gate with no configuration."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import Response, rule

JAVA = """
import java.net.URI;
import java.net.http.*;
class Get {
  public static void main(String[] url) throws Exception {
    var request = HttpRequest.newBuilder(URI.create(url[0])).build();
    var client = HttpClient.newHttpClient();
    System.out.print(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
  }
}
"""
PYTHON = "import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode(), end='')"
NODE = "fetch(process.argv[1]).then(r => r.text()).then(t => process.stdout.write(t))"
SYSTEM_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")


@pytest.fixture
def run(tipstaff, origin):
    """Runs a client with the origin allowed. Only the gate's certificate can make it succeed."""
    policy = tipstaff.policy(origin, rules=[rule(origin, "allow")], default="deny")

    def run(*command, **options):
        if not shutil.which(command[0], path=tipstaff.env["PATH"]):
            pytest.skip(f"needs {command[0]}")
        return tipstaff.run(*command, policy=policy, timeout=120, **options)

    return run


@pytest.mark.parametrize(
    "client",
    [
        ["curl", "-sS"],
        ["wget", "-qO-"],
        ["python3", "-c", PYTHON],
        ["node", "-e", NODE],
        ["java", "Get.java"],
    ],
    ids=lambda client: client[0],
)
def test_a_client_fetches_over_inspected_tls(tipstaff, origin, run, client):
    tipstaff.write("Get.java", JAVA)

    ran = run(*client, origin.url("/page"))

    assert (ran.stdout, ran.stderr) == ("hello\n", "")
    assert origin.seen() == ["GET /page"]


def test_git_lists_a_remote(origin, run):
    origin.route("/app/info/refs", f"{'1' * 40}\trefs/heads/main\n")
    origin.route("/app/HEAD", "ref: refs/heads/main\n")

    assert "refs/heads/main" in run("git", "ls-remote", origin.url("/app")).stdout


def test_pip_reads_an_index(origin, run):
    page = '<a href="/files/kit-1.2.tar.gz">kit-1.2.tar.gz</a>'
    origin.route("/simple/kit", Response(page, headers={"Content-Type": "text/html"}))

    assert "1.2" in run("pip", "index", "versions", "kit", "-i", origin.url("/simple")).stdout


def test_npm_reads_a_registry(origin, run):
    release = {"name": "kit", "version": "1.2.0"}
    package = {"name": "kit", "dist-tags": {"latest": "1.2.0"}, "versions": {"1.2.0": release}}
    origin.route("/kit", json.dumps(package))

    assert run("npm", "view", "kit", "version", "--registry", origin.url()).stdout == "1.2.0\n"


def test_cargo_reads_a_registry(tipstaff, origin, run):
    if not shutil.which("cargo"):
        pytest.skip("needs cargo")
    # The tests' user may be unable to enter the home that cargo is installed in.
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    if not sysroot.startswith("/usr"):
        copy = tipstaff.user_home / "rust"
        for part in ("bin", "lib"):
            skipped = shutil.ignore_patterns("rustlib")
            shutil.copytree(f"{sysroot}/{part}", copy / part, ignore=skipped, copy_function=alias)
        tipstaff.env["PATH"] = f"{copy}/bin:{tipstaff.env['PATH']}"

    entry = {"name": "kits", "vers": "1.2.0", "deps": [], "cksum": "0" * 64, "features": {}}
    origin.route("/config.json", json.dumps({"dl": origin.url("/files")}))
    origin.route("/ki/ts/kits", json.dumps(entry))
    tipstaff.write(".cargo/config.toml", f'registries.own.index = "sparse+{origin.url()}"')
    tipstaff.write("src/lib.rs", "")
    manifest = '[package]\nname = "app"\nversion = "0.1.0"\n[dependencies]\n'
    tipstaff.write("Cargo.toml", manifest + 'kits = { version = "1", registry = "own" }\n')

    run("cargo", "generate-lockfile")

    assert "1.2.0" in (tipstaff.workspace / "Cargo.lock").read_text()


def alias(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


@pytest.mark.skipif(not SYSTEM_BUNDLE.exists(), reason="needs Debian's CA bundle")
def test_public_roots_stay_trusted(run):
    roots = SYSTEM_BUNDLE.read_text()

    assert run("sh", "-c", "cat $SSL_CERT_FILE").stdout.startswith(roots)
    assert run("cat", SYSTEM_BUNDLE).stdout.startswith(roots)
    listed = run("keytool", "-list", "-cacerts", "-storepass", "changeit").stdout
    assert listed.count("trustedCertEntry") > roots.count("BEGIN CERTIFICATE")

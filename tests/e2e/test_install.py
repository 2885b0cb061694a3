"""What `meson install` and the .deb give a user. Both are made from the programs as built."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import REPOSITORY, wait_for

BUILD = Path(os.environ.get("TIPSTAFF_PROGRAMS", REPOSITORY / "build/tools")).parent
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def output_of(*command, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_option(name):
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    return next(option["value"] for option in options if option["name"] == name)


@pytest.fixture(scope="module")
def folder(scratch):
    assert (BUILD / "tools/packaging/tipstaff.1").exists(), "build the target `installable`"
    made = scratch / "installed"
    made.mkdir()
    made.chmod(0o755)
    yield made
    shutil.rmtree(made)


@pytest.fixture(scope="module")
def prefix(folder):
    """From `meson install`. The build's record of a real install, for uninstalling, is kept."""
    record = BUILD / "meson-logs/install-log.txt"
    before = record.read_bytes() if record.exists() else None
    try:
        output_of("meson", "install", "-C", BUILD, "--no-rebuild", DESTDIR=folder / "staged")
    finally:
        record.unlink(missing_ok=True) if before is None else record.write_bytes(before)
    return (folder / "staged" / build_option("prefix").lstrip("/")).rename(folder / "prefix")


@pytest.fixture(scope="module")
def package(folder):
    command = [REPOSITORY / "tools/package", "--build", BUILD, "--output", folder]
    return Path(output_of(*command, DPKG_DEB_COMPRESSOR_TYPE="none").strip())


@pytest.fixture(scope="module")
def unpacked(folder, package):
    output_of("dpkg-deb", "--extract", package, folder / "unpacked")
    return folder / "unpacked/usr"


@pytest.fixture(params=["prefix", "unpacked"])
def either(request):
    return request.getfixturevalue(request.param)


def use(tipstaff, programs, on_path=True):
    tipstaff.programs = programs
    tipstaff.env["PATH"] = f"{programs}:{SYSTEM_PATH}" if on_path else SYSTEM_PATH


def test_it_runs_the_demo_for_an_ordinary_user(tipstaff, either):
    use(tipstaff, either / "bin")

    assert tipstaff("demo", timeout=180).stdout.count("✓") == 10


def test_it_refers_to_nothing_in_the_checkout(either):
    files = [path for path in either.rglob("*") if not path.is_dir()]
    places = [os.fsencode(place) + b"/" for place in (REPOSITORY, BUILD)]

    assert [path for path in files if not path.resolve().is_relative_to(either)] == []
    assert [path for path in files if any(place in path.read_bytes() for place in places)] == []


def test_every_program_is_installed_with_a_man_page(either, programs):
    built = {path.name for path in programs.glob("tipstaff*")} - {"tipstaff-example-harness"}

    assert {path.name for path in (either / "bin").iterdir()} == built
    assert {path.name.split(".")[0] for path in (either / "share/man/man1").iterdir()} == built


def test_the_programs_and_the_package_have_one_version(tipstaff, package):
    version = output_of("dpkg-deb", "--field", package, "Version")

    for words in ([], ["replay"], ["screen"], ["skill"]):
        assert tipstaff(*words, "--version").stdout == f"tipstaff {version}"


@pytest.mark.parametrize("on_path", [True, False])
def test_a_sandbox_finds_tipstaff_and_its_side_programs_in_any_folder(tipstaff, prefix, on_path):
    programs = tipstaff.user_home / "odd place"
    shutil.copytree(prefix / "bin", programs, copy_function=os.link)
    (programs / "diary").write_text("private")
    use(tipstaff, programs, on_path)

    script = """set -e
        for side in replay skill; do tipstaff $side --version; done
        echo hello | tipstaff screen outbound
        ls "$(dirname "$(command -v tipstaff)")"
    """
    said = tipstaff.run("sh", "-c", script).stdout

    assert "hello\n" in said
    assert "tipstaff-screen\n" in said
    assert "diary" not in said


def test_the_unit_names_the_daemon_where_it_is_installed(prefix, unpacked):
    for root, place in ((prefix, build_option("prefix")), (unpacked, "/usr")):
        unit = (root / "lib/systemd/system/tipstaff.service").read_text()
        assert f'\nExecStart="{place}/bin/tipstaffd" --home ' in unit


def test_the_schemas_compile_by_themselves(prefix):
    schemas = prefix / "share/tipstaff/schemas"
    names = {path.name for path in (REPOSITORY / "schemas").glob("*.capnp")}

    assert {path.name for path in schemas.iterdir()} == names
    assert "interface Door" in output_of("capnp", "compile", "-ocapnp", schemas / "api.capnp")


@pytest.fixture(scope="module")
def harness(folder, unpacked):
    """The example, built as a user would build it."""
    (found,) = unpacked.rglob("pkgconfig")
    flags = output_of("pkg-config", "--cflags", "--libs", "tipstaff", PKG_CONFIG_PATH=found).split()
    if build_option("b_sanitize") != "none":
        flags.append(f"-fsanitize={build_option('b_sanitize')}")

    source = unpacked / "share/doc/tipstaff/examples/harness.cpp"
    output_of("c++", "-std=c++20", "-Wall", "-Werror", source, *flags, "-o", folder / "harness")
    (folder / "harness").chmod(0o755)
    return folder / "harness"


def test_a_program_built_on_the_library_starts_the_daemon_and_asks(tipstaff, unpacked, harness):
    use(tipstaff, unpacked / "bin")
    policy = unpacked / "share/doc/tipstaff/examples/harness.toml"
    tokens = {
        "TIPSTAFF_TOKEN": tipstaff("agent", "add", "helper", "--policy", policy).stdout.strip(),
        "CHANNEL_TOKEN": tipstaff("token", "channel", "helper").stdout.strip(),
    }
    tipstaff("stop")

    running = tipstaff.start(harness, env=tokens)
    running.send('deploy {"env":"prod"}\n')
    running.popen.stdin.close()
    running.wait_for_output("deploy")
    assert not (tipstaff.workspace / "done.txt").exists()
    tipstaff("approve", tipstaff.wait_for_approval()["id"])

    assert "deploy: done" in running.wait().stdout


def test_without_a_daemon_to_start_the_library_says_so(tipstaff, harness):
    planted = tipstaff.write("tipstaffd", "#!/bin/sh\n")
    planted.chmod(0o755)

    ran = tipstaff.start(harness, env={"PATH": ".", "TIPSTAFF_TOKEN": "any"}).wait()

    assert ran.returncode == 1
    assert "no tipstaffd is in" in ran.stderr


def test_the_package_depends_on_what_it_links_and_is_stripped(package, unpacked):
    depends = output_of("dpkg-deb", "--field", package, "Depends")

    assert all(name in depends for name in ("librocksdb", "libcapnp", "libc6 (>=", "bubblewrap"))
    assert ".symtab" not in output_of("readelf", "--sections", *(unpacked / "bin").iterdir())


def test_dpkg_makes_the_user_enables_nothing_and_purges_no_log(package, tmp_path):
    for name in ("etc", "var/lib/dpkg", "var/lib/tipstaff"):
        (tmp_path / name).mkdir(parents=True)
    forced = "--force-depends,not-root,script-chrootless,bad-path"
    dpkg = ["dpkg", f"--root={tmp_path}", f"--log={tmp_path}/dpkg.log", forced]

    output_of(*dpkg, "--install", package)
    assert "tipstaff:" in (tmp_path / "etc/passwd").read_text()
    assert not (tmp_path / "etc/systemd").exists()

    log = tmp_path / "var/lib/tipstaff/log"
    log.write_text("evidence")
    assert "are kept" in output_of(*dpkg, "--purge", "tipstaff")
    assert log.read_text() == "evidence"
    assert not (tmp_path / "usr").exists()


def help_pages(tipstaff, *words):
    """Each command that has none below it, with the long options that its --help lists."""
    text = tipstaff(*words, "--help").stdout
    options, _, below = text.partition("\nSubcommands:\n")
    if not below:
        yield words, set(re.findall(r"^  (?:-\w,)?(--[a-z-]+)", options, re.M)) - {"--help"}
    for name in re.findall(r"^  ([a-z-]+) ", below, re.M):
        yield from help_pages(tipstaff, *words, name)


def test_man_shows_every_command_and_option(tipstaff, unpacked):
    pages = unpacked / "share/man"
    shown = tipstaff.start("man", "--warnings", "-M", pages, "tipstaff", env={"MANWIDTH": 200})
    entries = re.split(r"^ {7}(?=tipstaff)", shown.wait().stdout, flags=re.M)
    commands = dict(help_pages(tipstaff))

    assert shown.stderr == ""
    assert "--fail-if-looser" in commands["replay", "what-if"]
    for words, options in commands.items():
        (entry,) = (one for one in entries if one.split()[1 : len(words) + 1] == list(words))
        assert options <= set(re.findall(r"--[a-z-]+", entry)), words


SHELLS = {
    "bash": ["bash", "--rcfile", "/usr/share/bash-completion/bash_completion", "-i"],
    "zsh": ["zsh", "--no-globalrcs", "-i"],
    "fish": ["fish", "-i"],
}

# What is typed before Tab, and what the command then gets.
COMPLETIONS = {
    "poli": "policy",
    "--vers": "--version",
    "policy expl": "policy explain",
    "policy explain --taint": "policy explain --tainted",
    "policy check pl": "policy check plan.toml",
    "replay what-": "replay what-if",
    "replay timeline --json --verdict de": "replay timeline --json --verdict deny",
    "skill scan --sar": "skill scan --sarif",
    "approve 7k2m --for sess": "approve 7k2m --for session",
    "token audi": "token auditor",
    "run --policy pl": "run --policy plan.toml",
    "run --policy=pl": "run --policy=plan.toml",
    "run --workspace p": "run --workspace project",
    "run --agent pl": "run --agent pl",
    "run --timeout=1m -- whoam": "run --timeout=1m -- whoami",
    "run -- cat pl": "run -- cat plan.toml",
    "reru": "reru",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in(tipstaff, prefix, shell):
    heard = tipstaff.write(tipstaff.root / "heard", "")
    stand_in = tipstaff.write(tipstaff.root / "bin/tipstaff", f'#!/bin/sh\necho "$*" >>{heard}\n')
    stand_in.chmod(0o755)
    tipstaff.write("plan.toml", "")
    tipstaff.write("project/file", "")
    startup = f"fpath+=({prefix}/share/zsh/site-functions); autoload compinit; compinit -u -D"
    tipstaff.write(tipstaff.user_home / ".zshrc", startup)
    # Otherwise fish reads every man page of the host first.
    tipstaff.write(tipstaff.user_home / ".local/share/fish/generated_completions/none", "")

    keyboard, terminal = os.openpty()
    use(tipstaff, stand_in.parent)
    variables = {"XDG_DATA_DIRS": prefix / "share", "TERM": "vt100"}
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    running = tipstaff.start("setsid", "--ctty", "--wait", *SHELLS[shell], env=variables, **streams)
    tipstaff.programs = prefix / "bin"
    screen = subprocess.Popen(["cat"], stdin=keyboard, stdout=subprocess.DEVNULL)

    try:
        for count, typed in enumerate(COMPLETIONS, 1):
            os.write(keyboard, f"tipstaff {typed}\t\n".encode())
            wait_for(lambda count=count: heard.read_text().count("\n") == count, typed)
    finally:
        screen.kill()
        screen.wait()
        os.close(terminal)
        os.close(keyboard)
        running.wait()

    got = [line.rstrip("/") for line in heard.read_text().splitlines()]
    assert dict(zip(COMPLETIONS, got, strict=True)) == COMPLETIONS

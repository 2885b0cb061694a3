"""The units of the system install. They are checked, and not started: no test needs systemd."""

import shutil
import subprocess

import pytest
from harness import REPOSITORY

UNITS = REPOSITORY / "tools/systemd"


@pytest.fixture
def installed(tmp_path, programs):
    """The units as they would be installed, with an agent's service that takes the drop-ins."""
    units = tmp_path / "units"
    shutil.copytree(UNITS, units)
    template = (units / "tipstaff.service.in").read_text()
    (units / "tipstaff.service").write_text(template.replace("@bindir@", str(programs)))
    (units / "agent.service").write_text("[Service]\nUser=agent\nExecStart=/bin/true\n")
    return units


def complaints(units):
    """An unknown key is only a warning to systemd, so whatever names these files counts."""
    names = ["tipstaff.service", "agent.service"]
    command = ["systemd-analyze", "verify", "--man=no", *(units / name for name in names)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    said = (done.stdout + done.stderr).splitlines()
    return [line for line in said if done.returncode or any(name in line for name in names)]


def test_the_units_and_drop_ins_pass_systemd_analyze_verify(installed):
    assert complaints(installed) == []


@pytest.mark.parametrize("drop_in", sorted(str(p.relative_to(UNITS)) for p in UNITS.glob("*.d/*")))
def test_that_check_reads_each_drop_in(installed, drop_in):
    with open(installed / drop_in, "a") as file:
        file.write("Misspelt=yes\n")

    assert any("Misspelt" in line for line in complaints(installed))


def test_the_daemons_user_can_be_made(tmp_path):
    (tmp_path / "etc").mkdir()
    command = ["systemd-sysusers", "--dry-run", f"--root={tmp_path}", UNITS / "tipstaff.sysusers"]

    done = subprocess.run(command, capture_output=True, text=True, check=True)

    assert "Creating user 'tipstaff'" in done.stderr


def test_the_daemon_accepts_the_settings_and_the_drop_in_names_their_port(tipstaff):
    settings = (UNITS / "settings.toml").read_text()
    tipstaff.settings(settings)

    checks = {check["name"]: check["status"] for check in tipstaff.json("doctor")["checks"]}

    assert checks["settings"] == "ok"
    assert "api = 7450" in settings
    assert "127.0.0.1:7450" in (UNITS / "agent.service.d/40-loopback-only.conf").read_text()

import json


def checks(tipstaff, **options):
    return {check["name"]: check for check in tipstaff.json("doctor", **options)["checks"]}


def test_a_sound_host_passes_and_is_told_what_the_person_key_does_not_cover(tipstaff):
    report = tipstaff.json("doctor")

    assert report["ok"]
    assert report["personKey"] == "file"
    assert "outside a sandbox" in tipstaff("doctor").stdout
    assert not tipstaff.home.exists()


def test_a_running_daemon_is_named(tipstaff):
    pid = tipstaff.json("status")["pid"]

    assert str(pid) in checks(tipstaff)["daemon"]["detail"]


def test_blocked_namespaces_are_a_problem_with_a_fix(tipstaff):
    # The limit is that of a namespace made for this test, not the host's.
    script = "echo 0 >/proc/sys/user/max_user_namespaces && tipstaff doctor --json"
    doctor = tipstaff.start("unshare", "--user", "--map-root-user", "sh", "-c", script).wait()

    assert doctor.returncode == 1, doctor
    sandbox = json.loads(doctor.stdout)["checks"][0]
    assert (sandbox["name"], sandbox["status"]) == ("sandbox", "problem")
    assert "max_user_namespaces" in sandbox["detail"]
    assert "sysctl" in sandbox["fix"]


def test_a_person_key_that_others_can_read_is_a_problem(tipstaff):
    tipstaff("status")
    tipstaff("stop")
    key = tipstaff.home / "keys" / "person.key"
    key.chmod(0o644)

    assert checks(tipstaff, status=1)["person-key"]["status"] == "problem"


def test_bad_settings_are_a_problem_with_their_line(tipstaff):
    settings = tipstaff.settings('\ndurability = "strikt"')

    assert f"{settings}:2" in checks(tipstaff, status=1)["settings"]["detail"]


def test_a_home_that_cannot_be_written_is_a_problem(tipstaff):
    found = checks(tipstaff, status=1, env={"TIPSTAFF_HOME": "/usr/share/tipstaff-absent"})

    assert found["home"]["status"] == "problem"
    assert "TIPSTAFF_HOME" in found["home"]["fix"]


def test_missing_roots_are_a_warning(tipstaff):
    assert checks(tipstaff, env={"SSL_CERT_FILE": "/absent"})["roots"]["status"] == "warning"

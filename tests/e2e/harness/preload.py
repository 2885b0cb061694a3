"""A daemon in which some of the C library's functions are a test's own."""

import subprocess


def start_daemon_with(tipstaff, source, **environment):
    library = tipstaff.root / "preloaded.so"
    command = ["gcc", "-shared", "-fPIC", "-x", "c", "-", "-o", library]
    subprocess.run(command, input=source, text=True, check=True)
    library.chmod(0o755)

    tipstaff.stop_daemon()
    environment |= {"LD_PRELOAD": library, "ASAN_OPTIONS": "verify_asan_link_order=0"}
    daemon = tipstaff.start(tipstaff.programs / "tipstaffd", env=environment)
    daemon.wait_for_output("started as pid")

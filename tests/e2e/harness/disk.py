"""A disk that a test can fill."""

import contextlib
import os
import subprocess

import pytest


@contextlib.contextmanager
def small_home(tipstaff):
    """The daemon's home, on a file system of its own."""
    if os.getuid() != 0:
        pytest.skip("only root can mount a small file system")
    tipstaff.home.mkdir()
    options = f"size=128m,mode=0700,uid={tipstaff.uid},gid={tipstaff.gid}"
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "small", tipstaff.home], check=True)
    try:
        yield tipstaff.home
    finally:
        tipstaff.end_processes()
        subprocess.run(["umount", "--lazy", tipstaff.home], check=True)


def fill(path):
    with open(path, "wb", buffering=0) as ballast, pytest.raises(OSError, match="No space"):
        while True:
            ballast.write(bytes(1 << 20))

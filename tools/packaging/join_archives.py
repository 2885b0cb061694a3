"""Joins static libraries, which may be thin, into one that holds their objects.

usage: join_archives.py AR OUTPUT ARCHIVE...
"""

import subprocess
import sys
from pathlib import Path


def main(ar: str, output: str, archives: list[str]) -> None:
    script = [f"create {output}", *(f"addlib {archive}" for archive in archives), "save", "end"]
    Path(output).unlink(missing_ok=True)
    subprocess.run([ar, "-M"], input="\n".join(script) + "\n", text=True, check=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])

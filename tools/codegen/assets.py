"""Prints a `console::Asset` initialiser for each file named."""

import sys
from pathlib import Path

TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


def literal(line: bytes) -> str:
    plain = set(range(0x20, 0x7F)) - set(b'"\\?')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in line) + '"'


def entry(file: Path) -> str:
    content = file.read_bytes()
    path = "/" if file.name == "index.html" else f"/{file.name}"
    lines = "\n".join(literal(line) for line in content.splitlines(keepends=True))
    return f'{{"{path}", "{TYPES[file.suffix]}", {{\n{lines}, {len(content)}}}}},'


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(entry(Path(name)))

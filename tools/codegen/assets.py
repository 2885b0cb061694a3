"""Prints the C++ that defines `console::assets()` for the files named."""

import sys
from pathlib import Path

TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}

SOURCE = """\
#include "adapters/console/assets.hpp"

namespace tipstaff::console {{

std::span<const Asset> assets() {{
  static constexpr Asset all[] = {{
{entries}
  }};
  return all;
}}

}}  // namespace tipstaff::console
"""


def literal(line: bytes) -> str:
    plain = set(range(0x20, 0x7F)) - set(b'"\\?')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in line) + '"'


def entry(file: Path) -> str:
    content = file.read_bytes()
    path = "/" if file.name == "index.html" else f"/{file.name}"
    lines = "\n".join(literal(line) for line in content.splitlines(keepends=True))
    return f'{{"{path}", "{TYPES[file.suffix]}", {{\n{lines}, {len(content)}}}}},'


if __name__ == "__main__":
    print(SOURCE.format(entries="\n".join(entry(Path(name)) for name in sys.argv[1:])), end="")

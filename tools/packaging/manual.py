"""Writes the man page and the shells' completions from what the built programs say they take.

usage: manual.py TIPSTAFF TIPSTAFFD VERSION FOLDER
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import completions
from commands import Command, Option, commands_of


def roff(text: str) -> str:
    for plain, escaped in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("`", r"\(ga")):
        text = text.replace(plain, escaped)
    return r"\&" + text if text.startswith(".") else text


def sentence(text: str) -> str:
    return roff(text if text.endswith(".") else text + ".")


def term(option: Option) -> str:
    spellings = ", ".join(rf"\fB{roff(spelling)}\fR" for spelling in option.spellings)
    label = rf"\fI{roff(option.label)}\fR" if option.label else ""
    return f"{spellings} {label}".strip() + ("..." if option.repeats and not spellings else "")


def entry(program: str, command: Command) -> Iterator[str]:
    options = [option for option in command.options if "--help" not in option.spellings]

    usage = [rf"\fB{roff(' '.join([program, *command.path]))}\fR"]
    usage += [term(option) for option in options if option.required]
    usage += [r"[\fIOPTION\fR...]"] if any(not option.required for option in options) else []
    for operand in command.operands:
        if operand.takes == "command":
            usage.append(rf"\fB\-\-\fR {term(operand)}")
        else:
            usage.append(term(operand) if operand.required else f"[{term(operand)}]")

    yield from (".TP 4", " ".join(usage), sentence(command.about))
    if command.footer:
        yield roff(command.footer)
    if not options and not command.operands:
        return

    yield ".RS 4"
    for option in command.operands + options:
        default = f" (default: {option.default})" if option.default else ""
        yield from (".TP 4", term(option), sentence(option.about + default))
    yield ".RE"


def reference(tipstaff: Command, daemon: Command) -> Iterator[str]:
    for command in tipstaff.walk():
        if not command.commands:
            yield from entry("tipstaff", command)
    yield from entry("tipstaffd", daemon)


def main(program: Path, daemon: Path, version: str, folder: Path) -> None:
    tipstaff = commands_of(program)
    parts: dict[str, Iterable[str]] = {
        "tipstaff.1": reference(tipstaff, commands_of(daemon)),
        "tipstaff.bash": completions.bash(tipstaff),
        "_tipstaff": completions.zsh(tipstaff),
        "tipstaff.fish": completions.fish(tipstaff),
    }
    for name, lines in parts.items():
        template = Path(__file__).with_name(f"{name}.in").read_text("utf-8")
        text = template.replace("@VERSION@", version).replace("@COMMANDS@", "\n".join(lines))
        (folder / name).write_text(text, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3], Path(sys.argv[4]))

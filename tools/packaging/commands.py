"""The commands and options of the built programs, as they describe themselves."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Takes = Literal["nothing", "text", "choice", "file", "folder", "command"]

TAKES_BY_LABEL: dict[str, Takes] = {
    "FILE": "file",
    "PATH": "file",
    "PATHS": "file",
    "DIR": "folder",
    "WORKSPACE": "folder",
    "COMMAND": "command",
}


@dataclass(frozen=True)
class Option:
    """An option, or an operand, which has no spellings."""

    spellings: tuple[str, ...]
    label: str
    about: str
    default: str
    required: bool
    repeats: bool

    @property
    def takes(self) -> Takes:
        if not self.label:
            return "nothing"
        return "choice" if "|" in self.label else TAKES_BY_LABEL.get(self.label, "text")

    @property
    def choices(self) -> list[str]:
        return self.label.split("|")


@dataclass(frozen=True)
class Command:
    # The words after the program's name.
    path: tuple[str, ...]
    about: str
    footer: str
    options: list[Option]
    operands: list[Option]
    commands: list["Command"]

    def walk(self) -> Iterator["Command"]:
        yield self
        for below in self.commands:
            yield from below.walk()


def label_of(facts: dict[str, Any]) -> str:
    """CLI11 writes a type as NAME, or as NAME:CHECK, where a set of choices is {a,b}."""
    if choices := re.search(r"\{(.*)\}", facts["type"]):
        return choices.group(1).replace(",", "|")
    name: str = facts["type"].split(":")[0]
    if facts["operand"] and name in ("", "TEXT"):
        name = facts["operand"].upper()
    return name


def read_option(facts: dict[str, Any]) -> Option:
    return Option(
        spellings=tuple(facts["spellings"]),
        label=label_of(facts),
        about=facts["about"],
        default=facts["default"],
        required=facts["required"],
        repeats=facts["repeats"],
    )


def read_command(program: Path, facts: dict[str, Any], path: tuple[str, ...]) -> Command:
    if facts["handsOver"]:
        side = describe(program.with_name(f"{program.name}-{facts['name']}"))
        facts = side | {"about": facts["about"]}

    options = [read_option(option) for option in facts["options"]]
    return Command(
        path=path,
        about=facts["about"],
        footer=facts["footer"],
        options=[option for option in options if option.spellings],
        operands=[option for option in options if not option.spellings],
        commands=[read_command(program, one, (*path, one["name"])) for one in facts["commands"]],
    )


def describe(program: Path) -> dict[str, Any]:
    said = subprocess.run([program, "--describe-commands"], stdout=subprocess.PIPE, check=True)
    facts: dict[str, Any] = json.loads(said.stdout)
    return facts


def commands_of(program: Path) -> Command:
    return read_command(program, describe(program), ())

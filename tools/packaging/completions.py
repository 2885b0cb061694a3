"""The generated part of each shell's completions. The rest is in the templates beside this file."""

import re
from collections.abc import Iterator
from shlex import quote

from commands import Command, Option


def bash_hint(option: Option) -> str:
    return quote(" ".join([option.takes, *(option.choices if option.takes == "choice" else [])]))


def bash(top: Command) -> Iterator[str]:
    for command in top.walk():
        names = [below.path[-1] for below in command.commands]
        spellings = [spelling for option in command.options for spelling in option.spellings]
        values = [
            f"[{spelling}]={bash_hint(option)}"
            for option in command.options
            for spelling in option.spellings
            if option.takes != "nothing"
        ]
        operands = [bash_hint(operand) for operand in command.operands]
        repeats = any(operand.repeats for operand in command.operands[-1:])

        yield f"    {quote(' '.join(command.path))})"
        yield f"      commands={quote(' '.join(names))} options={quote(' '.join(spellings))}"
        yield f"      values=({' '.join(values)})"
        yield f"      operands=({' '.join(operands)}) rest={operands[-1] if repeats else 'text'} ;;"


def zsh_value(option: Option) -> str:
    actions = {
        "choice": f"({' '.join(option.choices)})",
        "file": "_files",
        "folder": "_files -/",
        "command": "_normal",
        # Without the guard, an operand's hint keeps an option in its place from being completed.
        "text": " " if option.spellings else f'_guard "^-*" {option.label}',
    }
    return f"{option.label}:{actions[option.takes]}"


def zsh_arguments(command: Command) -> Iterator[str]:
    for option in command.options:
        about = re.sub(r"([][\\])", r"\\\1", option.about)
        for spelling in option.spellings:
            start = ("*" if option.repeats else "") + spelling
            if option.takes == "nothing":
                yield f"{start}[{about}]"
            else:
                joiner = "=" if spelling.startswith("--") else "+"
                yield f"{start}{joiner}[{about}]:{zsh_value(option)}"

    for operand in command.operands:
        start = "*:::" if operand.takes == "command" else "*:" if operand.repeats else ":"
        yield start + zsh_value(operand)


def zsh(top: Command) -> Iterator[str]:
    for command in top.walk():
        names = [f"{below.path[-1]}:{below.about}" for below in command.commands]
        yield f"    {quote(' '.join(command.path))})"
        yield f"      subcommands=({' '.join(map(quote, names))})"
        yield f"      arguments=({' '.join(map(quote, zsh_arguments(command)))}) ;;"


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"


def fish_value(option: Option) -> str:
    offers = {
        "choice": f" -a {fish_quote(' '.join(option.choices))}",
        "file": " -F",
        "folder": " -a '(__fish_complete_directories)'",
    }
    return offers.get(option.takes, "")


def fish(top: Command) -> Iterator[str]:
    for command in top.walk():
        test = "__tipstaff_at" if command.commands else "__tipstaff_in"
        start = f"complete -c tipstaff -n {fish_quote(' '.join([test, *command.path]))}"

        for below in command.commands:
            yield f"{start} -a {below.path[-1]} -d {fish_quote(below.about)}"
        for option in command.options:
            names = [
                f"-{'l' if n.startswith('--') else 's'} {n.lstrip('-')}" for n in option.spellings
            ]
            value = {"nothing": "", "file": " -r"}.get(option.takes, " -x") + fish_value(option)
            yield f"{start} {' '.join(names)}{value} -d {fish_quote(option.about)}"
        for offer in dict.fromkeys(filter(None, map(fish_value, command.operands))):
            yield start + offer

"""Reads the program's own --help, so that the manual page and the completions cannot drift from it."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass

OPTION = re.compile(r"^ {2}(?:(-\w), | {4})(--[\w-]+)(\[=\w+\]| [A-Z][^ ]*)?(?: +(.*))?$")
CONTINUATION = re.compile(r"^ {8,}\S")


@dataclass
class Option:
    short: str | None
    long: str
    value: str  # as the help shows it: " FILE", "[=HZ]" or nothing
    text: str

    @property
    def needs_value(self) -> bool:
        return self.value.startswith(" ")

    @property
    def takes_path(self) -> bool:
        return self.value.strip() in ("FILE", "DIR")

    @property
    def choices(self) -> list[str]:
        """The words of a text such as "text (default), json or md", or of "one of these: a, b"."""
        listed = re.sub(r" \([^)]*\)", "", self.text).rpartition(": ")[2]
        words = re.split(r", or |, | or ", listed)
        return words if len(words) > 1 and all(re.fullmatch(r"[a-z][\w-]*", word) for word in words) else []


@dataclass
class Command:
    name: str
    summary: str
    paragraphs: list[list[str | Option]]

    @property
    def options(self) -> list[Option]:
        return [line for paragraph in self.paragraphs for line in paragraph if isinstance(line, Option)]


def parse_paragraph(text: str) -> list[str | Option]:
    lines: list[str | Option] = []
    for line in text.splitlines():
        match = OPTION.match(line)
        if match:
            lines.append(Option(match[1], match[2], match[3] or "", match[4] or ""))
        elif lines and isinstance(lines[-1], Option) and CONTINUATION.match(line):
            lines[-1].text = f"{lines[-1].text} {line.strip()}".strip()
        else:
            lines.append(line)
    return lines


def ask(*command: str) -> str:
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def read_commands(program: str) -> list[Command]:
    listing = ask(program, "--help").partition("Commands:\n")[2].partition("\n\n")[0]
    commands = []
    for line in listing.splitlines():
        name, summary = line.split(maxsplit=1)
        paragraphs = ask(program, name, "--help").split("\n\n")
        commands.append(Command(name, summary, [parse_paragraph(text) for text in paragraphs]))
    return commands

"""Prints the manual page: manual_page.py PROGRAM TEMPLATE"""

from __future__ import annotations

import sys
from pathlib import Path

from help_text import Command, Option, ask, read_commands


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    text = "".join(letter if letter.isascii() else rf"\[u{ord(letter):04X}]" for letter in text)
    return rf"\&{text}" if text.startswith(".") else text


def format_option(option: Option) -> list[str]:
    names = ", ".join(rf"\fB{escape(name)}\fR" for name in (option.short, option.long) if name)
    return [".TP", rf"{names}\fI{escape(option.value)}\fR", escape(option.text)]


def format_paragraph(paragraph: list[str | Option]) -> list[str]:
    prose = [line for line in paragraph if isinstance(line, str)]
    if any(line.startswith((" ", "Usage:")) for line in prose) and len(prose) == len(paragraph):
        return [".PP", ".nf", *map(escape, prose), ".fi"]
    lines = [".PP"] if isinstance(paragraph[0], str) else []
    for line in paragraph:
        lines += format_option(line) if isinstance(line, Option) else [escape(line)]
    return lines


def format_command(command: Command) -> str:
    lines = [line for paragraph in command.paragraphs for line in format_paragraph(paragraph)]
    return "\n".join([f".SS {command.name}", *lines[1:]])


def main(program: str, template: str) -> None:
    page = Path(template).read_text(encoding="utf-8").replace("@VERSION@", ask(program, "--version").strip())
    sys.stdout.write(page.replace("@COMMANDS@", "\n".join(map(format_command, read_commands(program)))))


if __name__ == "__main__":
    main(*sys.argv[1:])

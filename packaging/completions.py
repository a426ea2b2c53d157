"""Prints a shell's completions: completions.py PROGRAM bash|zsh|fish"""

from __future__ import annotations

import re
import shlex
import sys

from help_text import Command, Option, read_commands

BASH = """\
_dlperf_tui() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=
    if ((COMP_CWORD == 1)); then
        words="%s --help --version"
    else
        case "${COMP_WORDS[1]} $previous $word" in
%s
        esac
    fi
    # With no match, the shell offers file names.
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o bashdefault -o default -F _dlperf_tui dlperf-tui
"""

ZSH = """\
#compdef dlperf-tui
local -a subcommands=(
%s
)
if ((CURRENT == 2)); then
    _describe command subcommands
    _files
    return
fi
shift words
((CURRENT--))
case $words[1] in
%s
*) _files ;;
esac
"""


def bash(commands: list[Command]) -> str:
    cases = []
    for command in commands:
        for option in command.options:
            if option.choices:
                cases.append(f'"{command.name} {option.long} "*) words="{" ".join(option.choices)}" ;;')
        names = " ".join(option.long for option in command.options)
        cases.append(f'"{command.name} "*" -"*) words="{names} --help" ;;')
    return BASH % (
        " ".join(command.name for command in commands),
        "\n".join(8 * " " + case for case in cases),
    )


def zsh_option(option: Option, name: str) -> str:
    text = re.sub(r"([][:\\])", r"\\\1", option.text)
    action = "_files" if option.takes_path else f"({' '.join(option.choices)})" if option.choices else " "
    return shlex.quote(f"*{name}[{text}]" + (f":value:{action}" if option.needs_value else ""))


def zsh(commands: list[Command]) -> str:
    cases = []
    for command in commands:
        specs = [
            zsh_option(option, name)
            for option in command.options
            for name in (option.short, option.long)
            if name
        ]
        operands = "'*::command:_normal'" if command.name == "run" else "'*:file:_files'"
        cases.append(
            " \\\n    ".join([f"{command.name}) _arguments -S", *specs, "'--help[show the help]'", operands])
            + " ;;"
        )
    return ZSH % (
        "\n".join("    " + shlex.quote(f"{command.name}:{command.summary}") for command in commands),
        "\n".join(cases),
    )


def fish(commands: list[Command]) -> str:
    lines = []
    for command in commands:
        lines.append(["-n", "__fish_use_subcommand", "-a", command.name, "-d", command.summary])
        condition = ["-n", f"__fish_seen_subcommand_from {command.name}"]
        for option in command.options:
            words = [*condition, "-l", option.long[2:], "-d", option.text]
            words += ["-s", option.short[1]] if option.short else []
            words += ["-r"] if option.takes_path else ["-x"] if option.needs_value else []
            lines.append(words + (["-a", " ".join(option.choices)] if option.choices else []))
    return "".join(f"complete -c dlperf-tui {shlex.join(words)}\n" for words in lines)


if __name__ == "__main__":
    sys.stdout.write({"bash": bash, "zsh": zsh, "fish": fish}[sys.argv[2]](read_commands(sys.argv[1])))

"""What a newcomer meets: --help and mistyped words."""

import re

import pytest
from support import ROOT, SYNTHETIC, dlperf, error_line, report


def commands():
    return re.findall(r"^  (\w+) ", dlperf("--help").stdout.partition("Examples:")[0], re.M)


def test_every_command_has_help_with_its_own_examples():
    assert {"run", "view", "import", "report", "doctor"} <= set(commands())
    for command in commands():
        text = dlperf(command, "--help").stdout
        assert text.startswith("Usage: dlperf-tui")
        assert f"dlperf-tui {command}" in text.partition("\nExamples:\n")[2]


def test_help_lists_every_option():
    for command in commands():
        source = (ROOT / f"src/cli/{command}.c").read_text()
        options = set(re.findall(r'\{"([\w-]+)", (?:no|required|optional)_argument', source)) - {"help"}
        assert options - set(re.findall(r"--([\w-]+)", dlperf(command, "--help").stdout)) == set()


def test_help_lists_every_section_of_a_report():
    listed = dlperf("report", "--help").stdout.partition("may be repeated:")[2].partition("--")[0]
    assert set(re.findall(r"\w+", listed)) == set(report(SYNTHETIC)) - {"schema"}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("rnu", "run"), ("reprot", "report"), ("Import", "import"), ("docter", "doctor"), ("viewer", "view")],
)
def test_a_mistyped_command_suggests_the_right_one(typed, meant):
    assert f"did you mean '{meant}'?" in error_line(typed, "./app", status=2)


@pytest.mark.parametrize("typed", ["xyzzy", "x" * 300, ""])
def test_a_word_near_no_command_gets_no_suggestion(typed):
    assert "did you mean" not in error_line(typed, status=2)


def test_a_mistyped_option_suggests_the_right_one():
    assert "did you mean --format?" in error_line("report", "--fromat=json", "x", status=2)
    assert "did you mean" not in error_line("report", "--xyzzy", "x", status=2)


def test_help_is_also_a_word():
    assert dlperf("help").stdout == dlperf("--help").stdout
    assert dlperf("help", "run").stdout == dlperf("run", "--help").stdout

"""The README and docs/ against the program: links, commands, examples and the lists of names."""

import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import ROOT, SYNTHETIC, dlperf, report

DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", *DOCS]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
OPTIONS_OF_OTHER_TOOLS = {
    "--cap-add",
    "--cuda-graph-trace",
    "--cuda-memory-usage",
    "--exportLayerInfo",
    "--exportProfile",
    "--exportTimes",
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCE.sub("", page.read_text())


def blocks(page, language):
    return [code for kind, code in FENCE.findall(page.read_text()) if kind == language]


def spans(page):
    return re.findall(r"`([^`]+)`", prose(page))


def command_lines(page):
    lines = [line for code in blocks(page, "sh") for line in code.replace("\\\n", " ").splitlines()]
    return [shlex.split(line, comments=True) for line in lines]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def source_text(*folders):
    files = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    return "\n".join(path.read_text() for path in files if path.suffix in (".c", ".h", ".py", ".yaml", ".in"))


@pytest.fixture(scope="module")
def options():
    """For each command, whether each of its options takes a value."""
    names = re.findall(r"^  (\w+) ", dlperf("--help").stdout.partition("Examples:")[0], re.M)
    known = {name: {"--help": False} for name in names}
    for name in names:
        listed = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)( [A-Z])?", dlperf(name, "--help").stdout, re.M)
        known[name] |= {word: bool(value) for short, long, value in listed for word in (short, long) if word}
    return known


def own_options(words, known):
    """The options among a command's words, up to where the workload's begin."""
    command, *rest = words
    remaining = iter(rest)
    for word in remaining:
        if word == "--" or (command == "run" and not word.startswith("-")):
            return
        if re.match(r"--?\w", word):
            yield word.partition("=")[0]
            if known.get(word):
                next(remaining, None)


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", prose(ROOT / "README.md"), re.M)
    assert sorted(listed) == [page.name for page in DOCS]


def test_pages_that_the_code_names_exist():
    text = source_text("collectors", "examples", "include", "packaging", "schemas", "src", "tests", "ui")
    named = set(re.findall(r"docs/(\w+\.md)", text))
    assert named
    assert named <= {page.name for page in DOCS}


def test_commands_and_their_options_exist(options):
    seen = set()
    for page in PAGES:
        for words in command_lines(page) + [span.split() for span in spans(page)]:
            if "dlperf-tui" in words[:-1]:
                words = words[words.index("dlperf-tui") + 1 :]
                if not re.fullmatch("[a-z]+", words[0]):
                    words = ["view", *words]
            elif not words or words[0] not in options:
                continue
            assert words[0] in options, (page.name, words)
            assert set(own_options(words, options[words[0]])) <= set(options[words[0]]), (page.name, words)
            seen.add(words[0])
    assert seen == set(options)


def test_options_named_alone_exist(options):
    named = {match[0] for page in PAGES for span in spans(page) if (match := re.match(r"--\w[\w-]*", span))}
    assert named - {word for known in options.values() for word in known} == OPTIONS_OF_OTHER_TOOLS


def test_sections_that_are_asked_for_exist():
    named = {name for page in PAGES for name in re.findall(r"--section ([a-z_]+)", page.read_text())}
    assert named
    assert named <= set(report(SYNTHETIC))


def test_every_section_and_field_of_a_report_is_described():
    described = {span.removesuffix("[]") for span in spans(ROOT / "docs/reports.md")}
    for section, value in report(SYNTHETIC).items():
        rows = value if isinstance(value, list) else [value]
        assert {section, *(field for row in rows if isinstance(row, dict) for field in row)} <= described


def test_the_sql_examples_give_rows_and_every_column_is_described():
    page = ROOT / "docs/sql.md"
    queries = [words[2] for words in command_lines(page) if words[0] == "sqlite3"]
    assert queries
    dlperf("import", "-o", "app.dlperf", SYNTHETIC)
    with closing(sqlite3.connect("app.dlperf")) as database:
        for query in queries:
            assert database.execute(query).fetchall(), query
        for view in ("events", "kernels", "layers"):
            columns = {column[0] for column in database.execute(f"SELECT * FROM {view}").description}
            assert columns <= set(spans(page))


def test_the_example_of_rules_is_accepted():
    (rules,) = blocks(ROOT / "docs/annotating.md", "yaml")
    Path("rules.yaml").write_text(rules)
    findings = report(SYNTHETIC, "--rules", "rules.yaml")["findings"]
    assert len(findings) >= len(report(SYNTHETIC)["findings"]) > 0


def test_the_anomalies_are_those_of_the_code():
    tables = prose(ROOT / "docs/troubleshooting.md").partition("## Anomalies")[2]
    listed = {kind for cell in re.findall(r"^\| (`.*?`) \|", tables, re.M) for kind in cell.split("`")[1::2]}
    code = source_text("src", "collectors")
    raised = set(re.findall(r'(?:trace_anomaly\([^,"]*,|spool\.note\()\s*"([a-z-]+)"', code))
    assert raised
    assert raised <= listed
    assert {kind for kind in listed if f'"{kind}"' not in code} == set()

"""The four formats, and narrowing."""

import csv
import io

import pytest
from kineto import US, Trace
from support import SYNTHETIC, by_name, dlperf, error_line, report

STATISTICS = "name calls total_ns min_ns median_ns max_ns"
PROMISED_FIELDS = {
    "anomalies": "kind count message",
    "devices": "id ordinal uuid host ranks name span_ns compute_ns communication_ns copy_ns memset_ns "
    "idle_ns window_ns utilization kernels copies peak_memory_bytes",
    "kernels": STATISTICS,
    "api_calls": STATISTICS,
    "ranges": STATISTICS,
    "loops": "name source depth iterations warmup median_ns gpu_median_ns total_ns",
    "networks": "name calls total_ns median_ns efficiency latency_ns queued_ns cpu_ns gpu_span_ns main",
    "op_types": "type category gpu_ns cpu_ns",
    "layers": "name type category network source calls gpu_ns cpu_ns",
    "findings": "rule at_stake_ns start_ns end_ns message advice",
    "hotspots": "function file self_samples total_samples",
}
HOSTILE = '=cmd|"a,b"\x1b[2J\u202e<b>*\n'


def table(*arguments):
    return list(csv.DictReader(io.StringIO(dlperf("report", "--format", "csv", *arguments).stdout)))


@pytest.mark.parametrize("section", PROMISED_FIELDS)
def test_promised_fields_are_there(section):
    header = (
        dlperf("report", "--format", "csv", "--section", section, SYNTHETIC).stdout.splitlines()[0].split(",")
    )
    assert set(PROMISED_FIELDS[section].split()) <= set(header)
    assert all(list(row) == header for row in report(SYNTHETIC)[section])


def test_json_is_whole_and_sorted():
    trace = Trace()
    for index in range(40):
        trace.launch(index, f"k{index}", 100 * index, 101 * index + 1)
    document = report(trace.save())
    assert document["schema"] == 1
    assert {"source": "kineto", "command": None, "processes": 1, "exit_status": None}.items() <= document[
        "profile"
    ].items()
    for section in ("kernels", "layers"):
        assert [row["name"] for row in document[section]] == [f"k{index}" for index in reversed(range(40))]
    assert "25 more with --section kernels" in dlperf("report", "trace.json").stdout
    assert len(dlperf("report", "--section", "kernels", "trace.json").stdout.splitlines()) == 42


def test_csv_is_one_table_with_the_figures_of_json():
    rows = [row for row in table(SYNTHETIC) if row["section"] == "layers"]
    assert [(row["name"], int(row["gpu_ns"])) for row in rows] == [
        (row["name"], row["gpu_ns"]) for row in report(SYNTHETIC)["layers"]
    ]
    assert all(None not in row and None not in row.values() for row in table(SYNTHETIC))


@pytest.mark.parametrize(("locale", "bar", "unit"), [("C.UTF-8", "█", "µs"), ("C", "#", "us")])
def test_text_has_bars_in_any_locale(locale, bar, unit):
    text = dlperf("report", SYNTHETIC, env={"LC_ALL": locale}).stdout
    assert bar * 8 in next(line for line in text.splitlines() if line.startswith("  TransposedConv2D"))
    assert unit in text
    assert text.isascii() == (locale == "C")


def test_markdown_tables_are_rectangular():
    text = dlperf("report", "--format", "md", "--section", "op_types", SYNTHETIC).stdout
    heading, _, *rows = text.splitlines()
    assert heading == "## Runtime by operation type"
    assert rows[2].startswith("| TransposedConv2D | convolution | 1.77 ms |")
    assert {row.count("|") for row in rows} == {5}


def test_names_from_a_trace_stay_text():
    path = Trace().launch(0, HOSTILE, 2, 3).save()
    assert report(path)["kernels"][0]["name"] == HOSTILE
    assert table("--section", "kernels", path)[0]["name"] == '\'=cmd|"a,b"[2J<b>* '
    assert r'=cmd\|"a,b"\[2J\<b\>\*' in dlperf("report", "--format", "md", path).stdout
    for name in ("text", "json", "csv", "md"):
        assert not {"\x1b", "\u202e"} & set(dlperf("report", "--format", name, path).stdout)


def test_invalid_utf8_is_replaced():
    path = Trace().range("aXb", 0, 1).save()
    path.write_bytes(path.read_bytes().replace(b"aXb", b"a\xffb"))
    assert report(path)["ranges"][0]["name"] == "a\ufffdb"


def test_narrowing_to_a_network_and_an_iteration():
    whole = report(SYNTHETIC, "--predict", "decoder_predict")
    assert {row["network"] for row in whole["layers"]} == {"decoder_predict"}
    assert whole["devices"][0]["copies"] == 0
    assert whole["networks"] == report(SYNTHETIC)["networks"]
    one = report(SYNTHETIC, "--iteration", 3)
    assert (one["networks"][0]["calls"], one["loops"][0]["iterations"], one["devices"][0]["copies"]) == (
        1,
        1,
        2,
    )
    both = report(SYNTHETIC, "--iteration", 3, "--predict", "decoder_predict")
    assert (both["devices"][0]["copies"], by_name(both["layers"])["tconv1"]["gpu_ns"]) == (0, 100 * US)


@pytest.mark.parametrize(
    ("option", "value", "advice"),
    [
        ("--predict", "nope", "it has decoder_predict"),
        ("--iteration", 7, "from 1 to 6"),
        ("--device", 1, "from 0 to 0"),
        ("--rank", 3, "no rank 3"),
    ],
)
def test_narrowing_to_what_is_not_there(option, value, advice):
    assert advice in error_line("report", option, value, SYNTHETIC)


def test_text_is_aligned_left_even_if_the_first_row_has_none():
    assert report(SYNTHETIC)["checks"][0]["reason"] is None
    lines = dlperf("report", "--section", "checks", SYNTHETIC).stdout.splitlines()
    heading, row = (next(line for line in lines if word in line) for word in ("Reason", "under pageable"))
    assert heading.index("Reason") == row.index("under pageable")
    assert "|---|---|---|" in dlperf("report", "--format", "md", "--section", "checks", SYNTHETIC).stdout

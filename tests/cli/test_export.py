"""Exporting to Chrome's format, and text from a trace staying text."""

import json
import subprocess
from itertools import combinations
from pathlib import Path

import pytest
from kineto import US, Trace
from recording import DOUBLES, PROFILE, needs_collector, record
from support import PROGRAM, SYNTHETIC, dlperf, error_line, report


def exported_events(path):
    return json.loads(dlperf("export", "--format", "chrome", path).stdout)["traceEvents"]


def assert_round_trip(path):
    dlperf("export", "-o", "exported.json", path)
    before, after = report(path), report("exported.json")
    assert before["layers"]
    assert (after["profile"], after["devices"]) == (before["profile"], before["devices"])
    for section in ("layers", "op_types", "networks", "loops", "kernels", "ranges", "anomalies"):
        assert sorted(map(str, after[section])) == sorted(map(str, before[section])), section


def test_export_then_import_keeps_the_figures():
    assert_round_trip(SYNTHETIC)


def test_ranks_with_the_same_pid_ids_and_ordinal_stay_apart():
    for rank in (0, 1):
        trace = Trace(distributedInfo={"rank": rank}, baseTimeNanoseconds=1712195495519689047)
        trace.range(f"layer:A:on{rank}", 0, 5, tid="main").launch(1, "k", 10, 20 + rank, tid="main")
        trace.events.append({"ph": "b", "name": "layer:B:async", "ts": 0, "pid": 1, "tid": "main", "id": 1})
        trace.save(f"{rank}.json")
    dlperf("import", "-o", "job.dlperf", "0.json", "1.json")
    assert_round_trip("job.dlperf")
    assert [row["compute_ns"] for row in report("exported.json")["devices"]] == [10 * US, 11 * US]


@needs_collector
def test_a_recording_keeps_the_layers_of_its_graphs():
    record(DOUBLES / "graph-workload", "in-predict-calls")
    assert_round_trip(PROFILE)


@pytest.mark.parametrize(
    "name",
    [
        "kineto/vit-infer-h100.json.gz",
        "kineto/deepseek-r1-decode-b300.json.gz",
        "nsys/saxpy-mpi-a100-2022.sqlite",
    ],
)
def test_real_traces_survive(corpus, name):
    assert_round_trip(corpus / name)


def test_each_operation_has_a_flow_from_its_launch():
    trace = Trace().call("cudaGraphLaunch", 0, 2).gpu("a", 5, 9).gpu("b", 7, 12).launch(3, "c", 12, 13)
    events = exported_events(trace.gpu("no launch", 20, 21, correlation=99).save())
    names = {(row["pid"], row["tid"], row["ts"]): row["name"] for row in events if row["ph"] == "X"}
    flows = {}
    for row in events:
        if row["ph"] in "sf":
            flows.setdefault(row["id"], {})[row["ph"]] = names[row["pid"], row["tid"], row["ts"]]
    assert sorted((flow["s"], flow["f"]) for flow in flows.values()) == [
        ("cudaGraphLaunch", "a"),
        ("cudaGraphLaunch", "b"),
        ("cudaLaunchKernel", "c"),
    ]


def test_events_on_one_row_always_nest():
    """Perfetto drops those that do not."""
    trace = Trace()
    for start, end in [(0, 10), (2, 4), (5, 15), (6, 20), (16, 18)]:
        trace.range("r", start, end).launch(start, "k", start + 30, end + 30)
    slices = [row for row in exported_events(trace.save()) if row["ph"] == "X"]
    assert len(slices) == 15
    for a, b in combinations(sorted(slices, key=lambda row: (row["ts"], -row["dur"])), 2):
        assert a["tid"] != b["tid"] or not b["ts"] < a["ts"] + a["dur"] < b["ts"] + b["dur"]


def test_an_empty_profile_is_valid_json():
    assert exported_events(Trace().save()) == []


def test_names_stay_text():
    name = '"}, {"ph": "X\\\n\x1b[2J\u202e'
    path = Trace().range(name, 0, 1).save()
    assert [row["name"] for row in exported_events(path) if row["ph"] == "X"] == [name]
    assert not {"\x1b", "\u202e"} & set(dlperf("export", path).stdout)


def test_addresses_and_formulas_stay_text():
    trace = Trace()
    for index, name in enumerate(["https://a.example www.b.example", "a;=1", "\t=1", "@x", "+1", "-1"]):
        trace.range(name, 10 * index, 10 * index + 9 - index)
    path = trace.save()
    assert (
        r"https:\//a.example www\.b.example"
        in dlperf("report", "--format=md", "--section=ranges", path).stdout
    )
    lines = dlperf("report", "--format=csv", "--section=ranges", path).stdout.splitlines()
    assert [line.split(",")[0] for line in lines[2:]] == ['"a;=1"', "' =1", "'@x", "'+1", "'-1"]


def test_a_failed_export_harms_no_file():
    path = Trace().range("a", 0, 1).save()
    Path("kept.json").write_text("mine")
    assert "would replace an input" in error_line("export", "-o", path, path)
    assert "No such file" in error_line("export", "-o", "kept.json", "missing.json")
    assert "cannot write" in error_line("export", "-o", "missing/out.json", path)
    assert "only one of chrome" in error_line("export", "--format", "svg", path, status=2)
    assert Path("kept.json").read_text() == "mine"
    assert report(path)["profile"]["events"] == 1
    with open("/dev/full", "w") as full:
        result = subprocess.run([PROGRAM, "export", path], stdout=full, stderr=subprocess.PIPE, check=False)
    assert (result.returncode, b"No space left" in result.stderr) == (1, True)


def test_trtexec_layers_are_exported_only_beside_timestamps(corpus):
    stem = corpus / "trtexec/resnet-tf-fp32-rtx3090"
    assert "no timestamps" in error_line("export", f"{stem}.profile.json")
    dlperf("import", "-o", "all.dlperf", *(f"{stem}.{part}.json" for part in ("profile", "graph", "timing")))
    assert_round_trip("all.dlperf")

"""trtexec's profile, layer info and timing files."""

import gzip
import json
from pathlib import Path

import pytest
from support import SYNTHETIC, anomalies, by_name, dlperf, error_line, play, report, sql

DLA, MYELIN = "{ForeignNode[Conv_5...Relu_9]}", "{ForeignNode[MatMul_11...Add_12]}"
TIMES = {"Conv_0 + Relu_1": "1.000001", "x to nvm": "0", DLA: "6", MYELIN: "2.5e-05"}
TOTALS = {DLA: 6000000, "Conv_0 + Relu_1": 1000001, MYELIN: 25, "x to nvm": 0}
PROFILE = (
    '[\n  { "count" : 4 }\n'
    + "".join(f', {{ "name" : "{n}", "timeMs" : {ms}, "percentage" : 25 }}\n' for n, ms in TIMES.items())
    + "]\n"
)


def layer(name, kind, source, result):
    return {
        "Name": name,
        "LayerType": kind,
        "Inputs": [{"Dimensions": [2, 3, 8, 8], "Format/Datatype": source}, {"Dimensions": [5]}],
        "Outputs": [{"Dimensions": [2, 16], "Format/Datatype": result}],
    }


def inference(start):
    times = {"Enq": (0, 0.1), "H2d": (0.05, 0.25), "Compute": (0.25, 2), "D2h": (2, 2)}
    row = {
        f"{edge}{part}Ms": start + span[edge == "end"]
        for part, span in times.items()
        for edge in ("start", "end")
    }
    return row | {"computeMs": 1.75001}


@pytest.fixture(autouse=True)
def files(private_folders):
    layers = [
        layer(
            "Conv_0 + Relu_1", "CaskConvolution", "Channel major FP16 format where channel % 8 == 0", "Half"
        ),
        layer("x to nvm", "Reformat", "Row major linear FP32", "Thirty-two wide channel vectorized Int8"),
        layer(DLA, "DLA", "Int8", "Int8"),
        layer(MYELIN, "Myelin", "BFloat16", "BFloat16"),
    ]
    Path("profile").write_text(PROFILE)
    Path("graph").write_text(json.dumps({"Layers": layers, "Bindings": ["x", "y"]}))
    Path("timing").write_text(json.dumps([inference(start) for start in (100, 102, 104)]))


def imported(*names):
    dlperf("import", "-o", "engine.dlperf", *names)
    return "engine.dlperf"


def totals(document):
    return {row["name"]: row["gpu_ns"] for row in document["layers"]}


def test_a_profile_invents_no_times():
    document = report("profile")
    assert list(totals(document).items()) == list(TOTALS.items())
    assert {(row["calls"], row["cpu_ns"], row["source"]) for row in document["layers"]} == {
        (4, None, "engine")
    }
    assert [row["name"] for row in document["layers"] if row["dla"]] == [DLA]
    assert by_name(document["layers"])["Conv_0 + Relu_1"]["category"] == "convolution"
    assert (document["profile"]["duration_ns"], document["profile"]["events"]) == (None, 0)
    assert document["devices"] == document["anomalies"] == []
    assert "no timestamps" in dlperf("report", "profile").stdout
    assert "1.75 ms an inference, over 4 inferences" in play("profile")
    assert "no timestamps, so there is no timeline" in play("profile", "1")


@pytest.mark.parametrize("names", [("profile", "graph"), ("graph", "timing", "profile")])
def test_layer_info_joins_by_name(names):
    path = imported(*names)
    document = report(path)
    assert totals(document) == TOTALS
    assert [(row["type"], row["precision"], row["dla"]) for row in document["layers"]] == [
        ("DLA", "INT8", True),
        ("CaskConvolution", "FP16", False),
        ("Myelin", "BF16", False),
        ("Reformat", "FP32 to INT8", False),
    ]
    assert {(row["shape"], row["output_shape"]) for row in document["layers"]} == {
        ("[2,3,8,8] [5]", "[2,16]")
    }
    assert dict(sql(path, "SELECT name, gpu_ns FROM layers WHERE cpu_ns IS NULL")) == TOTALS
    screen = play(path)
    assert all(words in screen for words in ("1 layer, 86% of the layer time", "INT8 86%", "[2,3,8,8] [5]"))
    assert "ran on DLA" in play(path, "Enter")
    assert "precision FP16" in play(path, "↓ Enter")
    play(path, "random=300")


def test_layer_info_alone_has_unknown_times():
    assert set(totals(report("graph")).values()) == {None}
    assert "0 ns" not in play("graph")
    Path("names").write_text('{"Layers": ["Conv_0 + Relu_1"\n,"other"\n],\n"Bindings": ["x"\n]}\n')
    document = report(imported("profile", "names"))
    assert totals(document) == TOTALS
    assert anomalies(document) == {"undescribed-layer": 3}


def test_timing_is_a_timeline():
    document = report("timing")
    (device,), (network,) = document["devices"], document["networks"]
    assert (device["kernels"], device["copies"], device["compute_ns"]) == (3, 3, 3 * 1750010)
    assert (network["calls"], network["cpu_ns"], network["latency_ns"]) == (3, 100000, 2000010)
    assert document["anomalies"] == []


def test_rounded_times_neither_overlap_nor_lose_their_call():
    rows = [
        {"startEnqMs": at, "endEnqMs": at, "startComputeMs": at, "endComputeMs": at + 1, "computeMs": 1.02}
        for at in (20000, 20001)
    ]
    Path("late").write_text(json.dumps(rows))
    document = report("late")
    assert document["devices"][0]["compute_ns"] == document["networks"][0]["gpu_compute_ns"] == 2040000


def test_a_cut_file_keeps_its_whole_rows():
    Path("cut").write_bytes(gzip.compress(PROFILE[: PROFILE.index(DLA)].encode()))
    document = report("cut")
    assert totals(document) == {"Conv_0 + Relu_1": 1000001, "x to nvm": 0}
    assert (document["profile"]["complete"], anomalies(document)) == (False, {"truncated": 1})
    Path("cut").write_text(PROFILE[:30])
    assert "cut short" in error_line("report", "cut")


def test_bad_rows_are_counted():
    Path("bad").write_text(PROFILE.replace('"timeMs" : 6', '"timeMs" : -6'))
    document = report("bad")
    assert (len(document["layers"]), anomalies(document)) == (3, {"malformed-event": 1})
    Path("bad").write_text('[\n  { "count" : 0 }\n]\n')
    assert "--separateProfileRun" in error_line("report", "bad")


def test_what_cannot_be_joined():
    Path("second").write_text(PROFILE)
    assert "dlperf-tui diff" in error_line("import", "profile", "graph", "second")
    document = report(imported("profile", SYNTHETIC))
    assert anomalies(document)["unplaced-layers"] == 4
    assert totals(document) == totals(report(SYNTHETIC))


@pytest.mark.parametrize("name", [b'say "hi"', b"C:\\model", b"two\nlines", b"caf\xe9"])
def test_a_name_that_was_not_escaped_keeps_its_layer(name):
    Path("bad").write_bytes(
        b'[{"count": 1},, {"name": "%s", "timeMs": 2}, {"name": "b", "timeMs": 1, "percentage": -nan},]'
        % name
    )
    document = report("bad")
    assert totals(document) == {name.decode(errors="replace"): 2000000, "b": 1000000}
    assert anomalies(document) == {"repaired-text": 1, "loose-json": 3}

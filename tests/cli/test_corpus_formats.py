"""Real Nsight Systems and trtexec files, in the folder that DLPERF_CORPUS names."""

import json
from decimal import Decimal

import pytest
from support import by_name, dlperf, play, report


def test_a_call_with_a_backtrace_counts_once(corpus):
    calls = by_name(report(corpus / "nsys/saxpy-mpi-a100-2022.sqlite")["api_calls"])
    assert (calls["cudaLaunchKernel"]["calls"], calls["cudaMemcpy"]["calls"]) == (5, 15)


@pytest.mark.parametrize("folder", ["nsys", "trtexec"])
def test_every_file_opens(corpus, folder):
    paths = sorted((corpus / folder).iterdir())
    assert paths
    for path in paths:
        assert "Runtime by" in play(path, "2"), path
        play(path, "random=100")


def test_trtexec_layers(corpus):
    stem = corpus / "trtexec/resnet-fp16-a100"
    dlperf("import", "-o", "engine.dlperf", f"{stem}.profile.json", f"{stem}.graph.json")
    layers = report("engine.dlperf")["layers"]
    assert (len(layers), sum(row["gpu_ns"] for row in layers)) == (36, 1016832)
    with open(f"{stem}.profile.json") as file:
        rows = json.load(file, parse_float=Decimal)[1:]
    assert {row["name"]: row["gpu_ns"] for row in layers} == {
        row["name"]: row["timeMs"] * 10**6 for row in rows
    }
    first = by_name(layers)["Conv_0 + Relu_1"]
    assert (first["type"], first["precision"], first["shape"]) == (
        "CaskConvolution",
        "FP16",
        "[32,3,224,224]",
    )

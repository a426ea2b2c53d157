"""Traces from real GPUs, in the folder that DLPERF_CORPUS names."""

from pathlib import Path

import pytest
from support import by_name, dlperf, expected_accounts, play, report


def trace(corpus, name):
    (path,) = (corpus / "kineto").glob(f"{name}.json*")
    return path


@pytest.mark.parametrize("folder", ["kineto", "nsys"])
def test_accounts_match_to_the_nanosecond(corpus, folder):
    files = {name: own for name, own in expected_accounts(corpus).items() if name.startswith(f"{folder}/")}
    assert files
    for name, accounts in files.items():
        document = report(corpus / name)
        devices = by_name(document["devices"], "ordinal")
        for ordinal, account in accounts.items():
            assert {key: devices[ordinal][key] for key in account} == account, name
        in_layers = sum(layer["gpu_ns"] for layer in document["layers"])
        assert in_layers >= sum(row["total_ns"] for row in document["kernels"]), name


def test_vit(corpus):
    path = trace(corpus, "vit-infer-h100")
    document = report(path)
    (network,) = document["networks"]
    assert (network["name"], network["calls"], round(network["efficiency"], 4)) == ("ViTModel", 1, 0.1615)
    assert [(row["type"], row["gpu_ns"]) for row in document["op_types"] if row["gpu_ns"]] == [
        ("Linear", 735037),
        ("Conv2d", 129600),
        ("ViTSdpaSelfAttention", 122848),
        ("LayerNorm", 111201),
        ("GELUActivation", 60542),
        ("ViTOutput", 26976),
        ("ViTLayer", 26560),
        ("ViTEmbeddings", 11041),
        ("Tanh", 1505),
    ]
    assert "7.74 ms of 7.89 ms" in play(path, "Enter")
    dlperf("import", "-o", "vit.dlperf", path)
    assert b"EXAMPLE_TOKEN" not in Path("vit.dlperf").read_bytes()


@pytest.mark.parametrize(
    ("name", "names", "calls", "total_us"),
    [("resnet50-train-v100-2021", 67, 8772, 591532), ("resnet50-train-workers4-v100-2021", 62, 8868, 594868)],
)
def test_resnet_kernel_totals(corpus, name, names, calls, total_us):
    document = report(trace(corpus, name))
    kernels = document["kernels"]
    assert (len(kernels), sum(row["calls"] for row in kernels)) == (names, calls)
    assert sum(row["total_ns"] for row in kernels) == total_us * 1000
    assert document["loops"][0]["iterations"] == 6


def test_a_queue_is_not_network_time(corpus):
    (network,) = report(trace(corpus, "ddp-ns-resolution-v100"))["networks"]
    assert round(network["latency_ns"] / 1e6) == 120
    assert network["queued_ns"] > 80e6
    assert 30e6 <= network["median_ns"] < 40e6


def test_a_graph_launch_is_the_main_network(corpus):
    path = trace(corpus, "deepseek-r1-decode-b300")
    (network,) = (row for row in report(path)["networks"] if row["main"])
    assert network["name"] == "cudaGraphLaunch"
    assert 0.9 < network["efficiency"] <= 1
    assert "◆ cudaGraphLaunch  predict function" in play(path)


def test_one_kernel_is_not_full_utilization(corpus):
    assert report(trace(corpus, "triton-a100"))["devices"][0]["utilization"] < 0.01
    assert "GPU utilization <1%" in play(trace(corpus, "triton-a100"))


def test_every_trace_shows_its_gpu_and_a_dashboard_at_80x24(corpus):
    paths = sorted((corpus / "kineto").iterdir())
    assert paths
    for path in paths:
        document = report(path)
        assert ("Stream " in play(path)) == bool(document["devices"]), path
        dashboard = play(path, "Enter")
        assert "Operation details" in dashboard, path
        named = any(layer["source"] == "module" for layer in document["layers"])
        assert named or "For layer names" in dashboard, path
        play(path, "random=300")

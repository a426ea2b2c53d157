"""diff on hand-written traces, whose times are microseconds, and on real ones."""

import csv
import json
import re
from pathlib import Path

import pytest
from kineto import US, Trace
from recording import needs_collector
from support import by_name, dlperf, error_line

STEADY = [1000, 1010, 990, 1005, 995] * 2
LAYERS = {"Linear_0": ("gemm", 300), "ReLU_0": ("relu", 50)}


def training(name, times=STEADY, layers=LAYERS, scale=1, step="ProfilerStep#{}"):
    """Each iteration calls a network whose layers launch one kernel each. Slow ones have slow kernels."""
    trace, now, gpu_free = Trace(), 0, 0
    for number, time in enumerate(times):
        end = now + round(time * scale)
        trace.range(step.format(number), now, end).module("Net_0", now + 1, now + 50)
        for index, (layer, (kernel, length)) in enumerate(layers.items()):
            at = now + 2 + 5 * index
            start = max(gpu_free, at + 2)
            gpu_free = start + length * max(round(time / 1000), 1)
            trace.module(layer, at, at + 4).launch(at + 1, kernel, start, gpu_free)
        now = end
    Path(name).parent.mkdir(exist_ok=True)
    return trace.save(name)


def diff(*arguments, status=0):
    return json.loads(dlperf("diff", "--format", "json", *arguments, status=status).stdout)


def changes(document, section):
    return [(row["name"], row["change_ns"] // US, row["presence"]) for row in document[section]]


def test_runs_of_different_lengths_are_compared_per_iteration_without_warm_up():
    document = diff(training("a.json"), training("b.json", [9000, *STEADY * 3]))
    assert (document["verdict"], document["per"], document["change"]) == (
        "not distinguishable",
        "iteration",
        0,
    )
    assert [(document[side]["samples"], document[side]["left_out"]) for side in ("before", "after")] == [
        (10, 0),
        (30, 1),
    ]
    gemm = by_name(document["kernels"])["gemm"]
    assert (gemm["before_ns"], gemm["after_ns"], gemm["after_calls"]) == (300 * US, 300 * US, 1)
    assert (gemm["after_total_calls"], gemm["after_total_ns"]) == (31, 39 * 300 * US)


@pytest.mark.parametrize("between", [False, True], ids=["stored totals", "other work between iterations"])
def test_a_long_run_leaves_out_what_a_short_one_does(between):
    trace = Trace().launch(0, "upload", 2, 9)
    for number in range(10002):
        at = 100 * number + 100 * (number > 0) + 10
        trace.range(f"ProfilerStep#{number}", at, at + (80 if number else 180))
        trace.launch(at + 1, "gemm", at + 3, at + (33 if number else 170))
        if between and number == 5000:
            trace.launch(at + 85, "gemm", at + 87, at + 99)
    path = trace.save()
    kernels = by_name(diff(path, path)["kernels"])
    assert (kernels["gemm"]["after_ns"], kernels["gemm"]["after_calls"]) == (30 * US, 1)
    assert (kernels["upload"]["after_calls"], kernels["upload"]["after_total_calls"]) == (0, 1)


def test_a_long_run_leaves_out_cpu_time_between_iterations():
    trace = Trace()
    for number in range(10002):
        at = 100 * number
        trace.range(f"ProfilerStep#{number}", at, at + 80).range("layer:Conv:c", at + 1, at + 31)
        trace.range("layer:Conv:c", at + 85, at + 95)
    path = trace.save()
    layer = by_name(diff(path, path)["layers"])["c"]
    assert (layer["after_ns"], layer["after_calls"]) == (30 * US, 1)


def test_rows_are_ranked_with_what_appeared_and_vanished():
    layers = {"Linear_0": ("gemm", 400), "GELU_0": ("gelu", 10)}
    document = diff(training("a.json"), training("b.json", layers=layers, scale=1.2))
    assert (document["verdict"], document["compared_by"]) == ("slower", "type")
    assert document["change_low"] < document["change"] == pytest.approx(0.2)
    assert changes(document, "op_types") == [
        ("Linear", 100, None),
        ("ReLU", -50, "vanished"),
        ("GELU", 10, "appeared"),
    ]
    assert [row["share"] for row in document["kernels"]] == [100 / 160, 50 / 160, 10 / 160]
    assert changes(document, "categories") == [("matmul", 100, None), ("activation", -40, None)]
    account = by_name(document["account"])
    assert (account["compute"]["change_ns"], account["idle"]["change_ns"]) == (60 * US, 140 * US)


def test_a_change_that_another_part_hides_is_said():
    after = training("b.json", layers=LAYERS | {"Linear_0": ("gemm", 600)}, scale=1.1)
    text = dlperf("diff", training("a.json"), after).stdout
    assert "mostly in compute time (+300 µs), offset by idle (-200 µs)" in text


def test_counters_in_names_are_ignored_but_tile_sizes_are_not():
    before = {"Linear_0": ("triton_fused_add_3", 100), "Linear_1": ("gemm<128>", 20), "Tanh_0": ("k_1", 5)}
    after = {"Linear_7": ("triton_fused_add_12", 130), "Linear_1": ("gemm<256>", 10), "Tanh_0": ("k_1", 5)}
    document = diff(training("a.json", layers=before), training("b.json", layers=after))
    assert changes(document, "layers") == [
        ("Linear_#", 30, None),
        ("Linear_1", -10, None),
        ("Tanh_0", 0, None),
    ]
    assert changes(document, "kernels") == [
        ("triton_fused_add_#", 30, None),
        ("gemm<128>", -20, "vanished"),
        ("gemm<256>", 10, "appeared"),
        ("k_1", 0, None),
    ]


def test_categories_are_compared_where_types_were_renamed():
    document = diff(training("a.json"), training("b.json", layers={"FusedMatMul_0": ("fused", 320)}))
    assert document["compared_by"] == "category"
    assert ("matmul", 20, None) in changes(document, "categories")


@pytest.mark.parametrize(
    ("times", "scale", "status"),
    [(STEADY, 1.1, 3), (STEADY, 1.04, 0), (STEADY, 0.8, 0), ([600, 1400] * 3, 1.1, 0)],
    ids=["real and large", "real but small", "faster", "large but noisy"],
)
def test_the_gate(times, scale, status):
    document = diff(
        "--fail-over", 5, training("a.json"), training("b.json", times, scale=scale), status=status
    )
    assert document["gate_missed"] == (status == 3)


def test_a_gate_lost_in_noise_is_not_called_met():
    result = dlperf(
        "diff", "--fail-over", 5, training("a.json"), training("b.json", [600, 1400] * 3, scale=1.1)
    )
    assert "The gate of 5% cannot be judged" in result.stdout
    assert "over the limit, but may be noise" in result.stderr


def test_a_cut_run_passes_no_gate_on_whole_runs():
    whole, cut = training("a.json"), training("b.json")
    cut.write_text(cut.read_text()[:-900])
    assert (
        "b.json is incomplete"
        in dlperf("diff", "--fail-over", 5, "--per", "run", whole, cut, status=1).stderr
    )
    assert "is met" in dlperf("diff", "--fail-over", 5, whole, cut).stdout


def test_one_sample_has_unknown_noise():
    files = training("a.json", [1000]), training("b.json", [1000], scale=2)
    assert "noise is unknown" in dlperf("diff", *files).stdout
    assert diff(*files)["change_low"] is None


@pytest.mark.parametrize("scale", [0.5, 2])
@pytest.mark.parametrize(("before", "after"), [([1000], [1000]), (STEADY, [1000]), ([1000], STEADY)])
def test_one_sample_passes_no_gate(before, after, scale):
    files = training("a.json", before), training("b.json", after, scale=scale)
    result = dlperf("diff", "--fail-over", "5%", *files, status=1)
    assert "The gate of 5% cannot be judged" in result.stdout
    assert "cannot tell a slowdown from noise" in result.stderr


def test_one_sample_is_gated_by_the_noise_of_a_folder():
    for number, time in enumerate(STEADY):
        training(f"a/{number}.json", [time])
    assert diff("--fail-over", 5, "a", training("b.json", [2000]), status=3)["noise_known"]


def test_a_host_that_never_waits_does_not_hide_slower_kernels():
    before = training("a.json", [100] * 10, {"Linear_0": ("gemm", 1000)})
    after = training("b.json", [100] * 10, {"Linear_0": ("gemm", 1500)})
    document = diff("--fail-over", 5, before, after, status=3)
    assert "runs ahead" in document["notes"][0]["message"]


def test_folders_take_their_noise_from_whole_runs():
    for number, scale in enumerate([0.9, 1, 1.1]):
        training(f"a/{number}.json", scale=scale)
        training(f"b/{number}.json", scale=scale + 0.05)
    Path("a/notes.txt").write_text("not a trace")
    document = diff("a", "b")
    assert (document["verdict"], document["before"]["runs"], document["before"]["samples"]) == (
        "not distinguishable",
        3,
        30,
    )
    assert by_name(document["kernels"])["gemm"]["before_total_calls"] == 10
    assert diff("a/1.json", "b/1.json")["verdict"] == "slower"


@pytest.mark.parametrize("folder", ["a", "a/"])
def test_a_run_in_a_folder_is_named_by_its_path(folder):
    training("a/1.json")
    Path("a/2.json").write_text("not a trace")
    assert "a/2.json" in error_line("diff", folder, "a/1.json")


def test_the_unit_can_be_chosen():
    files = training("a.json"), training("b.json", STEADY * 2)
    assert diff("--per", "call", *files)["before"]["name"] == "Net"
    whole = diff("--per", "run", *files)
    assert (whole["change"], whole["kernels"][0]["after_calls"]) == (1, 20)


def test_cpu_time_is_compared_without_gpu_data():
    before = Trace().range("layer:Conv:c", 0, 100).save("a.json")
    after = Trace().range("layer:Conv:c", 0, 70).save("b.json")
    document = diff(before, after)
    assert (document["per"], document["layer_time"], document["account"]) == ("run", "cpu", [])
    assert changes(document, "layers") == [("c", -30, None)]
    assert "has no GPU data" in dlperf("diff", before, training("c.json")).stdout
    assert "has no loop" in error_line("diff", "--per", "iteration", before, after)


def test_trtexec_profiles_are_compared_per_inference():
    def profile(name, count, **layer_ms):
        rows = [{"name": layer, "timeMs": ms * count, "averageMs": ms} for layer, ms in layer_ms.items()]
        Path(name).write_text(json.dumps([{"count": count}, *rows]))
        return name

    before = profile("a.json", 100, conv=2, pool=1)
    document = diff(before, profile("b.json", 400, conv=0.5, pool=1))
    assert (document["per"], document["change"], document["account"]) == ("call", -0.5, [])
    assert changes(document, "layers") == [("conv", -1500, None), ("pool", 0, None)]
    assert "nothing to compare" in error_line("diff", before, Trace().range("a", 0, 5).save())


@needs_collector
def test_nothing_to_compare_is_never_a_pass():
    good = training("a.json")
    Path("folder").mkdir()
    dlperf("run", "-o", "empty.dlperf", "--no-tui", "true")
    assert "nothing to compare" in error_line("diff", "--fail-over", 5, good, "folder")
    assert "nothing to compare" in error_line("diff", "--fail-over", 5, "empty.dlperf", good)
    assert "missing.json" in error_line("diff", good, "missing.json")
    assert "name two" in error_line("diff", good, status=2)
    assert "percentage" in error_line("diff", "--fail-over", "-5", good, good, status=2)


def test_markdown_and_csv():
    files = training("a.json"), training("b.json", layers={"Linear_0": ("@all|\x1b[2J", 500)}, scale=1.2)
    text = dlperf("diff", "--format", "md", *files).stdout
    assert text.startswith("### Slower: 1.00 ms to 1.20 ms per iteration, +20.0% (")
    assert "| Linear | 300 µs | 500 µs | +200 µs | 80.0% |" in text
    assert "\\@all\\|" in text
    assert "\x1b" not in text
    rows = list(csv.DictReader(dlperf("diff", "--format", "csv", *files).stdout.splitlines()))
    assert (rows[0]["section"], rows[0]["verdict"]) == ("summary", "slower")


def test_resnets_differ_in_idle_time(corpus):
    files = [corpus / f"kineto/resnet50-train{variant}-v100-2021.json.gz" for variant in ("", "-workers4")]
    text = dlperf("diff", *files).stdout
    assert "mostly in idle time" in text
    assert "not in kernels" in text


def test_vendors_are_compared_by_type(corpus):
    document = diff(*(corpus / f"kineto/vit-infer-{gpu}.json.gz" for gpu in ("h100", "mi300x")))
    assert document["compared_by"] == "type"
    assert by_name(document["op_types"])["Linear"]["before_ns"] == 735037
    assert not any(row["presence"] for row in document["op_types"])


def test_whole_run_totals_of_nsight_traces(corpus):
    text = dlperf("diff", *(corpus / f"nsys/torch-2gpu-{side}.sqlite" for side in ("before", "after"))).stdout
    row = re.search(r"flash_fwd_kernel<.*", text)[0]
    assert "68 to 60" in row
    assert "-31.56 ms" in row

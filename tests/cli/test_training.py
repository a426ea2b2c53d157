"""Phases, and backward work credited to its forward layer. Times are microseconds."""

from kineto import US, Trace
from support import by_name, dlperf, report, sql
from training_traces import AUTOGRAD, node, numbered, training_steps


def gpu_phases(document):
    return {row["name"]: row["gpu_ns"] // US for row in document["phases"] if row["gpu_ns"]}


def split(layer):
    return layer["calls"], layer["gpu_ns"] // US, layer["backward_gpu_ns"] // US


def test_backward_work_goes_to_the_layer_whose_operator_made_the_node():
    document = report(training_steps(2).save())
    layers = by_name(document["layers"])
    assert split(layers["Linear_0"]) == (2, 60, 40)
    assert split(layers["ReLU_0"]) == (2, 12, 8)
    assert (layers["Linear_0"]["network"], layers["Linear_0"]["shape"]) == ("Net", "[4,8]")
    assert (layers["Linear_0"]["cpu_ns"], layers["Linear_0"]["backward_cpu_ns"]) == (100 * US, 40 * US)
    assert gpu_phases(document) == {"forward": 24, "backward": 48, "optimizer": 6, "other": 2}
    assert (layers["SGD.step"]["type"], layers["SGD.step"]["cpu_ns"]) == ("Optimizer", 60 * US)
    assert [(row["name"], row["calls"]) for row in document["networks"]] == [("Net", 2)]


def test_a_call_is_forward_only_and_an_iteration_has_every_phase():
    path = training_steps(2).save()
    calls = report(path, "--predict", "Net")
    assert split(by_name(calls["layers"])["Linear_0"]) == (2, 20, 0)
    assert calls["phases"] == []
    iteration = report(path, "--iteration", 2)
    assert split(by_name(iteration["layers"])["Linear_0"]) == (1, 30, 20)
    assert gpu_phases(iteration) == {"forward": 12, "backward": 24, "optimizer": 3, "other": 1}


def test_a_layers_flops_are_those_of_its_forward_calls():
    trace = training_steps()
    for event in trace.events:
        if event["name"] in ("aten::addmm", "aten::mm"):
            event["args"]["flops"] = 500
    layer = by_name(report(trace.save())["layers"])["Linear_0"]
    assert (layer["flops_per_call"], layer["flops_per_second"]) == (500, 50_000_000)


def test_without_modules_backward_operators_keep_their_names():
    document = report(training_steps(modules=False).save())
    assert split(by_name(document["layers"])["aten::mm"]) == (1, 20, 20)
    assert gpu_phases(document) == {"forward": 12, "backward": 24, "optimizer": 3, "other": 1}


def test_a_node_whose_operator_was_not_recorded_is_still_backward():
    trace = training_steps()
    node(trace, "TanhBackward0", 260, 77, "tanh_backward", 5)
    assert split(by_name(report(trace.save())["layers"])["aten::tanh_backward"]) == (1, 5, 5)


def test_threads_that_use_the_same_numbers_are_told_apart():
    trace = Trace()
    trace.module("Linear_0", 0, 20).operator("aten::addmm", 1, 19, **numbered(5))
    trace.module("Tanh_0", 30, 50, tid=3).operator("aten::tanh", 31, 49, tid=3, **numbered(5))
    node(trace, "AddmmBackward0", 100, 5, "mm", 20, forward_thread=1)
    node(trace, "TanhBackward0", 130, 5, "tanh_backward", 3, forward_thread=2)
    layers = by_name(report(trace.save())["layers"])
    assert (split(layers["Linear_0"]), split(layers["Tanh_0"])) == ((1, 20, 20), (1, 3, 3))


def test_sequence_numbers_in_range_names_link_too():
    trace = Trace().range("layer:Linear:fc", 0, 20)
    trace.range("aten::addmm, seq = 7, op_id = 1, input_op_ids = [(1,0), (4,0)]", 1, 19)
    trace.range("AddmmBackward0, seq = 7, op_id = 2", 100, 120, tid=AUTOGRAD)
    trace.range("aten::mm, op_id = 3", 101, 119, tid=AUTOGRAD).launch(105, "gemm", 200, 206, tid=AUTOGRAD)
    document = report(trace.save())
    assert split(by_name(document["layers"])["fc"]) == (1, 6, 6)
    assert {"aten::addmm", "AddmmBackward0", "aten::mm"} < set(by_name(document["ranges"]))


def test_backward_annotations_name_their_layer_and_network():
    trace = Trace()
    for at, network in ((0, "G"), (100, "D")):
        trace.range(f"predict:{network}", at, at + 50).range("layer:Conv:first", at + 1, at + 40)
    trace.range("layer:Loss:loss", 160, 170)
    for at, name, kernel_us in (
        (200, "Loss:loss, network = Elsewhere", 1),
        (220, "Conv:first, network = D", 2),
        (240, "Conv:first, network = G", 4),
        (260, "Conv:never_forward", 8),
    ):
        trace.range(f"backward:{name}", at, at + 15, tid=AUTOGRAD)
        trace.launch(at + 1, "k", at + 1000, at + 1000 + kernel_us, tid=AUTOGRAD)
    assert {(row["name"], row["network"]): split(row) for row in report(trace.save())["layers"]} == {
        ("first", "G"): (1, 4, 4),
        ("first", "D"): (1, 2, 2),
        ("loss", None): (1, 1, 1),
        ("never_forward", None): (1, 8, 8),
    }


def test_a_recomputed_layer_is_backward_work_and_no_new_call():
    trace = training_steps().module("ReLU_0", 236, 247, tid=AUTOGRAD)
    trace.launch(240, "relu", 1400, 1402, tid=AUTOGRAD)
    document = report(trace.save())
    assert [split(row) for row in document["layers"] if row["name"] == "ReLU_0"] == [(1, 8, 6)]
    assert [row["name"] for row in document["networks"]] == ["Net"]


def test_an_unmarked_thread_launches_for_the_backward_range_that_waits_for_it():
    trace = Trace().range("forward", 0, 10).launch(1, "a", 1000, 1001).range("backward", 20, 40)
    trace.launch(25, "b", 1010, 1012, tid=AUTOGRAD).launch(45, "c", 1020, 1024, tid=AUTOGRAD)
    assert gpu_phases(report(trace.save())) == {"forward": 1, "backward": 2, "other": 4}


def test_a_network_that_the_optimizer_calls_is_forward_work():
    trace = Trace().range("Optimizer.step#LBFGS.step", 0, 100).module("Net_0", 10, 50)
    trace.launch(20, "a", 200, 205).launch(60, "b", 210, 211)
    assert gpu_phases(report(trace.save())) == {"forward": 5, "optimizer": 1}


def test_sql_gives_phases_and_does_not_pass_sequence_numbers_for_correlation_ids():
    dlperf("import", "-o", "p.dlperf", training_steps().save())
    rows = sql("p.dlperf", "SELECT name, phase FROM kernels WHERE layer = 'Linear_0' ORDER BY start_ns")
    assert rows == [("gemm", "forward"), ("mm", "backward")]
    rows = sql("p.dlperf", "SELECT DISTINCT correlation FROM events WHERE kind = 'operator'")
    assert rows == [(None,)]


def test_real_backward_time_is_credited_to_forward_layers(corpus):
    document = report(corpus / "kineto/resnet18-train-mi300x.json.gz")
    backward = by_name(document["phases"])["backward"]["gpu_ns"]
    modules = [row for row in document["layers"] if row["source"] == "module"]
    assert sum(row["backward_gpu_ns"] for row in modules) > 0.9 * backward
    assert {row["calls"] for row in modules if row["type"] == "Conv2d"} == {5}
    # Kernels that only a backward pass runs show that the phase is not simply too small.
    assert backward > sum(row["total_ns"] for row in document["kernels"] if "backward" in row["name"]) > 0

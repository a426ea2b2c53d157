import os
import re
from collections import Counter

import pytest
from frameworks import EXAMPLES, PROGRAMS, record_and_compare, record_python
from support import anomalies, by_name


def calls(rows):
    return {row["name"]: row["calls"] for row in rows}


def digested(recorded):
    return set(re.findall(r"^(\S+) [0-9a-f]{64}$", recorded.stdout, re.MULTILINE))


@pytest.fixture(scope="module")
def resnet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resnet")
    return record_and_compare(folder, PROGRAMS / "digest.py", EXAMPLES / "resnet_inference.py")


@pytest.fixture(scope="module")
def transformer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transformer")
    return record_and_compare(folder, PROGRAMS / "digest.py", EXAMPLES / "transformer_training.py")


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    return record_and_compare(tmp_path_factory.mktemp("features"), PROGRAMS / "features.py")


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    return record_python(tmp_path_factory.mktemp("training"), PROGRAMS / "training.py", options=["--ops"])


def test_outputs_weights_and_gradients_were_compared_by_their_bytes(resnet, transformer):
    """Their fixtures fail if a digest differs from that of the program on its own."""
    assert {"scores", "model.fc.weight"} <= digested(resnet)
    assert {"loss", "model.embedding.weight", "model.embedding.weight.grad"} <= digested(transformer)


def test_resnet_has_its_own_layer_names_and_call_counts(resnet):
    assert calls(resnet.report["networks"]) == {"ResNet": 5}
    expected = dict.fromkeys(["ResNet", "conv1", "bn1", "relu", "maxpool", "avgpool", "fc"], 5)
    for stage in ("layer1", "layer2", "layer3", "layer4"):
        expected[stage] = 5
        for block in (f"{stage}.0", f"{stage}.1"):
            expected |= {block + part: 5 for part in ("", ".conv1", ".bn1", ".conv2", ".bn2")}
            expected[f"{block}.relu"] = 10
        if stage != "layer1":
            expected |= {f"{stage}.0.downsample{part}": 5 for part in ("", ".0", ".1")}
    assert calls(resnet.layers("ResNet").values()) == expected
    assert set(anomalies(resnet.report)) == {"no-gpu-data"}


def test_layers_have_their_class_shapes_and_parameters(resnet):
    facts = {
        name: (row["type"], row["category"], row["source"], row["shape"], row["parameters"])
        for name, row in resnet.layers("ResNet").items()
    }
    assert facts["ResNet"] == ("ResNet", "other", "module", "[1,3,224,224]", 11_689_512)
    assert facts["conv1"] == ("Conv2d", "convolution", "module", "[1,3,224,224]", 64 * 3 * 7 * 7)
    assert facts["layer2.0.relu"] == ("ReLU", "activation", "module", "[1,128,28,28]", 0)
    assert facts["fc"] == ("Linear", "matmul", "module", "[1,512]", 513_000)


def test_a_training_loop_has_layers_steps_and_loader_waits(transformer):
    assert calls(transformer.report["networks"]) == {"Reverser": 12}
    parts = [
        "",
        ".self_attn",
        ".linear1",
        ".linear2",
        ".norm1",
        ".norm2",
        ".dropout",
        ".dropout1",
        ".dropout2",
    ]
    names = ["Reverser", "embedding", "encoder", "head"]
    names += [f"encoder.layers.{index}{part}" for index in range(2) for part in parts]
    assert calls(transformer.layers("Reverser").values()) == dict.fromkeys(names, 12)
    assert transformer.layers("Reverser")["encoder.layers.0.self_attn"]["shape"] == " ".join(
        ["[16,16,64]"] * 3
    )
    assert [(loop["source"], loop["iterations"]) for loop in transformer.report["loops"]] == [
        ("annotation", 12)
    ]
    ranges = calls(transformer.report["ranges"])
    assert ranges["enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"] == 12 + 2
    assert ranges["Optimizer.step#AdamW.step"] == 12
    assert set(anomalies(transformer.report)) == {"no-gpu-data"}


def test_backward_work_is_credited_to_every_forward_layer_that_has_some(transformer):
    layers = transformer.layers("Reverser")
    assert {name for name, row in layers.items() if not row["backward_cpu_ns"]} == {"encoder"}
    outside = transformer.layers(None)
    assert outside["CrossEntropyLoss"]["backward_cpu_ns"] > 0
    assert outside["AdamW.step"]["calls"] == 12
    phases = by_name(transformer.report["phases"])
    assert all(phases[name]["cpu_ns"] > 0 for name in ("forward", "backward", "optimizer"))


def test_each_backward_operator_lies_in_the_layer_that_made_it(training):
    made_by = {
        "aten::sigmoid_backward": "squash",
        "aten::convolution_backward": "conv",
        "aten::mm": "project",
    }
    credited = training.query("SELECT DISTINCT name, layer FROM events WHERE name IN (?, ?, ?)", *made_by)
    assert set(credited) == set(made_by.items())


def test_ops_adds_operators_and_annotations_stay_single(training):
    ranges = calls(training.report["ranges"])
    assert (ranges["aten::sigmoid"], ranges["validation"], ranges["Optimizer.step#SGD.step"]) == (12, 2, 12)


def test_ops_on_training_brings_no_anomaly_and_no_warning(tmp_path):
    program = "import torch; nn = torch.nn; nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))"
    recorded = record_python(tmp_path, "-c", program + "(torch.ones(64)).backward()", options=["--ops"])
    assert "aten::threshold_backward" in calls(recorded.report["ranges"])
    assert set(anomalies(recorded.report)) == {"no-gpu-data"}
    assert "Warning" not in recorded.stderr


def test_one_optimizer_ends_iterations_and_validation_is_outside_them(training):
    iterations = Counter(
        number for (number,) in training.query("SELECT iteration FROM events WHERE name = 'Net'")
    )
    assert iterations == {None: 6} | dict.fromkeys(range(1, 7), 1)


def test_hugging_faces_conv1d_is_a_matmul(training):
    layers = training.layers("Net")
    assert (layers["project"]["category"], layers["conv"]["category"]) == ("matmul", "convolution")


def test_the_programs_own_profiler_works_and_is_reported(training):
    assert "profiled True\n" in training.stdout
    assert anomalies(training.report)["torch-profiler"] == 1


def test_what_a_signal_handler_raises_inside_the_hook_reaches_the_program(training):
    assert "caught TimeoutError\ncaught RuntimeError\n" in training.stdout


def test_a_fault_in_the_hook_is_reported_once_and_the_program_runs_on(training):
    assert "ran on [1.0, 1.0, 1.0]\n" in training.stdout
    fault = by_name(training.report["anomalies"], "kind")["python-hook-failed"]
    assert fault["count"] == 1
    assert "ValueError" in fault["message"]


def test_layers_that_cannot_be_seen_are_explained(features):
    assert set(anomalies(features.report)) == {
        "compiled-layers",
        "torchscript-layers",
        "fused-layers",
        "forward-called-directly",
        "no-gpu-data",
    }
    assert calls(features.layers("Compiled").values()) == {"Compiled": 3}
    assert calls(features.layers("Traced").values()) == {"Traced": 1}
    assert set(features.layers("PartlyCompiled")) == {"PartlyCompiled", "first", "act", "second"}


def test_tracing_and_data_transforms_are_not_calls(features):
    assert not {"Exported", "Symbolic", "InWorker"} & set(calls(features.report["networks"]))
    assert features.report["profile"]["complete"]


def test_ranges_end_on_exceptions_and_belong_to_their_threads(features):
    assert calls(features.layers("Raising").values()) == {"Raising": 2, "first": 2, "act": 1, "second": 1}
    assert calls(features.layers("Threaded").values()) == dict.fromkeys(
        ["Threaded", "first", "act", "second"], 3
    )


def test_modules_that_come_late_or_have_no_path_are_named(features):
    layers = features.layers("Odd")
    assert calls(layers.values()) == {"Odd": 2, "lazy": 2, "more.0": 1, "(Softmax)": 2}
    assert layers["lazy"]["parameters"] == 4 * 3 + 3
    assert set(features.layers("Linear")) == {"first", "second", "Linear"}  # of forward(), and one on its own


def test_recomputing_a_checkpoint_is_backward_work(features):
    layers = features.layers("Checkpointed")
    assert calls(layers.values()) == {"Checkpointed": 1, "first": 1, "second": 1}
    assert layers["first"]["backward_cpu_ns"] > 0
    assert layers["second"]["backward_cpu_ns"] > 0


@pytest.mark.skipif(not os.environ.get("DLPERF_INDUCTOR"), reason="compiles C++; set DLPERF_INDUCTOR=1")
def test_inductor_compiles_and_computes_the_same(tmp_path):
    recorded = record_and_compare(tmp_path, PROGRAMS / "digest.py", PROGRAMS / "inductor.py")
    assert "model.0.weight.grad" in digested(recorded)
    assert calls(recorded.report["networks"]) == {"Sequential": 3}
    assert set(anomalies(recorded.report)) == {"compiled-layers", "no-gpu-data"}


@pytest.fixture(scope="module")
def two_ranks(tmp_path_factory):
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node", "2", "--rdzv-backend", "c10d"]
    launcher += ["--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    folder = tmp_path_factory.mktemp("ranks")
    return record_python(folder, *launcher, PROGRAMS / "two_ranks.py", env={"GLOO_SOCKET_IFNAME": "lo"})


def test_two_ranks_give_one_profile(two_ranks):
    heads = two_ranks.query("SELECT rank, count(*) FROM events WHERE name = 'head' GROUP BY 1")
    assert heads == [(0, 12), (1, 12)]
    assert [row["rank"] for row in two_ranks.report["ranks"]] == [0, 1]
    assert "python-hook-failed" not in anomalies(two_ranks.report)


@pytest.mark.parametrize("network", ["Replicated", "Sharded", "Flat", "FlatWithViews"])
def test_a_wrapped_model_keeps_its_names_and_whole_parameter_counts(two_ranks, network):
    layers = two_ranks.layers(network)
    assert {name: (row["type"], row["calls"], row["parameters"]) for name, row in layers.items()} == {
        network: (network, 6, 44),
        "first": ("Linear", 6, 20),
        "block": ("Block", 6, 20),
        "block.linear": ("Linear", 6, 20),
        "head": ("Linear", 6, 20),
    }
    assert all(layers[name]["backward_cpu_ns"] for name in ("first", "block.linear", "head"))

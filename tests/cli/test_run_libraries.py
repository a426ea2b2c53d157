"""Layers from the real cuDNN and cuBLAS, with and without --shapes. None of their calls reaches a GPU."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from recording import COLLECTOR, CUDA_WORKLOAD, DOUBLES, PROFILE, RUN, calls, needs_collector, record
from support import PROGRAM, by_name, dlperf, report

pytestmark = needs_collector

WORKLOAD = DOUBLES / "library-workload"
SHAPES = COLLECTOR.with_name("libdlperf-shapes.so")
needs_libraries = pytest.mark.skipif(not WORKLOAD.exists(), reason="built without cuDNN and cuBLAS")

CONVOLUTION = "Conv2D float16 [2,6,10,10] [4,3,3,3] -> [2,4,8,8]"
CONVOLUTION_FLOPS = 2 * (2 * 4 * 8 * 8) * (3 * 3 * 3)
BACKWARD_DATA = "2D float16 [2,4,8,8] [4,3,3,3] -> [2,6,10,10]"


def shaped_layers(scenario):
    """Also checks that the libraries answer as they do with no profiler."""
    output = dlperf("run", "--shapes", *RUN[1:], WORKLOAD, scenario).stdout
    assert output == subprocess.check_output([WORKLOAD, scenario], text=True)
    return by_name(report(PROFILE)["layers"])


def figures(layers):
    return {name: (row["category"], row["calls"], row["flops_per_call"]) for name, row in layers.items()}


@needs_libraries
def test_the_libraries_own_ranges_are_layers_by_default():
    assert calls(record(WORKLOAD, "inference"), "layers") == {
        "cudnnConvolutionForward": 3,
        "cudnnConvolutionForward #2": 3,
        "cudnnActivationForward": 3,
        "cudnnPoolingForward": 3,
        "TransposedConv": 3,
    }
    assert {"cublasSgemm_v2", "cublasLtMatmul"} <= set(calls(record(WORKLOAD, "products"), "layers"))


@needs_libraries
def test_the_users_own_level_is_kept():
    assert record(WORKLOAD, "inference", env={"CUDNN_NVTX_LEVEL": "0"})["layers"] == []


@needs_libraries
def test_legacy_calls_are_told_apart_by_operation_shape_and_position():
    layers = shaped_layers("inference")
    assert figures(layers) == {
        CONVOLUTION: ("convolution", 3, CONVOLUTION_FLOPS),
        f"{CONVOLUTION} #2": ("convolution", 3, CONVOLUTION_FLOPS),
        "Tanh float16 [2,4,8,8] -> [2,4,8,8]": ("activation", 3, None),
        "MaxPool float16 [2,4,8,8] -> [2,4,4,4]": ("pooling", 3, None),
        f"TransposedConv{BACKWARD_DATA}": ("convolution", 3, CONVOLUTION_FLOPS),
    }
    layer = layers[CONVOLUTION]
    assert (layer["type"], layer["source"], layer["shape"]) == ("Conv2D", "library", "[2,6,10,10] [4,3,3,3]")
    assert layer["flops_per_second"] is None


@needs_libraries
def test_with_no_annotations_positions_come_from_how_the_calls_repeat():
    set_up = {"Add float16 [2,6,10,10] -> [2,6,10,10]": ("elementwise", 1, None)}
    assert figures(shaped_layers("unannotated")) == figures(shaped_layers("inference")) | set_up
    by_function = calls(record(WORKLOAD, "inference"), "layers")
    assert calls(record(WORKLOAD, "unannotated"), "layers") == by_function | {"cudnnAddTensor": 1}


@needs_libraries
def test_backward_data_in_training_is_not_a_transposed_convolution():
    layers = shaped_layers("training")
    assert layers[f"ConvBackwardData{BACKWARD_DATA}"]["type"] == "ConvBackwardData2D"
    gradient = "ConvBackwardFilter2D float16 [2,6,10,10] [2,4,8,8] -> [4,3,3,3]"
    assert figures(layers)[gradient] == ("convolution", 3, CONVOLUTION_FLOPS)


@needs_libraries
def test_matrix_products():
    assert figures(shaped_layers("products")) == {
        "MatMul float32 [2,5] [5,3] -> [2,3]": ("matmul", 1, 60),
        "MatMul bfloat16 [7,2,5] [7,5,3] -> [7,2,3]": ("matmul", 1, 420),
        "MatMul float16 [16,64] [64,32] -> [16,32]": ("matmul", 1, 65536),
    }


@needs_libraries
def test_a_plan_keeps_the_shapes_of_descriptors_that_are_gone():
    assert figures(shaped_layers("graph-api")) == {
        "Conv2D+ReLU float32 [2,3,10,10] [4,3,3,3] -> [2,4,8,8]": ("convolution", 1, CONVOLUTION_FLOPS),
        "cudnnBackendExecute": ("other", 1, None),
    }


@needs_libraries
def test_calls_with_no_valid_shapes_keep_the_libraries_own_names():
    assert set(shaped_layers("bad-arguments")) == {
        "cudnnConvolutionForward",
        "cudnnBackendExecute",
        "cublasSgemm_v2",
    }


@needs_libraries
@pytest.mark.parametrize(("scenario", "layer_type"), [("inference", "Conv2D"), ("products", "MatMul")])
def test_libraries_that_a_python_extension_loads_are_found(scenario, layer_type):
    script = (
        "import ctypes as c, sys; c.CDLL(sys.argv[1]).main(2, (c.c_char_p * 2)(b'', sys.argv[2].encode()))"
    )
    plugin = DOUBLES / "liblibrary-plugin.so"
    document = record(sys.executable, "-c", script, plugin, scenario, options=["--shapes"])
    assert layer_type in by_name(document["op_types"], "type")


def test_achieved_flops_are_over_all_the_kernels_of_a_call():
    [layer] = record(CUDA_WORKLOAD, "shaped-products")["layers"]
    assert (layer["type"], layer["calls"], layer["gpu_ns"]) == ("MatMul", 4, 40_000)
    assert layer["flops_per_second"] == 2 * 10**12


@pytest.mark.skipif(not SHAPES.exists(), reason="built without the cuDNN and cuBLAS headers")
def test_the_preloaded_library_needs_only_libc_and_follows_the_users_own():
    dynamic = subprocess.check_output(["readelf", "-d", SHAPES], text=True)
    assert "libc.so" in dynamic
    assert "libcu" not in dynamic
    exported = subprocess.check_output(["nm", "-D", "--defined-only", SHAPES], text=True).split()[2::3]
    assert all(name.startswith(("cudnn", "cublas")) and "cudnn_" not in name for name in exported)
    env = {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert (
        dlperf("run", "--shapes", *RUN[1:], "printenv", "LD_PRELOAD", env=env).stdout
        == f"libm.so.6:{SHAPES}\n"
    )


def test_shapes_without_their_library_is_an_error():
    Path("collectors").mkdir()
    shutil.copy(COLLECTOR, "collectors")
    command = [shutil.copy(PROGRAM, Path.cwd()), "run", "--shapes", "touch", "ran"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, Path("ran").exists()) == (125, False)
    assert "libdlperf-shapes.so is missing" in result.stderr

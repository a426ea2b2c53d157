"""The example programs, and annotate.h as a user's compiler sees it."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from recording import DOUBLES, calls, needs_collector, record
from support import BUILD, ROOT, by_name

VAE_CPU = BUILD / "examples" / "vae-cpu"
VAE_CUDNN = BUILD / "examples" / "vae-cudnn"
needs_cudnn = pytest.mark.skipif(not VAE_CUDNN.exists(), reason="built without cuDNN")

C_PROGRAM = """
#include <dlperf/annotate.h>
int main(void) {
    static char long_name[600];
    for (int i = 0; i < 599; i++)
        long_name[i] = 'x';
    dlperf_begin("stage"); dlperf_begin_loop("steps"); dlperf_begin_iteration();
    dlperf_begin_predict("net"); dlperf_begin_layer("ReLU", long_name);
    for (int i = 0; i < 5; i++)
        dlperf_end();
    return 0;
}
"""
CPP_PROGRAM = """
#include <dlperf/annotate.h>
#include <string>
int main() {
    dlperf::Range stage("stage");
    dlperf::Loop loop("steps");
    dlperf::Iteration iteration;
    dlperf::Predict predict("net");
    dlperf::Layer layer("ReLU", std::string(599, 'x').c_str());
}
"""


def checksum(program):
    return float(subprocess.check_output([program], text=True).split("checksum ")[1].split()[0])


@needs_collector
def test_the_cpu_example_shows_its_loop_network_and_layers():
    document = record(VAE_CPU)
    ranges = calls(document)
    assert [ranges[name] for name in ("generateVAE", "randn", "copy_out")] == [1, 20, 20]
    assert [(row["name"], row["iterations"]) for row in document["loops"]] == [("images", 20)]
    assert calls(document, "networks") == {"decoder_predict": 20}
    assert {name: (row["type"], row["calls"]) for name, row in by_name(document["layers"]).items()} == {
        "proj": ("FullyConnected", 20),
        **{f"tconv{i}": ("TransposedConv2D", 20) for i in (1, 2, 3, 4)},
        **{f"relu{i}": ("ReLU", 20) for i in (1, 2, 3)},
        "sigmoid": ("Sigmoid", 20),
    }
    assert document["op_types"][0]["type"] == "TransposedConv2D"


@needs_collector
@needs_cudnn
def test_the_cudnn_example_agrees_with_the_cpu_under_a_stand_in_cudnn():
    assert checksum(DOUBLES / "vae-stand-in-cudnn") == pytest.approx(checksum(VAE_CPU), abs=1)


@needs_cudnn
def test_the_cudnn_example_says_when_it_has_no_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = subprocess.run([VAE_CUDNN], capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "no usable NVIDIA GPU" in result.stderr


def nvidia_include_flags():
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    [command] = [entry["command"] for entry in commands if entry["file"].endswith("vae/generate.c")]
    return [word for word in shlex.split(command) if word.startswith("-isystem")]


@needs_collector
@pytest.mark.parametrize("disabled", [False, True])
@pytest.mark.parametrize(
    ("compiler", "standard", "source"),
    [("cc", "c11", C_PROGRAM), ("c++", "c++11", CPP_PROGRAM)],
    ids=["c", "c++"],
)
def test_annotations_compile_cleanly_and_can_be_compiled_out(compiler, standard, source, disabled):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    file = Path("program.c" if compiler == "cc" else "program.cpp")
    file.write_text(source)
    flags = [
        f"-std={standard}",
        "-O2",
        "-Wall",
        "-Wextra",
        "-Wpedantic",
        "-Wshadow",
        "-Wconversion",
        "-Werror",
    ]
    flags += ["-DDLPERF_DISABLE"] if disabled else nvidia_include_flags()
    subprocess.run([compiler, *flags, "-I", ROOT / "include", file, "-o", "program", "-ldl"], check=True)
    names = ["stage", "loop:steps", "iteration", "predict:net", "layer:ReLU:" + "x" * 500]
    document = record("./program")
    assert calls(document) == ({} if disabled else dict.fromkeys(names, 1))
    assert [row["kind"] for row in document["anomalies"]] == ["no-gpu-data"]

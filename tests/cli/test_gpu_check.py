"""The GPU check's own code, under the stand-ins. This says nothing about a GPU."""

import subprocess
import tarfile
from pathlib import Path

import pytest
import questions
from recording import DOUBLES, STAND_IN_CUPTI, needs_collector
from rig import Rig
from support import PROGRAM, ROOT


def stand_in_rig(**env):
    output = Path("output").absolute()
    output.mkdir()
    env = {"DLPERF_CUPTI": str(STAND_IN_CUPTI), "CUDA_VISIBLE_DEVICES": "0"} | env
    return Rig(PROGRAM, DOUBLES / "gpu-check-workload", DOUBLES / "libraw-buffers.so", output, env)


@needs_collector
def test_the_plain_cuda_questions_pass_on_a_cupti_that_behaves(monkeypatch):
    monkeypatch.setattr("rig.find_spec", lambda name: None)
    asked = [
        questions.kernels_agree_with_cuda_events,
        questions.calls_lie_in_their_threads_ranges,
        questions.exit_delivers_the_last_kernel,
        questions.loss_on_sigkill,
        questions.graph_nodes_keep_their_layers,
        questions.capture_windows,
        questions.devices_are_those_that_cuda_sees,
        questions.memory_peak,
        questions.raw_buffers_are_saved,
        questions.cudnn_calls_with_real_handles,
        questions.pytorch_overhead,
    ]
    assert questions.ask_all(asked, stand_in_rig(), Path.cwd())
    assert Path("answers.txt").read_text().endswith("9 passed, 0 failed, 2 skipped\n")
    with tarfile.open("profiles.tar.gz") as archive:
        assert "graph.dlperf" in archive.getnames()
        assert archive.extractfile("plain.buffers").read().count(b"spin\0") == 101


@needs_collector
@pytest.mark.parametrize("fault", [{"STAND_IN_DROP": "3"}, {"STAND_IN_REFUSE": "39"}])
def test_they_fail_on_one_that_loses_kernels(fault):
    asked = [questions.kernels_agree_with_cuda_events, questions.graph_nodes_keep_their_layers]
    assert not questions.ask_all(asked, stand_in_rig(**fault), Path.cwd())
    assert Path("answers.txt").read_text().endswith("0 passed, 2 failed, 0 skipped\n")


def test_with_no_gpu_it_says_so_and_skips(monkeypatch):
    Path("nvidia-smi").write_text("#!/bin/sh\necho No devices were found\n")
    Path("nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=":")
    result = subprocess.run([ROOT / "tests/gpu/check"], capture_output=True, text=True, check=False)
    assert result.returncode == 77
    assert result.stdout.startswith("skipped: ")

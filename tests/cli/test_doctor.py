"""`doctor`, on this machine and on one made of stand-ins."""

import ctypes.util
import os
import re
import subprocess
from contextlib import suppress

import pytest
from recording import COLLECTOR, STAND_IN_CUPTI, needs_collector, spool_folders, stand_in_libraries
from support import PROGRAM, dlperf

NAMES = ["collector", "driver", "GPUs", "CUPTI", "NVML", "cuDNN", "--shapes", "perf events", "terminal"]


def checks_in(output):
    return {line[9:21].strip(): (line[:8].strip(), line[22:]) for line in output.splitlines()[: len(NAMES)]}


def with_stand_ins(*options, status, **env):
    libraries = stand_in_libraries(driver="libcuda.so.1", nvml="libnvidia-ml.so.1")
    env = libraries | {"DLPERF_CUPTI": str(STAND_IN_CUPTI), "CUDA_VISIBLE_DEVICES": "0,1"} | env
    output = dlperf("doctor", *options, status=status, env=env).stdout
    assert ("cannot be recorded" in output) == bool(status)
    assert not spool_folders()
    return checks_in(output)


@needs_collector
def test_a_machine_that_has_everything():
    checks = with_stand_ins(status=0)
    assert list(checks) == NAMES
    assert checks["collector"] == ("ok", str(COLLECTOR))
    assert checks["driver"] == ("ok", "supports CUDA 12.8")
    assert checks["GPUs"] == ("ok", "0: Stand-in GPU, 1: Stand-in GPU")
    assert checks["CUPTI"] == ("ok", f"{STAND_IN_CUPTI}, API version 130001")
    assert checks["NVML"] == ("ok", "driver stand-in, 2 GPUs")


@needs_collector
@pytest.mark.parametrize(
    ("fault", "name", "verdict", "advice"),
    [
        ({"STAND_IN_REFUSE": "35"}, "CUPTI", "PROBLEM", "run as root"),
        ({"STAND_IN_CRASH": "1"}, "CUPTI", "PROBLEM", "point DLPERF_CUPTI at another version"),
        ({"DLPERF_CUPTI": "/no/libcupti.so"}, "CUPTI", "PROBLEM", "could not be loaded"),
        ({"STAND_IN_REFUSE_KIND": "2"}, "CUPTI", "ok", "without memsets"),
        ({"TMPDIR": "/no/such/folder"}, "CUPTI", "PROBLEM", "cannot make the spool folder"),
        ({"CUDA_VISIBLE_DEVICES": ""}, "GPUs", "PROBLEM", "CUDA_VISIBLE_DEVICES may hide"),
        ({"STAND_IN_NVML": "refuse"}, "NVML", "note", "check that nvidia-smi works"),
        ({"STAND_IN_NVML": "crash"}, "NVML", "note", "crashed (Killed)"),
        ({"TERM": "dumb"}, "terminal", "note", "cannot move its cursor"),
        ({"TERM": "xterm"}, "terminal", "note", "ssh -t"),
    ],
)
def test_each_fault_has_its_remedy_and_the_other_checks_go_on(fault, name, verdict, advice):
    checks = with_stand_ins(status=int(verdict == "PROBLEM"), **fault)
    assert list(checks) == NAMES
    assert checks[name][0] == verdict
    assert advice in checks[name][1]


@needs_collector
def test_a_check_that_hangs_is_given_up():
    """On a busy machine other checks may be given up too, so the exit status is left open."""
    env = os.environ | stand_in_libraries(nvml="libnvidia-ml.so.1") | {"STAND_IN_NVML": "hang"}
    command = [PROGRAM, "doctor", "--timeout", "1"]
    checks = checks_in(subprocess.run(command, env=env, capture_output=True, text=True, check=False).stdout)
    assert list(checks) == NAMES
    assert "no answer in 1 s" in checks["NVML"][1]


def test_a_machine_with_no_driver():
    with suppress(OSError):
        ctypes.CDLL("libcuda.so.1")
        pytest.skip("this machine has a driver")
    checks = checks_in(dlperf("doctor", status=1).stdout)
    assert [checks[name][0] for name in ("driver", "GPUs", "CUPTI")] == ["PROBLEM"] * 3
    assert "install the NVIDIA driver" in checks["driver"][1]


def test_the_real_cudnn_gives_its_version():
    if ctypes.util.find_library("cudnn") != "libcudnn.so.9":
        pytest.skip("cuDNN 9 is not on the loader's path")
    output = subprocess.run([PROGRAM, "doctor"], capture_output=True, text=True, check=False).stdout
    assert re.fullmatch(r"version 9\.\d+\.\d+", checks_in(output)["cuDNN"][1])


def test_a_terminal_is_described():
    controller, terminal = os.openpty()
    subprocess.run([PROGRAM, "doctor"], stdout=terminal, env=os.environ | {"TERM": "xterm"}, check=False)
    os.close(terminal)
    with open(controller) as screen:
        output = "".join(screen.readline() for _ in NAMES)
    assert checks_in(output)["terminal"] == ("ok", "xterm, UTF-8")


@pytest.mark.parametrize("arguments", [["extra"], ["--timeout", "0"], ["--timeout", "soon"]])
def test_bad_arguments(arguments):
    assert arguments[-1] in dlperf("doctor", *arguments, status=2).stderr

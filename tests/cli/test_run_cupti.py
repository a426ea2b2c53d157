"""The shipped collector under the stand-in driver and CUPTI. Nothing here runs on a GPU."""

import shutil
from pathlib import Path

import pytest
from recording import (
    CUDA_WORKLOAD,
    DOUBLES,
    NVTX_WORKLOAD,
    STAND_IN_CUPTI,
    calls,
    layer_times,
    message,
    needs_collector,
    query,
    record,
)
from support import anomalies, by_name

pytestmark = needs_collector

MILLISECOND = 1_000_000


def test_late_kernels_are_credited_to_the_layer_that_launched_them():
    document = record(CUDA_WORKLOAD, "late-kernels")
    layers = by_name(document["layers"])
    assert (layers["conv"]["gpu_ns"], layers["conv"]["calls"]) == (9 * MILLISECOND, 3)
    assert (layers["relu"]["gpu_ns"], layers["relu"]["network"]) == (3 * MILLISECOND, "net")
    assert layers["bystander"]["gpu_ns"] == 0
    assert anomalies(document) == {}
    [(first_kernel,)] = query("SELECT min(start_ns) FROM kernels WHERE name = 'shared_kernel'")
    [(last_close,)] = query("SELECT max(end_ns) FROM events WHERE name = 'layer:ReLU:relu'")
    assert first_kernel > last_close


def test_every_kind_of_record_is_named_and_timed():
    document = record(CUDA_WORKLOAD, "every-kind")
    assert anomalies(document) == {}
    assert {row["name"]: row["total_ns"] for row in document["kernels"]} == {
        "void ops::scale<float>(float*, int)": 7000,
        "f": 5000,
        "_Znot_really_mangled": 3000,
        "(unnamed kernel)": 2000,
        "triton_add": 11000,
    }
    assert query("SELECT name, bytes, duration_ns, layer FROM events WHERE bytes ORDER BY start_ns") == [
        ("Memcpy HtoD (Pageable -> Device)", 1000, 2000, "transfers"),
        ("Memcpy DtoH (Device -> Pinned)", 2000, 4000, "transfers"),
        ("Memcpy PtoP (Device -> Device)", 4000, 8000, "transfers"),
        ("Memset (Device)", 8000, 16000, "transfers"),
    ]
    assert calls(document, "api_calls") == {
        "cudaLaunchKernel": 4,
        "cudaMemcpyAsync": 2,
        "cudaMemcpyPeerAsync": 1,
        "cudaMemsetAsync": 1,
        "cudaDeviceSynchronize": 2,
        "cudaSetDevice": 1,
        "cuLaunchKernel": 1,
    }
    assert layer_times(document)["through_driver"] == 11000
    assert query("SELECT name, thread = pid FROM events WHERE kind = 'overhead'") == [("Driver compiler", 1)]
    shape = query(
        "SELECT grid_x, grid_y, block_x, registers, shared_bytes, stream FROM kernels WHERE name = 'f'"
    )
    assert shape == [(4, 2, 128, 32, 1536, 7)]
    assert [(row["ordinal"], row["name"], row["uuid"], row["kernels"]) for row in document["devices"]] == [
        (0, "Stand-in GPU", "GPU-a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf", 4),
        (1, "Stand-in GPU", "GPU-b0b1b2b3-b4b5-b6b7-b8b9-babbbcbdbebf", 1),
    ]


def test_two_threads_keep_their_launches_apart_across_many_buffers():
    assert layer_times(record(CUDA_WORKLOAD, "two-threads")) == {"left": 500_000, "right": 500_000}


def test_two_processes_share_a_device_but_not_correlation_ids():
    document = record("sh", "-c", '"$0" three-kernels && "$0" late-kernels', CUDA_WORKLOAD)
    assert (document["profile"]["processes"], len(document["devices"])) == (2, 1)
    assert query("SELECT DISTINCT layer, network FROM kernels WHERE name = 'work'") == [("conv", None)]


@pytest.mark.parametrize(
    ("scenario", "status", "kernels", "expected"),
    [
        ("three-kernels", 0, 3, {}),
        ("killed-after-flush", 137, 3, {"abrupt-end": 1}),
        ("reset", 0, 3, {}),
        ("unfinished", 0, 3, {"untimed-record": 1}),
        ("fork", 0, 6, {}),
    ],
)
def test_finished_kernels_are_flushed_however_the_program_ends(scenario, status, kernels, expected):
    document = record(CUDA_WORKLOAD, scenario, status=status)
    assert calls(document, "kernels") == {"work": kernels}
    assert anomalies(document) == expected


@pytest.mark.parametrize("step", [600 * 10**9, -600 * 10**9])
def test_a_step_of_cuptis_clock_is_undone_and_reported(step):
    document = record(CUDA_WORKLOAD, "clock-step", env={"STAND_IN_CLOCK_STEP": str(step)})
    assert layer_times(document)["conv"] == 60_000
    assert anomalies(document)["clock-step"] == 1
    assert document["profile"]["duration_ns"] < abs(step) / 2


def test_dropped_records_are_counted():
    document = record(CUDA_WORKLOAD, "three-kernels", env={"STAND_IN_DROP": "2"})
    assert calls(document, "kernels") == {"work": 1}
    assert anomalies(document) == {"dropped-record": 2}


def test_a_refused_kind_costs_only_that_kind():
    document = record(CUDA_WORKLOAD, "every-kind", env={"STAND_IN_REFUSE_KIND": "2"})
    assert "memsets (code 14)" in message(document, "cupti-partial")
    assert query("SELECT count(*) FROM events WHERE bytes") == [(3,)]


@pytest.mark.parametrize(
    ("scenario", "env", "reason"),
    [
        ("idle", {}, "no GPU work was launched."),
        ("three-kernels", {"STAND_IN_DROP": "3"}, "its records were lost"),
        ("three-kernels", {"STAND_IN_REFUSE": "39"}, "refused with code 39: another profiler"),
        ("three-kernels", {"STAND_IN_REFUSE": "15"}, "refused with code 15: it is probably too new"),
        ("three-kernels", {"DLPERF_CUPTI": "/no/libcupti.so"}, "could not be loaded (/no/libcupti.so"),
        ("three-kernels", {"DLPERF_CUPTI": "."}, "no libcupti there"),
        ("three-kernels", {"DLPERF_CUPTI": "libc.so.6"}, "has no cupti"),
    ],
)
def test_a_run_with_no_gpu_data_says_why(scenario, env, reason):
    document = record(CUDA_WORKLOAD, scenario, env=env)
    assert reason in message(document, "no-gpu-data")
    assert calls(document) == ({} if scenario == "idle" else {"layer:Conv2D:conv": 3})


def test_a_program_that_never_uses_cuda_says_why():
    has_driver = shutil.which("nvidia-smi") or Path("/dev/nvidiactl").exists()
    reason = "never initialised CUDA" if has_driver else "has no NVIDIA driver"
    assert reason in message(record(NVTX_WORKLOAD, "hundred-ranges"), "no-gpu-data")


def test_one_refused_process_among_others_is_reported():
    document = record(
        "sh", "-c", '"$0" three-kernels && STAND_IN_REFUSE=35 "$0" three-kernels', CUDA_WORKLOAD
    )
    assert anomalies(document) == {"untraced-process": 1}


def place(library, path):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(library, path)
    return path


def test_cupti_is_searched_for_in_order():
    """Each step adds a better copy. The refusal names the copy that was chosen."""

    def chosen(*preloaded, override=""):
        env = {
            "DLPERF_CUPTI": str(override),
            "CUDA_HOME": str(Path("toolkit").absolute()),
            "STAND_IN_REFUSE": "39",
        }
        preload = "LD_PRELOAD=" + ":".join(map(str, preloaded))
        text = message(record("env", preload, CUDA_WORKLOAD, "idle", env=env), "no-gpu-data")
        return Path(text.split("(")[1].split(")")[0]).resolve()

    driver = DOUBLES / "libstand-in-driver.so"
    in_toolkit = place(STAND_IN_CUPTI, "toolkit/extras/CUPTI/lib64/libcupti.so.13")
    assert chosen() == in_toolkit

    in_python = place(STAND_IN_CUPTI, "site-packages/nvidia/cu13/lib/libcupti.so.13")
    assert chosen(place(driver, "site-packages/framework/extension.so")) == in_python

    runtime = place(driver, "site-packages/nvidia/cuda_runtime/lib/libcudart.so.12")
    matching_runtime = place(STAND_IN_CUPTI, "site-packages/nvidia/cuda_cupti/lib/libcupti.so.12")
    assert chosen(runtime) == matching_runtime

    override = place(STAND_IN_CUPTI, "override/libcupti.so.11.8")
    assert chosen(runtime, override=override.parent) == override

    loaded = place(STAND_IN_CUPTI, "framework/libcupti-0a1b2c3d.so.12")
    assert chosen(runtime, loaded, override=override) == loaded

"""Device memory, waits and NVML's readings, under the stand-in driver, CUPTI and NVML."""

import pytest
from recording import (
    CUDA_WORKLOAD,
    DOUBLES,
    calls,
    message,
    needs_collector,
    query,
    record,
    stand_in_libraries,
)
from support import anomalies

pytestmark = needs_collector

WORKLOAD = DOUBLES / "counter-workload"
MEBIBYTE = 1 << 20
PEAK = (5120 + 101) * MEBIBYTE + 1
MEMORY, POWER, CLOCK, TEMPERATURE = range(4)


def peaks(document):
    return [device["peak_memory_bytes"] for device in document["devices"]]


def test_the_peak_of_device_memory_is_exact():
    document = record(WORKLOAD, "allocations", env={"STAND_IN_SHUFFLE": "5"})
    assert peaks(document) == [PEAK, 7 * MEBIBYTE]
    assert anomalies(document) == {}


def test_a_window_starts_from_the_memory_in_use_and_has_its_own_peak():
    assert peaks(record(WORKLOAD, "allocations", options=["--iterations", "1"])) == [
        131 * MEBIBYTE,
        7 * MEBIBYTE,
    ]


def test_processes_add_up_and_release_their_memory_when_they_end():
    assert peaks(record(WORKLOAD, "parent")) == [PEAK + 10 * MEBIBYTE, 7 * MEBIBYTE]


def test_memory_with_no_records_is_unknown():
    assert peaks(record(CUDA_WORKLOAD, "three-kernels")) == [None]


def test_waits_are_drawn_on_their_gpu_and_are_not_work():
    document = record(WORKLOAD, "waits")
    waits = query("SELECT name, stream, duration_ns FROM events WHERE name LIKE '% Sync' ORDER BY start_ns")
    assert waits == [("Stream Sync", 7, 700), ("Context Sync", -1, 700)]
    assert [(row["ordinal"], row["span_ns"]) for row in document["devices"]] == [(1, 1000)]


def test_readings_reach_the_gpu_with_their_uuid_and_throttling_is_reported():
    document = record(WORKLOAD, "heat", env=stand_in_libraries(nvml="libnvidia-ml.so.1"))
    assert sorted(query("SELECT kind, peak FROM counter")) == [(POWER, 412345), (TEMPERATURE, 88)]
    [(start, end)] = query("SELECT start_ns, end_ns FROM events WHERE name = 'Throttled: too hot'")
    [(first_kernel, last_kernel)] = query("SELECT min(start_ns), max(start_ns) FROM kernels")
    assert first_kernel < start < end < last_kernel
    assert anomalies(document) == {"gpu-throttled": 1}
    assert "too hot" in message(document, "gpu-throttled")
    assert document["devices"][0]["compute_ns"] == 2000


def test_an_nvml_that_refuses_is_reported():
    env = stand_in_libraries(nvml="libnvidia-ml.so.1") | {"STAND_IN_NVML": "refuse"}
    script = 'until grep -qs code "$DLPERF_SPOOL"/sensors.info; do sleep 0.01; done; "$0" three-kernels'
    document = record("sh", "-c", script, CUDA_WORKLOAD, env=env)
    assert "NVML did not start (code 9)" in message(document, "no-gpu-sensors")


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_a_broken_nvml_costs_only_its_readings(fault):
    env = stand_in_libraries(nvml="libnvidia-ml.so.1") | {"STAND_IN_NVML": fault}
    poller_started = 'until [ -e "$DLPERF_SPOOL"/sensors.info ]; do sleep 0.01; done'
    script = f'"$0" three-kernels; {poller_started}; sleep 3; "$0" three-kernels'
    document = record("sh", "-c", script, CUDA_WORKLOAD, env=env)
    assert calls(document, "kernels") == {"work": 6}
    assert "NVML did not answer" in message(document, "no-gpu-sensors")
    assert document["profile"]["complete"]

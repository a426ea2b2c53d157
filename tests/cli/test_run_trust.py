"""What a real job does to a collector: abrupt ends, a full disk, forks, races and a CUPTI that misbehaves."""

import random
import signal
import sqlite3
import struct
import subprocess
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import pytest
from recording import (
    CUDA_WORKLOAD,
    DOUBLES,
    NVTX_WORKLOAD,
    PROFILE,
    RUN,
    calls,
    layer_times,
    message,
    needs_collector,
    query,
    record,
)
from support import PROGRAM, anomalies, by_name, expected_accounts, report

pytestmark = needs_collector

ENDINGS = [
    *((str(int(number)), 128 + number) for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)),
    ("segfault", 128 + signal.SIGSEGV),
    ("_exit", 0),
    ("exec", 0),
]
TSAN_COLLECTOR = DOUBLES / "libcollector-tsan.so"


def test_a_hundred_abrupt_ends_agree_with_the_workloads_own_counts():
    generator = random.Random(3)
    runs_with_flushed_kernels = 0
    for _ in range(100):
        ending, status = generator.choice(ENDINGS)
        steps = generator.randint(1, 6000)
        document = record(DOUBLES / "doomed-workload", ending, steps, status=status)
        counts = list(struct.iter_unpack("=4q", Path("counts").read_bytes()))
        ranges, kernels, found = calls(document), calls(document, "kernels"), anomalies(document)
        case = f"{ending} after {steps} steps"
        for thread, (begun, pushed, _, _) in enumerate(counts):
            assert pushed <= ranges.get(f"thread {thread}", 0) <= begun, case
            assert kernels.get(f"thread {thread}", 0) <= pushed, case
        _, pushed, popped, flushed = zip(*counts, strict=True)
        closed = sum(ranges.values()) - found.get("unclosed-range", 0)
        assert sum(popped) <= closed <= sum(pushed), case
        assert sum(ranges.values()) >= steps, case
        assert sum(kernels.values()) >= max(flushed), case
        assert not document["profile"]["complete"], case
        assert found["abrupt-end"] == 1, case
        assert set(found) <= {"abrupt-end", "unclosed-range", "no-launch", "no-gpu-data"}, case
        runs_with_flushed_kernels += max(flushed) > 0
    assert runs_with_flushed_kernels > 50


def test_a_full_disk_stops_collection_and_not_the_job():
    Path("small").mkdir()
    script = 'mount -t tmpfs -o size=200k tmpfs small && TMPDIR=small exec "$@"'
    on_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    if subprocess.run([*on_small_disk, "true"], capture_output=True, check=False).returncode:
        pytest.skip("this user cannot mount a small disk in a namespace of its own")
    subprocess.run([*on_small_disk, PROGRAM, *RUN, NVTX_WORKLOAD, "many-names"], check=True)
    document = report(PROFILE)
    assert 0 < document["profile"]["events"] < 60001
    assert "No space left on device" in message(document, "collection-stopped")
    assert (document["profile"]["complete"], document["profile"]["exit_status"]) == (False, 0)


def test_children_forked_under_load_neither_hang_nor_repeat_events():
    document = record(CUDA_WORKLOAD, "forks-under-load")
    assert calls(document) == {"layer:Linear:busy": 5000, "in child": 40}
    assert calls(document, "kernels") == {"small": 5000}
    assert (document["profile"]["processes"], anomalies(document)) == (41, {})


def test_shuffled_records_find_their_launches():
    document = record(CUDA_WORKLOAD, "two-threads", env={"STAND_IN_SHUFFLE": "7"})
    assert layer_times(document) == {"left": 500_000, "right": 500_000}
    assert anomalies(document) == {}


def test_a_reused_correlation_id_goes_to_the_nearest_launch():
    document = record(CUDA_WORKLOAD, "wrapped-ids")
    assert query("SELECT count(DISTINCT correlation), count(*) FROM kernels") == [(5, 20)]
    assert layer_times(document) == {"even": 10_000, "odd": 30_000}
    assert anomalies(document) == {"wrapped-correlation": 18}


@pytest.mark.parametrize(("fault", "kind"), [("ZERO", "untimed-record"), ("REVERSE", "reversed-record")])
def test_kernels_with_no_usable_times_are_counted_and_left_out(fault, kind):
    document = record(CUDA_WORKLOAD, "three-kernels", env={f"STAND_IN_{fault}": "2"})
    assert layer_times(document) == {"conv": 10_000}
    assert anomalies(document) == {kind: 2}


def record_under_thread_sanitizer(scenario, status):
    if not TSAN_COLLECTOR.exists():
        pytest.skip("the compiler has no ThreadSanitizer")
    # Older runtimes cannot start where addresses are heavily randomised.
    fixed = ["setarch", "-R"]
    if subprocess.run([*fixed, "true"], capture_output=True, check=False).returncode:
        fixed = []
    injection = [f"{name}_INJECTION64_PATH={TSAN_COLLECTOR}" for name in ("CUDA", "NVTX")]
    command = [*fixed, "env", *injection, DOUBLES / "cuda-workload-tsan", scenario]
    return record(*command, status=status, env={"TSAN_OPTIONS": "exitcode=66:atexit_sleep_ms=0"})


@pytest.mark.parametrize(
    ("scenario", "kernels"), [("two-threads", 10000), ("thread-waves", 800), ("reset", 3)]
)
def test_the_collector_is_clean_under_thread_sanitizer(scenario, kernels):
    assert sum(calls(record_under_thread_sanitizer(scenario, 0), "kernels").values()) == kernels


def test_thread_sanitizer_would_report_a_race():
    assert record_under_thread_sanitizer("data-race", 66)["profile"]["exit_status"] == 66


def nsight_rows(path):
    """For each process, its rows as replay-workload reads them."""
    operation = "globalPid >> 24, start, end, deviceId, contextId, streamId, correlationId"
    selections = {
        "KERNEL": f"10, {operation}, (SELECT value FROM StringIds WHERE id = demangledName)",
        "MEMCPY": f"1, {operation}, ''",
        "MEMSET": f"2, {operation}, ''",
        "RUNTIME": "5, globalTid >> 24, start, end, 0, 0, globalTid & 0xffffff, correlationId, ''",
    }
    processes = defaultdict(list)
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as export:
        tables = {name for (name,) in export.execute("SELECT name FROM sqlite_master")}
        for kind, columns in selections.items():
            if (table := f"CUPTI_ACTIVITY_KIND_{kind}") in tables:
                for number, process, *rest in export.execute(f"SELECT {columns} FROM {table}"):
                    processes[process].append((number, *rest))
    return processes


@pytest.mark.parametrize(
    "name",
    ["torch-2gpu-h100", "torch-2gpu-before", "torch-2gpu-after", "cupy-nvtx-t4", "saxpy-mpi-a100-2022"],
)
def test_a_replayed_nsight_export_gives_its_known_account(corpus, name):
    file = f"nsys/{name}.sqlite"
    processes = nsight_rows(corpus / file)
    into_the_past = time.monotonic_ns() - max(row[2] for rows in processes.values() for row in rows)
    for process, rows in processes.items():
        lines = [
            (kind, start + into_the_past, end + into_the_past, *rest) for kind, start, end, *rest in rows
        ]
        Path(f"{process}.rows").write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
    script = 'for rows in *.rows; do "$0" "$rows" || exit; done'
    document = record("sh", "-c", script, DOUBLES / "replay-workload", env={"STAND_IN_SHUFFLE": "1"})
    devices = by_name(document["devices"], "ordinal")
    expected = expected_accounts(corpus)[file]
    assert devices.keys() == expected.keys()
    for ordinal, account in expected.items():
        for key, value in account.items():
            assert abs(devices[ordinal][key] - value) <= (1000 if key.endswith("_ns") else 0), key

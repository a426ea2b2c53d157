"""Importing a spool folder by itself: whole, unfinished or damaged."""

import random
import shutil
import struct
from pathlib import Path

import pytest
from recording import (
    CUDA_WORKLOAD,
    NVTX_WORKLOAD,
    calls,
    needs_collector,
    record,
    running,
    spool_folders,
)
from support import anomalies, dlperf, report

pytestmark = needs_collector

PAGE = 4096
SPOOL = Path("spool")


def keep_spool(workload, scenario):
    """Copies the spool to SPOOL once the workload has ended, and returns its process file."""
    record("sh", "-c", f'"$0" {scenario} && cp -r "$DLPERF_SPOOL" {SPOOL}', workload)
    [process_file] = SPOOL.glob("*.spool")
    return process_file


def imported(folder=SPOOL):
    dlperf("import", "-o", "imported.dlperf", folder)
    return report("imported.dlperf")


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def test_the_spool_of_a_killed_launcher_can_be_imported_while_the_job_runs():
    with running(NVTX_WORKLOAD, "wait-in-range") as process:
        process.kill()
        process.wait()
        [folder] = spool_folders()
        document = imported(folder)
    assert calls(document) == {"step": 100, "waiting": 1}
    assert document["profile"]["command"].endswith("wait-in-range")
    assert (document["profile"]["complete"], document["profile"]["exit_status"]) == (False, None)
    assert anomalies(document)["unfinished-recording"] == 1


def test_a_damaged_chunk_costs_only_itself():
    process_file = keep_spool(NVTX_WORKLOAD, "many-names")
    overwrite(process_file, PAGE, b"garbage!")
    document = imported()
    assert anomalies(document)["damaged-spool"] == 1
    assert 60001 - PAGE // 24 <= document["profile"]["events"] < 60001


def test_a_cut_file_keeps_its_whole_records():
    process_file = keep_spool(NVTX_WORKLOAD, "hundred-ranges")
    process_file.write_bytes(process_file.read_bytes()[: PAGE + 24 + 16 + 16 + 32 + 9 * 24 + 5])
    document = imported()
    assert calls(document) == {"step": 10}
    assert anomalies(document)["damaged-spool"] == 1


def test_process_files_are_read_without_the_run_file():
    keep_spool(CUDA_WORKLOAD, "three-kernels")
    (SPOOL / "run.info").unlink()
    document = imported()
    assert calls(document, "kernels") == {"work": 3}
    assert anomalies(document) == {"damaged-spool": 1}


def test_a_newer_spool_is_refused():
    keep_spool(NVTX_WORKLOAD, "hundred-ranges")
    overwrite(SPOOL / "run.info", 8, struct.pack("=I", 99))
    [line] = dlperf("import", "-o", "imported.dlperf", SPOOL, status=1).stderr.splitlines()
    assert "newer dlperf-tui (spool version 99)" in line
    assert not Path("imported.dlperf").exists()


@pytest.mark.parametrize(
    ("workload", "scenario"), [(CUDA_WORKLOAD, "every-kind"), (NVTX_WORKLOAD, "every-call")]
)
def test_random_damage_never_fails_an_import(workload, scenario):
    process_file = keep_spool(workload, scenario)
    original = shutil.copy(process_file, "original")
    content = process_file.read_bytes()
    used_words = [at for at in range(0, len(content), 4) if any(content[at : at + 4])]
    events = imported()["profile"]["events"]
    generator = random.Random(1)
    noticed = 0
    for _ in range(40):
        shutil.copy(original, process_file)
        for offset in generator.sample(used_words, 4):
            overwrite(
                process_file, offset, generator.choice([b"\0" * 4, b"\xff" * 4, generator.randbytes(4)])
            )
        noticed += imported()["profile"]["events"] < events
    assert noticed > 10

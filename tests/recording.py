"""Records the test workloads of tests/doubles and reads the result."""

import os
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from support import BUILD, PROGRAM, by_name, dlperf, report

DOUBLES = BUILD / "tests" / "doubles"
COLLECTOR = BUILD / "collectors" / "libdlperf-collector.so"
NVTX_WORKLOAD = DOUBLES / "nvtx-workload"
CUDA_WORKLOAD = DOUBLES / "cuda-workload"
STAND_IN_CUPTI = DOUBLES / "libstand-in-cupti.so"
PROFILE = Path("run.dlperf")
RUN = ["run", "-o", PROFILE, "--no-tui", "--"]

needs_collector = pytest.mark.skipif(
    not COLLECTOR.exists(), reason="built without the CUPTI and NVTX headers"
)


def record(*command, status=0, env=None, options=()):
    """Records a command into PROFILE and returns the report."""
    dlperf(
        RUN[0],
        *options,
        *RUN[1:],
        *command,
        status=status,
        env={"DLPERF_CUPTI": str(STAND_IN_CUPTI)} | (env or {}),
    )
    return report(PROFILE)


def stand_in_libraries(**names):
    """An environment in which the loader finds stand-ins under real names: nvml="libnvidia-ml.so.1"."""
    folder = Path("libraries").absolute()
    folder.mkdir(exist_ok=True)
    for double, name in names.items():
        (folder / name).symlink_to(DOUBLES / f"libstand-in-{double}.so")
    return {"LD_LIBRARY_PATH": str(folder)}


def query(sql, *parameters):
    with closing(sqlite3.connect(f"file:{PROFILE}?mode=ro", uri=True)) as database:
        return database.execute(sql, parameters).fetchall()


def calls(document, section="ranges"):
    return {row["name"]: row["calls"] for row in document[section]}


def layer_times(document):
    return {row["name"]: row["gpu_ns"] for row in document["layers"]}


def message(document, kind):
    return by_name(document["anomalies"], "kind")[kind]["message"]


def spool_folders():
    return list(Path(os.environ["TMPDIR"]).glob("dlperf-spool-*"))


@contextmanager
def running(*command, launcher=(), stdin=subprocess.PIPE):
    """Starts a recording in a session of its own, and yields once the workload prints "ready"."""
    with subprocess.Popen(
        [*launcher, PROGRAM, *RUN, *command],
        stdin=stdin,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

"""Nsight Systems exports and reports."""

import gzip
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from nsight import Export, global_id
from support import PROGRAM, anomalies, by_name, dlperf, error_line, report, sql

REPORT_MAGIC = b"NVIDIA Tegra Profiler Report 2025@3@1@90-0v0."


def query(path, statement):
    dlperf("import", "-o", "saved.dlperf", path)
    return sql("saved.dlperf", statement)


def piped(content):
    command = [PROGRAM, "report", "--format", "json", "-"]
    return json.loads(subprocess.run(command, input=content, capture_output=True, check=True).stdout)


def temporary_files():
    return os.listdir(os.environ["TMPDIR"])


@pytest.fixture
def export():
    export = Export()
    export.nvtx("predict:net", -100, 900)
    export.nvtx("aten::mm, seq = 4, op_id = 9", 0, 100)
    export.call("cudaLaunchKernel_v7000", 10, 30, 1)
    export.call("cudaLaunchKernel", 11, 29, 1, event_class=67)
    export.kernel("gemm(float*)", 200, 500, correlation=1, gridX=4, gridY=2, gridZ=1, registersPerThread=32)
    export.call("cuMemcpyAsync", 110, 130, 2, event_class=1)
    export.gpu_row("MEMCPY", 450, 600, correlation=2, bytes=64, copyKind=1, srcKind=1, dstKind=2)
    export.gpu_row("MEMSET", 700, 710, bytes=8, memKind=2)
    export.gpu_row("SYNCHRONIZATION", 610, 690, syncType=3)
    return export


def test_events(export):
    path = export.write()
    assert query(path, "SELECT name, kind, start_ns, end_ns, layer, bytes FROM events ORDER BY start_ns") == [
        ("predict:net", "range", 0, 1000, None, None),
        ("aten::mm", "range", 100, 200, "aten::mm", None),
        ("cudaLaunchKernel", "runtime", 110, 130, "aten::mm", None),
        ("cuMemcpyAsync", "driver", 210, 230, "Memcpy HtoD (Pinned -> Device)", None),
        ("gemm(float*)", "kernel", 300, 600, "aten::mm", None),
        ("Memcpy HtoD (Pinned -> Device)", "copy", 550, 700, "Memcpy HtoD (Pinned -> Device)", 64),
        ("Stream Sync", "gpu_wait", 710, 790, None, None),
        ("Memset (Device)", "memset", 800, 810, "Memset (Device)", 8),
    ]
    assert query(path, "SELECT grid_x, grid_y, registers, network FROM kernels") == [(4, 2, 32, "net")]
    (device,) = report(path)["devices"]
    parts = [device[f"{part}_ns"] for part in ("span", "compute", "copy", "memset", "idle")]
    assert parts == [510, 300, 100, 10, 100]


@pytest.mark.parametrize("uuids", [["aa-01", "bb-02"], ["00-00", "00-00"]])
def test_processes_have_their_own_ordinals_ids_and_domains(uuids):
    export = Export()
    for pid, gpu, domain in [(10, 1, "TensorRT"), (11, 0, "mine")]:
        export.add("TARGET_INFO_GPU", id=gpu, cuDevice=1 - gpu, name=f"Model {gpu}", uuid=uuids[gpu])
        export.add("TARGET_INFO_CUDA_DEVICE", pid=pid, cudaId=0, gpuId=gpu)
        export.add("MPI_RANKS", globalTid=global_id(pid, pid), rank=pid - 10)
        export.nvtx(None, 0, 50, pid, textId=export.string(f"range{pid}"), domainId=1)
        export.nvtx(domain, -5000, None, pid, eventType=75, domainId=1)
        export.call("cudaLaunchKernel_v7000", 10, 20, 5, pid)
        export.kernel(f"k{pid}", 100, 100 + pid, pid=pid, correlation=5)
    document = report(export.write())
    devices = {row["name"]: (row["ordinal"], row["ranks"], row["compute_ns"]) for row in document["devices"]}
    assert devices == {"Model 1": (0, [0], 10), "Model 0": (0, [1], 11)}
    assert {row["uuid"] for row in document["devices"]} == {
        f"GPU-{u}" if u[0] != "0" else None for u in uuids
    }
    assert {row["name"]: row["gpu_ns"] for row in document["layers"]} == {"range10": 10, "k11": 11}
    assert document["profile"]["duration_ns"] == 111


def test_sequence_numbers_credit_backward_work():
    export = Export()
    export.nvtx("layer:Linear:fc", 1, 100)
    export.nvtx("aten::mm, seq = 4, op_id = 9", 10, 90)
    export.nvtx("autograd::engine::evaluate_function: MmBackward0, seq = 4, op_id = 10", 200, 300)
    export.call("cudaLaunchKernel_v7000", 210, 220, 1)
    export.kernel("gemm", 230, 260, correlation=1)
    dlperf("import", "-o", "saved.dlperf", export.write())
    assert by_name(report("saved.dlperf")["layers"])["fc"]["backward_gpu_ns"] == 30
    assert b"op_id" not in Path("saved.dlperf").read_bytes()


def test_an_old_export_names_gpus_by_their_cuda_ordinal(export):
    export.add("TARGET_INFO_GPU", id=0, cuDevice=1, name="Other")
    export.add("TARGET_INFO_GPU", id=1, cuDevice=0, name="Used")
    assert [(row["name"], row["ordinal"]) for row in report(export.write())["devices"]] == [("Used", 0)]


def test_a_wait_is_on_the_device_of_its_context():
    export = Export()
    export.kernel("k", 10, 20, deviceId=1, contextId=2)
    export.gpu_row("SYNCHRONIZATION", 10, 25, deviceId=0, contextId=2, syncType=3)
    assert query(export.write(), "SELECT count(DISTINCT device), count(*) FROM events") == [(1, 2)]


def test_damage_is_counted(export):
    export.nvtx("open", 50, None)
    export.nvtx("moment", 60, None, eventType=34)
    export.kernel("untimed", 0, 0)
    export.kernel("untimed", -1_700_000_000_000_000_000, 5)
    export.kernel("reversed", 9, 5)
    export.gpu_row("KERNEL", 800, 810, demangledName=999)
    document = report(export.write())
    counts = {"unclosed-range": 1, "untimed": 2, "reversed-time": 1, "missing-name": 1, "no-launch": 2}
    assert anomalies(document) == counts
    assert by_name(document["ranges"])["open"]["total_ns"] == 850
    assert document["profile"]["duration_ns"] == 1000


def test_graphs_libraries_memory_and_overhead():
    export = Export()
    export.call("cudaGraphLaunch_v10000", 10, 20, 1)
    export.gpu_row("GRAPH_TRACE", 30, 130, correlation=1, graphId=2)
    thread = global_id(10, 10)
    export.add("CUBLAS_EVENTS", start=200, end=300, globalTid=thread, nameId=export.string("cublasSgemm_v2"))
    export.call("cudaLaunchKernel_v7000", 210, 220, 2)
    export.kernel("_Z4gemmPf", 230, 400, correlation=2)
    for start, address, size, release in [(11, 1, 100, 0), (12, 2, 50, 0), (13, 1, 100, 1), (14, 3, 70, 0)]:
        row = {"globalPid": global_id(10), "deviceId": 0, "memKind": 2, "memoryOperationType": release}
        export.add("CUDA_GPU_MEMORY_USAGE_EVENTS", start=start, address=address, bytes=size, **row)
    export.add("PROFILER_OVERHEAD", start=-900, end=-800, globalTid=thread, nameId=export.string("start"))
    document = report(export.write())
    layers = {row["name"]: (row["source"], row["gpu_ns"]) for row in document["layers"]}
    assert layers == {"cublasSgemm_v2": ("library", 170), "CUDA graph 2": ("kernel", 100)}
    assert document["kernels"][0]["name"] == "gemm(float*)"
    assert document["devices"][0]["peak_memory_bytes"] == 150
    assert document["profile"]["duration_ns"] == 390
    assert anomalies(document) == {"whole-graph": 1}


def test_the_environment_stays_out(export):
    export.string("API_KEY=SECRET-1")
    export.add("TARGET_INFO_SYSTEM_ENV", name="Hostname", value="node7")
    export.add("TARGET_INFO_SYSTEM_ENV", name="DeviceEnvironment", value="API_KEY=SECRET-2")
    export.add("PROCESSES", globalPid=global_id(99), name="another --password SECRET-3")
    export.add("META_DATA_CAPTURE", name="PROCESS_0:ENVIRONMENT_VARIABLE", value="API_KEY=SECRET-4")
    words = ["API_KEY=SECRET-5", "python", *"abcdefghij"]
    for index, word in reversed(list(enumerate(words))):
        export.add("META_DATA_CAPTURE", name=f"PROCESS_0:ARGUMENT_{index}", value=word)
    export.add("META_DATA_CAPTURE", name="PROCESS_0:COMMAND", value="env")
    dlperf("import", "-o", "saved.dlperf", export.write())
    assert b"SECRET" not in Path("saved.dlperf").read_bytes()
    document = report("saved.dlperf")
    assert document["profile"]["command"] == "env python a b c d e f g h i j"
    assert document["devices"][0]["host"] == "node7"


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        (["bash", "-c", "cd x; a=SECRET B='a SECRET' python t.py lr=1"], "bash -c cd x; python t.py lr=1"),
        (["sh", "-c", "export key=SECRET && run"], "sh -c export && run"),
        (["/bin/env", "-i", "http_proxy=SECRET", "A=a SECRET", "run", "lr=1"], "/bin/env -i run lr=1"),
        (["srun", "--export=ALL,KEY=SECRET", "run"], "srun --export=ALL, run"),
    ],
)
def test_variables_that_the_command_sets_stay_out(export, words, kept):
    for index, word in enumerate(words):
        export.add("META_DATA_CAPTURE", name=f"PROCESS_0:ARGUMENT_{index}", value=word)
    assert report(export.write())["profile"]["command"] == kept


def test_names_that_are_not_utf8_are_repaired(export):
    path = export.write()
    path.write_bytes(path.read_bytes().replace(b"gemm(", b"g\xffmm("))
    dlperf("import", "-o", "saved.dlperf", path)
    assert anomalies(report("saved.dlperf"))["repaired-text"] == 1
    assert any("g\ufffdmm" in name for (name,) in sql("saved.dlperf", "SELECT name FROM events"))


def test_any_name_gzip_pipes_and_nothing_is_written(export):
    Path("in").mkdir()
    path = export.write("in/a ?b#%41.json")
    sql(path, "PRAGMA journal_mode = WAL")
    content = path.read_bytes()
    expected = report(path)
    assert expected["profile"]["events"] == 8
    assert (os.listdir("in"), path.read_bytes()) == ([path.name], content)
    Path("zipped").write_bytes(gzip.compress(content))
    assert report("zipped") == piped(content) == piped(gzip.compress(content)) == expected
    assert not temporary_files()


def test_a_cut_export_keeps_only_whole_rows():
    export = Export()
    for i in range(2000):
        export.kernel("k", 1000 * i + 1, 1000 * i + 8)
    content = export.write().read_bytes()
    counts = []
    for cut in (len(content) // 2 // 4096 * 4096, len(content) - 5000, len(content) - 1):
        Path("cut").write_bytes(content[:cut])
        document = report("cut")
        (kernel,) = document["kernels"]
        assert (kernel["name"], kernel["min_ns"], kernel["max_ns"]) == ("k", 7, 7)
        assert not document["profile"]["complete"]
        assert "truncated" in anomalies(document)
        counts.append(kernel["calls"])
    assert 0 < counts[0] < counts[1] < counts[2] < 2000
    for cut in (200, 4096, 8192):
        Path("cut").write_bytes(content[:cut])
        assert "cut short" in error_line("report", "cut")

    Path("holed").write_bytes(content[:-4096] + bytes(4096))
    assert "damaged-table" in anomalies(report("holed"))


def stand_in_nsys(script):
    Path("bin").mkdir(exist_ok=True)
    Path("bin/nsys").write_text(f"#!/bin/sh\n{script}\n")
    Path("bin/nsys").chmod(0o755)
    Path("run.nsys-rep").write_bytes(REPORT_MAGIC)
    return {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}


def test_a_report_is_exported_by_nsys(export):
    expected = report(export.write())
    env = stand_in_nsys(
        '[ "$1 $2 $3 $4" = "export --type sqlite --output" ] && cmp "$6" run.nsys-rep || exit 1\n'
        'echo Processing; cp run.sqlite "$5"'
    )
    Path("zipped").write_bytes(gzip.compress(REPORT_MAGIC))
    for name in ("run.nsys-rep", "zipped"):
        assert json.loads(dlperf("report", "--format", "json", name, env=env).stdout) == expected
    assert not temporary_files()


def test_a_report_that_cannot_be_exported():
    env = stand_in_nsys("echo 'Version of report is too new' >&2; exit 1")
    assert "Version of report is too new" in error_line("report", "run.nsys-rep", env=env)
    message = error_line("report", "run.nsys-rep", env={"PATH": "/nowhere"})
    assert "nsys export --type sqlite run.nsys-rep" in message
    assert not temporary_files()


def test_an_interrupted_export_leaves_nothing():
    env = stand_in_nsys('touch "$5" started; exec sleep 600')
    with subprocess.Popen([PROGRAM, "report", "run.nsys-rep"], env=os.environ | env) as process:
        while not Path("started").exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert process.wait(120) == -signal.SIGTERM
    assert not temporary_files()


def test_an_export_without_a_table_of_ranks_has_them_as_thread_names():
    export = Export()
    export.nvtx("MPI Rank 3", 0, None, 10, eventType=39)
    export.nvtx(None, 0, None, 11, eventType=39, textId=export.string("MPI Rank 12"))
    export.nvtx("MPI Rank helper", 0, None, 12, eventType=39)
    for pid in (10, 11, 12):
        export.nvtx("work", 0, 50, pid)
    assert [row["rank"] for row in report(export.write())["ranks"]] == [3, 12]

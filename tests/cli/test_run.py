"""`run` as a launcher: what the workload sees, how it ends, and what goes wrong before it starts."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from recording import (
    COLLECTOR,
    NVTX_WORKLOAD,
    PROFILE,
    RUN,
    calls,
    needs_collector,
    query,
    record,
    running,
    spool_folders,
)
from support import BUILD, PROGRAM, anomalies, dlperf, report

pytestmark = needs_collector

# Makes standard input the controlling terminal of the new session, as a login does.
ON_TERMINAL = [
    sys.executable,
    "-c",
    "import fcntl, os, sys, termios\n"
    "fcntl.ioctl(0, termios.TIOCSCTTY, 0)\n"
    "os.execv(sys.argv[1], sys.argv[1:])",
]


def test_a_run_that_records_nothing_is_an_empty_profile():
    document = record("true")
    profile = document["profile"]
    assert (profile["source"], profile["events"], profile["complete"]) == ("recording", 0, True)
    assert anomalies(document) == {"no-gpu-data": 1}
    assert not spool_folders()


def test_the_workload_keeps_its_streams_and_status():
    result = dlperf(*RUN, "sh", "-c", "cat; echo complaint >&2; exit 7", stdin="hello\n", status=7)
    assert result.stdout == "hello\n"
    assert "complaint\n" in result.stderr
    assert f"recording to {os.environ['TMPDIR']}/dlperf-spool-" in result.stderr
    assert report(PROFILE)["profile"]["exit_status"] == 7


@pytest.mark.parametrize("probe", [["ls", "/proc/self/fd"], ["grep", "SigBlk", "/proc/self/status"]])
def test_the_workload_inherits_no_descriptors_or_blocked_signals(probe):
    assert dlperf(*RUN, *probe).stdout == subprocess.check_output(probe, text=True)


def test_the_command_is_quoted_for_a_shell():
    command = ["true", "plain-1.5", "two words", "it's", "", "$HOME", "é"]
    assert shlex.split(record(*command)["profile"]["command"]) == command


def test_only_the_rank_is_kept_from_the_environment():
    record(
        NVTX_WORKLOAD, "hundred-ranges", env={"RANK": "3", "SLURM_PROCID": "0", "TOKEN": "not-for-profiles"}
    )
    assert query("SELECT DISTINCT rank FROM events") == [(3,)]
    assert b"not-for-profiles" not in PROFILE.read_bytes()


def test_another_tools_injection_is_replaced():
    document = record(NVTX_WORKLOAD, "hundred-ranges", env={"NVTX_INJECTION64_PATH": "/nowhere.so"})
    assert calls(document) == {"step": 100}


def test_a_relative_spool_folder_survives_a_change_of_folder():
    document = record("sh", "-c", 'cd / && exec "$0" hundred-ranges', NVTX_WORKLOAD, env={"TMPDIR": "."})
    assert calls(document) == {"step": 100}


@pytest.mark.parametrize(
    ("command", "content", "mode", "status", "advice"),
    [
        ("no-such-program", None, 0, 127, "command not found"),
        ("./no-such-program", None, 0, 127, "command not found"),
        ("job", "#!/bin/sh\n", 0o755, 127, "put ./ before"),
        ("./job", "#!/bin/sh\n", 0o644, 126, "Permission denied"),
        ("./job", "echo\n", 0o755, 126, "needs a #! line"),
        ("./job", "#!/no/such/shell\n", 0o755, 126, "interpreter is missing"),
    ],
)
def test_a_command_that_cannot_start(command, content, mode, status, advice):
    if content:
        Path("job").write_text(content)
        Path("job").chmod(mode)
    [line] = dlperf(*RUN, command, status=status).stderr.splitlines()
    assert command in line
    assert advice in line
    assert not PROFILE.exists()
    assert not spool_folders()


def test_no_spool_folder_means_no_run():
    [line] = dlperf(*RUN, "touch", "ran", status=125, env={"TMPDIR": "/no/such/folder"}).stderr.splitlines()
    assert "/no/such/folder: cannot make the spool folder" in line
    assert not Path("ran").exists()


def test_a_program_without_its_collector_says_so():
    copy = shutil.copy(PROGRAM, Path.cwd())
    result = subprocess.run([copy, *RUN, "true"], capture_output=True, text=True, check=False)
    assert result.returncode == 125
    assert "libdlperf-collector.so is missing" in result.stderr


def test_an_installed_program_finds_its_collector(tmp_path):
    root = tmp_path / "root"
    subprocess.run(
        ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root], check=True
    )
    installed = {path.name: path for path in root.rglob("*") if path.is_file()}
    assert "annotate.h" in installed
    assert not [name for name in installed if "stand-in" in name or "workload" in name]
    output = subprocess.check_output(
        [installed["dlperf-tui"], *RUN, "printenv", "CUDA_INJECTION64_PATH"], text=True
    )
    assert output == f"{installed[COLLECTOR.name]}\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_reaches_the_workload_once(send, number):
    with running(NVTX_WORKLOAD, "count-signals") as process:
        send(process.pid, number)
        assert process.communicate(timeout=60) == ("signals: 1\n", None)
        assert process.returncode == 0
    assert calls(report(PROFILE)) == {"clean-up": 1}


@pytest.mark.parametrize("event", ["ctrl-c", "hang-up"])
def test_the_terminals_signals_reach_the_workload_once(event):
    descriptor, terminal = os.openpty()
    with (
        open(descriptor, "wb", 0) as keyboard,
        running(NVTX_WORKLOAD, "count-signals", launcher=ON_TERMINAL, stdin=terminal) as process,
    ):
        os.close(terminal)
        if event == "ctrl-c":
            keyboard.write(b"\x03")
        else:
            keyboard.close()
        assert process.communicate(timeout=60) == ("signals: 1\n", None)
    assert calls(report(PROFILE)) == {"clean-up": 1}


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_workload_ended_by_a_signal_leaves_its_profile(send):
    with running(NVTX_WORKLOAD, "wait-in-range") as process:
        send(process.pid, signal.SIGTERM)
        assert process.wait(timeout=60) == 128 + signal.SIGTERM
    document = report(PROFILE)
    assert calls(document) == {"step": 100, "waiting": 1}
    assert (document["profile"]["complete"], document["profile"]["exit_status"]) == (False, 143)


def test_a_hang_up_stays_ignored_under_nohup():
    with running(NVTX_WORKLOAD, "wait-in-range", launcher=["nohup"]) as process:
        os.killpg(process.pid, signal.SIGHUP)
        process.communicate("\n", timeout=60)
        assert process.returncode == 0
    assert report(PROFILE)["profile"]["complete"]


def test_the_collector_needs_only_libc_and_exports_only_its_entry_points():
    dynamic = subprocess.check_output(["readelf", "-d", COLLECTOR], text=True)
    needed = {line.split("[")[1].split(".")[0] for line in dynamic.splitlines() if "(NEEDED)" in line}
    assert "libc" in needed
    assert not {name for name in needed - {"libc", "libdl", "libpthread"} if not name.startswith("ld")}
    assert "NODELETE" in dynamic
    exported = set(
        subprocess.check_output(["nm", "-D", "--defined-only", COLLECTOR], text=True).split()[2::3]
    )
    exported = {name for name in exported if not name.startswith("dlperf_python_")}
    assert exported - {"InitializeInjectionNvtxExtension"} == {
        "InitializeInjection",
        "InitializeInjectionNvtx2",
        "__itt_api_init",
    }

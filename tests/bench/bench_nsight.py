"""From a command to its first frame, for an Nsight Systems export that has never been opened."""

import os
import pty
import select
import shutil
import signal
import sys
import termios
import time
from pathlib import Path

from harness import MILLION, Cost, benchmark, check, fastest, find_peer, generated, show
from support import PROGRAM, report

LONGEST_WAIT_SECONDS = 90
# Left alone, DuckDB would download an extension. Without it nsys-ai reads the file through SQLite.
OFFLINE_NSYS_AI = """
import functools, sys, duckdb
duckdb.connect = functools.partial(duckdb.connect, config={"autoinstall_known_extensions": False})
from nsys_ai.__main__ import main
sys.exit(main())
"""


def time_to_show(wanted, *command):
    """Runs a command in a terminal until it has drawn that text. None, and says so, if it does not."""
    shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)
    start = time.perf_counter()
    pid, terminal = pty.fork()
    if not pid:
        termios.tcsetwinsize(0, (50, 200))
        os.execve(command[0], command, os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
    drawn = b""
    try:
        while wanted not in drawn and time.perf_counter() < start + LONGEST_WAIT_SECONDS:
            if select.select([terminal], [], [], 1)[0]:
                drawn += os.read(terminal, 1 << 16)
    except OSError:  # it has ended
        pass
    seconds = time.perf_counter() - start
    os.kill(pid, signal.SIGKILL)
    usage = os.wait4(pid, 0)[2]
    os.close(terminal)
    if wanted not in drawn:
        show("Left out", f"{command[0]} had not drawn {wanted} after {seconds:.0f} s: {drawn[-200:]}")
        return None
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


@benchmark("nsight")
def nsight():
    """The first frame of a 1M-row Nsight Systems export."""
    export = generated("nsight", MILLION)
    (ours,) = fastest(3, lambda: time_to_show(b"MadeUpNet", PROGRAM, export) or sys.exit(1))
    show("dlperf-tui", ours)
    if peer := find_peer("nsys-ai"):
        python = Path(peer).read_text().splitlines()[0].removeprefix("#!")
        whole = ["--gpu", "0", "--trim", "0", str(report(export)["profile"]["duration_ns"] / 1e9)]
        theirs = time_to_show(b"implicit_gemm", python, "-c", OFFLINE_NSYS_AI, "timeline", export, *whole)
        if theirs:
            show("nsys-ai timeline", theirs)
            check("Nsight first frame", theirs.seconds / ours.seconds, "times as fast", at_least=8)

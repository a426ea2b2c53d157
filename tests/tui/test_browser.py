"""The profile browser."""

import gzip
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from nsight import Export
from pty_terminal import Terminal
from support import SYNTHETIC, dlperf, play

WIDE = "size=160x24"
ALL = ["slow.dlperf", "fast.dlperf", "trace", "run.sqlite", "sub/"]


def write_export(name, command, busy_ns):
    export = Export()
    export.add("META_DATA_CAPTURE", name="PROCESS_0:COMMAND", value=command)
    export.add("TARGET_INFO_GPU", id=0, cuDevice=0, name="NVIDIA T1000")
    export.nvtx("all", 0, 2 * busy_ns + 2000)
    export.kernel("k", 0, busy_ns)
    return export.write(name)


@pytest.fixture(autouse=True)
def folder(private_folders):
    for name, busy_ns in [("fast", 1000), ("slow", 4000)]:
        export = write_export(f"../{name}.sqlite", f"./train --{name}ly", busy_ns)
        dlperf("import", "-o", f"{name}.dlperf", export)
    write_export("run.sqlite", "./serve", 500)
    Path("trace").write_bytes(gzip.compress(SYNTHETIC.read_bytes()))
    Path("sub").mkdir()
    shutil.copy("fast.dlperf", "sub/inner.dlperf")
    Path("config.json").write_text('{"hidden_size": 768}')
    Path("notes.txt").write_text("not a trace")
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("CREATE TABLE t (x)")
    os.mkfifo("pipe")
    os.symlink("nowhere", "dangling")
    for age, name in enumerate(ALL):
        os.utime(name, (0, 1_000_000_000 - age * 86400))


def rows(screen):
    """Each row's text by its name, in order."""
    lines = screen[: screen.index("───")].splitlines()[3:]
    return {line[2:].split()[0]: line for line in lines if line.strip()}


def test_it_lists_by_content_and_imports_nothing(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    listed = rows(play(".", WIDE))
    assert list(listed) == ALL
    assert re.search(
        r"profile +2001-09-09 .* \./train --slowly +T1000 +10\.0 µs .* 40%", listed["slow.dlperf"]
    )
    assert re.search(r"nsight .* not opened", listed["run.sqlite"])
    assert not list(Path(os.environ["XDG_CACHE_HOME"]).rglob("*.dlperf"))


def test_open_and_come_back():
    assert "1 Timeline" in play(".", WIDE, "↓ ↓ ↓ Enter")
    line = rows(play(".", WIDE, "↓ ↓ ↓ Enter 2 q"))["run.sqlite"]
    assert re.search(r"▸.* \./serve +T1000 +3\.00 µs .* 17%", line)


def test_sort_and_filter():
    assert list(rows(play(".", WIDE, "O"))) == [*ALL[-2::-1], "sub/"]
    assert list(rows(play(".", WIDE, "← ←"))) == sorted(ALL)
    assert list(rows(play(".", WIDE, "o o o o o O")))[:2] == ["fast.dlperf", "slow.dlperf"]
    assert list(rows(play(".", WIDE, "/ type=fastly Enter"))) == ["fast.dlperf"]
    assert list(rows(play(".", WIDE, "/ type=nsight Enter"))) == ["run.sqlite"]
    assert list(rows(play(".", WIDE, "/ type=none Enter Enter d Space Esc"))) == ALL


def test_folders():
    assert list(rows(play(".", "End Enter"))) == ["inner.dlperf"]
    assert "▸" in rows(play(".", "End Enter Esc"))["sub/"]
    assert list(rows(play("sub", "u"))) == ALL
    Path("empty").mkdir()
    assert "No profiles or traces here" in play("empty", "Enter Space d e r O")


def test_two_marks_open_the_diff():
    assert "Mark two files" in play(".", "Space d")
    listed = rows(play(".", "↓ Space ↑ Space"))
    assert (listed["fast.dlperf"][0], listed["slow.dlperf"][0]) == ("A", "B")
    for keys in ("↓ Space ↑ Space End d", "↓ Space ↑ d", "End Enter Space Esc Home d"):
        title = play(".", "size=300x24", keys).splitlines()[0]
        assert re.search(r"Diff .*(fast|inner)\.dlperf.*slow\.dlperf", title), title
    assert list(rows(play(".", "↓ Space ↑ d q"))) == ALL


def test_a_damaged_profile_is_listed_and_explained():
    Path("cut.dlperf").write_bytes(Path("fast.dlperf").read_bytes()[:5000])
    screen = play(".", "size=300x24", "Enter")
    assert "damaged" in rows(screen)["cut.dlperf"]
    assert "the profile is truncated" in screen.splitlines()[-1]


def test_any_size():
    sizes = [f"size={width}x{height}" for width in (1, 40, 47, 80, 250) for height in (1, 12, 18, 60)]
    assert "Utilization" in play(".", "Space", *(f"{size} End o click=9,5" for size in sizes))


def test_no_arguments_on_a_terminal():
    terminal = Terminal()
    try:
        terminal.expect("slow.dlperf")
        terminal.expect("1 Timeline", "\r")
        terminal.expect("fast.dlperf", "q")
        shutil.copy("fast.dlperf", "new.dlperf")
        terminal.expect("new.dlperf", "r")
        os.write(terminal.master, b"q")
        assert terminal.finish() == 0
    finally:
        terminal.process.kill()
        terminal.process.wait()

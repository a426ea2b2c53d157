"""The Hotspots view and the timeline's thread rows, on hand-made samples."""

import os
import re
from pathlib import Path

import pytest
from kineto import Trace
from samples import CPU_USE, READ_RATE, RESIDENT, Samples, training_samples
from support import SYNTHETIC, play

SOURCE = (
    "def load():\n\tread_files()\n    parse()\n\ndef parse(): parse()\n    pass\ndot()\n\nload()\nforward()\n"
)


def rows(screen):
    """Each line's words."""
    return [" ".join(re.sub("[▸▌░▏]", " ", line).split()) for line in screen.splitlines()]


@pytest.fixture
def path():
    samples = training_samples().counter(CPU_USE, {10: 80, 100: 20}).counter(CPU_USE, {120: 55}, tid=2)
    samples.counter(RESIDENT, {10: 3 << 20}).counter(READ_RATE, {10: 2048})
    return samples.concurrency(1, 150, at=200).concurrency(2, 50, at=200).profile()


@pytest.fixture
def with_gpu():
    trace = Trace().range("predict:net", 100, 130).range("layer:Linear:fc", 114, 125)
    samples = training_samples().counter(CPU_USE, {10: 80})
    return samples.profile(trace.launch(101, "gemm", 112, 116).save(), name="gpu.dlperf")


def test_a_profile_of_samples_alone_opens_on_the_flame_graph(path):
    lines = play(path, "size=102x24").splitlines()
    assert "20 samples · 20.0 ms of CPU time" in lines[2]
    assert [lines[4].index("main 90%"), lines[4].index("libblas")] == [1, 91]
    assert [lines[5].index("load 50%"), lines[5].index("forward 40%")] == [1, 51]
    assert sum("parse 20%" in line for line in lines) == 3


def test_arrows_clicks_and_zoom(path):
    assert (
        "load here 50.0% (10 samples) everywhere self 30.0%, total 50.0%"
        in rows(play(path, "size=80x24"))[20]
    )
    assert "forward here 40.0%" in rows(play(path, "size=80x24 →"))[20]
    assert "libblas.so+0x1200 here 40.0%" in rows(play(path, "size=80x24 click=50,6"))[20]
    zoomed = play(path, "size=80x24 → Enter")
    assert "forward 40%" in rows(zoomed)
    assert "load" not in zoomed
    assert play(path, "size=80x24 → Enter Esc 0") == play(path, "size=80x24 →")
    assert "load 50%" in play(path, "size=80x24 → Enter ←")


def test_search_gives_the_share_and_visits_the_widest_first(path):
    screen = play(path, "size=80x24 / type=BLAS Enter")
    assert "'BLAS' is in 50.0% of the samples" in screen
    assert "libblas.so+0x1200 here" in rows(screen)[20]
    assert "libblas.so+0x80 here" in rows(play(path, "size=80x24 / type=blas Enter n"))[20]
    assert "is in 20.0%" in play(path, "size=80x24 / type=parse Enter")
    assert "No match" in play(path, "size=80x24 / type=zzz Enter")


def test_the_tables_have_callers(path):
    functions = rows(play(path, "size=80x24 b"))
    assert "libblas.so+0x1200 40.0% 40.0% 8 libblas.so" in functions
    assert "100.0% forward" in functions
    assert "100.0% main" in rows(play(path, "size=80x24 b u"))
    libraries = rows(play(path, "size=80x24 b b"))
    assert libraries[4:6] == ["Python 50.0% 90.0% 10", "libblas.so 50.0% 50.0% 10"]
    assert "80.0% Python" in rows(play(path, "size=80x24 b b ↓"))
    assert "parse" not in play(path, "size=80x24 b b ↓ Enter")
    assert "parse here 20.0%" in rows(play(path, "size=80x24 b / type=parse Enter Enter"))[20]


def test_threads_concurrency_and_hardware(path):
    screen = rows(play(path, "size=80x24 b b b"))
    assert screen[4:6] == ["app (main) 1 1 90.0% 18", "worker 2 1 10.0% 2"]
    assert {"1 150 µs 75.0%", "2 50.0 µs 25.0%", "Hardware: not available"} <= set(screen)


def test_source_lines_have_their_samples():
    source = Path("app.py").absolute()
    source.write_text(SOURCE)
    os.utime(source, (0, 0))
    path = training_samples(str(source)).profile()
    screen = play(path, "size=80x24 v")
    assert {"30.0% 30.0% 2 read_files()", "20.0% 3 parse()", "1 def load():"} <= set(rows(screen))
    assert "newer" not in screen
    assert re.search(r"▸ *20.0% +3", play(path, "size=80x24 v n"))
    source.write_text(SOURCE)
    assert "app.py is newer than the profile" in play(path, "size=80x24 v")
    source.write_text("pass\n")
    assert "app.py has changed" in play(path, "size=80x24 v")


def test_a_missing_source_file_still_has_its_lines(path):
    screen = play(path, "size=80x24 v")
    assert "app.py is not on this machine" in screen
    assert "30.0% 30.0% 2 (in load)" in rows(screen)
    assert "build it with -g" in play(path, "size=80x24 b v")


def test_a_layer_without_samples_does_not_empty_the_view():
    path = training_samples().profile(Trace().range("layer:Linear:fc", 50, 60).save())
    assert "Whole run  20 samples" in play(path, "/ type=fc Enter 5")
    assert "Layer fc  0 samples" in play(path, "/ type=fc Enter 5 o")


def test_scopes_follow_the_timeline(with_gpu):
    assert "Whole run  20 samples" in play(with_gpu, "5")
    assert "Working window while the GPU was idle  2 samples" in play(with_gpu, "5 g")
    assert "Layer fc  5 samples" in play(with_gpu, "/ type=fc Enter 5")
    assert "Layer fc while the GPU was idle  3 samples" in play(with_gpu, "/ type=fc Enter 5 g")
    assert "Whole run  20 samples" in play(with_gpu, "/ type=fc Enter 5 o")
    assert "Marked 30.0 µs  9 samples" in play(with_gpu, "m m 5")


def test_the_timeline_has_a_row_for_each_thread(path, with_gpu):
    screen = play(path, "size=80x24 1")
    for row in (r"CPU use .* 80%", r"Resident .* 3\.00 MiB", r"Reads .* 2\.00 KiB/s", r"CPU 2 .* 55%"):
        assert re.search(row, screen), row
    screen = play(with_gpu, "size=80x24")
    assert screen.count("CPU use") == screen.count("CPU main") == 1


def test_without_samples_it_says_how_to_get_them():
    assert "dlperf-tui run --sample" in play(SYNTHETIC, "5 b v g Enter")


def test_a_deep_stack_scrolls():
    path = Samples().sample(" ".join(f"f{depth}:1" for depth in range(300)), [1]).profile()
    assert "f299 100%" in play(path, "size=80x24")
    assert "all 100%" in play(path, "size=80x24 " + " ".join(["PgUp"] * 20))

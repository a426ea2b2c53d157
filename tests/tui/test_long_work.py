"""Work that grows with the input shows its progress and yields to Esc. play's cancel=N stands in for a
well-timed Esc, and a program that never ends for an import that is slow."""

import os
import re
import signal
from itertools import count
from pathlib import Path

import pytest
from kineto import Trace
from pty_terminal import has_ended, wait_until
from samples import training_samples
from support import dlperf, play
from training_traces import training_steps

STEPS = 400
MARK_ALL = "0 Home m End m"


def cached_files():
    return [path for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if path.is_file()]


def cancel_everywhere(path, before, keys):
    """Cancels at ever later reports, until the work is over first. Returns the progress lines."""
    earlier, lines = play(path, before).splitlines(), []
    for power in count():
        first, *screen = play(path, before, f"cancel={2**power}", keys).splitlines()
        if "Esc cancels" not in first:
            break
        lines.append(first)
        assert screen[-1].strip() == "Cancelled", (keys, power)
        assert screen[:-1] == earlier[:-1], (keys, power)
    assert lines, f"{keys} reported no progress"
    retried = play(path, before, "cancel=1", keys, "cancel=0", keys).splitlines()[-len(earlier) :]
    assert retried == play(path, before, keys).splitlines()
    return lines


def shows_a_share(lines):
    return any(re.search(r"Working: reading \d+%", line) for line in lines)


@pytest.fixture
def profile():
    trace, samples = training_steps(STEPS), training_samples()
    for index in range(3000):
        trace.operator("aten::view", 2000 * STEPS + index, 2000 * STEPS + index + 1)
        samples.sample(f"main:9 step{index % 50}:{index}", [300 + 200 * index])
    trace.range(f"ProfilerStep#{STEPS}", 2000 * STEPS, 2000 * STEPS + 4000)
    return samples.profile(trace.save())


def test_the_timeline_s_search(profile):
    assert shows_a_share(cancel_everywhere(profile, "/ type=>1s Enter", "n"))


def test_a_name_is_found_after_a_search_was_cancelled_among_the_names():
    trace = Trace()
    for index in range(3000):
        trace.range(f"step{index}", 10 * index, 10 * index + 5)
    path = trace.launch(30_000, "gemm", 30_010, 30_020).save()
    assert "Cancelled" in play(path, "/ type=gemm cancel=1 Enter")
    assert (
        play(path, "/ type=gemm cancel=1 Enter n").splitlines()[1:]
        == play(path, "/ type=gemm Enter").splitlines()
    )


def test_a_filter_is_cleared_if_drawing_it_is_cancelled(profile):
    screen = play(profile, "0 F type=gemm cancel=1 Enter").splitlines()
    assert screen[1:-1] == play(profile, "0").splitlines()[:-1]
    assert "the filter is cleared" in screen[-1]


def test_the_dashboard_and_its_scopes(profile):
    assert shows_a_share(cancel_everywhere(profile, MARK_ALL, "2"))
    cancel_everywhere(profile, f"{MARK_ALL} 2 o o o o", "o")


def test_statistics_their_groups_and_instances(profile):
    cancel_everywhere(profile, MARK_ALL, "4")
    cancel_everywhere(profile, f"{MARK_ALL} 4 ↓", "←")
    cancel_everywhere(profile, f"{MARK_ALL} 4 0", "0")
    cancel_everywhere(profile, "4", "Enter")


def test_hotspots_and_their_scopes(profile):
    cancel_everywhere(profile, "3", "5")
    assert shows_a_share(cancel_everywhere(profile, "5 b ↓", "g"))
    cancel_everywhere(profile, f"{MARK_ALL} 5 ↓", "o")


def test_iterations(profile):
    cancel_everywhere(profile, "3", "x")
    cancel_everywhere(profile, "x ←", "f")


def test_esc_does_not_lead_back_to_a_view_whose_opening_was_cancelled(profile):
    assert "Overview" in play(profile, f"2 t {MARK_ALL} cancel=1 2 Esc")


def test_ranks():
    for rank in (0, 1):
        trace = training_steps(STEPS)
        trace.properties["distributedInfo"] = {"rank": rank}
        trace.save(f"{rank}.json")
    dlperf("import", "-o", "job.dlperf", "0.json", "1.json")
    cancel_everywhere("job.dlperf", "3", "R")


def test_the_browser_s_listing_order_filter_and_comparison(profile):
    Path("runs/more").mkdir(parents=True)
    for name in ("a", "b", "more/c"):
        os.link(profile, f"runs/{name}.dlperf")
    cancel_everywhere("runs", "End", "Enter")
    cancel_everywhere("runs", "↓", "→")
    assert shows_a_share(cancel_everywhere("runs", "Space ↓", "d"))
    assert '"a.dl"' not in play("runs", "/ type=a.dl cancel=1 Enter")


@pytest.mark.parametrize("keys", ["Enter", "Space ↓ d"], ids=["open", "compare"])
def test_a_cancelled_import_leaves_no_file(keys):
    Path("runs").mkdir()
    for name in "ab":
        training_steps(2).save(f"runs/{name}.json")
    assert play("runs", "cancel=1", keys).splitlines()[-1].strip() == "Cancelled"
    assert not cached_files()
    assert "GPU" in play("runs", "cancel=1", keys, keys.split()[-1])
    assert cached_files()


@pytest.fixture
def importing(start, monkeypatch):
    """A browser whose import waits for nsys, and the ids of the importer and of nsys."""
    Path("runs").mkdir()
    Path("runs/run.nsys-rep").write_text("NVIDIA Tegra Profiler Report")
    Path("nsys").write_text("#!/bin/sh\necho $PPID $$ >ids.new\nmv ids.new ids\nexec sleep 600\n")
    Path("nsys").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    terminal = start("runs", columns=200)
    terminal.expect("Working: exporting with nsys  Esc cancels", "\r")
    wait_until(lambda: terminal.read(0) is not None and Path("ids").exists())
    assert cached_files()
    return terminal, [int(word) for word in Path("ids").read_text().split()]


def wait_until_nothing_is_left(processes):
    wait_until(lambda: all(map(has_ended, processes)))
    assert not cached_files()
    assert not os.listdir(os.environ["TMPDIR"])


def test_esc_ends_an_import_and_drops_the_keys_typed_before_it(importing):
    terminal, processes = importing
    terminal.expect("Cancelled", "\rq\x1b")
    wait_until_nothing_is_left(processes)
    terminal.expect("Keys", "?")


def test_ctrl_c_ends_an_import_and_the_program(importing):
    terminal, processes = importing
    os.write(terminal.master, b"\x03")
    assert terminal.finish() == 0
    wait_until_nothing_is_left(processes)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL])
def test_an_import_does_not_outlive_the_program(importing, number):
    terminal, processes = importing
    terminal.process.send_signal(number)
    wait_until_nothing_is_left(processes)


def test_the_browser_outlives_an_import_that_dies(importing):
    terminal, (importer, nsys) = importing
    os.kill(importer, signal.SIGKILL)
    terminal.expect("its import died")
    assert not cached_files()
    wait_until(lambda: has_ended(nsys))

"""The Findings view, and idle gaps in the timeline."""

import re

import pytest
from kineto import Trace
from support import play


@pytest.fixture
def stalled():
    """Each 10 ms step loads for 3 ms (4 in the third), allocates for 1 and then computes."""
    trace = Trace()
    for number in range(4):
        start = number * 10_000
        loaded = start + (4000 if number == 2 else 3000)
        trace.range(f"ProfilerStep#{number}", start, start + 10_000).range("load_batch", start, loaded)
        trace.call("cudaMalloc", loaded, loaded + 1000).launch(
            loaded + 1000, "work", loaded + 1001, start + 10_000
        )
    return trace.save()


def test_headlines_are_whole_at_80_columns(stalled):
    screen = play(stalled, "size=80x24 3")
    assert " 1  The GPU waits for data loading                    13.0 ms  32%" in screen
    assert " 2  Memory is allocated or freed inside the loop      4.00 ms  10%" in screen
    assert "input-stall: The GPU idles 13.0 ms of 40.0 ms" in screen
    assert "GPU 0 is idle for 17.0 ms of the 40.0 ms working window" in screen


def test_the_page_scrolls_to_what_could_not_be_told(stalled):
    assert "not a problem" not in play(stalled, "size=80x12 3")
    screen = play(stalled, "size=80x12 3 J J J")
    assert (
        screen.index("Cannot tell from this trace")
        < screen.index("low-parallelism")
        < screen.index("Checked, and not a problem")
    )


def test_enter_shows_the_worst_instance_and_esc_comes_back(stalled):
    screen = play(stalled, "3 Enter")
    assert "load_batch  function  duration 4.00 ms" in screen
    assert "iteration 3" in screen
    assert "cudaMalloc  runtime call" in play(stalled, "3 j Enter")
    assert "▸ 2" in play(stalled, "3 j Enter Esc")


def test_a_selected_gap_shows_its_causes(stalled):
    screen = " ".join(play(stalled, "0 g g g").split())
    assert (
        "GPU idle for 4.00 ms loading data 3.00 ms (load_batch) allocating memory 1.00 ms (cudaMalloc)"
        in screen
    )
    assert "GPU idle for 5.00 ms" in play(stalled, "0 g G")
    assert "No more idle gaps" in play(stalled, "0 g G G G G")


def test_a_click_in_a_gap_shows_its_causes(stalled):
    rows = play(stalled, "0").splitlines()
    y = max(index for index, row in enumerate(rows) if "work" in row)
    lengths = set()
    for x in range(rows[y].index("work"), 80, 4):
        lengths.update(re.findall(r"GPU idle for (\S+ ms) +loading data", play(stalled, f"0 click={x},{y}")))
    assert lengths == {"4.00 ms", "5.00 ms"}


def test_launch_bound_leads_to_its_longest_gap():
    trace = Trace().range("ProfilerStep#1", 0, 1000)
    for at in (0, 100, 600, 700, 900):
        trace.launch(at, f"tiny{at}", at + 1, at + 11)
    assert "GPU idle for 490 µs  launching too slowly 490 µs" in play(trace.save(), "3 Enter")


def test_without_gpu_data():
    path = Trace().range("main", 0, 100).save()
    assert "there is no GPU timeline" in " ".join(play(path, "3").split())
    assert "There is no finding to show" in play(path, "3 j k Enter")
    assert "No GPU data" in play(path, "g").splitlines()[-1]


@pytest.mark.parametrize("size", ["1x1", "7x3", "24x5", "200x50"])
def test_any_size_is_safe(stalled, size):
    screen = play(stalled, f"3 size={size} j j J k K click=3,2 e Esc Enter g G 3 size=80x24")
    assert "2 findings" in screen

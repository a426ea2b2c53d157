"""The diff view on a terminal."""

import re

import pytest
from kineto import Trace
from pty_terminal import Terminal
from support import play


def network(name, **kernel_times):
    trace = Trace().module("Net_0", 0, 100)
    for index, (layer, time) in enumerate(kernel_times.items()):
        at = 1 + 10 * index
        trace.module(layer, at, at + 5).launch(
            at + 1, layer.lower(), 1000 * index + 5, 1000 * index + 5 + time
        )
    return trace.save(name)


@pytest.fixture
def terminal():
    before = network("a.json", Linear_0=300, Linear_1=200, ReLU_0=90)
    after = network("b.json", Linear_0=400, Linear_1=230, Tanh_0=10)
    started = Terminal("diff", before, after)
    started.expect("q quit")
    yield started
    started.process.kill()
    started.process.wait()


def background_of(terminal, text):
    y = next(y for y, line in enumerate(terminal.screen.display) if text in line)
    colour = terminal.screen.buffer[y][terminal.screen.display[y].index(text)].bg
    return {"red": int(colour[:2], 16), "blue": int(colour[4:], 16)}


def test_slower_is_red_and_faster_is_blue(terminal):
    terminal.expect("noise is unknown")
    slower, faster = background_of(terminal, "▏+130 µs"), background_of(terminal, "▏-90.0 µs")
    assert slower["red"] > slower["blue"]
    assert faster["blue"] > faster["red"]


def test_a_change_that_does_not_fit_is_left_out_and_not_clipped():
    folder = network("a.json", Linear_0=300, ReLU_0=90).parent
    network("b.json", Linear_0=400, ReLU_0=10)
    for width in range(40, 50, 3):
        legend = next(line for line in play(folder, f"size={width}x24 Space j d").splitlines() if "■" in line)
        assert re.fullmatch(r"( +[■░] \w+ [-+][\d.]+ .s)+ *", legend)


def test_drilling_filtering_and_details(terminal):
    terminal.expect("▏+30.0 µs", keys="\r")
    terminal.expect("› Linear")
    terminal.expect("300 µs → 400 µs (+100 µs)", keys="e")
    terminal.expect("[kernel]", keys="qb")
    terminal.expect("›tanh_0", keys="/appeared\r")
    for columns, rows in ((1, 1), (40, 12), (200, 50)):
        terminal.resize(columns, rows)
    terminal.expect("[category]", keys="b")
    terminal.expect("", keys="q")
    assert terminal.finish() == 0

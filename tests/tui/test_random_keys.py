"""Seeded keys, clicks and resizes across all views: 5,000 of them, or 100,000 with DLPERF_EXHAUSTIVE=1."""

import re

import pytest
from kineto import Trace
from pages import make_folder
from samples import training_samples
from support import EXHAUSTIVE, ROOT, SYNTHETIC, play
from training_traces import training_steps

KEYS = 100_000 if EXHAUSTIVE else 5_000


def visited(path, percent, *steps):
    return set(re.findall(r"^visited (.*)", play(path, *steps, f"random={KEYS * percent // 100}"), re.M))


def test_from_the_browser_to_every_view():
    folder = make_folder()
    seen = visited(folder, 30) | visited(folder, 10, "ascii mono Space j d")
    seen |= visited(folder / "a.dlperf", 15, "5") | visited(folder / "b.dlperf", 10, "colours=8 R")
    assert seen == set(re.findall(r"^## (.*)", (ROOT / "docs/keys.md").read_text(), re.M)) - {"Everywhere"}


def test_on_a_network():
    assert "Dashboard" in visited(SYNTHETIC, 5, "2")


def test_with_work_long_enough_to_be_cancelled():
    screens = play(training_steps(100).save(), "0 Home m End m", f"random={KEYS // 10}")
    assert screens.count("Esc cancels") > 3


@pytest.mark.parametrize(
    "make",
    [
        lambda: Trace().save(),
        lambda: Trace().range("", 5, 5).save(),
        lambda: Trace().gpu("k", 1, 2).save(),
        lambda: training_samples().profile(),
        lambda: ROOT / "tests/fuzz/seeds/trtexec-profile.json",
    ],
    ids=["empty", "instant", "kernel", "samples", "no-timestamps"],
)
def test_on_profiles_that_lack_most_things(make):
    assert len(visited(make(), 4)) > 1

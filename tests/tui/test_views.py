"""Scripted keys on the synthetic trace. UPDATE_SCREENS=1 rewrites the saved screens."""

import os
import re
import subprocess
import unicodedata

import pytest
from kineto import Trace
from support import BUILD, ROOT, SYNTHETIC, play

SCREENS = {
    "timeline": "styles",
    "timeline-kernel": "] l l styles",
    "timeline-plain": "ascii mono 0 styles",
    "dashboard": "Enter styles",
    "dashboard-layers": "Enter Enter j",
    "help": "?",
}


def details(*steps, path=SYNTHETIC):
    """The details pane and the last line, as one line."""
    return " ".join(" ".join(play(path, *steps).splitlines()[-4:]).split())


def row(name, *steps, path=SYNTHETIC):
    return next(line[14:] for line in play(path, *steps).splitlines() if name in line[:14])


def axis(*steps):
    return play(SYNTHETIC, *steps).splitlines()[3]


@pytest.mark.parametrize("name", SCREENS)
def test_saved_screens(name):
    saved = ROOT / "tests/tui/screens" / f"{name}.txt"
    screen = re.sub(" +$", "", play(SYNTHETIC, SCREENS[name]), flags=re.M)
    if os.environ.get("UPDATE_SCREENS"):
        saved.write_text(screen)
    assert screen == saved.read_text()


def test_the_manual_lists_the_keys():
    table = subprocess.run(
        [BUILD / "tests/play", "--keys"], capture_output=True, encoding="utf-8", check=True
    ).stdout
    assert table == (ROOT / "docs/keys.md").read_text()


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("f", "◆ decoder_predict predict function call 6 of 6"),
        ("p", "call 1 of 6"),
        ("P P", "call 4 of 6"),
        ("I", "iteration 5 iteration images 5 of 6"),
        ("i", "images 1 of 6, warm-up"),
        ("h", "randn function duration 60.0 µs"),
        ("l", "copy_out function"),
        ("u", "iteration 6 iteration"),
        ("u u u", "generateVAE function"),
        ("c", "layer duration 21.0 µs self 9.00 µs"),
        ("]", "synthetic_gemm matmul kernel duration 14.0 µs launch delay 4.00 µs layer proj"),
        ("] [", "cudaLaunchKernel runtime call duration 6.00 µs GPU 14.0 µs in 1 operation"),
        ("] [ u", "proj FullyConnected layer"),
        ("] L", "size 76.6 KiB bandwidth 4.13 GB/s"),
        ("] H", "iteration 1"),
        ("] L l", "No more in this row"),
        ("[", "Select a kernel"),
        ("/ type=RELU3 Enter", "relu3 ReLU layer"),
        ("/ type=relu3 Enter n", "Continued from the start"),
        ("/ type=relu3 Enter N N", "iteration 4"),
        ("/ type=synthetic>90us Enter", "synthetic_dgrad_7x7"),
        ("/ type=nothing Enter", "No match"),
        ("/ type=>10 Enter", "with its unit"),
        ("/ type=q Esc", "◆ decoder_predict"),
        ("] F type=relu Enter l l", "layer relu2"),
        ("F type=relu Enter 0 click=40,11", "←→↑↓ select"),
    ],
)
def test_keys_move_the_selection(keys, expected):
    assert expected in details(keys)


def test_zoom_and_pan_come_back_to_the_same_place():
    assert len({axis("f"), axis("f w"), axis("f w a"), axis("0")}) == 4
    assert axis("w w a d") == axis("w w")
    assert axis("0 s s a") == axis("0")


def test_a_resize_keeps_the_selection_and_the_view():
    assert play(SYNTHETIC, "] l size=1x1 size=200x50 size=80x24") == play(SYNTHETIC, "] l")


def test_a_filter_hides_what_does_not_match():
    assert "synthetic" in row("Stream 7", "f")
    assert row("Functions", "F type=dgrad Enter").strip() == ""
    assert "synthetic" in row("Stream 7", "F type=dgrad Enter")
    assert play(SYNTHETIC, "F type=dgrad Enter Esc") == play(SYNTHETIC)


def test_measuring_sets_the_summary_and_the_dashboard():
    marked = "] l l m l m"
    assert re.search(r"GPU utilization 99%.*marked 101 µs", play(SYNTHETIC, marked))
    assert re.search(
        r"Marked range.*›TransposedConv2D +100 µs +100.0%", play(SYNTHETIC, marked, "Enter"), re.S
    )
    assert "marked" not in play(SYNTHETIC, marked, "m")


def test_folding():
    assert "▸Functions" in play(SYNTHETIC, "Space")
    assert play(SYNTHETIC, "Space Space") == play(SYNTHETIC)
    assert "CUDA API" not in play(SYNTHETIC, "K Space")


def test_a_gpu_that_is_barely_busy_looks_it_and_a_lone_event_shows():
    trace = Trace().gpu("lone", 5000, 5000.001, stream=8)
    for index in range(1000):
        trace.launch(10 * index, "tick", 10 * index + 1, 10 * index + 1.2)
    assert set(row("Stream 7", "0", path=trace.save())) == {"_", " "}
    assert row("Stream 8", "0", path="trace.json").strip() == "▏"


def test_the_dashboard_drills_down_and_comes_back():
    layer = "Enter j j j Enter j j"
    assert re.search(r"relu3 +ReLU +1 +2.00 µs +13.0 µs +0.6% +1", play(SYNTHETIC, "Enter j j Enter j j"))
    assert "All › ReLU › relu3" in play(SYNTHETIC, "Enter j j Enter j j Enter")
    assert "layer relu3" in details("Enter j j Enter j j Enter Enter")
    assert play(SYNTHETIC, layer, "Enter Enter w w Esc Esc") == play(SYNTHETIC, layer)
    assert play(SYNTHETIC, layer, "1 2") == play(SYNTHETIC, layer)
    assert play(SYNTHETIC, "Enter Esc") == play(SYNTHETIC)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("Enter", r"call 6 of 6.*›TransposedConv2D +295 µs"),
        ("Enter g", r"CPU time by type.*›TransposedConv2D +84.0 µs"),
        ("Enter b", r"›convolution +295 µs"),
        ("Enter o", r"all 6 calls.*›TransposedConv2D +1.77 ms"),
        ("Enter o o", r"images · iteration 6 of 6.*Memcpy DtoH"),
        ("Enter o o o", r"Whole run"),
        ("Enter j P", r"call 5 of 6.*›FullyConnected"),
        ("Enter i", r"iteration 1 of 6 · warm-up.*Continued from the start"),
        ("Enter t p 2", r"call 1 of 6 · warm-up"),
        ("Enter g Enter Enter", r"GPU time by type"),
        ("size=40x12 Enter", r"tconv1 +1 +100 µs +21.0 µs"),
        ("Enter l", r"›FullyConnected"),
        ("Enter click=60,12", r"›ReLU"),
        ("Enter t", r"tconv1  TransposedConv2D layer"),
        ("] Enter", r"All › FullyConnected.*›proj"),
        ("Enter Enter e", r"named by +annotation"),
    ],
)
def test_dashboard_keys(keys, expected):
    assert re.search(expected, play(SYNTHETIC, keys), re.S)


@pytest.mark.parametrize("keys", ["f", "] e", "Enter", "Enter Enter", "ascii Enter"])
def test_odd_names_keep_the_grid(keys):
    trace = (
        Trace().range("predict:网络\x1b[31m", 0, 50).range("layer:卷积" + "层" * 50 + ":e\u0301\u202e", 1, 40)
    )
    screen = play(trace.launch(2, "核" * 3000, 10, 60).save(), keys)
    assert not {"\x1b", "\u202e"} & set(screen)
    widths = [
        sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) == "W") for c in line)
        for line in screen.splitlines()
    ]
    assert widths == [80] * 24
    assert screen.isascii() == keys.startswith("ascii")


def test_small_screens_say_so():
    assert play(SYNTHETIC, "size=39x3").startswith("Too small")
    assert play(SYNTHETIC, "size=1x1 Enter ? q") == "T\n"


def test_the_headline_does_not_depend_on_the_width():
    headlines = {play(SYNTHETIC, f"size={width}x24").splitlines()[1][:21] for width in (80, 100, 120, 200)}
    assert len(headlines) == 1


def test_copies_are_not_counted_as_kernels():
    trace = (
        Trace()
        .range("predict:n", 0, 9)
        .operator("aten::copy_", 0, 5)
        .launch(1, "Memcpy", 3, 4, category="gpu_memcpy")
    )
    assert "in 1 operation" in details(path=trace.save())
    assert re.search(r"aten::copy_ .* 100.0% +0 ", play("trace.json", "Enter"))


def test_layers_of_one_name_are_told_apart_by_their_network():
    trace = Trace().range("predict:net", 0, 9).operator("aten::mm", 1, 5).operator("aten::mm", 20, 22)
    assert re.search(r"›mm \(net\) +4.00 µs.*■ mm +2.00 µs", play(trace.save(), "Enter o Enter"), re.S)

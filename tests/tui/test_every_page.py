"""What a slow link and an unknown terminal ask of every view and page, checked on a pty."""

import os
import re
from itertools import combinations, product
from math import dist

import pytest
from pages import make_folder, tour
from pty_terminal import wait_until
from support import ROOT

MOUSE_MODE = re.compile(rb"\x1b\[\?(?:1006;)?1000([hl])")
BASIC_COLOURS = {"default", "black", "red", "green", "brown", "blue", "magenta", "cyan", "white"}
PLAIN_KEYS = {"Enter", "Tab", "Esc", "Space", *map(chr, range(33, 127))}


@pytest.fixture
def folder():
    return make_folder()


def repaint(terminal):
    """Ctrl-L sends the whole frame again. Returns its size in bytes."""
    terminal.settle()
    before = len(terminal.received)
    os.write(terminal.master, b"\x0c")
    wait_until(lambda: terminal.read(0.1))
    terminal.settle()
    return len(terminal.received) - before


def move_selection(terminal, page):
    """Waits until the screen shows it."""
    before = terminal.cells()
    os.write(terminal.master, {"timeline": b"P", "iterations": b"l"}.get(page, b"j"))
    wait_until(lambda: terminal.read(0.1) and terminal.cells() != before)
    terminal.settle()


def test_an_idle_page_writes_nothing_and_does_not_wake(start, folder):
    terminal = start(folder)

    def sleeps_through():
        before = terminal.status().get("voluntary_ctxt_switches")
        assert terminal.read(0.25) == b""
        return terminal.state() == "S" and terminal.status().get("voluntary_ctxt_switches") == before

    for _ in tour(terminal):
        wait_until(sleeps_through)


def test_a_whole_frame_is_under_30_kb_and_names_are_made_safe(start, folder):
    terminal = start(folder, columns=200, rows=50)
    with_odd_names = set()
    for page in tour(terminal):
        assert 0 < repaint(terminal) < 30_000, page
        if "层" in terminal.text():
            with_odd_names.add(page)
    assert with_odd_names >= {
        "browser",
        "timeline",
        "dashboard",
        "statistics",
        "flame graph",
        "source",
        "ranks",
    }
    assert not re.search("\x1b]|[\x07\x80-\x9f\u202e]", terminal.received.decode())


def test_80x24_shows_the_way_to_help_and_out_and_wide_names_keep_the_grid(start, folder):
    terminal = start(folder)
    for page in tour(terminal):
        hints = terminal.text().splitlines()[-1]
        assert "Esc close" in hints if page == "help" else "? help  q quit" in hints, page
        if page == "functions":
            repaint(terminal)
            rows = [line for line in terminal.text().splitlines() if "Python" in line]
            assert any("层" in row for row in rows)
            assert len({row.index("Python") + row.count("层") for row in rows}) == 1


def test_with_no_colour_and_only_ascii_plain_keys_visibly_move_the_selection(start, folder):
    terminal = start(folder, LC_ALL="C", NO_COLOR="1")
    for page in tour(terminal):
        assert {(cell.fg, cell.bg) for cell in terminal.cells()} == {("default", "default")}
        move_selection(terminal, page)
    assert terminal.received.isascii()


def test_eight_colours(start, folder):
    terminal = start(folder, TERM="screen")
    for page in tour(terminal):
        pairs = {(cell.fg, cell.bg) for cell in terminal.cells() if cell.data.strip()}
        assert len(pairs) > 1, page
        for text, background in pairs:
            assert {text, background} <= BASIC_COLOURS, page
            if background == "default":
                assert text not in ("black", "white"), page
            else:
                assert text not in ("default", background), page


def light_of(colour):
    channels = [int(colour[at : at + 2], 16) / 255 for at in (0, 2, 4)]
    return [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]


def luminance(colour):
    red, green, blue = light_of(colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize(
    ("ink", "paper"), [("ffffff", "000000"), ("000000", "ffffff")], ids=["dark", "light"]
)
def test_256_colours_keep_text_readable(start, folder, ink, paper):
    """Contrast is in brightness, as WCAG defines it, so it does not depend on seeing hues."""
    terminal = start(folder)
    for page in tour(terminal):
        pairs = {(cell.fg, cell.bg) for cell in terminal.cells() if cell.data.isalnum()}
        assert len(pairs) > 1, page
        for text, background in pairs:
            colours = ink if text == "default" else text, paper if background == "default" else background
            assert contrast(*colours) >= 3, (page, colours)


def test_the_parts_of_a_bar_differ_without_red_or_green_vision(start, folder):
    """Red and green then merge into one channel, in the shares that Viénot and others (1999) give."""
    terminal = start(folder, columns=140)
    legends = [
        [cell.fg for cell in terminal.screen.buffer[y].values() if cell.data == "■"]
        for _ in tour(terminal)
        for y, line in enumerate(terminal.text().splitlines())
        if line.count("■") > 1
    ]
    assert len(legends) >= 2
    for legend, red_share in product(legends, (0.11, 0.29)):
        seen = [
            ((red_share * red + (1 - red_share) * green) ** 0.45, blue**0.45)
            for red, green, blue in map(light_of, legend)
        ]
        assert min(dist(*pair) for pair in combinations(seen, 2)) > 0.1, legend


def test_any_size_is_safe_and_a_resize_keeps_the_selection(start, folder):
    terminal = start(folder)
    for page in tour(terminal):
        move_selection(terminal, page)
        if page == "help":
            continue
        terminal.expect("Details", "e")
        repaint(terminal)
        details = terminal.text()
        terminal.expect("q quit", "q")
        for columns, rows, text in [(1, 1, ""), (39, 5, "Too small"), (40, 12, "q quit"), (80, 24, "q quit")]:
            terminal.settle()
            terminal.screen.reset()
            terminal.resize(columns, rows)
            wait_until(lambda: terminal.read(0.1))
            terminal.expect(text)
        terminal.expect("Details", "e")
        repaint(terminal)
        assert terminal.text() == details, page
        terminal.expect("q quit", "q")


def test_the_mouse_can_be_turned_off_anywhere(start, folder):
    terminal = start(folder)

    def is_mouse_on():
        terminal.settle()
        return MOUSE_MODE.findall(terminal.received)[-1] == b"h"

    for page in tour(terminal):
        if page != "help":
            terminal.expect("The mouse is off", "M")
            assert not is_mouse_on(), page
            terminal.expect("The mouse is on", "M")
        assert is_mouse_on(), page
    os.write(terminal.master, b"\x03")
    assert terminal.finish() == 0
    assert MOUSE_MODE.findall(terminal.received)[-1] == b"l"


def test_the_tour_needs_no_mouse_and_every_action_has_a_plain_key(start, folder):
    terminal = start("--no-mouse", folder)
    assert list(tour(terminal))[-1] == "diff"
    assert b"h" not in MOUSE_MODE.findall(terminal.received)
    keys_of = {}
    for keys, action in re.findall(r"^\| (`.*`) \| (.*) \|$", (ROOT / "docs/keys.md").read_text(), re.M):
        keys_of.setdefault(action, set()).update(re.findall("`(.+?)`", keys))
    assert [keys for keys in keys_of.values() if not keys & PLAIN_KEYS] == [{"click"}]

"""The real program on a real terminal: a pty, and tmux. test_every_page.py has what holds on all pages."""

import os
import random
import shlex
import shutil
import signal
import subprocess
import termios
import time

import pytest
from kineto import Trace
from pty_terminal import LEAVE_SCREEN, PATIENCE_S, queued_bytes, wait_until
from support import BUILD, PROGRAM, SYNTHETIC

on_each_way_in = pytest.mark.parametrize(
    "arguments",
    [[SYNTHETIC], [SYNTHETIC.parent], ["diff", SYNTHETIC, SYNTHETIC]],
    ids=["view", "browser", "diff"],
)


@on_each_way_in
@pytest.mark.parametrize("key", ["q", "\x03"])
def test_quitting_restores_the_terminal(start, arguments, key):
    terminal = start(*arguments)
    os.write(terminal.master, key.encode())
    assert terminal.finish() == 0


@on_each_way_in
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGABRT, signal.SIGSEGV])
def test_dying_restores_the_terminal(start, arguments, number):
    terminal = start(*arguments, ASAN_OPTIONS="handle_segv=0")
    terminal.process.send_signal(number)
    assert terminal.finish() == -number


@on_each_way_in
def test_suspending_restores_the_terminal_and_resuming_repaints(start, arguments):
    script = '"$0" "$@"; echo suspended; read -r line; printf "\\033[2J"; fg'
    terminal = start(*arguments, program=["sh", "-mc", script, PROGRAM])
    terminal.expect("suspended", "\x1a")
    assert LEAVE_SCREEN in terminal.received
    assert termios.tcgetattr(terminal.slave) == terminal.modes
    terminal.screen.reset()
    terminal.expect("q quit", "\n")
    os.write(terminal.master, b"q")
    assert terminal.finish() == 0


@on_each_way_in
@pytest.mark.parametrize("prefix", [[], ["sh", "-c", 'trap "" HUP; exec "$0" "$@"']], ids=["plain", "nohup"])
def test_a_hang_up_exits(start, arguments, prefix):
    terminal = start(*arguments, program=[*prefix, PROGRAM])
    terminal.hang_up()
    assert terminal.process.wait(PATIENCE_S) in (0, -signal.SIGHUP)


@on_each_way_in
def test_pending_keys_are_read_before_a_frame_is_drawn(start, arguments):
    terminal = start(*arguments)
    terminal.process.send_signal(signal.SIGSTOP)
    wait_until(lambda: terminal.state() == "T")
    keys = b"?q" * 20 + b"M"
    os.write(terminal.master, keys)
    wait_until(lambda: queued_bytes(terminal.slave) == len(keys))
    terminal.process.send_signal(signal.SIGCONT)
    terminal.expect("The mouse is off")
    assert b"Keys" not in terminal.received
    terminal.expect("Keys", "?")
    assert b"Keys" in terminal.received


def test_a_resize_while_a_slow_link_holds_up_a_frame_is_not_lost(start):
    terminal = start(SYNTHETIC)
    terminal.settle()
    termios.tcflow(terminal.slave, termios.TCOOFF)
    os.write(terminal.master, b"?")
    assert terminal.read(0.2) == b""
    wait_until(lambda: terminal.state() == "S")
    terminal.resize(35, 20)
    termios.tcflow(terminal.slave, termios.TCOON)
    terminal.expect("Too small")


def test_repainting_keeps_the_help_open(start):
    terminal = start(SYNTHETIC)
    terminal.expect("Esc close", "?")
    terminal.expect("Quit", "\x0cL")


def test_run_opens_the_profile_and_keeps_the_status(start):
    terminal = start("run", "sh", "-c", f"{BUILD}/examples/vae-cpu; exit 7")
    terminal.expect("call 20 of 20")
    os.write(terminal.master, b"\x03")
    assert terminal.finish() == 7


def test_keys_clicks_and_resizes_arrive(start):
    terminal = start(SYNTHETIC, TERM="xterm-256color")
    terminal.expect("copy_out  function", "\x1bOC")
    terminal.expect("predict function", "\x1b[D")
    terminal.expect("generateVAE  function", "\x1b[<0;40;6M\x1b[<0;40;6m")
    terminal.expect("Execution overview", "\r")
    terminal.expect("Overview", "\x1b")
    terminal.resize(150, 40)
    terminal.expect("whole run")
    terminal.expect("generateVAE  function")


def test_a_crowded_frame_stays_under_30_kb(start):
    generator = random.Random(1)
    trace = Trace()
    for stream in range(45):
        now = 0
        while now < 3000:
            length = generator.randint(1, 30)
            trace.gpu(
                generator.choice(["gemm", "conv2d", "relu", "pool", "nccl"]), now, now + length, stream=stream
            )
            now += length + generator.randint(0, 12)
    terminal = start(trace.save(), columns=200, rows=50)
    terminal.settle()
    assert len(terminal.received) < 30_000


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_the_demo_in_tmux():
    def tmux(*words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", "socket", *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

    def expect(text, *keys):
        if keys:
            tmux("send-keys", *keys)
        deadline = time.monotonic() + PATIENCE_S
        while text not in (screen := tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)
        return screen

    tmux("new-session", "-d", "-x", "80", "-y", "24", "env PS1='ready$ ' bash --norc")
    try:
        expect("call 20 of 20", shlex.join([str(PROGRAM), "run", str(BUILD / "examples/vae-cpu")]), "Enter")
        expect("›TransposedConv2D", "p", "Enter")
        expect("Stopped", "C-z")
        expect("Operation details", "fg", "Enter")
        expect("relu3  ReLU layer", "1", "/", "relu3", "Enter")
        assert "›relu3" in expect("All › ReLU", "Enter")
        expect("saved vae-cpu.dlperf", "q")
    finally:
        tmux("kill-server")

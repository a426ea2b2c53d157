"""The real program on a real terminal: a pty, and tmux."""

import fcntl
import os
import random
import select
import shlex
import shutil
import signal
import struct
import subprocess
import termios
import time

import pyte
import pytest
from kineto import Trace
from support import BUILD, PROGRAM, SYNTHETIC

PATIENCE_S = 30
LEAVE_SCREEN = b"\x1b[?1049l"


class Terminal:
    def __init__(self, *arguments, columns=80, rows=24, **env):
        self.master, self.slave = os.openpty()
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.received = b""
        self.resize(columns, rows)
        self.modes = termios.tcgetattr(self.slave)
        self.process = subprocess.Popen(
            [PROGRAM, *arguments],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=os.environ | {"TERM": "tmux-256color"} | env,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def read(self, seconds):
        data = os.read(self.master, 1 << 16) if select.select([self.master], [], [], seconds)[0] else b""
        self.received += data
        self.stream.feed(data)
        return data

    def expect(self, text, keys=""):
        os.write(self.master, keys.encode())
        deadline = time.monotonic() + PATIENCE_S
        while text not in "\n".join(self.screen.display):
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            self.read(0.1)

    def finish(self):
        deadline = time.monotonic() + PATIENCE_S
        while self.read(0.05) or self.process.poll() is None:
            assert time.monotonic() < deadline
        while self.read(0):
            continue
        assert LEAVE_SCREEN in self.received
        assert termios.tcgetattr(self.slave) == self.modes
        return self.process.returncode


@pytest.fixture
def start():
    started = []

    def start_one(*arguments, **options):
        started.append(Terminal(*arguments, **options))
        started[-1].expect("q quit")
        return started[-1]

    yield start_one
    for terminal in started:
        terminal.process.kill()
        terminal.process.wait()


@pytest.mark.parametrize("key", ["q", "\x03"])
def test_quitting_restores_the_terminal(start, key):
    terminal = start(SYNTHETIC)
    os.write(terminal.master, key.encode())
    assert terminal.finish() == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGABRT])
def test_dying_restores_the_terminal(start, number):
    terminal = start(SYNTHETIC)
    terminal.process.send_signal(number)
    assert terminal.finish() == -number


def test_an_idle_screen_is_silent_and_a_hang_up_exits(start):
    terminal = start(SYNTHETIC)
    while terminal.read(0.5):
        continue
    assert terminal.read(1) == b""
    os.close(terminal.master)
    assert terminal.process.wait(PATIENCE_S) in (0, -signal.SIGHUP)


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


def test_plain_terminals_get_ascii_and_no_colour(start):
    terminal = start(SYNTHETIC, LC_ALL="C", NO_COLOR="1")
    terminal.expect("Operation details", "\r")
    assert terminal.received.isascii()
    cells = [cell for line in terminal.screen.buffer.values() for cell in line.values()]
    assert {(cell.fg, cell.bg) for cell in cells} == {("default", "default")}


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

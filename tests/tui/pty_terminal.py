"""Runs a program on a pty, and emulates the terminal at the other end."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from contextlib import suppress
from pathlib import Path

import pyte
from support import PROGRAM

PATIENCE_S = 120
LEAVE_SCREEN = b"\x1b[?1049l"


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid):
    try:
        return "State:\tZ" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def queued_bytes(descriptor):
    return struct.unpack("i", fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)))[0]


class Screen(pyte.Screen):
    """With the two scrolling sequences that ncurses uses and pyte lacks."""

    def scroll(self, lines):
        top, bottom = self.margins or (0, self.lines - 1)
        kept = {y: self.buffer.pop(y) for y in range(top, bottom + 1) if y in self.buffer}
        self.buffer.update({y + lines: line for y, line in kept.items() if top <= y + lines <= bottom})

    def scroll_up(self, lines=1):
        self.scroll(-max(lines, 1))

    def scroll_down(self, lines=1):
        self.scroll(max(lines, 1))


class Stream(pyte.ByteStream):
    csi = pyte.ByteStream.csi | {"S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"scroll_up", "scroll_down"}


class Terminal:
    def __init__(self, *arguments, program=(PROGRAM,), columns=80, rows=24, **env):
        self.master, self.slave = os.openpty()
        self.screen = Screen(columns, rows)
        self.stream = Stream(self.screen)
        self.received = b""
        self.resize(columns, rows)
        self.modes = termios.tcgetattr(self.slave)
        inherited = {name: value for name, value in os.environ.items() if name not in ("LINES", "COLUMNS")}
        self.process = subprocess.Popen(
            [*program, *arguments],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=inherited | {"TERM": "tmux-256color"} | env,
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

    def cells(self):
        return [
            self.screen.buffer[y][x] for y in range(self.screen.lines) for x in range(self.screen.columns)
        ]

    def text(self):
        """Unlike pyte's own `display`, this copes with half of a wide character in an unfinished frame."""
        columns = range(self.screen.columns)
        lines = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join([line[x].data for x in columns]) for line in lines)

    def expect(self, text, keys=""):
        os.write(self.master, keys.encode())
        deadline = time.monotonic() + PATIENCE_S
        while text not in self.text():
            assert time.monotonic() < deadline, self.text()
            self.read(0.1)

    def status(self):
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}

    def state(self):
        return self.status()["State"][0]

    def settle(self):
        """Reads to the end of a frame that has begun: the program sleeps, and a NUL sent then comes alone."""
        echo = os.open(os.ttyname(self.slave), os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)

        def is_settled():
            asleep, data = self.state() == "S", b""
            with suppress(BlockingIOError):
                os.write(echo, b"\0")
                while b"\0" not in data:
                    data += self.read(PATIENCE_S)
            data += self.read(0)
            self.received = self.received.replace(b"\0", b"")
            return asleep and data == b"\0"

        wait_until(is_settled)
        os.close(echo)

    def hang_up(self):
        os.close(self.master)
        self.master = None

    def finish(self):
        deadline = time.monotonic() + PATIENCE_S
        while self.read(0.05) or self.process.poll() is None:
            assert time.monotonic() < deadline
        while self.read(0):
            continue
        assert LEAVE_SCREEN in self.received
        assert termios.tcgetattr(self.slave) == self.modes
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.slave)
        if self.master is not None:
            self.hang_up()

"""Timing commands, full-screen programs and memory, and printing the results."""

import contextlib
import fcntl
import operator
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import termios
import time

import psutil
import pyte

_COLUMNS, _LINES = 160, 45
_BRACKETS = 2004 << 5  # Bracketed paste, as pyte numbers private modes.
# What a terminal answers when asked for its cursor, its colours and what it is.
_ANSWERS = {
    b"\x1b[6n": b"\x1b[1;1R",
    b"\x1b]11;?": b"\x1b]11;rgb:0/0/0\x1b\\",
    b"\x1b[c": b"\x1b[?62c",
}


def timed(home, *words, input=b"", may_fail=False, **options):
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    process = home.start(*words, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, **options)
    process.communicate(input)
    assert process.returncode == 0 or (may_fail and process.returncode == 1), words
    return time.perf_counter() - start


def medians(runs, *measures):
    """Takes the measures in turn, so that a slow moment of the machine falls on all alike."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def peak_memory(home, *words):
    """Of the whole process tree, with shared pages counted once."""
    process, peak = home.start(*words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
    top = psutil.Process(process.pid)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_full_info().pss for p in (top, *top.children(True))))
        time.sleep(0.05)
    return peak


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


class Screen:
    """A program on a pseudo-terminal, for a `with` block."""

    def __init__(self, home, *words):
        self.terminal, its_end = pty.openpty()
        fcntl.ioctl(its_end, termios.TIOCSWINSZ, struct.pack("4H", _LINES, _COLUMNS, 0, 0))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
        self.cells = pyte.Screen(_COLUMNS, _LINES)
        self.emulator = pyte.ByteStream(self.cells)
        self.start = time.perf_counter()
        self.process = home.start("setsid", "--ctty", *words, **streams)
        os.close(its_end)

    def _output(self, seconds):
        """Each piece with the time at which it came."""
        deadline = time.perf_counter() + seconds
        while select.select([self.terminal], [], [], max(0, deadline - time.perf_counter()))[0]:
            piece = os.read(self.terminal, 1 << 16)
            yield time.perf_counter(), piece
            os.write(self.terminal, b"".join(a for q, a in _ANSWERS.items() if q in piece))

    def until(self, mark):
        """The time from the start to the drawing of a mark."""
        drawn = b""
        for moment, piece in self._output(300):
            drawn += piece
            if mark.encode() in drawn:
                self.emulator.feed(drawn)
                return moment - self.start
        raise AssertionError(f"{mark} never came: {drawn[-2000:]}")

    def type(self, keys, watch=0.3):
        """The time until the screen's words are final; None if no more than the prompt changed."""
        first = words = self._words()
        changed = start = time.perf_counter()
        os.write(self.terminal, keys.encode())
        for moment, piece in list(self._output(watch)):  # Emulating is slow, so it comes after.
            self.emulator.feed(piece)
            if words != (words := self._words()):
                changed = moment
        return changed - start if sum(map(operator.ne, first, words, strict=False)) > 2 else None

    def paste(self, text):
        """As a terminal does it: between brackets, if the program has asked for them."""
        keys = f"\x1b[200~{text}\x1b[201~" if _BRACKETS in self.cells.mode else text
        return self.type(keys, watch=1.5)

    def _words(self):
        """Of each line. Numbers are left out, since the peer shows its own timings."""
        cells = self.cells.buffer
        lines = ("".join(cells[y][x].data for x in range(_COLUMNS)) for y in range(_LINES))
        return [re.findall("[A-Za-z]+", line) for line in lines]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(OSError):
            self.type("\x03", watch=2)
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


def shown(value, unit):
    if unit == "MB":
        return f"{value / 1e6:.0f} MB"
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.1f} s"


def row(work, ours, theirs=None, peer="", must=None, unit="s"):
    cells = [work, shown(ours, unit)]
    if theirs is not None:
        ratio = ours / theirs
        cells += [
            f"{peer}, {shown(theirs, unit)}",
            f"{ratio:.2f}x",
            f"{must}x" + " (missed)" * (ratio > must) if must else "",
        ]
    print("|", " | ".join(cells), "|", flush=True)


def heading(*columns):
    print("\n|", " | ".join(columns), "|\n|" + "---|" * len(columns), flush=True)

"""Timing commands, full-screen programs and memory, and printing the results."""

import contextlib
import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import termios
import time

import psutil

# What a terminal answers when asked for its cursor, its colours and what it is.
_ANSWERS = {
    b"\x1b[6n": b"\x1b[1;1R",
    b"\x1b]11;?": b"\x1b]11;rgb:0/0/0\x1b\\",
    b"\x1b[c": b"\x1b[?62c",
}


def timed(home, *words, input=b"", **options):
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    process = home.start(*words, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, **options)
    process.communicate(input)
    assert process.returncode == 0, words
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
        fcntl.ioctl(its_end, termios.TIOCSWINSZ, struct.pack("4H", 45, 160, 0, 0))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
        self.start = time.perf_counter()
        self.process = home.start("setsid", "--ctty", *words, **streams)
        os.close(its_end)

    def until(self, *marks, seconds=300):
        """The time since the start, or since the last keys, at which all the marks were drawn."""
        drawn, deadline = b"", time.perf_counter() + seconds
        while not marks or not all(mark.encode() in drawn for mark in marks):
            if not select.select([self.terminal], [], [], max(0, deadline - time.perf_counter()))[
                0
            ]:
                assert not marks, f"{marks} never came: {drawn[-2000:]}"
                break
            drawn += (chunk := os.read(self.terminal, 1 << 16))
            os.write(self.terminal, b"".join(a for q, a in _ANSWERS.items() if q in chunk))
        return time.perf_counter() - self.start

    def type(self, text):
        self.until(seconds=1.5)
        self.start = time.perf_counter()
        os.write(self.terminal, text.encode())
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(OSError):
            os.write(self.terminal, b"\x03")
            self.until(seconds=2)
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
            f"{must}x" + " (missed)" * (ratio > must),
        ]
    print("|", " | ".join(cells), "|", flush=True)


def heading(*columns):
    print("\n|", " | ".join(columns), "|\n|" + "---|" * len(columns), flush=True)

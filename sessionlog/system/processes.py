"""Other processes: whether one is alive, is the one that is meant, and how it was started.

Linux has all of it in `/proc`. Importing psutil there would add half to the time of a hook.
"""

import os
from contextlib import suppress
from functools import cache

from sessionlog.system import platforms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_CLOCK_SLACK = 5.0


class Process:
    """`birth` tells it from any other that has had its pid, in this boot or another."""

    def __init__(self, pid: int, birth: str, parent: int, session: int) -> None:
        self.pid = pid
        self.birth = birth
        self.parent = parent
        self.session = session  # The processes of one terminal share it.


def find(pid: int) -> Process | None:
    """None unless it is alive."""
    if platforms.HAS_PROC:
        fields = _status(pid)
        if not fields:
            return None
        return Process(pid, f"{_boot()} {fields[19]}", int(fields[1]), int(fields[3]))
    import psutil

    with suppress(psutil.Error, OSError):
        if (found := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return Process(pid, str(found.create_time()), found.ppid(), os.getsid(pid))
    return None


def _status(pid: int) -> list[str]:
    """The fields of `stat` from the state on. Empty for a process that has ended."""
    fields = _read(f"/proc/{pid}/stat").rpartition(")")[2].split()
    return [] if fields[:1] == ["Z"] else fields


def _read(path: str) -> str:
    with suppress(OSError), open(path, "rb", 0) as file:
        return os.fsdecode(file.read())
    return ""


@cache
def _boot() -> str:
    return _read("/proc/sys/kernel/random/boot_id").strip()


def lineage(pid: int) -> Iterator[Process]:
    """It, its parent, and so on."""
    while pid > 1 and (process := find(pid)):
        yield process
        pid = process.parent


def _pids() -> list[int]:
    if platforms.HAS_PROC:
        return [int(name) for name in os.listdir("/proc") if name.isdecimal()]
    import psutil

    return psutil.pids()


def children() -> dict[int, int]:
    """One of each process that has any."""
    return {process.parent: process.pid for process in map(find, _pids()) if process}


def arguments(pid: int) -> list[str]:
    """A program that has set its title has that as its only one."""
    if platforms.HAS_PROC:
        return _read(f"/proc/{pid}/cmdline").rstrip("\0").split("\0")
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(pid).cmdline()
    return []


def terminal(pid: int) -> str:
    """The device on which it runs; empty where there is none."""
    if platforms.HAS_PROC:
        for descriptor in (0, 1):
            with suppress(OSError):
                path = os.readlink(f"/proc/{pid}/fd/{descriptor}")
                if path.startswith(("/dev/pts/", "/dev/tty")):
                    return path
        return ""
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(pid).terminal() or ""
    return ""


def started_at_tick(pid: int, tick: str) -> bool | None:
    """Whether Linux dates a live `pid` to this clock tick. None on other systems."""
    return _status(pid)[19:20] == [tick] if platforms.HAS_PROC else None


def runs_since(pid: int, program: str, moment: float) -> bool:
    """Whether `pid` is `program`, and was already running at `moment`."""
    import psutil

    try:
        process = psutil.Process(pid)
        return process.create_time() <= moment + _CLOCK_SLACK and runs(process.cmdline(), program)
    except psutil.Error, ValueError, OverflowError:
        return False


def command_lines(program: str) -> Iterator[tuple[int, list[str]]]:
    for pid in _pids():
        words = arguments(pid)
        if len(words) == 1:  # A title has spaces between its words.
            words = words[0].split(" ")
        if any(program in word for word in words[:2]) and runs(words, program):
            yield pid, words


def runs(words: list[str], program: str) -> bool:
    """Itself, or an interpreter that runs it. `program` is a pattern for the end of its path."""
    import re

    paths = [word for word in words if not word.startswith("-")][:2]
    return any(re.search(rf"(?:^|/)(?:{program})(?:\.\w+)?$", path) for path in paths)

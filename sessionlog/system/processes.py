"""Other processes: whether one is alive and is the one that is meant, and becoming one."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from sessionlog.model import Failure
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import NoReturn

_CLOCK_SLACK = 5.0


def started_at_tick(pid: int, tick: str) -> bool | None:
    """Whether Linux dates a live `pid` to this clock tick. None on other systems."""
    if not os.path.exists("/proc/self/stat"):
        return None
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            state, *fields = file.read().rpartition(b")")[2].split()
    except OSError:
        return False
    return state != b"Z" and fields[18].decode() == tick


def runs_since(pid: int, program: str, moment: float) -> bool:
    """Whether `pid` is `program`, and was already running at `moment`."""
    import psutil

    try:
        process = psutil.Process(pid)
        return process.create_time() <= moment + _CLOCK_SLACK and _is(process.cmdline(), program)
    except (psutil.Error, ValueError, OverflowError):
        return False


def command_lines(program: str) -> Iterator[tuple[int, list[str]]]:
    for pid, words in _linux_command_lines() if os.path.exists("/proc/self") else _command_lines():
        if any(program in word for word in words[:2]) and _is(words, program):
            yield pid, words


def _linux_command_lines() -> Iterator[tuple[int, list[str]]]:
    """Importing psutil would add half to the time of `resume -l`."""
    for name in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError), open(f"/proc/{name}/cmdline", "rb", 0) as file:
            # A program that sets its title leaves spaces between the words.
            line = os.fsdecode(file.read()).rstrip("\0")
            yield int(name), line.split("\0" if "\0" in line else " ")


def _command_lines() -> Iterator[tuple[int, list[str]]]:
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error):
            yield process.pid, process.cmdline()


def _is(words: list[str], program: str) -> bool:
    """Itself, or an interpreter that runs it. `program` is a pattern for the end of its path."""
    import re

    paths = [word for word in words if not word.startswith("-")][:2]
    return any(re.search(rf"(?:^|/)(?:{program})(?:\.\w+)?$", path) for path in paths)


def become(arguments: Sequence[str], folder: str, changes: Mapping[str, str | None]) -> NoReturn:
    """Run another program in place of this one. A variable that is None is unset."""
    import signal

    program, environment = _program_and_environment(arguments[0], changes)
    os.chdir(folder)
    sys.stdout.flush()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(program, list(arguments), environment)


def output_of(arguments: Sequence[str], folder: str, changes: Mapping[str, str | None]) -> bytes:
    """Into files: a daemon that the program starts would hold a pipe open."""
    import subprocess
    from tempfile import TemporaryFile

    program, environment = _program_and_environment(arguments[0], changes)
    with TemporaryFile() as output, TemporaryFile() as errors:
        status = subprocess.call(
            [program, *arguments[1:]],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        )
        output.seek(0)
        errors.seek(0)
        if status:
            said = one_line((errors.read() or output.read()).decode(errors="replace"), 300)
            raise Failure(f"`{' '.join(arguments[:2])}` failed with status {status}: {said}")
        return output.read()


def _program_and_environment(
    name: str, changes: Mapping[str, str | None]
) -> tuple[str, dict[str, str]]:
    from shutil import which

    environment = {k: v for k, v in {**os.environ, **changes}.items() if v is not None}
    return os.path.abspath(which(name, path=environment.get("PATH")) or name), environment

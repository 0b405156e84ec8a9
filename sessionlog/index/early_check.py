"""Checking by the files' times that a shelf is as the index has it.

That is one system call a transcript, and a quarter of a search's time. So a command can have it
done on another core while Python is still importing the rest.
"""

import contextlib
import marshal
import os

from sessionlog.index import schema
from sessionlog.system import platforms, sqlite

_started: list[tuple[int, int]] = []  # The process, and the pipe that it answers on.
_confirmed: dict[str, int] = {}


def change_times(shelf: str, watched: bytes) -> list[int]:
    """Asking from the shelf's own folder saves the kernel most of each path."""
    try:
        folder = os.open(shelf, os.O_RDONLY)
    except FileNotFoundError, NotADirectoryError:
        return [0]
    times, stat = [], os.stat
    try:
        for name in watched.split(b"\0"):
            try:
                times.append(stat(name, dir_fd=folder).st_ctime_ns)
            except FileNotFoundError, NotADirectoryError:
                times.append(0)
    finally:
        os.close(folder)
    return times


def holds(shelf: str, watched: bytes, stamp: int) -> bool:
    return hash(tuple(change_times(shelf, watched))) == stamp


def start() -> None:
    """Call this first of all: forking is safe only with no thread and no open database."""
    if not platforms.FORKS_SAFELY:
        return
    answers, answering = os.pipe()
    try:
        process = os.fork()
    except OSError:  # `Changes` looks for itself.
        return
    if not process:
        try:
            os.close(answers)
            with open(answering, "wb") as pipe:
                marshal.dump(_unchanged(), pipe)
        finally:
            os._exit(0)  # `Changes` meets any fault again, and reports it.
    os.close(answering)
    _started.append((process, answers))


def _unchanged() -> dict[str, int]:
    with sqlite.Foreign(schema.path()) as db:
        query = "SELECT shelf, watched, stamp FROM shelves WHERE length(watched)"
        known = [(os.fsdecode(name), watched, stamp) for name, watched, stamp in db.execute(query)]
    return {shelf: stamp for shelf, watched, stamp in known if holds(shelf, watched, stamp)}


def confirmed() -> dict[str, int]:
    """The stamp of each shelf that `start` found unchanged."""
    if _started:
        process, answers = _started.pop()
        with open(answers, "rb") as pipe:
            answer = pipe.read()
        # There is no answer where it found no index, or was killed.
        with contextlib.suppress(ChildProcessError, EOFError):
            os.waitpid(process, 0)
            _confirmed.update(marshal.loads(answer))
    return _confirmed


def take_confirmed() -> dict[str, int]:
    """The same, for the last time: a later refresh must look for itself."""
    found = dict(confirmed())
    _confirmed.clear()
    return found

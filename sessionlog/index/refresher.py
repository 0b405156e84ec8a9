"""The one refresher: it brings the index up to date, and repairs it, before a question."""

import sqlite3
import time

from sessionlog.index import schema
from sessionlog.index.changes import Changes
from sessionlog.system import errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Sequence

    from sessionlog.index.index import Index
    from sessionlog.model import Session, Source

    Steps = Generator[tuple[int, int]]  # Bytes done and to do; (0, 0) while another run writes.
    Wanted = Callable[[Source], bool] | None

_TRIES = 3
_DAY = 86_400


def answer[T](
    index: Index,
    question: Callable[[], T],
    follow: Callable[[Steps], object] = list,
    wanted: Wanted = None,
) -> T:
    """Refresh, then ask. A damaged index is rebuilt, and an unwritable one done without.

    `follow` takes the steps of the refresh, and can stop it by closing them.
    """
    tries_left = _TRIES
    while True:
        try:
            follow(steps(index, wanted))
            return question()
        except (sqlite3.Error, OSError) as error:
            tries_left -= 1
            if not tries_left or index.in_memory or isinstance(error, BrokenPipeError):
                raise
            _recover(index, error)


def _recover(index: Index, error: Exception) -> None:
    index.close()
    if not schema.is_damage(error):
        cause = errors.describe(error)
        index.library.problems.add(f"cannot write the index ({cause}), so all was read anew")
        index.in_memory = True
        return
    try:
        schema.delete()
    except OSError as failure:
        _recover(index, failure)


def steps(index: Index, wanted: Wanted = None) -> Steps:
    changes = Changes(index.db, index.library)
    if not (changes.changed or changes.vanished):
        return
    from sessionlog.index.building import build

    if index.in_memory:
        yield from build(index.db, index.library, changes, wanted)
        return
    lock = schema.lock()
    try:
        if not lock.take(wait=False):
            while not lock.take(wait=False):
                yield 0, 0
                time.sleep(0.05)
            index.close()  # The other run may have replaced the file.
            changes = Changes(index.db, index.library)
        yield from build(index.db, index.library, changes, wanted)
    finally:
        lock.release()


def parts_of(sessions: Sequence[Session]) -> Wanted:
    """For a refresh that reads no more than these sessions and their sub-agents."""
    ids, paths = {s.id for s in sessions}, {s.path for s in sessions}
    agents = {session.agent for session in sessions}
    began = min((session.started for session in sessions), default=0) - _DAY

    def wanted(source: Source) -> bool:
        may_be_child = source.parent is None and source.agent in agents and source.mtime > began
        return source.path in paths or may_be_child or (source.parent or source.id) in ids

    return wanted

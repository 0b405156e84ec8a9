"""The index as its users see it: kept current, repaired when damaged, and read by session."""

from __future__ import annotations

import marshal
import sqlite3

from sessionlog.index import schema
from sessionlog.index.changes import Changes
from sessionlog.model import Session
from sessionlog.system import errors, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Hashable, Sequence
    from typing import Any, TypeVar

    from sessionlog.model import Source
    from sessionlog.sessions.library import Library

    T = TypeVar("T")
    Progress = Callable[[Generator[tuple[int, int]]], object]

_REMEMBERED = 40  # More than a query has terms.


class Message:
    """Something that was said, or the part of it around a hit."""

    __slots__ = ("number", "role", "text", "time")

    def __init__(self, role: str, time: float, text: str, number: int = 0) -> None:
        self.role = role
        self.time = time
        self.text = text
        self.number = number  # Its order within its source.


class Index:
    def __init__(self, library: Library) -> None:
        self.library = library
        self._db: sqlite3.Connection | None = None
        self.in_memory = False
        self._memory: dict[Hashable, Any] = {}

    @property
    def db(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = schema.in_memory() if self.in_memory else schema.connect()
        return self._db

    def close(self) -> None:
        if self._db is not None and not self.in_memory:
            self._db.close()
            self._db = None
            self._memory.clear()

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        """What `work` gives, kept until the index changes. Typing repeats most of a query."""
        key = key, self.db.total_changes, self.db.execute("PRAGMA data_version").fetchone()
        value: T = self._memory.pop(key) if key in self._memory else work()
        self._memory[key] = value
        if len(self._memory) > _REMEMBERED:
            del self._memory[next(iter(self._memory))]
        return value

    def answer(
        self,
        question: Callable[[], T],
        progress: Progress = list,
        wanted: Callable[[Source], bool] | None = None,
    ) -> T:
        """Refresh, then ask. A damaged index is rebuilt, and an unwritable one done without."""
        for last_try in (False, False, True):
            try:
                progress(self.refresh(wanted))
                return question()
            except (sqlite3.Error, OSError, EOFError, ValueError) as error:
                if last_try or self.in_memory or isinstance(error, BrokenPipeError):
                    raise
                self._recover(error)
        raise AssertionError

    def _recover(self, error: Exception) -> None:
        self.close()
        if isinstance(error, OSError) or (isinstance(error, sqlite3.Error) and sqlite.stuck(error)):
            cause = errors.describe(error)
            self.library.problems[f"cannot write the index ({cause}), so all was read anew"] = None
            self.in_memory = True
            return
        try:
            schema.delete()
        except OSError as failure:
            self._recover(failure)

    def refresh(self, wanted: Callable[[Source], bool] | None = None) -> Generator[tuple[int, int]]:
        """Yields bytes done and to do as it goes; (0, 0) while it waits for another run."""
        changes = Changes(self.db, self.library)
        if not (changes.changed or changes.vanished):
            return
        from sessionlog.index.refresh import refresh

        if self.in_memory:
            yield from refresh(self.db, self.library, changes, wanted)
            return
        lock = schema.lock()
        try:
            if not lock.take(wait=False):
                from time import sleep

                while not lock.take(wait=False):
                    yield 0, 0
                    sleep(0.05)
                self.close()  # The other run may have replaced the file.
                changes = Changes(self.db, self.library)
            yield from refresh(self.db, self.library, changes, wanted)
        finally:
            lock.release()

    def complete(self, sessions: Sequence[Session]) -> list[Session]:
        """The same sessions with exact counts, indexing no more than it takes."""
        ids, paths = {s.id for s in sessions}, {s.path for s in sessions}

        began = min((session.started for session in sessions), default=0) - 86_400
        agents = {session.agent for session in sessions}

        def wanted(source: Source) -> bool:
            may_be_child = source.parent is None and source.agent in agents and source.mtime > began
            return source.path in paths or may_be_child or (source.parent or source.id) in ids

        def load() -> list[Session]:
            found = [self.session(self.number_of(session)) or session for session in sessions]
            for exact, session in zip(found, sessions, strict=True):
                exact.cwd, exact.moved_from = session.cwd, session.moved_from
            return found

        return self.answer(load, wanted=wanted) if sessions else []

    def number_of(self, session: Session) -> int:
        query = "SELECT session FROM sessions WHERE agent = ? AND id = ?"
        return int((self.db.execute(query, session.key).fetchone() or (0,))[0])

    def session(self, number: int) -> Session | None:
        query = "SELECT facts FROM sessions WHERE session = ? AND updated IS NOT NULL"
        for (facts,) in self.db.execute(query, (number,)):
            session = Session(**marshal.loads(facts))
            query = "SELECT DISTINCT cwd FROM sessions WHERE cwd IS NOT NULL"
            nearby = () if session.cwd else [cwd for (cwd,) in self.db.execute(query)]
            return self.library.place(session, nearby)
        return None

    def passage(self, number: int) -> tuple[str, list[float], list[int]]:
        row = self.db.execute("SELECT packed FROM passages WHERE passage = ?", (number,)).fetchone()
        return schema.unpack(row[0]) if row else ("", [], [])  # Another run may have removed it.

    def messages(self, passage: int) -> list[Message]:
        role, (text, times, numbers) = schema.ROLES[schema.field_of(passage)], self.passage(passage)
        said = zip(times, text.split(schema.SEPARATOR), numbers, strict=False)
        return [Message(role, *message) for message in said]

    def last_messages(self, number: int, count: int) -> list[Message]:
        """The latest prompts and replies of the session's main conversation."""
        query = """SELECT passage FROM passages WHERE passage >= ? AND passage < ?
                   AND source = (SELECT source FROM sessions WHERE session = ?) ORDER BY 1 DESC"""
        found: list[Message] = []
        for field in (schema.PROMPT_FIELD, schema.REPLY_FIELD):
            span = schema.passage_span(number, field)
            enough = len(found) + count
            for (passage,) in self.db.execute(
                f"{query} LIMIT ?", (*span, number, count)
            ).fetchall():
                if len(found) < enough:
                    found += self.messages(passage)
        return sorted(found, key=lambda message: message.number)[-count:]

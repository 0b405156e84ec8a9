"""The index as its readers see it: sessions by number, and their messages."""

import os
import sqlite3
from itertools import batched

from sessionlog.agents.ids import beginnings
from sessionlog.index import schema
from sessionlog.model import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence
    from typing import Any

    from sessionlog.sessions.library import Library


_AT_ONCE = 500
_REMEMBERED = 80  # More than a query has terms.
_CONVERSATION = (schema.PROMPT_FIELD, schema.PASTED_FIELD, schema.REPLY_FIELD, schema.ERROR_FIELD)


class Message:
    """Something that was said, or the part of it around a hit."""

    __slots__ = ("at", "found", "number", "role", "surroundings", "text", "time")

    def __init__(self, role: str, time: float, text: str, number: int = 0) -> None:
        self.role = role
        self.time = time
        self.text = text
        self.number = number  # Its order within its source.
        self.surroundings = ""  # Of a line around a hit: enough to tell a secret that it cuts.
        self.at = 0  # Where the hit is in those.
        # What a scan matched, which may not be all in `text`, or not as it is there.
        self.found = ""


class Index:
    def __init__(self, library: Library, copy_of: sqlite3.Connection | None = None) -> None:
        self.library = library
        self._db: sqlite3.Connection | None = None
        self._inode = 0
        self.in_memory = copy_of is not None
        self._memory: dict[Hashable, Any] = {}
        if copy_of:
            copy_of.backup(self.db)

    @property
    def db(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = schema.in_memory() if self.in_memory else schema.connect()
            self._inode = 0 if self.in_memory else os.stat(schema.path()).st_ino
        return self._db

    def numbers_as(self, other: Index) -> bool:
        """Whether a number means the same session in both. A rebuilt index numbers them anew."""
        return bool(self.db and other.db) and self._inode == other._inode

    def close(self) -> None:
        if self._db is not None and not self.in_memory:
            self._db.close()
            self._db = None
            self._memory.clear()

    def remembered[T](self, key: Hashable, work: Callable[[], T]) -> T:
        """What `work` gives, kept until the index or a mark changes: typing repeats a lot."""
        version = self.db.execute("PRAGMA data_version").fetchone()
        key = key, self.db.total_changes, version, self.library.marks.version
        value: T = self._memory.pop(key) if key in self._memory else work()
        self._memory[key] = value
        if len(self._memory) > _REMEMBERED:
            del self._memory[next(iter(self._memory))]
        return value

    def is_whole(self) -> bool:
        """False while it is being built, and after a build that was cut short."""
        query = "SELECT count(*) > 0 AND min(digest) >= 0 FROM shelves"
        return bool(self.db.execute(query).fetchone()[0])

    def ids(self) -> list[str]:
        query = "SELECT id FROM sessions WHERE updated IS NOT NULL ORDER BY updated DESC"
        return [id for (id,) in self.db.execute(query)]

    def numbers_by_prefix(self, prefix: str) -> list[int]:
        query = "SELECT session FROM sessions WHERE id >= ? AND id < ?"
        starts = beginnings(prefix) if prefix else ()
        return [n for start in starts for (n,) in self.db.execute(query, (start, start + "\x7f"))]

    def number_of(self, session: Session) -> int:
        query = "SELECT session FROM sessions WHERE agent = ? AND id = ?"
        return int((self.db.execute(query, session.key).fetchone() or (0,))[0])

    def session(self, number: int) -> Session | None:
        query = "SELECT facts FROM sessions WHERE session = ? AND updated IS NOT NULL"
        if not (row := self.db.execute(query, (number,)).fetchone()):
            return None
        session = schema.session_from(row[0])
        query = "SELECT DISTINCT cwd FROM sessions WHERE cwd IS NOT NULL"
        nearby = () if session.cwd else [cwd for (cwd,) in self.db.execute(query)]
        return self.library.place(session, nearby)

    def sessions(self, numbers: Iterable[int]) -> dict[int, Session]:
        """The same for many. The ledger is locked once for each batch, not for each session."""
        found: dict[int, Session] = {}
        for some in batched(numbers, _AT_ONCE, strict=False):
            with self.library.ledger.reading():
                found |= {number: session for number in some if (session := self.session(number))}
        return found

    def ids_by_root(self) -> dict[str, set[str]]:
        query = """SELECT root, id FROM sessions JOIN sources USING (session)
                   JOIN shelves USING (shelf) WHERE updated IS NOT NULL"""
        found: dict[str, set[str]] = {}
        for root, id in self.db.execute(query):
            found.setdefault(os.fsdecode(root), set()).add(id)
        return found

    def marked(self) -> dict[int, Session]:
        """The sessions that have a mark, by number."""

        def find() -> dict[int, Session]:
            numbers = (self.number_of(Session(*key)) for key in self.library.marks.by_key)
            return {number: session for number in numbers if (session := self.session(number))}

        return self.remembered("marked", find)

    def changed_files(self, number: int) -> list[str]:
        query = "SELECT changed FROM touched JOIN sources USING (source) WHERE sources.session = ?"
        changed = "".join([paths for (paths,) in self.db.execute(query, (number,))])
        return list(dict.fromkeys(changed.split("\n")[:-1]))

    def last_prompt(self, number: int) -> str:
        prompts = self.last_messages(number, 1, (schema.PROMPT_FIELD, schema.PASTED_FIELD))
        return prompts[0].text if prompts else ""

    def passage(self, number: int) -> tuple[str, list[float], list[int]]:
        row = self.db.execute("SELECT packed FROM passages WHERE passage = ?", (number,)).fetchone()
        return schema.unpack(row[0]) if row else ("", [], [])  # Another run may have removed it.

    def messages(self, passage: int) -> list[Message]:
        role, (text, times, numbers) = schema.ROLES[schema.field_of(passage)], self.passage(passage)
        said = zip(times, text.split(schema.SEPARATOR), numbers, strict=False)
        return [Message(role, *message) for message in said]

    def last_messages(
        self, number: int, count: int, fields: Sequence[int] = _CONVERSATION
    ) -> list[Message]:
        """The latest prompts, replies and errors of the session's main conversation."""
        query = """SELECT passage FROM passages WHERE passage >= ? AND passage < ?
                   AND source = (SELECT source FROM sessions WHERE session = ?) ORDER BY 1 DESC"""
        found: list[Message] = []
        for field in fields:
            span = schema.passage_span(number, field)
            enough = len(found) + count
            latest = self.db.execute(f"{query} LIMIT ?", (*span, number, count)).fetchall()
            for (passage,) in latest:
                if len(found) < enough:
                    found += self.messages(passage)
        return sorted(found, key=lambda message: message.number)[-count:]

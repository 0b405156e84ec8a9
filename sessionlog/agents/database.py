"""The layout of an agent whose sessions are rows of SQLite databases."""

import os
from zlib import crc32

from sessionlog.agents.layout import Layout, numbered
from sessionlog.agents.parser import number
from sessionlog.model import Source
from sessionlog.system import records, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator

    from sessionlog.model import Json

_DEEPEST = 20  # Sub-agents of sub-agents.
_WORK_OF_A_MESSAGE = 10_000  # Bytes. Only a guess.


class DatabaseLayout(Layout):
    """Each database is a shelf. It can hold credentials too, so only the named columns are read.

    `sessions` is a query for these: `id`; `parent`, null but for a sub-agent; `folder`; `updated`,
    in seconds; `messages`, their count; and any more that can change while those do not.
    """

    shares_files = True
    file = ""
    sessions = ""

    def messages(self, db: sqlite3.Connection, id: str) -> Iterator[bytes]:
        """The records that follow the session's own."""
        raise NotImplementedError

    def adapt(self, db: sqlite3.Connection) -> None:
        """Stand in with temporary views for what an older version's database lacks."""

    def shelves(self, root: str) -> list[str]:
        return [os.path.join(root, self.file)] if self.file in os.listdir(root) else []

    def shelves_of(self, root: str, folder: str) -> list[str]:
        return []  # `in_folder` asks the database.

    def source(self, root: str, shelf: str, name: str) -> None:
        return None

    def sources(self, root: str, shelf: str) -> list[Source]:
        return self._query(root, shelf)

    def in_folder(self, root: str, folder: str) -> list[Source]:
        where = "folder = ? AND parent IS NULL"
        return [s for path in self.shelves(root) for s in self._query(root, path, where, folder)]

    def shelf_stamp(self, shelf: str) -> int:
        return sqlite.stamp(shelf)

    def stamp(self, source: Source) -> None:
        take_stamp(source, self._query(source.root, source.path, "id = ?", source.id))

    def records(self, source: Source, start: int) -> Iterator[tuple[int, int, bytes]]:
        return numbered(self._records(source), start)

    def _records(self, source: Source) -> Iterator[bytes]:
        with sqlite.Foreign(source.path) as db:
            self.adapt(db)
            for row in self._sessions(db, "id = ?", source.id):
                yield record("session", row)
                yield from self.messages(db, source.id)

    def _sessions(self, db: sqlite3.Connection, where: str, *values: str) -> Iterator[Json]:
        return rows(db, f"SELECT * FROM ({self.sessions}) WHERE {where}", *values)

    def _query(self, root: str, path: str, where: str = "1", *values: str) -> list[Source]:
        found = []
        with sqlite.Foreign(path) as db:
            self.adapt(db)
            for row in self._sessions(db, where, *values):
                source = Source(self.agent, root, path, row["id"], self._top(db, row["parent"]))
                stamp_from_row(source, row, number(row["updated"]), row["messages"])
                found.append(source)
        return found

    def _top(self, db: sqlite3.Connection, parent: str | None) -> str:
        for _ in range(_DEEPEST):
            above = next(self._sessions(db, "id = ?", parent), {}) if parent else {}
            if not above.get("parent"):
                break
            parent = above["parent"]
        return parent or ""


def stamp_from_row(source: Source, row: object, updated: float, messages: int) -> None:
    source.stamp = crc32(repr(row).encode()) + 1
    source.mtime, source.size = updated, messages * _WORK_OF_A_MESSAGE


def take_stamp(source: Source, found: list[Source]) -> None:
    """`found` is what a query for its id has just given."""
    if not found:
        raise FileNotFoundError(f"{source.id} is not in {source.path}")
    source.stamp, source.mtime, source.size = found[0].stamp, found[0].mtime, found[0].size


def rows(db: sqlite3.Connection, query: str, *values: str) -> Iterator[Json]:
    found = db.execute(query, values)
    names = [column[0] for column in found.description]
    return (dict(zip(names, map(_plain, row), strict=True)) for row in found)


def _plain(value: object) -> object:
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def columns(db: sqlite3.Connection, name: str) -> set[str]:
    """Empty for a table that is not there."""
    return {row[1] for row in db.execute(f"PRAGMA table_info({name})")}


def table(db: sqlite3.Connection, name: str, query: str, *values: str) -> Iterator[bytes]:
    """A record for each row. A column called `data` has JSON, which goes in as it is."""
    return (with_data(name, row) for row in rows(db, query, *values))


def with_data(name: str, row: Json) -> bytes:
    data = row.pop("data", None)
    return record(name, row, str(data).encode() if data else b"null")


def record(name: str, row: Json, data: bytes = b"{}") -> bytes:
    return b'{"table":"%s","row":%s,"data":%s}' % (name.encode(), records.encode(row), data)

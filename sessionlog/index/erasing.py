"""Taking sessions out of the index, and their text out of its file."""

import os
import sqlite3

from sessionlog.index import passages, schema
from sessionlog.index.writer import Writer
from sessionlog.system import sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from sessionlog.model import Key


def erase(keys: Collection[Key]) -> None:
    with schema.lock():
        if not os.path.exists(schema.path()):
            return
        try:
            db = schema.connect()
            try:
                _erase(db, keys)
            finally:
                db.close()
        except sqlite3.Error:  # Damaged, or with no room for the work.
            sqlite.delete(schema.path())


def _erase(db: sqlite3.Connection, keys: Collection[Key]) -> None:
    query = "SELECT session FROM sessions WHERE agent = ? AND id = ?"
    numbers = [number for key in keys for (number,) in db.execute(query, key)]
    writer = Writer(db, ())
    with db:
        db.execute("BEGIN IMMEDIATE")
        # Number 0 has the sources that were passed over, such as those of forgotten sessions.
        for number in (0, *numbers):
            _remove_sources(writer, number)
        writer.flush()
        # The rows stay, or an open picker could take another session for one of these.
        blank = "UPDATE sessions SET agent = NULL, id = NULL WHERE session = ?"
        db.executemany(blank, [(number,) for number in numbers])
        passages.merge_away_deleted(db, however_few=bool(numbers))
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _remove_sources(writer: Writer, number: int) -> None:
    query = "SELECT key, shelf FROM sources WHERE session = ?"
    relist = "UPDATE shelves SET digest = -1, stamp = 0, watched = NULL WHERE shelf = ?"
    for key, shelf in writer.db.execute(query, (number,)).fetchall():
        writer.remove(key)
        writer.db.execute(relist, (shelf,))

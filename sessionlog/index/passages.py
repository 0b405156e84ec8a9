"""Changing passages, and with them the words that FTS5 holds.

FTS5 is told only of the words that a passage has gained or lost, so an appended turn deletes
nothing, and a session that is read anew costs no more than its differences.
"""

import sqlite3

from sessionlog.index import analyse, schema

_ERASES_IN_PLACE = sqlite3.sqlite_version_info >= (3, 42)
_MOST_HELD = 20_000  # Removed passages that wait for `flush`.
# Erasing a passage in place takes as long as merging so many into one list of words.
_ERASING_COST = 100
_FEW = 50


class Passages:
    """The caller holds the lock and the transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.unflushed = 0  # Characters that FTS5 has yet to be given.
        self._removed: dict[int, bytes] = {}  # As FTS5 still has them.
        self._added: dict[int, bytes] = {}  # Their text for FTS5.

    def add(self, number: int, source: int, packed: bytes, words: bytes) -> None:
        self._db.execute("INSERT INTO passages VALUES (?, ?, ?)", (number, source, packed))
        if self._removed.get(number) == packed:
            del self._removed[number]
        else:
            self._added[number] = words
            self.unflushed += len(words)

    def remove(self, number: int, packed: bytes) -> None:
        self._db.execute("DELETE FROM passages WHERE passage = ?", (number,))
        if self._added.pop(number, None) is None:
            self._removed[number] = packed
        if len(self._removed) > _MOST_HELD:
            self.flush()

    def flush(self) -> None:
        """In order, since FTS5 starts a new segment each time that a row number goes down."""
        if self._removed:
            self._delete_lost_words()
        insert = "INSERT INTO words (rowid, text) VALUES (?, ?)"
        self._db.executemany(insert, sorted(self._added.items()))
        self._added.clear()
        self.unflushed = 0

    def _delete_lost_words(self) -> None:
        lost = []
        for number, packed in sorted(self._removed.items()):
            before = analyse.tokens(analyse.indexed(schema.unpack(packed)[0]))
            if number in self._added:
                after = analyse.tokens(self._added[number])
                self._added[number] = b" ".join(after - before)
                before -= after
            if before:
                lost.append((number, b" ".join(before)))
        self._removed.clear()
        if lost:
            self._choose_how_to_delete(len(lost))
            # A contentless table must be told which words to take from a row.
            delete = "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)"
            self._db.executemany(delete, lost)

    def _choose_how_to_delete(self, count: int) -> None:
        """In place, or by marks that leave the words in the file until `merge_away_deleted`."""
        db = self._db
        in_place = _ERASES_IN_PLACE and not has_deleted_words(db)
        if in_place and count > _FEW:
            (length,) = db.execute("SELECT total(length) FROM sessions").fetchone()
            in_place = count * _ERASING_COST < length / schema.PASSAGE_LENGTH
        if _ERASES_IN_PLACE:
            db.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', ?)", (in_place,))
        if not in_place:
            db.execute("INSERT OR IGNORE INTO unmerged VALUES (1)")


def has_deleted_words(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT count(*) FROM unmerged").fetchone()[0])


def merge_away_deleted(db: sqlite3.Connection, however_few: bool) -> None:
    """It takes a while. An SQLite that cannot erase in place would need it after most changes."""
    if (however_few or _ERASES_IN_PLACE) and has_deleted_words(db):
        db.execute("INSERT INTO words (words) VALUES ('optimize')")
        db.execute("DELETE FROM unmerged")

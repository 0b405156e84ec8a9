"""What was logged where, which folders moved, and what was forgotten."""

from __future__ import annotations

import os
import sqlite3
import time

from sessionlog.files import folders, sqlite
from sessionlog.model import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    Key = tuple[str, str]

_VERSION = 1
# Paths are blobs, because they need not be UTF-8.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS logged (
    agent TEXT, id TEXT, root BLOB, folder BLOB, updated REAL, prompted REAL, headless INTEGER,
    PRIMARY KEY (agent, id)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS logged_by_folder ON logged (folder);
CREATE TABLE IF NOT EXISTS folders (folder BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS roots (agent TEXT, root BLOB, PRIMARY KEY (agent, root)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS moves (old BLOB PRIMARY KEY, new BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS forgotten (agent TEXT, id TEXT, PRIMARY KEY (agent, id)) WITHOUT ROWID;
PRAGMA user_version = {_VERSION};
COMMIT;
"""


class Entry:
    """A session as it was when its line was last written."""

    __slots__ = ("folder", "headless", "prompted", "root", "updated")

    def __init__(
        self, root: str, folder: str, updated: float, prompted: float, headless: bool
    ) -> None:
        self.root = root
        self.folder = folder
        self.updated = updated
        self.prompted = prompted
        self.headless = headless


class Ledger:
    def __init__(self) -> None:
        self.path = folders.data("ledger.db")
        self._db: sqlite3.Connection | None = None

    def _connect(self) -> sqlite3.Connection:
        if self._db is None:
            db = sqlite.open_own(self.path)
            version = sqlite.version(db)
            if version > _VERSION:
                raise Failure(f"{self.path} is from a newer sessionlog. Update this one.")
            db.execute("PRAGMA synchronous = NORMAL")
            if not version:
                db.executescript(_SCHEMA)
            self._db = db
        return self._db

    def _run(self, query: str, *values: object) -> list[Any]:
        try:
            return self._connect().execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            if not sqlite.damaged(error):
                raise
        # Lines and stores can give back most of what it held, so logging goes on with a new one.
        from sessionlog.files import errors

        self._db, aside = None, f"{self.path}.damaged-{int(time.time())}"
        os.replace(self.path, aside)
        errors.record(f"the ledger was damaged; it is now {aside}, and a new one was started")
        return self._connect().execute(query, values).fetchall()

    def _read(self, query: str, *values: object) -> list[Any]:
        return self._run(query, *values) if self._db or os.path.exists(self.path) else []

    def __enter__(self) -> None:
        """Make the changes of a `with` block together."""
        self._run("BEGIN IMMEDIATE")

    def __exit__(self, failure: object, *_: object) -> None:
        db = self._connect()
        db.rollback() if failure else db.commit()

    def _entries(self, where: str, *values: object) -> dict[Key, Entry]:
        return {
            (agent, id): Entry(os.fsdecode(root), os.fsdecode(folder), *rest)
            for agent, id, root, folder, *rest in self._read(
                f"SELECT * FROM logged {where}", *values
            )
        }

    def entry(self, key: Key) -> Entry | None:
        return self._entries("WHERE agent = ? AND id = ?", *key).get(key)

    def entries_in(self, folder: str) -> dict[Key, Entry]:
        return self._entries("WHERE folder = ?", os.fsencode(folder))

    def put(self, key: Key, entry: Entry) -> None:
        root, folder = os.fsencode(entry.root), os.fsencode(entry.folder)
        values = (*key, root, folder, entry.updated, entry.prompted, entry.headless)
        self._run("INSERT OR REPLACE INTO logged VALUES (?, ?, ?, ?, ?, ?, ?)", *values)
        self._run("INSERT OR IGNORE INTO folders VALUES (?)", folder)

    def remove(self, keys: Iterable[Key], folder: str) -> None:
        query = "DELETE FROM logged WHERE agent = ? AND id = ? AND folder = ?"
        for key in keys:
            self._run(query, *key, os.fsencode(folder))

    def has_logged_in(self, folder: str) -> bool:
        return bool(self._read("SELECT 1 FROM folders WHERE folder = ?", os.fsencode(folder)))

    def folders(self) -> list[str]:
        return [os.fsdecode(folder) for (folder,) in self._read("SELECT folder FROM folders")]

    def roots(self) -> list[tuple[str, str]]:
        return [(agent, os.fsdecode(root)) for agent, root in self._read("SELECT * FROM roots")]

    def remember_root(self, agent: str, root: str) -> None:
        self._run("INSERT OR IGNORE INTO roots VALUES (?, ?)", agent, os.fsencode(root))

    def moves(self) -> dict[str, str]:
        return {
            os.fsdecode(old): os.fsdecode(new) for old, new in self._read("SELECT * FROM moves")
        }

    def record_move(self, old: str, new: str) -> None:
        before, after = os.fsencode(old), os.fsencode(new)
        self._run("UPDATE moves SET new = ? WHERE new = ?", after, before)
        self._run("INSERT OR REPLACE INTO moves VALUES (?, ?)", before, after)

    def forgotten(self) -> set[Key]:
        return set(self._read("SELECT * FROM forgotten"))

    def forget(self, key: Key) -> None:
        self._run("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", *key)

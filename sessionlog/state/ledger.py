"""What was logged where, which folders moved, the user's marks, and what was forgotten."""

import os
import sqlite3
from contextlib import contextmanager

from sessionlog.state import database
from sessionlog.state.migrations import PATH_COLUMNS
from sessionlog.system import folders, identity, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator
    from typing import Any

    from sessionlog.model import Key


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


class Mark:
    """Hiding lasts until a later prompt, and a name until the agent's own is no longer as then."""

    __slots__ = ("agents_name", "hidden_at", "name", "pinned")

    def __init__(
        self, pinned: bool = False, hidden_at: float = 0.0, name: str = "", agents_name: str = ""
    ) -> None:
        self.pinned = bool(pinned)
        self.hidden_at = hidden_at
        self.name = name
        self.agents_name = agents_name


class Ledger:
    """A `with` block makes its changes together. In a dry run, none of them reaches the file."""

    def __init__(self, dry_run: bool = False) -> None:
        self._dry_run = dry_run
        self._db: sqlite3.Connection | None = None
        self._holds_a_decision = False  # Lines and stores cannot give one back.

    def _connect(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = database.snapshot() if self._dry_run else database.connect()
        return self._db

    def execute(self, query: str, *values: object) -> list[Any]:
        try:
            return self._connect().execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            if not sqlite.damaged(error):
                raise
        if self._db:
            self._db.close()
            self._db = None
        database.recover()
        return self._connect().execute(query, values).fetchall()

    def read(self, query: str, *values: object) -> list[Any]:
        return self.execute(query, *values) if self._db or database.exists() else []

    @contextmanager
    def reading(self) -> Iterator[None]:
        """For many quick reads, each of which would otherwise lock the file anew."""
        db = self._db
        if db is None or db.in_transaction:
            yield
            return
        db.execute("BEGIN")
        try:
            yield
        finally:
            if db is self._db:  # A damaged one is replaced.
                db.rollback()

    def _decide(self, query: str, *values: object) -> None:
        """Record what the user decided, which is backed up as soon as the block ends."""
        self._holds_a_decision = True
        self.execute(query, *values)

    def __enter__(self) -> None:
        self.execute("BEGIN IMMEDIATE")

    def __exit__(self, failure: object, *_: object) -> None:
        db = self._connect()
        if failure:
            db.rollback()
            return
        db.commit()
        if not self._dry_run and (self._holds_a_decision or database.backup_is_due()):
            database.back_up(db)
        self._holds_a_decision = False

    # Lines

    def _entries(self, where: str, *values: object) -> dict[Key, Entry]:
        return {
            (agent, id): Entry(os.fsdecode(root), os.fsdecode(folder), *rest)
            for agent, id, root, folder, *rest in self.read(
                f"SELECT * FROM logged {where}", *values
            )
        }

    def entry(self, key: Key) -> Entry | None:
        return self._entries("WHERE agent = ? AND id = ?", *key).get(key)

    def agent_of(self, id: str, agents: Collection[str]) -> str:
        among = f"WHERE agent IN ({', '.join('?' * len(agents))}) AND id = ?"
        for table in ("logged", "forgotten"):
            for (agent,) in self.read(f"SELECT agent FROM {table} {among}", *agents, id):
                return str(agent)
        return ""

    def entries_in(self, folder: str) -> dict[Key, Entry]:
        return self._entries("WHERE folder = ?", os.fsencode(folder))

    def put(self, key: Key, entry: Entry) -> None:
        root, folder = os.fsencode(entry.root), os.fsencode(entry.folder)
        values = (*key, root, folder, entry.updated, entry.prompted, entry.headless)
        self.execute("INSERT OR REPLACE INTO logged VALUES (?, ?, ?, ?, ?, ?, ?)", *values)
        self.execute("INSERT OR IGNORE INTO folders (folder) VALUES (?)", folder)
        # A folder of that name is in use again, and its sessions are its own.
        self.execute("DELETE FROM moves WHERE old = ?", folder)

    def remove(self, keys: Iterable[Key], folder: str) -> None:
        query = "DELETE FROM logged WHERE agent = ? AND id = ? AND folder = ?"
        for key in keys:
            self.execute(query, *key, os.fsencode(folder))

    def folders(self) -> list[str]:
        return [os.fsdecode(folder) for (folder,) in self.read("SELECT folder FROM folders")]

    def spelling_of(self, folder: str) -> str:
        """The one by which we know a folder that can be spelt in several ways."""
        folded = identity.folded(folder)
        alike = (known for known in self.folders() if identity.folded(known) == folded)
        return next((known for known in alike if identity.same(known, folder)), folder)

    def was_hinted(self, folder: str) -> bool:
        """Whether the user has heard why this folder's lines have no titles."""
        query = "SELECT 1 FROM folders WHERE folder = ? AND hinted"
        return bool(self.read(query, os.fsencode(folder)))

    def note_hint(self, folder: str) -> None:
        self.execute("UPDATE folders SET hinted = 1 WHERE folder = ?", os.fsencode(folder))

    def was_left_as(self, folder: str, checksum: int) -> bool:
        """Whether its file is just as we left it on taking our last line out."""
        query = "SELECT 1 FROM folders WHERE folder = ? AND left_as = ?"
        return bool(self.read(query, os.fsencode(folder), checksum))

    def note_left_as(self, folder: str, checksum: int) -> None:
        self.execute(
            "UPDATE folders SET left_as = ? WHERE folder = ?", checksum, os.fsencode(folder)
        )

    # Stores

    def roots(self) -> list[tuple[str, str]]:
        return [(agent, os.fsdecode(root)) for agent, root in self.read("SELECT * FROM roots")]

    def remember_root(self, agent: str, root: str) -> None:
        with self:
            self._decide("INSERT OR IGNORE INTO roots VALUES (?, ?)", agent, os.fsencode(root))

    # Moves

    def moves(self) -> dict[str, str]:
        """Where each folder went."""
        return {os.fsdecode(old): os.fsdecode(new) for old, new in self.read("SELECT * FROM moves")}

    def moved_sessions(self) -> dict[Key, dict[str, str]]:
        """The moves that took each session along."""
        found: dict[Key, dict[str, str]] = {}
        for agent, id, old, new in self.read("SELECT * FROM moved_sessions"):
            found.setdefault((agent, id), {})[os.fsdecode(old)] = os.fsdecode(new)
        return found

    def record_move(self, old: str, new: str, sessions: Iterable[Key]) -> None:
        before, after = os.fsencode(old), os.fsencode(new)
        with self:
            for table in ("moves", "moved_sessions"):
                self._rewrite(table, "new", lambda path: folders.rebased(path, old, new))
            self._decide("INSERT OR REPLACE INTO moves VALUES (?, ?)", before, after)
            for key in sessions:
                self._move_session(key, old, new)

    def record_own_move(self, key: Key, old: str, new: str) -> None:
        with self:
            self._move_session(key, old, new)

    def _move_session(self, key: Key, old: str, new: str) -> None:
        query = "INSERT OR REPLACE INTO moved_sessions VALUES (?, ?, ?, ?)"
        self._decide(query, *key, os.fsencode(old), os.fsencode(new))

    def follow_home(self, followed: Callable[[str], str]) -> None:
        if database.exists():
            with self:
                for table, column in PATH_COLUMNS:
                    self._rewrite(table, column, followed)

    def _rewrite(self, table: str, column: str, changed: Callable[[str], str]) -> None:
        for (path,) in self.execute(f"SELECT DISTINCT {column} FROM {table}"):
            if (now := os.fsencode(changed(os.fsdecode(path)))) != path:
                query = f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?"
                self._decide(query, now, path)

    # Marks

    def marks(self) -> dict[Key, Mark]:
        return {(agent, id): Mark(*rest) for agent, id, *rest in self.read("SELECT * FROM marks")}

    def put_mark(self, key: Key, mark: Mark) -> None:
        if mark.pinned or mark.hidden_at or mark.name:
            values = mark.pinned, mark.hidden_at, mark.name, mark.agents_name
            self._decide("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)", *key, *values)
        else:
            self._decide("DELETE FROM marks WHERE agent = ? AND id = ?", *key)

    # Forgetting

    def forgotten(self) -> set[Key]:
        return set(self.read("SELECT * FROM forgotten"))

    def forget(self, keys: Iterable[Key]) -> None:
        self.execute("PRAGMA secure_delete = ON")  # A name is the user's own text.
        with self:
            for key in keys:
                self._decide("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", *key)
                for table in ("marks", "runs", "starts"):
                    self.execute(f"DELETE FROM {table} WHERE agent = ? AND id = ?", *key)

    def unforget(self, key: Key) -> None:
        with self:
            self._decide("DELETE FROM forgotten WHERE agent = ? AND id = ?", *key)

    # Ids that are used again

    def births(self) -> dict[Key, str]:
        return {(agent, id): birth for agent, id, birth in self.read("SELECT * FROM births")}

    def note_birth(self, key: Key, birth: str) -> None:
        with self:
            self._decide("INSERT OR REPLACE INTO births VALUES (?, ?, ?)", *key, birth)

    def release(self, key: Key) -> None:
        with self:
            for table in ("births", "marks", "forgotten", "moved_sessions"):
                self._decide(f"DELETE FROM {table} WHERE agent = ? AND id = ?", *key)

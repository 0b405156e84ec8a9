"""A cache of what a glance tells of each source, so that the hook and `resume` stay quick.

It is only ever a shortcut: when it cannot be read or written, the sources are read instead.
"""

import marshal
import os
import sqlite3
from contextlib import closing
from itertools import batched

from sessionlog.agents import AGENTS, progress
from sessionlog.agents.reading import Reading
from sessionlog.archive.snapshot import Snapshot
from sessionlog.archive.vault import vault_of
from sessionlog.model import Session, Source
from sessionlog.sessions import caches
from sessionlog.system import sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Container, Sequence
    from typing import Any

    from sessionlog.agents.base import Agent
    from sessionlog.model import Json, Key
    from sessionlog.system.problems import Problems

_ASKED_AT_ONCE = 500
_DAMAGE = ValueError, EOFError, TypeError
_SCHEMA = """
CREATE TABLE IF NOT EXISTS summaries (
    key BLOB PRIMARY KEY, stamp INTEGER, agent TEXT, owner TEXT, session BLOB, saved BLOB);
CREATE TABLE IF NOT EXISTS places (
    shelf BLOB, path BLOB, id TEXT, cwd TEXT, PRIMARY KEY (shelf, path)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS places_by_cwd ON places (cwd);
CREATE TABLE IF NOT EXISTS shelves (shelf BLOB PRIMARY KEY, mtime INTEGER) WITHOUT ROWID;
"""


def _path() -> str:
    return caches.path("summaries")


def erase(keys: Collection[Key]) -> None:
    """Down to the bytes of its file."""
    if not os.path.exists(_path()):
        return
    try:
        with closing(sqlite.open_own(_path())) as db:
            doomed = [
                (key,)
                for key, *owner in db.execute("SELECT key, agent, owner FROM summaries")
                if tuple(owner) in keys
            ]
            if doomed:
                db.executescript("PRAGMA synchronous = OFF; BEGIN IMMEDIATE")
                db.executemany("DELETE FROM summaries WHERE key = ?", doomed)
                db.executescript("COMMIT; VACUUM")
    except sqlite3.Error:  # Damaged, or with no room for the work.
        sqlite.delete(_path())


class Summaries:
    def __init__(self, forgotten: Container[tuple[str, str]]) -> None:
        self._forgotten = forgotten
        self._db: sqlite3.Connection | None = None
        self._pending: list[tuple[str, tuple[object, ...]]] = []

    def _connect(self) -> sqlite3.Connection:
        if self._db is None:
            db = sqlite.open_own(_path())
            db.executescript(f"PRAGMA busy_timeout = 200; PRAGMA synchronous = OFF; {_SCHEMA}")
            self._db = db
        return self._db

    def _read(self, query: str, *values: object) -> list[Any]:
        try:
            return self._connect().execute(query, values).fetchall()
        except (OSError, sqlite3.Error) as error:
            self._abandon(error)
            return []

    def _abandon(self, error: Exception) -> None:
        if isinstance(error, sqlite3.Error) and sqlite.damaged(error):
            sqlite.delete(_path())
        self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def _flush(self) -> None:
        pending, self._pending = self._pending, []
        if not pending:
            return
        try:
            with self._connect() as db:
                db.execute("BEGIN IMMEDIATE")
                for statement, values in pending:
                    db.execute(statement, values)
        except (OSError, sqlite3.Error) as error:
            self._abandon(error)

    def of_each(self, sources: Sequence[Source], problems: Problems) -> list[Session]:
        """Of those that can be read."""
        found = []
        for some in batched(sources, _ASKED_AT_ONCE, strict=False):
            keys = [os.fsencode(source.key) for source in some]
            marks = ",".join("?" * len(keys))
            query = f"SELECT key, stamp, session FROM summaries WHERE key IN ({marks})"
            known = {key: rest for key, *rest in self._read(query, *keys)}
            for source, key in zip(some, keys, strict=True):
                stamp, facts = known.get(key, (None, b""))
                found.append(
                    problems.attempt(source.agent, source.path, self._of, source, stamp, facts)
                )
        self._flush()
        return [session for session in found if session]

    def _saved(self, source: Source) -> Json | None:
        rows = self._read("SELECT saved FROM summaries WHERE key = ?", os.fsencode(source.key))
        try:
            return marshal.loads(rows[0][0]) if rows else None
        except _DAMAGE:
            return None

    def _of(self, source: Source, stamp: int | None, facts: bytes) -> Session:
        agent = AGENTS[source.agent]
        if not source.stamp:
            agent.layout.stamp(source)
        if stamp == source.stamp:
            try:
                return Session(*marshal.loads(facts))
            except _DAMAGE:
                stamp = None
        key, saved = os.fsencode(source.key), None if stamp is None else self._saved(source)
        if source.archived and (before := self._before_it_expired(source)):
            session, saved = before, None
        else:
            session, saved = progress.glance(source, saved)
        if session.owner in self._forgotten:
            return session
        row = (
            key,
            source.stamp,
            *session.owner,
            marshal.dumps(session.facts()),
            marshal.dumps(saved),
        )
        self._pending.append(("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?)", row))
        if session.cwd and agent.layout.shelves_of(source.root, session.cwd) is None:
            self._place(source, session)
        return session

    def _before_it_expired(self, copy: Source) -> Session | None:
        """From the glance at its original, since one at a compressed file reads all of it."""
        saved = self._saved(vault_of(copy).source_of(copy))
        held = Snapshot(copy.path, mend=False)
        if saved and progress.was_of(saved, held.length, held.inode):
            return Reading(copy, saved).session()
        return None

    def _place(self, source: Source, session: Session) -> None:
        shelf, path = os.fsencode(os.path.dirname(source.path)), os.fsencode(source.path)
        row = shelf, path, source.id, None if session.parent else session.cwd
        self._pending.append(("INSERT OR REPLACE INTO places VALUES (?, ?, ?, ?)", row))

    def in_folder(self, agent: Agent, root: str, folder: str) -> list[Source]:
        """For a store that is not sorted by folder. Only shelves that changed are listed again."""
        query, top = "SELECT * FROM shelves WHERE shelf > ? AND shelf < ?", os.fsencode(root)
        settled = dict(self._read(query, top[:-1], top + b"\xff"))
        unchanged, found = set(), []
        for shelf in agent.layout.shelves(root):
            try:
                mtime = os.stat(shelf).st_mtime_ns
            except FileNotFoundError:
                continue
            if settled.get(name := os.fsencode(shelf)) == mtime:
                unchanged.add(name)
            else:
                found += self._relist(agent, root, shelf, mtime, folder)
        return found + [
            Source(agent.name, root, os.fsdecode(path), id)
            for shelf, path, id in self._read(
                "SELECT shelf, path, id FROM places WHERE cwd = ?", folder
            )
            if shelf in unchanged
        ]

    def _relist(self, agent: Agent, root: str, shelf: str, mtime: int, folder: str) -> list[Source]:
        name = os.fsencode(shelf)
        known = dict(self._read("SELECT path, cwd FROM places WHERE shelf = ?", name))
        found, settled = [], True
        for source in agent.layout.sources(root, shelf):
            path = os.fsencode(source.path)
            if path not in known:
                try:
                    session = Reading(source).identify()
                except OSError:
                    session = Session()
                if not session.cwd:  # Its first line is still to be written, or cannot be read.
                    settled = False
                    continue
                self._place(source, session)
                known[path] = None if session.parent else session.cwd
            if known.pop(path) == folder:
                found.append(source)
        for path in known:
            self._pending.append(("DELETE FROM places WHERE shelf = ? AND path = ?", (name, path)))
        if settled:
            self._pending.append(("INSERT OR REPLACE INTO shelves VALUES (?, ?)", (name, mtime)))
        return found

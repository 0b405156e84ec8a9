"""Changing the index's rows. The caller holds the lock and the transaction."""

import marshal
import os
from functools import cache, partial

from sessionlog.index import analyse, copies, schema, spent
from sessionlog.index.passages import Passages
from sessionlog.model import best_copies
from sessionlog.system import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Container

    from sessionlog.agents.spending import Calls
    from sessionlog.index.extract import Extract

_OPENING = 100  # Characters.
_IN_RANGE = "passage >= ? AND passage < ?"


class Writer:
    def __init__(self, db: sqlite3.Connection, forgotten: Container[tuple[str, str]]) -> None:
        self.db = db
        self._forgotten = forgotten
        self._stale: set[int] = set()  # Sessions whose row must be worked out again.
        self.passages = Passages(db)

    def flush(self) -> None:
        """Finish the transaction's work."""
        calls = cache(partial(copies.calls_of, self.db))  # Each copy is compared with all its kin.
        for session in self._stale:
            self._summarise(session, calls)
        self._stale.clear()
        self.passages.flush()

    def follow(self, old: bytes, new: bytes, shelf: bytes) -> None:
        """A source has moved. It is then read as one that has changed."""
        query = "UPDATE sources SET key = ?, shelf = ?, stamp = 0 WHERE key = ?"
        self.db.execute(query, (new, shelf, old))

    def remove(self, key: bytes) -> None:
        query = "SELECT source, session FROM sources WHERE key = ?"
        for source, session in self.db.execute(query, (key,)).fetchall():
            self._stale.update(copies.sessions_of_kin(self.db, source))
            for table in ("sources", "touched", "calls", "anchors", "spending"):
                self.db.execute(f"DELETE FROM {table} WHERE source = ?", (source,))
            self._delete_passages(session, source)
            self._stale.add(session)

    def add(self, made: Extract, shelf: bytes) -> None:
        db, facts, key = self.db, made.session, os.fsencode(made.source.key)
        owner = facts.owner
        if not made.continued:
            self.remove(key)
        # A stamp that matches no file makes the next run carry on from here.
        stamp = made.source.stamp if made.finished else 0
        if owner in self._forgotten or not facts.id:
            db.execute(
                """INSERT OR REPLACE INTO sources (key, shelf, session, stamp, length, unknown)
                   VALUES (?, ?, 0, ?, 0, ?)""",
                (key, shelf, made.source.stamp, None if facts.id else made.unknown),
            )
            made.finished = True
            return
        db.execute("INSERT OR IGNORE INTO sessions (agent, id) VALUES (?, ?)", owner)
        (session,) = db.execute(
            "SELECT session FROM sessions WHERE agent = ? AND id = ?", owner
        ).fetchone()
        packed = marshal.dumps(facts.facts())
        db.execute(
            """INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
               SET stamp = excluded.stamp, length = length + excluded.length,
                   facts = excluded.facts, unknown = excluded.unknown, saved = excluded.saved""",
            (key, shelf, session, stamp, made.length, packed, made.unknown, made.saved),
        )
        # RETURNING would set up a temporary table each time, which takes far longer than this.
        (source,) = db.execute("SELECT source FROM sources WHERE key = ?", (key,)).fetchone()
        if made.touched:
            paths = f"\n{made.touched}", made.changed
            db.execute("INSERT INTO touched VALUES (?, ?, ?, ?)", (source, session, *paths))
        if made.spending:
            db.execute("INSERT INTO spending VALUES (?, ?)", (source, made.spending))
        if made.calls:
            db.execute("INSERT INTO calls VALUES (?, ?)", (source, made.calls))
            db.executemany("INSERT INTO anchors VALUES (?, ?)", [(a, source) for a in made.anchors])
            self._stale.update(copies.sessions_of_kin(db, source))
        self._add_passages(made, session, source)
        self._stale.add(session)

    def _add_passages(self, made: Extract, session: int, source: int) -> None:
        free: dict[int, int] = {}
        for field, continues, packed, words in sorted(made.passages, key=lambda p: p[0]):
            span = schema.passage_span(session, field)
            if continues:
                query = f"SELECT * FROM passages WHERE {_IN_RANGE} AND source = ? ORDER BY 1 DESC"
                number, _, earlier = self.db.execute(query, (*span, source)).fetchone()
                self._extend(number, source, earlier, packed)
                continue
            if field not in free:
                query = f"SELECT ifnull(max(passage) + 1, ?) FROM passages WHERE {_IN_RANGE}"
                (free[field],) = self.db.execute(query, (span[0], *span)).fetchone()
            self.passages.add(free[field], source, packed, words)
            free[field] += 1

    def _extend(self, number: int, source: int, earlier: bytes, later: bytes) -> None:
        self.passages.remove(number, earlier)
        (text, times, numbers), more = schema.unpack(earlier), schema.unpack(later)
        text += schema.SEPARATOR + more[0]
        packed = schema.pack(text, times + more[1], numbers + more[2])
        self.passages.add(number, source, packed, analyse.indexed(text))

    def _delete_passages(self, session: int, source: int, fields: int = schema.FIELDS) -> None:
        span = schema.passage_number(session, 0), schema.passage_number(session, fields)
        query = f"SELECT passage, packed FROM passages WHERE {_IN_RANGE} AND source = ?"
        for number, packed in self.db.execute(query, (*span, source)).fetchall():
            self.passages.remove(number, packed)

    def _summarise(self, session: int, calls: Callable[[int], Calls]) -> None:
        """One row from all of a session's sources: copies, rewound files and sub-agents."""
        query = "SELECT source, length, facts FROM sources WHERE session = ? AND facts IS NOT NULL"
        rows = self.db.execute(query, (session,)).fetchall()
        parts = {source: schema.session_from(facts) for source, _, facts in rows}
        copied = {n: copies.settle(self.db, n, part, calls) for n, part in parts.items()}
        best = next(
            iter(best_copies(part for part in parts.values() if part.listable).values()), None
        )
        if best is None:
            self._delete_passages(session, 0, fields=schema.PLACE_FIELD + 1)
            forget = """UPDATE sessions SET updated = NULL, cwd = NULL, branches = NULL,
                        title = NULL, facts = NULL WHERE session = ?"""
            self.db.execute(forget, (session,))
            self.db.execute("DELETE FROM spent WHERE session = ?", (session,))
            return
        source = next(source for source, part in parts.items() if part is best)
        main = best.with_totals(parts.values())
        spent.note(self.db, session, main, parts, copied)
        length = sum(row[1] for row in rows)
        branches = "\n".join(main.branches) or main.branch or ""
        self.db.execute(
            """UPDATE sessions SET updated = ?, headless = ?, archived = ?, length = ?, cwd = ?,
               branches = ?, title = ?, source = ?, facts = ? WHERE session = ?""",
            (main.updated, main.headless, main.archived, length, _encodable(main.cwd), branches,
             main.title, source, marshal.dumps(main.facts()), session),
        )  # fmt: skip
        place = f"{main.agent} {folders.tilde(_encodable(main.cwd) or '')} {branches}"
        # Of a first prompt that stands in for a title, only the opening is one.
        opening = main.first_prompt[:_OPENING].partition(". ")[0]
        title = main.name or main.auto_title or opening
        self._put(schema.passage_number(session, schema.TITLE_FIELD), title)
        self._put(schema.passage_number(session, schema.PLACE_FIELD), place)

    def _put(self, number: int, text: str) -> None:
        """What has not changed is left as it is."""
        text = analyse.composed(text)
        query = "SELECT packed FROM passages WHERE passage = ?"
        for (earlier,) in self.db.execute(query, (number,)).fetchall():
            if schema.unpack(earlier)[0] == text:
                return
            self.passages.remove(number, earlier)
        self.passages.add(number, 0, schema.pack(text, [], []), analyse.indexed(text))


def _encodable(folder: str | None) -> str | None:
    return folder and folders.as_recorded(folder)

"""Reading what has changed: newest first, in transactions that an interruption keeps."""

import os
import time

from sessionlog.archive.vault import vault_of
from sessionlog.index import passages
from sessionlog.index.changes import DIGEST_MASK
from sessionlog.index.extract import extract
from sessionlog.index.writer import Writer
from sessionlog.system import folders, sqlite, workers

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Generator

    from sessionlog.index.changes import Changes, Shelf
    from sessionlog.index.extract import Extract
    from sessionlog.model import Source
    from sessionlog.sessions.library import Library

# The first rows are committed at once, for the picker. Larger transactions build faster.
_FIRST_COMMIT_SECONDS, _LATER_COMMIT_SECONDS = 0.03, 1.0
# With more characters than these, the workers run out of work during a commit.
_FEWEST_TO_COMMIT, _MOST_TO_COMMIT = 1_500_000, 16_000_000
_BYTES_PER_CHARACTER = 30  # Still to be read. Commits shrink so that the last one is short.


def build(
    db: sqlite3.Connection,
    library: Library,
    changes: Changes,
    wanted: Callable[[Source], bool] | None = None,
) -> Generator[tuple[int, int]]:
    """Yields the bytes done and to do after each commit. Closing the generator stops the work."""
    writer = Writer(db, library.forgotten)
    db.executescript("PRAGMA wal_autocheckpoint = 500; PRAGMA cache_size = -16000")
    try:
        db.execute("BEGIN IMMEDIATE")
        for shelf in changes.changed:
            if shelf.store.archived:
                _follow_into_archive(writer, shelf)
        pending = [(s, shelf) for shelf in changes.changed for s in _differences(writer, shelf)]
        for vanished in changes.vanished:
            for (key,) in db.execute(
                "SELECT key FROM sources WHERE shelf = ?", (vanished,)
            ).fetchall():
                writer.remove(key)
            db.execute("DELETE FROM shelves WHERE shelf = ?", (vanished,))
        pending = [(source, shelf) for source, shelf in pending if not wanted or wanted(source)]
        pending.sort(key=lambda job: job[0].mtime, reverse=True)
        yield from _read_all(writer, library, pending)
        for shelf in changes.changed:
            _record(db, shelf)
        writer.flush()
        passages.merge_away_deleted(db, however_few=False)
        db.commit()
        # Every later run would read through a log that is left. A reader is not waited for.
        db.executescript("PRAGMA busy_timeout = 50; PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        db.rollback()
        db.execute(f"PRAGMA busy_timeout = {sqlite.PATIENCE_SECONDS * 1000}")


def _follow_into_archive(writer: Writer, shelf: Shelf) -> None:
    """What has expired need not be read again."""
    name, vault = os.fsencode(shelf.path), None
    known = {
        key for (key,) in writer.db.execute("SELECT key FROM sources WHERE shelf = ?", (name,))
    }
    for copy in shelf.sources:
        if (key := os.fsencode(copy.key)) not in known:
            vault = vault or vault_of(copy)
            original = vault.source_of(copy)
            if not os.path.lexists(original.path):
                writer.follow(os.fsencode(original.key), key, name)


def _differences(writer: Writer, shelf: Shelf) -> list[Source]:
    """The shelf's sources that must be read. Those that are gone are removed."""
    name, root = os.fsencode(shelf.path), os.fsencode(shelf.store.root)
    writer.db.execute("INSERT OR REPLACE INTO shelves VALUES (?, ?, -1, 0, NULL)", (name, root))
    stamps = dict(writer.db.execute("SELECT key, stamp FROM sources WHERE shelf = ?", (name,)))
    changed = [s for s in shelf.sources if stamps.pop(os.fsencode(s.key), None) != s.stamp]
    for key in stamps:
        writer.remove(key)
    return changed


def _record(db: sqlite3.Connection, shelf: Shelf) -> None:
    """The digest is of what the index holds, so a source that was not read is tried again."""
    name = os.fsencode(shelf.path)
    query = f"SELECT ifnull(sum(stamp & {DIGEST_MASK}), 0) FROM sources WHERE shelf = ?"
    (digest,) = db.execute(query, (name,)).fetchone()
    row = digest, shelf.stamp if digest == shelf.digest else 0, shelf.watched, name
    db.execute("UPDATE shelves SET digest = ?, stamp = ?, watched = ? WHERE shelf = ?", row)


def _read_all(
    writer: Writer, library: Library, pending: list[tuple[Source, Shelf]]
) -> Generator[tuple[int, int]]:
    db, done = writer.db, 0
    total = sum(source.size for source, _ in pending)
    due = time.monotonic() + _FIRST_COMMIT_SECONDS
    query = "SELECT saved FROM sources WHERE key = ?"
    while pending:
        saved = [db.execute(query, (os.fsencode(s.key),)).fetchone() for s, _ in pending]
        jobs = [
            (s.size, (s, row[0] if row else None))
            for (s, _), row in zip(pending, saved, strict=True)
        ]
        results, unfinished = workers.each(extract, jobs), []
        try:
            for (source, shelf), made in zip(pending, results, strict=True):
                if _store(writer, library, made, shelf):
                    done += source.size
                else:
                    unfinished.append((source, shelf))
                enough = min(_MOST_TO_COMMIT, (total - done) // _BYTES_PER_CHARACTER)
                has_enough = writer.passages.unflushed > max(enough, _FEWEST_TO_COMMIT)
                if time.monotonic() > due or has_enough:
                    writer.flush()
                    db.commit()
                    yield done, total
                    db.execute("BEGIN IMMEDIATE")
                    due = time.monotonic() + _LATER_COMMIT_SECONDS
        finally:
            results.close()
        pending = unfinished


def _store(writer: Writer, library: Library, made: Extract, shelf: Shelf) -> bool:
    """False while there is more of the source to read."""
    source = made.source
    if made.vanished:
        writer.remove(os.fsencode(source.key))
    elif made.problem:
        library.problems.unreadable(source.agent, source.path, made.problem)
    else:
        writer.add(made, os.fsencode(shelf.path))
        if count := made.session.oversized:
            where = folders.tilde(source.path)
            library.problems.add(f"{where}: passed over {count} record(s) of more than 100 MB")
    return made.finished

"""Opening SQLite databases: other programs' read-only, and our own."""

import os
import sqlite3

from sessionlog.system import atomic, folders

BUSY_SECONDS = 2.0  # How long another program's database is waited for,
PATIENCE_SECONDS = 30  # and how long one of ours.


class Foreign:
    """Another program's database, read-only, for a `with` block that sees one snapshot."""

    def __init__(self, path: str) -> None:
        os.stat(path)  # Says why a file is out of reach, which SQLite does not.
        try:
            self._db = _open_to_read(path, "mode=ro")
        except sqlite3.OperationalError as error:
            # Reading a WAL database needs its -shm file, which cannot be made in a read-only
            # folder, nor by Apple's SQLite. With no WAL to miss, the main file is all there is.
            cannot_open = error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY"))
            if not cannot_open or os.path.exists(path + "-wal"):
                raise
            self._db = _open_to_read(path, "immutable=1")
        self._db.text_factory = lambda data: data.decode(errors="replace")

    def __enter__(self) -> sqlite3.Connection:
        self._db.execute("BEGIN")
        return self._db

    def __exit__(self, *_: object) -> None:
        self._db.close()


def _open_to_read(path: str, how: str) -> sqlite3.Connection:
    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    uri = f"file:{escaped}?{how}"
    db = sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, check_same_thread=False)
    db.execute("PRAGMA schema_version")  # Only the first read opens the files.
    return db


def stamp(path: str) -> int:
    """Changes when the database does. Opening one can create an empty WAL, which is no change."""
    main = os.stat(path)
    marks = [main.st_size, main.st_mtime_ns, main.st_ctime_ns, main.st_ino]
    try:
        wal = os.stat(path + "-wal")
    except FileNotFoundError:
        return hash(tuple(marks))
    return hash(tuple([*marks, wal.st_size, wal.st_mtime_ns] if wal.st_size else marks))


def copy(path: str, target: str) -> None:
    """Of another program's database, with what is still in its WAL."""
    made = sqlite3.connect(target)
    with Foreign(path) as db:
        db.backup(made)
    made.close()


def open_own(path: str) -> sqlite3.Connection:
    """Connect without implicit transactions, creating the file owner-only."""
    if not os.path.exists(path):
        folders.make_private(os.path.dirname(path))
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    return sqlite3.connect(
        path, timeout=PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
    )


def version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def damaged(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def stuck(error: sqlite3.Error) -> bool:
    """Whether the fault is the disk's or another process's, and not the database's."""
    causes = ("FULL", "IOERR", "READONLY", "CANTOPEN", "PERM", "BUSY")
    return getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(causes)


def delete(path: str) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        atomic.remove(path + suffix)

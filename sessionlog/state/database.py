"""The ledger's file: bringing it up to date, backing it up, and recovering it."""

import os
import sqlite3
import time

from sessionlog.model import Failure
from sessionlog.state.migrations import STEPS
from sessionlog.system import atomic, errors, folders, sqlite
from sessionlog.text.wording import clock

_BACKUP_SECONDS = 86_400


def path() -> str:
    return folders.data("ledger.db")


def _last_good() -> str:
    return folders.data("ledger.last-good.db")


def _lock() -> atomic.Lock:
    return atomic.Lock(folders.data("ledger.lock"))


def exists() -> bool:
    return os.path.exists(path()) or os.path.exists(_last_good())


def connect() -> sqlite3.Connection:
    db = sqlite.open_own(path())
    if sqlite.version(db) != len(STEPS):
        db.close()
        with _lock():
            _bring_up_to_date()
        db = sqlite.open_own(path())
    db.execute("PRAGMA synchronous = NORMAL")
    return db


def snapshot() -> sqlite3.Connection:
    """A copy in memory, for a run that must change nothing. Empty where no file can be read."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    if readable := next(filter(_is_sound, (path(), _last_good())), None):
        with sqlite.Foreign(readable) as stored:
            stored.backup(db)
    _migrate(db)
    return db


def _bring_up_to_date() -> None:
    db = sqlite.open_own(path())
    version = sqlite.version(db)
    if version == 0 and os.path.exists(_last_good()):  # It was removed, or cut to nothing.
        db.close()
        _fall_back()
        db = sqlite.open_own(path())
        version = sqlite.version(db)
    if version != len(STEPS):
        if 0 < version < len(STEPS):
            _copy(db, folders.data("backups", f"ledger-version-{version}.db"))
        _migrate(db)
        _copy(db, _last_good())
    db.close()


def _migrate(db: sqlite3.Connection) -> None:
    version = sqlite.version(db)
    if version > len(STEPS):
        raise Failure(f"{path()} is from a newer sessionlog. Update this one.")
    with db:
        db.execute("BEGIN IMMEDIATE")
        for step in STEPS[version:]:
            for statement in step:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(STEPS)}")


def back_up(db: sqlite3.Connection) -> None:
    with _lock():
        _copy(db, _last_good())


def backup_is_due() -> bool:
    last = _last_good()
    return not os.path.exists(last) or time.time() - os.path.getmtime(last) > _BACKUP_SECONDS


def _copy(db: sqlite3.Connection, target: str) -> None:
    """Damage that no query has met yet must not replace a good copy."""
    if db.execute("PRAGMA quick_check").fetchone() == ("ok",):
        atomic.write_with_folders(target, [db.serialize()])


def recover() -> None:
    """Replace a damaged ledger, unless another process just has."""
    with _lock():
        if not _is_sound(path()):
            _fall_back()


def _fall_back() -> None:
    stamp = time.time_ns()
    for suffix in ("", "-journal"):
        if os.path.exists(path() + suffix) and os.path.getsize(path() + suffix):
            os.replace(path() + suffix, f"{path()}.damaged-{stamp}{suffix}")
    if _is_sound(_last_good()):
        with open(_last_good(), "rb") as file:
            atomic.write(path(), file)
        outcome = f"its last good copy, of {clock(os.path.getmtime(_last_good()))}, is in use"
    else:
        if os.path.exists(_last_good()):
            os.replace(_last_good(), f"{_last_good()}.damaged-{stamp}")
        outcome = "it had no good copy, so marks, forgotten sessions and moves are unknown again"
    errors.announce(f"the ledger was damaged; {outcome}")


def _is_sound(file: str) -> bool:
    if not os.path.exists(file):
        return False
    try:
        with sqlite.Foreign(file) as db:
            verdict = db.execute("PRAGMA integrity_check").fetchone()
            return verdict == ("ok",) and sqlite.version(db) > 0
    except sqlite3.DatabaseError as error:
        if not sqlite.damaged(error):
            raise
        return False

"""The file of embeddings. They take long to make, so they outlive the index, by agent and id."""

import os
import sqlite3
from contextlib import closing

from sessionlog.system import folders, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from sessionlog.model import Key

# `stamp` covers the session's text and the model. `texts` has a checksum for each vector.
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS sessions (
    agent TEXT, id TEXT, stamp INTEGER, texts BLOB, vectors BLOB, PRIMARY KEY (agent, id));
CREATE INDEX IF NOT EXISTS stamps ON sessions (agent, id, stamp);
"""


def path() -> str:
    return folders.cache("meaning.sqlite")


def connect() -> sqlite3.Connection:
    db = sqlite.open_own(path())
    db.executescript(_SCHEMA)
    return db


def erase(keys: Collection[Key]) -> None:
    if not os.path.exists(path()):
        return
    try:
        with closing(connect()) as db:
            db.executemany("DELETE FROM sessions WHERE agent = ? AND id = ?", keys)
    except sqlite3.Error:  # Damaged, or with no room for the work.
        delete()


def delete() -> None:
    sqlite.delete(path())

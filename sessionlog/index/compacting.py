"""Writing the index anew, which clears away the scraps that erasing in place can leave.

Those are a stale row in a page's unused part, or a word that FTS5 keeps as the key of a page.
"""

import os
import sqlite3
import subprocess
from contextlib import closing

from sessionlog.index import schema
from sessionlog.system import atomic, folders, sqlite

_DONE_IN_A_MOMENT = 30_000_000  # Bytes.
_TRIES = 5


def soon() -> None:
    """A large index is left to a process of its own, for which nobody waits."""
    if not os.path.exists(schema.path()):
        return
    if os.path.getsize(schema.path()) <= _DONE_IN_A_MOMENT:
        now()
        return
    quiet = subprocess.DEVNULL
    command = folders.own_command("compact")
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def now() -> None:
    """It works on a copy, so that searches go on, and starts again if one changes the index."""
    path, draft = schema.path(), f"{schema.path()}.compacted"
    with atomic.Lock(folders.cache("compacting.lock")):
        try:
            for _ in range(_TRIES):
                before = sqlite.stamp(path)
                _write_copy(draft)
                with schema.lock():
                    if sqlite.stamp(path) == before:
                        sqlite.delete(path)
                        os.rename(draft, path)
                        return
        except FileNotFoundError:  # It has been deleted, which does as well.
            return
        except sqlite3.Error:  # Damaged, or with no room for the work.
            schema.delete()
        finally:
            sqlite.delete(draft)


def _write_copy(draft: str) -> None:
    sqlite.delete(draft)
    with closing(sqlite.open_own(draft)) as copy:
        with sqlite.Foreign(schema.path()) as db:
            db.backup(copy)
        # FTS5 does not rewrite words that already lie in one segment, so this adds a second.
        copy.executescript("""
            PRAGMA synchronous = OFF;
            INSERT INTO words (rowid, text) VALUES (0, 'x');
            INSERT INTO words (words) VALUES ('optimize');
            INSERT INTO words (words, rowid, text) VALUES ('delete', 0, 'x');
            DELETE FROM unmerged;
            VACUUM;
        """)

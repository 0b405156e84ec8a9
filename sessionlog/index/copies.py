"""Model calls that lie in several files, with nothing to say which is the copy.

Files that share an *anchor* (see `Parser.anchor`) are kin. Each call counts in the first of them
that holds it: a session before a sub-agent, and then the one that went its own way last.
"""

import marshal
import os
import sqlite3
from functools import partial

from sessionlog.index import schema
from sessionlog.model import Usage, best_copies, file_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sessionlog.agents.spending import Calls
    from sessionlog.index.index import Index
    from sessionlog.model import Session, Source

_KIN = """SELECT DISTINCT other.source FROM anchors own JOIN anchors other USING (anchor)
          WHERE own.source = ? AND other.source != own.source"""


def sessions_of_kin(db: sqlite3.Connection, source: int) -> list[int]:
    query = f"SELECT session FROM sources WHERE source IN ({_KIN})"
    return [session for (session,) in db.execute(query, (source,))]


def settle(
    db: sqlite3.Connection, source: int, part: Session, calls: Callable[[int], Calls]
) -> Calls:
    """Take from a source's facts the calls that count in another, note whose, and return them."""
    query = f"SELECT source, facts FROM sources WHERE source IN ({_KIN})"
    kin = {schema.session_from(facts): other for other, facts in db.execute(query, (source,))}
    rivals = [
        other for other in best_copies(kin, file_of).values() if file_of(other) != file_of(part)
    ]
    if not rivals:
        return {}
    own = calls(source)
    copied: set[str] = set()
    most = 0
    for rival in rivals:
        theirs = calls(kin[rival])
        if _precedence(rival, theirs, own) < _precedence(part, own, theirs):
            shared = own.keys() & theirs.keys()
            copied |= shared
            if len(shared) > most and rival.owner != part.owner:
                most, part.forked_from = len(shared), rival.owner[1]
    part.discount(list(sum((Usage(*own[ref][2][:4]) for ref in copied), Usage())))
    return {ref: own[ref] for ref in copied}


def discount(index: Index, source: Source, part: Session) -> None:
    """The same for a reading of one's own, as far as the index knows the source's kin."""
    if not os.path.exists(schema.path()):
        return
    try:
        query = "SELECT source FROM sources WHERE key = ?"
        for (number,) in index.db.execute(query, (os.fsencode(source.key),)).fetchall():
            settle(index.db, number, part, partial(calls_of, index.db))
    except sqlite3.Error, OSError:  # A transcript is shown whatever state the index is in.
        return
    finally:
        index.close()


def calls_of(db: sqlite3.Connection, source: int) -> Calls:
    calls: Calls = {}
    for (packed,) in db.execute(
        "SELECT packed FROM calls WHERE source = ? ORDER BY rowid", (source,)
    ):
        calls |= marshal.loads(packed)
    return calls


def _precedence(part: Session, own: Calls, other: Calls) -> tuple[bool, float, str]:
    """A copy is made to go on in at once, while the original goes on later, if at all."""
    parted = min((own[ref][0] for ref in own.keys() - other.keys()), default=float("inf"))
    return bool(part.parent), -parted, part.id

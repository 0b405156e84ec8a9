"""Forgetting sessions: our copies, their lines and their text in the caches."""

import os

from sessionlog.actions import briefs, reused_ids, upkeep
from sessionlog.archive import restoring, trash
from sessionlog.folderlog import writer
from sessionlog.index import compacting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.model import Session
    from sessionlog.sessions.library import Library


def irreplaceable(sessions: Sequence[Session]) -> list[Session]:
    """Those of which we hold something that the agent does not."""
    in_trash = {item.key for item in trash.items()}
    return [session for session in sessions if session.archived or session.key in in_trash]


def forget(library: Library, sessions: Sequence[Session]) -> None:
    keys = {session.key for session in sessions}
    reused_ids.note(library, sessions)
    library.ledger.forget(keys)  # First, so that a hook at this moment adds nothing back.
    library.forgotten.update(keys)
    restoring.erase(keys)
    writer.unlog(library, keys, [os.path.realpath(s.cwd) for s in sessions if s.cwd])
    upkeep.erase_cached(keys)
    briefs.erase_all()
    compacting.soon()

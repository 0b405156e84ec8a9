"""Forgetting sessions: our copies, their lines and their text in the caches."""

from __future__ import annotations

import os

from sessionlog.actions import trashed, upkeep
from sessionlog.archive import restoring, trash
from sessionlog.folderlog import writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.model import Session
    from sessionlog.sessions.library import Library


def in_project(library: Library, text: str) -> list[Session]:
    """Those whose folder's path holds `text`, as for `ccs --project`, in the trash too."""
    upkeep.everywhere(library)
    everything = [*trashed.sessions(library, trash.items()), *library.everything()]
    wanted = os.path.expanduser(text).lower()
    found = {s.key: s for s in everything if s.cwd and wanted in s.cwd.lower()}
    return sorted(found.values(), key=lambda session: session.updated, reverse=True)


def forget(library: Library, sessions: Sequence[Session]) -> None:
    keys = {session.key for session in sessions}
    library.ledger.forget(keys)  # First, so that a hook at this moment adds nothing back.
    library.forgotten.update(keys)
    restoring.erase(keys)
    writer.unlog(library, keys, [os.path.realpath(s.cwd) for s in sessions if s.cwd])
    upkeep.erase_cached(keys)

"""The sessions that `resume` offers."""

from __future__ import annotations

import os
import sqlite3
from contextlib import suppress

from sessionlog.actions import upkeep
from sessionlog.folderlog import numbering, titles
from sessionlog.folderlog.folder_sessions import FolderSessions
from sessionlog.model import Failure, Session
from sessionlog.system import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.folderlog.exposure import Exposure
    from sessionlog.sessions.library import Library


def nearest(library: Library, folder: str, create: bool, prune: bool) -> FolderSessions:
    """A folder's sessions or, where it has none, its nearest parent's within the repository."""

    def sessions_of(folder: str) -> FolderSessions:
        upkeep.for_folder(library, folder)
        titles.mind_project(library, folder)
        return FolderSessions(library, folder, create, prune)

    own = found = sessions_of(folder)
    top = None if own.sessions or own.strangers else git.top_of(folder)
    while top and not found.sessions and found.folder != top:
        found = sessions_of(os.path.dirname(found.folder))
    return found if found.sessions else own


def untold_exposures(library: Library, found: FolderSessions) -> list[Exposure]:
    """Why the folder's lines have no titles, the first time that anyone asks."""
    if not found.exposures:
        return []
    folder = library.ledger.spelling_of(found.folder)
    if library.ledger.was_hinted(folder):
        return []
    with suppress(OSError, sqlite3.Error):  # Then it is said again.
        library.ledger.note_hint(folder)
    return found.exposures


def remember_rows(found: FolderSessions) -> None:
    numbering.remember(found.folder, [session.key for session in found.sessions])


def chosen(found: FolderSessions, number: int | None) -> Session:
    """Row `number` of the list that the user last saw; with none, the newest that they typed in."""
    if number is None:
        return ([s for s in found.sessions if not s.headless] or found.sessions)[-1]
    by_key = {session.key: session for session in found.sessions}
    seen = numbering.recall(found.folder) or []
    keys = seen + [key for key in by_key if key not in seen]
    if not 1 <= number <= len(keys):
        raise Failure(f"there is no session {number}; `resume -l` shows 1 to {len(by_key)}.")
    if keys[number - 1] not in by_key:
        raise Failure(f"session {number} of the last list is no longer here. Run `resume -l`.")
    return by_key[keys[number - 1]]

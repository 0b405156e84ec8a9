"""The sessions that `resume` offers."""

import os
import sqlite3
from contextlib import suppress

from sessionlog.actions import choosing, upkeep
from sessionlog.agents.ids import SHORTEST_ID, starts_with
from sessionlog.folderlog import numbering, titles
from sessionlog.folderlog.folder_sessions import FolderSessions
from sessionlog.model import Failure, Session
from sessionlog.sessions import lookup
from sessionlog.system import folders, git
from sessionlog.text.cleaning import is_number
from sessionlog.text.wording import counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sessionlog.folderlog.exposure import Exposure
    from sessionlog.sessions.library import Library

_LONGEST_NUMBER = 5  # Digits. More are the start of an id.


def nearest(library: Library, folder: str, create: bool, prune: bool) -> FolderSessions:
    """A folder's sessions or, where it has none, its nearest parent's within the repository."""

    def sessions_of(folder: str, prune: bool = False) -> FolderSessions:
        upkeep.for_folders(library, {folder, *git.work_trees(folder)})
        titles.mind_project(library, folder)
        found = FolderSessions(library, folder, create, prune)
        upkeep.note_renames(library, found.sessions)
        return found

    own = found = sessions_of(folder)
    top = None if own.sessions or own.strangers else git.top_of(folder)
    while top and not found.sessions and found.folder != top:
        found = sessions_of(os.path.dirname(found.folder))
    nearest = found if found.sessions else own
    return sessions_of(nearest.folder, prune=True) if prune else nearest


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


class Offer:
    """A folder's sessions, or one agent's among them, as rows to choose from."""

    def __init__(self, library: Library, found: FolderSessions, agent: str | None) -> None:
        self._library = library
        self._agent = agent
        self.found = found
        self.here = self._wanted(found.sessions)

    def _wanted(self, sessions: Iterable[Session]) -> list[Session]:
        return [session for session in sessions if self._agent in (None, session.agent)]

    def in_other_work_trees(self) -> list[Session]:
        """At their tops, and in the subfolders in which something was logged."""
        library, own = self._library, git.top_of(os.path.realpath(self.found.folder))
        sessions = []
        for top in git.work_trees(self.found.folder):
            if top != own:
                below = [f for f in library.ledger.folders() if folders.within(f, top)]
                for folder in sorted({top, *(f for f in below if git.top_of(f) == top)}):
                    sessions += lookup.in_folder(library, folder)
        known = {session.key for session in self.found.sessions}
        return [
            s
            for s in self._wanted(sessions)
            if s.resumable and not (s.headless or s.hidden) and s.key not in known
        ]

    def shown(self, apart: Sequence[Session]) -> list[Session]:
        """The rows of a list, which a number is to mean from now on."""
        listed = [*self.here, *apart]
        if not listed:
            raise self._nothing()
        numbering.remember(self.found.folder, [session.key for session in listed])
        return listed

    def chosen(self, words: Sequence[str]) -> Session:
        """By a row's number, an id or a title's words. With none, the newest that was typed in."""
        if len(words) == 1 and is_number(words[0], _LONGEST_NUMBER):
            return self._row(int(words[0]))
        if words:
            return self._fitting(" ".join(words))
        if not self.here:
            raise self._nothing()
        return ([session for session in self.here if not session.headless] or self.here)[-1]

    def _nothing(self) -> Failure:
        whose, where = f"{self._agent} " if self._agent else "", folders.tilde(self.found.folder)
        way_out = "`ccs` searches every folder."
        if self.in_other_work_trees():
            way_out = "`resume -l` lists those of the repository's other worktrees."
        elif self.found.hidden:
            way_out = (
                f"`ccs --here is:hidden` lists {counted(len(self.found.hidden), 'hidden one')}."
            )
        elif self._wanted(self.found.unlisted):
            way_out = "`ccs --here` lists those whose lines were deleted."
        return Failure(f"no {whose}sessions in {where}. {way_out}")

    def _row(self, number: int) -> Session:
        """Of the list that the user last saw."""
        by_key = {session.key: session for session in (*self.here, *self.in_other_work_trees())}
        if not by_key:
            raise self._nothing()
        seen = numbering.recall(self.found.folder) or []
        keys = seen + [key for key in by_key if key not in seen]
        if not 1 <= number <= len(keys):
            raise Failure(f"there is no session {number}; `resume -l` shows 1 to {len(by_key)}.")
        if keys[number - 1] not in by_key:
            why = f"is not one of {self._agent}'s here" if self._agent else "is no longer here"
            raise Failure(f"session {number} of the last list {why}. Run `resume -l`.")
        return by_key[keys[number - 1]]

    def _fitting(self, text: str) -> Session:
        fitting = (
            _that_fit(text, self.here)
            or _that_fit(text, self.in_other_work_trees())
            or _that_fit(text, self._wanted([*self.found.hidden, *self.found.unlisted]))
        )
        if not fitting:
            raise Failure(f"no id or title here fits {text!r}. `ccs` searches all that was said.")
        if len(fitting) > 1:
            raise choosing.several(f"{text!r} fits {len(fitting)} sessions. Give an id:", fitting)
        return fitting[0]


def _that_fit(text: str, sessions: Sequence[Session]) -> list[Session]:
    """A whole id or title outweighs a part of one. Less than four characters are no id."""
    from sessionlog.index.analyse import composed, fold

    wanted = fold(composed(text))
    names = [(s, fold(s.id), fold(composed(s.title))) for s in sessions]
    whole = [session for session, id, title in names if wanted in (id, title)]
    return whole or [
        session
        for session, id, title in names
        if (len(wanted) >= SHORTEST_ID and starts_with(id, wanted))
        or all(word in title for word in wanted.split())
    ]

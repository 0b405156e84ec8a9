"""Bringing sessions back: from the archive, from the trash, or from being forgotten."""

from __future__ import annotations

import os

from sessionlog.actions import upkeep
from sessionlog.archive import restoring, trash
from sessionlog.folderlog import writer
from sessionlog.model import Failure
from sessionlog.system import copying

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.model import Key, Session, Source
    from sessionlog.sessions.library import Library


class Restorer:
    """Restores any number of sessions, for the cost of one look at the trash and the stores."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._trashed: dict[Key, list[Source]] = {}
        for item in trash.items():
            self._trashed.setdefault(item.key, []).extend(item.copies())

    def is_needed(self, session: Session) -> bool:
        key = session.key
        return session.archived or key in self._trashed or key in self._library.forgotten

    def restore(self, session: Session) -> Session:
        library = self._library
        if session.key in library.forgotten:
            library.ledger.unforget(session.key)
            library.forgotten.remove(session.key)
            upkeep.erase_cached([session.key])
        versions = self._trashed.get(session.key, [])
        if session.archived and not session.trashed:
            sources = _put_back_archived(library, session) + _put_back_fitting(versions)
        elif versions:
            # Where none fits, the refusal says why.
            sources = _put_back_fitting(versions) or [restoring.put_back(versions[-1])]
        else:
            sources = [session.source()]
        return _settled_in(library, sources)


def from_archive(library: Library, session: Session) -> Session:
    return _settled_in(library, _put_back_archived(library, session))


def _put_back_archived(library: Library, session: Session) -> list[Source]:
    """With any sub-agents that lay beside it."""
    shelf = os.path.dirname(session.path)
    beside = [child for child in library.family(session) if os.path.dirname(child.path) == shelf]
    return [restoring.put_back(copy) for copy in (*beside, session.source())]


def _put_back_fitting(copies: Sequence[Source]) -> list[Source]:
    """The longest version goes first. One that differs from it stays in the trash."""
    longest_first = list(copies)
    if len(copies) > 1:
        longest_first.sort(key=lambda copy: copying.length(copy.path), reverse=True)
    return [restoring.put_back(copy) for copy in longest_first if restoring.fits(copy)]


def _settled_in(library: Library, sources: Sequence[Source]) -> Session:
    upkeep.keep(library, sources, neighbours=False)
    if not (restored := library.sessions(sources)):
        raise Failure(f"{sources[-1].path} was restored, but holds no session that can be read.")
    writer.log(library, restored[0], create=False)
    return restored[0]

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
    from sessionlog.sessions.library import Scanner


class Restorer:
    """Restores any number of sessions, for the cost of one look at the trash and the stores."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._trashed: dict[Key, list[Source]] = {}
        for item in trash.items():
            self._trashed.setdefault(item.key, []).extend(item.copies())

    def is_needed(self, session: Session) -> bool:
        key = session.key
        return session.archived or key in self._trashed or key in self._scanner.forgotten

    def restore(self, session: Session) -> Session:
        scanner = self._scanner
        if session.key in scanner.forgotten:
            scanner.ledger.unforget(session.key)
            scanner.forgotten.remove(session.key)
            upkeep.erase_cached([session.key])
        versions = self._trashed.get(session.key, [])
        if session.archived and not session.trashed:
            sources = _put_back_archived(scanner, session) + _put_back_fitting(versions)
        elif versions:
            # Where none fits, the refusal says why.
            sources = _put_back_fitting(versions) or [restoring.put_back(versions[-1])]
        else:
            sources = [session.source()]
        return _settled_in(scanner, sources)


def from_archive(scanner: Scanner, session: Session) -> Session:
    return _settled_in(scanner, _put_back_archived(scanner, session))


def _put_back_archived(scanner: Scanner, session: Session) -> list[Source]:
    """With any sub-agents that lay beside it."""
    shelf = os.path.dirname(session.path)
    beside = [child for child in scanner.family(session) if os.path.dirname(child.path) == shelf]
    return [restoring.put_back(copy) for copy in (*beside, session.source())]


def _put_back_fitting(copies: Sequence[Source]) -> list[Source]:
    """The longest version goes first. One that differs from it stays in the trash."""
    longest_first = list(copies)
    if len(copies) > 1:
        longest_first.sort(key=lambda copy: copying.length(copy.path), reverse=True)
    return [restoring.put_back(copy) for copy in longest_first if restoring.fits(copy)]


def _settled_in(scanner: Scanner, sources: Sequence[Source]) -> Session:
    upkeep.keep(scanner, sources, neighbours=False)
    if not (restored := scanner.sessions(sources)):
        raise Failure(f"{sources[-1].path} was restored, but holds no session that can be read.")
    writer.log(scanner, restored[0], create=False)
    return restored[0]

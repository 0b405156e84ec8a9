"""Bringing sessions back: from the archive, from the trash, or from being forgotten."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sessionlog.actions import choosing, upkeep
from sessionlog.archive import restoring, trash
from sessionlog.folderlog import writer
from sessionlog.model import Failure, Key, Session, Source
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library


@dataclass
class Outcome:
    id: str
    title: str = ""
    path: str = ""
    was_there: bool = False  # So there was nothing to do.
    stays_in_trash: bool = False  # A version of it does.
    error: Exception | None = None


def by_id(library: Library, prefixes: Sequence[str]) -> Iterator[Outcome]:
    sessions = choosing.anywhere(library, prefixes, forgotten=True)
    in_trash = _in_trash()
    for session in sessions:
        listed = None if session.trashed else session
        yield _restore(library, session.key, listed, in_trash.get(session.key, []))


def whole_trash(library: Library) -> Iterator[Outcome]:
    """Also the files in it that hold no session which we can read."""
    upkeep.completely(library)
    if not (in_trash := _in_trash()):
        raise Failure("the trash is empty.")
    for key, items in in_trash.items():
        yield _restore(library, key, None, items)


def from_archive(library: Library, session: Session) -> None:
    _settle_in(library, _put_back_archived(library, session))


def unforget(library: Library, key: Key) -> None:
    if key in library.forgotten:
        library.ledger.unforget(key)
        library.forgotten.remove(key)
        upkeep.erase_cached([key])


def _in_trash() -> dict[Key, list[trash.Item]]:
    """Each session's versions, the one that the agent had last coming first."""
    found: dict[Key, list[trash.Item]] = {}
    for item in reversed(trash.items()):
        found.setdefault(item.key, []).append(item)
    return found


def _restore(
    library: Library, key: Key, listed: Session | None, items: Sequence[trash.Item]
) -> Outcome:
    outcome, was_forgotten = Outcome(key[1]), key in library.forgotten
    try:
        unforget(library, key)
        sources = _put_back(library, listed, items)
        outcome.was_there = not (sources or was_forgotten)
        if listed and not sources:
            sources = [listed.source()]
        session = _settle_in(library, sources)
    except (Failure, OSError) as error:
        outcome.error = error
        return outcome
    outcome.title = session.title if session else key[1]
    outcome.path = session.path if session else sources[-1].path
    outcome.stays_in_trash = any(os.path.isdir(item.tree) for item in items)
    return outcome


def _put_back(
    library: Library, listed: Session | None, items: Sequence[trash.Item]
) -> list[Source]:
    """A version that has gone another way than what the store has by then stays in the trash."""
    sources = _put_back_archived(library, listed) if listed and listed.archived else []
    versions = [copy for item in items for copy in item.copies()]
    sources += [restoring.put_back(copy) for copy in versions if restoring.fits(copy)]
    if versions and not sources:
        raise restoring.refusal(versions[0])
    if items and not (versions or listed):
        raise Failure(f"{items[0].tree} holds no transcript, so it can only be restored by hand.")
    if listed and not listed.archived and restoring.put_back_side_files(listed.source()):
        sources.append(listed.source())
    return sources


def _put_back_archived(library: Library, session: Session) -> list[Source]:
    """With any sub-agents that lay beside it."""
    shelf = os.path.dirname(session.path)
    beside = [s for s in lookup.family(library, session) if os.path.dirname(s.path) == shelf]
    return [restoring.put_back(copy) for copy in (*beside, session.source())]


def _settle_in(library: Library, sources: Sequence[Source]) -> Session | None:
    """Give what is back in its store a copy and a line."""
    upkeep.keep(library, sources, neighbours=False)
    session = next(iter(library.sessions(sources)), None)
    if session:
        writer.log(library, session, create=False)
    return session

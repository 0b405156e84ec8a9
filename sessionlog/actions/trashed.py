"""The sessions in the trash. They are read afresh each time, so that no cache holds their text."""

from __future__ import annotations

from sessionlog.agents.reading import Reading
from sessionlog.archive import trash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessionlog.model import Key, Session, Source
    from sessionlog.sessions.library import Library


def sessions(library: Library, items: Iterable[trash.Item], exact: bool = False) -> list[Session]:
    """Newest first, each once. Unless `exact`, counts can be too low."""
    best: dict[Key, Session] = {}
    for item in items:
        agent = item.vault.agent
        for copy in library.attempt(agent, item.tree, item.copies) or ():
            session = library.attempt(agent, copy.path, _read, library, copy, exact)
            if session and session.listable:
                session.trashed = True
                rival = best.setdefault(session.key, library.place(session))
                best[session.key] = max(rival, session, key=lambda each: each.standing)
    return sorted(best.values(), key=lambda session: session.updated, reverse=True)


def _read(library: Library, copy: Source, exact: bool) -> Session:
    session = Reading(copy).glance()  # Of a compressed file, that reads all.
    if not exact:
        return session
    children = [Reading(child).glance() for child in library.family(session)]
    return session.with_totals([*children, session])


def matching(library: Library, prefix: str) -> list[Session]:
    start = prefix.lower()
    items = [item for item in trash.items() if start and item.key[1].lower().startswith(start)]
    return sessions(library, items)

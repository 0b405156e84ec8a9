"""The sessions in the trash. They are read afresh each time, so that no cache holds their text."""

from sessionlog.actions import upkeep
from sessionlog.agents.ids import starts_with
from sessionlog.agents.reading import Reading
from sessionlog.archive import trash
from sessionlog.sessions import lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessionlog.model import Key, Session, Source
    from sessionlog.sessions.library import Library


class Contents:
    """All that is in the trash now. With `exact`, the counts take in the sub-agents."""

    def __init__(self, library: Library, exact: bool = False) -> None:
        upkeep.completely(library)
        self._library = library
        self._items = trash.items()
        self.is_empty = not self._items
        self.sessions = sessions(library, self._items, exact)
        listed = {session.key for session in self.sessions}
        # Such as a stub, a damaged copy, or a format that we cannot read.
        self.others = len([item for item in self._items if item.key not in listed])

    def versions(self) -> list[str]:
        """The ids of those of which a store has another version."""
        keys = {session.key for session in self.sessions}
        return sorted(id for _, id in lookup.existing(self._library, keys))

    def mark_seen(self) -> None:
        trash.users_bookmark().move_past(self._items)

    def destroy(self) -> None:
        from sessionlog.index import compacting

        trash.destroy(self._items)
        compacting.soon()


def count_unseen() -> int:
    return trash.count(trash.users_bookmark().unread())


def sessions(library: Library, items: Iterable[trash.Item], exact: bool = False) -> list[Session]:
    """Newest first. Of several versions, each is the last that came into the trash."""
    found: dict[Key, Session] = {}
    for item in items:
        agent = item.vault.agent.name
        for copy in library.problems.attempt(agent, item.tree, item.copies) or ():
            session = library.problems.attempt(agent, copy.path, _read, library, copy, exact)
            if session and trash.is_worth_telling(session):
                session.trashed = True
                found[session.key] = library.place(session)
    return sorted(found.values(), key=lambda session: session.updated, reverse=True)


def _read(library: Library, copy: Source, exact: bool) -> Session:
    session = Reading(copy).glance()  # Of a compressed file, that reads all.
    if not exact:
        return session
    children = [Reading(child).glance() for child in lookup.family(library, session)]
    return session.with_totals([*children, session])


def by_prefix(library: Library, prefix: str) -> list[Session]:
    return sessions(library, [item for item in trash.items() if starts_with(item.key[1], prefix)])

"""Looking sessions up in the stores themselves: by folder, by id, and by kinship."""

import os

from sessionlog.agents import AGENTS
from sessionlog.agents.ids import beginnings
from sessionlog.agents.reading import Reading
from sessionlog.sessions.stores import Store
from sessionlog.system import folders, identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

    from sessionlog.agents.base import Agent
    from sessionlog.model import Key, Session, Source
    from sessionlog.sessions.library import Library

_DAY = 86_400


def recorded_names(library: Library, folder: str) -> list[str]:
    """A folder as the agents recorded it, under each path that it has had."""
    paths = {folder, library.ledger.spelling_of(folder), *library.moves.earlier_paths(folder)}
    return [
        name for path in sorted(paths) for name in identity.spellings(folders.as_recorded(path))
    ]


def in_folder(
    library: Library, folder: str, agents: Collection[Agent] | None = None
) -> list[Session]:
    """The sessions that resume in a folder, at a cost that does not grow with the rest."""
    names = recorded_names(library, folder)
    sources: dict[str, Source] = {}
    for store in library.stores.all(agents):
        if os.path.lexists(store.root):
            for name in names:
                found = library.problems.attempt(
                    store.agent.name, store.root, _candidates, library, store, name
                )
                sources.update((source.key, source) for source in found or ())
    sessions = library.sessions(sources.values(), nearby=[folder])
    return [session for session in sessions if session.cwd and identity.same(session.cwd, folder)]


def _candidates(library: Library, store: Store, folder: str) -> list[Source]:
    found = store.in_folder(folder)
    if store.agent.layout.shelves_of(store.root, folder) is None:
        found += library.summaries.in_folder(store.agent, store.root, folder)
    return found


def in_or_below(library: Library, top: str) -> list[Key]:
    """Of its subfolders, only those count in which something was logged."""
    below = {top, *(folder for folder in library.ledger.folders() if folders.within(folder, top))}
    return [session.key for folder in below for session in in_folder(library, folder)]


def _all_sources(library: Library) -> Iterator[Source]:
    for store in library.stores.all():
        yield from store.readable(library.problems)


def everything(library: Library) -> list[Session]:
    return library.sessions(_all_sources(library))


def by_prefix(library: Library, prefixes: Iterable[str], forgotten: bool = False) -> list[Session]:
    """Those whose id starts with one of the prefixes."""
    starts = tuple(start for prefix in prefixes if prefix for start in beginnings(prefix.lower()))

    def fits(source: Source) -> bool:
        known = source if source.id else _identify(library, source)
        return known is not None and known.id.lower().startswith(starts)

    return library.sessions(filter(fits, _all_sources(library)), forgotten=forgotten)


def sources_with(library: Library, store: Store, ids: Collection[str]) -> list[Source] | None:
    """None where part of the store could not be read."""

    def find() -> list[Source]:
        return [s for s in store.sources() if (s.id or Reading(s).identify().id) in ids]

    return library.problems.attempt(store.agent.name, store.root, find)


def ids_in(library: Library, store: Store) -> set[str]:
    """The ids of a store's sessions, found without touching any cache."""
    return {_listed_id(library, source) for source in store.readable(library.problems)} - {""}


def existing(library: Library, keys: Collection[Key]) -> set[Key]:
    """Those of these that some store lists, found without touching any cache."""
    names = {agent for agent, _ in keys}
    found = set()
    for store in library.stores.all([AGENTS[name] for name in names]):
        for source in store.readable(library.problems):
            if not source.id or (source.agent, source.id) in keys:
                found.add((source.agent, _listed_id(library, source)))
    return found.intersection(keys)


def family(library: Library, session: Session) -> list[Source]:
    """A session's other sources: its sub-agents, and the files that it left on rewinding."""
    store = Store(AGENTS[session.agent], session.root, session.archived)
    found = []
    for source in store.readable(library.problems, nested=True):
        if source.id == session.id:
            if source.path != session.path:
                found.append(source)
        elif _parent_of(library, source, min(session.started, session.updated)) == session.id:
            found.append(source)
    return found


def _parent_of(library: Library, source: Source, since: float) -> str:
    """A source that was last written well before `since` is not read to find out."""
    if source.parent is not None:
        return source.parent
    library.problems.attempt(source.agent, source.path, AGENTS[source.agent].layout.stamp, source)
    known = _identify(library, source) if source.mtime >= since - _DAY else None
    return known.parent if known else ""


def _identify(library: Library, source: Source) -> Session | None:
    return library.problems.attempt(source.agent, source.path, lambda: Reading(source).identify())


def _listed_id(library: Library, source: Source) -> str:
    id = library.problems.attempt(source.agent, source.path, lambda: Reading(source).listed_id())
    return id or ""

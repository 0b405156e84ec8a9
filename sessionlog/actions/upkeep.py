"""The step that every front end takes before it reads: keep copies, and put away what has gone."""

import os
import sqlite3
from contextlib import suppress

from sessionlog.actions import runs
from sessionlog.agents import AGENTS
from sessionlog.archive import settling, trash
from sessionlog.archive import vault as vaults
from sessionlog.archive.budget import CROWD, EVERYDAY_BYTES
from sessionlog.archive.upkeep import Upkeep
from sessionlog.sessions import caches, lookup, summaries
from sessionlog.sessions.library import Library
from sessionlog.state.homes import Homes
from sessionlog.system import errors, folders, ignore_variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from sessionlog.agents.base import Agent
    from sessionlog.archive.upkeep import ShelfTest, Urgency
    from sessionlog.model import Key, Session, Source
    from sessionlog.system.settings import Settings

_HURRIED_BYTES = 8_000_000


def open_library(chosen: Settings | None = None) -> Library:
    """With our own files upgraded, and following the home if that has moved."""
    problem = ""
    if vaults.outdated() or not Homes().is_recorded:
        from sessionlog.actions import upgrade

        try:
            upgrade.run()
        except (OSError, sqlite3.Error) as error:
            problem = f"cannot upgrade {folders.tilde(folders.data())}: {errors.describe(error)}"
    library = Library(chosen)
    if problem:
        library.problems.add(problem)
    try:
        ignore_variable.remember()
    except OSError as error:
        library.problems.add("cannot remember CCS_IGNORE for the MCP server", error)
    if any(
        AGENTS[name].birth
        for name, _ in (*library.forgotten, *library.marks.by_key)
        if name in AGENTS
    ):
        from sessionlog.actions import reused_ids

        reused_ids.release(library)
    return library


def keep(library: Library, sources: Iterable[Source], neighbours: bool = True) -> None:
    """All that a hook has time for: these sessions, and their `neighbours` that have changed."""
    upkeep = Upkeep(library.settings, library.forgotten, library.problems)
    for source in sources:
        upkeep.keep(AGENTS[source.agent], source, neighbours)
    _relog_expired(library, upkeep)


def _relog_expired(library: Library, upkeep: Upkeep) -> None:
    """The agent no longer finds them, so their lines must go through us."""
    if not (expired := upkeep.expired()):
        return
    with library.ledger.reading():
        entry = library.ledger.entry
        copies = [c for c in expired if not c.id or entry((c.agent, c.id))]
    if copies:
        from sessionlog.folderlog import writer

        try:
            writer.relog(library, library.sessions(copies))
        except (OSError, sqlite3.Error) as error:
            library.problems.add("cannot update session.txt", error)


def note_renames(library: Library, sessions: Iterable[Session]) -> None:
    """Each that seems renamed is read again, since a cache that is behind must end no name."""
    renamed = [s.source() for s in sessions if library.marks.is_renamed(s) and not s.archived]
    if renamed:
        with suppress(OSError, sqlite3.Error):  # The next command notes them.
            library.marks.note_renames(library.sessions(renamed))


def briefly(library: Library) -> None:
    """For a command about one session: only notice what has come or gone."""
    _run(library, lambda _: False, lambda _: settling.ALL)


def for_folders(library: Library, wanted: Iterable[str]) -> None:
    names = [name for folder in wanted for name in lookup.recorded_names(library, folder)]
    shelves: set[str] = set()
    for store in library.stores.live(_expiring(library)):
        if not os.path.isdir(store.root):
            continue
        agent = store.agent
        for name in names:
            found = library.problems.attempt(
                agent.name, store.root, agent.layout.shelves_of, store.root, name
            )
            shelves.update(found or ())

    def urgency(shelf: str) -> int:
        return settling.ALL if shelf in shelves else settling.NONE

    def closely(shelf: str) -> bool:
        return shelf in shelves and not folders.has_more_than(shelf, CROWD)

    _run(library, closely, urgency)


def before_search(library: Library, budget: float = EVERYDAY_BYTES) -> None:
    """A shelf that the index has just found unchanged is passed over."""
    from sessionlog.index import early_check

    unchanged = early_check.confirmed()
    _run(library, lambda shelf: shelf not in unchanged, lambda _: settling.EXPIRED, budget)


def everywhere(library: Library) -> None:
    """Before copies are destroyed or restored, so that each is where it belongs."""
    _run(library, lambda _: True, lambda _: settling.ALL)


def open_for_background(closely: bool = True) -> Library:
    """What a refresh starts with while someone waits for its first rows.

    Unless `closely`, it passes over the shelves on which no file has come or gone.
    """
    library = open_library()
    if closely:
        before_search(library, _HURRIED_BYTES)
    else:
        _run(library, lambda _: False, lambda _: settling.EXPIRED, _HURRIED_BYTES)
    return library


def completely(library: Library) -> None:
    """However long the copies take."""
    _run(library, lambda _: True, lambda _: settling.ALL, float("inf"))


def _run(
    library: Library, closely: ShelfTest, urgency: Urgency, budget: float = EVERYDAY_BYTES
) -> None:
    roots = [(store.agent, store.root) for store in library.stores.live(_expiring(library))]
    upkeep = Upkeep(library.settings, library.forgotten, library.problems, budget)
    upkeep.tend(roots, closely, urgency)
    _relog_expired(library, upkeep)
    try:
        _take_out_trashed(library)
        if library.settings.trash_days is not None:
            trash.destroy(trash.older_than(library.settings.trash_days))
    except (OSError, sqlite3.Error) as error:
        library.problems.add("cannot clear away a trashed session", error)
    with suppress(OSError, sqlite3.Error):  # Readers see for themselves that a run has gone.
        runs.settle(library)


def _take_out_trashed(library: Library) -> None:
    """What has come into the trash, by a hook's doing too, leaves `session.txt` and the caches."""
    bookmark = trash.Bookmark(folders.cache("trashed"))
    if arrivals := bookmark.unread():
        from sessionlog.folderlog import writer

        keys = {item.key for item in arrivals}
        erase_cached(keys)
        writer.unlog(library, keys - lookup.existing(library, keys))
        bookmark.move_past(arrivals)


def erase_cached(keys: Collection[Key]) -> None:
    """Whatever of these sessions is still in a store is read again when it is next wanted."""
    from sessionlog.index import embeddings, erasing

    caches.remove_outdated()
    summaries.erase(keys)
    erasing.erase(keys)
    embeddings.erase(keys)


def _expiring(library: Library) -> list[Agent]:
    return [agent for agent in library.stores.agents() if agent.expiry]

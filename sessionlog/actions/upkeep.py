"""The step that every front end takes before it reads: keep copies, and put away what has gone."""

from __future__ import annotations

import os
import sqlite3

from sessionlog.agents import AGENTS
from sessionlog.archive import trash
from sessionlog.archive import vault as vaults
from sessionlog.archive.upkeep import EVERYDAY_BYTES, Upkeep
from sessionlog.folderlog import writer
from sessionlog.sessions import summaries
from sessionlog.sessions.library import Library
from sessionlog.state.homes import Homes
from sessionlog.system import errors, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from sessionlog.model import Key, Source
    from sessionlog.system.settings import Settings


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
        library.problems[problem] = None
    return library


def keep(library: Library, sources: Iterable[Source], neighbours: bool = True) -> None:
    """All that a hook has time for: these sessions, and their `neighbours` that have changed."""
    upkeep = Upkeep(library.settings, library.forgotten, library.problems)
    for source in sources:
        upkeep.keep(AGENTS[source.agent], source, neighbours)


def briefly(library: Library) -> None:
    """For a command about one session: only notice what has come or gone."""
    _run(library, lambda _: False)


def for_folder(library: Library, folder: str) -> None:
    shelves = {
        shelf
        for store in library.live_stores()
        if store.agent.default_retention_days and os.path.isdir(store.root)
        for name in library.names_of(folder)
        for shelf in library.attempt(store.agent, store.root, store.shelves_of, name) or ()
    }
    _run(library, shelves.__contains__)


def everywhere(library: Library, unchanged: Collection[str] = ()) -> None:
    """`unchanged` are shelves in which no file has changed since they were last looked at."""
    _run(library, lambda shelf: shelf not in unchanged)


def completely(library: Library) -> None:
    """However long the copies take."""
    _run(library, lambda _: True, float("inf"))


def _run(library: Library, closely: Callable[[str], bool], budget: float = EVERYDAY_BYTES) -> None:
    roots = [(store.agent, store.root) for store in library.live_stores()]
    Upkeep(library.settings, library.forgotten, library.problems, budget).tend(roots, closely)
    try:
        _take_out_trashed(library)
        if library.settings.trash_days is not None:
            trash.destroy(trash.older_than(library.settings.trash_days))
    except (OSError, sqlite3.Error) as error:
        library.problems[f"cannot clear away a trashed session: {errors.describe(error)}"] = None


def _take_out_trashed(library: Library) -> None:
    """What has come into the trash, by a hook's doing too, leaves `session.txt` and the caches."""
    bookmark = trash.Bookmark(folders.cache("trashed"))
    if arrivals := bookmark.unread():
        keys = {item.key for item in arrivals}
        erase_cached(keys)
        writer.unlog(library, keys - library.existing(keys))
        bookmark.move_past(arrivals)


def erase_cached(keys: Collection[Key]) -> None:
    """Whatever of these sessions is still in a store is read again when it is next wanted."""
    from sessionlog.index import erasing

    summaries.delete()
    erasing.erase(keys)

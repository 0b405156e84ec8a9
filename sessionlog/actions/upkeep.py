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
from sessionlog.sessions.library import Scanner
from sessionlog.state.homes import Homes
from sessionlog.system import errors, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from sessionlog.model import Key, Source
    from sessionlog.system.settings import Settings


def open_scanner(chosen: Settings | None = None) -> Scanner:
    """With our own files upgraded, and following the home if that has moved."""
    problem = ""
    if vaults.outdated() or not Homes().is_recorded:
        from sessionlog.actions import upgrade

        try:
            upgrade.run()
        except (OSError, sqlite3.Error) as error:
            problem = f"cannot upgrade {folders.tilde(folders.data())}: {errors.describe(error)}"
    scanner = Scanner(chosen)
    if problem:
        scanner.problems[problem] = None
    return scanner


def keep(scanner: Scanner, sources: Iterable[Source], neighbours: bool = True) -> None:
    """All that a hook has time for: these sessions, and their `neighbours` that have changed."""
    upkeep = Upkeep(scanner.settings, scanner.forgotten, scanner.problems)
    for source in sources:
        upkeep.keep(AGENTS[source.agent], source, neighbours)


def briefly(scanner: Scanner) -> None:
    """For a command about one session: only notice what has come or gone."""
    _run(scanner, lambda _: False)


def for_folder(scanner: Scanner, folder: str) -> None:
    shelves = {
        shelf
        for store in scanner.live_stores()
        if store.agent.default_retention_days and os.path.isdir(store.root)
        for name in scanner.names_of(folder)
        for shelf in scanner.attempt(store.agent, store.root, store.shelves_of, name) or ()
    }
    _run(scanner, shelves.__contains__)


def everywhere(scanner: Scanner, unchanged: Collection[str] = ()) -> None:
    """`unchanged` are shelves in which no file has changed since they were last looked at."""
    _run(scanner, lambda shelf: shelf not in unchanged)


def completely(scanner: Scanner) -> None:
    """However long the copies take."""
    _run(scanner, lambda _: True, float("inf"))


def _run(scanner: Scanner, closely: Callable[[str], bool], budget: float = EVERYDAY_BYTES) -> None:
    roots = [(store.agent, store.root) for store in scanner.live_stores()]
    Upkeep(scanner.settings, scanner.forgotten, scanner.problems, budget).tend(roots, closely)
    try:
        _take_out_trashed(scanner)
        if scanner.settings.trash_days is not None:
            trash.destroy(trash.older_than(scanner.settings.trash_days))
    except (OSError, sqlite3.Error) as error:
        scanner.problems[f"cannot clear away a trashed session: {errors.describe(error)}"] = None


def _take_out_trashed(scanner: Scanner) -> None:
    """What has come into the trash, by a hook's doing too, leaves `session.txt` and the caches."""
    bookmark = trash.Bookmark(folders.cache("trashed"))
    if arrivals := bookmark.unread():
        keys = {item.key for item in arrivals}
        erase_cached(keys)
        writer.unlog(scanner, keys - scanner.existing(keys))
        bookmark.move_past(arrivals)


def erase_cached(keys: Collection[Key]) -> None:
    """Whatever of these sessions is still in a store is read again when it is next wanted."""
    from sessionlog.index import erasing

    summaries.delete()
    erasing.erase(keys)

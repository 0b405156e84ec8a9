"""Searching from a command, which waits for the index to be current."""

import sqlite3
from contextlib import suppress

from sessionlog import search
from sessionlog.actions import upkeep
from sessionlog.index import refresher
from sessionlog.index.index import Index
from sessionlog.sessions import running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sessionlog.model import Session
    from sessionlog.search.query import Query
    from sessionlog.search.results import Results
    from sessionlog.sessions.library import Library


def find[T](
    library: Library,
    query: Query,
    use: Callable[[Index, Results], T],
    follow: Callable[[refresher.Steps], object] = list,
    follow_embedding: Callable[[refresher.Steps], object] = list,
) -> T:
    """What `use` makes of the results. It is called again if it meets a damaged index."""
    index = Index(library)
    if query.text:  # Instead of waiting idly for the early check. The refresher mends any fault.
        with suppress(sqlite3.Error, OSError):
            search.look_ahead(index, query)
    upkeep.before_search(library)

    def question() -> T:
        upkeep.note_renames(library, index.marked().values())
        if query.goes_by_meaning and query.within is None:
            follow_embedding(search.prepare(index))
        return use(index, search.run(index, query))

    return refresher.answer(index, question, follow)


def in_index[T](
    library: Library, use: Callable[[Index], T], follow: Callable[[refresher.Steps], object]
) -> T:
    """The same for a question that is no search."""
    index = Index(library)
    upkeep.before_search(library)
    return refresher.answer(index, lambda: use(index), follow)


def in_full[T](
    library: Library, sessions: Sequence[Session], use: Callable[[Index, list[Session]], T]
) -> T:
    """The same for these sessions, with exact counts and their live processes."""
    index = Index(library)

    def question() -> T:
        exact = [index.session(index.number_of(session)) or session for session in sessions]
        for own, session in zip(exact, sessions, strict=True):
            own.cwd, own.moved_from = session.cwd, session.moved_from
        running.add_pids(library, exact)
        return use(index, exact)

    return refresher.answer(index, question, wanted=refresher.parts_of(sessions))


def all_ids(library: Library) -> list[str]:
    index = Index(library)
    return refresher.answer(index, index.ids)

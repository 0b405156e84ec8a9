"""Searching from a process that stays open and answers many requests, such as the server."""

import os
import time
from collections.abc import Callable

from sessionlog import search
from sessionlog.actions import upkeep
from sessionlog.actions.embedder import Embedder
from sessionlog.index import schema
from sessionlog.index.background import Background
from sessionlog.index.index import Index
from sessionlog.search.query import Query
from sessionlog.search.results import Results
from sessionlog.sessions.library import Library
from sessionlog.state import database
from sessionlog.system import settings, sqlite

_BETWEEN_CLOSE_LOOKS = 60  # Seconds. Meanwhile the hooks copy what grows.


class Finder:
    """`catch_up` waits up to `patience` seconds for the index, which then goes on behind."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._next_close_look = 0.0
        self._refresher = Background(self._open)
        self._embedder = Embedder(self._refresher)

    def _open(self) -> Library:
        if closely := time.monotonic() >= self._next_close_look:
            self._next_close_look = time.monotonic() + _BETWEEN_CLOSE_LOOKS
        return upkeep.open_for_background(closely)

    @property
    def problems(self) -> list[str]:
        return list(self._refresher.problems)

    def catch_up(self) -> tuple[str, bool]:
        """A version that changes whenever results can have, and whether the index is whole."""
        is_whole = self._refresher.catch_up(self._patience)
        paths = schema.path(), database.path(), settings.path()
        stamps = [sqlite.stamp(path) for path in paths if os.path.exists(path)]
        is_in_memory = not os.path.exists(schema.path())
        return str(hash((*stamps, is_in_memory and self._refresher.version))), is_whole

    def find[T](self, query: Query, use: Callable[[Index, Results], T]) -> T:
        """What `use` makes of the results, as of the last `catch_up`."""

        def attempt() -> T:
            library = upkeep.open_library()
            self._embedder.start(library)
            index = self._refresher.reader(library)
            try:
                return use(index, search.run(index, query))
            finally:
                index.close()

        return self._refresher.repairing(attempt)

"""Searching from a process that stays open and answers many requests, such as the server."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from sessionlog import search
from sessionlog.actions import upkeep
from sessionlog.actions.embedder import Embedder
from sessionlog.index.background import Background
from sessionlog.index.index import Index
from sessionlog.search.query import Query
from sessionlog.search.results import Results

T = TypeVar("T")


class Finder:
    """Each search waits up to `patience` seconds for the index, which then goes on behind."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._refresher = Background(upkeep.open_for_background)
        self._embedder = Embedder(self._refresher)

    @property
    def problems(self) -> list[str]:
        return list(self._refresher.problems)

    def find(self, query: Query, use: Callable[[Index, Results], T]) -> tuple[T, bool]:
        """What `use` makes of the results, and whether the index was whole."""

        def attempt() -> tuple[T, bool]:
            library = upkeep.open_library()
            is_whole = self._refresher.catch_up(self._patience)
            self._embedder.start(library)
            index = self._refresher.reader(library)
            try:
                return use(index, search.run(index, query)), is_whole
            finally:
                index.close()

        return self._refresher.repairing(attempt)

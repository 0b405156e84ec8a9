"""Searching as the user types: the index answers at once, the model and the files after a pause."""

import sqlite3
import threading
import time

from sessionlog import search
from sessionlog.actions import upkeep
from sessionlog.actions.embedder import Embedder
from sessionlog.index.background import Background
from sessionlog.index.index import Index
from sessionlog.model import Failure
from sessionlog.search.filters import Filters
from sessionlog.search.query import INDEX_ONLY, Query
from sessionlog.sessions import running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable

    from sessionlog.model import Key, Session
    from sessionlog.search.results import Results
    from sessionlog.sessions.library import Library


_TYPING_PAUSE = 0.12  # Seconds without a new query before the files themselves are read.


class LiveSearch:
    """`changed` is called, from another thread, when the last query would now give more."""

    def __init__(self, library: Library, changed: Callable[[], None]) -> None:
        self.refresher = Background(upkeep.open_for_background, changed)
        self.embedder = Embedder(self.refresher)
        self.is_stopping = False
        self._library = library
        self._changed = changed
        self._using = threading.RLock()  # Guards the index, which has one connection.
        self._opened = -1, Index(library)  # With the refresher's version at the time.
        self._turn = 0  # Counts queries, so that the work for an older one can stop.
        self._from_files: dict[Hashable, Results | Failure] = {}  # Only the latest.
        self._open: dict[Key, Session] = {}  # Those that are running, or were interrupted.

    @property
    def version(self) -> tuple[int, ...]:
        """Changes whenever a session may look different."""
        return self.refresher.version, len(self._open), self._library.marks.version

    def stop(self) -> None:
        self.is_stopping = True
        self._turn += 1
        self.embedder.stop()
        self.refresher.stop()
        for problem in self.refresher.problems:
            self._library.problems.add(problem)

    def read[T](self, work: Callable[[Index], T]) -> T:
        with self._using:
            version, index = self._opened
            if version != self.refresher.version:  # A refresh can replace the index's file.
                index.close()
                self._opened = self.refresher.version, self.refresher.reader(self._library)
            return work(self._opened[1])

    def session(self, number: int) -> Session | None:
        session = self.read(lambda index: index.session(number))
        if session and (known := self._open.get(session.key)):
            session.pid, session.interrupted = known.pid, known.interrupted
        return session

    def find_running(self) -> list[int]:
        """Once the index is current, note which sessions are open. Returns all, newest first."""
        self.refresher.wait()
        time.sleep(0.05)  # The first rows go first.
        search.load()
        everything = Query(filters=Filters(headless=True))
        numbers = self.read(lambda index: search.run(index, everything)).numbers
        sessions = [s for number in numbers if not self.is_stopping and (s := self.session(number))]
        running.add_pids(self._library, sessions)
        self._open = {s.key: s for s in sessions if s.pid or s.interrupted}
        if self._open:
            self._changed()
        if not self.is_stopping:
            self.embedder.start(self._library)
        return numbers

    def find(self, query: Query) -> Results:
        """What is known so far. Where the results have a `next_depth`, work on that has begun."""
        self._turn += 1
        self.refresher.wait_for_rows()
        key = query.mode, query.text, query.filters.key, self.version
        results = self._from_files.get(key)
        if isinstance(results, Failure):
            raise results
        is_first = results is None
        if results is None:
            results = self.read(lambda index: search.run(index, _at(query, INDEX_ONLY)))
        if results.next_depth is not None:
            work = key, _at(query, results.next_depth), self._turn, is_first
            threading.Thread(target=self._read_files, args=work, daemon=True).start()
        return results

    def _read_files(self, key: Hashable, query: Query, turn: int, pauses: bool) -> None:
        if pauses:
            time.sleep(_TYPING_PAUSE)
        query.cancelled = lambda: self._turn != turn
        if self._turn != turn or self.refresher.is_running:
            return
        found: Results | Failure
        try:
            own = self.refresher.reader(self._library)  # So that typing need not wait for this.
            if self.read(own.numbers_as):
                found = search.run(own, query)
            else:
                found = self.read(lambda index: search.run(index, query))
        except (Failure, OSError, sqlite3.Error) as error:
            found = Failure(error)
        if self._turn == turn:
            self._from_files = {key: found}
            self._changed()


def _at(query: Query, depth: int) -> Query:
    deeper = query.copy()
    deeper.depth = depth
    return deeper

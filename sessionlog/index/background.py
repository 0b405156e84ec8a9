"""The refresher in a thread, for a front end that stays open and must not wait for it."""

import sqlite3
import threading
import time

from sessionlog.index import refresher, schema
from sessionlog.index.index import Index
from sessionlog.model import Failure
from sessionlog.system.problems import Problems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sessionlog.sessions.library import Library


_SECONDS_BETWEEN_NEWS = 0.4


class Background:
    """`prepare` gives each refresh its library.

    `changed` is called, from the thread, whenever there are rows that `wait_for_rows` did not
    already let through.
    """

    def __init__(
        self, prepare: Callable[[], Library], changed: Callable[[], None] = lambda: None
    ) -> None:
        self.problems = Problems()  # Of the latest refresh.
        self.version = 0  # Counts changes to the index.
        self.is_running = False
        self.percent: int | None = None  # None until it is known.
        self._prepare = prepare
        self._changed = changed
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None
        self._has_rows = threading.Event()
        self._stopping = False
        self._in_memory: sqlite3.Connection | None = None

    def start(self) -> None:
        """Unless a refresh is running already."""
        with self._starting:
            if not self.is_running:
                self.is_running, self.percent = True, None
                self._has_rows.clear()
                self._thread = threading.Thread(target=self._refresh, daemon=True)
                self._thread.start()

    def wait(self, seconds: float | None = None) -> None:
        if self._thread:
            self._thread.join(seconds)

    def wait_for_rows(self) -> None:
        self._has_rows.wait()

    def stop(self) -> None:
        self._stopping = True
        self.wait()

    def repairing[T](self, work: Callable[[], T]) -> T:
        """Where `work` meets damage, the index is built anew, and it is tried once more."""
        try:
            return work()
        except sqlite3.Error as error:
            if not schema.is_damage(error):
                raise
        self.wait()
        schema.delete()
        self.start()
        self.wait_for_rows()
        return work()

    def catch_up(self, patience: float) -> bool:
        """Whether the index has all that was in the stores when this was called."""
        deadline = time.monotonic() + patience
        self.wait(patience)  # One that is running may have listed the stores too early.
        if self.is_running:
            self.wait_for_rows()
            return False
        self.start()
        self.wait(max(0, deadline - time.monotonic()))
        self.wait_for_rows()
        return not self.is_running

    def reader(self, library: Library) -> Index:
        """On a connection of its own. Where the cache cannot be written, that is to a copy."""
        return Index(library, copy_of=self._in_memory)

    def _refresh(self) -> None:
        problems = Problems()
        try:
            index = Index(self._prepare())
            problems = index.library.problems
            refresher.answer(index, lambda: None, lambda steps: self._follow(index, steps))
            self._in_memory = index.db if index.in_memory else None
            index.close()
        except (OSError, sqlite3.Error, Failure) as error:
            problems.add("cannot build the index", error)
        finally:
            self.problems, self.is_running = problems, False
            self._announce()

    def _follow(self, index: Index, steps: refresher.Steps) -> None:
        announced = 0.0
        for done, total in steps:
            if self._stopping:
                steps.close()
                return
            self.percent = 100 * done // total if total else None
            if not index.in_memory and time.monotonic() > announced + _SECONDS_BETWEEN_NEWS:
                announced = time.monotonic()
                self._announce()

    def _announce(self) -> None:
        is_news = self._has_rows.is_set()
        self.version += 1
        self._has_rows.set()
        if is_news and not self._stopping:
            self._changed()

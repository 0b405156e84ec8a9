"""Embedding in a thread, for a front end that stays open and must not wait for it."""

import sqlite3
import threading
from contextlib import closing, suppress

from sessionlog import search
from sessionlog.system import model_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.index.background import Background
    from sessionlog.sessions.library import Library


class Embedder:
    def __init__(self, refresher: Background) -> None:
        self.percent: int | None = None  # While there is work left.
        self._refresher = refresher
        self._busy = threading.Lock()
        self._stopping = False

    def start(self, library: Library) -> None:
        """Once the index is current, unless that is under way already."""
        if model_folder.is_wanted() and self._busy.acquire(blocking=False):
            threading.Thread(target=self._work, args=(library,), daemon=True).start()

    def stop(self) -> None:
        """It is not waited for: a session's embeddings are stored whole or not at all."""
        self._stopping = True

    def _work(self, library: Library) -> None:
        try:
            self._refresher.wait()
            # The next search meets a damaged index too, and deals with it.
            with (
                suppress(OSError, sqlite3.Error),
                closing(self._refresher.reader(library)) as index,
            ):
                for done, total in search.prepare(index):
                    self.percent = 100 * done // total
                    if self._stopping:
                        return
        finally:
            self.percent = None
            self._busy.release()

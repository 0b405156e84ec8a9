"""The picker's rows: what each mode asks for, and how the results read."""

from __future__ import annotations

import sqlite3
import threading
from contextlib import suppress

from sessionlog import search
from sessionlog.actions.live_search import LiveSearch
from sessionlog.index.index import Index
from sessionlog.model import Failure
from sessionlog.search.query import EXACT, LITERAL, REGEX, WITH_MEANING, WORDS, Query
from sessionlog.search.results import Results
from sessionlog.sessions.library import Library
from sessionlog.system import errors
from sessionlog.terminal import preview, rows
from sessionlog.terminal import style as colours
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from sessionlog.model import Session
    from sessionlog.terminal.style import Style

SEARCH, FUZZY, FOLDERS, SCAN = "search", "fuzzy", "folders", "scan"
_LAID_OUT_AHEAD = 3000  # The newest sessions.


class Found:
    """What a query gives for now."""

    def __init__(self, numbers: Sequence[int] = (), status: str = "") -> None:
        self.numbers = numbers
        self.status = status  # What follows the count.
        self.has_hits = False
        self.settled = True  # False while the files are read, which may change the rows.
        self.only_adds = False  # To the same query's rows, of which those above the cursor stay.
        self.fits = True  # False for rows that only stand in until then.


class Feed:
    """`first` is what was asked on the command line. Its filters hold for every later query."""

    def __init__(self, library: Library, first: Query, changed: Callable[[], None]) -> None:
        self.filters = first.filters
        self.mode = SEARCH if first.is_by_words else SCAN
        self._first = first
        self._search = LiveSearch(library, changed)
        self._preparer = threading.Thread(target=self._lay_out_ahead, daemon=True)
        self._results: Results | None = None
        self._version = self._search.version  # That these two are of:
        self._total: int | None = None
        self._rows: dict[tuple[object, ...], str] = {}

    @property
    def mode_name(self) -> str:
        return "regex" if self.mode == SCAN and self._first.mode == REGEX else self.mode

    def start(self) -> None:
        self._search.refresher.start()
        self._preparer.start()

    def stop(self) -> None:
        self._search.stop()
        self._preparer.join()

    def _lay_out_ahead(self) -> None:
        """Before a keystroke waits for the rows."""
        with suppress(OSError, sqlite3.Error):  # The next search meets it too, and deals with it.
            for number in self._search.find_running()[:_LAID_OUT_AHEAD]:
                if not self._search.is_stopping:
                    self.rows([number])

    def session(self, number: int) -> Session | None:
        try:
            return self._search.session(number)
        except sqlite3.Error:  # Likewise.
            return None

    def preview(self, number: int, style: Style, columns: int) -> list[str]:
        def body(index: Index) -> list[str]:
            return list(preview.body(index, number, self._results, style, columns))

        try:
            return self._search.read(body)
        except (Failure, OSError, sqlite3.Error) as error:
            return [one_line(errors.describe(error))]

    def hit_to_open(self, number: int) -> dict[str, str]:
        results = self._results
        return {} if results is None else self._search.read(lambda _: results.link_to_hit(number))

    def find(self, text: str) -> Found:
        def attempt() -> tuple[Results, int]:
            results = self._search.find(self._query(text))
            for number in results.numbers[:1]:  # Damage shows here, while it can be repaired.
                self._search.session(number)
            return results, self._count_all()

        try:
            results, total = self._search.refresher.repairing(attempt)
        except (Failure, OSError, sqlite3.Error) as error:
            self._results = None
            return Found([], f"· {errors.describe(error)}")
        self._results = results
        found = Found(results.numbers, " · ".join(self._status(results, total)))
        found.has_hits, found.only_adds = results.marker is not None, results.only_adds
        found.settled = results.next_depth in (None, WITH_MEANING)
        found.fits = not results.stands_in
        return found

    def _status(self, results: Results, total: int) -> Iterator[str]:
        yield f"of {total}"
        if results.corrections:
            yield f"approximate: read {results.corrections}"
        if results.marker and results.headless_hidden:
            yield f"+{results.headless_hidden} with --all"
        if results.next_depth not in (None, WITH_MEANING):
            yield "scanning"
        if (percent := self._search.embedder.percent) is not None:
            yield f"embedding {percent}%"
        if self._search.refresher.is_running:
            percent = self._search.refresher.percent
            yield "indexing" if percent is None else f"indexing {percent}%"
        elif not total:
            yield "no sessions found; see `sessionlog doctor`"

    def rows(self, numbers: Sequence[int]) -> list[str]:
        """Empty for a session that has gone."""
        self._drop_outdated()
        known, width = self._rows, (colours.columns() or 80) - 3
        style = colours.Style(on_terminal=True)
        lines = []
        for number in numbers:
            missing = self._results.missing(number) if self._results is not None else []
            if (key := (number, width, *missing)) not in known:
                session = self.session(number)
                known[key] = rows.row(session, style, width, missing=missing) if session else ""
            lines.append(known[key])
        return lines

    def _count_all(self) -> int:
        self._drop_outdated()
        total = self._total
        if total is None:
            anywhere = Query(filters=self.filters.copy())
            anywhere.filters.folder = None
            total = len(self._search.read(lambda index: search.run(index, anywhere)).numbers)
            self._total = total
        return total

    def _drop_outdated(self) -> None:
        if self._version != self._search.version:
            self._version, self._total, self._rows = self._search.version, None, {}

    def _query(self, text: str) -> Query:
        chosen = self.filters.copy()
        if self.mode == FUZZY or not text.strip():  # fzf does the fuzzy matching.
            return Query(filters=chosen)
        if self.mode == FOLDERS:
            chosen.project = text.strip()
            return Query(filters=chosen)
        if self.mode == SCAN:
            return Query(text, mode=REGEX if self._first.mode == REGEX else LITERAL, filters=chosen)
        related = self._first.related if text == self._first.text else ()
        mode = EXACT if self._first.mode == EXACT else WORDS
        return Query(text, mode=mode, filters=chosen, related=related)

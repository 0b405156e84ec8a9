"""The picker's rows: searched in each mode, while the index is brought up to date behind them."""

from __future__ import annotations

import sqlite3
import threading
import time
from contextlib import nullcontext, suppress

from sessionlog.actions import upkeep
from sessionlog.index import early_check, schema
from sessionlog.index.index import Index
from sessionlog.model import Failure
from sessionlog.search import filters, terms
from sessionlog.search.ranked import load_ranking, search
from sessionlog.search.results import Results
from sessionlog.sessions.library import Library
from sessionlog.system import errors, sqlite
from sessionlog.terminal import preview, rows
from sessionlog.terminal import style as colours
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Sequence

    from sessionlog.model import Session
    from sessionlog.search.filters import Filters
    from sessionlog.terminal.style import Style

SEARCH, FUZZY, FOLDERS, SCAN = "search", "fuzzy", "folders", "scan"
_SCANNED_FIRST, _LAID_OUT_AHEAD = 100, 3000  # The newest sessions.
_TYPING_PAUSE = 0.12  # Seconds without a keystroke before the files themselves are read.


class Found:
    """What a query gives for now."""

    def __init__(self, numbers: Sequence[int] = (), status: str = "") -> None:
        self.numbers = numbers
        self.status = status  # What follows the count.
        self.has_hits = False
        self.settled = True  # False while the files are read, which may change the rows.
        self.fits = True  # False for rows that only stand in until then.


class Feed:
    def __init__(
        self,
        library: Library,
        chosen: Filters,
        mode: str,
        regex: bool,
        related: dict[str, list[str]],
    ) -> None:
        self.filters = chosen
        self.mode = mode
        self._regex = regex
        self._related = related  # Terms that widen a query, by query.
        self._library = library
        self._index = Index(library)
        self._using = threading.RLock()  # Guards `_index`, which has one connection.
        self._readable = threading.Event()
        self._stopping = self._repaired = False
        self._progress = ""
        self._turn = 0  # Counts requests, so that the work for an older one can stop.
        self._version = 0  # Counts changes to the index.
        self._counted = -1, 0  # A version, and how many sessions it has.
        self._results: Results | None = None
        # What reading the files last gave, and whether that was only for the newest sessions.
        self._dug: dict[tuple[object, ...], tuple[Results | Failure, bool]] = {}
        self._rows: dict[tuple[int, int], str] = {}
        self._pids: dict[tuple[str, str], int | None] = {}

    @property
    def mode_name(self) -> str:
        return "regex" if self.mode == SCAN and self._regex else self.mode

    # Behind the rows

    def start(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._indexer = threading.Thread(target=self._prepare, daemon=True)
        self._indexer.start()

    def stop(self) -> None:
        self._stopping = True
        self._turn += 1
        self._indexer.join()

    def _prepare(self) -> None:
        writer = Index(Library(self._library.settings))
        try:
            upkeep.everywhere(writer.library, early_check.confirmed())
            writer.answer(lambda: None, self._follow)
        except (OSError, sqlite3.Error, Failure) as error:
            writer.library.problems[f"cannot build the index: {errors.describe(error)}"] = None
        finally:
            self._library.problems |= writer.library.problems
            with self._using:
                self._index.close()
                self._index = writer
            self._progress = ""
            self._show_changes()
        with suppress(sqlite3.Error):  # The next search meets the damage too, and repairs it.
            self._go_through_sessions()

    def _repair(self) -> None:
        """Once only: an index that is damaged again at once would keep us at it."""
        self._repaired = True
        self._indexer.join()
        with self._using:
            self._index.close()
            schema.delete()
        self.start(self._changed)

    def _follow(self, steps: Generator[tuple[int, int]]) -> None:
        shown = 0.0
        for done, total in steps:
            if self._stopping:
                steps.close()
                return
            self._progress = f"indexing {100 * done // total}%" if total else "indexing"
            if time.monotonic() > shown + 0.4:
                shown = time.monotonic()
                self._show_changes()

    def _show_changes(self) -> None:
        already_shown = self._readable.is_set()
        self._version += 1
        self._rows = {}
        self._readable.set()
        if already_shown and not self._stopping:
            self._changed()

    def _go_through_sessions(self) -> None:
        """Find which are running, and lay out rows before a keystroke waits for them."""
        time.sleep(0.05)  # The first rows go first.
        load_ranking()
        with self._using:
            numbers = [row[0] for row in filters.rows(self._index, filters.Filters())]
        sessions = [s for number in numbers if not self._stopping and (s := self.session(number))]
        self._library.add_pids(sessions)
        self._pids = {session.key: session.pid for session in sessions if session.pid}
        if self._pids:
            self._show_changes()
        for number in numbers[:_LAID_OUT_AHEAD]:
            if not self._stopping:
                self.rows([number])

    # Questions from the picker

    def session(self, number: int) -> Session | None:
        with self._using:
            session = self._index.session(number)
        if session:
            session.pid = self._pids.get(session.key)
        return session

    def preview(self, number: int, style: Style, columns: int) -> list[str]:
        with self._using:
            try:
                return list(preview.body(self._index, number, self._results, style, columns))
            except (Failure, OSError, sqlite3.Error) as error:
                return [one_line(errors.describe(error))]

    def hit_to_open(self, number: int) -> dict[str, str]:
        with self._using:
            return {} if self._results is None else self._results.link_to_hit(number)

    def find(self, query: str) -> Found:
        """Where reading the files could say more, that begins, and `changed` tells of its end."""
        self._turn = turn = self._turn + 1
        self._readable.wait()
        try:
            with self._using:
                total = self._total()
                results, more_to_try = self._quick(query)
        except (Failure, sqlite3.Error) as error:
            self._results = None
            if isinstance(error, sqlite3.Error) and not (sqlite.stuck(error) or self._repaired):
                self._repair()
                return self.find(query)
            return Found([], f"· {error}")
        self._results = results
        if more_to_try:
            digging = query, lambda: self._turn != turn, self._key(query) not in self._dug
            threading.Thread(target=self._dig, args=digging, daemon=True).start()
        hidden = results.headless_hidden if results.marker else 0
        notes = (
            f"of {total}",
            results.approximation and f"approximate: {results.approximation}",
            hidden and f"+{hidden} with --all",
            more_to_try and "scanning",
            self._progress or (not total and "no sessions found; see `sessionlog doctor`"),
        )
        found = Found(results.numbers, " · ".join(map(str, filter(None, notes))))
        found.has_hits, found.settled = results.marker is not None, not more_to_try
        found.fits = found.settled or self.mode == SCAN or _is_all_indexed(query)
        return found

    def rows(self, numbers: Sequence[int]) -> list[str]:
        """Empty for a session that has gone."""
        known, width = self._rows, (colours.columns() or 80) - 3
        style = colours.Style(on_terminal=True)
        for number in numbers:
            if (number, width) not in known:
                session = self.session(number)
                known[number, width] = rows.row(session, style, width) if session else ""
        return [known[number, width] for number in numbers]

    def _total(self) -> int:
        if self._counted[0] != self._version:
            anywhere = filters.Filters(**(vars(self.filters) | {"folder": None}))
            self._counted = self._version, len(search(self._index, "", anywhere).numbers)
        return self._counted[1]

    def _key(self, query: str) -> tuple[object, ...]:
        return self.mode, query, self.filters.folder, self._version

    def _quick(self, query: str) -> tuple[Results, bool]:
        """What the index alone can say, and whether reading the files could say more."""
        index, chosen = self._index, self.filters
        if self._key(query) in self._dug:
            found, partial = self._dug[self._key(query)]
            if isinstance(found, Failure):
                raise found
            return found, partial
        if self.mode == FUZZY or not query.strip():
            return search(index, "", chosen), False
        if self.mode == FOLDERS:
            by_folder = filters.Filters(**(vars(chosen) | {"project": query.strip()}))
            return search(index, "", by_folder), False
        if self.mode == SCAN:
            return Results([], chosen.headless), True
        results = search(index, query, chosen, thorough=False)
        if query in self._related:
            from sessionlog.search.expand import widened

            return widened(index, results, self._related[query], chosen), False
        if not _is_all_indexed(query):
            return results, True
        return results, not chosen.speakers and (not results or bool(results.approximation))

    def _dig(self, query: str, cancelled: Callable[[], bool], newest_first: bool) -> None:
        """Read the files, on a connection of its own so that the picker stays responsive."""
        time.sleep(_TYPING_PAUSE * newest_first)
        key, shared = self._key(query), self._index
        if cancelled() or self._progress:
            return
        found: tuple[Results | Failure, bool]
        try:
            # An index in memory has only the one connection.
            with self._using if shared.in_memory else nullcontext():
                index = shared if shared.in_memory else Index(shared.library)
                found = self._thorough(index, query, cancelled, newest_first)
        except (Failure, sqlite3.Error) as error:
            found = Failure(error), False
        if not cancelled():
            self._dug = {key: found}
            self._changed()

    def _thorough(
        self, index: Index, query: str, cancelled: Callable[[], bool], newest_first: bool
    ) -> tuple[Results, bool]:
        from sessionlog.search.grep import scan

        if self.mode != SCAN:
            return search(index, query, self.filters, cancelled=cancelled), False
        everything = search(index, "", self.filters).numbers
        among = (
            everything[:_SCANNED_FIRST] if newest_first and everything[_SCANNED_FIRST:] else None
        )
        return scan(index, query, self._regex, self.filters, cancelled, among), bool(among)


def _is_all_indexed(query: str) -> bool:
    return all(term.words for term in terms.parse(query))

"""The picker's rows: searched in each mode, while the index is brought up to date behind them."""

from __future__ import annotations

import sqlite3
import threading
import time
from contextlib import suppress
from copy import copy

from sessionlog import search
from sessionlog.actions import upkeep
from sessionlog.index.background import Background
from sessionlog.index.index import Index
from sessionlog.model import Failure
from sessionlog.search.filters import Filters
from sessionlog.search.query import INDEX_ONLY, LITERAL, REGEX, WORDS, Query
from sessionlog.search.results import Results
from sessionlog.sessions import running
from sessionlog.sessions.library import Library
from sessionlog.system import errors, sqlite
from sessionlog.terminal import preview, rows
from sessionlog.terminal import style as colours
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from sessionlog.model import Key, Session
    from sessionlog.terminal.style import Style

SEARCH, FUZZY, FOLDERS, SCAN = "search", "fuzzy", "folders", "scan"
_LAID_OUT_AHEAD = 3000  # The newest sessions.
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
    """`first` is what was asked on the command line. Its filters hold for every later query."""

    def __init__(self, library: Library, first: Query, changed: Callable[[], None]) -> None:
        self.filters = first.filters
        self.mode = SEARCH if first.mode == WORDS else SCAN
        self._first = first
        self._library = library
        self._changed = changed
        self._refresher = Background(upkeep.open_everywhere, changed)
        self._using = threading.RLock()  # Guards the index, which has one connection.
        self._reader = -1, Index(library)  # With the refresher's version that it was opened at.
        self._stopping = self._rebuilt = False
        self._turn = 0  # Counts requests, so that the work for an older one can stop.
        self._total: int | None = None
        self._results: Results | None = None
        self._from_files: dict[tuple[object, ...], Results | Failure] = {}  # Only the latest.
        self._rows: dict[tuple[int, int], str] = {}
        self._pids: dict[Key, int | None] = {}

    @property
    def mode_name(self) -> str:
        return "regex" if self.mode == SCAN and self._first.mode == REGEX else self.mode

    @property
    def _index(self) -> Index:
        """A refresh can replace the index's file, so each version is opened anew."""
        version, index = self._reader
        if version != self._refresher.version:
            index.close()
            self._reader = self._refresher.version, self._refresher.reader(self._library)
            self._rows, self._total = {}, None
        return self._reader[1]

    # Behind the rows

    def start(self) -> None:
        self._refresher.start()
        self._preparer = threading.Thread(target=self._prepare_rows, daemon=True)
        self._preparer.start()

    def stop(self) -> None:
        self._stopping = True
        self._turn += 1
        self._refresher.stop()
        self._preparer.join()
        for problem in self._refresher.problems:
            self._library.problems.add(problem)

    def _prepare_rows(self) -> None:
        """Find which sessions are running, and lay out rows before a keystroke waits for them."""
        self._refresher.wait()
        time.sleep(0.05)  # The first rows go first.
        search.load()
        with suppress(OSError, sqlite3.Error):  # The next search meets it too, and deals with it.
            with self._using:
                numbers = search.run(self._index, Query(filters=Filters(headless=True))).numbers
            sessions = [s for n in numbers if not self._stopping and (s := self.session(n))]
            running.add_pids(self._library, sessions)
            self._pids = {session.key: session.pid for session in sessions if session.pid}
            if self._pids:
                self._rows = {}
                self._changed()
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

    def find(self, text: str) -> Found:
        """Where reading the files could say more, that begins, and `changed` tells of its end."""
        self._turn += 1
        self._refresher.wait_for_rows()
        try:
            with self._using:
                total, results = self._count_all(), self._known(text)
        except (Failure, OSError, sqlite3.Error) as error:
            self._results = None
            # Once only: an index that is damaged again at once would keep us at it.
            if isinstance(error, sqlite3.Error) and not (sqlite.stuck(error) or self._rebuilt):
                self._rebuilt = True
                self._refresher.rebuild()
                return self.find(text)
            return Found([], f"· {errors.describe(error)}")
        self._results = results
        if results.go_on is not None:
            reading = text, results.go_on, self._turn
            threading.Thread(target=self._read_files, args=reading, daemon=True).start()
        found = Found(results.numbers, " · ".join(self._status(results, total)))
        found.has_hits, found.settled = results.marker is not None, results.go_on is None
        found.fits = not results.stands_in
        return found

    def _status(self, results: Results, total: int) -> Iterator[str]:
        yield f"of {total}"
        if results.approximation:
            yield f"approximate: {results.approximation}"
        if results.marker and results.headless_hidden:
            yield f"+{results.headless_hidden} with --all"
        if results.go_on is not None:
            yield "scanning"
        if self._refresher.is_running:
            percent = self._refresher.percent
            yield "indexing" if percent is None else f"indexing {percent}%"
        elif not total:
            yield "no sessions found; see `sessionlog doctor`"

    def rows(self, numbers: Sequence[int]) -> list[str]:
        """Empty for a session that has gone."""
        known, width = self._rows, (colours.columns() or 80) - 3
        style = colours.Style(on_terminal=True)
        for number in numbers:
            if (number, width) not in known:
                session = self.session(number)
                known[number, width] = rows.row(session, style, width) if session else ""
        return [known[number, width] for number in numbers]

    def _count_all(self) -> int:
        index = self._index
        if self._total is None:
            anywhere = copy(self.filters)
            anywhere.folder = None
            self._total = len(search.run(index, Query(filters=anywhere)).numbers)
        return self._total

    def _query(self, text: str, depth: int) -> Query:
        if self.mode == FUZZY or not text.strip():  # fzf does the fuzzy matching.
            return Query(filters=self.filters)
        if self.mode == FOLDERS:
            by_folder = copy(self.filters)
            by_folder.project = text.strip()
            return Query(filters=by_folder)
        if self.mode == SCAN:
            mode = REGEX if self._first.mode == REGEX else LITERAL
            return Query(text, mode=mode, filters=self.filters, depth=depth)
        related = self._first.related if text == self._first.text else ()
        return Query(text, filters=self.filters, related=related, depth=depth)

    def _key(self, text: str) -> tuple[object, ...]:
        return self.mode, text, self.filters.folder, self._refresher.version

    def _known(self, text: str) -> Results:
        """What the files gave for this, if they have been read, and else what the index says."""
        found = self._from_files.get(self._key(text))
        if isinstance(found, Failure):
            raise found
        return search.run(self._index, self._query(text, INDEX_ONLY)) if found is None else found

    def _read_files(self, text: str, depth: int, turn: int) -> None:
        """On a connection of its own, so that the picker stays responsive."""
        key, query = self._key(text), self._query(text, depth)
        if key not in self._from_files:
            time.sleep(_TYPING_PAUSE)
        query.cancelled = lambda: self._turn != turn
        if self._turn != turn or self._refresher.is_running:
            return
        found: Results | Failure
        try:
            found = search.run(self._refresher.reader(self._library), query)
        except (Failure, sqlite3.Error) as error:
            found = Failure(error)
        if self._turn == turn:
            self._from_files = {key: found}
            self._changed()

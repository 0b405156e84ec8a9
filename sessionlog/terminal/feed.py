"""The picker's rows: what each mode asks for, and how the results read."""

import sqlite3
import threading
from collections import Counter
from contextlib import suppress

from sessionlog import search
from sessionlog.actions.live_search import LiveSearch
from sessionlog.agents import titles
from sessionlog.index.index import Index
from sessionlog.model import Failure
from sessionlog.search.query import EXACT, LITERAL, REGEX, WITH_MEANING, WORDS, Query
from sessionlog.search.results import Results
from sessionlog.sessions.library import Library
from sessionlog.system import errors, folders, git
from sessionlog.terminal import preview, rows
from sessionlog.terminal import style as colours
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from sessionlog.model import Session
    from sessionlog.terminal.screen import Screen
    from sessionlog.terminal.style import Style

SEARCH, FUZZY, FOLDERS, SCAN = "search", "fuzzy", "folders", "scan"
_LAID_OUT_AHEAD = 3000  # The newest sessions.


class Found:
    """What a query gives for now."""

    def __init__(self, numbers: Sequence[int] = (), status: str = "") -> None:
        self.numbers = numbers
        self.status = status  # What follows the count.
        self.text = ""  # Without the filters.
        self.filters_key = ""
        self.has_hits = False
        self.settled = True  # False while the files are read, which may change the rows.
        self.only_adds = False  # To the same query's rows, of which those above the cursor stay.
        self.fits = True  # False for rows that only stand in until then.


class Feed:
    """`first` is what was asked on the command line. Its filters hold for every later query."""

    def __init__(
        self, library: Library, first: Query, screen: Screen, changed: Callable[[], None]
    ) -> None:
        self.filters = first.filters
        self.marked: dict[int, None] = {}  # The sessions, in the order of their marking.
        self._screen = screen
        self._style = colours.Style(on_terminal=True)
        self.mode = SEARCH if first.is_by_words else SCAN
        self._first = first
        self._search = LiveSearch(library, changed)
        self._preparer = threading.Thread(target=self._lay_out_ahead, daemon=True)
        self._results: Results | None = None
        self._version = self._search.version  # That these three are of:
        self._total: int | None = None
        self._sessions: dict[int, Session | None] = {}
        self._rows: dict[tuple[object, ...], str] = {}

    @property
    def mode_name(self) -> str:
        return "regex" if self.mode == SCAN and self._first.mode == REGEX else self.mode

    @property
    def place_name(self) -> str:
        if self.filters.folder:
            return "here"
        return "repo" if self.filters.repository else ""

    def step_place(self) -> None:
        """From all to this folder, to its repository where it is in one, and back to all."""
        chosen = self.filters
        if chosen.folder:
            chosen.repository = git.work_trees(chosen.folder)
            chosen.folder = None
        elif chosen.repository:
            chosen.repository = ()
        else:
            chosen.folder = folders.current()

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

    def missing(self, number: int) -> list[str]:
        return [] if self._results is None else self._results.missing(number)

    def hit_to_open(self, number: int) -> dict[str, str]:
        results = self._results
        return {} if results is None else self._search.read(lambda _: results.link_to_hit(number))

    def find(self, text: str) -> Found:
        query, text, complaints = self._query(text)

        def attempt() -> tuple[Results, int]:
            results = self._search.find(query)
            for number in results.numbers[:1]:  # Damage shows here, while it can be repaired.
                self._search.session(number)
            return results, self._count_all()

        try:
            results, total = self._search.refresher.repairing(attempt)
        except (Failure, OSError, sqlite3.Error) as error:
            self._results = None
            return Found([], f"· {errors.describe(error)}")
        self._results = results
        found = Found(
            results.numbers, " · ".join([f"of {total}", *complaints, *self._status(results, total)])
        )
        found.text, found.filters_key = text, query.filters.key
        found.has_hits, found.only_adds = results.marker is not None, results.only_adds
        found.settled = results.next_depth in (None, WITH_MEANING)
        found.fits = not results.stands_in
        return found

    def _status(self, results: Results, total: int) -> Iterator[str]:
        if sought := self._first.sought:
            yield f"behind {sought.name}" if results else f"no evidence of {sought.name}"
        if results.corrections:
            yield f"approximate: read {results.corrections}"
        if results.marker and results.headless:
            yield f"+{results.headless} with --all"
        if results.marker and results.hidden:
            yield f"+{results.hidden} with is:hidden"
        if results.next_depth not in (None, WITH_MEANING):
            yield "scanning"
        if (percent := self._search.embedder.percent) is not None:
            yield f"embedding {percent}%"
        if self._search.refresher.is_running:
            percent = self._search.refresher.percent
            yield "indexing" if percent is None else f"indexing {percent}%"
        elif not (total or results.hidden or results.numbers):
            yield "no sessions found; see `sessionlog doctor`"

    def rows(self, numbers: Sequence[int]) -> list[str]:
        """Empty for a session that has gone."""
        self._drop_outdated()
        sessions = self._sessions
        for number in numbers:
            if number not in sessions:
                sessions[number] = self.session(number)
        shown = [sessions[number] for number in numbers]
        counts = Counter(session.title for session in shown if session)
        width = self._screen.list_width - 2
        return [
            self._row(number, session, width, counts[session.title] > 1) if session else ""
            for number, session in zip(numbers, shown, strict=True)
        ]

    def _row(self, number: int, session: Session, width: int, has_twin: bool) -> str:
        known, missing = self._rows, self.missing(number)
        if (key := (number, width, has_twin, *missing)) not in known:
            last = self._last_prompt(number, session) if has_twin else ""
            known[key] = rows.picker_row(session, self._style, width, missing, last)
        return (self._style("✓ ", colours.GREEN) if number in self.marked else "  ") + known[key]

    def _last_prompt(self, number: int, session: Session) -> str:
        try:
            last = titles.shown(self._search.read(lambda index: index.last_prompt(number)))
        except sqlite3.Error:  # The next search meets it too, and deals with it.
            return ""
        return "" if last == session.title else last

    def _count_all(self) -> int:
        self._drop_outdated()
        total = self._total
        if total is None:
            anywhere = Query(filters=self.filters.copy())
            anywhere.filters.folder, anywhere.filters.repository = None, ()
            total = len(self._search.read(lambda index: search.run(index, anywhere)).numbers)
            self._total = total
        return total

    def _drop_outdated(self) -> None:
        if self._version != self._search.version:
            self._version, self._total = self._search.version, None
            self._sessions, self._rows = {}, {}

    def _query(self, typed: str) -> tuple[Query, str, list[str]]:
        """With what was typed beside the filters, and what is wrong with those."""
        mode = EXACT if self._first.mode == EXACT else WORDS
        if self.mode == SCAN:
            mode = REGEX if self._first.mode == REGEX else LITERAL
        query = Query(typed, mode=mode, filters=self.filters, sought=self._first.sought)
        is_quoted = self._first.is_verbatim and self.mode == SCAN and typed == self._first.text
        complaints = [] if is_quoted else query.take_filters()
        text = query.text
        if self.mode == FOLDERS:
            query.filters.project = text.strip() or query.filters.project
        if self.mode in (FUZZY, FOLDERS) or not text.strip():  # fzf does the fuzzy matching.
            query.text = ""
        elif self.mode == SEARCH and typed == self._first.text:
            query.related = self._first.related
        return query, text, complaints

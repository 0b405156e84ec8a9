"""Keeping the picker's list on the screen in step with the search.

Only a screenful of rows is sent at first, and more as the cursor nears their end, so a keystroke
costs the same however many sessions match.
"""

import os
import time

from sessionlog.terminal import match_counter
from sessionlog.terminal.feed import FUZZY, Found
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sessionlog.terminal.feed import Feed
    from sessionlog.terminal.fzf import Fzf
    from sessionlog.terminal.screen import Screen

_GROWTH = 8
_FZF_DELAY = 0.015  # Seconds.
_LONGEST_STATUS = 140


class RowWindow:
    """A row's key is the count of searches so far, a dot, and its session's number.

    Rows that only stand in have the count 0.
    """

    def __init__(self, fzf: Fzf, feed: Feed, screen: Screen, preview: Callable[[int], str]) -> None:
        self._fzf = fzf
        self._feed = feed
        self._screen = screen
        self._preview = preview
        self._counter = match_counter.MatchCounter(lambda count: fzf.post(f"matched {count}"))
        self._listed: list[str] = []  # The lines of the latest load.
        self.found = Found()
        self._searches = 0
        self._sent = 0  # Rows.
        self._loads = self._loads_begun = 0
        self._hurried = False  # The latest load is a new search's.
        self._cursor = 1  # Positions count from one.
        self._destination = 0  # Where the cursor is to go once the rows are loaded.

    def search(self, query: str) -> None:
        self._searches += 1
        self._sent, self._cursor, self._destination = 0, 1, 0
        self.refresh(query)

    def refresh(self, query: str, holding: int = 0) -> None:
        """Search again. A cursor that the user moved stays on its session, or that `holding`."""
        before, self.found = self.found, self._feed.find(query)
        if self.found.only_adds and self._sent:
            self.found.numbers = _keeping(before.numbers[: self._cursor], self.found.numbers)
        numbers, actions = self.found.numbers, []
        # The preview opens on the hits where there are any, and else where the user stopped.
        if before.has_hits != self.found.has_hits:
            actions.append(self.laying_out())
        self._fzf.drop_anticipated()
        if numbers and not self._sent:
            actions.append("first")
            # Drawing it now would not stop fzf from drawing it again, which undoes any scrolling.
            self._fzf.anticipate(f"preview {self._key(numbers[0])} 1", self._preview(numbers[0]))
        if holding:
            if holding in (shown := self.matching()):
                self._cursor = self._destination = shown.index(holding) + 1
        elif 1 < self._cursor <= len(before.numbers) and not self._fuzzy:
            held = before.numbers[self._cursor - 1]
            if held in numbers and (position := numbers.index(held) + 1) != self._cursor:
                self._cursor = self._destination = position
        count = max(self._sent, _screenful(), self._destination)
        self._send(len(numbers) if self._fuzzy else count, actions)

    def laying_out(self) -> str:
        window = self._screen.preview_window(follows=not self.found.has_hits)
        return f"change-preview-window({window})"

    def redraw(self) -> None:
        self._send(self._sent)

    def matching(self) -> Sequence[int]:
        """Every row of the query, in order. fzf's own screen can be behind with a fuzzy one."""
        if not (self._fuzzy and self.found.text.strip()):
            return self.found.numbers
        matches = match_counter.matching(self.found.text, self._lines(len(self.found.numbers)))
        return [number_in(line.partition("\t")[0]) for line in matches]

    def chosen(self, key: str, position: int) -> int:
        """A key press can outrun the rows, and must not take one that was about to go."""
        if self._fuzzy:
            matches = self.matching()
            if 0 < self._destination <= len(matches):
                return matches[self._destination - 1]
            if position > 1 and number_in(key) in matches:  # Typing puts the cursor first.
                return number_in(key)
            return matches[0] if matches else 0
        numbers = self.found.numbers
        if 0 < self._destination <= len(numbers):
            return numbers[self._destination - 1]
        if key.startswith(f"{self._searches}."):
            return number_in(key)
        return numbers[0] if numbers and self.found.settled else 0

    # What fzf tells of

    def typed(self, query: str) -> None:
        if not self._fuzzy:
            self.search(query)
            return
        before, self.found, self._destination = self.found, self._feed.find(query), 0
        # A busy fzf drops a reload for a newer query.
        if self.found.filters_key != before.filters_key or self._loads_begun < self._loads:
            self._send(len(self.found.numbers))  # It is matched as it loads.
        else:
            self._match()

    def _match(self) -> None:
        """On the query without its filters. All after the colon is text, whatever it holds."""
        self._fzf.tell(f"search:{self.found.text}")
        self._counter.start(self.found.text, self._listed)

    def loading(self, load: int, printer: int) -> None:
        self._loads_begun = load
        if load < self._loads:
            return
        if self._fuzzy:  # fzf may not tell of the end of a load that closely follows another.
            self._match()
        elif self._hurried and _is_reaped(printer):
            self._fzf.tell("search()")  # Left to itself, fzf looks at new rows only after 15 ms.

    def matched(self, count: int) -> None:
        if self._fuzzy:
            self._fzf.tell(self._label(count))

    def moved_to(self, key: str, position: int) -> None:
        if key.startswith(f"{self._searches}.") and not self._destination:
            self._cursor = position
            self._fzf.drop_anticipated()  # So that we hear of a return to the first row.
            if position + _screenful() // 2 > self._sent < len(self.found.numbers):
                self._send(self._sent * _GROWTH)

    def jumped(self, to_end: bool) -> None:
        self._destination = 0
        if to_end and self._sent < len(self.found.numbers):
            self._cursor = self._destination = len(self.found.numbers)
            self._send(self._destination)

    def loaded(self) -> None:
        if self._loads_begun < self._loads:
            return
        if self._destination:
            self._fzf.tell(f"pos({self._destination})")
            self._destination = 0
        if self._fuzzy:  # A key that comes as a load ends can leave the old rows' matches up.
            self._match()
        else:
            self._fzf.tell("unbind(load)")

    @property
    def _fuzzy(self) -> bool:
        """Whether fzf does the matching, for which it needs every row."""
        return self._feed.mode == FUZZY

    def _key(self, number: int) -> str:
        return f"{self._searches if self.found.fits else 0}.{number}"

    def _lines(self, count: int) -> list[str]:
        numbers = self.found.numbers
        rows = zip(numbers, self._feed.rows(numbers[:count]), strict=False)
        return [f"{self._key(number)}\t{row}" for number, row in rows if row]

    def _send(self, count: int, actions: Sequence[str] = ()) -> None:
        numbers = self.found.numbers
        self._listed = self._lines(count)
        lines = "".join([f"{line}\n" for line in self._listed])
        self._loads += 1
        # Only a reload that waits for all the rows keeps the cursor among them.
        self._hurried = not (self._sent or self._fuzzy)
        reload = "reload" if self._hurried else "reload-sync"
        self._sent = min(count, len(numbers))
        announcing = self._fzf.send("loading", str(self._loads), "$$")
        printing = f"{announcing}; {self._fzf.printing(lines)}"
        label = [] if self._fuzzy else [self._label(len(numbers))]
        watch = ["rebind(load)"] if self._destination else []
        self._fzf.tell("+".join([*actions, *watch, f"{reload}({printing})", *label]))

    def _label(self, count: int) -> str:
        """This must be the last action: all after its colon is text, whatever that holds."""
        marked = f" · {len(self._feed.marked)} marked" if self._feed.marked else ""
        room = min(_LONGEST_STATUS, self._screen.list_width - len(marked) - 10)
        return f"change-input-label: {count} {one_line(self.found.status, max(20, room))}{marked} "


def _keeping(first: Sequence[int], numbers: Sequence[int]) -> list[int]:
    return list(dict.fromkeys([*first, *numbers]))


def number_in(key: str) -> int:
    return int(key.partition(".")[2] or 0)


def _screenful() -> int:
    """Of the whole terminal, and so more than twice what the list shows."""
    return os.get_terminal_size().lines or 50


def _is_reaped(process: int) -> bool:
    """fzf reaps a command once it has read all of its output. This waits a moment for that."""
    deadline = time.monotonic() + _FZF_DELAY
    while time.monotonic() < deadline:
        try:
            os.kill(process, 0)
        except OSError:
            return True
        time.sleep(0.0001)
    return False

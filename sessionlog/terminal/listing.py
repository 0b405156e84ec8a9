"""Keeping the picker's list on the screen in step with the search.

Only a screenful of rows is sent at first, and more as the cursor nears their end, so a keystroke
costs the same however many sessions match.
"""

from __future__ import annotations

import os
import time

from sessionlog.files.text import one_line
from sessionlog.terminal.feed import FUZZY, Found

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.terminal.feed import Feed
    from sessionlog.terminal.fzf import Fzf

PREVIEW_WINDOW = "down,50%,wrap,border-top,noinfo,~4"
_GROWTH = 8
_FZF_DELAY = 0.015  # Seconds.
_LONGEST_STATUS = 70


class Listing:
    """A row's key is the count of searches so far, a dot, and its session's number."""

    def __init__(self, fzf: Fzf, feed: Feed) -> None:
        self._fzf = fzf
        self._feed = feed
        self.found = Found([], "", settled=False, has_hits=False)
        self._searches = 0
        self._sent = 0  # Rows.
        self._loads = self._loads_begun = 0
        self._hurried = False  # The latest load is a new search's.
        self._to_end = False

    def search(self, query: str) -> None:
        self._searches += 1
        self._sent, self._to_end = 0, False
        self.refresh(query)

    def refresh(self, query: str) -> None:
        """Search again, leaving the cursor where it is."""
        before, self.found = self.found, self._feed.find(query)
        numbers, actions = self.found.numbers, []
        # The preview opens on the hits where there are any, and else where the user stopped.
        if before.has_hits != self.found.has_hits:
            follow = "nofollow" if self.found.has_hits else "follow"
            actions.append(f"change-preview-window({PREVIEW_WINDOW},{follow})")
        if numbers and not self._sent:  # fzf would ask for the preview only after drawing the rows.
            actions += ["first", f"preview({self._fzf.ask('preview', f'.{numbers[0]}')})"]
        self._send(len(numbers) if self._fuzzy else max(self._sent, _screenful()), actions)

    def chosen(self, key: str) -> int:
        """A key press can outrun the search, and must not take a row of the query before."""
        if self._fuzzy or key.startswith(f"{self._searches}."):
            return number_in(key)
        return next(iter(self.found.numbers), 0) if self.found.settled else 0

    # What fzf tells of

    def typed(self, query: str) -> None:
        if not self._fuzzy:
            self.search(query)
        elif self._loads_begun < self._loads:  # A busy fzf drops a reload for a newer query.
            self._send(self._sent)

    def loading(self, load: int, printer: int) -> None:
        """Left to itself, fzf looks at new rows only after 15 ms. A search makes it look now."""
        self._loads_begun = load
        if load == self._loads and self._hurried and _is_reaped(printer):
            self._fzf.tell("search()")

    def matched(self, count: int) -> None:
        if self._fuzzy:
            self._fzf.tell(self._label(count))

    def moved_to(self, position: int) -> None:
        if position + _screenful() // 2 > self._sent < len(self.found.numbers):
            self._send(self._sent * _GROWTH)

    def go_to_end(self) -> None:
        self._fzf.tell("last")
        if self._sent < len(self.found.numbers):
            self._to_end = True
            self._send(len(self.found.numbers), ["rebind(load)"])

    def loaded(self) -> None:
        # A key that comes with the end of a load can leave fzf's matches those of the old rows.
        action = "transform-search(printf %s {q})" if self._fuzzy else "unbind(load)"
        self._fzf.tell(action + "+last" * self._to_end)
        self._to_end = False

    @property
    def _fuzzy(self) -> bool:
        """Whether fzf does the matching, for which it needs every row."""
        return self._feed.mode == FUZZY

    def _send(self, count: int, actions: Sequence[str] = ()) -> None:
        numbers = self.found.numbers
        rows = zip(numbers, self._feed.rows(numbers[:count]), strict=False)
        lines = "".join([f"{self._searches}.{number}\t{row}\n" for number, row in rows if row])
        file = self._fzf.hand_over("rows", lines.encode(errors="replace"))
        self._loads += 1
        # Only a reload that waits for all the rows keeps the cursor among them.
        self._hurried = not (self._sent or self._fuzzy)
        reload = "reload" if self._hurried else "reload-sync"
        self._sent = min(count, len(numbers))
        printing = f"{self._fzf.send('loading', str(self._loads), '$$')}; exec cat {file}"
        label = [] if self._fuzzy else [self._label(len(numbers))]
        self._fzf.tell("+".join([*actions, f"{reload}({printing})", *label]))

    def _label(self, count: int) -> str:
        """This must be the last action: all after its colon is text, whatever that holds."""
        return f"change-input-label: {count} {one_line(self.found.status, _LONGEST_STATUS)} "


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

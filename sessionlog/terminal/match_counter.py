"""Counting the rows that a fuzzy query matches, apart from the fzf that shows them.

That one could tell by its `result` event, but binding it lets fzf deadlock. It then queues one for
each search, even while the event is unbound, under a lock that it needs to empty the queue. The
queue holds six, and a burst of keys fills it.
"""

import threading
import time

from sessionlog.terminal import fzf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_PAUSE = 0.02  # Seconds, in which the rows have the cores to themselves.


def matching(text: str, lines: Sequence[str]) -> Sequence[str]:
    """In the order in which fzf shows them."""
    if not text.strip():
        return lines
    return fzf.printed_for([f"--filter={text}", "--tiebreak=index"], lines) or []


class MatchCounter:
    """`counted` is called from another thread, and last for the last query."""

    def __init__(self, counted: Callable[[int], None]) -> None:
        self._counted = counted
        self._turn = 0
        self._counting = threading.Lock()

    def start(self, text: str, lines: Sequence[str]) -> None:
        self._turn += 1
        threading.Thread(target=self._count, args=(self._turn, text, lines), daemon=True).start()

    def _count(self, turn: int, text: str, lines: Sequence[str]) -> None:
        time.sleep(_PAUSE)
        with self._counting:
            if turn == self._turn:
                self._counted(len(matching(text, lines)))

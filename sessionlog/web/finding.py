"""Finding text in all that a session's pages show, whether or not it is open or loaded."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from sessionlog.index.analyse import fold
from sessionlog.text.cleaning import one_line
from sessionlog.transcript.conversation import Item
from sessionlog.transcript.transcript import Transcript
from sessionlog.web import parts
from sessionlog.web.views import View

MOST_HITS = 20_000
_ACCENTS = "".join(map(chr, range(0x300, 0x370)))  # Those that follow their letter.
_UNSEEN = str.maketrans("", "", "*_`~\\[]" + _ACCENTS)


class Hit(NamedTuple):
    """`start` and `end` count within the text of that part as JavaScript does."""

    thread: str
    event: int
    part: int
    start: int
    end: int
    time: float


class Search:
    """One text in one transcript. Asked again, it reads only the pages that have changed."""

    def __init__(self, transcript: Transcript, text: str) -> None:
        self.text = text
        self._transcript = transcript
        plain = re.sub(f"(?<=.)[{_ACCENTS}]", "", fold(text))
        words = [
            "".join(f"{re.escape(letter)}[{_ACCENTS}]*" for letter in word)
            for word in plain.split() or [text]
        ]
        self._pattern = re.compile(r"\s+".join(words))
        self._cue = max(re.findall(r"[^\W_]*", plain), key=len)
        self._pages: dict[tuple[str, int], tuple[tuple[int, int], list[Hit]]] = {}

    def hits(self) -> list[Hit]:
        """In the order of the page, the sub-agents' last. One too many says that there are more."""
        found: list[Hit] = []
        for thread in self._transcript.threads.values():
            view = View(self._transcript, thread, whole=True)
            for page, version in enumerate(thread.page_versions):
                key, now = (thread.id, page), (self._transcript.generation, version)
                if self._pages.get(key, (None,))[0] != now:
                    items = (item for _, _, items in view.blocks(page) for item in items)
                    self._pages[key] = now, [hit for item in items for hit in self._in(view, item)]
                found += self._pages[key][1]
                if len(found) > MOST_HITS:
                    return found[: MOST_HITS + 1]
        return found

    def _in(self, view: View, item: Item) -> Iterator[Hit]:
        own = view.parts(item)
        for nth, part in enumerate(own):
            spans = self._spans(part)
            if spans and not (item.is_tool and nth == 0 and _is_repeated(part, own[1:])):
                for start, end in spans:
                    yield Hit(view.thread.id, item.number, nth, start, end, item.event.time)

    def _spans(self, part: parts.Part) -> list[tuple[int, int]]:
        if part.style == parts.PROSE and self._cue not in fold(part.text).translate(_UNSEEN):
            return []  # It is not worth rendering.
        text = part.shown
        spans = [found.span() for found in self._pattern.finditer(fold(text))]
        return _in_utf16(text, spans)


def _is_repeated(subject: parts.Part, below: list[parts.Part]) -> bool:
    """A command stands in a call's line and again below it, and is one hit. So do arguments."""
    start = subject.text.removesuffix("…")
    if not below:
        return False
    if below[0].language == "json":
        return all(word in below[0].text for word in start.split())
    return one_line(below[0].text, 2 * len(start)).startswith(start)


def _in_utf16(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    if not spans or text.isascii():
        return spans
    wide = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]
    return [
        (start + bisect_left(wide, start), end + bisect_left(wide, end)) for start, end in spans
    ]


def nearest_event(transcript: Transcript, moment: float) -> tuple[str, int]:
    """The thread and the event that are nearest in time, for a hit that no page shows."""
    candidates = (
        (abs(thread.event(number).time - moment), thread.id, thread.shown_as(number))
        for thread in transcript.threads.values()
        for number in range(len(thread))
    )
    return min(candidates, default=(0, "", 0))[1:]

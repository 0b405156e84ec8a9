"""What a listing or a search found."""

from itertools import filterfalse

from sessionlog.index.index import Message
from sessionlog.search.filters import HEADLESS, HIDDEN
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterator, Mapping, Sequence

    from sessionlog.search.filters import Row
    from sessionlog.search.terms import Marker

MATCHES_SHOWN = 3
_BEFORE, _LENGTH, _SURROUNDINGS = 40, 200, 500
_AROUND_A_KEY = 8000  # Only its first line shows what it is.


class Results:
    """Sessions by their numbers in the index, best first."""

    def __init__(self, numbers: Sequence[int], left_out: Mapping[int, int]) -> None:
        """`left_out` says why, for each session that is."""
        self.numbers = list(filterfalse(left_out.__contains__, numbers))
        reasons = [left_out[number] for number in filter(left_out.__contains__, numbers)]
        self.headless, self.hidden = reasons.count(HEADLESS), reasons.count(HIDDEN)
        self.marker: Marker | None = None
        self.corrections = ""  # Which words were read as which.
        self.unread: list[str] = []  # Words that only tool output could hold, which was not read.
        self.missing: Callable[[int], list[str]] = lambda _: []  # The words that a session lacks.
        self.count: Callable[[], tuple[int, bool]] = lambda: (0, True)  # Matches; whether exactly.
        self.evidence: dict[int, str] = {}  # Why each is taken to be behind some code.
        self.scores: dict[int, float] = {}
        self.eligible: Container[int] = ()  # Those that have what the query insists on.
        self.only_adds = False  # To results that are on the screen, whose first rows can stay.
        # The depth of a search that could say more, and whether these rows only stand in for its.
        self.next_depth: int | None = None
        self.stands_in = False
        self.stopped_early = False  # A scan had found enough, so there may be more.
        self.hits: Callable[[int], Iterator[Message]] = lambda _: iter(())

    @staticmethod
    def of(rows: Sequence[Row]) -> Results:
        return Results([row[0] for row in rows], {row[0]: row[2] for row in rows if row[2]})

    def __bool__(self) -> bool:
        return bool(self.numbers or self.headless or self.hidden)

    def is_approximate(self, number: int) -> bool:
        return bool(self.corrections or self.missing(number))

    def matches(self, number: int, most: int = MATCHES_SHOWN) -> list[Message]:
        """A few hits of one session, each cut down to a line."""
        found: dict[str, Message] = {}
        for hit in self.hits(number):
            found.setdefault(hit.text, hit)
            if len(found) == most:
                break
        return list(found.values())

    def link_to_hit(self, number: int) -> dict[str, str]:
        """The parameters that open a session's page on its best hit."""
        hits = self.hits(number)
        if self.evidence:  # The prompt comes first, and the call that wrote the code last.
            hits = reversed(list(hits))
        if not (hit := next(hits, None)):
            return {}
        spans = self.marker.spans(hit.text) if self.marker else []
        marked = next((hit.text[start:end] for start, end in spans), "")
        return {"find": hit.found or marked, "at": f"{hit.time:.3f}"}


def snippet(message: Message, at: int) -> Message:
    """One line of a message, around a hit at offset `at`."""
    text, start = message.text, 0
    if at > _BEFORE:
        space = text.find(" ", at - _BEFORE, at)
        start = space + 1 if space >= 0 else at - _BEFORE
    end = max(start + _LENGTH, at + _BEFORE)
    line = one_line(text[start:end])
    if start > 0:
        line = f"…{line}"
    if end < len(text):
        line = f"{line}…"
    cut = Message(message.role, message.time, line, message.number)
    reach = _AROUND_A_KEY if "PRIVATE KEY" in text else _SURROUNDINGS
    cut.at = min(at, reach)
    cut.surroundings = text[at - cut.at : end + reach]
    return cut

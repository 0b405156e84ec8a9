"""Where a term occurs, and what that is worth to each session: BM25F, counting in passages."""

from bisect import bisect_left
from collections import Counter
from itertools import repeat
from math import log
from operator import rshift

from sessionlog.agents.ids import SHORTEST_ID
from sessionlog.index import analyse, schema
from sessionlog.search import filters
from sessionlog.search.terms import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.index.index import Index, Message
    from sessionlog.search.filters import Filters, Row
    from sessionlog.search.terms import Term

# What a passage with the term counts for, by field.
WORTH = {
    schema.TITLE_FIELD: 8.0,
    schema.PLACE_FIELD: 2.0,
    schema.PROMPT_FIELD: 3.0,
    schema.PASTED_FIELD: 1.0,
    schema.REPLY_FIELD: 1.0,
    schema.TOOL_FIELD: 1.0,
    schema.SUBAGENT_FIELD: 0.5,
    schema.ERROR_FIELD: 0.5,
}
_K1, _B = 6.0, 0.7  # BM25's constants: how slowly hits saturate, and how much length counts.
_LEAST_RARITY = 0.5  # A word that every session has still tells which of them dwell on it.
_SHORT = 1000  # Characters. Shorter sessions all count as this long.
_MANY_WORDS = 48
_PASSAGES_PER_LOOKUP = 300  # That FTS5 merges for a prefix in the time it takes to find one word.


class Scope:
    """The sessions that pass some filters, headless and hidden ones included."""

    def __init__(self, index: Index, chosen: Filters) -> None:
        self.index = index
        self.filters = chosen
        self.rows = filters.rows(index, chosen)  # Newest first.
        lengths = [row[3] if row[3] > _SHORT else _SHORT for row in self.rows]
        scale = _B * len(lengths) / (sum(lengths) or 1)
        # What each session's hits are divided by, for its length. The newest is first.
        self.norms = {
            row[0]: 1 - _B + scale * length for row, length in zip(self.rows, lengths, strict=True)
        }
        self.left_out = {row[0]: row[2] for row in self.rows if row[2]}
        (self.total,) = index.db.execute("SELECT ifnull(max(session), 0) FROM sessions").fetchone()

    @staticmethod
    def of(index: Index, chosen: Filters) -> Scope:
        return index.remembered(chosen.key, lambda: Scope(index, chosen.copy()))

    def postings(self, term: Term) -> Postings:
        key = self.filters.key, term.typed, term.quoted, *term.others
        return self.index.remembered(key, lambda: Postings(self, term))

    def marker(self, term: Term) -> Words:
        """What finds the term where the index does not reach."""
        return Words([term])

    def bears_out(self, row: Row, terms: Sequence[Term]) -> bool:
        """Whether it counts that a session's raw records have one of the terms."""
        return True


class Postings:
    def __init__(self, scope: Scope, term: Term, passages: list[int] | None = None) -> None:
        self.term = term
        self._scope = scope
        self._index = scope.index
        # In the whole index, in order.
        self.passages = self._find() if passages is None else passages
        self.printed: dict[int, tuple[int, list[Message]]] = {}  # See `with_printed`.
        weights, anywhere = self._weights()
        rarity = _LEAST_RARITY + log(1 + (scope.total - anywhere + 0.5) / (anywhere + 0.5))
        self.rarity = rarity
        self.scores = {session: rarity * w / (w + _K1) for session, w in weights.items()}

    def _find(self) -> list[int]:
        term, fields = self.term, self._scope.filters.fields
        if term.words:
            expression = term.expression(self._completions)
            found = self._numbers("FROM words WHERE words MATCH ?", expression)
        else:  # Punctuation alone is not indexed.
            found = self._numbers("FROM passages")
        if fields:
            found = [passage for passage in found if schema.field_of(passage) in fields]
        if term.literal:
            found = [passage for passage in found if self._holds(passage)]
        if not fields and (titles := [*self._by_start(), *self._by_name()]):
            found = sorted({*found, *titles})
        return found

    def _by_name(self) -> list[int]:
        """The names that the user gave are not in the index."""
        return [
            schema.passage_number(number, schema.TITLE_FIELD)
            for number, session in self._index.marked().items()
            if self.term.found_in(session.given_name, analyse.fold(session.given_name))
        ]

    def _holds(self, passage: int) -> bool:
        text = self._index.passage(passage)[0]
        return bool(self.term.found_in(text, analyse.fold(text)))

    def _numbers(self, query: str, *values: object) -> list[int]:
        # One string crosses from SQLite to Python much faster than thousands of rows.
        (joined,) = self._index.db.execute(f"SELECT group_concat(rowid) {query}", values).fetchone()
        return sorted(map(int, joined.split(","))) if joined else []

    def _completions(self, start: str) -> list[str]:
        """FTS5 finds a few common words sooner when they are spelt out than from `start*`."""
        query = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ? LIMIT ?"
        known = dict(self._index.db.execute(query, (start, f"{start}\U0010ffff", _MANY_WORDS)))
        few = len(known) < _MANY_WORDS and len(known) * _PASSAGES_PER_LOOKUP < sum(known.values())
        return [f'"{word}"' for word in known] if few else [f'"{start}"*']

    def _by_start(self) -> list[int]:
        """Title passages of sessions whose id starts with the term or, for a term too short to be
        a prefix everywhere, a word of whose title does."""
        term, typed = self.term, self.term.typed
        if len(typed) >= SHORTEST_ID:
            starts = {typed, term.text}
            sessions = [n for start in starts for n in self._index.numbers_by_prefix(start)]
        elif term.whole and not (term.quoted or term.literal):
            sessions = self._numbers("FROM sessions WHERE ' ' || title LIKE ?", f"% {typed}%")
        else:
            sessions = []
        return [schema.passage_number(session, schema.TITLE_FIELD) for session in sessions]

    def _weights(self) -> tuple[dict[int, float], int]:
        """Of each session in the scope, and how many sessions anywhere have the term."""
        norms, elsewhere = self._scope.norms, set()
        weights: dict[int, float] = {}
        by_field = Counter(map(rshift, self.passages, repeat(schema.FIELD_SHIFT)))
        for place, count in by_field.items():
            session, field = divmod(place, schema.FIELDS)
            if session not in norms:
                elsewhere.add(session)
            elif field <= schema.PLACE_FIELD:
                weights[session] = weights.get(session, 0) + WORTH[field]
            else:
                weights[session] = weights.get(session, 0) + WORTH[field] * count / norms[session]
        return weights, len(weights) + len(elsewhere)

    def with_printed(self, printed: dict[int, tuple[int, list[Message]]]) -> Postings:
        """With the sessions that have it only where the index does not reach, and their hits."""
        from copy import copy

        wider = copy(self)
        wider.printed = printed
        wider.scores = {
            session: self._saturated(
                count**0.5 * WORTH[schema.ERROR_FIELD] / self._scope.norms[session]
            )
            for session, (count, _) in printed.items()
        } | self.scores
        return wider

    def in_session(self, session: int, first_field: int = schema.PROMPT_FIELD) -> list[int]:
        start = bisect_left(self.passages, schema.passage_number(session, first_field))
        return self.passages[
            start : bisect_left(self.passages, schema.passage_number(session + 1, 0), start)
        ]

    def score_with(self, session: int, density: float) -> float:
        """Once it is known how much each of the session's passages counts for."""
        weight, norm = 0.0, self._scope.norms[session]
        for passage in self.in_session(session, schema.TITLE_FIELD):
            field = schema.field_of(passage)
            weight += WORTH[field] if field <= schema.PLACE_FIELD else WORTH[field] * density / norm
        return self._saturated(weight) if weight else self.scores.get(session, 0)

    def _saturated(self, weight: float) -> float:
        return self.rarity * weight / (weight + _K1)

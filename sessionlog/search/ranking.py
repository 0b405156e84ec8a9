"""BM25 over whole sessions, from the numbers of the passages that hold each term."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from itertools import accumulate
from math import ceil, log

from sessionlog.index import analyse, schema
from sessionlog.index.index import Message
from sessionlog.search import filters
from sessionlog.search.results import Results, snippet
from sessionlog.search.terms import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from sessionlog.index.index import Index
    from sessionlog.search.filters import Filters
    from sessionlog.search.terms import Term

    Folded = tuple[str, str, list[float], list[int]]

# What a hit in each field is worth. Density adds less than the step between two of them, so it
# never lifts a hit in the body above one in a prompt, nor that above one in the title.
_WORTH = (6.0, 2.0, 2.0, 1.0, 1.0, 1.0, 1.0)
_DENSITY_WORTH = 1.0
_DOUBT = 0.6
_CHANCE = (0, 0, 1, 1, 2, 2, 2)  # By field. People recall what was said sooner than what was run.
_K1 = 1.2
_USUAL_LENGTH = 4000  # Characters. Shorter sessions all count as this long.
# In so few passages a term's occurrences are counted. In more, the passages themselves are.
_COUNTED_EXACTLY = 40
_SHORTEST_ID = 4
_MANY_WORDS = 48
_PASSAGES_PER_LOOKUP = 300  # That FTS5 merges for a prefix in the time it takes to find one word.


class Postings:
    """Where one term occurs."""

    def __init__(self, index: Index, term: Term, fields: Collection[int]) -> None:
        self.term = term
        self._index = index
        (self._total,) = index.db.execute("SELECT ifnull(max(session), 0) FROM sessions").fetchone()
        found = self._candidates()
        if fields:
            found = [passage for passage in found if schema.field_of(passage) in fields]
        self.exact = term.literal or len(found) <= _COUNTED_EXACTLY
        weights = self._weigh(found) if self.exact else {}
        found = list(weights) if self.exact else found
        if not fields and (by_start := self._by_start()):
            found = sorted({*found, *by_start})
        self.passages = found
        self.frequency: dict[int, float] = {}
        self._best: dict[int, int] = {}  # Each session's best field.
        frequency, best, shift = self.frequency, self._best, schema.SESSION_SHIFT
        start = 0
        while start < len(found):
            session = found[start] >> shift
            end = bisect_left(found, session + 1 << shift, start)
            frequency[session], best[session] = end - start, schema.field_of(found[start])
            start = end
        for passage, weight in weights.items():
            frequency[passage >> shift] += weight - 1

    def _numbers(self, query: str, *values: object) -> list[int]:
        # One string crosses from SQLite to Python much faster than thousands of rows.
        (joined,) = self._index.db.execute(f"SELECT group_concat(rowid) {query}", values).fetchone()
        return sorted(map(int, joined.split(","))) if joined else []

    def _candidates(self) -> list[int]:
        if self.term.words:
            expression = self.term.expression(self._completions)
            return self._numbers("FROM words WHERE words MATCH ?", expression)
        return self._numbers("FROM passages")  # Punctuation alone is not indexed.

    def _completions(self, start: str) -> list[str]:
        """FTS5 finds a few common words sooner when they are spelt out than from `start*`."""
        query = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ? LIMIT ?"
        known = dict(self._index.db.execute(query, (start, f"{start}\U0010ffff", _MANY_WORDS)))
        few = len(known) < _MANY_WORDS and len(known) * _PASSAGES_PER_LOOKUP < sum(known.values())
        return [f'"{word}"' for word in known] if few else [f'"{start}"*']

    def _weigh(self, candidates: list[int]) -> dict[int, float]:
        texts = ((passage, self._index.passage(passage)[0]) for passage in candidates)
        return {passage: weight for passage, text in texts if (weight := self.term.weight_in(text))}

    def _by_start(self) -> list[int]:
        """Title passages of sessions whose id starts with the term or, for a term too short to be
        a prefix everywhere, a word of whose title does."""
        term, typed = self.term, self.term.typed
        if len(typed) >= _SHORTEST_ID:
            where = "FROM sessions WHERE (id >= ? AND id < ?) OR (id >= ? AND id < ?)"
            ranges = [end for start in (typed, term.text) for end in (start, start + "\x7f")]
            sessions = self._numbers(where, *ranges)
        elif term.whole and not (term.quoted or term.literal):
            sessions = self._numbers("FROM sessions WHERE ' ' || title LIKE ?", f"% {typed}%")
        else:
            sessions = []
        return [schema.passage_number(session, schema.TITLE_FIELD) for session in sessions]

    def titled(self) -> set[int]:
        return {session for session, field in self._best.items() if field == schema.TITLE_FIELD}

    def in_session(self, session: int) -> list[int]:
        """The passages of messages, best field first."""
        bounds = (
            schema.passage_number(session, schema.PROMPT_FIELD),
            schema.passage_number(session + 1, 0),
        )
        return self.passages[slice(*(bisect_left(self.passages, bound) for bound in bounds))]

    def scores(self, sessions: list[int], sizes: list[float], doubts: list[float]) -> list[float]:
        """Each session comes with its size, and with what a hit that may be chance costs it."""
        frequency, best, total = self.frequency, self._best, self._total
        # A word that many sessions mention still says much about the few that it names, so each
        # field's rarity counts only the sessions with a hit that good or better.
        in_field = Counter(best.values())
        reach = accumulate(in_field[field] for field in range(len(_WORTH)))
        rarity = [log(1 + (total - count + 0.5) / (count + 0.5)) for count in reach]
        worth = [
            w * rarity[field if field < schema.REPLY_FIELD else -1]
            for field, w in enumerate(_WORTH)
        ]
        density = rarity[-1] * _DENSITY_WORTH
        scores = []
        for session, size, doubt in zip(sessions, sizes, doubts, strict=True):
            if count := frequency.get(session):
                field = best[session]
                dense = density * count / (count + _K1 * size)
                scores.append(worth[field] + dense - doubt * _CHANCE[field])
            else:
                scores.append(-doubt * max(_CHANCE))
        return scores


def postings_of(index: Index, term: Term, fields: Collection[int]) -> Postings:
    key = term.typed, term.quoted, *term.others, *fields
    return index.remembered(key, lambda: Postings(index, term, fields))


def common(postings: Sequence[Postings]) -> set[int]:
    return set(postings[0].frequency).intersection(*(p.frequency for p in postings[1:]))


def rank(
    index: Index, postings: Sequence[Postings], sessions: Collection[int], chosen: Filters
) -> Results:
    rows = filters.rows(index, chosen, sessions) if sessions else []
    numbers = [row[0] for row in rows]
    sizes = [row[3] / _USUAL_LENGTH if row[3] > _USUAL_LENGTH else 1 for row in rows]
    # A long session holds a further word by chance; the more sessions match, the likelier so.
    doubt = _DOUBT * log(len(rows) or 1)
    doubts = [doubt * log(size) for size in sizes] if len(postings) > 1 else [0.0] * len(rows)
    by_term = [each.scores(numbers, sizes, doubts) for each in postings]
    scores = list(map(sum, zip(*by_term, strict=True)))
    # The rows come newest first and the sort is stable, so recency breaks ties.
    order = sorted(range(len(rows)), key=scores.__getitem__, reverse=True)
    results = Results([rows[nth] for nth in order], chosen.headless)
    results.marker = Words([each.term for each in postings])
    results.hits = lambda session: _hits(index, postings, session)
    results.count_is_exact = all(each.exact for each in postings)
    for each in postings:
        counts = [each.frequency.get(number, 0) for number in results.numbers]
        results.match_count += sum(map(ceil, counts))
    return results


def _hits(index: Index, postings: Sequence[Postings], session: int) -> Iterator[Message]:
    """Takes the terms in turn, rarest first, so that a few hits show all of them."""
    rarest_first = sorted(postings, key=lambda each: len(each.frequency))
    read: dict[int, Folded] = {}
    turns = [_hits_of(index, each, session, read) for each in rarest_first]
    seen = set()
    while turns:
        turn = turns.pop(0)
        if hit := next(turn, None):
            turns.append(turn)
            if (hit.role, hit.number, hit.time) not in seen:
                seen.add((hit.role, hit.number, hit.time))
                yield hit


def _hits_of(
    index: Index, postings: Postings, session: int, read: dict[int, Folded]
) -> Iterator[Message]:
    """The first hit in each message, starting with the passages that were read already."""
    for passage in sorted(postings.in_session(session), key=lambda passage: passage not in read):
        if passage not in read:
            stored = index.passage(passage)
            read[passage] = analyse.fold(stored[0]), *stored
        folded, text, times, numbers = read[passage]
        role, end = schema.ROLES[schema.field_of(passage)], 0
        while (hit := next(postings.term.found_in(text, folded, end), None)) and end < len(text):
            start = text.rfind(schema.SEPARATOR, 0, hit[0]) + 1
            end = text.find(schema.SEPARATOR, hit[0] + 1)
            if end < 0:
                end = len(text)
            nth = text.count(schema.SEPARATOR, 0, start)
            yield snippet(Message(role, times[nth], text[start:end], numbers[nth]), hit[0] - start)

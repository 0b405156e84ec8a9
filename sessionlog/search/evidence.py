"""Reading a session's likeliest passages: how often the terms occur, and how close together."""

from bisect import bisect_right
from itertools import accumulate

from sessionlog.index import analyse, schema
from sessionlog.index.index import Message
from sessionlog.search.results import snippet

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.index.index import Index
    from sessionlog.search.postings import Postings
    from sessionlog.search.terms import Term

    Hit = tuple[int, int, int]  # Its start, its end, and which of the query's terms it is.

_STRETCH = 600  # Characters of one message that count as one place.
_ADJACENT = 12  # Characters between two terms: an ending and a small word.
_PAIR_WORTH = 0.7  # Of the two terms' mean.
_UNTYPED_WORTH = 0.8  # Of a stretch that no person typed.
_PART_WORTH = 0.4  # Of a hit that is only part of a word or an identifier.
_IN_SIGHT = 150  # Characters that a snippet shows after its first hit.
_MOST_KEPT = 400  # Passages.


class Passage:
    def __init__(self, index: Index, number: int) -> None:
        self.field = schema.field_of(number)
        self.text, self._times, self._numbers = index.passage(number)
        self._folded = analyse.fold(self.text)
        lengths = (len(message) + 1 for message in self.text.split(schema.SEPARATOR))
        self._starts = list(accumulate(lengths, initial=0))
        self._spans: dict[Term, list[tuple[int, int]]] = {}

    def spans(self, term: Term) -> list[tuple[int, int]]:
        if term not in self._spans:
            self._spans[term] = term.found_in(self.text, self._folded)
        return self._spans[term]

    def is_a_word(self, start: int, end: int) -> bool:
        return not (self.text[end : end + 1].isalpha() or self.text[start - 1 : start].isalpha())

    def stretches(self, hits: list[Hit]) -> Iterator[list[Hit]]:
        """The hits, which are in order, parted wherever a message or a stretch of it ends."""
        stretch: list[Hit] = []
        end = 0
        for hit in hits:
            if hit[0] >= end:
                if stretch:
                    yield stretch
                stretch = []
                end = min(hit[0] + _STRETCH, self._starts[bisect_right(self._starts, hit[0])])
            stretch.append(hit)
        if stretch:
            yield stretch

    def snippet(self, at: int) -> Message:
        nth = bisect_right(self._starts, at) - 1
        start, end = self._starts[nth], self._starts[nth + 1] - 1
        role, text = schema.ROLES[self.field], self.text[start:end]
        return snippet(Message(role, self._times[nth], text, self._numbers[nth]), at - start)


class Evidence:
    """For one query. The passages are kept for the next, which as a rule adds one letter."""

    def __init__(self, index: Index, postings: Sequence[Postings]) -> None:
        self._index = index
        self._postings = postings
        self._kept: dict[int, Passage] = index.remembered("passages", dict)
        self._best: dict[int, tuple[Passage, list[Hit]]] = {}  # By session.
        self.characters_read = 0

    def passage(self, number: int) -> Passage:
        if number not in self._kept:
            if len(self._kept) >= _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[number] = Passage(self._index, number)
        return self._kept[number]

    def weigh(self, session: int, most: int) -> tuple[list[float], float]:
        """From so many passages: what one counts for with each term, and the best stretch."""
        densities: list[list[float]] = [[] for _ in self._postings]
        best = 0.0
        for number, terms in self._likeliest(session)[:most]:
            passage = self.passage(number)
            self.characters_read += len(passage.text)
            hits: list[Hit] = []
            for nth in terms:
                spans = passage.spans(self._postings[nth].term)
                hits += [(start, end, nth) for start, end in spans]
                whole = sum([passage.is_a_word(*span) for span in spans])
                densities[nth].append((whole + _PART_WORTH * (len(spans) - whole)) ** 0.5)
            for stretch in passage.stretches(sorted(hits)):
                worth = self._worth(stretch)
                if passage.field != schema.PROMPT_FIELD:
                    worth *= _UNTYPED_WORTH
                if worth > best:
                    best, self._best[session] = worth, (passage, stretch)
        return [sum(each) / len(each) if each else 1 for each in densities], best

    def _likeliest(self, session: int) -> list[tuple[int, list[int]]]:
        """Each passage with the terms that it holds. Of equal ones, the better field is first."""
        terms: dict[int, list[int]] = {}
        rarity: dict[int, float] = {}
        for nth, each in enumerate(self._postings):
            for number in each.in_session(session):
                terms.setdefault(number, []).append(nth)
                rarity[number] = rarity.get(number, 0) + each.rarity
        in_order = sorted(sorted(terms), key=rarity.__getitem__, reverse=True)
        return [(number, terms[number]) for number in in_order]

    def _worth(self, hits: Sequence[Hit]) -> float:
        """Each term counts once, and so does each pair that stands as it does in the query."""
        postings = self._postings
        if len(hits) == 1:
            return postings[hits[0][2]].rarity
        worth = sum([postings[nth].rarity for nth in {hit[2] for hit in hits}])
        pairs = {
            first
            for (_, end, first), (start, _, second) in zip(hits, hits[1:], strict=False)  # noqa: RUF007
            if second == first + 1 and 0 < start - end <= _ADJACENT
        }
        if len(pairs) == len(postings) - 1 > 0:  # The whole query, as a phrase.
            worth *= 2
        for nth in pairs:
            worth += _PAIR_WORTH * (postings[nth].rarity + postings[nth + 1].rarity) / 2
        return worth

    def snippets(self, session: int) -> Iterator[Message]:
        """First what best explains the rank. Then the terms take turns, the rarest first."""
        for each in self._postings:
            yield from each.printed.get(session, (0, ()))[1]
        seen = set()
        for message in self._snippets(session):
            if (key := (message.role, message.number, message.time)) not in seen:
                seen.add(key)
                yield message

    def _snippets(self, session: int) -> Iterator[Message]:
        if session not in self._best:
            self.weigh(session, 1)
        if session in self._best:
            passage, hits = self._best[session]
            yield passage.snippet(max(hits, key=lambda hit: self._in_sight(hit, hits))[0])
        rarest_first = sorted(self._postings, key=lambda each: -each.rarity)
        turns = [self._of_term(each, session) for each in rarest_first]
        while turns:
            turn = turns.pop(0)
            if message := next(turn, None):
                turns.append(turn)
                yield message

    def _in_sight(self, first: Hit, hits: Sequence[Hit]) -> float:
        return self._worth([hit for hit in hits if 0 <= hit[0] - first[0] < _IN_SIGHT])

    def _of_term(self, postings: Postings, session: int) -> Iterator[Message]:
        """The first hit of each stretch, starting with the passages that were read already."""
        for number in sorted(postings.in_session(session), key=lambda n: n not in self._kept):
            passage = self.passage(number)
            for stretch in passage.stretches([(*span, 0) for span in passage.spans(postings.term)]):
                yield passage.snippet(stretch[0][0])

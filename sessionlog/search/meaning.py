"""Fusing the ranking by words with how near each session is to the query in meaning."""

from collections.abc import Iterator
from itertools import chain
from math import inf
from typing import TYPE_CHECKING

from sessionlog.index.index import Index, Message
from sessionlog.search import embedding
from sessionlog.search.postings import Scope
from sessionlog.search.query import Query
from sessionlog.search.results import Results, snippet

if TYPE_CHECKING:
    from sessionlog.system.encoder import Nearness

_WORTH = 4.0  # Of a similarity of 1, where the best score by words is 1.
_NEAR = 0.35  # The similarity at which a session needs none of the words,
_MOST_ADDED = 10  # and how many such are added.


def fuse(index: Index, query: Query, results: Results) -> None:
    with embedding.optional(index):
        _fuse(index, query, results, _nearest(index, query.text))


def _nearest(index: Index, text: str) -> dict[int, Nearness]:
    model = embedding.encoder(index.library.settings)
    listed, asked = embedding.stamps(index, model), model.vector(text)
    found = {}
    with embedding.stored() as db:
        for agent, id, stamp, vectors in db.execute(
            "SELECT agent, id, stamp, vectors FROM sessions"
        ):
            number, current = listed.get((agent, id), (0, None))
            if stamp == current:
                found[number] = model.nearness(asked, vectors)
    return found


def _fuse(index: Index, query: Query, results: Results, near: dict[int, Nearness]) -> None:
    scope = Scope.of(index, query.filters)
    by_words, word_hits = set(results.numbers), results.hits
    others = [
        number
        for number in scope.norms
        if number in near and near[number].best >= _NEAR and number in results.eligible
        if number not in by_words and number not in scope.left_out
    ]
    others.sort(key=lambda number: near[number].mean, reverse=True)
    best = max(results.scores.values(), default=0) or 1
    # One that is not embedded yet is taken to be as near as the others are on average.
    known = [near[number].mean for number in by_words if number in near]
    usual = sum(known) / len(known) if known else 0

    def score(number: int) -> float:
        similarity = near[number].mean if number in near else usual
        return results.scores.get(number, 0) / best + _WORTH * similarity

    def nearest_message(number: int) -> Iterator[Message]:
        if number in near and number not in by_words:
            nth = max(
                0, near[number].nearest - 1
            )  # The title, which the row shows, is the first text.
            yield from (snippet(m, 0) for m in embedding.messages(index, number)[nth : nth + 1])

    scores = {number: score(number) for number in results.numbers}
    # What is only near comes after the best of those that have every word.
    whole = [
        scores[number] for number in results.numbers[:_MOST_ADDED] if not results.missing(number)
    ]
    scores |= {number: min(score(number), *whole, inf) for number in others[:_MOST_ADDED]}
    results.numbers = sorted(scores, key=scores.__getitem__, reverse=True)
    results.hits = lambda number: chain(nearest_message(number), word_hits(number))

"""Fusing the ranking by words with how near each session is to the query in meaning."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from sessionlog.index.index import Index, Message
from sessionlog.search import embedding
from sessionlog.search.postings import Scope
from sessionlog.search.query import WITH_MEANING, Query
from sessionlog.search.results import Results, snippet

_WORTH = 2.0  # Of a similarity of 1, where the best score by words is 1.
_NEAR = 0.35  # The similarity at which a session needs none of the words,
_MOST_ADDED = 10  # and how many such are added.


def fuse(index: Index, query: Query, results: Results) -> None:
    with embedding.optional(index):
        _fuse(index, query, results, _nearest(index, query.text))
    results.only_adds = query.depth == WITH_MEANING


def _nearest(index: Index, text: str) -> dict[int, tuple[float, int]]:
    """For each session, the greatest similarity, and which of its texts has that."""
    model = embedding.encoder(index.library.settings)
    listed, asked = embedding.stamps(index, model), model.vector(text)
    found = {}
    with embedding.stored() as db:
        for agent, id, stamp, vectors in db.execute(
            "SELECT agent, id, stamp, vectors FROM sessions"
        ):
            number, current = listed.get((agent, id), (0, None))
            if stamp == current:
                found[number] = model.nearest(asked, vectors)
    return found


def _fuse(index: Index, query: Query, results: Results, near: dict[int, tuple[float, int]]) -> None:
    scope = Scope.of(index, query.filters)
    by_words, word_hits = set(results.numbers), results.hits
    others = [
        number
        for number, _, is_headless, _ in scope.rows
        if number in near and near[number][0] >= _NEAR and number in results.eligible
        if number not in by_words and (query.filters.headless or not is_headless)
    ]
    others.sort(key=lambda number: near[number][0], reverse=True)
    best = max(results.scores.values(), default=0) or 1
    # One that is not embedded yet is taken to be as near as the others are on average.
    known = [near[number][0] for number in by_words if number in near]
    usual = sum(known) / len(known) if known else 0

    def score(number: int) -> float:
        return results.scores.get(number, 0) / best + _WORTH * near.get(number, (usual, 0))[0]

    def nearest_message(number: int) -> Iterator[Message]:
        if number in near and number not in by_words:
            nth = max(0, near[number][1] - 1)  # The title, which the row shows, is the first text.
            yield from (snippet(m, 0) for m in embedding.messages(index, number)[nth : nth + 1])

    results.numbers = sorted([*results.numbers, *others[:_MOST_ADDED]], key=score, reverse=True)
    results.hits = lambda number: chain(nearest_message(number), word_hits(number))

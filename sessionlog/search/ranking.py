"""Putting sessions in order: all of them by their postings, and the best few by their text."""

from bisect import bisect_left
from collections import Counter
from itertools import chain, repeat
from operator import add

from sessionlog.index import schema
from sessionlog.search.evidence import Evidence
from sessionlog.search.results import Results
from sessionlog.search.terms import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from sessionlog.search.postings import Postings, Scope

# A closer look takes so many passages of each session, until one of the other two is reached.
_PASSAGES_READ, _MOST_SESSIONS, _MOST_CHARACTERS = 2, 100, 200_000
_STRETCH_WORTH = 0.2
# Beyond the first rows, a session that lacks a word needs this share of the best score.
_FIRST_ROWS, _WEAK = 10, 0.35
_COUNTED_EXACTLY = 40  # In so few passages the matches are counted. In more, the passages are.


def with_all(postings: Sequence[Postings]) -> set[int]:
    fewest, *others = sorted((each.scores for each in postings), key=len)
    return set(fewest).intersection(*others)


def with_most(scope: Scope, postings: Sequence[Postings], required: Sequence[Postings]) -> set[int]:
    """Those with over half as many of the terms as the best has.

    Where those are few, a term that tells more than all the others together is enough.
    """
    if len(postings) == 1:
        return set(postings[0].scores)
    counts = Counter(chain.from_iterable(each.scores for each in postings))
    if required:
        counts = Counter({session: counts[session] for session in with_all(required)})
    enough = max(max(counts.values(), default=0) // 2 + 1, (len(postings) + 2) // 3)
    found = {session for session, count in counts.items() if count >= enough}
    known = [each for each in postings if each.scores]
    if len(known) > 1 and len(found) < _FIRST_ROWS:
        rarest = max(known, key=lambda each: each.rarity)
        if 2 * rarest.rarity > sum(each.rarity for each in known):
            found.update(rarest.scores.keys() & counts.keys())
    return found


def rank(scope: Scope, postings: Sequence[Postings], sessions: Collection[int]) -> Results:
    # A key can match every session, so the loops over them are left to `map` and `filter`.
    numbers = list(filter(sessions.__contains__, scope.norms))
    sums: Iterable[float] = repeat(0.0, len(numbers))
    for each in postings:
        sums = map(add, sums, map(each.scores.get, numbers, repeat(0.0)), strict=False)
    scores = dict(zip(numbers, sums, strict=True))
    # They come newest first and the sort is stable, so recency breaks ties.
    numbers.sort(key=scores.__getitem__, reverse=True)
    if len(numbers) > _FIRST_ROWS and len(postings) > 1:
        least = _WEAK * scores[numbers[0]]
        weak = bisect_left(numbers, True, _FIRST_ROWS, key=lambda number: scores[number] < least)
        tail: Iterable[int] = numbers[weak:]
        for each in postings:
            tail = filter(each.scores.__contains__, tail)
        numbers[weak:] = tail
    results, evidence = Results(numbers, scope.left_out), Evidence(scope.index, postings)
    results.scores = scores
    _look_closer(results, postings, evidence)
    results.marker = Words([each.term for each in postings])
    results.hits = evidence.snippets
    results.missing = lambda number: [p.term.typed for p in postings if number not in p.scores]
    results.count = lambda: _count(results.numbers, postings, evidence)
    return results


def _look_closer(results: Results, postings: Sequence[Postings], evidence: Evidence) -> None:
    scores, best = results.scores, []
    for session in results.numbers[:_MOST_SESSIONS]:
        if evidence.characters_read > _MOST_CHARACTERS:
            break
        densities, stretch = evidence.weigh(session, _PASSAGES_READ)
        by_term = (p.score_with(session, d) for p, d in zip(postings, densities, strict=True))
        scores[session] = sum(by_term) + _STRETCH_WORTH * stretch
        best.append(session)
    results.numbers[: len(best)] = sorted(best, key=scores.__getitem__, reverse=True)


def _count(
    numbers: Sequence[int], postings: Sequence[Postings], evidence: Evidence
) -> tuple[int, bool]:
    shown, shift = set(numbers), schema.SESSION_SHIFT
    printed = sum(count for p in postings for n, (count, _) in p.printed.items() if n in shown)
    if len(shown) > _COUNTED_EXACTLY:
        return sum(len(shown & each.scores.keys()) for each in postings), False
    held = [(p.term, number) for p in postings for number in p.passages if number >> shift in shown]
    if len(held) > _COUNTED_EXACTLY:
        return printed + len(held), False
    return printed + sum(len(evidence.passage(n).spans(term)) or 1 for term, n in held), True

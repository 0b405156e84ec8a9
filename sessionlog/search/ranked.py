"""The ranked search, and how it gives way when no session has all the words."""

from __future__ import annotations

from sessionlog.search import filters, terms
from sessionlog.search.query import ALL_FILES, INDEX_ONLY
from sessionlog.search.ranking import common, postings_of, rank
from sessionlog.search.results import Results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.index.index import Index
    from sessionlog.search.filters import Filters
    from sessionlog.search.query import Query
    from sessionlog.search.ranking import Postings


def search(index: Index, query: Query) -> Results:
    wanted = terms.parse(query.text)
    if query.depth == INDEX_ONLY:
        return _from_the_index(index, wanted, query)
    return _ranked(index, wanted, query, reads_files=not query.filters.speakers)


def _from_the_index(index: Index, wanted: Sequence[terms.Term], query: Query) -> Results:
    """It knows nothing of mere punctuation, nor of most that tools printed."""
    indexed = [term for term in wanted if term.words]
    results = _ranked(index, indexed, query, reads_files=False)
    results.stands_in = len(indexed) < len(wanted)
    is_in_doubt = not results or results.approximation
    if results.stands_in or (is_in_doubt and not query.filters.speakers):
        results.next_depth = ALL_FILES
    return results


def _ranked(index: Index, wanted: Sequence[terms.Term], query: Query, reads_files: bool) -> Results:
    chosen = query.filters
    if not wanted:
        return Results(filters.rows(index, chosen), chosen.headless)
    postings = [postings_of(index, term, chosen.fields) for term in wanted]
    results = rank(index, postings, common(postings), chosen)
    if not results and reads_files:
        from sessionlog.search.grep import look_through_tools

        results = look_through_tools(index, postings, chosen, query.cancelled)
    return results or _relaxed(index, postings, chosen) or results


def within(index: Index, query: Query, number: int) -> Results | None:
    """The hits in one session, if the index has any."""
    postings = [postings_of(index, term, ()) for term in terms.parse(query.text)]
    if any(number in each.frequency for each in postings):
        return rank(index, postings, [number], query.filters)
    return None


def _relaxed(index: Index, postings: Sequence[Postings], chosen: Filters) -> Results | None:
    from sessionlog.search import spelling

    # A word that occurs nowhere may be simply wrong, so a title with all the others stays in.
    sure = [each for each in postings if each.frequency]
    titled = set.intersection(*(each.titled() for each in sure)) if len(sure) > 1 else set()

    def attempt(using: Sequence[Postings], sessions: set[int], how: str) -> Results:
        results = rank(index, using, sessions, chosen)
        results.approximation = how
        return results

    def corrected(each: Postings) -> Postings:
        term = spelling.corrected(index.db, each.term)
        return postings_of(index, term, chosen.fields) if term else each

    def respelt(using: list[Postings]) -> Results | None:
        changes = [
            f"{' or '.join(new.term.others[:2])} for {old.term.typed}"
            for old, new in zip(postings, using, strict=True)
            if new is not old
        ]
        if not changes:
            return None
        found = common(using)
        return attempt(using, found | titled if found else found, "read " + ", ".join(changes))

    # Words that occur nowhere are the likely typos. Failing that, any may be one.
    likely = [each if each.frequency else corrected(each) for each in postings]
    if results := respelt(likely):
        return results
    pairs = zip(postings, likely, strict=True)
    if results := respelt([corrected(old) if old.frequency else new for old, new in pairs]):
        return results
    kept = [each for each in likely if each.frequency]
    if kept and len(kept) < len(likely) and 2 * len(kept) >= len(likely):
        dropped = ", ".join(each.term.typed for each in likely if not each.frequency)
        if results := attempt(kept, common(kept), f"left out {dropped}"):
            return results
    if len(kept) == len(likely) > 1:
        but_one = (common(kept[:nth] + kept[nth + 1 :]) for nth in range(len(kept)))
        return attempt(kept, set[int]().union(*but_one), "left out one word")
    return None

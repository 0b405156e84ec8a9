"""The ranked search, and how it gives way when no session has all the words."""

from __future__ import annotations

from sessionlog.search import filters, terms
from sessionlog.search.results import Results
from sessionlog.system import lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sessionlog.index.index import Index
    from sessionlog.search.filters import Filters
    from sessionlog.search.ranking import Postings


def search(
    index: Index,
    query: str,
    chosen: Filters,
    thorough: bool = True,
    cancelled: Callable[[], bool] | None = None,
) -> Results:
    """With no query, every session, newest first.

    Unless `thorough`, only the index is asked, which knows nothing of mere punctuation.
    """
    if not (wanted := [term for term in terms.parse(query) if thorough or term.words]):
        return Results(filters.rows(index, chosen), chosen.headless)
    from sessionlog.search.ranking import common, postings_of, rank

    postings = [postings_of(index, term, chosen.fields) for term in wanted]
    results = rank(index, postings, common(postings), chosen)
    if not results and thorough and not chosen.speakers:
        from sessionlog.search.grep import look_through_tools

        results = look_through_tools(index, postings, chosen, cancelled)
    return results or _relaxed(index, postings, chosen) or results


def load_ranking() -> None:
    """Import now what a query is going to need."""

    lines.zstd()


def hits_in(index: Index, number: int, query: str, regex: bool) -> Results:
    """The hits in one session, whether or not it has all the words."""
    from sessionlog.search import grep
    from sessionlog.search.ranking import postings_of, rank

    anywhere = filters.Filters(headless=True)
    if regex:
        return grep.scan(index, query, True, anywhere, among=[number])
    postings = [postings_of(index, term, ()) for term in terms.parse(query)]
    if any(number in each.frequency for each in postings):
        return rank(index, postings, [number], anywhere)
    return grep.scan(index, query, False, anywhere, among=[number])


def _relaxed(index: Index, postings: Sequence[Postings], chosen: Filters) -> Results | None:
    from sessionlog.search import spelling
    from sessionlog.search.ranking import common, postings_of, rank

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
        return attempt(using, found and found | titled, "read " + ", ".join(changes))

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

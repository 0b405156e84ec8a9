"""Finding sessions. `run` is the one way in."""

from sessionlog.search import filters
from sessionlog.search.query import (
    ALL_FILES,
    INDEX_ONLY,
    NEWEST_FILES,
    REGEX,
    WITH_MEANING,
    Query,
)
from sessionlog.search.results import Results
from sessionlog.system import lines, model_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

    from sessionlog.index.index import Index
    from sessionlog.search.postings import Scope
    from sessionlog.search.sought import Sought

_NEWEST = 100  # Sessions.


def run(index: Index, query: Query) -> Results:
    """Each way of searching is imported only when it is taken."""
    if query.sought:
        return _behind(index, query, query.sought)
    if not query.text or (query.is_by_words and query.text.isspace()):
        return _listing(index, query)
    if query.is_by_words:
        return _by_masked_words(index, query) if query.masked_rows else _by_words(index, query)
    return _by_grep(index, query)


def prepare(index: Index) -> Generator[tuple[int, int]]:
    """Embed what a search by meaning lacks, if that is on. Yields the sessions done and to do."""
    if model_folder.is_wanted():
        from sessionlog.search import embedding

        yield from embedding.catch_up(index)


def load() -> None:
    """Import now what a search by words is going to need."""
    from sessionlog.search import ranked  # noqa: F401

    lines.zstd()


def look_ahead(index: Index, query: Query) -> None:
    """Ask the index as it is. Unless a refresh then changes it, `run` has less to do."""
    load()
    if query.is_by_words:
        from sessionlog.search import ranked

        ranked.look_up(index, query)


def _behind(index: Index, query: Query, sought: Sought) -> Results:
    """Any words then choose among those sessions."""
    from sessionlog.search import tracing

    chosen = query.filters.copy()
    chosen.headless = True  # A script's code is in the commit like any other.
    results = tracing.behind(index, sought, chosen)
    if not query.text.strip():
        return results
    if query.is_by_words:
        by_words = query.copy()
        by_words.sought, by_words.filters, by_words.depth = None, chosen, INDEX_ONLY
        found = run(index, by_words)
    else:
        from sessionlog.search import grep

        found = grep.scan(index, query.text, query.mode == REGEX, chosen, among=results.numbers)
    matching = set(found.numbers)
    results.numbers = [number for number in results.numbers if number in matching]
    return results


def _listing(index: Index, query: Query) -> Results:
    """The pinned first, and then the newest."""
    results = Results.of(filters.rows(index, query.filters))
    if pinned := {number for number, session in index.marked().items() if session.pinned}:
        results.numbers.sort(key=pinned.__contains__, reverse=True)
    return results


def _by_masked_words(index: Index, query: Query) -> Results:
    from sessionlog.search.masked import MaskedScope

    scope = MaskedScope(index, query.filters)
    while True:
        results = _by_words(index, query, scope)
        if not scope.check(results.numbers[: query.masked_rows]):
            return results


def _by_words(index: Index, query: Query, scope: Scope | None = None) -> Results:
    from sessionlog.search import ranked

    if query.within is not None:
        return ranked.within(index, query, query.within) or _by_grep(index, query)
    results = ranked.search(index, query, scope)
    if query.goes_by_meaning and results.marker and model_folder.is_wanted():
        _add_meaning(index, query, results)
    if not query.related:
        return results
    from sessionlog.search.expand import widened

    results = widened(index, results, query.related, query.filters)
    results.next_depth, results.stands_in = None, False
    return results


def _add_meaning(index: Index, query: Query, results: Results) -> None:
    if query.depth != INDEX_ONLY:
        from sessionlog.search import meaning

        meaning.fuse(index, query, results)
    elif results.next_depth is None:
        results.next_depth = WITH_MEANING


def _by_grep(index: Index, query: Query) -> Results:
    if query.depth == INDEX_ONLY:
        results = Results.of([])
        results.next_depth = NEWEST_FILES
        return results
    from sessionlog.search import grep

    among, has_more = None, False
    if query.within is not None:
        among = [query.within]
    elif query.depth == NEWEST_FILES:
        numbers = run(index, Query(filters=query.filters)).numbers
        has_more = len(numbers) > _NEWEST
        among = numbers[:_NEWEST] if has_more else None
    results = grep.scan(
        index, query.text, query.mode == REGEX, query.filters, query.cancelled, among, query.enough
    )
    if has_more:
        results.next_depth = ALL_FILES
    return results

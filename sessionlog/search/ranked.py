"""The search by words: what it corrects, what it insists on, and when it reads the files."""

from itertools import combinations

from sessionlog.search import ranking, terms
from sessionlog.search.postings import Scope
from sessionlog.search.query import ALL_FILES, AS_NEEDED, EXACT, INDEX_ONLY
from sessionlog.search.results import Results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.index.index import Index
    from sessionlog.search.postings import Postings
    from sessionlog.search.query import Query

_IN_PROSE = "abcdefghijklmnopqrstuvwxyz-/()"


def search(index: Index, query: Query, scope: Scope | None = None) -> Results:
    scope, wanted = scope or Scope.of(index, query.filters), terms.parse(query.text)
    # The index knows nothing of mere punctuation, and reading all of it is too slow for a key.
    usable = [term for term in wanted if term.words or query.may_read_files]
    postings = [scope.postings(term) for term in usable]
    if not postings:
        results = Results.of(scope.rows)
    elif query.mode == EXACT:
        results = _with_every_word(scope, postings, query)
    else:
        results = _with_most_words(scope, postings, query)
    if len(usable) < len(wanted):
        results.stands_in, results.next_depth = True, ALL_FILES
    return results


def look_up(index: Index, query: Query) -> None:
    """What the index remembers of this, the search need not ask it again."""
    scope, wanted = Scope.of(index, query.filters), terms.parse(query.text)
    for term in wanted:
        if term.words:
            _corrected(scope, scope.postings(term), boldly=len(wanted) < terms.SENTENCE_FROM)


def within(index: Index, query: Query, number: int) -> Results | None:
    """The hits in one session, if the index has any."""
    chosen = query.filters.copy()
    chosen.speakers = ()
    scope = Scope.of(index, chosen)
    postings = [scope.postings(term) for term in terms.parse(query.text)]
    if any(number in each.scores for each in postings):
        return ranking.rank(scope, postings, [number])
    return None


def _with_every_word(scope: Scope, postings: list[Postings], query: Query) -> Results:
    is_answered = ranking.with_all(postings) or query.filters.speakers
    if query.may_read_files and not is_answered:
        postings = _with_tool_output(scope, postings, postings, query)
    results = ranking.rank(scope, postings, ranking.with_all(postings))
    if not (is_answered or query.may_read_files):
        results.next_depth = ALL_FILES
    return results


def _with_most_words(scope: Scope, typed: list[Postings], query: Query) -> Results:
    is_sentence = len(typed) >= terms.SENTENCE_FROM
    if is_sentence:
        typed = [part for each in typed for part in _in_parts(scope, each)]
    postings = [_corrected(scope, each, boldly=not is_sentence) for each in typed]
    sought = [] if query.filters.speakers else _maybe_printed(typed)
    if sought and _reads_files(scope, postings, sought, query):
        typed = _with_tool_output(scope, typed, sought, query)
        uncorrected = [t if t.scores else p for t, p in zip(typed, postings, strict=True)]
        if ranking.with_all(uncorrected) or not ranking.with_all(postings):
            postings = uncorrected
        sought = []
    required = [
        each
        for each in postings
        if each.term.quoted or each.term.is_id or (each.term.is_strict and not is_sentence)
    ]
    results = ranking.rank(scope, postings, ranking.with_most(scope, postings, required))
    results.eligible = ranking.with_all(required) if required else scope.norms
    results.only_adds = query.depth != INDEX_ONLY and not any(each.printed for each in postings)
    results.corrections = ", ".join(
        f"{' or '.join(new.term.spellings[:2])} for {old.term.typed}"
        for old, new in zip(typed, postings, strict=True)
        if new.term is not old.term
    )
    results.unread = [each.term.typed for each in sought if not each.scores]
    if sought and not query.may_read_files:
        results.next_depth = ALL_FILES
    return results


def _in_parts(scope: Scope, postings: Postings) -> list[Postings]:
    """In a sentence, `either/or` that no session has is taken for prose."""
    term = postings.term
    is_prose = term.typed[:1].isalpha() and not term.typed[1:].strip(_IN_PROSE) and term.literal
    if postings.passages or term.quoted or not is_prose:
        return [postings]
    return [scope.postings(terms.Term(word)) for word in term.words]


def _corrected(scope: Scope, postings: Postings, boldly: bool) -> Postings:
    """A word that any session has stands as it is, however rare."""
    if postings.passages:
        return postings
    from sessionlog.search import spelling

    key = "corrected", postings.term.typed, postings.term.quoted, boldly
    term = scope.index.remembered(
        key, lambda: spelling.corrected(scope.index, postings.term, boldly)
    )
    respelt = scope.postings(term) if term else postings
    return respelt if respelt.scores else postings


def _maybe_printed(typed: Sequence[Postings]) -> Sequence[Postings]:
    """The terms that are worth looking for in what tools were given and printed."""
    if len(typed) < terms.SENTENCE_FROM:
        return () if ranking.with_all(typed) else typed
    return [each for each in typed if not each.scores]


def _reads_files(
    scope: Scope, postings: Sequence[Postings], sought: Sequence[Postings], query: Query
) -> bool:
    """`postings` are the terms as corrected."""
    if query.depth != AS_NEEDED:
        return query.depth == ALL_FILES
    if any(each.term.is_code and not each.scores for each in postings):
        return True
    if len(postings) >= terms.SENTENCE_FROM:
        return False
    most = len(postings) // 2 + 1
    if not any(ranking.with_all(some) for some in combinations(postings, most)):
        return True
    from sessionlog.search import recent

    return recent.holds(scope, [each.term for each in sought if not each.scores])


def _with_tool_output(
    scope: Scope, postings: Sequence[Postings], sought: Sequence[Postings], query: Query
) -> list[Postings]:
    """Each term is looked for only in the sessions that have the rarer ones."""
    from sessionlog.search import grep

    rows, wider = scope.rows, {}
    for each in sorted(sought, key=lambda each: len(each.scores)):
        lacking = [row for row in rows if row[0] not in each.scores]
        printed = grep.finds_of(scope, lacking, each.term, query.cancelled)
        wider[each] = each.with_printed(printed)
        if wider[each].scores:
            rows = [row for row in rows if row[0] in wider[each].scores]
        elif len(postings) < terms.SENTENCE_FROM:
            break
    return [wider.get(each, each) for each in postings]

"""`ccs`: where was that session?"""

from __future__ import annotations

import sys

from sessionlog.actions import upkeep
from sessionlog.cli import output
from sessionlog.cli.ccs_options import CcsOptions
from sessionlog.cli.output import note
from sessionlog.index import early_check, schema
from sessionlog.index.index import Index
from sessionlog.model import Failure
from sessionlog.search.ranked import load_ranking, search
from sessionlog.search.results import MATCHES_SHOWN
from sessionlog.sessions.library import Library
from sessionlog.terminal import rows, style
from sessionlog.text.wording import counted, iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.index.index import Message
    from sessionlog.model import Session
    from sessionlog.search.results import Results

    Shown = list[tuple[Session, list[Message]]]

_PRINTED_IN_FULL = 10  # Later results get one hit each, which keeps the list short.


def main(words: list[str]) -> int:
    options, library = CcsOptions(words), upkeep.open_library()
    if options.reindex:
        schema.delete()
    if options.expand:
        options.related = _related(options.query)
    if options.lists:
        return _list(library, options)
    from sessionlog.terminal.fzf import Unavailable

    try:
        choice = _pick(library, options)
    except Unavailable:
        choice = _choose_from_menu(library, options)
    output.report(library)
    output.mention_trash()
    if not choice:
        raise KeyboardInterrupt
    return output.start(library, *choice)


def _related(query: str) -> list[str]:
    from sessionlog.search.expand import related

    try:
        found = related(query)
    except Failure as failure:
        note(f"Could not widen the query ({failure}); these are the plain results.")
        return []
    note(f"Also looking for: {', '.join(found)}")
    return found


def _pick(library: Library, options: CcsOptions) -> tuple[Session, bool] | None:
    from sessionlog.terminal.feed import SCAN, SEARCH, Feed
    from sessionlog.terminal.picker import Picker

    mode = SCAN if options.scans else SEARCH
    related = {options.query: options.related} if options.related else {}
    return Picker(Feed(library, options.filters, mode, options.regex, related), options.query).run()


def _choose_from_menu(library: Library, options: CcsOptions) -> tuple[Session, bool] | None:
    from sessionlog.terminal import menu

    if not (shown := _find(library, options)[1]):
        raise Failure("no sessions match.")
    session = menu.choose([session for session, _ in shown])
    return (session, False) if session else None


def _find(library: Library, options: CcsOptions) -> tuple[Results, Shown]:
    index, query, chosen = Index(library), options.query, options.filters
    if query:
        load_ranking()  # Instead of waiting idly for the early check.
    upkeep.everywhere(library, early_check.confirmed())

    def question() -> tuple[Results, Shown]:
        if options.scans:
            from sessionlog.search import grep

            results = grep.scan(index, query, options.regex, chosen)
        else:
            results = search(index, query, chosen)
        if options.related:
            from sessionlog.search.expand import widened

            results = widened(index, results, options.related, chosen)
        shown: Shown = []
        for number in results.numbers[: options.n or None]:
            if session := index.session(number):
                in_full = options.json or len(shown) < _PRINTED_IN_FULL
                shown.append((session, results.matches(number, MATCHES_SHOWN if in_full else 1)))
        return results, shown

    return index.answer(question, output.progress_bar)


def _list(library: Library, options: CcsOptions) -> int:
    results, shown = _find(library, options)
    output.report(library)
    output.mention_trash()
    if results.approximation and shown:
        note(f"No session has all of that. These are approximate: {results.approximation}.")
    if options.json:
        _print_json(library, results, shown)
    elif shown:
        output.print_lines(_lines(results, shown, options.verbose))
        sys.stdout.flush()
    if not shown:
        note("No sessions found.")
    elif len(shown) < len(results.numbers):
        note(f"Showing {len(shown)} of {len(results.numbers):,}; -n 0 shows all.")
    if results.headless_hidden:
        note(f"--all would add {counted(results.headless_hidden, 'headless session')}.")
    return 0 if shown else 1


def _print_json(library: Library, results: Results, shown: Shown) -> None:
    from sessionlog.actions.launch import described

    library.add_pids(session for session, _ in shown)
    elements = [described(session) for session, _ in shown]
    for element, (_, matches) in zip(elements, shown, strict=True) if results.marker else ():
        element["matches"] = [
            {"role": m.role, "time": iso(m.time), "text": m.text} for m in matches
        ]
        element["approximate"] = bool(results.approximation)
    output.print_json(elements)


def _lines(results: Results, shown: Shown, verbose: bool) -> Iterator[str]:
    paint, columns = style.Style(), style.columns()
    if results.marker:
        yield rows.summary(results)
    ids = rows.short_ids([session for session, _ in shown])
    for (session, matches), id in zip(shown, ids, strict=True):
        if results.marker:
            yield ""
            yield from rows.found(session, id, matches, results.marker, paint, columns)
        else:
            yield rows.row(session, paint, columns, id)
        if verbose:
            from sessionlog.actions.launch import shell_command

            yield "  " + paint(shell_command(session), style.DIM)

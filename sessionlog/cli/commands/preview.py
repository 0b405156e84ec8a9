"""`sessionlog preview`: what the picker's preview shows."""

from __future__ import annotations

from sessionlog import search
from sessionlog.cli import output, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.index import refresher
from sessionlog.index.index import Index
from sessionlog.search.filters import Filters
from sessionlog.search.query import REGEX, WORDS, Query
from sessionlog.sessions import running
from sessionlog.terminal import preview, style

EXAMPLE = "5b1f --query retry"
OPTIONS = (
    syntax.ID,
    Option("--query", metavar="Q", default="", help="show and highlight the hits"),
    Option("--regex", help="take Q as a pattern"),
)


def run(options: Options) -> int:
    library, session = output.session_named(options.id)
    index, paint, columns = Index(library), style.Style(), style.columns()
    (session,) = refresher.completed(index, [session])
    running.add_pids(library, [session])
    number, results = index.number_of(session), None
    if options.query:
        mode, anywhere = REGEX if options.regex else WORDS, Filters(headless=True)
        results = search.run(
            index, Query(options.query, mode=mode, filters=anywhere, within=number)
        )
    output.print_lines(preview.heading(session, paint, columns))
    output.print_lines(preview.body(index, number, results, paint, columns))
    return 0

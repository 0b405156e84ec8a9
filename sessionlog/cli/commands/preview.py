"""`sessionlog preview`: what the picker's preview shows."""

from sessionlog import search
from sessionlog.actions import finding
from sessionlog.cli import naming, output, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.index.index import Index
from sessionlog.model import Session
from sessionlog.search.filters import Filters
from sessionlog.search.query import REGEX, WORDS, Query
from sessionlog.terminal import preview, style

EXAMPLE = "5b1f --query retry"
OPTIONS = (
    syntax.ID,
    Option("--query", metavar="Q", default="", help="show and highlight the hits"),
    Option("--regex", help="take Q as a pattern"),
)


def run(options: Options) -> int:
    library, session = naming.session(options.id)
    paint, columns = style.Style(), style.columns()
    mode = REGEX if options.regex else WORDS

    def lines(index: Index, sessions: list[Session]) -> list[str]:
        number = index.number_of(sessions[0])
        query = Query(options.query, mode=mode, filters=Filters(headless=True), within=number)
        results = search.run(index, query) if options.query else None
        heading = preview.heading(sessions[0], paint, columns)
        return [*heading, *preview.body(index, number, results, paint, columns)]

    output.print_lines(finding.in_full(library, [session], lines))
    return 0

"""`sessionlog usage`: what did it all cost?"""

import sys

from sessionlog.actions import finding, upkeep
from sessionlog.cli import filtering, output
from sessionlog.cli.options import Options
from sessionlog.cli.output import note
from sessionlog.cli.syntax import Option, WrongUsage
from sessionlog.model import Failure
from sessionlog.search.query import Query
from sessionlog.terminal import style, usage_table
from sessionlog.usage import report

EXAMPLE = "--by project --since 4w"
OPTIONS = (
    Option("filters", metavar="FILTER", repeats=True, help="as in a query, such as agent:codex"),
    Option("--by", choices=report.KINDS, convert=str.lower, default="day", help="default: day"),
    *filtering.OPTIONS,
    Option("--json", help="list as JSON"),
)


def run(options: Options) -> int:
    query = Query(" ".join(map(_requoted, options.filters)), filters=filtering.chosen(options))
    if complaints := query.take_filters():
        raise WrongUsage("sessionlog usage", complaints[0])
    if query.text:
        raise WrongUsage("sessionlog usage", f"{query.text!r} is no filter")
    library = upkeep.open_library()
    found = finding.in_index(
        library, lambda index: report.entries(index, query.filters), output.progress_bar
    )
    totals = report.totals(found, options.by)
    output.report(library)
    if options.json:
        output.print_json([total.described() for total in totals])
    if not totals:
        raise Failure("no session has any usage within those filters.")
    if not options.json:
        overall = report.overall(found)
        output.print_lines(
            usage_table.lines(options.by, totals, overall, style.Style(), style.columns())
        )
        _explain(overall)
    return 0


def _requoted(word: str) -> str:
    """The shell has taken the quotes from `in:"my shop"`."""
    key, _, value = word.partition(":")
    return f'{key}:"{value}"' if " " in value and ":" not in value and '"' not in value else word


def _explain(overall: report.Total) -> None:
    sys.stdout.flush()
    if overall.is_estimate:
        note("~ is an estimate at list prices, whatever your plan charges.")
    if overall.unpriced:
        note(f"+ and ? leave out what has no known price: {', '.join(sorted(overall.unpriced))}.")

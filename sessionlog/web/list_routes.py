"""The list of every session, with the search and the filters of `ccs`."""

from __future__ import annotations

from urllib.parse import urlencode

from flask import Blueprint, abort, request
from markupsafe import Markup

from sessionlog.actions.finder import Finder
from sessionlog.agents import AGENTS, agent_named
from sessionlog.index.index import Index
from sessionlog.model import Json
from sessionlog.search import filters
from sessionlog.search.query import EXACT, LITERAL, REGEX, WORDS, Query
from sessionlog.search.results import Results
from sessionlog.sessions import running
from sessionlog.text.cleaning import around, is_number
from sessionlog.web.views import templates

routes = Blueprint("list", __name__)

_ROWS_AT_ONCE = 100
_MODES = {"exact": EXACT, "grep": LITERAL, "regex": REGEX}
_finder = Finder(patience=0.7)


@routes.get("/")
def list_page() -> str:
    return templates.get_template("list.html").render(agents=AGENTS)


@routes.get("/sessions")
def sessions() -> Json:
    mode = _MODES.get(request.args.get("mode", ""), WORDS)
    query = Query(request.args.get("q", ""), mode=mode, filters=_filters())
    if complaints := query.take_filters():
        abort(400, complaints[0])
    start = request.args.get("from", "0")
    if not is_number(start, 9):
        abort(400, "`from` is not a whole number.")
    page, is_whole = _finder.find(query, lambda index, found: _rows(index, found, int(start)))
    return page | {"indexing": not is_whole}  # The page then asks again.


def _filters() -> filters.Filters:
    given = request.args.get
    try:
        return filters.Filters(
            agents=[agent_named(name)] if (name := given("agent")) else [],
            project=given("project", ""),
            branch=given("branch", ""),
            file=given("file", ""),
            since=filters.moment(since) if (since := given("since")) else None,
            until=filters.end_of(until) if (until := given("until")) else None,
            speakers=[role for role in ("user", "assistant") if given("speaker") == role],
            headless=bool(given("all")),
        )
    except ValueError as error:
        abort(400, str(error))


def _rows(index: Index, results: Results, start: int) -> Json:
    def marked(text: str) -> Markup:
        *hits, (rest, _) = around(text, results.marker.spans(text) if results.marker else [])
        return Markup().join([*(Markup("{}<mark>{}</mark>").format(*hit) for hit in hits), rest])

    end = start + _ROWS_AT_ONCE
    rows = [
        (
            session,
            results.matches(number),
            results.missing(number),
            urlencode(results.link_to_hit(number)),
        )
        for number in results.numbers[start:end]
        if (session := index.session(number))
    ]
    running.add_pids(index.library, [session for session, *_ in rows])
    return {
        "rows": templates.get_template("rows.html").render(rows=rows, marked=marked),
        "summary": templates.get_template("summary.html").render(
            results=results, problems=[*_finder.problems, *index.library.problems]
        ),
        "next": end if end < len(results.numbers) else None,
    }

"""The list of every session, with the search and the filters of `ccs`."""

from __future__ import annotations

import threading
from collections.abc import Generator
from time import monotonic
from urllib.parse import urlencode

from flask import Blueprint, abort, request
from markupsafe import Markup

from sessionlog.actions import upkeep
from sessionlog.agents import AGENTS
from sessionlog.index.index import Index
from sessionlog.model import Json
from sessionlog.search import filters, grep
from sessionlog.search.ranked import search
from sessionlog.search.results import Results
from sessionlog.sessions.library import Library
from sessionlog.text.cleaning import around, is_number
from sessionlog.web.views import templates

routes = Blueprint("list", __name__)

_ROWS_AT_ONCE = 100
_PATIENCE_SECONDS = 0.7
_building = threading.Lock()


@routes.get("/")
def list_page() -> str:
    return templates.get_template("list.html").render(agents=AGENTS)


@routes.get("/sessions")
def sessions() -> Json:
    index, chosen = Index(upkeep.open_library()), _filters()
    query, mode = request.args.get("q", ""), request.args.get("mode")
    start = request.args.get("from", "0")
    if not is_number(start, 9):
        abort(400, "`from` is not a whole number.")

    def question() -> Json:
        if query and mode in ("grep", "regex"):
            return _rows(index, grep.scan(index, query, mode == "regex", chosen), int(start))
        return _rows(index, search(index, query, chosen), int(start))

    upkeep.everywhere(index.library)
    try:
        return index.answer(question, _refresh_briefly) | {"indexing": _building.locked()}
    finally:
        index.close()


def _refresh_briefly(steps: Generator[tuple[int, int]]) -> None:
    """A long build moves to the background, and the page asks again for the rows that it adds."""
    deadline = monotonic() + _PATIENCE_SECONDS
    for _ in () if _building.locked() else steps:
        if monotonic() > deadline and _building.acquire(blocking=False):
            steps.close()
            threading.Thread(target=_build, daemon=True).start()


def _build() -> None:
    try:
        Index(Library()).answer(lambda: None)
    finally:
        _building.release()


def _filters() -> filters.Filters:
    given = request.args.get
    try:
        return filters.Filters(
            agents=[filters.agent_named(name)] if (name := given("agent")) else [],
            project=given("project", ""),
            branch=given("branch", ""),
            file=given("file", ""),
            since=filters.moment(since) if (since := given("since")) else None,
            until=filters.moment(until, end_of_day=True) if (until := given("until")) else None,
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
        (session, results.matches(number), urlencode(results.link_to_hit(number)))
        for number in results.numbers[start:end]
        if (session := index.session(number))
    ]
    index.library.add_pids(session for session, _, _ in rows)
    return {
        "rows": templates.get_template("rows.html").render(rows=rows, marked=marked),
        "summary": templates.get_template("summary.html").render(
            results=results, problems=index.library.problems
        ),
        "next": end if end < len(results.numbers) else None,
    }

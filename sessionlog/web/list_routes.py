"""The list of every session, with the search and the filters of `ccs`."""

import time
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, request
from markupsafe import Markup

from sessionlog.agents import AGENTS
from sessionlog.index.index import Index
from sessionlog.model import Failure, Json, Session
from sessionlog.search.query import EXACT, LITERAL, REGEX, WORDS, Query
from sessionlog.search.results import Results
from sessionlog.sessions import running
from sessionlog.text.cleaning import around, is_number
from sessionlog.text.wording import clock
from sessionlog.web import fields
from sessionlog.web.fields import WrongField, finder
from sessionlog.web.views import templates

routes = Blueprint("list", __name__)

_MODES = {"exact": EXACT, "grep": LITERAL, "regex": REGEX}


@routes.get("/")
def list_page() -> str:
    return templates.get_template("list.html").render(agents=AGENTS)


@routes.errorhandler(WrongField)
def _name_the_field(wrong: WrongField) -> Response:
    text = f"{wrong}\n".encode(errors="replace")
    return Response(text, 400, {"Wrong-Field": wrong.name}, mimetype="text/plain")


@routes.get("/sessions")
def sessions() -> Json | tuple[str, int]:
    """The first `count` rows, unless the page has them as they still are, at that `version`."""
    mode = _MODES.get(request.args.get("mode", ""), WORDS)
    query = Query(request.args.get("q", ""), mode=mode, filters=fields.chosen())
    if complaints := query.take_filters():
        raise WrongField("q", complaints[0])
    if not is_number(count := request.args.get("count", "100"), 6):
        abort(400, "`count` is not a whole number.")
    query.enough = int(count)
    version, is_whole = finder.catch_up()
    if mode not in (LITERAL, REGEX):  # Ages move on too, which is not worth another scan.
        version += f".{time.time() // 60:.0f}"
    if is_whole and version == request.args.get("version"):
        return "", 204
    try:
        page = finder.find(query, lambda index, found: _rows(index, query, found, int(count)))
    except Failure as failure:
        raise WrongField("q", str(failure)) from None
    return page | {"version": version if is_whole else "", "indexing": not is_whole}


def _rows(index: Index, query: Query, results: Results, count: int) -> Json:
    is_scan = query.mode in (LITERAL, REGEX)

    def marked(text: str) -> Markup:
        *hits, (rest, _) = around(text, results.marker.spans(text) if results.marker else [])
        return Markup().join([*(Markup("{}<mark>{}</mark>").format(*hit) for hit in hits), rest])

    def group(session: Session) -> str:
        if not query.text:
            return "Pinned" if session.pinned else _day(session.updated)
        return _day(session.updated) if is_scan else ""  # Else by rank.

    rows = [
        (session, results.matches(n), results.missing(n), urlencode(results.link_to_hit(n)))
        for n in results.numbers[:count]
        if (session := index.session(n))
    ]
    running.add_pids(index.library, [session for session, *_ in rows])
    return {
        "rows": templates.get_template("rows.html").render(
            rows=rows,
            marked=marked,
            group=group,
            query=query,
            is_scan=is_scan,
            results=results,
            has_any=bool(rows or index.ids()),
        ),
        "summary": templates.get_template("summary.html").render(
            results=results, problems=[*finder.problems, *index.library.problems]
        ),
        "more": count < len(results.numbers),
    }


def _day(moment: float) -> str:
    layout = "%A, %d %B %Y"
    today, yesterday = (clock(time.time() - ago, layout) for ago in (0, 86_400))
    day = clock(moment, layout)
    return {today: "Today", yesterday: "Yesterday"}.get(day, day.replace(", 0", ", "))

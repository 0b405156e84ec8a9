"""The pages and fragments of one session. A request names a session and an event, never a path."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, Response, abort, request

from sessionlog.agents.reading import raw_record, whole_text
from sessionlog.model import Json
from sessionlog.system import records
from sessionlog.text.cleaning import is_number
from sessionlog.transcript import changes
from sessionlog.transcript.transcript import MAIN
from sessionlog.web import finding, markup, open_transcripts
from sessionlog.web.views import LONGEST_SHOWN, View, templates

routes = Blueprint("session", __name__)

_SECONDS_A_POLL = 0.15
_LONGEST_QUERY = 2000


@contextmanager
def _view(id: str, whole: bool = False, event: int = -1) -> Iterator[View]:
    """The requested thread, read as far as the request needs."""
    transcript, name = open_transcripts.get(id).transcript, request.args.get("agent", MAIN)
    with transcript.lock:
        if whole or name not in transcript.threads or event >= len(transcript.threads[name]):
            transcript.advance()
        if name not in transcript.threads:
            abort(404, "This session has no such sub-agent.")
        if event >= len(transcript.threads[name]):
            abort(404, "This session has no such event.")
        yield View(transcript, transcript.threads[name])


def _number(text: str) -> int:
    if not is_number(text, 11):
        abort(400, "That is not a whole number.")
    return int(text)


def _render(template: str, view: View, **values: object) -> bytes:
    made = templates.get_template(template).render(
        view=view, session=view.transcript.session, **values
    )
    return made.encode(errors="replace")


@routes.get("/<id>")
def transcript_page(id: str) -> bytes:
    if id in ("favicon.ico", "robots.txt"):
        abort(404)
    with (transcript := open_transcripts.afresh(id)).lock:
        transcript.advance(pages=1)
    with _view(id) as view:
        return _render("transcript.html", view, state=view.state())


@routes.get("/<id>/changes")
def changes_page(id: str) -> bytes:
    open_transcripts.afresh(id)
    with _view(id, whole=True) as view:
        return _render_changes("changes_page.html", view)


@routes.get("/<id>/changed")
def changed(id: str) -> Json | tuple[str, int]:
    with _view(id, whole=True) as view:
        version = changes.version(view.transcript)
        if request.args.get("since") == version:
            return "", 204
        return {"version": version, "html": _render_changes("changes.html", view).decode()}


def _render_changes(template: str, view: View) -> bytes:
    transcript = view.transcript
    made = changes.Changes([View(transcript, thread) for thread in transcript.threads.values()])
    return _render(template, view, changes=made, version=changes.version(transcript))


@routes.get("/<id>/state")
def state(id: str) -> Json | tuple[str, int]:
    with (transcript := open_transcripts.get(id).transcript).lock:
        transcript.advance(_SECONDS_A_POLL)
    with _view(id) as view:
        if request.args.get("since") == f"{transcript.generation}.{transcript.version}":
            return "", 204
        return view.state() | {"header": _render("header.html", view).decode()}


@routes.get("/<id>/page/<page>")
def blocks(id: str, page: str) -> bytes:
    number = _number(page)
    with _view(id) as view:
        known = number < len(view.thread.page_versions)
    with _view(id, whole=not known) as view:
        if number >= len(view.thread.page_versions):
            abort(404, "This session has no such page.")
        return _render("page.html", view, page=number)


@routes.get("/<id>/event/<number>")
def details(id: str, number: str) -> bytes:
    with _view(id, event=_number(number)) as view:
        return _render("details.html", view, item=view.item(int(number), whole=True))


@routes.get("/<id>/event/<number>/place")
def place(id: str, number: str) -> Json:
    with _view(id, event=_number(number)) as view:
        shown = view.thread.shown_as(int(number))
        return {"page": view.thread.page_of(shown), "event": shown}


@routes.get("/<id>/event/<number>/text")
def text(id: str, number: str) -> Response:
    with _view(id, event=_number(number)) as view:
        whole = whole_text(view.thread.source, view.event(int(number)))
    return Response(whole.encode(errors="replace"), mimetype="text/plain")


@routes.get("/<id>/event/<number>/raw")
def raw(id: str, number: str) -> bytes:
    """The record of an event and, for a call, that of its result."""
    with _view(id, event=_number(number)) as view:
        item = view.item(int(number))
        places = dict.fromkeys((e.path, e.position) for e in (item.event, item.result) if e)
        found = [records.pretty(raw_record(view.thread.source, *place)) for place in places]
    shown = "\n".join(found)
    page = markup.code(shown[:LONGEST_SHOWN], "json")
    if len(shown) > LONGEST_SHOWN:
        page += f"\n… and {len(shown) - LONGEST_SHOWN:,} more characters"
    return page.encode(errors="replace")


@routes.get("/<id>/find")
def find(id: str) -> Json:
    """Every hit in the session and its sub-agents. Where there is none, what is nearest `at`."""
    text, at = request.args.get("q", ""), request.args.get("at", type=float)
    if len(text) > _LONGEST_QUERY:
        abort(400, f"Find takes at most {_LONGEST_QUERY:,} characters.")
    opened = open_transcripts.get(id)
    with _view(id, whole=True) as view:
        if not (opened.search and opened.search.text == text):
            opened.search = finding.Search(view.transcript, text)
        hits = opened.search.hits() if text else []
        return {
            "hits": hits[: finding.MOST_HITS],
            "more": len(hits) > finding.MOST_HITS,
            "nearest": finding.nearest_event(view.transcript, at) if at and not hits else None,
        }

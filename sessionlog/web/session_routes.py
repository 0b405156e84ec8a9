"""The pages and fragments of one session. A request names a session and an event, never a path."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from flask import Blueprint, Response, abort, request

from sessionlog.actions import launch, lookup, upkeep
from sessionlog.agents.reading import is_id, raw_record, whole_text
from sessionlog.index.analyse import fold
from sessionlog.model import Failure, Json, Session
from sessionlog.sessions.library import Library
from sessionlog.system import desktop, records
from sessionlog.text.cleaning import is_number
from sessionlog.transcript.transcript import MAIN, Transcript
from sessionlog.web import markup
from sessionlog.web.views import LONGEST_SHOWN, View, templates

routes = Blueprint("session", __name__)

_SECONDS_A_POLL = 0.15
_MOST_FINDS = 5000


def _session(library: Library, id: str) -> Session:
    try:
        return lookup.listed(library, id if is_id(id) else "")
    except Failure as failure:
        abort(404, str(failure))


@lru_cache(maxsize=4)
def _transcript(id: str) -> Transcript:
    library = upkeep.open_library()
    return Transcript(library, _session(library, id))


@contextmanager
def _view(id: str, whole: bool = False, event: int = -1) -> Iterator[View]:
    """The requested thread, read as far as the request needs."""
    transcript, name = _transcript(id), request.args.get("agent", MAIN)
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
    if _transcript(id).session.key in upkeep.open_library().forgotten:
        _transcript.cache_clear()
    with (transcript := _transcript(id)).lock:
        transcript.advance(pages=1)
    with _view(id) as view:
        return _render("transcript.html", view, state=view.state())


@routes.get("/<id>/state")
def state(id: str) -> Json | tuple[str, int]:
    with (transcript := _transcript(id)).lock:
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
        return {"page": view.thread.page_of(int(number))}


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
    cut = f"\n… and {len(shown) - LONGEST_SHOWN:,} more characters" * (len(shown) > LONGEST_SHOWN)
    return (markup.code(shown[:LONGEST_SHOWN], "json") + cut).encode(errors="replace")


@routes.get("/<id>/find")
def find(id: str) -> Json:
    """The events that hold some text, and which of them is nearest to the time `at`."""
    needle, at = fold(request.args.get("q", "")), request.args.get("at", type=float)
    if not needle:
        abort(400, "Give the text to find as q.")
    found: dict[int, float] = {}
    with _view(id, whole=True) as view:
        thread = view.thread
        call_of = {result: call for call, result in thread.results.items()}
        for number in range(len(thread)):
            event = thread.event(number)
            if needle in fold(whole_text(thread.source, event)) and len(found) < _MOST_FINDS:
                found[call_of.get(number, number)] = abs(event.time - at) if at else 0
        elsewhere = None if found or at is None else _first_in_subagent(view, needle)
    events = sorted(found)
    nearest = min(range(len(events)), key=lambda nth: found[events[nth]], default=0)
    return {"events": events, "nearest": nearest, "elsewhere": elsewhere}


def _first_in_subagent(view: View, needle: str) -> str | None:
    for thread in view.transcript.threads.values():
        texts = (whole_text(thread.source, thread.event(number)) for number in range(len(thread)))
        if thread is not view.thread and any(needle in fold(text) for text in texts):
            return thread.id
    return None


@routes.post("/<id>/resume")
def resume(id: str) -> Json:
    session = _session(upkeep.open_library(), id)
    if not session.resumable:
        raise Failure(f"{session.agent} cannot resume this session.")
    return {"opened": desktop.resume_in_terminal(session), "command": launch.shell_command(session)}

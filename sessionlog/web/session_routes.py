"""The pages and fragments of one session. A request names a session and an event, never a path."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache

from flask import Blueprint, Response, abort, request

from sessionlog.actions import choosing, launch, upkeep
from sessionlog.agents.ids import is_id
from sessionlog.agents.reading import raw_record, whole_text
from sessionlog.model import Failure, Json, Session
from sessionlog.sessions import commands
from sessionlog.sessions.library import Library
from sessionlog.system import desktop, folders, records
from sessionlog.text.cleaning import is_number
from sessionlog.transcript import finding
from sessionlog.transcript.transcript import MAIN, Transcript
from sessionlog.web import markup
from sessionlog.web.views import LONGEST_SHOWN, View, templates

routes = Blueprint("session", __name__)

_SECONDS_A_POLL = 0.15


def _session(library: Library, id: str) -> Session:
    try:
        return choosing.listed(library, id if is_id(id) else "")
    except Failure as failure:
        abort(404, str(failure))


@lru_cache(maxsize=4)
def _transcript(id: str) -> Transcript:
    library = upkeep.open_library()
    session = _session(library, id)
    return Transcript(library, session, lambda: choosing.listed(library, session.id))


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
    page = markup.code(shown[:LONGEST_SHOWN], "json")
    if len(shown) > LONGEST_SHOWN:
        page += f"\n… and {len(shown) - LONGEST_SHOWN:,} more characters"
    return page.encode(errors="replace")


@routes.get("/<id>/find")
def find(id: str) -> Json:
    """The events that hold some text, and which of them is nearest to the time `at`."""
    if not (text := request.args.get("q", "")):
        abort(400, "Give the text to find as q.")
    with _view(id, whole=True) as view:
        finds = finding.find(view.transcript, view.thread, text, request.args.get("at", type=float))
    return asdict(finds)


@routes.post("/<id>/resume")
def resume(id: str) -> Json:
    session = _session(upkeep.open_library(), id)
    launch.check(session)
    command = [*folders.own_command("sessionlog"), "resume", session.id]
    opened = desktop.run_in_terminal(command, session.cwd)
    return {"opened": opened, "command": commands.shell_command(session)}

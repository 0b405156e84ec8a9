"""What a page can have done with a session: resume, hand off, mark and export."""

import threading
import time

from flask import Blueprint, Response, abort, request

from sessionlog.actions import export, launch, marking, upkeep
from sessionlog.model import Json, Key
from sessionlog.sessions import accounts, commands
from sessionlog.system import desktop, folders
from sessionlog.web import exporting, open_transcripts

routes = Blueprint("actions", __name__)

_STARTING_SECONDS = 5  # Until then, the agent is not yet known to be running.
_FORMS = ("html", "md", "json")
_started: dict[tuple[Key, str], float] = {}
_starting = threading.Lock()


@routes.post("/<id>/resume")
def resume(id: str) -> Json:
    """A second request at once is taken for the same one."""
    library, into = upkeep.open_library(), request.form.get("in", "")
    session = open_transcripts.session(library, id)
    if into:
        into = accounts.name_of(accounts.named(library, into, session))
    else:
        launch.check(session)
    ours = commands.through_us(session, False, (), into=into)
    command = [*folders.own_command(ours[0]), *ours[1:]]
    with _starting:
        opened = time.monotonic() < _started.get((session.key, into), 0)
        if not opened and desktop.run_in_terminal(command, session.cwd):
            _started[session.key, into] = time.monotonic() + _STARTING_SECONDS
            opened = True
    by_hand = commands.as_line(ours) if into else commands.shell_command(session)
    return {"opened": opened, "command": by_hand}


@routes.get("/<id>/others")
def others(id: str) -> list[str]:
    """The agents and accounts that it can be handed to."""
    library = upkeep.open_library()
    found = accounts.others_for(library, open_transcripts.session(library, id))
    return list(map(accounts.name_of, found))


@routes.post("/<id>/<any(pin, unpin, hide, unhide, name):change>")
def mark(id: str, change: str) -> tuple[str, int]:
    library = upkeep.open_library()
    session = open_transcripts.session(library, id)
    if change == "name":
        marking.name(library, session, request.form.get("name", ""))
    elif change == "hide":
        marking.hide(library, [session])
    elif change == "unhide":
        marking.unhide(library, [session])
    else:
        marking.pin(library, [session], change == "pin")
    return "", 204


@routes.get("/<id>/export")
def download(id: str) -> Response:
    if (form := request.args.get("format", "html")) not in _FORMS:
        abort(400, f"The format is one of {', '.join(_FORMS)}.")
    library = upkeep.open_library()
    session = open_transcripts.session(library, id)
    content = export.encoded(exporting.rendered(library, session, form))
    attachment = f'attachment; filename="{session.agent}-{session.id}.{form}"'
    return Response(
        content, mimetype="application/octet-stream", headers={"Content-Disposition": attachment}
    )

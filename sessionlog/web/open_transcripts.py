"""The transcripts that pages are showing, kept so that each poll reads only what is new."""

import threading
import time

from flask import abort

from sessionlog.actions import choosing, upkeep
from sessionlog.agents.ids import is_id
from sessionlog.model import Failure, Session
from sessionlog.sessions.library import Library
from sessionlog.transcript.transcript import Transcript
from sessionlog.web.finding import Search

_KEPT_SECONDS = 150  # Browsers slow a hidden page's timers to one a minute.


class Opened:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.search: Search | None = None  # The latest.
        self.used = time.monotonic()


_opened: dict[str, Opened] = {}
_lock = threading.Lock()


def session(library: Library, id: str) -> Session:
    try:
        return choosing.listed(library, id if is_id(id) else "")
    except Failure as failure:
        abort(404, str(failure))


def get(id: str) -> Opened:
    with _lock:
        for key, opened in list(_opened.items()):
            if opened.used < time.monotonic() - _KEPT_SECONDS:
                del _opened[key]
        if id not in _opened:
            library = upkeep.open_library()
            found = session(library, id)
            _opened[id] = Opened(Transcript(library, found, lambda: session(library, found.id)))
        _opened[id].used = time.monotonic()
        return _opened[id]


def afresh(id: str) -> Transcript:
    """For a page that is loaded: it may have been named, moved or forgotten meanwhile."""
    library, transcript = upkeep.open_library(), get(id).transcript
    if transcript.session.key in library.forgotten:
        with _lock:
            _opened.pop(id, None)
        return get(id).transcript
    with transcript.lock:
        transcript.use(library)
    return transcript

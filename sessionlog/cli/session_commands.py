"""The `sessionlog` commands that show or act on sessions."""

from __future__ import annotations

import os
import sys

from sessionlog.actions import lookup, upkeep
from sessionlog.cli import output
from sessionlog.model import Failure
from sessionlog.sessions.library import Library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    from sessionlog.model import Session


def _session(options: Namespace) -> tuple[Library, Session]:
    library = upkeep.open_library()
    try:
        return library, lookup.listed(library, options.id)
    finally:
        output.report(library)


def resume(options: Namespace) -> int:
    return output.start(*_session(options), options.fork, options.extra)


def preview(options: Namespace) -> int:
    from sessionlog.index.index import Index
    from sessionlog.search.ranked import hits_in
    from sessionlog.terminal import preview
    from sessionlog.terminal.style import Style, columns

    library, session = _session(options)
    index, style = Index(library), Style()
    (session,) = index.complete([session])
    library.add_pids([session])
    number = index.number_of(session)
    results = hits_in(index, number, options.query, options.regex) if options.query else None
    output.print_lines(preview.heading(session, style, columns()))
    output.print_lines(preview.body(index, number, results, style, columns()))
    return 0


def inspect(options: Namespace) -> int:
    from sessionlog.terminal import fzf, inspector

    session = _session(options)[1]
    try:
        if sys.stdout.isatty():
            inspector.inspect(session)
            return 0
    except fzf.Unavailable:
        pass
    inspector.print_rows(session)
    return 0


def view(options: Namespace) -> int:
    return output.view(_session(options)[1], options.port, options.no_browser)


def export(options: Namespace) -> int:
    from sessionlog.system import atomic
    from sessionlog.web import export

    library, session = _session(options)
    target = options.output if options.output != "-" else None
    suffix = os.path.splitext(target or "")[1].lower().removeprefix(".")
    form = options.format or (suffix if suffix in export.FORMATS else "html")
    pieces = export.export(library, session, form, redact=not options.no_redact)
    chunks = (piece.encode(errors="replace") for piece in pieces)
    if not target:
        sys.stdout.buffer.writelines(chunks)
    elif os.path.exists(target) and not os.path.isfile(target):
        with open(target, "wb") as stream:
            stream.writelines(chunks)
    elif os.path.exists(target) and os.path.samefile(target, session.path):
        raise Failure(f"{target} is the session's own file. Choose another name.")
    else:
        os.stat(os.path.dirname(os.path.realpath(target)))
        atomic.write(os.path.realpath(target), chunks)
    return 0


def serve(options: Namespace) -> int:
    from sessionlog.web.opening import Viewer

    viewer = Viewer(options.port, options.no_browser)
    print(viewer.address(), flush=True)
    viewer.wait()
    return 0


def app(options: Namespace) -> int:
    from sessionlog.web.opening import Viewer

    viewer = Viewer(options.port, options.no_browser)
    print(viewer.address(), flush=True)
    viewer.wait(until_closed=viewer.show_app())
    return 0

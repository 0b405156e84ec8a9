"""`sessionlog resume`: continuing a session by its id."""

from __future__ import annotations

from sessionlog.actions import launch
from sessionlog.cli import output, starting, syntax
from sessionlog.cli.options import Options

EXAMPLE = "5b1f -- --model opus"
OPTIONS = (syntax.ID, syntax.FORK)


def run(options: Options) -> int:
    library, session = output.session_named(options.id)
    return starting.start(library, launch.Request(session, options.fork, options.extra))

"""`sessionlog unpin`: undoing `pin`."""

from sessionlog.actions import marking
from sessionlog.cli import naming, output, syntax
from sessionlog.cli.options import Options

EXAMPLE = "5b1f 01a2d679"
OPTIONS = (syntax.IDS,)


def run(options: Options) -> int:
    library, sessions = naming.sessions("unpin", options.ids)
    marking.pin(library, sessions, pinned=False)
    output.tell_done(library, "Unpinned", sessions)
    return 0

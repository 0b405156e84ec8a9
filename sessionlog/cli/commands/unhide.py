"""`sessionlog unhide`: undoing `hide`."""

from sessionlog.actions import marking
from sessionlog.cli import naming, output, syntax
from sessionlog.cli.options import Options

EXAMPLE = "5b1f 01a2d679"
OPTIONS = (syntax.IDS,)


def run(options: Options) -> int:
    library, sessions = naming.sessions("unhide", options.ids)
    marking.unhide(library, sessions)
    output.tell_done(library, "Brought back", sessions)
    return 0

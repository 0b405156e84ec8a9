"""`sessionlog hide`: taking sessions out of the lists until their next prompt."""

from sessionlog.actions import marking
from sessionlog.cli import naming, output, syntax
from sessionlog.cli.options import Options

EXAMPLE = "5b1f 01a2d679"
OPTIONS = (syntax.IDS,)


def run(options: Options) -> int:
    library, sessions = naming.sessions("hide", options.ids)
    marking.hide(library, sessions)
    output.tell_done(library, "Hid", sessions)
    return 0

"""`sessionlog export`: a session as one file."""

import os
import sys

from sessionlog.actions import export
from sessionlog.cli import naming, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.web import exporting

EXAMPLE = "5b1f -o session.html"
OPTIONS = (
    syntax.ID,
    Option(
        "--format",
        choices=("html", "md", "json", "brief"),
        convert=str.lower,
        help="default: by -o, else html",
    ),
    syntax.OUTPUT,
    Option("--no-redact", help="leave what looks like a credential unmasked"),
)


def run(options: Options) -> int:
    library, session = naming.session(options.id)
    suffix = os.path.splitext(options.output)[1].lower().removeprefix(".")
    pieces = exporting.rendered(library, session, options.format or suffix, not options.no_redact)
    if options.output in ("-", ""):
        sys.stdout.buffer.writelines(export.encoded(pieces))
    else:
        export.save(session, pieces, options.output)
    return 0

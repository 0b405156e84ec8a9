"""`sessionlog inspect`: a session's records as the agent stored them."""

import sys
from contextlib import suppress

from sessionlog.cli import naming, syntax
from sessionlog.cli.options import Options
from sessionlog.terminal import fzf, inspector

EXAMPLE = "5b1f"
OPTIONS = (syntax.ID,)


def run(options: Options) -> int:
    _, session = naming.session(options.id)
    if sys.stdout.isatty():
        with suppress(fzf.Unavailable):
            inspector.inspect(session)
            return 0
    inspector.print_rows(session)
    return 0

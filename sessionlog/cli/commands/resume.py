"""`sessionlog resume`: continuing a session by its id."""

from sessionlog.cli import naming, starting, syntax
from sessionlog.cli.options import Options

EXAMPLE = "5b1f -- --model opus"
OPTIONS = (syntax.ID, syntax.FORK, syntax.PLAIN, syntax.INTO)


def run(options: Options) -> int:
    library, session = naming.session(options.id)
    return starting.start(library, starting.request(session, options))

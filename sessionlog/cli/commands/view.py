"""`sessionlog view`: one session in the browser."""

from sessionlog.cli import naming, starting, syntax
from sessionlog.cli.options import Options

EXAMPLE = "5b1f"
OPTIONS = (syntax.ID, *syntax.BROWSER)


def run(options: Options) -> int:
    _, session = naming.session(options.id)
    return starting.view(session, options.port, options.no_browser)

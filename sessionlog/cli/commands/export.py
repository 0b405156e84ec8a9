"""`sessionlog export`: a session as one file."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator

from sessionlog.actions import export
from sessionlog.cli import output, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.transcript import conversation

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
    library, session = output.session_named(options.id)
    suffix = os.path.splitext(options.output)[1].lower().removeprefix(".")
    form, masked = options.format or suffix, not options.no_redact
    if form == "brief":
        pieces = export.brief(library, session, masked)
    else:
        pieces = _renderer(form)(export.read(library, session, masked))
    if options.output in ("-", ""):
        sys.stdout.buffer.writelines(export.encoded(pieces))
    else:
        export.save(session, pieces, options.output)
    return 0


def _renderer(form: str) -> Callable[[list[conversation.Conversation]], Iterator[str]]:
    """Each loads only its own libraries."""
    if form == "json":
        from sessionlog.transcript import as_json

        return as_json.render
    if form == "md":
        from sessionlog.transcript import as_markdown

        return as_markdown.render
    from sessionlog.web import as_html

    return as_html.render

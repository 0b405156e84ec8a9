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
    Option("-o", "--output", metavar="FILE", default="-", help="default: standard output"),
    Option("--no-redact", help="leave what looks like a credential unmasked"),
)


def run(options: Options) -> int:
    library, session = output.session_named(options.id)
    suffix = os.path.splitext(options.output)[1].lower().removeprefix(".")
    render = _renderer(options.format or suffix)
    whole = export.read(library, session, masked=not options.no_redact)
    if options.output in ("-", ""):
        sys.stdout.buffer.writelines(export.encoded(render(whole)))
    else:
        export.save(session, render(whole), options.output)
    return 0


def _renderer(form: str) -> Callable[[list[conversation.Conversation]], Iterator[str]]:
    """Each loads only its own libraries."""
    if form == "json":
        from sessionlog.transcript import as_json

        return as_json.render
    if form == "brief":
        from sessionlog.transcript import as_brief

        return as_brief.render
    if form == "md":
        from sessionlog.transcript import as_markdown

        return as_markdown.render
    from sessionlog.web import as_html

    return as_html.render

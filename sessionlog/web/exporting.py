"""A session in each form that it can be exported in. Each loads only its own libraries."""

from collections.abc import Iterator

from sessionlog.actions import export
from sessionlog.model import Session
from sessionlog.sessions.library import Library


def rendered(library: Library, session: Session, form: str, masked: bool = True) -> Iterator[str]:
    """As HTML, unless `form` is another."""
    if form == "brief":
        return export.brief(library, session, masked)
    conversations = export.read(library, session, masked)
    if form == "json":
        from sessionlog.transcript import as_json

        return as_json.render(conversations)
    if form == "md":
        from sessionlog.transcript import as_markdown

        return as_markdown.render(conversations)
    from sessionlog.web import as_html

    return as_html.render(conversations)

"""The preview of a session: its facts, its last messages, and any hits."""

from __future__ import annotations

from sessionlog.system import folders
from sessionlog.terminal import rows
from sessionlog.terminal import style as colours
from sessionlog.text.cleaning import one_line, printable
from sessionlog.text.columns import fit
from sessionlog.text.wording import clock, compact, counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.index.index import Index, Message
    from sessionlog.model import Session
    from sessionlog.search.results import Results
    from sessionlog.search.terms import Marker
    from sessionlog.terminal.style import Style

_MESSAGES = 30
_MOST_LINES, _MOST_CHARACTERS = 14, 1400  # Of one message.


def heading(session: Session, style: Style, columns: int | None) -> list[str]:
    """Always four lines, which the picker holds still above the messages."""
    state = session.state
    identity = (
        style(session.agent, colours.MAGENTA),
        session.id,
        style(f"running as {session.pid}", colours.GREEN) if session.pid else "",
        style(state, colours.RED) if state != "ready" else "",
        f"{counted(session.oversized, 'huge record')} passed over" if session.oversized else "",
    )
    started, ended = clock(session.started), clock(session.updated)
    place = (
        style(one_line(folders.tilde(session.cwd or "unknown folder")), colours.CYAN),
        style(session.branch or "", colours.YELLOW),
        f"{started} → {ended.removeprefix(started[:11])}",
    )
    usage = session.usage
    kinds = usage.by_kind().items() if usage else ()
    amounts = (
        f"{compact(session.size)}B" if session.size else "",
        ", ".join(f"{kind.replace('_', ' ')} {compact(count)}" for kind, count in kinds),
        "" if session.cost is None else f"${session.cost:,.2f}",
    )
    facts = [" · ".join(filter(None, parts)) for parts in (identity, place, amounts)]
    title = fit(session.title, columns).rstrip() if columns else session.title
    return [style(title, colours.BOLD), *facts]


def body(
    index: Index, number: int, results: Results | None, style: Style, columns: int | None
) -> Iterator[str]:
    """Hits come first, so that the preview opens on them wherever they are in the session."""
    marker = results.marker if results is not None else None
    if results is not None and (missing := results.missing(number)):
        yield style(rows.without(missing), colours.RED)
    if results is not None and (matches := results.matches(number)):
        yield style("── Matches ──", colours.DIM)
        for match in matches:
            yield from _message(match, marker, style, columns)
    yield style("── Latest messages ──", colours.DIM)
    for message in index.last_messages(number, _MESSAGES):
        yield from _message(message, marker, style, columns)


def _message(
    message: Message, marker: Marker | None, style: Style, columns: int | None
) -> Iterator[str]:
    colour = colours.ROLE_COLOURS.get(message.role, colours.YELLOW)
    yield f"{style(message.role, f'1;{colour}')} {style(clock(message.time), colours.DIM)}"
    text = printable(message.text[:_MOST_CHARACTERS])
    lines = [line.expandtabs(4) for line in text.split("\n") if line.strip()]
    cut = len(lines) > _MOST_LINES or len(message.text) > _MOST_CHARACTERS
    shown = [part for line in lines[:_MOST_LINES] for part in _wrapped(line, columns)]
    indented = "  " + style.marked("\n".join(shown), marker).replace("\n", "\n  ")
    yield f"{indented} …" if cut else indented


def _wrapped(line: str, columns: int | None) -> Iterator[str]:
    """At spaces, where the terminal would break within words. `textwrap` is ten times slower."""
    room = max(20, columns - 4) if columns else len(line)
    while len(line) > room and (space := line.rfind(" ", room // 2, room + 1)) > 0:
        yield line[:space]
        line = line[space + 1 :]
    yield line

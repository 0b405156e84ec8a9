"""Sessions as aligned rows, and search results as printed."""

from __future__ import annotations

import os
from itertools import pairwise

from sessionlog.agents.ids import starts_with_time
from sessionlog.sessions import commands, describing
from sessionlog.terminal import style as colours
from sessionlog.text.cleaning import one_line
from sessionlog.text.columns import fit, width
from sessionlog.text.wording import age, clock, compact, counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.index.index import Message
    from sessionlog.model import Session
    from sessionlog.search.results import Results
    from sessionlog.search.terms import Marker
    from sessionlog.terminal.style import Style

SHORT_ID, _LONGER_ID = 8, 13
_MARKS = {"folder-missing": "[no folder] ", "archived": "[archived] ", "read-only": "[read-only] "}
# The narrowest terminal that has room for each column. The title and project always stay.
_ROOM_FOR_ID, _ROOM_FOR_TOKENS, _ROOM_FOR_BRANCH, _ROOM_FOR_LONGER_ID = 70, 76, 100, 115


def short_ids(sessions: Sequence[Session]) -> list[str]:
    """Long enough to tell these apart."""
    ids = sorted(session.id for session in sessions)
    shared = (len(os.path.commonprefix(pair)) for pair in pairwise(ids))  # noqa: RUF071
    length = max(
        _LONGER_ID if any(map(starts_with_time, ids)) else SHORT_ID, max(shared, default=0) + 1
    )
    return [session.id[:length].ljust(length) for session in sessions]


def _marks(session: Session, style: Style) -> tuple[str, int]:
    """What stands before the title, and its width."""
    running = f"● {session.pid} " if session.pid else ""
    state = _MARKS.get(session.state, "")
    if session.moved_from and not commands.in_another_folder(session, session.cwd or ""):
        state = "[cannot move] "
    headless = "[headless] " if session.headless else ""
    shown = style(running, colours.GREEN) + style(state, colours.RED) + style(headless, colours.DIM)
    return shown, len(running + state + headless)


def _title(session: Session, style: Style, room: int | None) -> str:
    marks, used = _marks(session, style)
    title = session.title
    return marks + (title if room is None else fit(title, max(12, room - used)).rstrip())


def without(missing: Sequence[str]) -> str:
    return one_line(f"without {', '.join(missing)}") if missing else ""


def row(
    session: Session, style: Style, columns: int | None, id: str = "", missing: Sequence[str] = ()
) -> str:
    room = columns or 200
    cells = [
        (age(session.updated).rjust(4), colours.DIM),
        (session.agent.ljust(8), colours.MAGENTA),
    ]
    if room >= _ROOM_FOR_ID:
        length = _LONGER_ID if room >= _ROOM_FOR_LONGER_ID else SHORT_ID
        cells.append((id or session.id[:length].ljust(length), colours.DIM))
    if room >= _ROOM_FOR_TOKENS:
        tokens = compact(sum(session.tokens)) if session.tokens else ""
        cells.append((tokens.rjust(4), colours.DIM))
    cells.append((fit(describing.project(session.cwd), 14 if room < 110 else 20), colours.CYAN))
    if room >= _ROOM_FOR_BRANCH:
        cells.append((fit(session.branch or "", 14 if room < 140 else 22), colours.YELLOW))
    if missing:
        cells.append((f"[{fit(without(missing), room // 5).rstrip()}]", colours.RED))
    used = sum(width(text) + 1 for text, _ in cells)
    title = _title(session, style, columns and columns - used)
    return " ".join([*(style(text, colour) for text, colour in cells), title])


def table(sessions: Sequence[Session], style: Style, columns: int | None) -> Iterator[str]:
    for session, id in zip(sessions, short_ids(sessions), strict=True):
        yield row(session, style, columns, id)


def numbered(sessions: Sequence[Session], style: Style, columns: int | None) -> Iterator[str]:
    """The rows of `resume -l`."""
    digits = len(str(len(sessions)))
    agents = max(len(session.agent) for session in sessions)
    titles = [_title(session, style, None) for session in sessions]
    widths = [_marks(session, style)[1] + width(session.title) for session in sessions]
    ids = short_ids(sessions)
    room = max(20, min(max(widths), (columns or 110) - digits - agents - len(ids[0]) - 12))
    for nth, (session, id) in enumerate(zip(sessions, ids, strict=True)):
        title, used = titles[nth], widths[nth]
        if used > room:
            title = _title(session, style, room)
            used = width(_title(session, colours.Style(False), room))
        yield "  ".join((
            style(str(nth + 1).rjust(digits), colours.BOLD),
            style(session.agent.ljust(agents), colours.MAGENTA),
            style(id, colours.DIM),
            title + " " * (room - used),
            style(age(session.updated).rjust(4), colours.DIM),
        ))  # fmt: skip


def summary(results: Results) -> str:
    count, is_exact = results.count()
    matches = counted(count, "match", "matches")
    at_least = "" if is_exact else "At least "
    return f"{at_least}{matches} in {counted(len(results.numbers), 'session')}"


def found(
    session: Session,
    id: str,
    matches: Sequence[Message],
    missing: Sequence[str],
    marker: Marker | None,
    style: Style,
    columns: int | None,
) -> Iterator[str]:
    """One search result."""
    marks, used = _marks(session, style)
    title = fit(session.title, columns - used).rstrip() if columns else session.title
    marked = style.marked(title, marker).replace("\x1b[0m", f"\x1b[0;{colours.BOLD}m")
    yield marks + style(marked, colours.BOLD)
    details = (
        style(session.agent, colours.MAGENTA),
        style(describing.project(session.cwd), colours.CYAN),
        age(session.updated),
        counted(session.messages, "message"),
        style(session.branch or "", colours.YELLOW),
        style(id.rstrip(), colours.DIM),
        style(without(missing), colours.RED),
    )
    yield "  " + " · ".join(filter(None, details))
    for match in matches:
        yield "  " + hit_line(match, marker, style, columns and columns - 2)


def hit_line(match: Message, marker: Marker | None, style: Style, columns: int | None) -> str:
    role, moment, text = match.role.ljust(9), clock(match.time).ljust(16), match.text
    if columns:
        room = max(20, columns - len(role) - len(moment) - 2)
        first = next(iter(marker.spans(text)), (0, 0)) if marker else (0, 0)
        if width(text[: first[1]]) >= room:  # Keep the hit in sight.
            text = "…" + text[max(0, first[0] - room // 6) :]
        text = fit(text, room).rstrip()
    speaker = style(role, colours.ROLE_COLOURS.get(match.role, colours.YELLOW))
    return f"{speaker} {style(moment, colours.DIM)} {style.marked(text, marker)}"

"""Sessions as aligned rows, and search results as printed."""

import os
from itertools import pairwise

from sessionlog.agents import ids
from sessionlog.sessions import describing
from sessionlog.system import folders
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

SHORT_ID = 8
# For each state: what a printed row says, and its colour.
MARKS = {
    "pinned": ("[pinned]", colours.YELLOW),
    "running": ("●", colours.GREEN),
    "interrupted": ("[interrupted]", colours.RED),
    "archived": ("[archived]", colours.BLUE),
    "fork": ("[fork]", colours.DIM),
    "folder-missing": ("[no folder]", colours.RED),
    "stuck": ("[cannot move]", colours.RED),
    "read-only": ("[read-only]", colours.RED),
    "headless": ("[headless]", colours.DIM),
    "hidden": ("[hidden]", colours.DIM),
}
_LEAST_FOR_TITLE = 28  # Columns that the facts beside it leave for a title.
_BRANCH_WIDTH = 18
_SIGNS = 2  # For which every row has room, so that titles line up.


def short_ids(sessions: Sequence[Session]) -> list[str]:
    """Long enough to tell these apart."""
    whole = [ids.without_common_start(session.id) for session in sessions]
    shared = (len(os.path.commonprefix(pair)) + 1 for pair in pairwise(sorted(whole)))  # noqa: RUF071
    length = max([*shared, *map(ids.telling_length, whole)], default=0)
    return [id[:length].ljust(length) for id in whole]


def sign(state: str, style: Style) -> str:
    return style(describing.SIGNS[state][0], MARKS[state][1])


def _marks(session: Session, style: Style) -> tuple[str, int]:
    """What stands before the title where there is no help screen, and its width."""
    shown, used = "", 0
    for state in describing.states(session):
        words, colour = MARKS[state]
        if state == "running":
            words = f"{words} {session.pid}"
        shown, used = f"{shown}{style(words, colour)} ", used + len(words) + 1
    return shown, used


def _title(session: Session, style: Style, room: int | None) -> str:
    marks, used = _marks(session, style)
    title = session.title
    return marks + (title if room is None else fit(title, max(12, room - used)).rstrip())


def without(missing: Sequence[str]) -> str:
    return one_line(f"without {', '.join(missing)}") if missing else ""


def _lead(session: Session, style: Style, room: int) -> tuple[str, int]:
    """Age, agent and project, and their width."""
    project_width = 12 if room < 100 else 16
    cells = (
        style(age(session.updated).rjust(4), colours.DIM),
        style(session.agent.ljust(8), colours.MAGENTA),
        style(fit(describing.project(session.cwd), project_width), colours.CYAN),
    )
    return " ".join(cells) + " ", project_width + 15


def _facts(session: Session, style: Style, room: int, used: int, with_id: bool) -> str:
    """Columns at the right end of a `room` of which the title has `used` some.

    They keep their places from row to row, and a long title covers the least telling first.
    """
    cells = [
        (fit(session.branch or "", _BRANCH_WIDTH), colours.YELLOW),
        (counted(session.prompts, "prompt").rjust(11), colours.DIM),
        (
            (f"{compact(sum(session.tokens))} tokens" if session.tokens else "").rjust(11),
            colours.DIM,
        ),
    ]
    if with_id:
        cells.append((short_ids([session])[0].rstrip().ljust(SHORT_ID), colours.DIM))
    shown, left = "", room
    for text, colour in cells:
        if left - width(text) - 2 < max(used, _LEAST_FOR_TITLE):
            break
        shown, left = f"  {style(text, colour)}{shown}", left - width(text) - 2
    return " " * (left - used) + shown if shown else ""


def row(session: Session, style: Style, columns: int | None, id: str = "") -> str:
    """A printed one. It has the id, which is what other commands take."""
    lead, used = _lead(session, style, columns or 200)
    lead += f"{style(id, colours.DIM)} " if id else ""
    if columns is None:
        return f"{lead}{_title(session, style, None)}  {session.branch or ''}".rstrip()
    room = columns - used - (len(id) + 1 if id else 0)
    plain = _title(session, colours.Style(False), room)
    return lead + _title(session, style, room) + _facts(session, style, room, width(plain), False)


def picker_row(
    session: Session, style: Style, columns: int, missing: Sequence[str], last_prompt: str
) -> str:
    lead, used = _lead(session, style, columns)
    states = describing.states(session)
    signs = "".join([sign(state, style) for state in states])
    slots = max(_SIGNS, len(states))
    lead += f"{' ' * (slots - len(states))}{signs} "
    room = max(12, columns - used - slots - 1)
    lacks = f" [{fit(without(missing), room // 3).rstrip()}]" if missing else ""
    left = room - width(lacks)
    if width(session.title + last_prompt) + 3 > left:
        last_prompt = _where_it_differs(last_prompt, session.title)
    title = fit(
        session.title, max(left // 2, left - width(last_prompt) - 3) if last_prompt else left
    ).rstrip()
    later = fit(f" › {last_prompt}", left - width(title)).rstrip() if last_prompt else ""
    text = title + style(later, colours.DIM) + style(lacks, colours.RED)
    return lead + text + _facts(session, style, room, width(title + later + lacks), True)


def _where_it_differs(text: str, title: str) -> str:
    shared = os.path.commonprefix([text, title]).rfind(" ")  # noqa: RUF071
    return f"…{text[shared + 1 :]}" if shared > 0 else text


def table(sessions: Sequence[Session], style: Style, columns: int | None) -> Iterator[str]:
    for session, id in zip(sessions, short_ids(sessions), strict=True):
        yield row(session, style, columns, id)


def numbered(
    own: Sequence[Session], apart: Sequence[Session], style: Style, columns: int | None
) -> Iterator[str]:
    """The rows of `resume -l`. Those `apart` come under the name of their folder."""
    sessions = [*own, *apart]
    digits = len(str(len(sessions)))
    agents = max(len(session.agent) for session in sessions)
    marked = [(*_marks(session, style), session.title) for session in sessions]
    titles = [marks + title for marks, _, title in marked]
    widths = [used + width(title) for _, used, title in marked]
    short = short_ids(sessions)
    room = max(20, min(max(widths), (columns or 110) - digits - agents - len(short[0]) - 12))
    for nth, (session, id) in enumerate(zip(sessions, short, strict=True)):
        if nth == len(own) or (nth > len(own) and session.cwd != sessions[nth - 1].cwd):
            heading = one_line(f"In {folders.tilde(session.cwd or '')}:")
            yield ("\n" if nth else "") + style(heading, colours.CYAN)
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
    number: int,
    matches: Sequence[Message],
    results: Results,
    style: Style,
    columns: int | None,
) -> Iterator[str]:
    """One search result."""
    marker = results.marker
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
        style(without(results.missing(number)), colours.RED),
    )
    yield "  " + " · ".join(filter(None, details))
    if evidence := results.evidence.get(number):
        yield f"  {style(evidence, colours.GREEN)}"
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

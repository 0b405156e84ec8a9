"""The preview of a session: its facts, its last messages, and any hits."""

from sessionlog.system import folders
from sessionlog.terminal import prose, rows
from sessionlog.terminal import style as colours
from sessionlog.text.cleaning import one_line, printable
from sessionlog.text.columns import fit, width
from sessionlog.text.wording import clock, compact, counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sessionlog.index.index import Index, Message
    from sessionlog.model import Session
    from sessionlog.search.results import Results
    from sessionlog.search.terms import Marker
    from sessionlog.terminal.style import Style

_MESSAGES, _MOST_FILES = 30, 8
_MOST_LINES, _MOST_CHARACTERS = 14, 1400  # Of one message.


def heading(session: Session, style: Style, columns: int | None) -> list[str]:
    """Always four lines, which the picker holds still above the messages."""
    state, huge = session.state, session.oversized
    identity = (
        (session.agent, colours.MAGENTA),
        (session.id, ""),
        (f"running as {session.pid}" if session.pid else "", colours.GREEN),
        ("interrupted" if session.interrupted else "", colours.RED),
        (state if state != "ready" else "", colours.RED),
        (f"{counted(huge, 'huge record')} passed over" if huge else "", ""),
    )
    place = (
        (one_line(folders.tilde(session.cwd or "unknown folder")), colours.CYAN),
        (session.branch or "", colours.YELLOW),
    )
    started, ended, usage = clock(session.started), clock(session.updated), session.usage
    kinds = usage.by_kind().items() if usage else ()
    amounts = (
        f"{started} → {ended.removeprefix(started[:11])}",
        counted(session.prompts, "prompt"),
        f"{compact(session.size)}B" if session.size else "",
        "" if session.cost is None else f"${session.cost:,.2f}",
        ", ".join(f"{kind.replace('_', ' ')} {compact(count)}" for kind, count in kinds),
    )
    lines = [(session.title, colours.BOLD)], identity, place, [(text, "") for text in amounts]
    return [_line(parts, style, columns) for parts in lines]


def _line(parts: Iterable[tuple[str, str]], style: Style, columns: int | None) -> str:
    """Of texts and their colours. One that wrapped would push the last message out of sight."""
    shown, used = [], 0
    for text, colour in parts:
        if text and (columns is None or used < columns - 1):
            fitting = text if columns is None else fit(text, columns - used).rstrip()
            shown.append(style(fitting, colour) if colour else fitting)
            used += width(fitting) + len(" · ")
    return " · ".join(shown)


def body(
    index: Index, number: int, results: Results | None, style: Style, columns: int | None
) -> Iterator[str]:
    """Hits come first, so that the preview opens on them wherever they are in the session."""
    marker = results.marker if results is not None else None
    if results is not None and (missing := results.missing(number)):
        yield style(rows.without(missing), colours.RED)
    if results is not None and (evidence := results.evidence.get(number)):
        yield style(evidence, colours.GREEN)
    if results is not None and (matches := results.matches(number)):
        yield style("── Matches ──", colours.DIM)
        for match in matches:
            yield from _message(match, marker, style, columns)
    yield style("── Latest messages ──", colours.DIM)
    for message in index.last_messages(number, _MESSAGES):
        yield from _message(message, marker, style, columns)
    yield from _changed_files(index, number, style, columns)


def _changed_files(index: Index, number: int, style: Style, columns: int | None) -> Iterator[str]:
    files, session = index.changed_files(number), index.session(number)
    if not (files and session):
        return
    yield style(f"── {counted(len(files), 'file')} changed ──", colours.DIM)
    top = f"{session.moved_from or session.cwd}/"
    names = [one_line(folders.tilde(file.removeprefix(top))) for file in files[:_MOST_FILES]]
    if len(files) > _MOST_FILES:
        names.append(f"and {len(files) - _MOST_FILES} more")
    yield from (f"  {line}" for line in _wrapped(", ".join(names), columns))


def _message(
    message: Message, marker: Marker | None, style: Style, columns: int | None
) -> Iterator[str]:
    colour = colours.ROLE_COLOURS.get(message.role, colours.YELLOW)
    yield f"{style(message.role, f'1;{colour}')} {style(clock(message.time), colours.DIM)}"
    text = printable(message.text[:_MOST_CHARACTERS])
    lines = [line.expandtabs(4) for line in text.split("\n") if line.strip()]
    if message.role == "assistant":
        lines = list(prose.rendered(lines))
    cut = len(lines) > _MOST_LINES or len(message.text) > _MOST_CHARACTERS
    shown = [part for line in lines[:_MOST_LINES] for part in _wrapped(line, columns)]
    indented = "  " + prose.painted(style.marked("\n".join(shown), marker), style).replace(
        "\n", "\n  "
    )
    yield f"{indented} …" if cut else indented


def _wrapped(line: str, columns: int | None) -> Iterator[str]:
    """At spaces, where the terminal would break within words. `textwrap` is ten times slower."""
    room = max(20, columns - 4) if columns else len(line)
    while len(line) > room and (space := line.rfind(" ", room // 2, room + 1)) > 0:
        yield line[:space]
        line = line[space + 1 :]
    yield line

"""The raw inspector: a session's records as the agent stored them."""

import sys
from shlex import join

from sessionlog.agents import AGENTS
from sessionlog.agents.reading import raw_record
from sessionlog.model import Session
from sessionlog.system import folders, records
from sessionlog.terminal import style as colours
from sessionlog.terminal.fzf import Fzf
from sessionlog.text.cleaning import one_line, printable
from sessionlog.text.columns import fit
from sessionlog.text.wording import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from sessionlog.terminal.style import Style

_KEYS = "↑↓ previous and next  ^B ^D scroll  esc back"
_SHOWN_CHARACTERS = 200_000
_COLOURED_CHARACTERS = 30_000
_ROWS_AT_ONCE = 200


def as_command(session: Session) -> str:
    """A shell command that inspects the session with this very installation."""
    return "exec " + join([*folders.own_command("sessionlog"), "inspect", session.id])


def rows(session: Session, query: str, style: Style) -> Iterator[tuple[int, str]]:
    """The position and the row of each record that holds all of the query's words."""
    agent = AGENTS[session.agent]
    parser_class = agent.parser()
    parser = parser_class(Session(), {}, True)
    words = query.lower().split()
    decode = records.decoder(session.size)
    for number, (position, _, raw) in enumerate(agent.layout.records(session.source(), 0), 1):
        if words:
            text = raw.decode(errors="replace").lower()
            if not all(word in text for word in words):
                continue
        try:
            record = decode(raw)
        except ValueError, RecursionError:
            record = next(iter(records.salvage(raw)), None) if b"\\ud" in raw.lower() else None
        valid = isinstance(record, dict)
        kind = fit(one_line(parser.kind(record), 40) if valid else "invalid", 22)
        moment = parser.time(record) if valid else 0
        cells = (
            style(f"{number:>6}", colours.DIM),
            style(kind, colours.CYAN if valid else colours.RED),
            style(clock(moment, "%m-%d %H:%M:%S").ljust(14), colours.DIM),
            one_line(raw[:300].decode(errors="replace")),
        )
        yield position, " ".join(cells)


def _pretty(session: Session, position: int, style: Style) -> str:
    source = session.source()
    text = printable(records.pretty(raw_record(source, source.path, position)))
    if len(text) > _SHOWN_CHARACTERS:
        return (
            f"{text[:_SHOWN_CHARACTERS]}\n… and {len(text) - _SHOWN_CHARACTERS:,} more characters"
        )
    if not style.coloured or len(text) > _COLOURED_CHARACTERS or not text.startswith("{\n"):
        return text
    from pygments import highlight
    from pygments.formatters.terminal import TerminalFormatter
    from pygments.lexers.data import JsonLexer

    return highlight(text, JsonLexer(), TerminalFormatter())


def inspect(session: Session) -> None:
    style = colours.Style(on_terminal=True)

    def answer(question: str, write: Callable[[str], None]) -> None:
        verb, _, subject = question.partition(" ")
        if verb == "record":
            write(_pretty(session, int(subject), style) if subject else "")
            return
        batch = []
        for position, row in rows(session, subject, style):
            batch.append(f"{position}\t{row}\n")
            if len(batch) == _ROWS_AT_ONCE:
                write("".join(batch))
                batch.clear()
        write("".join(batch))

    reload = f"reload({Fzf.ask('rows', '{q}')})"
    with Fzf(answer) as fzf:
        fzf.start([
            "--disabled",
            "--prompt=raw> ",
            f"--header={one_line(session.title, 100)}",
            f"--footer={_KEYS}",
            "--footer-border=none",
            "--info=inline-right",
            "--info-command=echo $FZF_POS of $FZF_MATCH_COUNT",
            f"--preview={Fzf.ask('record', '{1}')}",
            "--preview-window=down,60%,wrap,border-top",
            f"--bind=start:{reload},change:first+{reload},enter:down,home:first,end:last",
        ])  # fmt: skip
        list(fzf.events())


def print_rows(session: Session) -> None:
    sys.stdout.writelines(f"{row}\n" for _, row in rows(session, "", colours.Style()))

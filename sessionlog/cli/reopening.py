"""`resume --reopen`: what was open when the terminal or the machine went?"""

import sys

from sessionlog.actions import reopening, upkeep
from sessionlog.cli import asking, output
from sessionlog.cli.options import Options
from sessionlog.cli.output import note
from sessionlog.folderlog import line
from sessionlog.model import Failure, Session
from sessionlog.terminal import dialogs, fzf, rows, style
from sessionlog.text.wording import counted


def run(options: Options) -> int:
    library = upkeep.open_library()
    sessions, earlier = reopening.interrupted(library, options.agent)
    output.report(library)
    if options.json:
        output.print_sessions(library, sessions)
    if not sessions:
        raise Failure("no session was open when its terminal or machine went. `ccs` lists all.")
    if options.json or options.list:
        if not options.json:
            output.print_lines(rows.table(sessions, style.Style(), style.columns()))
    elif sys.stdin.isatty():
        _reopen(_chosen(sessions))
    else:
        _print_commands(sessions)
    if earlier:
        note(f"{counted(earlier, 'more session')} went earlier: see `ccs is:interrupted`.")
    return 0


def _chosen(sessions: list[Session]) -> list[Session]:
    if not fzf.is_available():
        asking.confirm(f"Reopen {counted(len(sessions), 'session')}?", yes=False, about=sessions)
        return sessions
    paint, columns = style.Style(on_terminal=True), (style.columns() or 80) - 6
    heading = "These were open when their terminal or machine went."
    listed = [rows.row(_unmarked(session), paint, columns) for session in sessions]
    if not (ticked := dialogs.tick(heading, listed, "reopen")):
        raise KeyboardInterrupt
    return [sessions[nth] for nth in ticked]


def _unmarked(session: Session) -> Session:
    plain = session.copy()
    plain.interrupted = False
    return plain


def _reopen(sessions: list[Session]) -> None:
    left = [session for session in sessions if not reopening.in_a_window(session)]
    if opened := len(sessions) - len(left):
        note(f"Reopened {counted(opened, 'session')}, each in a window of its own.")
    if left:
        note("No window could be opened. Run each of these in a terminal, or this again in tmux:")
        _print_commands(left)


def _print_commands(sessions: list[Session]) -> None:
    output.print_lines(line.for_any_folder(session) for session in sessions)

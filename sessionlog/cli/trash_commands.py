"""`sessionlog trash`, `restore` and `forget`."""

from __future__ import annotations

import sys

from sessionlog.actions import forget as forgetting
from sessionlog.actions import launch, lookup, trashed, upkeep
from sessionlog.actions.restore import Restorer
from sessionlog.archive import trash
from sessionlog.cli import output
from sessionlog.cli.options import refuse
from sessionlog.cli.output import note
from sessionlog.model import Failure
from sessionlog.system import errors, folders
from sessionlog.terminal import rows, style
from sessionlog.text.cleaning import one_line
from sessionlog.text.wording import counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Iterator, Sequence

    from sessionlog.model import Session

_SHOWN_BEFORE_ASKING = 20


def _rows(sessions: Sequence[Session]) -> Iterator[str]:
    paint, columns = style.Style(), style.columns()
    for session, id in zip(sessions, rows.short_ids(sessions), strict=True):
        yield rows.row(session, paint, columns, id)


def _confirm(sessions: Sequence[Session], question: str, yes: bool) -> None:
    shown = [*_rows(sessions[:_SHOWN_BEFORE_ASKING])]
    if rest := sessions[_SHOWN_BEFORE_ASKING:]:
        shown.append(f"… and {len(rest):,} more")
    output.confirm("\n".join([*shown, question]), yes)


def show(options: Namespace) -> int:
    library = upkeep.open_library()
    upkeep.completely(library)
    items = trash.items()
    sessions = trashed.sessions(library, items, exact=options.json)
    output.report(library)
    if options.json:
        output.print_json([launch.described(session) for session in sessions])
    if not (sessions or (items and options.empty)):
        note("The trash is empty.")
        return 0 if options.empty else 1
    if options.empty:
        count = counted(len(sessions), "session")
        _confirm(sessions, f"Destroy the {count} in the trash for good?", options.yes)
        trash.destroy(items)
        print(f"Destroyed the {count} in the trash.")
        return 0
    if not options.json:
        output.print_lines(_rows(sessions))
        sys.stdout.flush()
        note(
            "`sessionlog restore ID...` or `--all` brings them back; `trash --empty` destroys them."
        )
    if sys.stdout.isatty() or not options.json:  # What a program has read, the user has not.
        trash.users_bookmark().move_past(items)
    return 0


def restore(options: Namespace) -> int:
    if bool(options.ids) == options.all:
        refuse("sessionlog restore", "give either ids or --all")
    library = upkeep.open_library()
    if options.all:
        upkeep.completely(library)
        sessions = trashed.sessions(library, trash.items())[::-1]
    else:
        sessions = lookup.anywhere(library, options.ids, forgotten=True)
    restorer, status = Restorer(library), 0
    for session in sessions:
        if not restorer.is_needed(session):
            note(f"{session.agent} still has {session.id}, at {folders.tilde(session.path)}.")
            continue
        try:
            back = restorer.restore(session)
            print(f'Restored "{one_line(back.title, 60)}" to {one_line(folders.tilde(back.path))}')
        except (Failure, OSError) as error:
            note(f"sessionlog: cannot restore {session.id}: {errors.describe(error)}")
            status = 1
    output.report(library)
    if not sessions:
        raise Failure("the trash is empty.")
    return status


def forget(options: Namespace) -> int:
    if bool(options.ids) == bool(options.project.strip()):
        refuse("sessionlog forget", "give either ids or --project TEXT")
    library = upkeep.open_library()
    if options.ids:
        sessions = lookup.anywhere(library, options.ids)
    elif not (sessions := forgetting.in_project(library, options.project)):
        raise Failure(f"no session has a folder whose path holds {options.project!r}.")
    question = f"Forget {counted(len(sessions), 'session')}?"
    if only_ours := sum(session.archived for session in sessions):
        question += f" That destroys the only copy of {only_ours:,}."
    _confirm(sessions, question, options.yes)
    forgetting.forget(library, sessions)
    for session in sessions:
        print(f'Forgot "{one_line(session.title, 60)}": our copy, its line and its indexed text.')
        if not session.archived:
            print(f"  {session.agent} still has its own, in {one_line(session.path)}")
    if only_ours < len(sessions):
        note("While the agent has its own, `sessionlog restore ID` undoes this.")
    output.report(library)
    return 0

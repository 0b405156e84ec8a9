"""`sessionlog trash`: listing or destroying what vanished before its time."""

import sys

from sessionlog.actions import trashed, upkeep
from sessionlog.cli import asking, output, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.output import note
from sessionlog.cli.syntax import Option, WrongUsage
from sessionlog.sessions import describing
from sessionlog.terminal import rows, style
from sessionlog.text.wording import counted

EXAMPLE = "--empty"
OPTIONS = (
    Option("--json", help="list as JSON"),
    Option("--empty", help="destroy all that is in the trash"),
    syntax.YES,
)


def run(options: Options) -> int:
    if options.json and options.empty:
        raise WrongUsage("sessionlog trash", "--json and --empty do not go together")
    library = upkeep.open_library()
    contents = trashed.Contents(library, exact=options.json)
    output.report(library)
    if options.json:
        output.print_json([describing.described(session) for session in contents.sessions])
    if contents.is_empty:
        note("The trash is empty.")
        return 0 if options.empty else 1
    if options.empty:
        asking.confirm(
            f"Destroy the {_amount(contents)} in the trash?", options.yes, contents.sessions
        )
        contents.destroy()
        print(f"Destroyed the {_amount(contents)} in the trash.")
        return 0
    if not options.json:
        output.print_lines(rows.table(contents.sessions, style.Style(), style.columns()))
        sys.stdout.flush()
        _explain(contents)
    if sys.stdout.isatty() or not options.json:  # What a program has read, the user has not.
        contents.mark_seen()
    return 0 if contents.sessions else 1


def _amount(contents: trashed.Contents) -> str:
    sessions = counted(len(contents.sessions), "session")
    return (
        f"{sessions} and {counted(contents.others, 'other file')}" if contents.others else sessions
    )


def _explain(contents: trashed.Contents) -> None:
    if versions := contents.versions():
        note(f"These are earlier versions of sessions that are still listed: {' '.join(versions)}")
    if contents.others:
        note(f"The trash has {counted(contents.others, 'file')} with no session that can be read.")
    note("`sessionlog restore ID...` or `--all` brings them back; `trash --empty` destroys them.")

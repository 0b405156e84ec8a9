"""`sessionlog ids`: what the shells complete an ID from."""

from sessionlog.actions import finding, upkeep
from sessionlog.cli import output
from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.sessions import lookup

EXAMPLE = "--here"
OPTIONS = (Option("--here", help="only those of this folder"),)


def run(options: Options) -> int:
    library = upkeep.open_library()
    if options.here:
        sessions = lookup.in_folder(library, output.current_folder())
        output.print_lines(session.id for session in sessions if not session.hidden)
    else:
        output.print_lines(finding.all_ids(library))
    return 0

"""`sessionlog restore`: bringing sessions back."""

from sessionlog.actions import restore, upkeep
from sessionlog.cli import output, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.output import note
from sessionlog.cli.syntax import Option, WrongUsage
from sessionlog.system import errors, folders
from sessionlog.text.cleaning import one_line

EXAMPLE = "5b1f 01a2"
OPTIONS = (syntax.IDS, Option("--all", help="all that is in the trash"))


def run(options: Options) -> int:
    if bool(options.ids) == options.all:
        raise WrongUsage("sessionlog restore", "give either ids or --all")
    library = upkeep.open_library()
    outcomes = restore.whole_trash(library) if options.all else restore.by_id(library, options.ids)
    status = 0
    for outcome in outcomes:
        where = one_line(folders.tilde(outcome.path))
        if outcome.error:
            note(f"sessionlog: cannot restore {outcome.id}: {errors.describe(outcome.error)}")
            status = 1
        elif outcome.was_there:
            note(f"The agent still has {outcome.id}, at {where}.")
        else:
            print(f'Restored "{one_line(outcome.title, 60)}" to {where}')
        if outcome.stays_in_trash and not outcome.error:
            note(f"Another version of {outcome.id} stays in the trash.")
    output.report(library)
    return status

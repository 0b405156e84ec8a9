"""`sessionlog forget`: removing all that we hold of some sessions."""

from sessionlog.actions import choosing, forget, upkeep
from sessionlog.cli import asking, output, syntax
from sessionlog.cli.options import Options
from sessionlog.cli.output import note
from sessionlog.cli.syntax import Option, WrongUsage
from sessionlog.text.cleaning import one_line
from sessionlog.text.wording import counted

EXAMPLE = "--project clients/acme"
OPTIONS = (
    syntax.IDS,
    Option("--project", metavar="TEXT", default="", help="all whose folder's path holds TEXT"),
    syntax.YES,
)


def run(options: Options) -> int:
    if bool(options.ids) == bool(options.project.strip()):
        raise WrongUsage("sessionlog forget", "give either ids or --project TEXT")
    library = upkeep.open_library()
    if options.ids:
        sessions = choosing.anywhere(library, options.ids)
    else:
        sessions = choosing.in_project(library, options.project)
    question = f"Forget {counted(len(sessions), 'session')}?"
    if only_ours := forget.irreplaceable(sessions):
        question += f" That destroys the only copy of {len(only_ours):,}, or of an earlier version."
    asking.confirm(question, options.yes, sessions)
    forget.forget(library, sessions)
    for session in sessions:
        print(f'Forgot "{one_line(session.title, 60)}": our copy, its line and its indexed text.')
        if not session.archived:
            print(f"  {session.agent} still has its own, in {one_line(session.path)}")
    if not all(session.archived for session in sessions):
        note("An agent can have its prompts elsewhere too, such as in ~/.claude/history.jsonl.")
        note("While the agent has its own, `sessionlog restore ID` lists that again.")
    output.report(library)
    return 0

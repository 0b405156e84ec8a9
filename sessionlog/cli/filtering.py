"""The options by which `ccs` and `sessionlog usage` choose sessions."""

from sessionlog.cli import output
from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.model import Failure
from sessionlog.search import filters, moments
from sessionlog.system import git

OPTIONS = (
    Option(
        "-t",
        "--agent",
        metavar="AGENT",
        convert=filters.agents_named,
        repeats=True,
        help="only this agent",
    ),
    Option("--here", help="only this folder"),
    Option("--repo", help="only this repository, with its subfolders and worktrees"),
    Option("--project", metavar="TEXT", default="", help="only folders whose path holds TEXT"),
    Option("--branch", metavar="TEXT", default="", help="only branches whose name holds TEXT"),
    Option("--file", metavar="PATH", default="", help="only sessions that touched PATH"),
    Option("--since", metavar="WHEN", convert=moments.moment, help="a date, 3d, 2w, yesterday"),
    Option(
        "--until",
        metavar="WHEN",
        convert=moments.end_of,
        help="likewise; a date includes that day",
    ),
)


def chosen(options: Options) -> filters.Filters:
    return filters.Filters(
        agents=options.agent or (),
        folder=output.current_folder() if options.here else None,
        repository=_repository() if options.repo else (),
        project=options.project,
        branch=options.branch,
        file=options.file,
        since=options.since,
        until=options.until,
    )


def _repository() -> list[str]:
    if tops := git.work_trees(output.current_folder()):
        return tops
    raise Failure("this folder is in no git repository. --here keeps to the folder.")

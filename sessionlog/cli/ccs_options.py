"""The command line of `ccs`."""

from __future__ import annotations

import sys

from sessionlog.cli import output
from sessionlog.cli.options import Options, refuse
from sessionlog.search import filters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.cli.arguments import Parser

_EXAMPLES = """\
examples:
  ccs                             pick from every session
  ccs webhook retry               start the picker on a search
  ccs --print '"exact phrase"'    print the results
  ccs --user --since 2w deadlock  what I typed in the last two weeks
  ccs --file src/auth.py          sessions that touched a file
  ccs --grep ECONNRESET --json    scan everything, tool output included
  ccs -- --force                  words that start with a dash"""


def parser() -> Parser:
    from sessionlog.cli import arguments

    made = arguments.Parser(
        prog="ccs",
        usage="ccs [WORDS] [options]",
        description="Find any coding-agent session by WORDS that you remember, and resume it.",
        epilog=_EXAMPLES,
    )
    add, checked, flag = made.add_argument, arguments.checked, "store_true"
    agents = checked(lambda text: [filters.agent_named(name) for name in text.split(",")])
    until = checked(lambda text: filters.moment(text, end_of_day=True))
    add("--grep", action=flag, help="scan everything for WORDS as they are")
    add("--regex", action=flag, help="scan everything for WORDS as a pattern")
    add("-e", "--expand", action=flag, help="add related terms from a model")
    add("--user", action=flag, help="look only in typed prompts")
    add("--assistant", action=flag, help="look only in replies")
    add("-t", "--agent", action="extend", type=agents, help="only this agent")
    add("--here", action=flag, help="only this folder")
    add("--project", metavar="TEXT", help="only folders whose path holds TEXT")
    add("--branch", metavar="TEXT", help="only branches whose name holds TEXT")
    add("--file", metavar="PATH", help="only sessions that touched PATH")
    add("--since", type=checked(filters.moment), metavar="WHEN", help="a date, 3d, 2w, yesterday")
    add("--until", type=until, metavar="WHEN", help="likewise; a date includes that day")
    add("--all", action=flag, help="add headless sessions")
    add("--print", action=flag, help="list instead of picking")
    add("--json", action=flag, help="list as JSON")
    add("-n", type=checked(arguments.whole_number), help="rows to list (50; 0 for all)")
    add("-v", "--verbose", action=flag, help="add each session's resume command")
    add("--reindex", action=flag, help="build the index again from nothing")
    return made


class CcsOptions(Options):
    grep = regex = expand = user = assistant = here = all = False
    print = json = verbose = reindex = False
    project = branch = file = ""
    agent: list[str] | None = None
    since: float | None = None
    until: float | None = None
    n = 50

    def __init__(self, line: list[str]) -> None:
        super().__init__(line, {"--print": "print", "--json": "json"}, parser)
        self.query = " ".join([*self.words, *self.after_dashes])
        self.scans = self.grep or self.regex
        self.lists = self.print or self.json or not sys.stdout.isatty()
        if self.grep + self.regex + self.expand > 1:
            refuse("ccs", "--grep, --regex and -e do not go together")
        if not self.query and (self.expand or (self.lists and self.scans)):
            refuse("ccs", "--grep, --regex and -e need something to look for")
        self.related: list[str] = []  # What `-e` adds to the query, once that is known.
        self.filters = filters.Filters(
            agents=self.agent or (),
            folder=output.current_folder() if self.here else None,
            project=self.project,
            branch=self.branch,
            file=self.file,
            since=self.since,
            until=self.until,
            speakers=[role for role in ("user", "assistant") if getattr(self, role)],
            headless=self.all,
        )

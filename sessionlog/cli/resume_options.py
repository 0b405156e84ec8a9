"""The command line of `resume`."""

from __future__ import annotations

from sessionlog.cli.options import Options, refuse
from sessionlog.text.cleaning import is_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.cli.arguments import Parser

_ACTIONS = ("show", "view")
_EXAMPLES = """\
examples:
  resume                     continue this folder's newest session
  resume -l                  list its sessions, oldest first
  resume 2                   continue the second one in that list
  resume 2 show              only print the command
  resume view                read the newest one in the browser
  resume -- --model opus     pass arguments to the agent"""


def parser() -> Parser:
    from sessionlog.cli import arguments

    made = arguments.Parser(
        prog="resume",
        usage="resume [N] [show | view] [options] [-- AGENT_ARGUMENTS]",
        description="Go back to a coding-agent session of this folder.",
        epilog=_EXAMPLES,
    )
    add = made.add_argument
    add("-l", "--list", dest="lists", action="store_true", help="list the sessions")
    add("--json", action="store_true", help="list them as JSON")
    add("--fork", action="store_true", help="continue in a copy, where the agent can")
    add("--prune", action="store_true", help="drop the lines of sessions from other machines")
    arguments.add_browser_options(made)
    return made


class ResumeOptions(Options):
    lists = json = fork = prune = no_browser = False
    port: int | None = None

    def __init__(self, line: list[str]) -> None:
        super().__init__(line, {"-l": "lists"}, parser)
        rest = self.words
        self.number = int(rest.pop(0)) if rest and is_number(rest[0], 9) else None
        self.action = rest.pop(0) if rest and rest[0] in _ACTIONS else "start"
        if rest:
            hint = "for an id use `sessionlog resume`"
            refuse("resume", f"{rest[0]!r} is not N, show or view; {hint}")
        if self.lists or self.json or self.prune:
            if self.number is not None or self.action != "start" or self.fork or self.after_dashes:
                refuse("resume", "-l, --json and --prune do not go with choosing a session")
            self.action = "list"

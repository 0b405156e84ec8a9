"""`sessionlog`: the commands that are not `resume` or `ccs`."""

from __future__ import annotations

from sessionlog import __version__
from sessionlog.cli import arguments, session_commands, setup_commands, trash_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Callable

_EXAMPLES = """\
An ID is a session's id, or any start of one that no other shares.

examples:
  sessionlog doctor                          check the installation
  sessionlog view 5b1f0c9e                   read a session in the browser
  sessionlog export 5b1f --format md -o s.md
  sessionlog app                             every session, in a window"""


def parser() -> arguments.Parser:
    made = arguments.Parser(
        prog="sessionlog",
        description="Never lose a coding-agent session. See also `resume` and `ccs`.",
        epilog=_EXAMPLES,
    )
    made.add_argument("--version", action="version", version=f"sessionlog {__version__}")
    commands = made.add_subparsers(metavar="COMMAND", required=True)

    def command(
        name: str, run: Callable[[Namespace], int] | None, example: str, about: str
    ) -> arguments.Parser:
        own = commands.add_parser(
            name, help=about, description=about, epilog=f"example:\n  sessionlog {name} {example}"
        )
        own.set_defaults(run=run)
        return own

    def on_session(name: str, example: str, about: str) -> arguments.Parser:
        own = command(name, getattr(session_commands, name), f"5b1f {example}", about)
        own.add_argument("id", metavar="ID", help="a session's id, or the start of it")
        return own

    flag, setup, session = "store_true", setup_commands, session_commands
    add = command(
        "install", setup.install, "--dry-run", "set up the hooks and commands"
    ).add_argument
    add("--dry-run", action=flag, help="only say what would change")
    add("--skill", action=flag, help="add the skill with which Claude Code finds sessions")
    add("--opencode-plugin", action=flag, help="add the plugin to opencode 1.x too")
    add(
        "--force", action=flag, help="replace another program's `ccs` or `resume`, keeping a backup"
    )
    add = command(
        "uninstall", setup.uninstall, "--purge", "remove what install set up"
    ).add_argument
    add("--purge", action=flag, help="remove the archive, the ledger and the settings too")
    add("--yes", action=flag, help="do not ask first")
    add("--dry-run", action=flag, help="only say what would change")
    command("doctor", setup.doctor, "", "check each piece, and say how to fix a fault")
    add = command(
        "init", setup.init, "zsh", "print the code for a shell's start-up file"
    ).add_argument
    add("shell", choices=("bash", "zsh", "fish", "powershell"), type=str.lower)
    add = command(
        "hook", None, "claude < payload.json", "log a session; agents call this"
    ).add_argument
    add("agent", metavar="AGENT")
    add = on_session("resume", "-- --model opus", "resume a session").add_argument
    add("--fork", action=flag, help="continue in a copy, where the agent can")
    add = on_session("preview", "--query retry", "print its last messages").add_argument
    add("--query", default="", metavar="Q", help="show and highlight the hits")
    add("--regex", action=flag, help="take Q as a pattern")
    on_session("inspect", "", "browse its raw records")
    arguments.add_browser_options(on_session("view", "", "read it in the browser"))
    add = on_session("export", "-o session.html", "write it as one file").add_argument
    add(
        "--format", choices=("html", "md", "json"), type=str.lower, help="default: by -o, else html"
    )
    add("-o", "--output", metavar="FILE", help="default: standard output")
    add("--no-redact", action=flag, help="leave what looks like a credential unmasked")
    arguments.add_browser_options(command("serve", session.serve, "--port 8123", "run the server"))
    arguments.add_browser_options(command("app", session.app, "", "open every session in a window"))
    trash = command("trash", trash_commands.show, "--empty", "list what vanished before its time")
    either = trash.add_mutually_exclusive_group()
    either.add_argument("--json", action=flag, help="list as JSON")
    either.add_argument("--empty", action=flag, help="destroy all that is in the trash")
    trash.add_argument("--yes", action=flag, help="do not ask first")
    about = "bring back archived, trashed or forgotten sessions"
    add = command("restore", trash_commands.restore, "5b1f 01a2", about).add_argument
    add("ids", nargs="*", metavar="ID")
    add("--all", action=flag, help="all that is in the trash")
    about = "remove our copies, lines and indexed text"
    add = command("forget", trash_commands.forget, "--project clients/acme", about).add_argument
    add("ids", nargs="*", metavar="ID")
    add("--project", default="", metavar="TEXT", help="all whose folder's path holds TEXT")
    add("--yes", action=flag, help="do not ask first")
    return made


def main(words: list[str]) -> int:
    ours, extra = arguments.split_at_dashes(words)
    made = parser()
    if not ours:
        made.print_help()
        made.exit(2)
    options = made.parse_args(ours)
    if extra and options.run is not session_commands.resume:
        made.error("only `resume` takes arguments after --")
    options.extra = extra
    return int(options.run(options))

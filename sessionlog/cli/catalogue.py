"""The commands of `sessionlog`, and the syntax of each."""

from importlib import import_module

from sessionlog.cli.syntax import Option, Syntax

# Each is a module of `commands/`.
_GROUPS = {
    "read": {
        "view": "read a session in the browser",
        "app": "open every session in a window",
        "serve": "run the server",
        "preview": "print a session's last messages",
        "inspect": "browse a session's raw records",
        "export": "write a session as one file",
    },
    "continue": {
        "resume": "resume a session, or hand it to another agent",
        "pack": "write sessions as one file, for another machine",
        "unpack": "take in the sessions of such a file",
    },
    "ask": {
        "usage": "show what the sessions cost",
        "mcp": "let agents search and read the sessions",
    },
    "tidy": {
        "name": "give a session a title",
        "pin": "put sessions first in `ccs`",
        "unpin": "undo that",
        "hide": "take sessions out of the lists until their next prompt",
        "unhide": "undo that",
    },
    "keep or remove": {
        "trash": "list what vanished before its time",
        "restore": "bring back archived, trashed or forgotten sessions",
        "forget": "remove our copies, lines and indexed text",
    },
    "set up": {
        "install": "set up the hooks and commands",
        "uninstall": "remove what install set up",
        "doctor": "check each piece, and say how to fix a fault",
        "init": "print the code for a shell's start-up file",
        "ids": "list every id; completion calls this",
        "hook": "log a session; agents call this",
    },
}
ABOUT = {name: about for group in _GROUPS.values() for name, about in group.items()}
_EXAMPLES = """\
An ID is a session's id, or any start of one that no other shares.

examples:
  sessionlog doctor                          check the installation
  sessionlog view 5b1f0c9e                   read a session in the browser
  sessionlog export 5b1f --format md -o s.md
  sessionlog app                             every session, in a window"""


def overview() -> Syntax:
    groups = [
        "\n".join([f"{job}:", *(f"  {name:<11}{about}" for name, about in commands.items())])
        for job, commands in _GROUPS.items()
    ]
    return Syntax(
        "sessionlog",
        "Never lose a coding-agent session. See also `resume` and `ccs`.",
        [Option("--version", help="print the version")],
        epilog="\n\n".join([*groups, _EXAMPLES]),
        usage="sessionlog COMMAND [options]",
    )


def syntax_of(name: str) -> Syntax:
    command = import_module(f"sessionlog.cli.commands.{name}")
    example = f"example:\n  sessionlog {name} {command.EXAMPLE}"
    return Syntax(f"sessionlog {name}", ABOUT[name], command.OPTIONS, example)

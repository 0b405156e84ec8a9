"""`sessionlog`: choosing among the commands that are not `resume` or `ccs`."""

from importlib import import_module
from typing import Any

from sessionlog import __version__
from sessionlog.cli import options, parsing
from sessionlog.cli.syntax import ID, Option, Syntax, WrongUsage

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
_ABOUT = {name: about for group in _GROUPS.values() for name, about in group.items()}
_EXAMPLES = """\
An ID is a session's id, or any start of one that no other shares.

examples:
  sessionlog doctor                          check the installation
  sessionlog view 5b1f0c9e                   read a session in the browser
  sessionlog export 5b1f --format md -o s.md
  sessionlog app                             every session, in a window"""


def _overview() -> Syntax:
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


def _syntax(name: str) -> Syntax:
    command = import_module(f"sessionlog.cli.commands.{name}")
    example = f"example:\n  sessionlog {name} {command.EXAMPLE}"
    return Syntax(f"sessionlog {name}", _ABOUT[name], command.OPTIONS, example)


def main(line: list[str]) -> int:
    if not line:
        parsing.parser(_overview()).print_help()
        return 2
    if line[0].startswith("-") and options.strictly(_overview(), line).version:
        print(f"sessionlog {__version__}")
        return 0
    name, *rest = line
    if name not in _ABOUT:
        raise WrongUsage("sessionlog", f"there is no command {name!r}")
    if name == "resume" and "#" in rest:  # A line of session.txt, in a zsh that takes no comments.
        rest = rest[: rest.index("#")]
    given = options.strictly(_syntax(name), rest)
    if given.extra and name != "resume":
        raise WrongUsage("sessionlog", "only `resume` takes arguments after --")
    given.completions = _completions
    return int(import_module(f"sessionlog.cli.commands.{name}").run(given))


def _completions() -> dict[str, str]:
    """The script of each command for each shell, by file name, for `install` to put in place."""
    import shtab

    from sessionlog.cli import ccs, resume

    def ids_from(command: str) -> dict[str, Any]:
        """For zsh, shtab's own form would run the command only once."""
        completion: dict[str, Any] = dict(shtab.cmd(f"{command} 2>/dev/null"))
        completion["zsh"] = function = f"_{command.replace(' ', '').replace('-', '')}"
        completion["preamble"]["zsh"] = f"{function}() {{ compadd -- $({command} 2>/dev/null) }}"
        return completion

    own = parsing.parser(_overview())
    commands = own.add_subparsers(metavar="COMMAND")
    for name, about in _ABOUT.items():
        command = commands.add_parser(name, help=about)
        parsing.add_options(command, _syntax(name).options, ids_from("sessionlog ids"))
    resuming = parsing.parser(resume.SYNTAX)
    parsing.add_options(resuming, [ID], ids_from("sessionlog ids --here"))
    return {
        # shtab's form for repeated arguments makes zsh complete only the first.
        f"{parser.prog}.{shell}": shtab.complete(parser, shell).replace('"(*)::', '"*:')
        for parser in (parsing.parser(ccs.SYNTAX), resuming, own)
        for shell in ("bash", "zsh", "fish")
    }

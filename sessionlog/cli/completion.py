"""Completion scripts, made from the commands' own syntax."""

from typing import Any

from sessionlog.cli import parsing
from sessionlog.cli.catalogue import ABOUT, overview, syntax_of
from sessionlog.cli.syntax import ID


def scripts() -> dict[str, str]:
    """The script of each command for each shell, by file name, for `install` to put in place."""
    import shtab

    from sessionlog.cli import ccs, resume

    def ids_from(command: str) -> dict[str, Any]:
        """For zsh, shtab's own form would run the command only once."""
        completion: dict[str, Any] = dict(shtab.cmd(f"{command} 2>/dev/null"))
        completion["zsh"] = function = f"_{command.replace(' ', '').replace('-', '')}"
        completion["preamble"]["zsh"] = f"{function}() {{ compadd -- $({command} 2>/dev/null) }}"
        return completion

    own = parsing.parser(overview())
    commands = own.add_subparsers(metavar="COMMAND")
    for name, about in ABOUT.items():
        command = commands.add_parser(name, help=about)
        parsing.add_options(command, syntax_of(name).options, ids_from("sessionlog ids"))
    resuming = parsing.parser(resume.SYNTAX)
    parsing.add_options(resuming, [ID], ids_from("sessionlog ids --here"))
    return {
        # shtab's form for repeated arguments makes zsh complete only the first.
        f"{parser.prog}.{shell}": shtab.complete(parser, shell).replace('"(*)::', '"*:')
        for parser in (parsing.parser(ccs.SYNTAX), resuming, own)
        for shell in ("bash", "zsh", "fish")
    }

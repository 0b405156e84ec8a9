"""A declared syntax as an argparse parser."""

import argparse

from sessionlog.cli.syntax import WrongUsage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, NoReturn

    from sessionlog.cli.syntax import Option, Syntax


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=26, width=80)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise WrongUsage(self.prog, message)


def parser(syntax: Syntax) -> argparse.ArgumentParser:
    made = _Parser(
        prog=syntax.command,
        usage=syntax.usage,
        description=syntax.about,
        epilog=syntax.epilog,
        formatter_class=_Formatter,
        allow_abbrev=False,
    )
    add_options(made, syntax.options)
    return made


def add_options(
    made: argparse.ArgumentParser, options: Iterable[Option], ids: object = None
) -> None:
    """`ids` is how shtab is to complete a session's id."""
    for option in options:
        if option.is_switch:
            made.add_argument(*option.flags, action="store_true", help=option.help)
            continue
        how: dict[str, Any] = {"type": _in_own_words(option.convert), "choices": option.choices}
        if option.flags[0].startswith("-"):
            how |= {"dest": option.name, "default": option.default}
            how["action"] = "extend" if option.repeats else "store"
        elif option.repeats:
            how["nargs"] = "*"
        elif option.default:
            how |= {"nargs": "?", "default": option.default}
        added = made.add_argument(*option.flags, metavar=option.metavar, help=option.help, **how)
        if ids and option.metavar == "ID":
            vars(added)["complete"] = ids


def _in_own_words(convert: Callable[[str], Any]) -> Callable[[str], Any]:
    def converted(text: str) -> Any:
        try:
            return convert(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return converted

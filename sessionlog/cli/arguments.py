"""What the three argument parsers share."""

from __future__ import annotations

import argparse

from sessionlog.cli.options import refuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # argparse makes one of these for each option; given no width, it imports shutil.
        super().__init__(prog, max_help_position=26, width=80)


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=_Formatter, allow_abbrev=False, **options)

    def parse_loosely(self, words: list[str], options: object) -> tuple[list[str], list[str]]:
        """Fill in the options. Returns the other words, and all that follows `--`."""
        ours, after = split_at_dashes(words)
        loose = self.parse_known_args(ours, options)[1]
        for word in loose:
            if word.startswith("-") and len(word) > 1 and " " not in word:
                self.error(f"there is no option {word}, so it has to come after --")
        return loose, after

    def error(self, message: str) -> NoReturn:
        refuse(self.prog, message)


def checked(convert: Callable[[str], Any]) -> Callable[[str], Any]:
    """An argument's type whose own words explain a bad value."""

    def converted(text: str) -> Any:
        try:
            return convert(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return converted


def whole_number(text: str, largest: int = 10**9) -> int:
    if not (text.isascii() and text.isdigit() and int(text[:12]) <= largest):
        raise ValueError(f"{text!r} is not a whole number from 0 to {largest:,}")
    return int(text)


def add_browser_options(parser: argparse.ArgumentParser) -> None:
    port = checked(lambda text: whole_number(text, 65_535))
    parser.add_argument("--port", type=port, help="default: the first free one from 8000")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def split_at_dashes(words: list[str]) -> tuple[list[str], list[str]]:
    """Our arguments, and those after `--`."""
    at = words.index("--") if "--" in words else len(words)
    return words[:at], words[at + 1 :]

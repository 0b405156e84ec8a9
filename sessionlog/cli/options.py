"""What a command line asks for, without argparse where it holds only words and everyday switches.

Importing argparse and building a parser would be a fifth of such a command's time.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import NoReturn

    from sessionlog.cli.arguments import Parser


class Options:
    """A subclass gives each option its default, and is the namespace that its parser fills."""

    words: list[str]  # Those that are no option, wherever they stand.
    after_dashes: Sequence[str] = ()

    def __init__(
        self, line: list[str], everyday: Mapping[str, str], parser: Callable[[], Parser]
    ) -> None:
        """`everyday` gives the option that each of a few switches turns on."""
        self.words = [word for word in line if word not in everyday]
        if any(word.startswith("-") for word in self.words):
            self.words, self.after_dashes = parser().parse_loosely(line, self)
        else:
            vars(self).update((everyday[word], True) for word in line if word in everyday)


def refuse(command: str, reason: str) -> NoReturn:
    print(f"{command}: {reason}. See `{command} --help`.", file=sys.stderr)
    sys.exit(2)

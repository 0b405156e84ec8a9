"""A command's options, declared once for the parser, the defaults, the help and completion."""

from sessionlog.text.cleaning import is_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any


class WrongUsage(Exception):
    def __init__(self, command: str, reason: str) -> None:
        super().__init__(f"{command}: {reason}. See `{command} --help`.")


class Option:
    """A switch, unless it has a `metavar` or `choices`. A name with no dash is a positional.

    `convert` raises `ValueError` with its own words for a bad value. One that `repeats` gives a
    list.
    """

    def __init__(
        self,
        *flags: str,
        help: str,
        metavar: str | None = None,
        choices: Sequence[str] | None = None,
        convert: Callable[[str], Any] = str,
        default: object = None,
        repeats: bool = False,
        name: str = "",  # Where that of the flag is no use in Python.
    ) -> None:
        self.flags = flags
        self.name = name or flags[-1].lstrip("-").replace("-", "_")
        self.help = help
        self.metavar = metavar
        self.choices = choices
        self.convert = convert
        self.is_switch = not (metavar or choices)
        self.default = False if self.is_switch else default
        self.repeats = repeats


class Syntax:
    def __init__(
        self,
        command: str,
        about: str,
        options: Sequence[Option],
        epilog: str,
        usage: str | None = None,
    ) -> None:
        self.command = command
        self.about = about
        self.options = options
        self.epilog = epilog
        self.usage = usage


def whole_number(text: str, largest: int = 10**9) -> int:
    if not (is_number(text, 12) and int(text) <= largest):
        raise ValueError(f"{text!r} is not a whole number from 0 to {largest:,}")
    return int(text)


# Those that several commands have.
ID = Option("id", metavar="ID", help="a session's id, or the start of it")
IDS = Option("ids", metavar="ID", repeats=True, help="a session's id, or the start of it")
FORK = Option("--fork", help="continue in a copy, where the agent can")
PLAIN = Option("--plain", help="leave out the flags with which it was started")
INTO = Option(
    "--in", name="into", metavar="AGENT", default="", help="carry on in another agent or account"
)
OUTPUT = Option("-o", "--output", metavar="FILE", default="-", help="default: standard output")
YES = Option("--yes", help="do not ask first")
DRY_RUN = Option("--dry-run", help="only say what would change")
BROWSER = (
    Option(
        "--port",
        metavar="PORT",
        convert=lambda text: whole_number(text, 65_535),
        help="default: the first free one from 8000",
    ),
    Option("--no-browser", help="only print the address"),
)

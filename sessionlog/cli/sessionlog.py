"""`sessionlog`: choosing among the commands that are not `resume` or `ccs`."""

from importlib import import_module

from sessionlog import __version__
from sessionlog.cli import options, parsing
from sessionlog.cli.catalogue import ABOUT, overview, syntax_of
from sessionlog.cli.syntax import WrongUsage


def main(line: list[str]) -> int:
    if not line:
        parsing.parser(overview()).print_help()
        return 2
    if line[0].startswith("-") and options.strictly(overview(), line).version:
        print(f"sessionlog {__version__}")
        return 0
    name, *rest = line
    if name not in ABOUT:
        raise WrongUsage("sessionlog", f"there is no command {name!r}")
    if name == "resume" and "#" in rest:  # A line of session.txt, in a zsh that takes no comments.
        rest = rest[: rest.index("#")]
    given = options.strictly(syntax_of(name), rest)
    if given.extra and name != "resume":
        raise WrongUsage("sessionlog", "only `resume` takes arguments after --")
    return int(import_module(f"sessionlog.cli.commands.{name}").run(given))

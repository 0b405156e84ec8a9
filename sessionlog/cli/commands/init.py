"""`sessionlog init`: the block for a shell."""

from sessionlog.cli.options import Options
from sessionlog.cli.syntax import Option
from sessionlog.setup import shells

EXAMPLE = "zsh"
OPTIONS = (Option("shell", choices=shells.NAMES, convert=str.lower, help="which shell"),)


def run(options: Options) -> int:
    print(shells.code(options.shell), end="")
    return 0

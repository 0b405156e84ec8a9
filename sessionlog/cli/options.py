"""Reading a command line."""

from types import SimpleNamespace

from sessionlog.cli.syntax import WrongUsage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.cli.syntax import Syntax

# Has each option by its name, all that follows `--` as `extra`, and any other `words`.
Options = SimpleNamespace


def among_words(syntax: Syntax, line: list[str]) -> Options:
    """For a command whose options can stand anywhere among its words.

    A line of only words and switches does without argparse, which would be a seventh of the time.
    """
    ours, extra = _split_at_dashes(line)
    options = Options(extra=extra, **{option.name: option.default for option in syntax.options})
    switches = {flag: o.name for o in syntax.options if o.is_switch for flag in o.flags}
    options.words = [word for word in ours if word not in switches]
    if not any(word.startswith("-") for word in options.words):
        for word in switches.keys() & ours:
            setattr(options, switches[word], True)
        return options
    from sessionlog.cli.parsing import parser

    options.words = parser(syntax).parse_known_args(ours, options)[1]
    for word in options.words:
        if word.startswith("-") and len(word) > 1 and " " not in word:
            reason = f"there is no option {word}, so it has to come after --"
            raise WrongUsage(syntax.command, reason)
    return options


def strictly(syntax: Syntax, line: list[str]) -> Options:
    from sessionlog.cli.parsing import parser

    ours, extra = _split_at_dashes(line)
    return parser(syntax).parse_args(ours, Options(extra=extra))


def _split_at_dashes(line: list[str]) -> tuple[list[str], list[str]]:
    at = line.index("--") if "--" in line else len(line)
    return line[:at], line[at + 1 :]

"""Questions on the terminal. To decline one is to cancel the command."""

import sys

from sessionlog.cli.output import note
from sessionlog.model import Failure
from sessionlog.terminal import rows, style
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from sessionlog.model import Session

_SHOWN_BEFORE_ASKING = 20


def _answer(prompt: str) -> str | None:
    """None at the end of the input."""
    print(prompt, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip().lower() if line else None


def choose(situation: str, choices: Mapping[str, str], way_out: str, unattended: str) -> str:
    """One of the choices' keys. Where nobody can answer it is `unattended`, or else an error."""
    if not sys.stdin.isatty():
        if not unattended:
            raise Failure(f"{situation} {way_out}")
        note(f"{situation} {way_out}")
        return unattended
    note(situation)
    for key, choice in {**choices, "q": "quit"}.items():
        print(f"  [{key}] {one_line(choice)}", file=sys.stderr)
    while True:
        answer = _answer("> ")
        if answer is None or answer.startswith("q"):
            raise KeyboardInterrupt
        if answer[:1] in choices:
            return answer[:1]


def confirm(question: str, yes: bool, about: Sequence[Session] = ()) -> None:
    """Only on a terminal, and unless `yes` was given beforehand."""
    if yes or not sys.stdin.isatty():
        return
    for row in rows.table(about[:_SHOWN_BEFORE_ASKING], style.Style(), style.columns()):
        print(row, file=sys.stderr)
    if rest := about[_SHOWN_BEFORE_ASKING:]:
        note(f"… and {len(rest):,} more")
    if _answer(f"{question} [y/N] ") not in ("y", "yes"):
        note("Nothing was changed.")
        raise KeyboardInterrupt

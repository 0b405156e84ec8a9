"""The numbered menu that stands in where fzf cannot run."""

import sys

from sessionlog.terminal import rows
from sessionlog.terminal import style as colours

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.model import Session


def choose(sessions: Sequence[Session]) -> Session | None:
    style, digits = colours.Style(), len(str(len(sessions)))
    width = (colours.columns() or 80) - digits - 1
    for number, session in enumerate(sessions, 1):
        print(f"{number:>{digits}} {rows.row(session, style, width)}", flush=True)
    while True:
        print(
            f"Resume which (1-{len(sessions)}, or Enter to quit)? ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        answer = sys.stdin.readline().strip()
        if answer in ("", "q"):
            return None
        if answer.isdecimal() and len(answer) <= digits and 1 <= int(answer) <= len(sessions):
            return sessions[int(answer) - 1]

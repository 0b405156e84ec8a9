"""Colour, where it is wanted."""

import os
import sys

from sessionlog.text.cleaning import around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.search.terms import Marker

BOLD, DIM, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = "1", "2", "31", "32", "33", "34", "35", "36"
HIT = "22;30;43"  # Never bold, which many terminals would turn from black to grey.
ROLE_COLOURS = {"user": GREEN, "assistant": BLUE, "error": RED}


class Style:
    def __init__(self, on_terminal: bool | None = None) -> None:
        on_terminal = sys.stdout.isatty() if on_terminal is None else on_terminal
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.coloured = on_terminal and wanted

    def __call__(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.coloured and text else text

    def marked(self, text: str, marker: Marker | None) -> str:
        if not (self.coloured and marker):
            return text
        return "".join([plain + self(hit, HIT) for plain, hit in around(text, marker.spans(text))])


def columns() -> int | None:
    """The terminal's width; None when the output goes elsewhere."""
    try:
        return os.get_terminal_size(sys.stdout.fileno()).columns or 80
    except OSError, ValueError:
        return None

"""Text measured and cut in terminal columns."""

from __future__ import annotations

from sessionlog.text.cleaning import JOINER, attaches, cut


def width(text: str) -> int:
    """Terminal columns. Importing wcwidth alone takes longer than a whole search."""
    if text.isascii():
        return len(text)
    from unicodedata import east_asian_width

    columns = last = 0
    for before, char in zip(" " + text, text, strict=False):
        if char == "\ufe0f":  # Asks for the wide, emoji form of the character before it.
            columns, last = columns + 2 - last, 2
        elif not attaches(char) and before != JOINER:
            last = 2 if east_asian_width(char) in "WF" else 1
            columns += last
    return columns


def fit(text: str, columns: int) -> str:
    """Cut or padded to exactly `columns`."""
    if text.isascii():
        return text.ljust(columns) if len(text) <= columns else text[: columns - 1] + "…"
    shown, limit = text, min(len(text), columns * 2)
    while (excess := width(shown) - columns) > 0 and limit > 1:
        limit = max(1, limit - (excess + 1) // 2) if shown is not text else min(limit, columns)
        shown = cut(text + " ", limit)
    return shown + " " * (columns - width(shown))

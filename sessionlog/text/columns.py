"""Text measured and cut in terminal columns."""

from __future__ import annotations

from sessionlog.text.cleaning import cut


def width(text: str) -> int:
    """ASCII, even when it was cut, does without importing wcwidth."""
    if text.removesuffix("…").isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(0, int(wcswidth(text)))


def fit(text: str, columns: int) -> str:
    """Cut or padded to exactly `columns`."""
    limit = columns if text.removesuffix("…").isascii() else columns * 2
    shown = cut(text, limit)
    while (excess := width(shown) - columns) > 0 and limit > 1:
        limit = max(1, min(limit, len(shown)) - (excess + 1) // 2)
        shown = cut(text, limit)
    return shown + " " * (columns - width(shown))

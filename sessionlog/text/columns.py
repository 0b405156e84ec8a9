"""Text measured and cut in terminal columns."""

from sessionlog.text.cleaning import cut

_PLAIN = {
    "Lu",
    "Ll",
    "Lo",
    "Lm",
    "Nd",
    "Zs",
    "Sm",
    "Sc",
    "Sk",
    "Pc",
    "Pd",
    "Ps",
    "Pe",
    "Pi",
    "Pf",
    "Po",
}


def width(text: str) -> int:
    """Importing wcwidth takes as long as a search, so it is left for marks, emoji and controls."""
    if text.removesuffix("…").isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    if all(category(char) in _PLAIN and _is_common(char) for char in text):
        return sum([2 if east_asian_width(char) in "WF" else 1 for char in text])
    from wcwidth import wcswidth

    return max(0, wcswidth(text))


def _is_common(char: str) -> bool:
    """European scripts, punctuation and signs, kana, Han and Hangul's syllables."""
    return char < "\u0590" or "\u2000" <= char < "\u3100" or "\u4e00" <= char < "\ud7a4"


def fit(text: str, columns: int) -> str:
    """Cut or padded to exactly `columns`."""
    limit = columns if text.removesuffix("…").isascii() else columns * 2
    shown = cut(text, limit)
    while (excess := width(shown) - columns) > 0 and limit > 1:
        limit = max(1, min(limit, len(shown)) - (excess + 1) // 2)
        shown = cut(text, limit)
    return shown + " " * (columns - width(shown))

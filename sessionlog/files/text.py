"""Making text from transcripts safe and tidy to show."""

from __future__ import annotations

import time

_UNPRINTABLE = (
    r"\x1b\[[0-?]*[ -/]*[@-~]"  # Colour and cursor sequences
    r"|\x1b[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # Title, link and clipboard sequences
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
)
_REORDERING = dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF])
_FLAG_HALVES = "".join(map(chr, range(0x1F1E6, 0x1F200)))
_JOINER = "\u200d"


def printable(text: str) -> str:
    """Without anything that a terminal would act on. Line breaks and tabs stay."""
    if text.isprintable() or text.replace("\n", "").isprintable():
        return text
    import re

    text = re.sub(_UNPRINTABLE, "", text)
    return text if text.isascii() else text.translate(_REORDERING).encode(errors="replace").decode()


def one_line(text: str, limit: int = 0) -> str:
    if limit:
        text = text.lstrip()[: limit * 8]
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(printable(text).split())
    return cut(text, limit) if limit else text


def cut(text: str, limit: int) -> str:
    """At most `limit` code points, never splitting a letter from its accent or an emoji in two."""
    if len(text) <= limit:
        return text
    end = limit - 1
    while end > 0 and (_attaches(text[end]) or text[end - 1] == _JOINER):
        end -= 1
    flags = len(text[:end]) - len(text[:end].rstrip(_FLAG_HALVES))
    return text[: end - flags % 2].rstrip() + "…"


def _attaches(char: str) -> bool:
    if char.isascii():
        return False
    from unicodedata import category

    return char == _JOINER or category(char)[0] == "M" or "\U0001f3fb" <= char <= "\U0001f3ff"


def width(text: str) -> int:
    """Terminal columns. Importing wcwidth alone takes longer than a whole search."""
    if text.isascii():
        return len(text)
    from unicodedata import east_asian_width

    columns = last = 0
    for before, char in zip(" " + text, text, strict=False):
        if char == "\ufe0f":  # Asks for the wide, emoji form of the character before it.
            columns, last = columns + 2 - last, 2
        elif not _attaches(char) and before != _JOINER:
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


def age(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("y", 31_536_000), ("mo", 2_592_000), ("d", 86_400), ("h", 3600)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{int(seconds // 60)}m" if seconds >= 60 else "now"


def is_number(text: str, most_digits: int) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= most_digits


def around(text: str, spans: list[tuple[int, int]]) -> list[tuple[str, str]]:
    """Each hit with the text before it, then the rest with none. Overlapping hits are left out."""
    pairs, done = [], 0
    for start, end in spans:
        if start >= done:
            pairs.append((text[done:start], text[start:end]))
            done = end
    return [*pairs, (text[done:], "")]


def clock(moment: float, layout: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(layout, time.localtime(moment)) if 0 < moment < 1e11 else ""


def iso(moment: float) -> str | None:
    from datetime import UTC, datetime

    if not moment:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


def compact(number: float) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if number >= size * 0.9995:
            return f"{number / size:.{1 if number < 9.95 * size else 0}f}{unit}"
    return str(int(number))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

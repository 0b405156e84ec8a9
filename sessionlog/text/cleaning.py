"""Making text from transcripts safe and tidy to show."""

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


def is_safe_image(url: str) -> bool:
    import re

    return bool(re.match(r"data:image/(png|jpeg|gif|webp);base64,", url))

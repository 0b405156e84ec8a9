"""Turning text into the words that are indexed and looked up.

FTS5's `ascii` tokenizer splits on ASCII punctuation and lowers ASCII letters. All else is done
here, so that a query and a passage always agree on what a word is.
"""

from functools import lru_cache
from operator import add

_ASCII = bytes(range(128))
_FEW = 16
_SHAPES = bytes(
    ord("A" if chr(code).isupper() else "a" if chr(code).isalnum() else " ") for code in range(128)
).ljust(256)
_TOKEN_BYTES = bytes(
    ord(chr(code).lower() if chr(code).isalnum() else " ") for code in range(128)
) + bytes(range(128, 256))
_HUMP = rb"A(?<=aA)(?=([aA]{0,31}))"
# Scripts that put no spaces between words: Thai and Lao, kana, Han, and Hangul with its particles.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x3040, 0x9FFF),
    (0xAC00, 0xD7AF),
    (0xF900, 0xFAFF),
    (0x20000, 0x323AF),
)
_UNSPACED_RUN = f"[{''.join(f'{low:c}-{high:c}' for low, high in _UNSPACED)}]+"
_SUFFIXES = ("ations", "ation", "ments", "ment", "ings", "ing", "ies", "ied", "ed", "es", "s", "e")
_ENDINGS = ("", "e", "s", "es", "ed", "ing", "ation", "ment")
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}


def fold(text: str) -> str:
    """Without case, accents or line breaks, and with every character still at its offset."""
    if text.isascii():
        return text.lower().replace("\n", " ")
    text = _replaced(text, {char: _fold_char(char).lower() for char in _beyond_ascii(text)})
    # What is left to lower is ASCII, which is several times quicker in bytes.
    lowered = text.encode(errors="surrogatepass").lower().replace(b"\n", b" ")
    return lowered.decode(errors="surrogatepass")


def _beyond_ascii(text: str) -> set[str]:
    return set(text.encode(errors="replace").translate(None, _ASCII).decode())


def _replaced(text: str, changes: dict[str, str]) -> str:
    """English with a few dashes and quotes is the usual case, and `translate` is slow on it."""
    changes = {old: new for old, new in changes.items() if old != new}
    if len(changes) > _FEW:
        return text.translate(str.maketrans(changes))
    for old, new in changes.items():
        text = text.replace(old, new)
    return text


@lru_cache(maxsize=20_000)
def _fold_char(char: str) -> str:
    from unicodedata import normalize

    bare = "".join(c for c in normalize("NFKD", char) if not "\u0300" <= c <= "\u036f")
    forms = normalize("NFC", bare).casefold(), char.lower(), char
    return next(form for form in forms if len(form) == 1).replace("’", "'")


def composed(text: str) -> str:
    """With each accent joined to its letter, which `fold` needs."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


@lru_cache(maxsize=20_000)
def _kind(char: str) -> str:
    from unicodedata import category

    if category(char)[0] not in "LMN":
        return "separator"
    return "unspaced" if any(low <= ord(char) <= high for low, high in _UNSPACED) else "letter"


def is_letter(char: str) -> bool:
    """Whether it continues a word of a script that has spaces."""
    return char.isalnum() if char.isascii() else _kind(char) == "letter"


def is_word_part(char: str) -> bool:
    """In any script."""
    return char.isalnum() if char.isascii() else _kind(char) != "separator"


def _spaced(text: str, for_query: bool) -> str:
    """With all that is beyond ASCII folded, and a space wherever that ends a word.

    Unspaced text becomes overlapping pairs, and a last single that a query can do without.
    """
    if text.isascii():
        return text
    import re

    def in_pairs(run: re.Match[str]) -> str:
        chars = run[0]
        pairs = " ".join(map(add, chars, chars[1:], strict=False))
        return f" {pairs} " if pairs and for_query else f" {pairs} {chars[-1]} "

    folded = {char: _fold_char(char) for char in _beyond_ascii(text)}
    kinds = {char: _kind(new) for char, new in folded.items()}
    text = _replaced(text, {c: " " if kinds[c] == "separator" else folded[c] for c in folded})
    return re.sub(_UNSPACED_RUN, in_pairs, text) if "unspaced" in kinds.values() else text


def indexed(text: str) -> bytes:
    """What FTS5 is given: `getUserName` also as `UserName` and `Name`."""
    import re

    plain = text.encode("ascii", "replace")
    # Searching the letters' shapes is three times as quick as searching the letters.
    humps = [plain[at.start() : at.end(1)] for at in re.finditer(_HUMP, plain.translate(_SHAPES))]
    return b" ".join([plain if text.isascii() else _spaced(text, for_query=False).encode(), *humps])


def tokens(indexed_text: bytes) -> set[bytes]:
    """The words that FTS5 makes of it."""
    return set(indexed_text.translate(_TOKEN_BYTES).split())


def words(text: str) -> list[str]:
    """The words of a query, as the index holds them."""
    spaced = _spaced(text, for_query=True).lower().translate(_ASCII_SEPARATORS)
    return [word for word in spaced.split(" ") if word]


def forms(word: str) -> list[str]:
    """Other English forms of a word that do not simply start with it."""
    if not (word.isascii() and word.isalpha()) or len(word) < 3:
        return []
    suffix = next((s for s in _SUFFIXES if word.endswith(s) and len(word) - len(s) >= 3), "")
    stem = word if word.endswith("ss") else word.removesuffix(suffix)
    if suffix in ("ies", "ied") or stem.endswith("y"):
        base = stem.removesuffix("y")
        found = [base + ending for ending in ("y", "ies", "ied", "ying")]
    else:
        stems = [stem]
        if suffix in ("ing", "ed") and stem[-1] == stem[-2]:  # running, stopped
            stems.append(stem[:-1])
        if suffix.startswith("ation"):  # migration
            stems = [stem, stem + "at"]
        found = [base + ending for base in stems for ending in _ENDINGS]
        if stem.endswith("at"):  # migrate
            found += [stem + "ion", stem + "ions"]
        if suffix == "e" or (suffix == "es" and not stem.endswith(("s", "x", "h"))):
            found.remove(stem)  # "note" and "notes" are no forms of "not".
    return [form for form in dict.fromkeys(found) if not form.startswith(word)]

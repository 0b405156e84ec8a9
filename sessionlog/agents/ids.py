"""What session ids look like."""

SHORTEST_ID = 4  # Fewer characters among words are no id.
_COMMON = "session_"  # To all of Kimi's.


def is_id(text: str) -> bool:
    """Whether it is safe in a command line, a URL and a file name."""
    rest = text.replace("-", "").replace("_", "").replace(".", "")
    return len(text) <= 200 and text.isascii() and text[:1].isalnum() and rest.isalnum()


def beginnings(typed: str) -> tuple[str, str]:
    """What an id starts with, if a person types this for it."""
    return typed, _COMMON + typed


def starts_with(id: str, typed: str) -> bool:
    return bool(typed) and id.lower().startswith(beginnings(typed.lower()))


def without_common_start(id: str) -> str:
    return id.removeprefix(_COMMON)


def telling_length(id: str) -> int:
    """How much of it, without that start, tells it from others. Many begin with a time."""
    if id[:8].isdigit() and id[8:9] == "_":  # A day, and then a count or a time of day.
        return 18
    return 13 if id.startswith("ses_") or id[13:15] == "-7" or id[:13].isdigit() else 8

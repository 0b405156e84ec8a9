"""What session ids look like."""


def is_id(text: str) -> bool:
    """Whether it is safe in a command line, a URL and a file name."""
    rest = text.replace("-", "").replace("_", "").replace(".", "")
    return len(text) <= 200 and text.isascii() and text[:1].isalnum() and rest.isalnum()


def starts_with_time(id: str) -> bool:
    """UUIDv7 and opencode's ids do, so sessions of the same minute share their first eight."""
    return id.startswith("ses_") or id[13:15] == "-7"

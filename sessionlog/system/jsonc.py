"""JSON with comments, which some agents accept for their settings."""

from sessionlog.system import lines, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Json

_STRING_OR_COMMENT = r'(?s)("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/'


def blanked(text: str) -> str:
    """With spaces for its comments, so that all else keeps its offset."""
    import re

    return re.sub(_STRING_OR_COMMENT, lambda found: found[1] or " " * len(found[0]), text)


def comments(text: str) -> list[str]:
    import re

    return [found[0] for found in re.finditer(_STRING_OR_COMMENT, text) if not found[1]]


def read(path: str) -> Json:
    """Empty when it is absent or broken."""
    raw = lines.read_bytes(path)
    if b"//" in raw or b"/*" in raw:
        raw = blanked(raw.decode(errors="replace")).encode()
    return records.parse(raw) if raw else {}

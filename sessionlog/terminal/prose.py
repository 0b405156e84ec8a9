"""A reply's Markdown as lines for a terminal.

Only what makes raw Markdown hard to read is rendered, a line at a time: a real parser would take
longer than a keystroke may. Styles travel as control characters, of which the text has none,
until it is wrapped and its hits are marked.
"""

import re

from sessionlog.terminal import style as colours

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sessionlog.terminal.style import Style

_BOLD, _CODE, _PLAIN = "\x01", "\x02", "\x03"
_INLINE = re.compile(r"`([^`]+)`|\*\*(\S(?:.{0,300}?\S)?)\*\*|\[([^\]\[]+)\]\(https?://[^)\s]*\)")
_HEADING = re.compile(r"#{1,6} +")
_BULLET = re.compile(r"^( *)[-*+] ")


def rendered(lines: Iterable[str]) -> Iterator[str]:
    in_code = False
    for line in lines:
        bare = line.lstrip()
        if bare.startswith("```"):
            in_code = not in_code
        elif in_code:
            yield f"{_CODE}│ {line}{_PLAIN}"
        elif heading := _HEADING.match(line):
            yield f"{_BOLD}{_INLINE.sub(_text_of, line[heading.end() :])}{_PLAIN}"
        elif bare.strip("-|: *_"):  # Else it is a rule, perhaps a table's.
            yield _INLINE.sub(_styled, _BULLET.sub(r"\1• ", line, count=1))


def _text_of(found: re.Match[str]) -> str:
    return found[1] or found[2] or found[3]


def _styled(found: re.Match[str]) -> str:
    if found[2]:
        return f"{_BOLD}{found[2].replace('`', '')}{_PLAIN}"
    return f"{_CODE}{_text_of(found)}{_PLAIN}"


def painted(text: str, style: Style) -> str:
    for mark, code in ((_BOLD, colours.BOLD), (_CODE, colours.CYAN), (_PLAIN, "0")):
        text = text.replace(mark, f"\x1b[{code}m" if style.coloured else "")
    return text

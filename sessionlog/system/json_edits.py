"""Changing a JSON file's value while all else in it stays as its owner wrote it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from sessionlog.system import jsonc

_SPACE = re.compile(r"[ \t\r\n]*")
_decode = json.JSONDecoder().raw_decode


@dataclass
class _Item:
    """A member of an object, or an element of an array."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def with_value(text: str, wanted: Any) -> str:
    """`text` is an object or an array, perhaps with comments. Each pass makes one edit."""
    while True:
        document = _Document(text)
        start = document.skip(0)
        if _decode(document.plain, start)[0] == wanted:
            return text
        text = document.edited(start, wanted)


class _Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.plain = jsonc.blanked(text)
        indent = re.search(r'\n([ \t]+)"', self.plain)
        self.step = indent[1] if indent else "  "
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def skip(self, at: int) -> int:
        space = _SPACE.match(self.plain, at)
        return space.end() if space else at

    def items(self, opening: int) -> tuple[list[_Item], int]:
        """Those of the container that opens there, and where it closes."""
        found, at = [], self.skip(opening + 1)
        while self.plain[at] not in "]}":
            start, key = at, None
            if self.plain[opening] == "{":
                key, at = _decode(self.plain, at)
                at = self.skip(self.skip(at) + 1)
            value, end = _decode(self.plain, at)
            found.append(_Item(key, value, start, at, end))
            at = self.skip(end)
            if self.plain[at] == ",":
                at = self.skip(at + 1)
        return found, at

    def edited(self, start: int, wanted: Any) -> str:
        """One step closer to having `wanted` for the value at `start`."""
        held, end = _decode(self.plain, start)
        if type(held) is not type(wanted) or not isinstance(held, dict | list):
            return self.text[:start] + self._written(wanted, start) + self.text[end:]
        items, closing = self.items(start)
        if isinstance(wanted, dict):
            for item in items:
                if item.key not in wanted:
                    return self._without(items, item, start, closing)
            # Of a key that stands twice, the last counts.
            for key, item in {item.key: item for item in items}.items():
                if item.value != wanted[key]:
                    return self.edited(item.value_start, wanted[key])
            key = next(key for key in wanted if key not in held)
            return self._with(items, start, closing, f"{json.dumps(key)}: ", wanted[key])
        pairs = enumerate(zip(held, wanted, strict=False))
        nth = next((n for n, (old, new) in pairs if old != new), min(len(held), len(wanted)))
        if nth == len(held):
            return self._with(items, start, closing, "", wanted[nth])
        if len(held) > len(wanted):
            return self._without(items, items[nth], start, closing)
        return self.edited(items[nth].value_start, wanted[nth])

    def _margin(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _written(self, value: Any, at: int, deeper: str = "") -> str:
        text = json.dumps(value, indent=self.step, ensure_ascii=False)
        return text.replace("\n", self.newline + self._margin(at) + deeper)

    def _with(self, items: list[_Item], opening: int, closing: int, label: str, value: Any) -> str:
        """After the last item and any comment on it."""
        text, margin = self.text, self._margin(opening)
        at = len(text[:closing].rstrip())
        new = self.newline + margin + self.step + label + self._written(value, opening, self.step)
        if not items:
            ending = "" if "\n" in text[at:closing] else self.newline + margin
            return text[:at] + new + ending + text[at:]
        last = items[-1].end
        return f"{text[:last]},{text[last:at]}{new}{text[at:]}"

    def _without(self, items: list[_Item], item: _Item, opening: int, closing: int) -> str:
        """Comments before it and after it stay."""
        text, start = self.text, len(self.text[: item.start].rstrip())
        follows_comment = self.plain[start - 1] == " "
        if follows_comment and not re.match(r",?[ \t]*\r?\n", text[item.end :]):
            start = item.start  # What follows on its line must not join the comment.
        if item is not items[-1]:
            comma = self.skip(item.end)
            return text[:start] + text[item.end : comma] + text[comma + 1 :]
        if len(items) > 1:
            comma = self.skip(items[-2].end)
            return text[:comma] + text[comma + 1 : start] + text[item.end :]
        inside = text[opening + 1 : start] + text[item.end : closing]
        return text[: opening + 1] + (inside if inside.strip() else "") + text[closing:]

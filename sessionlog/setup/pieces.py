"""The three kinds of thing that the installer puts in place, each as a change to a file's bytes."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass
from typing import Any, ClassVar

from sessionlog.model import Failure, Json
from sessionlog.setup import json_edits
from sessionlog.system import jsonc

BEGIN, END = "# >>> sessionlog >>>", "# <<< sessionlog <<<"
IN_PLACE, MISSING, OUT_OF_DATE = "in place", "missing", "out of date"
SIGNATURE = b"`sessionlog install"
PIP_SIGNATURE = b"from sessionlog.cli"
_BLOCK = re.compile(rf"(?ms)^(\xef\xbb\xbf)?{BEGIN}[ \t\r]*$.*?^{END}[ \t\r]*$\n?".encode())
_OUR_HOOK = re.compile(r"sessionlog'? hook \w+ >/dev/null 2>&1 \|\| true")
_BOM = b"\xef\xbb\xbf"


@dataclass
class Piece:
    """A file that is wholly ours."""

    path: str
    what: str
    content: bytes = b""
    mode: int | None = None
    guarded: bool = False  # Someone else's file may have the same name.
    kind: ClassVar[str] = "Piece"
    wholly_ours: ClassVar[bool] = True

    def added_to(self, existing: bytes) -> bytes:
        if self.guarded and existing and not (is_ours(existing) or PIP_SIGNATURE in existing):
            raise Failure("it belongs to another program; --force replaces it and keeps a backup")
        return self.content

    def removed_from(self, existing: bytes) -> bytes:
        return existing if self.guarded and not is_ours(existing) else b""

    def state(self, existing: bytes) -> str:
        has_its_mode = not self.mode or os.access(self.path, os.X_OK)
        if self.added_to(existing) == existing and has_its_mode:
            return IN_PLACE
        return MISSING if self.removed_from(existing) == existing else OUT_OF_DATE

    def by_hand(self) -> str:
        """What to add when the file cannot be written."""
        return ""


def is_ours(content: bytes) -> bool:
    return SIGNATURE in content[:2000] or bool(_OUR_HOOK.search(content[:2000].decode("latin-1")))


class Block(Piece):
    """A marked block in a shell's start-up file, or in git's ignore file."""

    kind = "Block"
    wholly_ours = False

    def added_to(self, existing: bytes) -> bytes:
        self._check(existing)
        if found := _BLOCK.search(existing):
            rest = _BLOCK.sub(b"", existing[found.end() :])
            return existing[: found.start()] + (found[1] or b"") + self.content + rest
        return existing + (b"" if existing[-1:] in (b"", b"\n") else b"\n") + self.content

    def removed_from(self, existing: bytes) -> bytes:
        self._check(existing)
        return _BLOCK.sub(rb"\1", existing)

    def _check(self, existing: bytes) -> None:
        blocks = len(_BLOCK.findall(existing))
        if b"\0" in existing:
            raise Failure("it is not UTF-8 text")
        if not blocks == existing.count(BEGIN.encode()) == existing.count(END.encode()):
            raise Failure(f"its `{BEGIN}` and `{END}` lines do not pair up; remove the stray one")

    def by_hand(self) -> str:
        return self.content.decode(errors="replace")


@dataclass
class HookEntries(Piece):
    """Our entries in a JSON settings file that is the user's."""

    comments: bool = False  # Whether its agent accepts any.
    kind = "Hooks"
    wholly_ours = False

    def added_to(self, existing: bytes) -> bytes:
        settings, ours = _parsed(existing, self.comments), json.loads(self.content)
        for key, value in ours.items():
            if key != "hooks":
                settings.setdefault(key, value)
        hooks = settings.setdefault("hooks", {})
        for event, entries in ours["hooks"].items():
            held = hooks.setdefault(event, [])
            if not isinstance(held, list):
                raise Failure(f"its hooks.{event} is not a list")
            if [entry for entry in held if _holds_ours(entry)] != entries:
                # Ours keeps its place, since Codex's trust in each entry goes by position.
                at = next((nth for nth, entry in enumerate(held) if _holds_ours(entry)), len(held))
                before = held[:at] + _without_ours(held[at : at + 1])
                hooks[event] = before + entries + _without_ours(held[at + 1 :])
        return _written(settings, existing)

    def removed_from(self, existing: bytes) -> bytes:
        if not _OUR_HOOK.search(existing.decode(errors="replace")):
            return existing
        settings = _parsed(existing, comments=True)
        hooks = settings.get("hooks", {})
        for event, held in list(hooks.items()):
            if isinstance(held, list) and _holds_ours(held):
                hooks[event] = _without_ours(held)
                if not hooks[event]:
                    del hooks[event]
        if not hooks:
            settings.pop("hooks", None)
        return _written(settings, existing)

    def by_hand(self) -> str:
        return self.content.decode()

    def places(self) -> list[tuple[str, int]]:
        """The event and the position of each of our entries in the file."""
        hooks = jsonc.read(self.path).get("hooks")
        if not isinstance(hooks, dict):
            return []
        lists = {event: held for event, held in hooks.items() if isinstance(held, list)}
        return [
            (event, n) for event in lists for n, one in enumerate(lists[event]) if _holds_ours(one)
        ]


# By the name that `installed.json` has for each.
KINDS = {kind.kind: kind for kind in (Piece, Block, HookEntries)}


def is_blank(content: bytes) -> bool:
    """Whether a file holds nothing but what we would have started it with."""
    return re.sub(rb"\s", b"", content) in (b"", b"{}", b'{"version":1}')


def _text(content: bytes) -> str:
    text = content.removeprefix(_BOM).decode(errors="surrogateescape")
    return text if jsonc.blanked(text).strip() else text + "{}\n"


def _parsed(content: bytes, comments: bool) -> Json:
    text = _text(content)
    try:
        settings = json.loads(jsonc.blanked(text) if comments else text, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise Failure(f"it is not valid JSON ({error}); correct it and run this again") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise Failure("it is not a JSON object with an object for its hooks")
    return settings


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")


def _written(settings: Json, like: bytes) -> bytes:
    text = json_edits.with_value(_text(like), settings)
    return (_BOM if like.startswith(_BOM) else b"") + text.encode(errors="surrogateescape")


def _holds_ours(entry: Any) -> bool:
    return bool(_OUR_HOOK.search(json.dumps(entry)))


def _without_ours(entries: list[Any]) -> list[Any]:
    """The user may have put a hook of their own into our group."""
    kept = []
    for entry in entries:
        if not _holds_ours(entry):
            kept.append(entry)
        elif isinstance(entry, dict) and (others := _without_ours(entry.get("hooks", []))):
            kept.append(entry | {"hooks": others})
    return kept

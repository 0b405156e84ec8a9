"""The three kinds of thing that the installer puts in place, each as a change to a file's bytes."""

import os
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from sessionlog.agents import AGENTS
from sessionlog.agents.hook_files import OUR_HOOK, JsonEvents
from sessionlog.model import Failure, Json

if TYPE_CHECKING:
    from sessionlog.agents.hook_files import HookFile

BEGIN, END = "# >>> sessionlog >>>", "# <<< sessionlog <<<"
IN_PLACE, MISSING, OUT_OF_DATE = "in place", "missing", "out of date"
SIGNATURE = b"`sessionlog install"
PIP_SIGNATURE = b"from sessionlog.cli"
_BLOCK = re.compile(rf"(?ms)^(\xef\xbb\xbf)?{BEGIN}[ \t\r]*$.*?^{END}[ \t\r]*$\n?".encode())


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

    def is_blank(self, content: bytes) -> bool:
        return not content.strip()

    def by_hand(self) -> str:
        """What to add when the file cannot be written."""
        return ""


def is_ours(content: bytes) -> bool:
    return SIGNATURE in content[:2000] or bool(
        re.search(OUR_HOOK, content[:2000].decode("latin-1"))
    )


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
    """Our entries in a settings file that is the user's."""

    format: HookFile = field(default_factory=JsonEvents)
    kind = "Hooks"
    wholly_ours = False

    def added_to(self, existing: bytes) -> bytes:
        return self.format.with_ours(existing, self.content)

    def removed_from(self, existing: bytes) -> bytes:
        return self.format.without_ours(existing)

    def is_blank(self, content: bytes) -> bool:
        return self.format.is_blank(content)

    def by_hand(self) -> str:
        return self.content.decode()


def recorded(path: str, entry: Json) -> Piece:
    """As `installed.json` has it, which is enough to remove it."""
    what = entry["what"]
    if entry["kind"] == HookEntries.kind:
        agent = AGENTS.get(what.removesuffix(" hook"))
        shared = agent.hooks.shared if agent and agent.hooks else None
        return HookEntries(path, what, format=shared or JsonEvents())
    kind = Block if entry["kind"] == Block.kind else Piece
    return kind(path, what, guarded=entry["guarded"])

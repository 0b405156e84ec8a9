"""The values that cross packages.

They are plain classes because importing `dataclasses` or `typing` would take longer than all the
work that the hook does. For the same reason modules define `TYPE_CHECKING` themselves.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

Json = dict[str, "Any"]
Key = tuple[str, str]  # A session's agent and id.

# What an event is. The last two are bookkeeping: nobody said them.
PROMPT = "prompt"
REPLY = "reply"
THINKING = "thinking"
CALL = "call"
RESULT = "result"
NOTIFICATION = "notification"
SYSTEM = "system"
USAGE = "usage"
SPAWN = "spawn"


class Failure(Exception):
    """Something the user can act on. The message names the cause and the way out."""


class Usage:
    """Disjoint token counts."""

    __slots__ = ("cache_read", "cache_write", "input", "output")

    def __init__(
        self, input: int = 0, output: int = 0, cache_read: int = 0, cache_write: int = 0
    ) -> None:
        self.input = input
        self.output = output
        self.cache_read = cache_read
        self.cache_write = cache_write

    def __iter__(self) -> Iterator[int]:
        return iter((self.input, self.output, self.cache_read, self.cache_write))

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
        )

    def by_kind(self) -> dict[str, int]:
        return dict(zip(("input", "output", "cache_read", "cache_write"), self, strict=True))


class Event:
    """One thing that was said or done.

    `ref` ties events together: a call, its result and the sub-agent that it spawned share one,
    and a usage event replaces an earlier one with the same `ref`.
    """

    time = 0.0
    path = ""  # The file or database of the source record,
    position = 0  # and the record's byte offset or row number there.
    thread = ""  # The sub-agent that this event belongs to, where one file holds several.
    child = ""  # The sub-agent that this event starts or reports on.
    abandoned = False
    arguments: Any = None
    files: Sequence[str] = ()
    images: Sequence[str] = ()  # As `data:` URLs.
    side_file = ""  # Holds the whole of a result that the record only previews.
    usage: Usage | None = None
    cost: float | None = None

    def __init__(
        self, kind: str, text: str = "", label: str = "", ref: str = "", failed: bool = False
    ) -> None:
        self.kind = kind
        self.text = text
        self.label = label  # A call's tool, a usage's model, or what sort of system event it is.
        self.ref = ref
        self.failed = failed


class Source:
    """Where a session, or one part of it such as a sub-agent, is stored."""

    __slots__ = ("agent", "archived", "id", "mtime", "parent", "path", "root", "size", "stamp")

    def __init__(
        self,
        agent: str,
        root: str,
        path: str,
        id: str = "",
        parent: str | None = "",
        archived: bool = False,
    ) -> None:
        self.agent = agent
        self.root = root
        self.path = path
        self.id = id  # Empty when only the records can tell.
        self.parent = parent  # Empty at top level; None when only the records can tell.
        self.archived = archived
        self.stamp = 0  # Changes whenever the content may have. Zero until it is taken.
        self.mtime = 0.0
        self.size = 0

    @property
    def key(self) -> str:
        return f"{self.path}#{self.id}"


class Session:
    """What is known about a session. Only what differs from these defaults is stored."""

    agent = ""
    id = ""
    parent = ""  # For a sub-agent, the top-level session.
    root = ""
    path = ""
    size = 0
    name = ""
    auto_title = ""
    first_prompt = ""
    cwd: str | None = None
    moved_from: str | None = None  # The folder that the agent recorded, when the user moved it.
    branch: str | None = None
    started = 0.0
    updated = 0.0
    prompted = 0.0
    prompts = 0
    messages = 0
    tokens: Sequence[int] | None = None
    cost: float | None = None
    costs: Json | None = None  # {"seconds": {what: n}, "models": {model: dollars}}
    headless = False
    resumable = True
    forkable = True  # False where the agent can fork, but not in the version that wrote it.
    archived = False  # It is read from a copy of ours,
    trashed = False  # which may lie in the trash.
    oversized = 0  # Records that were passed over for their size.
    pid: int | None = None

    def __init__(self, **facts: Any) -> None:
        self.__dict__ = facts

    @property
    def key(self) -> Key:
        return self.agent, self.id

    @property
    def title(self) -> str:
        return self.name or self.auto_title or self.first_prompt or "(untitled)"

    @property
    def listable(self) -> bool:
        return bool(self.id and self.prompts > 0 and not self.parent)

    @property
    def standing(self) -> tuple[bool, bool, float, bool, str]:
        """Among several copies of one session, the greatest is the one to use."""
        return not self.archived, self.resumable, self.updated, self.cwd is not None, self.path

    @property
    def owner(self) -> Key:
        """The key of the top-level session that this is, or is a sub-agent of."""
        return self.agent, self.parent or self.id

    @property
    def usage(self) -> Usage | None:
        return None if self.tokens is None else Usage(*self.tokens)

    @property
    def state(self) -> str:
        if not self.resumable:
            return "read-only"
        if self.archived:
            return "trashed" if self.trashed else "archived"
        return "ready" if self.cwd and os.path.isdir(self.cwd) else "folder-missing"

    def source(self) -> Source:
        source = Source(self.agent, self.root, self.path, self.id, self.parent, self.archived)
        source.size = self.size
        return source

    def with_totals(self, parts: Iterable[Session]) -> Session:
        """With what all its parts spent. Of several copies of one file, the last counts."""
        distinct = {(p.id, os.path.basename(p.path).partition(".")[0]): p for p in parts}.values()
        total = Session(**vars(self))
        if counts := [part.tokens for part in distinct if part.tokens]:
            total.tokens = [sum(kind) for kind in zip(*counts, strict=True)]
        # A cost with a breakdown is the agent's own total, which covers the sub-agents.
        costs = [part.cost for part in distinct if part.cost is not None]
        if costs and not self.costs:
            total.cost = sum(costs)
        total.oversized = sum(part.oversized for part in distinct)
        return total

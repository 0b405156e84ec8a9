"""The values that cross packages.

They are plain classes because importing `dataclasses` or `typing` would take longer than all the
work that the hook does. For the same reason modules define `TYPE_CHECKING` themselves.
"""

import os
from operator import attrgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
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
# The label of a prompt that starts no turn. Only the first of these counts as a prompt.
MID_TURN = "mid-turn"
ANSWER = "answer"  # To the agent's question, or to its request to use a tool.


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
    question = ""  # That an answer is to.
    diff = ""  # What a result's call changed, as the agent recorded it.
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

    def facts(self) -> Json:
        """Those that differ from the defaults, for `from_facts`."""
        return vars(self)

    @classmethod
    def from_facts(cls, facts: Json) -> Event:
        event = cls(facts["kind"])
        vars(event).update(facts)
        return event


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

    @staticmethod
    def path_in(key: str) -> str:
        return key.rpartition("#")[0]


class Session:
    """What is known about a session. A name that is none of its fields is an error."""

    # In the order of the parameters, which is the order in which the caches store them.
    __slots__ = (  # noqa: RUF023
        "agent", "id", "parent", "root", "path", "size", "name", "auto_title", "first_prompt",
        "cwd", "moved_from", "branch", "branches", "forked_from", "started", "updated", "prompted",
        "prompts", "messages", "worked", "tokens", "cost", "costs", "headless", "resumable",
        "generation", "archived", "trashed", "oversized", "pid", "interrupted", "given_name",
        "pinned", "hidden", "flags", "bypass", "launcher",
    )  # fmt: skip

    def __init__(
        self,
        agent: str = "",
        id: str = "",
        parent: str = "",
        root: str = "",
        path: str = "",
        size: int = 0,
        name: str = "",
        auto_title: str = "",
        first_prompt: str = "",
        cwd: str | None = None,
        moved_from: str | None = None,
        branch: str | None = None,
        branches: tuple[str, ...] = (),
        forked_from: str | None = None,
        started: float = 0.0,
        updated: float = 0.0,
        prompted: float = 0.0,
        prompts: int = 0,
        messages: int = 0,
        worked: bool = False,
        tokens: Sequence[int] | None = None,
        cost: float | None = None,
        costs: Json | None = None,
        headless: bool = False,
        resumable: bool = True,
        generation: int = 0,
        archived: bool = False,
        trashed: bool = False,
        oversized: int = 0,
        pid: int | None = None,
        interrupted: bool = False,
        given_name: str = "",
        pinned: bool = False,
        hidden: bool = False,
        flags: Sequence[str] = (),
        bypass: Sequence[str] = (),
        launcher: Sequence[str] = (),
    ) -> None:
        self.agent = agent
        self.id = id
        self.parent = parent  # For a sub-agent, the top-level session.
        self.root = root
        self.path = path
        self.size = size
        self.name = name
        self.auto_title = auto_title
        self.first_prompt = first_prompt  # The first that says something, as a title.
        self.cwd = cwd
        self.moved_from = moved_from  # The folder that the agent recorded, when the user moved it.
        self.branch = branch  # The last,
        self.branches = branches  # and each that it was on.
        self.forked_from = forked_from
        self.started = started
        self.updated = updated
        self.prompted = prompted
        self.prompts = prompts
        self.messages = messages
        self.worked = worked  # The agent replied, or called a tool.
        self.tokens = tokens
        self.cost = cost
        self.costs = costs  # {"seconds": {what: n}, "models": {model: dollars}, "until": time}
        self.headless = headless
        self.resumable = resumable
        self.generation = generation  # Of its store, where the agent's commands differ by that.
        self.archived = archived  # It is read from a copy of ours,
        self.trashed = trashed  # which may lie in the trash.
        self.oversized = oversized  # Records that were passed over for their size.
        self.pid = pid
        self.interrupted = interrupted  # It was open when its terminal or machine went.
        self.given_name = given_name  # This and the next two are the user's marks.
        self.pinned = pinned
        self.hidden = hidden
        self.flags = flags  # With which it was started, and is resumed.
        self.bypass = bypass  # Further ones, which need the user's yes.
        self.launcher = launcher  # What the user starts its agent with, in place of the program.

    def facts(self) -> tuple[Any, ...]:
        """Plain values, from which `Session(*facts)` makes the same session."""
        facts: tuple[Any, ...] = _FACTS(self)
        return facts

    def copy(self) -> Session:
        return Session(*self.facts())

    @property
    def key(self) -> Key:
        return self.agent, self.id

    @property
    def title(self) -> str:
        return self.given_name or self.name or self.auto_title or self.first_prompt or "(untitled)"

    @property
    def listable(self) -> bool:
        return bool(self.id and (self.prompts or self.worked) and not self.parent)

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

    def discount(self, copied: Sequence[int]) -> None:
        """Leave out tokens that count towards another session."""
        if self.tokens:
            self.tokens = [max(0, a - b) for a, b in zip(self.tokens, copied, strict=True)]

    def with_totals(self, parts: Iterable[Session]) -> Session:
        """With what all its parts spent. Of several copies of one file, the best counts."""
        distinct = best_copies(parts, file_of).values()
        total = self.copy()
        if counts := [part.tokens for part in distinct if part.tokens]:
            total.tokens = [sum(kind) for kind in zip(*counts, strict=True)]
        # A cost with a breakdown is the agent's own total, which covers the sub-agents.
        costs = [part.cost for part in distinct if part.cost is not None]
        if costs and not self.costs:
            total.cost = sum(costs)
        if self.tokens is None:  # The sub-agents' alone would pass for the whole.
            total.tokens = None
        total.oversized = sum(part.oversized for part in distinct)
        return total


_FACTS = attrgetter(*Session.__slots__)


def file_of(part: Session) -> Key:
    """The same for each copy of a file, in whichever store."""
    return part.id, os.path.basename(part.path).partition(".")[0]


def best_copies(
    sessions: Iterable[Session], same: Callable[[Session], Key] = attrgetter("key")
) -> dict[Key, Session]:
    """Of those that are the `same`, the one to use: the agent's own, then the most complete."""

    def standing(copy: Session) -> tuple[bool, bool, float, bool, str]:
        return not copy.archived, copy.resumable, copy.updated, copy.cwd is not None, copy.path

    best: dict[Key, Session] = {}
    for session in sessions:
        rival = best.setdefault(key := same(session), session)
        if rival is not session and standing(session) > standing(rival):
            best[key] = session
    return best

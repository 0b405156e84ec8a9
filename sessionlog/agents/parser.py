"""The base of each agent's one parser, and the helpers for reading loosely typed records."""

from datetime import UTC, datetime
from operator import add, sub

from sessionlog.agents import spending
from sessionlog.model import PROMPT, SPAWN, SYSTEM, USAGE, Event, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from sessionlog.model import Json, Session

_RECENT_CALLS = 24  # The records of one model call lie close together.
_MOST_UNKNOWN_KINDS = 20
# What follows `/goal` to manage a goal, and sets none.
_GOAL_CONTROLS = ("", "clear", "stop", "off", "reset", "none", "cancel", "pause", "resume", "edit")


class Parser:
    """Turns records into events, and notes facts such as the title on `session`.

    It may assume that a record has its documented shape: one that does not is passed over,
    and counted with the kinds that it does not know.
    """

    # The last line holding each of these is parsed even when the middle of a file is skipped.
    landmarks: tuple[bytes, ...] = ()
    counts_tokens = True

    def __init__(self, session: Session, state: Json, full: bool) -> None:
        self.session = session
        self.state = state  # Plain values that must survive until the file has grown.
        self.full = full  # False when the caller can do without thinking and successful results.
        self.inherited = False  # The current record is history from another session.
        self.inherited_until = 0.0  # The time of this reading's last model call that is so.
        self.position = 0
        self.seen: dict[str, None] = {}  # The ids of the records so far, in their order.
        # For telling unmarked copies: each call by its `ref`, and see `anchor`.
        self.calls: spending.Calls = {}
        self.spending: spending.Spending = {}  # Of this reading alone.
        self.record: Json = {}
        self.anchors: list[str] = []
        self._parents: dict[str, tuple[str | None, int]] = {}
        self.leaf: str | None = None
        self._stamp: object = None
        self._seconds = 0.0

    def needless(self, line: bytes) -> bool:
        """Whether a line certainly holds nothing for a caller that does not want all."""
        return False

    def explains(self, line: bytes) -> bool:
        """Whether a line may decide what another means, and so must not be skipped in a scan."""
        return False

    def describe(self, companion: Json) -> None:
        """Note the facts of `Layout.companion`. It comes before the records, in each reading."""

    def parse(self, record: Json) -> Iterable[Event]:
        raise NotImplementedError

    def finish(self) -> Iterable[Event]:
        """What was held back for a record that has not come. The file may yet grow."""
        return ()

    def is_new(self, id: str) -> bool:
        """False for a record that was written before."""
        if id in self.seen:
            return False
        self.seen[id] = None
        return True

    def pass_over(self, kind: object) -> None:
        """Count a record of a kind, or in a shape, that the parser does not know."""
        unknown, name = self.state.setdefault("unknown", {}), str(kind)[:60]
        if name in unknown or len(unknown) < _MOST_UNKNOWN_KINDS:
            unknown[name] = unknown.get(name, 0) + 1

    def on_branch(self, branch: object) -> None:
        session = self.session
        if branch != session.branch and isinstance(branch, str) and branch not in ("", "HEAD"):
            session.branch = branch
            if branch not in session.branches:
                session.branches += (branch,)

    def anchor(self, id: str) -> None:
        """Note the first call, and the first after a compaction: a copy starts with one of them."""
        if not self.state.get("anchored"):
            self.state["anchored"] = True
            self.anchors.append(str(id))

    def time(self, record: Json) -> float:
        stamp = record.get("timestamp")
        if stamp is not self._stamp:  # A record's events and its spending each ask.
            self._stamp, self._seconds = stamp, seconds(stamp)
        return self._seconds

    def spend(
        self,
        model: object,
        counts: Sequence[Any],
        ref: str = "",
        cost: object = None,
        is_total: bool = False,
    ) -> Sequence[Event]:
        """Count a model call's input, output, cache-read and cache-write tokens.

        A fifth count says how many of the last are cached for an hour, which costs more. They
        replace those of a recent call with the same `ref`. A total is of many calls.
        """
        session = self.session
        recent = self.state.setdefault("recent_calls", {})
        session.tokens = session.tokens or [0, 0, 0, 0]
        if self.inherited:
            self.inherited_until = max(self.inherited_until, self.time(self.record))
            return ()
        if (before := recent.get(ref)) == counts:
            return ()
        now = added = tuple([n if type(n) is int and 0 < n < 1e15 else 0 for n in (*counts, 0)[:5]])
        moment = self.time(self.record) or session.updated
        key = spending.key(moment, text_of(model), 0 if is_total else now[0] + now[2] + now[3])
        if ref:
            if before:
                added = tuple(map(sub, now, before, strict=True))
            elif len(recent) >= _RECENT_CALLS:
                del recent[next(iter(recent))]
            recent[ref] = now
            self.calls[ref] = moment, key, now
        session.tokens = list(map(add, session.tokens, added[:4], strict=True))
        dollars = number(cost)
        spending.add(self.spending, key, (*added, dollars, 0))
        if cost is not None:
            session.cost = (session.cost or 0) + dollars
        if not self.full:
            return ()
        event = Event(USAGE, "", text_of(model), ref)
        event.usage, event.cost = Usage(*now[:4]), dollars
        return (event,)

    def charge(self, model: object, dollars: float) -> None:
        """A session's whole cost, where its tokens are not recorded."""
        self.session.cost = dollars
        key = spending.key(self.session.updated, text_of(model), 0)
        spending.add(self.spending, key, (0, 0, 0, 0, 0, dollars, 0))

    def kind(self, record: Json) -> str:
        """What the raw inspector calls a record."""
        inner = record.get("payload") or record.get("attachment") or record.get("message")
        detail = inner.get("type") if isinstance(inner, dict) else record.get("subtype")
        kind = record.get("type") or record.get("role") or record.get("table") or [*record, ""][0]
        return f"{kind}/{detail}" if detail and detail != "message" else str(kind)

    def link(self, node: str, parent: str | None, is_leaf: bool = True) -> None:
        """Note the current record's place in the conversation's tree."""
        if self.full and isinstance(node, str):
            self._parents.setdefault(node, (text_of(parent) or None, self.position))
            if is_leaf:
                self.leaf = node

    def rewind(self, node: str) -> None:
        """Continue from just before `node`."""
        if node in self._parents:
            self.leaf = self._parents[node][0]

    def abandoned(self) -> set[int]:
        """The positions of the records that the live conversation does not pass through."""
        live: set[str] = set()
        node, earliest = self.leaf, 0
        while node is not None and node not in live:
            if node not in self._parents:  # The chain is broken: what lies before is unknown.
                break
            live.add(node)
            node, earliest = self._parents[node]
        known_from = 0 if node is None else earliest
        return {at for n, (_, at) in self._parents.items() if n not in live and at >= known_from}


def seconds(value: object) -> float:
    """From ISO 8601 or milliseconds; zero when it is neither."""
    if not isinstance(value, str):
        return number(value) / 1000
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return 0.0
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def number(value: object) -> float:
    return value if isinstance(value, int | float) and 0 < value < 1e15 else 0


def text_of(content: Any) -> str:
    """The text of a string, or of a list of blocks."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        texts = [block.get("text") for block in content if isinstance(block, dict)]
        return "\n".join([text for text in texts if text and isinstance(text, str)])
    return ""


def as_blocks(content: str | list[Json]) -> list[Json]:
    """A message's content, for which a string stands where it is one block of text."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def with_images(event: Event, content: Any) -> Event:
    """Attach the inline images in a list of blocks, in any of the model vendors' spellings."""
    if not isinstance(content, list):
        return event
    found: list[str] = []
    for block in content:
        if not isinstance(block, dict) or "text" in block:
            continue
        image = block.get("source") or block.get("inlineData") or block
        url = block.get("image_url") or block.get("url") or block.get("uri")
        if isinstance(url, str):
            found.append(url)
        elif isinstance(image, dict) and "data" in image:
            kind = image.get("media_type") or image.get("mimeType") or image.get("mime")
            found.append(f"data:{kind};base64,{image['data']}")
    if found:
        event.images = [url for url in found if url.startswith("data:image/")]
    return event


def uncached(usage: Json, keys: Sequence[str]) -> tuple[float, ...]:
    """The counts for `spend`, where the recorded input includes what was cached."""
    sent, output, read, written = (number(usage.get(key)) for key in keys)
    return sent - read - written, output, read, written


def spawned(child: str, ref: str, description: str = "") -> Event:
    event = Event(SPAWN, description, ref=ref)
    event.child = child
    return event


def goal(objective: str) -> Event | None:
    """`/goal TEXT` sets an agent to work as a prompt does."""
    if objective.strip().lower() in _GOAL_CONTROLS:
        return None
    return Event(PROMPT, f"/goal {objective.strip()}")


def compaction(summary: object = "") -> Event:
    return Event(SYSTEM, text_of(summary), "compaction")


def interruption() -> Event:
    return Event(SYSTEM, "", "interruption")


def error(message: object) -> Event:
    return Event(SYSTEM, text_of(message), "error", failed=True)


def context(text: object) -> Event:
    """Something that the harness put before the model."""
    return Event(SYSTEM, text_of(text), "context")

"""One conversation laid out as blocks. Its events wait in a temporary file, not in memory."""

import marshal
from array import array
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import IO

from sessionlog import model
from sessionlog.agents import commits, tools
from sessionlog.model import Event, Source, Usage
from sessionlog.text.cleaning import one_line

BLOCKS_A_PAGE = 40
ASSISTANT, TOOLS = "assistant", "tools"


@dataclass(slots=True)
class Turn:
    """What the model spent between one prompt and the next."""

    calls: dict[object, Event] = field(default_factory=dict)
    last_block: int = -1

    @property
    def usage(self) -> Usage:
        return sum((call.usage for call in self.calls.values() if call.usage), Usage())

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(call.label for call in self.calls.values() if call.label))


@dataclass(slots=True)
class Block:
    kind: str  # ASSISTANT, TOOLS, or the kind of its one event.
    time: float
    turn: Turn
    abandoned: bool
    events: list[int] = field(default_factory=list)


class Thread:
    """The main conversation, or a sub-agent's. An event's number is its place in it."""

    def __init__(self, id: str, source: Source, spool: IO[bytes]) -> None:
        self.id = id
        self.source = source
        self.blocks: list[Block] = []
        self.page_versions: list[int] = []
        self.results: dict[int, int] = {}  # By the number of the call.
        self.calls: dict[str, int] = {}  # By `ref`.
        self.kinds: Counter[str] = Counter()
        self.tools: Counter[str] = Counter()
        self.outline: list[tuple[int, str]] = []
        self.changing_calls: list[int] = []  # Those that write a file, or may commit.
        self._spool = spool
        self._offsets, self._lengths, self._block_of = array("q"), array("q"), array("l")
        self._prompt_at: dict[int, int] = {}  # A block's position in the source.
        self._early_results: dict[str, int] = {}  # Those without a call so far, by `ref`.
        self._call_of: dict[int, int] = {}
        self._turn = Turn()
        self._trailing_thoughts = 0

    def __len__(self) -> int:
        return len(self._offsets)

    def event(self, number: int) -> Event:
        self._spool.seek(self._offsets[number])
        return Event.from_facts(marshal.loads(self._spool.read(self._lengths[number])))

    def page_of(self, number: int) -> int:
        return self._block_of[number] // BLOCKS_A_PAGE

    def shown_as(self, number: int) -> int:
        """A result is shown with its call."""
        return self._call_of.get(number, number)

    def is_abandoned(self, number: int) -> bool:
        return self.blocks[self._block_of[number]].abandoned

    def page(self, page: int) -> Iterator[tuple[int, Block]]:
        start = page * BLOCKS_A_PAGE
        return enumerate(self.blocks[start : start + BLOCKS_A_PAGE], start)

    def add(self, event: Event) -> None:
        if event.kind == model.USAGE:
            self._turn.calls[event.ref or len(self._turn.calls)] = event
            self._touch(self._turn.last_block)
            return
        number = self._store(event)
        if event.kind == model.CALL and _may_change(event):
            self.changing_calls.append(number)
        call = self.calls.get(event.ref) if event.kind == model.RESULT else None
        if call is not None and call not in self.results:
            self.results[call], self._call_of[number] = number, call
            self._block_of.append(self._block_of[call])
            self._touch(self._block_of[call])
            return
        if event.kind == model.CALL and event.ref in self._early_results:
            self._join(number, event, self._early_results.pop(event.ref))
            return
        if event.kind == model.RESULT and event.ref and call is None:
            self._early_results[event.ref] = number
        self._block_for(event).events.append(number)
        self._block_of.append(len(self.blocks) - 1)
        self._touch(len(self.blocks) - 1)
        self._trailing_thoughts = self._trailing_thoughts + 1 if event.kind == model.THINKING else 0
        if event.kind in (model.CALL, model.RESULT):
            self.tools[event.label or "result"] += 1
            if event.kind == model.CALL and event.ref:
                self.calls[event.ref] = number
        else:
            self.kinds[event.kind] += 1
        if event.kind == model.PROMPT and event.label != model.ANSWER:
            self.outline.append((number, one_line(event.text, 90) or "(image)"))
            if event.path == self.source.path and not event.label:
                self._prompt_at[len(self.blocks) - 1] = event.position

    def _join(self, number: int, call: Event, result: int) -> None:
        """A call takes the place of its result, which was written first."""
        nth = self._block_of[result]
        events = self.blocks[nth].events
        events[events.index(result)] = number
        self._block_of.append(nth)
        self.calls[call.ref] = number
        self.results[number], self._call_of[result] = result, number
        self.tools[call.label or "result"] += 1
        self.tools -= Counter(result=1)
        self._touch(nth)

    def _store(self, event: Event) -> int:
        try:
            data = marshal.dumps(event.facts())
        except ValueError:  # Nested deeper than anything could show.
            data = marshal.dumps(event.facts() | {"arguments": {}})
        self._offsets.append(self._spool.seek(0, 2))
        self._lengths.append(self._spool.write(data))
        return len(self) - 1

    def _block_for(self, event: Event) -> Block:
        """Calls gather in one block until something is said. Thinking joins what follows it."""
        kind, last = event.kind, self.blocks[-1] if self.blocks else None
        if kind in (model.CALL, model.RESULT):
            kind = TOOLS
        elif kind in (model.REPLY, model.THINKING):
            kind = ASSISTANT
        if last and last.abandoned == event.abandoned and last.kind in (TOOLS, ASSISTANT):
            only_thoughts = len(last.events) == self._trailing_thoughts
            if kind == TOOLS and only_thoughts:
                last.kind = TOOLS
            if kind == last.kind or event.kind == model.THINKING:
                return last
        if kind == model.PROMPT and not event.label:
            self._turn = Turn()
        block = Block(kind, event.time, self._turn, event.abandoned)
        if last and last.kind == TOOLS and kind == ASSISTANT and self._trailing_thoughts:
            block.events = last.events[-self._trailing_thoughts :]
            del last.events[-self._trailing_thoughts :]
            self._touch(len(self.blocks) - 1)
            for number in block.events:
                self._block_of[number] = len(self.blocks)
        if kind in (TOOLS, ASSISTANT):
            self._touch(self._turn.last_block)
            self._turn.last_block = len(self.blocks)
        self.blocks.append(block)
        return block

    def _touch(self, block: int) -> None:
        page = block // BLOCKS_A_PAGE
        if page == len(self.page_versions):
            self.page_versions.append(0)
        if block >= 0:
            self.page_versions[page] += 1

    def touch_call(self, ref: str) -> None:
        if ref in self.calls:
            self._touch(self._block_of[self.calls[ref]])

    def mark_abandoned(self, positions: Collection[int]) -> None:
        """A prompt that the conversation no longer passes through takes its whole turn along."""
        left = False
        for nth, block in enumerate(self.blocks):
            if nth in self._prompt_at:
                left = self._prompt_at[nth] in positions
            if left and not block.abandoned:
                block.abandoned = True
                self._touch(nth)


def _may_change(call: Event) -> bool:
    return tools.writes(call) if call.files else commits.may_commit(tools.command(call))

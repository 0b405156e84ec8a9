"""One thread as it is to be shown: each call with its result, and each sub-agent by name."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sessionlog import model
from sessionlog.agents import titles, tools
from sessionlog.agents.reading import whole_text
from sessionlog.model import Event
from sessionlog.text.cleaning import one_line
from sessionlog.text.masking import MASK, mask
from sessionlog.text.secret_values import is_secret
from sessionlog.transcript.thread import Block, Thread
from sessionlog.transcript.transcript import Transcript

_DEEPEST = 100


@dataclass
class Item:
    """An event as shown, with the result of a call."""

    number: int
    event: Event
    result_number: int | None = None
    result: Event | None = None
    child: str = ""

    @property
    def is_tool(self) -> bool:
        return self.event.kind in (model.CALL, model.RESULT)

    @property
    def failed(self) -> bool:
        return bool(self.result and self.result.failed)

    @property
    def changes(self) -> tuple[int, int] | None:
        """The lines that a call added and removed."""
        if self.event.kind != model.CALL or self.failed:
            return None
        kind, text = tools.change(self.event, self.result)
        if kind == tools.DIFF:
            return tools.added_and_removed(text)
        return (len(text.splitlines()), 0) if text else None


class Conversation:
    """With `whole`, each result is read in full, where its record only previews it."""

    def __init__(
        self, transcript: Transcript, thread: Thread, whole: bool = False, masked: bool = False
    ) -> None:
        self.transcript = transcript
        self.thread = thread
        self.whole = whole
        self.masked = masked
        self._prompt_lines: dict[int, str] = {}

    def event(self, number: int, whole: bool = False) -> Event:
        event = self.thread.event(number)
        if event.side_file and (whole or self.whole):
            event.text = whole_text(self.thread.source, event)
        if self.masked:
            event.text, event.arguments = mask(event.text), _masked(event.arguments)
            event.diff, event.question = mask(event.diff), mask(event.question)
            event.files = [mask(file) for file in event.files]
        return event

    def item(self, number: int, whole: bool = False) -> Item:
        item = Item(number, self.event(number, whole))
        if item.event.kind == model.RESULT:
            item.result_number, item.result = number, item.event
        elif (result := self.thread.results.get(number)) is not None:
            item.result_number, item.result = result, self.event(result, whole)
        child = item.event.child or self.transcript.started_by.get(item.event.ref, "")
        item.child = child if child in self.transcript.threads else ""
        return item

    def blocks(self, page: int) -> Iterator[tuple[int, Block, list[Item]]]:
        for nth, block in self.thread.page(page):
            yield nth, block, [self.item(number) for number in block.events]

    def all_blocks(self) -> Iterator[tuple[Block, list[Item]]]:
        for block in self.thread.blocks:
            yield block, [self.item(number) for number in block.events]

    def subject(self, event: Event) -> str:
        cwd = self.transcript.session.cwd
        return one_line(event.text.replace(f"{cwd}/", "") if event.files else event.text, 240)

    def prompt_line(self, number: int) -> str:
        """Masking must come before the cut, which could leave half a key."""
        if number not in self._prompt_lines:
            self._prompt_lines[number] = one_line(self.event(number).text, 90) or "(image)"
        return self._prompt_lines[number]

    def label(self, child: str) -> str:
        label = self.transcript.label_of(child)
        return one_line(mask(label) if self.masked else label, 70)


def is_typed(event: Event) -> bool:
    """Whether a person wrote it. A plan that they accepted is the agent's Markdown."""
    return event.kind == model.PROMPT and not titles.is_plan(event.text)


def of_whole(transcript: Transcript, masked: bool) -> list[Conversation]:
    """Read to the end, for an export. The main conversation comes first."""
    transcript.advance()
    session = transcript.session
    if masked:
        session.branch = session.branch and mask(session.branch)
        session.launcher = ()  # It can set a key, and means nothing to anyone else.
    return [Conversation(transcript, each, True, masked) for each in transcript.threads.values()]


def _masked(value: Any, key: str = "", depth: int = 0) -> Any:
    if isinstance(value, str):  # The key is often all that gives a secret away.
        return MASK if is_secret(key, value) else mask(value)
    if depth > _DEEPEST:
        return None
    if isinstance(value, dict):
        return {mask(k): _masked(v, k, depth + 1) for k, v in value.items()}
    if isinstance(value, list):
        return [_masked(item, key, depth + 1) for item in value]
    return value

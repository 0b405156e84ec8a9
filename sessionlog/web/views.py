"""What the templates are given. The page and the export share both."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from sessionlog import model
from sessionlog.actions import launch
from sessionlog.agents import tools
from sessionlog.agents.reading import whole_text
from sessionlog.model import Event, Json
from sessionlog.system import folders
from sessionlog.text.cleaning import one_line
from sessionlog.text.wording import age, clock, compact, counted
from sessionlog.transcript.thread import Block, Thread
from sessionlog.transcript.transcript import MAIN, Transcript
from sessionlog.web import markup

LONGEST_SHOWN = 300_000  # Characters. The page links to the rest.
_HERE = os.path.dirname(__file__)
STATIC = os.path.join(_HERE, "static")
_SYSTEM_NAMES = {
    "compaction": "Conversation compacted",
    "interruption": "Interrupted",
    "rewind": "Rewound",
    "context": "Injected context",
}

templates = Environment(
    loader=FileSystemLoader(os.path.join(_HERE, "templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {
    "age": age,
    "clock": clock,
    "compact": compact,
    "counted": counted,
    "one_line": one_line,
    "tilde": folders.tilde,
    "project": folders.project,
    "resume_command": launch.shell_command,
    "prose": markup.prose,
    "code": markup.code,
}
templates.tests["safe_image"] = markup.is_safe_image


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
        if self.event.kind != model.CALL:
            return None
        if diff := tools.diff(self.event):
            return ("\n" + diff).count("\n+"), ("\n" + diff).count("\n-")
        content = tools.written(self.event)
        return (len(content.splitlines()), 0) if content else None


class View:
    """One thread of a transcript. `clean` is applied to each event before it is shown."""

    def __init__(
        self, transcript: Transcript, thread: Thread, clean: Callable[[Event], Event] | None = None
    ) -> None:
        self.transcript = transcript
        self.thread = thread
        self.offline = clean is not None
        self.limit = None if self.offline else LONGEST_SHOWN
        self._clean = clean

    def event(self, number: int, whole: bool = False) -> Event:
        event = self.thread.event(number)
        if event.side_file and (whole or self.offline):
            event.text = whole_text(self.thread.source, event)
        return self._clean(event) if self._clean else event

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

    def subject(self, event: Event) -> str:
        cwd = self.transcript.session.cwd
        return one_line(event.text.replace(f"{cwd}/", "") if event.files else event.text, 240)

    def sections(self, item: Item) -> Iterator[tuple[Markup, int | None]]:
        """A call's input, then its output; each with the number of its event if it was cut."""
        call, result = item.event, item.result
        file = call.files[0] if call.files else ""
        parts: list[tuple[str, str, str, int | None]] = []
        if call.kind == model.CALL:
            if diff := tools.diff(call):
                parts.append((diff, "diff", "", item.number))
            elif content := tools.written(call):
                parts.append((content, "", file, item.number))
            elif command := tools.command(call):
                parts.append((command, "bash", "", item.number))
            elif len(call.arguments) > len(call.files):
                parts.append((as_json(call.arguments), "json", "", item.number))
        if result and result.text:
            reads = call.label.lower() in ("read", "read_file", "view") and not result.failed
            parts.append((result.text, "", file if reads else "", item.result_number))
        for body, language, name, number in parts:
            shown = body[: self.limit]
            yield markup.code(shown, language, name), number if shown != body else None

    def anchor(self, number: int, thread: str | None = None) -> str:
        thread = self.thread.id if thread is None else thread
        return f"e{number}-{thread}" if self.offline and thread else f"e{number}"

    def address(self, thread: str, number: int | None = None) -> str:
        if self.offline:
            return f"#{self.anchor(number or 0, thread)}"
        query = f"?agent={quote(thread)}" if thread else ""
        return f"/{self.transcript.session.id}{query}{'' if number is None else f'#e{number}'}"

    def text_address(self, number: int) -> str:
        return f"/{self.transcript.session.id}/event/{number}/text?agent={quote(self.thread.id)}"

    def label(self, child: str) -> str:
        label = Event(model.SPAWN, self.transcript.label_of(child))
        return one_line((self._clean(label) if self._clean else label).text, 70)

    @staticmethod
    def system_name(event: Event) -> str:
        return _SYSTEM_NAMES.get(event.label) or (event.label or event.kind).capitalize()

    def costs(self) -> Json:
        """The agent's own breakdown, or else one from each call's recorded cost."""
        session = self.transcript.session
        models: dict[str, float] = {}
        for thread in () if session.costs else self.transcript.threads.values():
            for turn in {id(block.turn): block.turn for block in thread.blocks}.values():
                for call in turn.calls.values():
                    name = call.label or "summaries"
                    models[name] = models.get(name, 0) + (call.cost or 0)
        elapsed = {"total": session.updated - session.started}
        return session.costs or {"seconds": elapsed, "models": models}

    def way_back(self) -> str:
        thread, call = self.transcript.caller_of(self.thread.id)
        return self.address(thread.id, call)

    def state(self) -> Json:
        """What the page's script needs to draw the side pane and to keep up."""
        transcript, thread = self.transcript, self.thread
        return {
            "version": f"{transcript.generation}.{transcript.version}",
            "loading": transcript.loading,
            "pages": [f"{transcript.generation}.{version}" for version in thread.page_versions],
            "kinds": list(thread.kinds.items()),
            "tools": thread.tools.most_common(),
            "outline": thread.outline,
            "agents": [
                [self.address(child), self.label(child)]
                for child in transcript.threads
                if child != MAIN
            ],
        }


def as_json(value: object) -> str:
    try:
        return json.dumps(value, indent=2, ensure_ascii=False)
    except RecursionError:
        return "(nested too deeply to show)"

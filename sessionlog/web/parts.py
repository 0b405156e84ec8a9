"""The texts that a page shows of an event. The templates draw these, and Find looks in them."""

from dataclasses import dataclass

from sessionlog import model
from sessionlog.agents import tools
from sessionlog.text.cleaning import one_line, printable
from sessionlog.transcript.conversation import Conversation, Item, is_typed
from sessionlog.web import markup

# How a part is drawn.
LINE, QUESTION, TYPED, PROSE, CODE = "line", "question", "typed", "prose", "code"
_LANGUAGES = {tools.DIFF: "diff", tools.COMMAND: "bash", tools.ARGUMENTS: "json"}
_LONGEST_NOTE = 400


@dataclass(slots=True)
class Part:
    style: str
    text: str
    event: int  # Whose text it is: a call's or its result's.
    language: str = ""
    file: str = ""
    is_cut: bool = False

    @property
    def shown(self) -> str:
        """Its element's text, character for character."""
        return markup.text_of_prose(self.text) if self.style == PROSE else printable(self.text)


def of(conversation: Conversation, item: Item, limit: int | None) -> list[Part]:
    """For a call, its subject comes first, then its input and its output."""
    parts = _of_call(conversation, item) if item.is_tool else _of_message(item)
    for part in parts:
        if limit and len(part.text) > limit:
            part.text, part.is_cut = part.text[:limit], True
    return parts


def _of_call(conversation: Conversation, item: Item) -> list[Part]:
    call, result = item.event, item.result
    file = call.files[0] if call.files else ""
    parts = [Part(LINE, conversation.subject(call), item.number)]
    if call.kind == model.CALL:
        kind, text = tools.body(call, result)
        if kind == tools.CONTENT:
            parts.append(Part(CODE, text, item.number, file=file))
        elif kind != tools.ARGUMENTS or len(call.arguments) > len(call.files):
            parts.append(Part(CODE, text, item.number, _LANGUAGES[kind]))
    if result and result.text and item.result_number is not None:
        is_the_file = tools.reads_a_file(call) and not result.failed
        parts.append(Part(CODE, result.text, item.result_number, file=file if is_the_file else ""))
    return parts


def _of_message(item: Item) -> list[Part]:
    event = item.event
    if event.kind == model.SYSTEM:
        is_note = event.label in ("command", "error", "notice") and len(event.text) < _LONGEST_NOTE
        if is_note or not event.text:
            return [Part(LINE, one_line(event.text), item.number)]
        return [Part(PROSE if event.label == "compaction" else TYPED, event.text, item.number)]
    asked = [Part(QUESTION, event.question, item.number)] if event.question else []
    return [*asked, Part(TYPED if is_typed(event) else PROSE, event.text, item.number)]

"""A session as Markdown in which its text stays text, whatever shows the file."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from markdown_it import MarkdownIt

from sessionlog import model
from sessionlog.agents import tools
from sessionlog.text.cleaning import is_safe_image, one_line, printable
from sessionlog.text.wording import clock
from sessionlog.transcript.conversation import Conversation, Item, is_typed

LONGEST_PARSED = 100_000  # Characters.
_SPEAKERS = {"prompt": "You", "tools": "Tool calls"}
_PERMISSIVE = MarkdownIt("commonmark")


def render(conversations: list[Conversation]) -> Iterator[str]:
    session = conversations[0].transcript.session
    facts = (session.agent, session.id, session.cwd, session.branch, clock(session.started))
    yield f"# {_escaped(session.title)}\n\n{_escaped(one_line(' · '.join(filter(None, facts))))}\n"
    for conversation in conversations:
        if conversation.thread.id:
            yield f"\n# Sub-agent: {_escaped(conversation.label(conversation.thread.id))}\n"
        for block, items in conversation.all_blocks():
            kind = "task" if items[0].event.label == "task" and not items[0].is_tool else block.kind
            speaker = _SPEAKERS.get(kind, kind.title())
            notes = speaker, clock(block.time), "abandoned" if block.abandoned else ""
            yield f"\n## {' · '.join(filter(None, notes))}\n"
            for item in items:
                yield from (
                    f"\n{printable(part)}\n" for part in _paragraphs(conversation, item) if part
                )


def _paragraphs(conversation: Conversation, item: Item) -> Iterator[str]:
    event = item.event
    if item.is_tool:
        failed = " (failed)" if item.failed else ""
        tool = _escaped(one_line(event.label) or "result")
        yield f"**{tool}**{failed} {_escaped(conversation.subject(event))}"
        if event.kind == model.CALL:
            kind, text = tools.body(event, item.result)
            yield _fenced(text, "diff" if kind == tools.DIFF else "")
        yield _fenced(item.result.text) if item.result else ""
    elif event.kind in (model.THINKING, model.SYSTEM):
        yield f"*{event.label or event.kind}*"
        yield _fenced(event.text)
    else:
        yield f"> {_escaped(one_line(event.question))}" if event.question else ""
        # Whatever shows the file must meet no HTML or remote image, nor a fence left open.
        if is_typed(event):
            yield event.text if _is_plain(event.text) else _fenced(event.text, "text")
        else:
            yield event.text if _is_inert(event.text) else _fenced(event.text, "markdown")
    images = [*event.images, *item.result.images] if item.result else event.images
    for url in filter(is_safe_image, images):
        yield f"![image]({quote(url, safe=':/;,+=')})"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>!&]", r"\\\g<0>", text)


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", printable(text))), default=0) + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}" if text else ""


def _is_plain(text: str) -> bool:
    """Whether Markdown shows each character of it."""
    return not re.search(r"(?m)[\\`*_\[<&~|$]|^(?:\s*[-+#>=]|\s*\d+[.)]|[ \t]+\S)", text)


def _is_inert(text: str) -> bool:
    """Whether any other renderer would show it as text, and then go on to what follows."""
    if len(text) > LONGEST_PARSED or re.search(r"(?i)(?:javascript|vbscript|data):\S", text):
        return False
    blocks = _PERMISSIVE.parse(f"{printable(text)}\n\n---")
    kinds = {token.type for block in blocks for token in (block, *(block.children or ()))}
    return blocks[-1].type == "hr" and not kinds & {"html_block", "html_inline", "image"}

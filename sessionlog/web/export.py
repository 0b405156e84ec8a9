"""A session as one self-contained file."""

from __future__ import annotations

import json
import os
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from sessionlog import model
from sessionlog.actions import launch
from sessionlog.agents import tools
from sessionlog.model import Event, Json, Session
from sessionlog.sessions.library import Library
from sessionlog.system import lines
from sessionlog.text.cleaning import one_line, printable
from sessionlog.text.masking import MASK, mask
from sessionlog.text.secret_values import is_secret
from sessionlog.text.wording import clock, iso
from sessionlog.transcript.thread import Block
from sessionlog.transcript.transcript import Transcript
from sessionlog.web.markup import is_inert_markdown, is_safe_image
from sessionlog.web.views import STATIC, Item, View, as_json, templates

FORMATS = ("html", "md", "json")
_DEEPEST = 100
_SPEAKERS = {"prompt": "You", "tools": "Tool calls"}


def export(library: Library, session: Session, form: str, redact: bool) -> Iterator[str]:
    transcript = Transcript(library, session)
    transcript.advance()
    clean = _masked_event if redact else lambda event: event
    if redact:
        session = transcript.session
        session.branch = session.branch and mask(session.branch)
    views = [View(transcript, thread, clean) for thread in transcript.threads.values()]
    return {"html": _html, "md": _markdown, "json": _json}[form](transcript.session, views)


def _masked_event(event: Event) -> Event:
    event.text, event.arguments = mask(event.text), _masked(event.arguments)
    event.files = [mask(file) for file in event.files]
    return event


def _masked(value: Any, key: str = "", depth: int = 0) -> Any:
    if isinstance(value, str):  # The key is often all that gives a secret away.
        return MASK if is_secret(key, value) else mask(value)
    if depth > _DEEPEST:
        return None
    if isinstance(value, dict):
        return {mask(k): _masked(v, k.replace("-", "_"), depth + 1) for k, v in value.items()}
    return [_masked(item, key, depth + 1) for item in value] if isinstance(value, list) else value


def _items(view: View) -> Iterator[tuple[Block, list[Item]]]:
    for page in range(len(view.thread.page_versions)):
        yield from ((block, items) for _, block, items in view.blocks(page))


def _html(session: Session, views: list[View]) -> Iterator[str]:
    def inline(*names: str) -> tuple[Markup, str]:
        content = b"".join(lines.read_bytes(os.path.join(STATIC, name)) for name in names)
        return Markup(content.decode()), b64encode(sha256(content).digest()).decode()

    main = views[0]
    state = main.state() | {
        "outline": [(n, one_line(main.event(n).text, 90)) for n, _ in main.thread.outline],
        "kinds": list(sum((view.thread.kinds for view in views), Counter()).items()),
        "tools": sum((view.thread.tools for view in views), Counter()).most_common(),
    }
    return templates.get_template("export.html").generate(
        session=session,
        view=main,
        views=views,
        state=state,
        style=inline("style.css"),
        script=inline("common.js", "pane.js", "export.js"),
    )


def _json(session: Session, views: list[View]) -> Iterator[str]:
    yield f'{{"session": {json.dumps(launch.described(session), ensure_ascii=False)},\n"events": ['
    separator = "\n"
    for view in views:
        for block, items in _items(view):
            for item in items:
                described = _described(view, item) | {"abandoned": block.abandoned}
                yield separator + json.dumps(described, ensure_ascii=False)
                separator = ",\n"
    yield "\n]}\n"


def _described(view: View, item: Item) -> Json:
    event, result = item.event, item.result
    described: Json = {"kind": event.kind, "time": iso(event.time), "text": event.text}
    described |= {"label": event.label or None, "subagent": view.thread.id or None}
    if event.kind == model.CALL:
        described["arguments"] = event.arguments
        described["result"] = result and {
            "text": result.text,
            "failed": result.failed,
            "images": result.images,
        }
    return described | {"images": event.images, "starts_subagent": item.child or None}


def _markdown(session: Session, views: list[View]) -> Iterator[str]:
    facts = (session.agent, session.id, session.cwd, session.branch, clock(session.started))
    yield f"# {_inert(session.title)}\n\n{_inert(one_line(' · '.join(filter(None, facts))))}\n"
    for view in views:
        if view.thread.id:
            yield f"\n# Sub-agent: {_inert(view.label(view.thread.id))}\n"
        for block, items in _items(view):
            kind = "task" if items[0].event.label == "task" and not items[0].is_tool else block.kind
            speaker = _SPEAKERS.get(kind, kind.title())
            notes = speaker, clock(block.time), "abandoned" * block.abandoned
            yield f"\n## {' · '.join(filter(None, notes))}\n"
            for item in items:
                yield from (f"\n{printable(part)}\n" for part in _paragraphs(view, item) if part)


def _paragraphs(view: View, item: Item) -> Iterator[str]:
    event = item.event
    if item.is_tool:
        failed = " (failed)" * item.failed
        tool = _inert(one_line(event.label) or "result")
        yield f"**{tool}**{failed} {_inert(view.subject(event))}"
        if event.kind == model.CALL:
            diff = tools.diff(event)
            body = diff or tools.written(event) or tools.command(event) or as_json(event.arguments)
            yield _fenced(body, "diff" if diff else "")
        yield _fenced(item.result.text) if item.result else ""
    elif event.kind in (model.THINKING, model.SYSTEM):
        yield f"*{event.label or event.kind}*"
        yield _fenced(event.text)
    else:
        # Whatever shows the file must meet no HTML or remote image, nor a fence left open.
        yield event.text if is_inert_markdown(event.text) else _fenced(event.text, "markdown")
    for url in filter(is_safe_image, (*event.images, *(item.result.images if item.result else ()))):
        yield f"![image]({quote(url, safe=':/;,+=')})"


def _inert(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>!&]", r"\\\g<0>", text)


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", printable(text))), default=0) + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}" if text else ""

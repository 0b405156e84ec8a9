"""A session as JSON: what `ccs --json` says of it, and all its events."""

import json
from collections.abc import Iterator

from sessionlog import model
from sessionlog.model import Json
from sessionlog.sessions import describing
from sessionlog.text.wording import iso
from sessionlog.transcript.conversation import Conversation, Item


def render(conversations: list[Conversation]) -> Iterator[str]:
    session = describing.described(conversations[0].transcript.session)
    yield f'{{"session": {json.dumps(session, ensure_ascii=False)},\n"events": ['
    separator = "\n"
    for conversation in conversations:
        for block, items in conversation.all_blocks():
            for item in items:
                described = _described(conversation, item) | {"abandoned": block.abandoned}
                yield separator + json.dumps(described, ensure_ascii=False)
                separator = ",\n"
    yield "\n]}\n"


def _described(conversation: Conversation, item: Item) -> Json:
    event, result = item.event, item.result
    described: Json = {"kind": event.kind, "time": iso(event.time), "text": event.text}
    described |= {"label": event.label or None, "subagent": conversation.thread.id or None}
    if event.kind == model.CALL:
        described["arguments"] = event.arguments
        described["result"] = result and {
            "text": result.text,
            "failed": result.failed,
            "images": result.images,
            "diff": result.diff or None,
        }
    if event.label == model.ANSWER:
        described["question"] = event.question or None
    return described | {"images": event.images, "starts_subagent": item.child or None}

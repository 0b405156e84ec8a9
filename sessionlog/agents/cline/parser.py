"""The messages of a Cline session."""

import re

from sessionlog.agents import parser, tools, vendors
from sessionlog.agents.parser import Parser, seconds, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sessionlog.model import Json


_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_TYPED = r"(?s)<user_(?:input|command)\b[^>]*>(.*)</user_(?:input|command)>"


class ClineParser(Parser):
    def describe(self, companion: Json) -> None:
        session, metadata = self.session, companion.get("metadata") or {}
        session.cwd, session.headless = companion["cwd"], companion.get("interactive") is False
        self.on_branch((metadata.get("git") or {}).get("branch"))
        title = text_of(metadata.get("title"))
        # Until it is given another, its title is the start of its first prompt.
        prompt = " ".join(_as_typed(text_of(companion.get("prompt"))).split())
        session.name = "" if prompt.startswith(title) else title

    def time(self, record: Json) -> float:
        return seconds(record.get("ts"))

    def parse(self, record: Json) -> Iterator[Event]:
        blocks = parser.as_blocks(record["content"])
        if record["role"] == "assistant":
            yield from vendors.anthropic_reply(blocks, _call)
            if metrics := record.get("metrics"):
                model = record.get("modelInfo", {}).get("id")
                yield from self.spend(
                    model, parser.uncached(metrics, _COUNTS), cost=metrics.get("cost")
                )
            return
        yield from (_result(block) for block in blocks if block["type"] == "tool_result")
        text = text_of(blocks)
        if text.startswith("[SYSTEM]"):
            yield parser.context(text)
        else:
            yield with_images(Event(PROMPT, _as_typed(text)), blocks)


def _as_typed(text: str) -> str:
    wrapped = re.search(_TYPED, text)
    return wrapped[1] if wrapped else text


def _call(tool: str, arguments: Any, ref: str) -> Event:
    """Commands and reads come in batches, and a scripted run gives its reply to a tool."""
    if tool == "submit_and_exit":
        return Event(REPLY, arguments["summary"])
    if tool == "run_commands" and isinstance(arguments.get("commands"), list):
        arguments = {"command": "\n".join(map(str, arguments["commands"]))}
    elif tool == "editor" and arguments.get("insert_line") is not None:
        lines = arguments["new_text"].removesuffix("\n").split("\n")
        arguments = {"path": arguments["path"], "patch": "\n".join([f"+{line}" for line in lines])}
    elif tool == "editor" and not arguments.get("old_text"):
        arguments = {"path": arguments["path"], "content": arguments["new_text"]}
    event = tools.call(tool, arguments, ref)
    if tool == "read_files":
        event.files = [file["path"] for file in arguments.get("files", ())]
        event.text = " ".join(event.files)
    return event


def _result(block: Json) -> Event:
    content, ref = vendors.decoded(block["content"]), block["tool_use_id"]
    if block.get("name") == "submit_and_exit":
        return parser.context(content)
    if isinstance(content, str):
        return Event(RESULT, content, "", ref, bool(block.get("is_error")))
    batch = content if isinstance(content, list) else [content]
    texts = [text_of(each.get(key)) for each in batch for key in ("text", "result", "error")]
    failed = any(each.get("success") is False for each in batch)
    return Event(RESULT, "\n".join(filter(None, texts)), "", ref, failed)

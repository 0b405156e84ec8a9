"""The entries of a pi session."""

import os
import re

from sessionlog.agents import parser, tools
from sessionlog.agents.parser import Parser, seconds, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, SYSTEM, THINKING, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.model import Json

_SKILL = r'(?s)\A<skill name="([^"]*)".*?</skill>\s*'
_FILES = r'(?s)\A(?:<file name="[^"]*">.*?</file>\s*)+'


class PiParser(Parser):
    landmarks: tuple[bytes, ...] = (b'"session_info"',)
    bookkeeping: tuple[str, ...] = (
        "context_edit",
        "custom",
        "label",
        "model_change",
        "thinking_level_change",
        "usage",
    )

    def needless(self, line: bytes) -> bool:
        return b'"message":{"role":"toolResult"' in line[:200] and b'"isError":false' in line[-100:]

    def parse(self, record: Json) -> Iterator[Event]:
        kind, session = record["type"], self.session
        if kind == "session":
            if not session.cwd:
                self.begin(record)
            return
        self.link(record.get("id", ""), record.get("parentId"))
        if "forked_at" in self.state:
            self.inherited = self.time(record) < self.state["forked_at"]
        if kind == "message":
            yield from self._message(record["message"])
        elif kind == "session_info":
            session.name = record["name"]
        elif kind == "compaction":
            yield parser.compaction(record.get("summary"))
        elif kind == "branch_summary":
            yield Event(SYSTEM, record["summary"], "summary")
        elif kind == "custom_message":
            yield parser.context(record["content"])
        elif kind not in self.bookkeeping:
            self.pass_over(kind)
        if usage := record.get("usage"):
            yield from self._spent(usage, record.get("model"))

    def begin(self, header: Json) -> None:
        """The id in the file's name can be another. A file with a title on top is oh-my-pi's."""
        session = self.session
        if "title" in self.state.get("unknown", ()):
            return
        session.id, session.cwd = header["id"], header["cwd"]
        if header.get("parentSession"):
            self.state["forked_at"] = seconds(header["timestamp"])
            name = os.path.basename(header["parentSession"])  # `<time>_<id>.jsonl`
            session.forked_from = name.partition("_")[2].removesuffix(".jsonl")

    def _message(self, message: Json) -> Iterator[Event]:
        role, content = message["role"], message.get("content")
        if role == "user":
            yield with_images(Event(PROMPT, _as_typed(text_of(content))), content)
        elif role == "assistant":
            yield from self._assistant(message)
        elif role == "toolResult":
            failed = bool(message.get("isError"))
            result = Event(RESULT, text_of(content), "", message["toolCallId"], failed)
            if message.get("toolName") == "edit" and not failed:
                result.diff = text_of(message.get("details", {}).get("diff"))
            yield with_images(result, content)
        elif role == "bashExecution":
            failed = bool(message.get("exitCode"))
            ref = f"shell-{self.position}"
            yield from tools.user_shell(message["command"], message["output"], ref, failed)
        elif role in ("custom", "hookMessage"):
            yield parser.context(content)
        elif role != "system":
            self.pass_over(f"message/{role}")

    def _assistant(self, message: Json) -> Iterator[Event]:
        for block in message["content"]:
            if block["type"] == "text":
                yield Event(REPLY, block["text"])
            elif block["type"] == "thinking" and block["thinking"]:
                yield Event(THINKING, block["thinking"])
            elif block["type"] == "toolCall":
                yield self.call(block["name"], block.get("arguments"), block["id"])
        if usage := message.get("usage"):
            yield from self._spent(usage, message.get("model"))
        if message.get("stopReason") == "error":
            yield parser.error(message.get("errorMessage"))
        elif message.get("stopReason") == "aborted":
            yield parser.interruption()

    def call(self, tool: str, arguments: object, ref: str) -> Event:
        return tools.call(tool, arguments, ref)

    def _spent(self, usage: Json, model: object) -> Sequence[Event]:
        counts = [usage.get(key) for key in ("input", "output", "cacheRead", "cacheWrite")]
        return self.spend(model, counts, cost=(usage.get("cost") or {}).get("total"))


def _as_typed(text: str) -> str:
    """pi stores a skill and an `@file` expanded."""
    if text.startswith("<"):
        typed = re.sub(_FILES, "", re.sub(_SKILL, r"/skill:\1 ", text)).strip()
        return typed or " ".join(f"@{name}" for name in re.findall('<file name="([^"]*)"', text))
    return text

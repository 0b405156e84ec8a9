"""The records of a Gemini CLI session, whose later lines edit earlier ones."""

from __future__ import annotations

import re

from sessionlog.agents import parser, tools
from sessionlog.agents.parser import Parser, number, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, SYSTEM, THINKING, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json

_INJECTED = ("<session_context>", "<hook_context>", "<loaded_context>")
_USER_SHELL = "I ran the following shell command:"
_REMEMBERED = 64


class GeminiParser(Parser):
    landmarks = (b'{"$set":{"summary"',)

    def waiting(self) -> bool:
        return bool(self.state.get("compressing"))

    def parse(self, record: Json) -> Iterator[Event]:
        if "type" in record:
            if not self.state.get("compressing"):
                yield from self._message(record)
        elif "$rewindTo" in record:
            self.rewind(record["$rewindTo"])
        elif "$patch" in record:
            self.state["compressing"] = False
        else:
            header = record.get("$set", record)
            self.session.id = self.session.id or header.get("sessionId", "")
            self.session.auto_title = header.get("summary") or self.session.auto_title
            if "messages" in header:  # Older builds end a compression by setting the whole list.
                self.state["compressing"] = False

    def _is_new(self, key: str) -> bool:
        """A message is written again each time that one of its tool calls progresses."""
        seen = self.state.setdefault("seen", [])
        if key in seen:
            return False
        seen[:] = [*seen[-_REMEMBERED:], key]
        return True

    def _message(self, message: Json) -> Iterator[Event]:
        kind, id, content = message["type"], message["id"], message.get("content")
        if self._is_new(id):
            self.link(id, self.leaf)
            if kind == "user":
                yield from self._user(message)
            elif kind == "gemini":
                for thought in message.get("thoughts") or ():
                    yield Event(THINKING, f"**{thought['subject']}** {thought['description']}")
                yield Event(REPLY, text_of(content))
            elif kind == "error":
                yield parser.error(content)
            elif content:
                yield Event(SYSTEM, text_of(content), "notice")
        for call in message.get("toolCalls") or ():
            yield from self._call(call)
        if tokens := message.get("tokens"):
            sent, cached, output, thoughts = (
                number(tokens.get(key)) for key in ("input", "cached", "output", "thoughts")
            )
            counts = sent - cached, output + thoughts, cached, 0
            yield from self.spend(message.get("model"), counts, id)

    def _user(self, message: Json) -> Iterator[Event]:
        content = message["content"]
        parts = [{"text": content}] if isinstance(content, str) else content
        texts = [part["text"] for part in parts if "text" in part]
        typed = [text for text in texts if not text.lstrip().startswith(_INJECTED)]
        text = text_of(message.get("displayContent")) or "".join(typed[:1])
        if text.startswith("<state_snapshot>"):
            # Copies of the kept turns follow, under new ids, until the patch that ends them.
            self.state["compressing"] = True
            yield parser.compaction(text)
        elif text.startswith(_USER_SHELL):
            command, output, *_ = [*re.findall(r"(?s)```\w*\n(.*?)\n?```", text), "", ""]
            yield from tools.user_shell(command, output, message["id"], False)
        elif not any("functionResponse" in part for part in parts):
            yield with_images(Event(PROMPT, text), parts)

    def _call(self, call: Json) -> Iterator[Event]:
        ref = call["id"]
        if self._is_new(f"call {ref}"):
            yield tools.call(call["name"], call.get("args"), ref)
        if call.get("result") and self._is_new(f"result {ref}"):
            responses = [
                part.get("functionResponse", {}).get("response") for part in call["result"]
            ]
            text = "\n".join(tools.values(responses))
            text = parser.between(text, "untrusted_context") or text
            # A command that exits non-zero still has the status `success`.
            failed = call["status"] == "error" or re.search(r"\nExit Code: [1-9]", text[-300:])
            yield with_images(Event(RESULT, text, "", ref, bool(failed)), call["result"])
            if child := call.get("agentId"):
                yield parser.spawned(child, ref)

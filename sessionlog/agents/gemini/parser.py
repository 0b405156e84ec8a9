"""The records of a Gemini CLI session, whose later lines edit earlier ones."""

import re

from sessionlog.agents import answers, parser, tools
from sessionlog.agents.gemini.layout import digest
from sessionlog.agents.parser import Parser, number, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, SYSTEM, THINKING, Event
from sessionlog.system import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json

_WORKSPACE = "- **Workspace Directories:**"
_INJECTED = (
    "<session_context>",
    "<hook_context>",
    "<loaded_context>",
    "This is the Gemini CLI. We are setting up the context",
    _WORKSPACE,
)
_IMPORTED = "Imported session from "
_USER_SHELL = "I ran the following shell command:"


class GeminiParser(Parser):
    landmarks = (b'{"$set":{"summary"',)

    def explains(self, line: bytes) -> bool:
        return bool(self.state.get("compressing"))

    def parse(self, record: Json) -> Iterator[Event]:
        if "type" in record:
            yield from self._message(record)
        elif "$rewindTo" in record:
            self.rewind(record["$rewindTo"])
        elif "$patch" in record:
            self.state["compressing"] = False
        elif "$set" in record or "sessionId" in record:
            header = record.get("$set", record)
            self.state["hash"] = self.state.get("hash") or header.get("projectHash")
            self.session.id = self.session.id or header.get("sessionId", "")
            self.session.auto_title = header.get("summary") or self.session.auto_title
            if "messages" in header:
                yield from self._snapshot(header["messages"])
        else:
            self.pass_over(self.kind(record))

    def _snapshot(self, messages: list[Json]) -> Iterator[Event]:
        """The whole list, in which some may be new. Older builds end a compression with one."""
        for message in messages:
            for event in self._message(message):
                event.time = self.time(message)
                yield event
        self.state["compressing"] = False

    def _message(self, message: Json) -> Iterator[Event]:
        """It is written again each time that one of its tool calls progresses."""
        id = message["id"]
        self.inherited = self.time(message) < self.state.get("imported_at", 0)
        if self.state.get("compressing") and self.is_new(id):
            self.is_new(f"copy {id}")
        if f"copy {id}" in self.seen:
            return
        if self.is_new(id):
            self.link(id, self.leaf)
            yield from self._said(message["type"], message)
        for call in message.get("toolCalls") or ():
            yield from self._call(call)
        tokens = message.get("tokens")
        if tokens and (self.is_new(f"tokens {id}") or id in self.state["recent_calls"]):
            sent, cached, output, thoughts = (
                number(tokens.get(key)) for key in ("input", "cached", "output", "thoughts")
            )
            counts = sent - cached, output + thoughts, cached, 0
            self.anchor(f"{id} {message.get('timestamp')}")
            yield from self.spend(message.get("model"), counts, id)

    def _said(self, kind: str, message: Json) -> Iterator[Event]:
        content = message.get("content") or ""
        parts = parser.as_blocks(content)
        if kind == "user":
            yield from self._user(message, parts)
        elif kind == "gemini":
            for thought in message.get("thoughts") or ():
                yield Event(THINKING, f"**{thought['subject']}** {thought['description']}")
            yield Event(REPLY, text_of([part for part in parts if not part.get("thought")]))
        elif kind == "error":
            yield parser.error(content)
        elif kind not in ("info", "warning"):
            self.pass_over(kind)
        elif content:
            if message["id"].startswith("import-"):
                self.state["imported_from"] = text_of(content).removeprefix(_IMPORTED)
                self.state["imported_at"] = self.time(message)
            yield Event(SYSTEM, text_of(content), "notice")

    def _user(self, message: Json, parts: list[Json]) -> Iterator[Event]:
        texts = [part["text"] for part in parts if "text" in part]
        typed = [text for text in texts if not text.lstrip().startswith(_INJECTED)]
        if len(typed) < len(texts):
            self._find_folder("\n".join(texts))
        text = text_of(message.get("displayContent")) or "".join(typed[:1])
        if text.startswith(("<state_snapshot>", "<scratchpad>")) and "<state_snapshot>" in text:
            # Copies of the kept turns follow, under new ids, until the patch that ends them.
            self.state["compressing"] = True
            yield parser.compaction(text)
        elif text.startswith(_USER_SHELL):
            command, output, *_ = [*re.findall(r"(?s)```\w*\n(.*?)\n?```", text), "", ""]
            yield from tools.user_shell(command, output, message["id"], False)
        elif not any("functionResponse" in part for part in parts):
            yield with_images(Event(PROMPT, text), parts)

    def _find_folder(self, context: str) -> None:
        listed = context.partition(_WORKSPACE)[2].partition("\n- **")[0]
        for line in listed.split("\n"):
            folder = line.strip().removeprefix("- ")
            if folder and not self.session.cwd and digest(folder) == self.state.get("hash"):
                self.session.cwd = folder

    def _call(self, call: Json) -> Iterator[Event]:
        ref = call["id"]
        if self.is_new(f"call {ref}"):
            yield tools.call(call["name"], call.get("args"), ref)
        if call.get("result") and self.is_new(f"result {ref}"):
            responses = [
                part.get("functionResponse", {}).get("response") for part in call["result"]
            ]
            text = "\n".join(tools.values(responses))
            text = parser.between(text, "untrusted_context") or text
            # A command that exits non-zero still has the status `success`.
            failed = call["status"] == "error" or re.search(r"\nExit Code: [1-9]", text[-300:])
            result = with_images(Event(RESULT, text, "", ref, bool(failed)), call["result"])
            if isinstance(display := call.get("resultDisplay"), dict):
                result.diff = tools.hunks(display.get("fileDiff"))
            yield from _with_answers(call, result)
            if child := call.get("agentId"):
                yield parser.spawned(child, ref)


def _with_answers(call: Json, result: Event) -> list[Event]:
    if call["name"] != "ask_user":
        return answers.after(result, "Plan rejected. User feedback: ", "\n\nThe plan is stored at")
    given = records.parse(result.text.encode()).get("answers", {})  # By the question's number.
    questions = call["args"]["questions"]
    return answers.to_questions(result, [(questions[int(n)]["question"], given[n]) for n in given])

"""pi: `sessions/--<folder>--/<time>_<id>.jsonl`, a tree of entries under a header line."""

from __future__ import annotations

import os
import re

from sessionlog.agents import parser, tools
from sessionlog.agents.abilities import Hooks
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.layout import Layout
from sessionlog.agents.parser import Parser, seconds, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, SYSTEM, THINKING, Event, Source
from sessionlog.system import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.model import Json, Session

_BOOKKEEPING = ("context_edit", "custom", "label", "model_change", "thinking_level_change", "usage")
_SKILL = r'(?s)\A<skill name="([^"]*)".*?</skill>\s*'
_FILES = r'(?s)\A(?:<file name="[^"]*">.*?</file>\s*)+'


class PiParser(Parser):
    landmarks = (b'"session_info"',)

    def needless(self, line: bytes) -> bool:
        return b'"message":{"role":"toolResult"' in line[:200] and b'"isError":false' in line[-100:]

    def parse(self, record: Json) -> Iterator[Event]:
        kind, session = record["type"], self.session
        if kind == "session":
            if not session.cwd:  # The id in the file's name can be another.
                session.id, session.cwd = record["id"], record["cwd"]
                if record.get("parentSession"):
                    self.state["forked_at"] = seconds(record["timestamp"])
                    # The parent's file is named `<time>_<id>.jsonl`.
                    name = os.path.basename(record["parentSession"])
                    session.forked_from = name.partition("_")[2].removesuffix(".jsonl")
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
        elif kind not in _BOOKKEEPING:
            self.pass_over(kind)
        if usage := record.get("usage"):
            yield from self._spent(usage, record.get("model"))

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
                yield tools.call(block["name"], block.get("arguments"), block["id"])
        if usage := message.get("usage"):
            yield from self._spent(usage, message.get("model"))
        if message.get("stopReason") == "error":
            yield parser.error(message.get("errorMessage"))
        elif message.get("stopReason") == "aborted":
            yield parser.interruption()

    def _spent(self, usage: Json, model: object) -> Sequence[Event]:
        counts = [usage.get(key) for key in ("input", "output", "cacheRead", "cacheWrite")]
        return self.spend(model, counts, cost=(usage.get("cost") or {}).get("total"))


def _as_typed(text: str) -> str:
    """pi stores a skill and an `@file` expanded."""
    if text.startswith("<"):
        typed = re.sub(_FILES, "", re.sub(_SKILL, r"/skill:\1 ", text)).strip()
        return typed or " ".join(f"@{name}" for name in re.findall('<file name="([^"]*)"', text))
    return text


class PiHome(Home):
    def roots(self) -> list[str]:
        roots = super().roots()
        settings = records.read(os.path.join(os.path.dirname(roots[-1]), "settings.json"))
        flat = os.environ.get("PI_CODING_AGENT_SESSION_DIR"), settings.get("sessionDir")
        return roots + [os.path.abspath(os.path.expanduser(f)) for f in map(text_of, flat) if f]

    def environment(self, session: Session) -> dict[str, str | None]:
        if os.path.dirname(session.path) == session.root:
            return {}
        return {**super().environment(session), "PI_CODING_AGENT_SESSION_DIR": None}


class PiLayout(Layout):
    def shelves(self, root: str) -> list[str]:
        # A root named by a session-folder override holds its files directly.
        return [root, *(f"{root}{os.sep}{name}" for name in os.listdir(root) if name[:2] == "--")]

    def shelves_of(self, root: str, folder: str) -> list[str]:
        name = folder.removeprefix("/").translate(str.maketrans("/\\:", "---"))
        return [root] if len(name) > 250 else [root, os.path.join(root, f"--{name}--")]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        return (
            Source(self.agent, root, f"{shelf}{os.sep}{name}") if name.endswith(".jsonl") else None
        )

    def root_of(self, transcript: str) -> str:
        shelf = os.path.dirname(transcript)
        return os.path.dirname(shelf) if os.path.basename(shelf).startswith("--") else shelf


def _resume(session: Session) -> list[str]:
    """By its id, pi finds a session only in the folder where it would put a new one."""
    flat = os.path.dirname(session.path) == session.root
    return ["pi", "--session", session.path if flat else session.id]


def _fork(session: Session) -> list[str]:
    return ["pi", "--fork", session.path]


PI = Agent(
    name="pi",
    program="pi",
    resume_option="--session ",
    home=PiHome("PI_CODING_AGENT_DIR", ".pi/agent", "sessions"),
    layout=PiLayout("pi"),
    parser=PiParser,
    hooks=Hooks("extensions/sessionlog.js"),
    resume=_resume,
    fork=_fork,
    move=lambda session, *_: _fork(session),  # A session is tied to the folder in its header.
)

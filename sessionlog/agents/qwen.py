"""Qwen Code: `projects/<encoded folder>/chats/<id>.jsonl`, with `subagents/<id>/` beside it."""

from __future__ import annotations

import os
import re

from sessionlog.agents import answers, parser, tools
from sessionlog.agents.abilities import Hooks
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.hook_files import JsonEvents
from sessionlog.agents.layout import Layout
from sessionlog.agents.parser import Parser, number, text_of, with_images
from sessionlog.model import MID_TURN, PROMPT, REPLY, RESULT, THINKING, Event, Source
from sessionlog.system import folders, processes, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.model import Json, Session

_ARCHIVE = "archive"


class QwenParser(Parser):
    landmarks = (b'"customTitle"',)

    def parse(self, record: Json) -> Iterator[Event]:
        kind, session = record["type"], self.session
        session.cwd = session.cwd or record.get("cwd")
        if not self.is_new(record["uuid"]):
            return
        self.on_branch(record.get("gitBranch"))
        self.inherited = "forkedFrom" in record
        if self.inherited:
            session.forked_from = record["forkedFrom"]["sessionId"]
        self.link(record["uuid"], record.get("parentUuid"))
        if kind == "system":
            yield from self._system(record.get("subtype"), record.get("systemPayload") or {})
            return
        parts = record["message"]["parts"]
        if kind == "user":
            yield _user(record, parts)
        elif kind == "assistant":
            yield from self._assistant(record, parts)
        elif kind == "tool_result":
            for response in filter(None, (part.get("functionResponse") for part in parts)):
                yield from _result(response, record.get("toolCallResult") or {})
        else:
            self.pass_over(kind)

    def _system(self, subtype: object, payload: Json) -> Iterator[Event]:
        if subtype == "custom_title" and payload.get("titleSource") == "auto":
            self.session.auto_title = payload["customTitle"]
        elif subtype == "custom_title":
            self.session.name = payload["customTitle"]
        elif subtype == "slash_command" and payload["phase"] == "invocation":
            command, _, objective = payload["rawCommand"].partition(" ")
            if command == "/goal" and (goal := parser.goal(objective)):
                yield goal
        elif subtype == "chat_compression":
            yield parser.compaction()
        elif subtype == "ui_telemetry" and payload["uiEvent"]["event.name"].endswith("api_error"):
            yield parser.error(payload["uiEvent"].get("error_message"))

    def _assistant(self, record: Json, parts: list[Json]) -> Iterator[Event]:
        for part in parts:
            if call := part.get("functionCall"):
                yield tools.call(call["name"], call.get("args"), call.get("id", ""))
            elif part.get("text"):
                yield Event(THINKING if part.get("thought") else REPLY, part["text"])
        if usage := record.get("usageMetadata"):
            sent, cached, total = (
                number(usage.get(f"{key}TokenCount"))
                for key in ("prompt", "cachedContent", "total")
            )
            yield from self.spend(record.get("model"), (sent - cached, total - sent, cached, 0))


def _user(record: Json, parts: list[Json]) -> Event:
    text = text_of(parts[:1])  # Further parts hold the content of `@file` mentions.
    if record.get("subtype") == "mid_turn_user_message":  # Its parts wrap what was typed.
        typed = record.get("systemPayload", {}).get("displayText") or text
        return with_images(Event(PROMPT, typed, MID_TURN), parts)
    if record.get("provenance", "real_user") == "real_user":
        return with_images(Event(PROMPT, text), parts)
    return parser.context(text)


def _result(response: Json, outcome: Json) -> list[Event]:
    text = "\n".join(tools.values(response.get("response")))
    result = Event(RESULT, text, "", response["id"], outcome.get("status") == "error")
    if not isinstance(display := outcome.get("resultDisplay"), dict):
        return [result]
    result.diff = tools.hunks(display.get("fileDiff"))
    given = display.get("answers") or ()
    return answers.to_questions(result, [(each["question"], each["answer"]) for each in given])


class QwenHome(Home):
    def roots(self) -> list[str]:
        runtime = os.environ.get("QWEN_RUNTIME_DIR")
        return super().roots() + ([self.root_in(runtime)] if runtime else [])

    def environment(self, session: Session) -> dict[str, str | None]:
        home = self.of(session.root) or ""
        if session.root == self.default_root() or os.path.exists(f"{home}/settings.json"):
            return {**super().environment(session), "QWEN_RUNTIME_DIR": None}
        return {"QWEN_RUNTIME_DIR": home}  # Only the sessions are there; the log-in is elsewhere.


def _shelves_in(project: str) -> list[str]:
    return [os.path.join(project, "chats"), os.path.join(project, "chats", _ARCHIVE)]


class QwenLayout(Layout):
    def shelves(self, root: str) -> list[str]:
        return [shelf for project in super().shelves(root) for shelf in _shelves_in(project)]

    def shelves_of(self, root: str, folder: str) -> list[str]:
        # JavaScript sees a character beyond U+FFFF as two.
        name = re.sub("[^A-Za-z0-9]", lambda m: "--" if m[0] > "\uffff" else "-", folder)
        return _shelves_in(os.path.join(root, name)) if len(name) < 256 else []

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = os.path.join(shelf, name)
        return Source(self.agent, root, path, name[:-6]) if name.endswith(".jsonl") else None

    def nested(self, root: str, shelf: str) -> list[Source]:
        top = os.path.join(os.path.dirname(shelf), "subagents")
        return [
            Source(self.agent, root, os.path.join(top, parent, name), name[6:-6], parent)
            for parent in folders.names(top)
            for name in folders.names(os.path.join(top, parent))
            if name.startswith("agent-") and name.endswith(".jsonl")
        ]

    def root_of(self, transcript: str) -> str:
        chats = os.path.dirname(transcript).removesuffix(os.sep + _ARCHIVE)
        return os.path.dirname(os.path.dirname(chats))

    def watched(self, root: str, shelf: str, sources: Sequence[Source]) -> list[str]:
        return super().watched(root, os.path.dirname(shelf), sources)

    def origin(self, source: Source) -> tuple[str, str]:
        meta = records.read(source.path.removesuffix(".jsonl") + ".meta.json")
        return text_of(meta.get("description")), text_of(meta.get("toolUseId"))


def _unshelve(session: Session) -> None:
    """`qwen --resume` does not look among the archived chats."""
    shelf, name = os.path.split(session.path)
    target = os.path.join(os.path.dirname(shelf), name)
    if os.path.basename(shelf) == _ARCHIVE and not os.path.lexists(target):
        os.rename(session.path, target)


def _running(sessions: Sequence[Session]) -> dict[str, int]:
    found = {}
    for session in sessions:
        marker = records.read(session.path.removesuffix(".jsonl") + ".runtime.json")
        pid = int(number(marker.get("pid")))
        if pid and processes.runs_since(pid, "qwen", number(marker.get("started_at"))):
            found[session.id] = pid
    return found


QWEN = Agent(
    name="qwen",
    program="qwen",
    resume_option="--resume ",
    home=QwenHome("QWEN_HOME", ".qwen", "projects"),
    layout=QwenLayout("qwen"),
    parser=QwenParser,
    hooks=Hooks("settings.json", JsonEvents(comments=True)),
    unshelve=_unshelve,
    fork=lambda session: ["qwen", "--resume", session.id, "--fork-session"],
    running=_running,
)

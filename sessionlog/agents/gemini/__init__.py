"""Gemini CLI: `tmp/<slug>/chats/session-*.jsonl`, whose later lines edit earlier ones."""

from __future__ import annotations

import os
import time

from sessionlog.agents import parser, tools
from sessionlog.agents.base import Agent
from sessionlog.agents.parser import Parser, number, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, SYSTEM, THINKING, Event, Source
from sessionlog.system import folders, lines, records
from sessionlog.text.wording import iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json, Session

_INJECTED = ("<session_context>", "<hook_context>", "<loaded_context>")
_USER_SHELL = "I ran the following shell command:"
_REMEMBERED = 64
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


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
        import re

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
        import re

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


def _digest(folder: str) -> str:
    from hashlib import sha256

    return sha256(os.fsencode(folder)).hexdigest()


def _project(source: Source) -> str:
    return os.path.join(source.root, os.path.relpath(source.path, source.root).split(os.sep)[0])


def _project_root(project: str) -> str:
    return lines.read_bytes(os.path.join(project, ".project_root")).decode(errors="replace").strip()


def _slugs(root: str) -> Json:
    slugs = records.read(os.path.join(os.path.dirname(root), "projects.json")).get("projects")
    return slugs if isinstance(slugs, dict) else {}


def _is_document(path: str) -> bool:
    return lines.plain_name(path).endswith(".json")


class Gemini(Agent):
    name = "gemini"
    program = "gemini"
    resume_option = "--resume "
    parser = GeminiParser
    variable = "GEMINI_CLI_HOME"
    store = os.path.join(".gemini", "tmp")
    hook_file = "settings.json"
    default_retention_days = 30

    def roots(self) -> list[str]:
        return [*super().roots(), self.root_in(folders.home(".cache"))]  # Under the macOS sandbox.

    def shelves(self, root: str) -> list[str]:
        return [os.path.join(project, "chats") for project in super().shelves(root)]

    def shelves_of(self, root: str, folder: str) -> list[str]:
        slug = _slugs(root).get(folder)
        slugs = [slug] if isinstance(slug, str) else folders.names(root)
        named = [s for s in slugs if s == slug or _project_root(os.path.join(root, s)) == folder]
        return [os.path.join(root, name, "chats") for name in (*named, _digest(folder))]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = os.path.join(shelf, name)
        plain = lines.plain_name(path)
        if not (name.startswith("session-") and plain.endswith((".json", ".jsonl"))):
            return None
        # Resuming an old document writes a log beside it that holds all of it.
        superseded = _is_document(path) and os.path.exists(lines.stored(f"{plain}l"))
        return None if superseded else Source("gemini", root, path)

    def nested(self, root: str, shelf: str) -> list[Source]:
        return [
            Source("gemini", root, os.path.join(shelf, parent, name), "", parent)
            for parent in folders.names(shelf)
            if "." not in parent
            for name in folders.names(os.path.join(shelf, parent))
            if lines.plain_name(name).endswith(".jsonl")
        ]

    def records(self, source: Source, start: int) -> Iterator[tuple[int, int, bytes]]:
        if not _is_document(source.path):
            return super().records(source, start)
        header = records.read(source.path)
        messages = header.pop("messages", None)
        found = enumerate([header, *(messages if isinstance(messages, list) else ())])
        return ((n, n + 1, records.encode(record)) for n, record in found if n >= start)

    def annotate(self, source: Source, session: Session) -> None:
        project = _project(source)
        name = os.path.basename(project)
        listed = (f for f, slug in _slugs(source.root).items() if name in (slug, _digest(f)))
        session.cwd = _project_root(project) or next(listed, None)

    def side_files(self, source: Source) -> list[str]:
        first = next(self.records(source, 0), (0, 0, b""))[2]
        id = os.path.basename(text_of(records.parse(first).get("sessionId")))
        children = os.path.join(os.path.dirname(source.path), id)
        return folders.files_under(children) if id and "." not in id else []

    def shared_files(self, source: Source) -> list[str]:
        marker = os.path.join(_project(source), ".project_root")
        return [marker] if os.path.exists(marker) else []

    def ran_in(self, session: Session, folder: str) -> bool:
        return f"{os.sep}{_digest(folder)}{os.sep}" in session.path

    def root_of(self, transcript: str) -> str:
        return os.path.dirname(super().root_of(transcript))

    def environment(self, session: Session) -> dict[str, str | None]:
        # The variable stands for the home folder, not for `.gemini`.
        home = os.path.dirname(os.path.dirname(session.root))
        return {self.variable: None if session.root == self.default_root() else home}

    def retention_days(self, root: str, at: float) -> float | None:
        import re

        path = os.path.join(os.path.dirname(root), "settings.json")
        general = records.read(path).get("general")
        policy = general.get("sessionRetention") if isinstance(general, dict) else None
        if not isinstance(policy, dict) or os.path.getmtime(path) > at:
            return self.default_retention_days
        if policy.get("enabled") is False:
            return float("inf")
        age = re.fullmatch(r"(\d+)([hdwm])", str(policy.get("maxAge")))
        days = int(age[1]) * _DAYS[age[2]] if age else 30
        return None if policy.get("maxCount") and days >= 30 else days

    def idle_since(self, source: Source, session: Session) -> float:
        header = records.parse(next(self.records(source, 0), (0, 0, b""))[2])
        noted = parser.seconds(header.get("lastUpdated"))
        if not _is_document(source.path):
            for _, _, raw in self.records(source, 0):
                if raw.startswith(b'{"$set"'):
                    change = records.parse(raw).get("$set", {})
                    noted = parser.seconds(change.get("lastUpdated")) or noted
        return min(source.mtime, session.updated, noted or source.mtime)

    def renewed(self, path: str) -> Iterator[bytes]:
        now = {"lastUpdated": iso(time.time())}
        if _is_document(path):
            yield records.encode(records.read(path) | now)
            return
        chunk = b"\n"
        for chunk in lines.chunks(path):
            yield chunk
        yield (b"" if chunk.endswith(b"\n") else b"\n") + records.encode({"$set": now}) + b"\n"

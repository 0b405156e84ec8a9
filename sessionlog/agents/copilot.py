"""GitHub Copilot CLI: `session-state/<id>/events.jsonl`, with its name in `workspace.yaml`."""

from __future__ import annotations

import os

from sessionlog.agents import parser, tools
from sessionlog.agents.abilities import Hooks, Turn
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.layout import Layout
from sessionlog.agents.parser import Parser, number, text_of
from sessionlog.model import PROMPT, REPLY, RESULT, SYSTEM, THINKING, Event, Source
from sessionlog.system import folders, lines, processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.model import Json, Session

_BULK = (b'{"type":"system.message"', b'{"type":"model.', b'{"type":"hook.')
_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class CopilotParser(Parser):
    def needless(self, line: bytes) -> bool:
        return line.startswith(_BULK)

    def parse(self, record: Json) -> Iterator[Event]:
        kind, data, agent = record["type"], record["data"], record.get("agentId") or ""
        if kind == "subagent.started":
            yield parser.spawned(agent, data["toolCallId"], text_of(data.get("agentDescription")))
            return
        if kind == "session.usage_record" and not agent:
            # A fork copies its parent's records. A sub-agent's are judged by the call before them.
            spender = data["usage"].get("accounting", {}).get("sourceSessionId", self.session.id)
            self.state["copied"] = spender != self.session.id
        for event in self._events(kind, data):
            event.thread = agent  # A sub-agent's events are inline.
            yield event

    def _events(self, kind: str, data: Json) -> Iterator[Event]:
        if kind == "session.start":
            self.session.cwd = data["context"].get("cwd")
            self.session.branch = data["context"].get("branch")
        elif kind == "user.message":
            yield Event(PROMPT, data["content"])
        elif kind == "assistant.message":
            if data.get("reasoningText"):
                yield Event(THINKING, data["reasoningText"])
            yield Event(REPLY, text_of(data.get("content")))
            for call in data.get("toolRequests") or ():
                yield tools.call(call["name"], call.get("arguments"), call["toolCallId"])
        elif kind == "tool.user_requested":
            yield tools.call(tools.USER_SHELL, data["arguments"], data["toolCallId"])
        elif kind == "tool.execution_complete":
            failed = not data["success"] or (data.get("shellExecution") or {}).get("exitCode")
            text = data.get("result", {}).get("content") or data.get("error", {}).get("message")
            yield Event(RESULT, text_of(text), "", data["toolCallId"], bool(failed))
        elif kind == "session.usage_record" and not self.state.get("copied"):
            sent, output, cached, written = (number(data["usage"].get(key)) for key in _COUNTS)
            counts = sent - cached - written, output, cached, written
            yield from self.spend(data["usage"].get("model"), counts)
        elif kind == "session.compaction_complete":
            yield parser.compaction(data.get("summaryContent"))
        elif kind == "session.error":
            yield parser.error(data["message"])
        elif kind == "session.info":
            yield Event(SYSTEM, data["message"], "notice")
        elif kind == "abort":
            yield parser.interruption()


def _workspace(source: Source) -> bytes:
    return lines.read_bytes(os.path.join(os.path.dirname(source.path), "workspace.yaml"))


class CopilotLayout(Layout):
    def shelves(self, root: str) -> list[str]:
        return [root, *super().shelves(root)]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = f"{shelf}{os.sep}{name}"
        if shelf == root:  # The older layout has no folder for each session.
            return Source(self.agent, root, path, name[:-6]) if name.endswith(".jsonl") else None
        id = os.path.basename(shelf)
        return Source(self.agent, root, path, id) if name == "events.jsonl" else None

    def watched(self, root: str, shelf: str, sources: Sequence[Source]) -> list[str]:
        return [*super().watched(root, shelf, sources), os.path.join(shelf, "workspace.yaml")]

    def stamp(self, source: Source) -> None:
        super().stamp(source)
        source.stamp = hash((source.stamp, int.from_bytes(_workspace(source))))

    def annotate(self, source: Source, session: Session, state: Json) -> None:
        import yaml

        try:
            workspace = yaml.load(_workspace(source), yaml.BaseLoader)  # Every value as a string.
        except (yaml.YAMLError, RecursionError):
            return
        if isinstance(workspace, dict):
            session.name = workspace.get("name") or workspace.get("summary") or ""
            session.cwd = workspace.get("cwd") or session.cwd
            session.branch = workspace.get("branch") or session.branch


class CopilotHooks(Hooks):
    def turn(self, payload: Json) -> Turn:
        # When a sub-agent finishes, `sessionId` is the sub-agent's.
        transcript = text_of(payload.get("transcriptPath"))
        id = os.path.basename(os.path.dirname(transcript)) or payload.get("sessionId")
        turn = Turn(id, transcript, payload.get("cwd"))
        turn.write_delay = 1.0
        return turn


def _move(session: Session, folder: str, fork: bool) -> list[str] | None:
    """It returns to its own folder while that exists, and otherwise stays where it is started."""
    return None if fork else ["copilot", f"--resume={session.id}"]


def _running(sessions: Sequence[Session]) -> dict[str, int]:
    found = {}
    for session in sessions:
        folder = os.path.dirname(session.path)
        for name in folders.names(folder):
            pid = name.removeprefix("inuse.").removesuffix(".lock")
            if name.startswith("inuse.") and pid.isdecimal():
                locked = os.path.getmtime(os.path.join(folder, name))
                if processes.runs_since(int(pid), "copilot", locked):
                    found[session.id] = int(pid)
    return found


COPILOT = Agent(
    name="copilot",
    program="copilot",
    resume_option="--resume=",
    home=Home("COPILOT_HOME", ".copilot", "session-state"),
    layout=CopilotLayout("copilot"),
    parser=CopilotParser,
    hooks=CopilotHooks("hooks/sessionlog.json"),
    move=_move,
    running=_running,
)

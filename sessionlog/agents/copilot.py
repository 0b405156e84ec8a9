"""GitHub Copilot CLI: `session-state/<id>/events.jsonl`, with its name in `workspace.yaml`."""

from __future__ import annotations

import os
import re

from sessionlog.agents import answers, parser, tools
from sessionlog.agents.abilities import Hooks, Turn
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.layout import Layout
from sessionlog.agents.parser import Parser, between, number, text_of
from sessionlog.model import (
    MID_TURN,
    NOTIFICATION,
    PROMPT,
    REPLY,
    RESULT,
    SYSTEM,
    THINKING,
    Event,
    Source,
)
from sessionlog.system import folders, lines, processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.model import Json, Session

_BULK = (b'{"type":"system.message"', b'{"type":"model.', b'{"type":"hook.')
_BOOKKEEPING = (
    "assistant.turn_", "assistant.reasoning", "hook.", "model.", "permission.", "session.",
    "skill.", "subagent.", "system.message", "tool.execution_start",
)  # fmt: skip
_ANSWERS = (
    "User responded: ",
    "User selected: ",
    "The user rejected this tool call. User feedback: ",
)
_OPENING = 100  # Characters by which a name is known to be the first prompt.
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
        if kind in ("session.start", "session.resume", "session.context_changed"):
            context = data.get("context", data)
            self.session.cwd = self.session.cwd or context.get("cwd")
            self.on_branch(context.get("branch"))
        elif kind == "user.message":
            self.state.setdefault("opening", data["content"].strip()[:_OPENING])
            yield _user(data)
        elif kind == "system.notification":
            yield Event(NOTIFICATION, between(data["content"], "system_notification"))
        elif kind == "assistant.message":
            if data.get("reasoningText"):
                yield Event(THINKING, data["reasoningText"])
            yield Event(REPLY, text_of(data.get("content")))
            for call in data.get("toolRequests") or ():
                yield tools.call(call["name"], call.get("arguments"), call["toolCallId"])
        elif kind == "tool.user_requested":
            yield tools.call(tools.USER_SHELL, data["arguments"], data["toolCallId"])
        elif kind == "tool.execution_complete":
            yield from _result(data)
        elif kind == "session.usage_record":
            self.inherited, self.state["itemised"] = self.state.get("copied", False), True
            yield from self.spend(data["usage"].get("model"), _counts(data["usage"]))
        elif kind == "session.shutdown" and "itemised" not in self.state:
            for model, metrics in data["modelMetrics"].items():  # They cover every earlier run.
                yield from self.spend(model, _counts(metrics["usage"]), f"shutdown {model}")
        elif kind == "session.compaction_complete":
            yield parser.compaction(data.get("summaryContent"))
        elif kind == "session.error":
            yield parser.error(data["message"])
        elif kind == "session.info":
            if data.get("infoType") == "fork" and data["message"].startswith("Forked from"):
                self.session.forked_from = re.findall(r'" \((\S+)\) as "', data["message"])[-1]
            yield Event(SYSTEM, data["message"], "notice")
        elif kind == "abort":
            yield parser.interruption()
        elif not kind.startswith(_BOOKKEEPING):
            self.pass_over(kind)


def _user(data: Json) -> Event:
    if text_of(data.get("source")).startswith("skill-"):
        return parser.context(data["content"])
    return Event(PROMPT, data["content"], MID_TURN if data.get("delivery") == "steering" else "")


def _result(data: Json) -> list[Event]:
    failed = not data["success"] or (data.get("shellExecution") or {}).get("exitCode")
    output = data.get("result", {})
    text = text_of(output.get("content") or data.get("error", {}).get("message"))
    result = Event(RESULT, text, "", data["toolCallId"], bool(failed))
    result.diff = tools.hunks(output.get("detailedContent"))
    for opening in _ANSWERS:
        if text.startswith(opening) and "shellExecution" not in data:
            return answers.after(result, opening)
    return [result]


def _counts(usage: Json) -> tuple[float, ...]:
    sent, output, cached, written = (number(usage.get(key)) for key in _COUNTS)
    return sent - cached - written, output, cached, written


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

    def outdated(self, root: str) -> list[str]:
        top = os.path.join(os.path.dirname(root), "history-session-state")
        return [os.path.join(top, name) for name in folders.names(top) if name.endswith(".json")]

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
            name = text_of(workspace.get("name") or workspace.get("summary")).strip()
            # Until it is given another, its name is its first prompt, whatever that says.
            is_prompt = name[:_OPENING] == state.get("opening") and not session.forked_from
            if workspace.get("user_named") == "true" or not is_prompt:
                session.name = name
            session.cwd = workspace.get("cwd") or session.cwd
            session.branch = session.branch or workspace.get("branch")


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

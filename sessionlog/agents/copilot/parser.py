"""The events of a Copilot CLI session."""

import re

from sessionlog.agents import answers, parser, tools
from sessionlog.agents.copilot import OPENING
from sessionlog.agents.parser import Parser, between, text_of
from sessionlog.model import (
    MID_TURN,
    NOTIFICATION,
    PROMPT,
    REPLY,
    RESULT,
    SYSTEM,
    THINKING,
    Event,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json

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
            self.state.setdefault("opening", data["content"].strip()[:OPENING])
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
            yield from self.spend(
                data["usage"].get("model"), parser.uncached(data["usage"], _COUNTS)
            )
        elif kind == "session.shutdown" and "itemised" not in self.state:
            for model, metrics in data["modelMetrics"].items():  # They cover every earlier run.
                counts = parser.uncached(metrics["usage"], _COUNTS)
                yield from self.spend(model, counts, f"shutdown {model}", is_total=True)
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

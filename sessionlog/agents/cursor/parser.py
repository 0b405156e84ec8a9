"""The messages of a Cursor chat, from its database or from a transcript."""

import re
from datetime import datetime

from sessionlog.agents import parser, tools
from sessionlog.agents.parser import Parser, between, seconds, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, THINKING, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json

_MOST_MENTIONS = 50


class CursorParser(Parser):
    counts_tokens = False

    def time(self, record: Json) -> float:
        """Only prompts are dated, and only in newer builds."""
        return float(self.state.get("time", 0))

    def parse(self, record: Json) -> Iterator[Event]:
        role, content = record["role"], record.get("message", record).get("content")
        options = (record.get("providerOptions") or {}).get("cursor", {})
        if role == "meta":
            self._meta(record)
        elif role == "user" and options.get("isSummary"):
            yield parser.compaction(content)
        elif role == "user":
            yield self._user(content)
        elif role in ("assistant", "tool"):
            for part in parser.as_blocks(content):
                yield from self._part(part, options.get("highLevelToolCallResult", {}))

    def _meta(self, meta: Json) -> None:
        from urllib.parse import unquote

        session = self.session
        if meta.get("name") != "New Agent":
            session.name = meta.get("name", "")
        if info := meta.get("subagentInfo"):
            session.parent = info.get("rootParentAgentId") or info["parentAgentId"]
        session.started = seconds(meta.get("createdAt"))
        for uri in (*meta["workspaces"], meta.get("currentPlanUri") or ""):
            self._mention(unquote(uri.removeprefix("file://")))

    def _mention(self, path: str) -> None:
        """Leave the adapter a path that the chat's folder may be, or lie above."""
        mentioned = self.state.setdefault("mentioned", [])
        if path.startswith("/") and len(mentioned) < _MOST_MENTIONS and path not in mentioned:
            mentioned.append(path)

    def _user(self, content: object) -> Event:
        text = text_of(content)
        if "<user_query>" not in text and (isinstance(content, str) or text.startswith("<")):
            self._mention(text.partition("Workspace Path: ")[2].partition("\n")[0].strip())
            return parser.context(text)
        self.state["time"] = _moment(between(text, "timestamp")) or self.state.get("time", 0)
        return with_images(Event(PROMPT, between(text, "user_query") or text), content)

    def _part(self, part: Json, outcome: Json) -> Iterator[Event]:
        kind = part["type"]
        if kind == "text":
            yield Event(REPLY, part["text"].removesuffix("[REDACTED]").strip())
        elif kind == "reasoning" and part["text"]:
            yield Event(THINKING, part["text"])
        elif kind in ("tool-call", "tool_use"):
            name = part.get("toolName") or part["name"]
            arguments = part.get("args", part.get("input"))
            call = tools.call(name, arguments, part.get("toolCallId", ""))
            for path in call.files:
                self._mention(path)
            yield call
        elif kind == "tool-result":
            result = part.get("result")
            text = result if isinstance(result, str) else "\n".join(tools.values(result))
            failed = outcome.get("isError") or set(outcome.get("output") or ()) - {"success"}
            yield Event(RESULT, text, "", part["toolCallId"], bool(failed))


def _moment(written: str) -> float:
    """From `Monday, Oct 5, 2026, 10:00 AM (UTC+1)`."""
    found = re.fullmatch(r"\w+, (.*) \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)", written)
    if not found:
        return 0.0
    offset = f"{found[2] or '+'}{int(found[3] or 0):02}{found[4] or '00'}"
    try:
        return datetime.strptime(f"{found[1]} {offset}", "%b %d, %Y, %I:%M %p %z").timestamp()
    except ValueError:
        return 0.0

"""The rows of a Crush session."""

import re

from sessionlog.agents import parser, tools, vendors
from sessionlog.agents.parser import Parser, number
from sessionlog.model import PROMPT, REPLY, RESULT, THINKING, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sessionlog.model import Json


_FOLDER_NOTE = r"\s*<cwd>.*</cwd>\s*\Z"  # Ends the output of a command.
_UNNAMED = ("New Session", "Untitled Session")
_FAILURE = r"(?m)^Exit code [1-9]"


class CrushParser(Parser):
    counts_tokens = False  # It keeps only those of the last call.

    def describe(self, companion: Json) -> None:
        self.session.cwd = companion["folder"]

    def time(self, record: Json) -> float:
        return number(record.get("row", {}).get("created_at"))

    def parse(self, record: Json) -> Iterator[Event]:
        row = record["row"]
        if record["table"] == "session":
            self.session.name = "" if row["title"] in _UNNAMED else row["title"]
            # A session's cost includes its sub-agents'.
            self.state["cost"] = 0 if row["parent"] else number(row["cost"])
            return
        self.state["model"] = row["model"] or self.state.get("model")
        for part in record["data"]:
            yield from self._part(row, part["type"], part["data"])

    def _part(self, row: Json, kind: str, data: Json) -> Iterator[Event]:
        if kind == "text" and row["is_summary_message"]:
            yield parser.compaction(data["text"])
        elif kind == "text":
            yield Event(PROMPT if row["role"] == "user" else REPLY, data["text"])
        elif kind == "reasoning":
            yield Event(THINKING, data["thinking"])
        elif kind == "tool_call":
            yield tools.call(data["name"], vendors.decoded(data["input"]), data["id"])
            if data["name"] == "agent":
                yield parser.spawned(f"{row['id']}--{data['id']}", data["id"])
        elif kind == "tool_result":
            text, is_shell = data["content"], data.get("name") == "bash"
            failed = data.get("is_error") or (is_shell and re.search(_FAILURE, text))
            if is_shell:
                text = re.sub(_FOLDER_NOTE, "", text)
            yield Event(RESULT, text, "", data["tool_call_id"], bool(failed))
        elif kind == "shell_command":
            failed = bool(data.get("exit_code"))
            yield from tools.user_shell(data["command"], data.get("output", ""), row["id"], failed)
        elif kind == "finish" and data["reason"] == "error":
            yield parser.error(": ".join(filter(None, [data.get("message"), data.get("details")])))
        elif kind == "finish" and data["reason"] == "canceled":
            yield parser.interruption()
        elif kind not in ("finish", "image_url", "binary"):
            self.pass_over(f"part/{kind}")

    def finish(self) -> Iterable[Event]:
        if cost := self.state.pop("cost", 0):
            self.charge(self.state.get("model"), cost)
        return ()

"""The wire records of a Kimi Code session."""

from sessionlog.agents import parser, tools
from sessionlog.agents.parser import Parser, seconds, text_of, with_images
from sessionlog.model import MID_TURN, NOTIFICATION, PROMPT, REPLY, RESULT, THINKING, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json


_BULK = tuple(
    b'{"type":"%s' % kind for kind in (b"profile.bind", b"tools.", b"tool_select.", b"llm.")
)
_BOOKKEEPING = (
    "changeNotifier.", "context.", "environment.", "file_history.", "forked", "llm.", "metadata",
    "permission.", "plugin.", "profile.", "prompt.", "subagent.", "tool", "turn.",
)  # fmt: skip
_COUNTS = ("inputOther", "output", "inputCacheRead", "inputCacheCreation")


class KimiParser(Parser):
    def needless(self, line: bytes) -> bool:
        return line.startswith(_BULK)

    def describe(self, companion: Json) -> None:
        session = self.session
        session.cwd = companion["cwd"]
        self.state["forked_at"] = (
            seconds(companion["createdAt"]) if companion.get("forkedFrom") else 0
        )
        if not session.parent:
            session.forked_from = companion.get("forkedFrom")
            session.name = companion["title"] if companion.get("isCustomTitle") else ""
            session.auto_title = (
                companion["title"] if companion.get("titleKind") == "generated" else ""
            )

    def time(self, record: Json) -> float:
        return seconds(record.get("time"))

    def parse(self, record: Json) -> Iterator[Event]:
        kind = record["type"]
        self.inherited = self.time(record) < self.state.get("forked_at", 0)
        self._place(kind, record)
        if kind in ("turn.prompt", "turn.steer"):
            blocks = record["input"]
            is_typed = record["origin"]["kind"] == "user" or self.session.parent
            label = MID_TURN if kind == "turn.steer" else ""
            yield with_images(
                Event(PROMPT if is_typed else NOTIFICATION, text_of(blocks), label), blocks
            )
        elif kind == "context.append_loop_event":
            yield from _step(record["event"])
        elif kind == "context.apply_compaction":
            yield parser.compaction(record.get("summary"))
        elif kind == "usage.record":
            yield from self.spend(
                record.get("model"), [record["usage"].get(key) for key in _COUNTS]
            )
        elif kind == "subagent.spawned":
            yield parser.spawned(
                record["subagentId"], record["parentToolCallId"], text_of(record.get("description"))
            )
        elif kind == "turn.ended" and record.get("reason") == "cancelled":
            yield parser.interruption()
        elif kind == "turn.ended" and record.get("error"):
            yield parser.error(record["error"].get("message"))
        elif not kind.startswith(_BOOKKEEPING):
            self.pass_over(kind)

    def _place(self, kind: str, record: Json) -> None:
        """`/undo` takes back so many of the latest prompts, with all that followed them."""
        if not self.full:
            return
        prompts = self.state.setdefault("prompts", [])
        if kind == "context.undo" and 0 < record["count"] <= len(prompts):
            self.rewind(prompts[-record["count"]])
            del prompts[-record["count"] :]
        self.link(str(self.position), self.leaf)
        if kind == "turn.prompt" and record["origin"]["kind"] == "user":
            prompts.append(str(self.position))


def _step(step: Json) -> Iterator[Event]:
    if step["type"] == "content.part":
        part = step["part"]
        yield Event(THINKING, part["think"]) if "think" in part else Event(REPLY, text_of([part]))
    elif step["type"] == "tool.call":
        yield tools.call(step["name"], step.get("args"), step["toolCallId"])
    elif step["type"] == "tool.result":
        output, failed = step["result"]["output"], bool(step["result"].get("isError"))
        yield with_images(Event(RESULT, text_of(output), "", step["toolCallId"], failed), output)

"""The lines of a Droid session."""

from sessionlog.agents import parser, vendors
from sessionlog.agents.parser import Parser, text_of, with_images
from sessionlog.model import PROMPT, RESULT, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sessionlog.model import Json


_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
_SIGNS = {"added": "+", "removed": "-"}
_BOOKKEEPING = ("agent_turn_outcome", "session_end", "todo_state")


class DroidParser(Parser):
    def describe(self, companion: Json) -> None:
        self.session.headless = {"name": "exec"} in companion.get("tags", ())
        if usage := companion.get("tokenUsage"):
            self.state["totals"] = companion.get("model"), [usage.get(key) for key in _COUNTS]

    def parse(self, record: Json) -> Iterator[Event]:
        kind, session = record["type"], self.session
        if kind == "session_start":
            session.cwd, session.forked_from = record["cwd"], record.get("parent")
            session.name = record["title"] if record.get("isSessionTitleManuallySet") else ""
        elif kind == "message":
            yield from _message(record["id"], record["message"])
        elif kind == "compaction_state":
            yield parser.compaction(record.get("summaryText"))
        elif kind not in _BOOKKEEPING:
            self.pass_over(kind)

    def finish(self) -> Iterable[Event]:
        if totals := self.state.get("totals"):
            model, counts = totals
            self.spend(model, counts, f"total {self.session.id}", is_total=True)
        return ()


def _message(id: str, message: Json) -> Iterator[Event]:
    blocks = message["content"]
    if message["role"] == "assistant":
        yield from vendors.anthropic_reply(blocks)
    elif id.startswith("context-") or message.get("visibility") == "llm_only":
        yield parser.context(blocks)
    else:
        yield from (_result(block) for block in blocks if block["type"] == "tool_result")
        typed = [b for b in blocks if not b.get("text", "").startswith("<system-reminder>")]
        yield with_images(Event(PROMPT, text_of(typed)), typed)


def _result(block: Json) -> Event:
    content = block["content"]
    result = Event(RESULT, text_of(content), "", block["tool_use_id"], bool(block.get("is_error")))
    went_well = result.text.startswith('{"success":true')
    if went_well and isinstance(edit := vendors.decoded(content), dict):
        rows = edit.get("diffLines", ())
        result.diff = "\n".join([_SIGNS.get(row["type"], " ") + row["content"] for row in rows])
        if rows:
            result.text = ""
    return with_images(result, content)

"""The rows of a Goose session."""

from sessionlog.agents import parser, tools, vendors
from sessionlog.agents.parser import Parser, number, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, THINKING, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json


_COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_UNNAMED = ("CLI Session", "New Chat", "New session")
_ARGUMENTS = {"before": "old_string", "after": "new_string"}  # Of `edit`, by their usual names.


class GooseParser(Parser):
    def time(self, record: Json) -> float:
        return number(record.get("row", {}).get("created_timestamp"))

    def parse(self, record: Json) -> Iterator[Event]:
        row, session = record["row"], self.session
        if record["table"] == "session":
            session.cwd = row["folder"]
            session.headless = row["session_type"] in ("scheduled", "hidden")
            if row["user_set_name"]:
                session.name = row["name"]
            elif not row["name"].startswith(_UNNAMED):
                session.auto_title = row["name"]
        elif record["table"] == "usage":
            cost = None if row["cost_source"] == "estimated" else row["cost"]
            yield from self.spend(row["model"], parser.uncached(row, _COUNTS), cost=cost)
        else:
            yield from _message(row, record["data"])


def _message(row: Json, blocks: list[Json]) -> Iterator[Event]:
    if not (vendors.decoded(row["metadata_json"]) or {}).get("userVisible", True):
        yield parser.context(blocks)
        return
    for block in blocks:
        if block["type"] == "text" and row["role"] == "assistant":
            yield Event(REPLY, block["text"])
        elif block["type"] == "thinking":
            yield Event(THINKING, block["thinking"])
        elif block["type"] == "toolRequest" and (call := block["toolCall"].get("value")):
            arguments = call.get("arguments") or {}
            if call["name"].endswith("edit"):
                arguments = {_ARGUMENTS.get(key, key): value for key, value in arguments.items()}
            yield tools.call(call["name"], arguments, block["id"])
        elif block["type"] == "toolResponse":
            yield _result(block["toolResult"], block["id"])
            notes = block["toolResult"].get("value", {}).get("_meta") or {}
            if child := notes.get("subagent_session_id"):
                yield parser.spawned(child, block["id"])
    if row["role"] == "user":
        yield with_images(Event(PROMPT, text_of(blocks)), blocks)


def _result(outcome: Json, ref: str) -> Event:
    if "value" not in outcome:
        return Event(RESULT, text_of(outcome.get("error")), "", ref, True)
    content, failed = outcome["value"]["content"], bool(outcome["value"].get("isError"))
    # A text for the user alone repeats the model's.
    shown = [b for b in content if (b.get("annotations") or {}).get("audience") != ["user"]]
    return with_images(Event(RESULT, text_of(shown), "", ref, failed), shown)

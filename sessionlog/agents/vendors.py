"""Messages in the shapes of the model vendors' own APIs, as several agents store them."""

from sessionlog.agents import tools
from sessionlog.agents.parser import text_of
from sessionlog.model import REPLY, THINKING, Event
from sessionlog.system import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from sessionlog.model import Json


def anthropic_reply(
    blocks: list[Json], call: Callable[[str, Any, str], Event] = tools.call
) -> Iterator[Event]:
    for block in blocks:
        if block["type"] == "text":
            yield Event(REPLY, block["text"])
        elif block["type"] == "thinking" and block["thinking"]:
            yield Event(THINKING, block["thinking"])
        elif block["type"] == "tool_use":
            yield call(block["name"], block.get("input"), block["id"])


def openai_reply(content: object, thinking: object, calls: list[Json] | None) -> Iterator[Event]:
    if thinking:
        yield Event(THINKING, text_of(thinking))
    yield Event(REPLY, text_of(content))
    for call in calls or ():
        function = call["function"]
        yield tools.call(function["name"], decoded(function.get("arguments")), call["id"])


def decoded(value: Any) -> Any:
    """An object that is stored as JSON within a string. Anything else stays as it is."""
    if isinstance(value, str) and value.startswith("{"):
        return records.parse(value.encode(errors="replace")) or value
    return value

"""The rows of a Hermes session."""

from sessionlog.agents import parser, tools, vendors
from sessionlog.agents.hermes import SUMMARIES
from sessionlog.agents.parser import Parser, number, text_of, with_images
from sessionlog.model import NOTIFICATION, PROMPT, RESULT, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json


_COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_TYPED_IN = ("cli", "tui", "desktop", "acp")  # The rest are chat gateways and scheduled jobs.
_BLOCKS = "\0json:"  # Before content that is a list.
# What Hermes itself says as the user has no flag.
_REPORTS = ("[ASYNC DELEGATION", "[IMPORTANT: Background process")
_INJECTED = ("[System: ", "[System note: ", "[IMPORTANT: MCP", "[Your active task list")


class HermesParser(Parser):
    def time(self, record: Json) -> float:
        return number(record.get("row", {}).get("timestamp"))

    def parse(self, record: Json) -> Iterator[Event]:
        row, session = record["row"], self.session
        if record["table"] == "session":
            session.cwd, session.name = row["folder"], row["title"]
            session.forked_from = None if row["parent"] else row["parent_session_id"]
            session.headless = row["source"] not in _TYPED_IN
            self.on_branch(row["git_branch"])
        elif record["table"] == "usage":
            counts = [row[key] for key in _COUNTS]
            yield from self.spend(
                row["model"], counts, cost=row["actual_cost_usd"] or None, is_total=True
            )
        else:
            for event in _message(row, record["data"]):
                event.abandoned = row["active"] == 0 and not row["compacted"]
                yield event


def _message(row: Json, calls: list[Json] | None) -> Iterator[Event]:
    content = row["content"] or ""
    if content.startswith(_BLOCKS):
        content = vendors.decoded(f'{{"blocks":{content.removeprefix(_BLOCKS)}}}')["blocks"]
    text = text_of(content)
    if text.startswith(SUMMARIES):
        yield parser.compaction(text)
    elif row["role"] == "assistant":
        yield from vendors.openai_reply(text, row["reasoning"], calls)
    elif row["role"] == "tool":
        yield _result(text, row["tool_call_id"])
    elif text.startswith(_REPORTS):
        yield Event(NOTIFICATION, text)
    elif row["role"] != "user" or text.startswith(_INJECTED):
        yield parser.context(text)
    else:
        yield with_images(Event(PROMPT, text), content)


def _result(text: str, ref: str) -> Event:
    facts = vendors.decoded(text)
    if not isinstance(facts, dict):
        return Event(RESULT, text, "", ref)
    said = [text_of(facts.get(key)) for key in ("output", "content", "error")]
    failed = facts.get("exit_code") or facts.get("error") or facts.get("success") is False
    is_plain = any(said) or "output" in facts
    result = Event(
        RESULT, "\n".join(filter(None, said)) if is_plain else text, "", ref, bool(failed)
    )
    result.diff = tools.hunks(facts.get("diff"))
    return result

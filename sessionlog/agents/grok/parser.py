"""The updates of a Grok session."""

from sessionlog.agents import parser, tools
from sessionlog.agents.parser import Parser, seconds, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, THINKING, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json


_CHUNKS = {
    "user_message_chunk": PROMPT,
    "agent_message_chunk": REPLY,
    "agent_thought_chunk": THINKING,
}
_BOOKKEEPING = (
    "available_commands",
    "background_tasks",
    "current_mode",
    "hook_",
    "plan",
    "session_",
    "subagent_",
)
_COUNTS = ("inputTokens", "outputTokens", "cachedReadTokens", "cacheCreationTokens")


class GrokParser(Parser):
    def describe(self, companion: Json) -> None:
        session, kind = self.session, companion.get("session_kind")
        session.cwd, session.parent = companion["info"]["cwd"], companion.get("spawned_by", "")
        session.forked_from = companion.get("parent_session_id")
        session.headless = kind in ("headless", "subagent")
        title = companion.get("generated_title", "")
        session.name, session.auto_title = (
            (title, "") if companion.get("title_is_manual") else ("", title)
        )
        self.on_branch(companion.get("head_branch"))
        self.state["is_subagent"] = kind == "subagent"

    def time(self, record: Json) -> float:
        """A fork's copies get a new `timestamp`, and keep this one."""
        return seconds(record.get("params", {}).get("_meta", {}).get("agentTimestampMs"))

    def kind(self, record: Json) -> str:
        try:
            return str(record["params"]["update"]["sessionUpdate"])
        except LookupError, TypeError:
            return super().kind(record)

    def parse(self, record: Json) -> Iterator[Event]:
        update = record["params"]["update"]
        kind = update["sessionUpdate"]
        made_in = text_of(record["params"].get("_meta", {}).get("eventId", self.session.id))
        # A sub-agent's calls are in the turn of its parent.
        self.inherited = self.state.get("is_subagent") or not made_in.startswith(self.session.id)
        if kind in _CHUNKS:
            yield from self._chunk(_CHUNKS[kind], update, self.time(record))
            return
        yield from self._joined()
        if kind == "rewind_marker":
            self.rewind(self.state.get("prompts", {}).get(str(update["target_prompt_index"]), ""))
            return
        self.link(str(self.position), self.leaf)
        if kind == "tool_call":
            yield tools.call(update["title"], update.get("rawInput"), update["toolCallId"])
            if update["title"] == "spawn_subagent":
                self.state.setdefault("spawning", []).append(update["toolCallId"])
        elif kind == "tool_call_update":
            yield from _result(update)
        elif kind == "subagent_spawned":
            ref = (self.state.get("spawning") or [""]).pop(0)
            yield parser.spawned(
                update["child_session_id"], ref, text_of(update.get("description"))
            )
        elif kind == "turn_completed":
            for model, usage in (update.get("usage") or {}).get("modelUsage", {}).items():
                yield from self.spend(model, parser.uncached(usage, _COUNTS), is_total=True)
            if update.get("stop_reason") == "cancelled":
                yield parser.interruption()
        elif not kind.startswith(_BOOKKEEPING):
            self.pass_over(kind)

    def _chunk(self, kind: str, update: Json, moment: float) -> Iterator[Event]:
        """Neighbours of one kind, and one prompt's number, are one message."""
        content, index = update["content"], update.get("_meta", {}).get("promptIndex")
        held = self.state.get("held")
        if not held or held["of"] != [kind, index]:
            yield from self._joined()
            held = {"of": [kind, index], "text": "", "time": moment, "position": self.position}
            self.state["held"] = held
            self.link(str(self.position), self.leaf)
            if kind == PROMPT and self.full:
                self.state.setdefault("prompts", {})[str(index)] = str(self.position)
        held["text"] += text_of([content])
        held["images"] = [*held.get("images", ()), *with_images(Event(kind), [content]).images]

    def _joined(self) -> Iterator[Event]:
        yield from self.finish()
        self.state.pop("held", None)

    def finish(self) -> Iterator[Event]:
        if held := self.state.get("held"):
            event = Event(held["of"][0], held["text"])
            event.time, event.position = held["time"], held["position"]
            event.images = held.get("images", ())
            yield event


def _result(update: Json) -> Iterator[Event]:
    """A command that fails is `completed` too."""
    if update.get("status") in ("completed", "failed"):
        blocks = [block.get("content") for block in update.get("content") or ()]
        raw = update.get("rawOutput")
        failed = update["status"] == "failed" or (isinstance(raw, dict) and raw.get("exit_code"))
        yield with_images(
            Event(RESULT, text_of(blocks), "", update["toolCallId"], bool(failed)), blocks
        )

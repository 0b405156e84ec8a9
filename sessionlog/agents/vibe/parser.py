"""The entries of a session of Vibe 3.x, and the messages of one of 2.x."""

from sessionlog.agents import parser, tools, vendors
from sessionlog.agents.parser import Parser, seconds, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, THINKING, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sessionlog.model import Json


_COUNTS = ("inputTokens", "outputTokens", "cachedInputTokens", "")
_OUTPUTS = ("stdout", "stderr", "content", "matches")


class VibeParser(Parser):
    def describe(self, companion: Json) -> None:
        session, state = self.session, self.state
        folder = companion["environment"]["working_directory"]
        session.id, session.cwd = companion["session_id"], folder
        self.on_branch(companion.get("git_branch"))
        title = companion.get("title") or ""
        is_manual = companion.get("title_source") == "manual"
        session.name, session.auto_title = (title, "") if is_manual else ("", title)
        session.forked_from = companion.get("parent_session_id") or session.forked_from
        state["model"] = (companion.get("config") or {}).get("active_model")
        state["times"] = seconds(companion.get("start_time")), seconds(companion.get("end_time"))
        stats = companion.get("stats") or {}
        state["totals"] = [stats.get(f"session_{kind}_tokens") for kind in ("prompt", "completion")]

    def time(self, record: Json) -> float:
        """A message of 2.x has none, so the first gets the session's start and the rest its end."""
        start, end = self.state.get("times", (0, 0))
        return seconds(record.get("createdAt")) or float(end if self.position else start)

    def parse(self, record: Json) -> Iterator[Event]:
        kind = record.get("type")
        if kind is None:
            yield from _old_message(record)
        elif kind == "message":
            blocks = record["content"]
            is_typed = record.get("source") != "harness" or record["id"].startswith("imported-")
            if record["role"] == "assistant":
                yield Event(REPLY, text_of(blocks))
            elif record["role"] == "user" and is_typed:
                yield with_images(Event(PROMPT, text_of(blocks)), blocks)
            else:
                yield parser.context(blocks)
        elif kind == "reasoning":
            yield Event(THINKING, record["text"])
        elif kind == "effect":
            yield from _effect(record)
        elif kind == "origin":
            self._origin(record["import_provenance"], record["session_metadata"] or {})
        elif kind == "totals":
            counts = parser.uncached(record["usage"] or {}, _COUNTS)
            yield from self.spend(self.state.get("model"), counts, is_total=True)
        elif kind not in ("notice", "callback", "checkpoint"):
            self.pass_over(kind)

    def _origin(self, imported: Json | None, metadata: Json) -> None:
        if imported:  # 3.x resumes a session of 2.x under a new id.
            self.session.forked_from = imported["source"]["session_id"]
        if metadata.get("subagent_spawn_key"):
            self.session.parent = metadata["root_session_id"]

    def finish(self) -> Iterable[Event]:
        if any(totals := self.state.get("totals", ())):
            self.spend(
                self.state["model"], (*totals, 0, 0), f"total {self.session.id}", is_total=True
            )
        return ()


def _old_message(message: Json) -> Iterator[Event]:
    role, content = message["role"], text_of(message.get("content"))
    if role == "assistant":
        yield from vendors.openai_reply(
            content, message.get("reasoning_content"), message.get("tool_calls")
        )
    elif role == "tool":
        yield Event(
            RESULT, content, "", message["tool_call_id"], content.startswith("<tool_error>")
        )
    elif role == "user":
        yield parser.context(content) if message.get("injected") else Event(PROMPT, content)


def _effect(effect: Json) -> Iterator[Event]:
    """A call and its result in one. A command that fails is `completed` too."""
    tool, arguments = effect["detail"]["toolName"], effect["detail"].get("input")
    if isinstance(arguments, dict) and isinstance(arguments.get("content"), list):
        arguments = {"edits" if key == "content" else key: arguments[key] for key in arguments}
    yield tools.call(tool.removeprefix("file_system."), arguments, effect["id"])
    state = effect["state"]
    if state["status"] not in ("pending", "running", "blocked"):
        output = state.get("output") or {}
        facts = output.get("structured_content") or {}
        said = [output.get("content"), (state.get("error") or {}).get("message")]
        texts = map(text_of, [*(facts.get(key) for key in _OUTPUTS), *said])
        text = "\n".join(filter(None, texts)) or text_of(state.get("outputText"))
        failed = state["status"] != "completed" or bool(facts.get("returncode"))
        yield Event(RESULT, text, "", effect["id"], failed)

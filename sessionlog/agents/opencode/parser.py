"""The messages and parts of an opencode session, in each of its three generations."""

from sessionlog.agents import answers, parser, tools
from sessionlog.agents.parser import Parser, number, seconds, text_of, with_images
from sessionlog.model import PROMPT, REPLY, RESULT, THINKING, Event
from sessionlog.system import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json

_OTHER_PARTS = (
    "agent",
    "compaction",
    "file",
    "patch",
    "reasoning",
    "retry",
    "snapshot",
    "step-",
    "subtask",
)
_FEEDBACK = (
    "The user rejected permission to use this specific tool call with the following feedback: "
)


class OpencodeParser(Parser):
    def time(self, record: Json) -> float:
        row = record.get("row") or {}
        return seconds(row.get("time_created")) or float(self.state.get("time", 0))

    def parse(self, record: Json) -> Iterator[Event]:
        table, row, data, state = record["table"], record["row"], record["data"], self.state
        if table == "session":
            self._session(row)
            return
        if table == "part":
            events = self._part(data)
        else:
            state["time"] = seconds(row.get("time_created") or data["time"]["created"])
            state["undone"] = state.get("undone") or row["id"] == state.get("undone_from")
            # A fork's copies of earlier messages keep their times.
            self.inherited = state["time"] < state.get("created", 0)
            events = self._message(data) if table == "message" else self._v2(row["type"], data)
        for event in events:
            event.abandoned = bool(state.get("undone"))
            yield event

    def _session(self, row: Json) -> None:
        session, state = self.session, self.state
        session.parent, session.cwd = row.get("parent_id") or "", row.get("directory")
        session.forked_from = row.get("fork_session_id")
        session.resumable = not row.get("superseded")
        session.generation = {"session": 1, "session_v2": 2}.get(row.get("table", ""), 0)
        if not text_of(row.get("title")).startswith("New session - "):
            session.name = row["title"]  # The model's, until the user changes it.
        state["in_files"] = row.get("in_files", False)
        state["created"] = seconds(row.get("time_created"))
        revert = row.get("revert") or {}
        revert = records.parse(revert.encode()) if isinstance(revert, str) else revert
        state["undone_from"] = revert.get("messageID")
        # `opencode run` denies the tools that would wait for a person.
        rules = text_of(row.get("permission"))
        session.headless = '"question"' in rules and '"plan_exit"' in rules and '"deny"' in rules

    def _message(self, message: Json) -> Iterator[Event]:
        state = self.state
        state["role"], state["prompted"] = message["role"], False
        state["summary"] = message.get("summary") is True
        return self._outcome(message, message.get("modelID"))

    def _outcome(self, message: Json, model: object) -> Iterator[Event]:
        if tokens := message.get("tokens"):
            reasoning = 0 if self.state.get("in_files") else number(tokens.get("reasoning"))
            cache = tokens.get("cache") or {}
            output = number(tokens.get("output")) + reasoning
            counts = tokens.get("input"), output, cache.get("read"), cache.get("write")
            yield from self.spend(model, counts, cost=message.get("cost"))
        if error := message.get("error"):
            if "abort" in str(error.get("name") or error.get("type")).lower():
                yield parser.interruption()
            else:
                yield parser.error(error.get("data", error).get("message"))

    def _part(self, part: Json) -> Iterator[Event]:
        kind, state = part["type"], self.state
        if not kind.startswith(("text", "tool", *_OTHER_PARTS)):
            self.pass_over(f"part/{kind}")
        elif kind == "text" and part.get("synthetic"):
            yield parser.context(part["text"])
        elif kind == "text" and state["summary"]:
            yield parser.compaction(part["text"])
        elif state["role"] != "user":
            yield from _content(part)
        elif kind == "text" or (kind == "file" and part.get("url", "").startswith("data:image/")):
            if state["prompted"] and not state.get("undone") and not self.session.parent:
                self.session.prompts -= 1  # A further part of a prompt that is already counted.
            state["prompted"] = True
            yield with_images(Event(PROMPT, _unquoted(part.get("text", ""))), [part])

    def _v2(self, kind: str, data: Json) -> Iterator[Event]:
        if kind == "user":
            yield with_images(Event(PROMPT, _unquoted(data["text"])), data.get("files"))
        elif kind == "assistant":
            for block in data["content"]:
                yield from _content(block)
            yield from self._outcome(data, data.get("model", {}).get("id"))
        elif kind == "compaction":
            if data.get("status") == "completed":
                yield parser.compaction(data.get("summary"))
            yield from self._outcome(data, None)
        elif kind == "shell":
            output = text_of((data.get("output") or {}).get("output"))
            ref = f"shell-{self.position}"
            yield from tools.user_shell(data["command"], output, ref, bool(data.get("exit")))
        elif kind in ("synthetic", "system"):
            yield parser.context(data["text"])
        elif kind != "idle" and not kind.endswith("-switched"):
            self.pass_over(kind)


def _unquoted(text: str) -> str:
    """`opencode run` stores an argument with spaces inside added quotes."""
    inner = text[1:-1]
    if text[:1] == text[-1:] == '"' and " " in inner and '"' not in inner.replace('\\"', ""):
        return inner.replace('\\"', '"')
    return text


def _content(block: Json) -> Iterator[Event]:
    if block["type"] == "text":
        yield Event(REPLY, block["text"])
    elif block["type"] == "reasoning" and block["text"]:
        yield Event(THINKING, block["text"])
    elif block["type"] == "tool":
        state, ref = block["state"], block.get("callID") or block["id"]
        metadata, error = state.get("metadata") or {}, state.get("error")
        yield tools.call(block.get("tool") or block["name"], state.get("input"), ref)
        if state["status"] in ("completed", "error"):
            output = error or state.get("output") or state.get("content")
            text = text_of(output.get("message") if isinstance(output, dict) else output)
            result = Event(RESULT, text, "", ref, bool(error or metadata.get("exit")))
            result.diff = _diff(metadata)
            with_images(result, state.get("attachments") or state.get("content"))
            yield from _with_answers(result, state, metadata)
        if child := metadata.get("sessionId") or metadata.get("sessionID"):
            yield parser.spawned(child, ref)


def _diff(metadata: Json) -> str:
    """Where several files changed, the call's own patch names them, and is shown instead."""
    files = metadata.get("files") or ()
    if len(files) > 1:
        return ""
    return tools.hunks(metadata.get("diff") or (files and files[0].get("patch")))


def _with_answers(result: Event, state: Json, metadata: Json) -> list[Event]:
    if "answers" in metadata:
        questions = [each["question"] for each in state["input"]["questions"]]
        return answers.to_questions(result, zip(questions, metadata["answers"], strict=False))
    if _FEEDBACK in result.text:
        result.text = result.text.removeprefix("Error: ")
    return answers.after(result, _FEEDBACK)

"""The records of a Codex rollout, paginated or legacy.

Prompts, answers and reasoning appear both as events and as response items, among injected text;
only the events are read. Tool calls are read from the response items, except for what an `exec`
script runs, which only the completed items show. A rollout with no such events at all is read from
its response items.
"""

import re
from operator import sub

from sessionlog.agents import answers, parser, tools
from sessionlog.agents.parser import Parser, between, number, text_of, with_images
from sessionlog.model import NOTIFICATION, PROMPT, REPLY, RESULT, SYSTEM, THINKING, Event
from sessionlog.system import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sessionlog.model import Json

_EXIT_CODE = r'(?m)(?:^Exit code:|^Process exited with code|"exit_code":) ?(-?\d+)'
_COUNTS = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")
_OPEN_CALLS = 32
_COPY_SECONDS = 0.5
_APP_CONTEXT = ("# Context from my IDE setup", "# Files mentioned by the user", "# In app browser")
_REQUEST = "## My request for Codex:"
_USER_SHELL = "<user_shell_command>"
_OTHER_RECORDS = ("compacted", "inter_agent_communication_metadata", "turn_context", "world_state")
_OTHER_EVENTS = (
    "agent_reasoning_raw_content", "collab_", "dynamic_tool_call", "entered_review_mode",
    "exec_command_end", "exited_review_mode", "guardian_assessment", "image_generation_end",
    "mcp_tool_call_end", "task_complete", "task_started", "thread_name_updated",
    "thread_settings_applied", "undo_completed", "view_image_tool_call", "web_search_end",
)  # fmt: skip
_OTHER_ITEMS = (
    "CollabAgentToolCall", "CommandExecution", "FileChange", "ImageView", "McpToolCall",
    "Reasoning", "WebSearch",
)  # fmt: skip
_OTHER_RESPONSES = ("additional_tools", "compaction", "ghost_snapshot", "reasoning")


class CodexParser(Parser):
    landmarks = (b'"type":"turn_context"',)

    def needless(self, line: bytes) -> bool:
        """Copies of what the events say, and the output of a call that went well."""
        at = line.find(b'"type":"response_item","payload":{"type":"', 0, 120)
        if at < 0:
            return line.find(b'"type":"world_state"', 0, 100) > 0
        kind = line[at + 42 : at + 50]
        if kind == b"function" and line.find(b'_call_output"', at, at + 70) > 0:
            return (
                line.find(b"exited with code 0\\n", at, at + 400) > 0 and "script" not in self.state
            )
        if kind == b'message"':
            return "eventful" in self.state and line.find(_USER_SHELL.encode(), at, at + 200) < 0
        return kind == b"reasonin"

    def explains(self, line: bytes) -> bool:
        is_question = line.find(b'"request_user_input"', 0, 300) > 0
        return is_question or "script" in self.state or "eventful" not in self.state

    def finish(self) -> Iterable[Event]:
        if self.state.get("bare"):
            yield from self._bare_prompt()
        if self.full:  # In the index, a script gives way to the commands that it has yet to run.
            yield from self._unexplained_script()

    def parse(self, record: Json) -> Iterable[Event]:
        kind, payload, state = record["type"], record["payload"], self.state
        if kind == "session_meta":
            self._meta(record, payload)
            return ()
        if record.get("ordinal", 0) < state.get("first_ordinal", 0):
            return ()  # A sub-agent starts with a copy of its parent's records.
        if "copied_at" in state and self._still_copying(record, payload):
            self.inherited = True
            events = list(self._dispatch(kind, payload))
            return () if self.session.parent else events
        return self._dispatch(kind, payload)

    def _dispatch(self, kind: str, payload: Json) -> Iterable[Event]:
        if kind == "event_msg":
            return self._event(payload)
        if kind == "response_item":
            return self._response_item(payload)
        if kind == "token_usage_record":
            self.state["recorded"] = True
            return self._spent(*_counts(payload["usage"]))
        if kind == "turn_context" and not self.inherited:
            self.session.cwd = payload.get("cwd") or self.session.cwd
            self.state["model"] = payload.get("model")
        elif kind not in _OTHER_RECORDS:
            self.pass_over(kind)
        return ()

    def _meta(self, record: Json, meta: Json) -> None:
        session, state = self.session, self.state
        if self.inherited:
            return
        if "began" in state:
            # An old fork copies its parent's records, header first, all in one instant.
            if meta["id"] != session.id and not state.get("first_ordinal"):
                state["copied_at"] = self.time(record)
                session.forked_from = session.forked_from or meta["id"]
            return
        state["began"] = True
        session.id, session.cwd = meta["id"], meta.get("cwd")
        session.forked_from = meta.get("forked_from_id")
        self.on_branch((meta.get("git") or {}).get("branch"))
        source = meta.get("source")
        session.headless = source == "exec" or meta.get("originator") == "codex_exec"
        state["first_ordinal"] = number(meta.get("subagent_history_start_ordinal"))
        if isinstance(source, dict) and "subagent" in source:
            spawn = source["subagent"]
            spawn = spawn.get("thread_spawn", {}) if isinstance(spawn, dict) else {}
            parents = meta.get("session_id"), meta.get("parent_thread_id")
            known = [id for id in (*parents, spawn.get("parent_thread_id")) if id != session.id]
            session.parent = next(filter(None, known), "unknown")

    def _still_copying(self, record: Json, payload: Json) -> bool:
        # Ids are UUIDv7, so a turn that began after this session did has the greater one.
        own_turn = (
            payload.get("type") == "task_started" and payload.get("turn_id", "") > self.session.id
        )
        if own_turn or self.time(record) > self.state["copied_at"] + _COPY_SECONDS:
            del self.state["copied_at"]
            self.inherited = False
        return "copied_at" in self.state

    def _event(self, payload: Json) -> Iterable[Event]:
        kind = payload["type"]
        if kind == "item_completed":
            return self._item(payload["item"])
        if kind == "token_count":
            info = payload["info"]
            return self._running_total(info["total_token_usage"]) if info else ()
        if kind == "thread_goal_updated":
            return self._goal(payload)
        if kind == "user_message":
            images = [{"url": url} for url in payload.get("images") or ()]
            return [self._prompt(payload["message"], images)]
        if kind == "agent_message":
            return [self._reply(payload["message"])]
        if kind == "agent_reasoning":
            return [Event(THINKING, payload["text"])]
        if kind == "context_compacted":
            return [parser.compaction()]
        if kind == "turn_aborted":
            return [*self._unexplained_script(), parser.interruption()]
        if kind == "thread_rolled_back":
            turns = int(payload["num_turns"])
            self.session.prompts = max(1, self.session.prompts - turns)
            for _ in range(min(turns, 10_000)):
                self.rewind(self.leaf or "")
            return [Event(SYSTEM, "", "rewind")]
        if kind == "error":
            return self._error(payload)
        if kind == "task_complete" and payload.get("error"):
            return self._error(payload["error"])
        if kind == "patch_apply_end":
            self.state["patch"] = [payload["call_id"], _as_patch(payload.get("changes") or {})]
        elif not kind.startswith(_OTHER_EVENTS):
            self.pass_over(f"event_msg/{kind}")
        return ()

    def _goal(self, update: Json) -> list[Event]:
        """It is written again as the work goes on. One that is set within a turn is the model's."""
        objective = update["goal"]["objective"]
        is_new, self.state["goal"] = objective != self.state.get("goal"), objective
        if is_new and not (update.get("turnId") or update.get("turn_id")):
            return [self._prompt(f"/goal {objective}", None)]
        return []

    def _error(self, error: object) -> list[Event]:
        """The event that ends the turn can repeat it."""
        message = error.get("message") if isinstance(error, dict) else error
        is_new, self.state["error"] = message != self.state.get("error"), message
        return [parser.error(message)] if is_new else []

    def _reply(self, text: str) -> Event:
        self.state["eventful"] = True
        return Event(REPLY, text)

    def _prompt(self, text: str, content: object) -> Event:
        self.state |= {"eventful": True, "error": None}
        if text.lstrip().startswith(_APP_CONTEXT) and _REQUEST in text:
            text = text.partition(_REQUEST)[2].strip()
        if not self.inherited:
            self.link(str(self.position), self.leaf)
        return with_images(Event(PROMPT, text), content)

    def _item(self, item: Json) -> Iterator[Event]:
        kind, ref = item["type"], item.get("id", "")
        if kind == "UserMessage":
            yield self._prompt(text_of(item["content"]), item["content"])
        elif kind == "AgentMessage":
            yield self._reply(text_of(item["content"]))
        elif kind == "Plan":
            yield self._reply(item["text"])
        elif kind == "Reasoning" and item["summary_text"]:
            yield Event(THINKING, "\n\n".join(item["summary_text"]))
        elif kind == "ContextCompaction":
            yield parser.compaction()
        elif kind == "SubAgentActivity":
            self.state.setdefault("agents", {})[item.get("agent_path")] = item["agent_thread_id"]
            yield parser.spawned(item["agent_thread_id"], ref)
        elif kind in ("CommandExecution", "FileChange") and ref not in self.state.get("calls", ()):
            self.state.pop("script", None)
            failed = item.get("status") == "failed" or bool(item.get("exit_code"))
            if kind == "FileChange":
                yield tools.call("apply_patch", {"patch": _as_patch(item["changes"])}, ref)
                output = text_of(item.get("stdout")) + text_of(item.get("stderr"))
            else:
                self.state["typed"] = item.get("source") == "user_shell"
                tool = tools.USER_SHELL if self.state["typed"] else "exec_command"
                yield tools.call(tool, {"command": item["command"]}, ref)
                output = text_of(item.get("aggregated_output"))
            yield Event(RESULT, output, "", ref, failed)
        elif kind not in _OTHER_ITEMS:
            self.pass_over(f"item/{kind}")

    def _response_item(self, item: Json) -> Iterator[Event]:
        kind, ref, state = item["type"], item.get("call_id") or "", self.state
        if "said" in state and kind not in ("message", "additional_tools"):
            yield from self._bare_prompt()
        if kind == "custom_tool_call" and item["name"] == "exec":
            yield from self._unexplained_script()
            state["script"] = [ref, item["input"], self.position]
        elif kind in ("function_call", "custom_tool_call"):
            self._note_call(ref)
            arguments = item.get("input") or records.parse(item["arguments"].encode())
            if item["name"] == "request_user_input":
                state["asked"] = [ref, {q["id"]: q["question"] for q in arguments["questions"]}]
            yield tools.call(item["name"], arguments, ref)
        elif kind in ("local_shell_call", "web_search_call", "tool_search_call"):
            self._note_call(ref)
            yield tools.call(
                kind.removesuffix("_call"), item.get("action") or item.get("arguments"), ref
            )
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._unexplained_script()
            if ref in state.get("calls", ()) or not state.get("scripted"):
                yield from self._result(_output(item["output"], ref))
        elif kind == "message":
            yield from self._message(item)
        elif kind == "agent_message":
            text = text_of(item["content"])
            report = Event(NOTIFICATION, text.partition("\nPayload:\n")[2].strip() or text)
            report.child = state.get("agents", {}).get(item.get("author"), "")
            yield report
        elif kind not in _OTHER_RESPONSES:
            self.pass_over(f"response_item/{kind}")
        if "script" in state:
            state["scripted"] = True

    def _note_call(self, ref: str) -> None:
        self.state["calls"] = [*self.state.get("calls", ())[-_OPEN_CALLS:], ref]

    def _result(self, result: Event) -> list[Event]:
        ref, patch = self.state.pop("patch", (None, ""))
        if ref == result.ref:
            result.diff = patch
        ref, questions = self.state.get("asked", (None, {}))
        if ref != result.ref:
            return [result]
        given = records.parse(result.text.encode()).get("answers", {})
        chosen = {id: [a.removeprefix("user_note: ") for a in given[id]["answers"]] for id in given}
        return answers.to_questions(result, [(questions.get(id), chosen[id]) for id in chosen])

    def _message(self, item: Json) -> Iterator[Event]:
        state, text = self.state, text_of(item["content"])
        if item["role"] == "user" and text.startswith(_USER_SHELL):
            if not state.pop("typed", False):  # Else a completed item has shown it.
                ref = f"shell-{self.position}"
                yield tools.call(tools.USER_SHELL, {"command": between(text, "command")}, ref)
                yield _output(between(text, "result"), ref)
        elif "eventful" in state:
            return
        elif item["role"] == "user":  # Of several, the last is the person's.
            state["said"] = text
        elif item["role"] == "assistant":
            yield from self._bare_prompt()
            yield Event(REPLY, re.sub("</?proposed_plan>", "", text))

    def _bare_prompt(self) -> list[Event]:
        """One that the model went to work on, with no event to tell of it."""
        said = self.state.pop("said", "")
        if "eventful" in self.state:
            return []
        self.state["bare"] = True
        return [Event(PROMPT, said)]

    def _unexplained_script(self) -> list[Event]:
        """A script that ran no command and changed no file stands for itself."""
        if "script" not in self.state:
            return []
        ref, script, position = self.state.pop("script")
        self._note_call(ref)
        call = tools.call("exec", script, ref)
        call.position = position
        return [call]

    def _running_total(self, usage: Json) -> Iterable[Event]:
        """The total repeats, restarts on resume, and restates what a usage record just said."""
        total = _counts(usage)
        before, self.state["total"] = self.state.get("total", (0, 0, 0, 0)), total
        if self.state.pop("recorded", False) or total == before:
            return ()
        grown = list(map(sub, total, before, strict=False))
        return self._spent(*(grown if min(grown) >= 0 else total))

    def _spent(self, sent: int, cached: int, written: int, output: int) -> Iterable[Event]:
        return self.spend(
            self.state.get("model"), (sent - cached - written, output, cached, written)
        )


def _counts(usage: Json) -> list[int]:
    return [n if type(n := usage.get(key)) is int else 0 for key in _COUNTS]


def _output(output: object, ref: str) -> Event:
    text = text_of(output)
    code = re.search(_EXIT_CODE, text[:300] + text[-100:] if text[:1] == "{" else text[:300])
    if text.startswith('{"output":'):
        text = text_of(records.parse(text.encode()).get("output")) or text
    failed = bool(code and code[1] != "0") or text.startswith("Script failed")
    starts_with_timings = text.startswith(("Chunk ID: ", "Exit code: 0\n"))
    if starts_with_timings and not failed:
        text = text.partition("\nOutput:\n")[2] or text
    return with_images(Event(RESULT, text, "", ref, failed), output)


def _as_patch(changes: Json) -> str:
    parts = []
    for path, change in changes.items():
        sign = "+" if change["type"] == "add" else "-"
        whole = "\n".join(sign + line for line in change.get("content", "").splitlines())
        body = tools.hunks(change.get("unified_diff")) or whole
        parts.append(f"*** {change['type'].title()} File: {path}\n{body}")
        if change.get("move_path"):
            parts.append(f"*** Move to: {change['move_path']}")
    return "\n".join(parts)

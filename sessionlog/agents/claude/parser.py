"""The records of a Claude Code transcript."""

import os
import re

from sessionlog.agents import parser, tools
from sessionlog.agents.claude import messages
from sessionlog.agents.claude.queue import Queue
from sessionlog.agents.parser import Parser, between, number, text_of
from sessionlog.model import MID_TURN, REPLY, RESULT, SYSTEM, THINKING, Event
from sessionlog.system import lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from sessionlog.model import Json, Session

_BULK = tuple(b'{"type":"' + start for start in (b"api-request", b"file-history", b"last-prompt"))
_BOOKKEEPING = (
    "agent-", "api-request", "atis-", "attribution-", "call-started", "content-replacement",
    "file-history", "last-prompt", "mode", "permission-mode", "pr-link", "tag", "tools-used",
    "worktree-state",
)  # fmt: skip
_COMMAND_OUTPUT = ("<local-command-stdout>", "<local-command-stderr>")
_ACCEPTED_PLAN = "Implement the following plan:"
_CHAIN_LINKS = 200
_DURATIONS = {"total": "totalDuration", "model": "totalAPIDuration", "tools": "totalToolDuration"}


class ClaudeParser(Parser):
    landmarks = (b'"customTitle"', b'"aiTitle"', b'"relocatedCwd"', b'{"type":"summary"')

    def __init__(self, session: Session, state: Json, full: bool) -> None:
        super().__init__(session, state, full)
        self._queue = Queue(state)
        self._writer: object = None  # The session that wrote the last record.
        self._uuids: set[bytes] | None = None

    def needless(self, line: bytes) -> bool:
        if (at := line.find(b'"message":{"role":"user","content":[{"tool_use_id"', 0, 500)) > 0:
            return _is_a_plain_result(line, at)
        if (at := line.find(b'"content":[{"type":"thinking"', 0, 600)) > 0:
            # Thinking alone, where the record of a call follows and repeats the usage.
            return line.startswith(b'}],"stop_reason":"tool_use"', line.find(b"}", at))
        # A sub-agent's progress starts with its message.
        if (at := line.find(b'"type":"progress","data":{"type":"', 0, 500)) > 0:
            has_another_record = b'}{"' in line
            return not (line.startswith(b"agent", at + 34) or has_another_record)
        return line.startswith(_BULK)

    def explains(self, line: bytes) -> bool:
        return bool(self._queue) or line.find(b'"queue-operation"', 0, 50) > 0

    def finish(self) -> Iterable[Event]:
        return self._queue.left_over()

    def parse(self, record: Json) -> Iterable[Event]:
        kind = record["type"]
        if kind == "queue-operation":
            return self._queue.apply(record, self.time(record), self.position)
        if "uuid" not in record and "message" not in record:
            self._fact(kind, record)
            return ()
        if "uuid" in record and not self.is_new(record["uuid"]):
            return ()
        self._place(record)
        events = self._events(kind, record)
        if record.get("isSidechain") and not self.session.parent:  # Version 1 kept these inline.
            return _in_thread(events, record.get("agentId") or self._chain(record))
        self.on_branch(record.get("gitBranch"))
        if self.full:
            # Files of several sessions can be joined into one.
            writer, self._writer = self._writer, record.get("sessionId")
            is_joined = writer != self._writer and not record.get("parentUuid")
            parent = self.leaf if is_joined or _starts_afresh(record) else record.get("parentUuid")
            # Bookkeeping can be written late, and hang from a record long past.
            is_leaf = kind in ("user", "assistant")
            self.link(record.get("uuid", ""), parent, is_leaf)
        return events

    def _events(self, kind: str, record: Json) -> Iterable[Event]:
        if kind == "assistant":
            return self._assistant(record)
        if kind == "user":
            return self._user(record)
        if kind == "attachment":
            return self._attachment(record, record["attachment"])
        if kind == "system":
            return self._system(record)
        if kind == "progress":
            return self._progress(record)
        self.pass_over(kind)
        return ()

    def _chain(self, record: Json) -> str:
        """Which inline sub-agent a record belongs to: each is a chain with a start of its own."""
        chains, own = self.state.setdefault("chains", {}), record["uuid"]
        chains[own] = chains.get(record.get("parentUuid")) or own[:8]
        if len(chains) > _CHAIN_LINKS:
            del chains[next(iter(chains))]
        return str(chains[own])

    def _fact(self, kind: str, record: Json) -> None:
        session = self.session
        is_own = record.get("sessionId") in (None, session.id)
        if kind == "custom-title":
            if is_own:
                session.name = record["customTitle"]
        elif kind == "ai-title":
            if is_own:
                session.auto_title, self.state["titled"] = record["aiTitle"], True
        elif kind == "summary":  # It describes whichever session holds its leaf.
            if "titled" not in self.state and self._holds(record["leafUuid"]):
                session.auto_title = record["summary"]
        elif kind == "relocated":
            session.cwd = record["relocatedCwd"]
        elif kind == "cost-state":
            session.cost = number(record["totalCostUSD"])
            models = record.get("modelUsage", {})
            session.costs = {
                "seconds": {key: number(record.get(at)) / 1000 for key, at in _DURATIONS.items()},
                "models": {model: number(models[model].get("costUSD")) for model in models},
                "until": session.updated,
            }
        elif not kind.startswith(_BOOKKEEPING):
            self.pass_over(kind)

    def _holds(self, uuid: str) -> bool:
        """The record can be one that was skipped, or that is still to come."""
        if self._uuids is None:
            self._uuids = set()
            for _, _, raw in lines.read_lines(self.session.path):
                self._uuids.update(re.findall(rb'"uuid": ?"([^"]*)"', raw))
        return uuid in self.seen or uuid.encode() in self._uuids

    def _place(self, record: Json) -> None:
        session, state = self.session, self.state
        if "placed" not in state:
            state["placed"] = True
            session.headless = str(record.get("entrypoint")).startswith("sdk")
            if record.get("isSidechain") and record.get("agentId") == session.id:
                session.parent = session.parent or record["sessionId"]
        elif session.headless and record.get("entrypoint") == "cli":
            session.headless = False
        # Later records follow the agent's `cd`; the first is the launch.
        session.cwd = session.cwd or record.get("cwd")

    def _assistant(self, record: Json) -> Iterator[Event]:
        message = record["message"]
        content, model = message["content"], message.get("model")
        if model == "<synthetic>":
            failed = record.get("isApiErrorMessage")
            yield parser.error(content) if failed else parser.context(content)
            return
        for block in parser.as_blocks(content):
            kind = block["type"]
            if kind == "text":
                yield Event(REPLY, block["text"])
            elif kind in ("tool_use", "server_tool_use"):
                yield tools.call(block["name"], block.get("input"), block.get("id", ""))
            elif kind.endswith("_tool_result"):  # Of a tool that the vendor runs, as the advisor.
                yield Event(RESULT, text_of([block["content"]]), "", block["tool_use_id"])
            elif not kind.endswith("thinking"):
                self.pass_over(f"assistant/{kind}")
            elif block.get("thinking"):
                yield Event(THINKING, block["thinking"])
        if usage := message.get("usage"):
            yield from self._spent(record, message, usage)

    def _spent(self, record: Json, message: Json, usage: Json) -> Iterator[Event]:
        session, ref = self.session, message.get("id", "")
        asker = (record.get("forkedFrom") or {}).get("sessionId") or record.get("requestSessionId")
        self.inherited = asker not in (None, session.id) and not session.parent
        if self.inherited:
            session.forked_from = asker
        elif "uuid" in record:
            self.anchor(record["uuid"])
        yield from self.spend(message.get("model"), _counts(usage), ref)
        for nth, iteration in enumerate(usage.get("iterations") or ()):
            if iteration["type"] == "advisor_message":  # The totals leave these out.
                yield from self.spend(iteration.get("model"), _counts(iteration), f"{ref}/{nth}")

    def _user(self, record: Json) -> Iterator[Event]:
        content = record["message"]["content"]
        if isinstance(content, list):
            results = [block for block in content if block.get("type") == "tool_result"]
            if results:
                yield from self._results(record, results, content)
                return
        text = text_of(content).strip()
        origin = (record.get("origin") or {}).get("kind")
        if origin not in (None, "human") or (not origin and text.startswith(messages.NOTICES)):
            yield messages.notification(text)
        elif record.get("isCompactSummary"):
            yield Event(SYSTEM, text, "summary")
        elif record.get("isMeta"):
            yield parser.context(text)
        elif not origin and (event := self._wrapped(text)):
            yield event
        else:
            yield from self._prompt(record, text, content)

    def _results(self, record: Json, results: list[Json], content: list[Json]) -> Iterator[Event]:
        for block in results:
            yield from messages.result(block, record.get("toolUseResult"))
        if len(results) < len(content):  # A comment that was typed on approving the call.
            beside = [block for block in content if block.get("type") != "tool_result"]
            text = text_of(beside).strip()
            if text.startswith("[Request interrupted by user"):
                yield parser.interruption()
            elif record.get("isMeta") or text == "Tool loaded.":
                yield parser.context(text)
            else:
                yield from self._prompt(record, text, beside, MID_TURN)

    def _prompt(self, record: Json, text: str, content: Any, label: str = "") -> list[Event]:
        prompt = messages.prompt(text, content, label)
        return [prompt] if record.get("isSidechain") else self._queue.with_prompt(prompt, text)

    def _wrapped(self, text: str) -> Event | None:
        """What looks like a prompt, but is the harness recording something that happened."""
        if text.startswith("[Request interrupted by user"):
            return parser.interruption()
        if text.startswith("Operation stopped by hook"):
            return Event(SYSTEM, text, "notice")
        if text.startswith(("<command-name>", *_COMMAND_OUTPUT)):
            return messages.builtin_command(text)
        if text.startswith("<bash-input>"):
            self.state["shell"] = ref = f"shell-{self.position}"
            return tools.call(tools.USER_SHELL, {"command": between(text, "bash-input")}, ref)
        if text.startswith(("<bash-stdout>", "<bash-stderr>")):
            output = f"{between(text, 'bash-stdout')}\n{between(text, 'bash-stderr')}"
            return Event(RESULT, output.strip(), ref=self.state.get("shell", ""))
        return None

    def _attachment(self, record: Json, attachment: Json) -> Iterator[Event]:
        if attachment["type"] != "queued_command":
            return
        content = attachment["prompt"]
        text = text_of(content).strip()
        origin = (attachment.get("origin") or {}).get("kind", "human")
        if origin == "human" and attachment.get("commandMode", "prompt") == "prompt":
            yield from self._prompt(record, text, content, MID_TURN)
        else:
            yield messages.notification(text)

    def _system(self, record: Json) -> Iterator[Event]:
        subtype = record.get("subtype")
        if subtype == "compact_boundary":
            self.state["anchored"] = False
            yield parser.compaction()
        elif subtype == "local_command":
            yield messages.builtin_command(record["content"])
        elif subtype == "api_error" and record.get("retryAttempt") == 1:  # The rest repeat it.
            yield parser.error(_cause(record["error"]))

    def _progress(self, record: Json) -> Iterator[Event]:
        """Some versions echo a sub-agent's calls, which is all there is once its file has gone."""
        data = record["data"]
        if data["type"] != "agent_progress":
            return
        child, inner = data["agentId"], data["message"] | {"isSidechain": True}
        echoed = self.state.setdefault("echoed", {})
        if child not in echoed:
            own = lines.plain_name(self.session.path).removesuffix(".jsonl")
            path = os.path.join(own, "subagents", f"agent-{child}.jsonl")
            echoed[child] = not (self.session.parent or os.path.exists(lines.stored(path)))
            yield parser.spawned(child, record.get("parentToolUseID", ""))
        if echoed[child] and self.is_new(f"echo {inner['uuid']}"):
            yield from _in_thread(self._events(inner["type"], inner), child)


def _is_a_plain_result(line: bytes, start: int) -> bool:
    """One that went well, answers no question, and has no text beside it."""
    end = line.find(b'}]},"', start)  # Of the message. The record's copy of the output follows.
    return not (
        end < 0
        or line.endswith(b'"is_error":true', start, end)
        or line.find(b"answered", start, start + 200) > 0
        or line.find(b'},{"', start, end) > 0
    )


def _starts_afresh(record: Json) -> bool:
    """A compaction and an accepted plan start a new chain, yet abandon nothing."""
    if record.get("subtype") == "compact_boundary":
        return True
    if record["type"] != "user":
        return False
    return text_of(record["message"]["content"]).startswith(_ACCEPTED_PLAN)


def _counts(usage: Json) -> tuple[object, ...]:
    return (
        usage.get("input_tokens"),
        usage.get("output_tokens"),
        usage.get("cache_read_input_tokens"),
        usage.get("cache_creation_input_tokens"),
        (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens", 0),
    )


def _cause(error: Json) -> str:
    """The innermost message of an API error."""
    while isinstance(inner := error.get("error") or error.get("cause"), dict):
        error = inner
    return str(error.get("message") or error.get("code") or error.get("status") or "API error")


def _in_thread(events: Iterable[Event], thread: str) -> Iterator[Event]:
    for event in events:
        event.thread = thread
        yield event

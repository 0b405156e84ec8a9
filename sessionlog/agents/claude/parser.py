"""The records of a Claude Code transcript."""

from __future__ import annotations

import re

from sessionlog.agents import parser, tools
from sessionlog.agents.parser import Parser, between, number, text_of, with_images
from sessionlog.model import NOTIFICATION, PROMPT, REPLY, RESULT, SYSTEM, THINKING, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from sessionlog.model import Json

_BOOKKEEPING = tuple(
    b'{"type":"' + start for start in (b"api-request", b"file-history", b"last-prompt", b"progress")
)
_COMMAND_OUTPUT = ("<local-command-stdout>", "<local-command-stderr>")
_NOTICES = ("<task-notification>", "<teammate-message", "[SYSTEM NOTIFICATION")
_INJECTED = r"(?s)<(system-reminder|ide_\w+|local-command-caveat)>.*?</\1>|</?pasted_content[^>]*>"
_CHAIN_LINKS = 200
_DURATIONS = {"total": "totalDuration", "model": "totalAPIDuration", "tools": "totalToolDuration"}


class ClaudeParser(Parser):
    landmarks = (b'"customTitle"', b'"aiTitle"', b'"relocatedCwd"')

    def needless(self, line: bytes) -> bool:
        if line.find(b'"message":{"role":"user","content":[{"tool_use_id"', 0, 300) > 0:
            flag = line.find(b'"is_error":')  # Stops short of the record's copy of the output.
            return flag < 0 or line.startswith(b"false}]", flag + 11)
        if (at := line.find(b'"content":[{"type":"thinking"', 0, 400)) > 0:
            # Thinking alone, where the record of a call follows and repeats the usage.
            return line.startswith(b'}],"stop_reason":"tool_use"', line.find(b"}", at))
        return line.startswith(_BOOKKEEPING)

    def parse(self, record: Json) -> Iterable[Event]:
        kind = record["type"]
        if "uuid" not in record and "message" not in record:
            self._fact(kind, record)
            return ()
        if kind == "assistant":
            events = self._assistant(record)
        elif kind == "user":
            events = self._user(record)
        elif kind == "attachment":
            events = self._attachment(record["attachment"])
        elif kind == "system":
            events = self._system(record)
        elif "uuid" in record:
            events = iter(())
        else:
            return ()
        self._place(record)
        if record.get("isSidechain") and not self.session.parent:  # Version 1 kept these inline.
            return _in_thread(events, record.get("agentId") or self._chain(record))
        if self.full:
            self.link(record.get("uuid", ""), record.get("parentUuid") or _before(record))
        return events

    def _chain(self, record: Json) -> str:
        """Which inline sub-agent a record belongs to: each is a chain with a start of its own."""
        chains, own = self.state.setdefault("chains", {}), record["uuid"]
        chains[own] = chains.get(record.get("parentUuid")) or own[:8]
        if len(chains) > _CHAIN_LINKS:
            del chains[next(iter(chains))]
        return str(chains[own])

    def _fact(self, kind: str, record: Json) -> None:
        session = self.session
        if kind in ("custom-title", "ai-title") and record.get("sessionId") not in (
            None,
            session.id,
        ):
            return
        if kind == "custom-title":
            session.name = record["customTitle"]
        elif kind == "ai-title":
            session.auto_title = record["aiTitle"]
        elif kind == "relocated":
            session.cwd = record["relocatedCwd"]
        elif kind == "summary":  # It describes whichever session holds its leaf.
            if record["leafUuid"] == self.state.get("last"):
                session.auto_title = record["summary"]
            else:
                self.state.setdefault("summaries", {})[record["leafUuid"]] = record["summary"]
        elif kind == "cost-state":
            session.cost = number(record["totalCostUSD"])
            models = record.get("modelUsage", {})
            session.costs = {
                "seconds": {key: number(record.get(at)) / 1000 for key, at in _DURATIONS.items()},
                "models": {model: number(models[model].get("costUSD")) for model in models},
            }

    def _place(self, record: Json) -> None:
        session, state = self.session, self.state
        if "last" not in state:  # Later records follow the agent's `cd`; the first is the launch.
            session.cwd = session.cwd or record.get("cwd")
            session.headless = str(record.get("entrypoint")).startswith("sdk")
            if record.get("isSidechain") and record.get("agentId") == session.id:
                session.parent = session.parent or record["sessionId"]
        elif session.headless and record.get("entrypoint") == "cli":
            session.headless = False
        session.cwd = session.cwd or record.get("cwd")
        if not session.branch and record.get("gitBranch") != "HEAD":
            session.branch = record.get("gitBranch")
        state["last"] = last = record.get("uuid")
        if "summaries" in state and last in state["summaries"]:
            session.auto_title = state["summaries"].pop(last)

    def _assistant(self, record: Json) -> Iterator[Event]:
        message = record["message"]
        content, model = message["content"], message.get("model")
        if model == "<synthetic>":
            failed = record.get("isApiErrorMessage")
            yield parser.error(content) if failed else parser.context(content)
            return
        if isinstance(content, str):
            content = [{"type": "text", "text": content}]
        for block in content:
            kind = block["type"]
            if kind == "text":
                yield Event(REPLY, block["text"])
            elif kind in ("tool_use", "server_tool_use"):
                yield tools.call(block["name"], block.get("input"), block.get("id", ""))
            elif kind == "thinking" and block["thinking"]:
                yield Event(THINKING, block["thinking"])
        own = self.session.parent or self.session.id
        copied = "forkedFrom" in record or record.get("requestSessionId", own) != own
        if (usage := message.get("usage")) and (not copied or self.session.parent):
            counts = (
                usage.get("input_tokens"),
                usage.get("output_tokens"),
                usage.get("cache_read_input_tokens"),
                usage.get("cache_creation_input_tokens"),
            )
            yield from self.spend(model, counts, message.get("id", ""))

    def _user(self, record: Json) -> Iterator[Event]:
        content = record["message"]["content"]
        if isinstance(content, list):
            results = [block for block in content if block.get("type") == "tool_result"]
            for block in results:
                yield from _result(block, record.get("toolUseResult"))
            if results:
                return
        text = text_of(content).strip()
        origin = (record.get("origin") or {}).get("kind")
        if origin not in (None, "human") or (not origin and text.startswith(_NOTICES)):
            yield _notification(text)
        elif record.get("isCompactSummary"):
            yield Event(SYSTEM, text, "summary")
        elif record.get("isMeta"):
            yield parser.context(text)
        elif text.startswith(("<", "[Request interrupted by user")) and not origin:
            yield self._wrapped(text, content)
        else:
            yield _prompt(text, content)

    def _wrapped(self, text: str, content: Any) -> Event:
        """What looks like a prompt, but is the harness recording something that the user did."""
        if text.startswith("["):
            return parser.interruption()
        if text.startswith(("<command-name>", *_COMMAND_OUTPUT)):
            return _builtin_command(text)
        if text.startswith("<bash-input>"):
            self.state["shell"] = ref = f"shell-{self.position}"
            return tools.call(tools.USER_SHELL, {"command": between(text, "bash-input")}, ref)
        if text.startswith(("<bash-stdout>", "<bash-stderr>")):
            output = f"{between(text, 'bash-stdout')}\n{between(text, 'bash-stderr')}"
            return Event(RESULT, output.strip(), ref=self.state.get("shell", ""))
        return _prompt(text, content)

    def _attachment(self, attachment: Json) -> Iterator[Event]:
        if attachment["type"] != "queued_command":
            return
        content = attachment["prompt"]
        origin = (attachment.get("origin") or {}).get("kind", "human")
        typed = origin == "human" and attachment.get("commandMode", "prompt") == "prompt"
        yield _prompt(text_of(content), content) if typed else _notification(text_of(content))

    def _system(self, record: Json) -> Iterator[Event]:
        if record.get("subtype") == "compact_boundary":
            yield parser.compaction()
        elif record.get("subtype") == "local_command":
            yield _builtin_command(record["content"])


def _before(record: Json) -> str | None:
    """A compaction starts a new chain, and names the old one apart."""
    if record.get("subtype") == "compact_boundary":
        return str(record.get("logicalParentUuid"))
    return None


def _in_thread(events: Iterable[Event], thread: str) -> Iterator[Event]:
    for event in events:
        event.thread = thread
        yield event


def _slash_command(text: str) -> str:
    return f"{between(text, 'command-name')} {between(text, 'command-args')}".strip()


def _builtin_command(text: str) -> Event:
    output = between(text, "local-command-stdout") or between(text, "local-command-stderr")
    return Event(SYSTEM, _slash_command(text) or output, "command")


def _prompt(text: str, content: Any) -> Event:
    if text.startswith(("<command-message>", "<command-name>")):
        text = _slash_command(text)
    elif "</" in text:
        text = re.sub(_INJECTED, "", text).strip()
    return with_images(Event(PROMPT, text), content)


def _notification(text: str) -> Event:
    report = f"{between(text, 'summary')}\n\n{between(text, 'result')}".strip()
    event = Event(NOTIFICATION, report or text)
    event.child = between(text, "task-id")
    return event


def _result(block: Json, details: Any) -> Iterator[Event]:
    content, ref = block.get("content"), block["tool_use_id"]
    event = Event(RESULT, text_of(content), "", ref, bool(block.get("is_error")))
    if event.text.startswith("<persisted-output>"):
        event.side_file = event.text.partition("saved to: ")[2].partition("\n")[0]
    yield with_images(event, content)
    if isinstance(details, dict) and details.get("agentId"):
        yield parser.spawned(details["agentId"], ref)

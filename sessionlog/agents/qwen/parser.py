"""The records of a Qwen Code chat."""

from sessionlog.agents import answers, parser, tools
from sessionlog.agents.parser import Parser, number, text_of, with_images
from sessionlog.model import MID_TURN, PROMPT, REPLY, RESULT, THINKING, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json


class QwenParser(Parser):
    landmarks = (b'"customTitle"',)

    def parse(self, record: Json) -> Iterator[Event]:
        kind, session = record["type"], self.session
        session.cwd = session.cwd or record.get("cwd")
        if not self.is_new(record["uuid"]):
            return
        self.on_branch(record.get("gitBranch"))
        self.inherited = "forkedFrom" in record
        if self.inherited:
            session.forked_from = record["forkedFrom"]["sessionId"]
        self.link(record["uuid"], record.get("parentUuid"))
        if kind == "system":
            yield from self._system(record.get("subtype"), record.get("systemPayload") or {})
            return
        parts = record["message"]["parts"]
        if kind == "user":
            yield _user(record, parts)
        elif kind == "assistant":
            yield from self._assistant(record, parts)
        elif kind == "tool_result":
            for response in filter(None, (part.get("functionResponse") for part in parts)):
                yield from _result(response, record.get("toolCallResult") or {})
        else:
            self.pass_over(kind)

    def _system(self, subtype: object, payload: Json) -> Iterator[Event]:
        if subtype == "custom_title" and payload.get("titleSource") == "auto":
            self.session.auto_title = payload["customTitle"]
        elif subtype == "custom_title":
            self.session.name = payload["customTitle"]
        elif subtype == "slash_command" and payload["phase"] == "invocation":
            command, _, objective = payload["rawCommand"].partition(" ")
            if command == "/goal" and (goal := parser.goal(objective)):
                yield goal
        elif subtype == "chat_compression":
            yield parser.compaction()
        elif subtype == "ui_telemetry" and payload["uiEvent"]["event.name"].endswith("api_error"):
            yield parser.error(payload["uiEvent"].get("error_message"))

    def _assistant(self, record: Json, parts: list[Json]) -> Iterator[Event]:
        for part in parts:
            if call := part.get("functionCall"):
                yield tools.call(call["name"], call.get("args"), call.get("id", ""))
            elif part.get("text"):
                yield Event(THINKING if part.get("thought") else REPLY, part["text"])
        if usage := record.get("usageMetadata"):
            sent, cached, total = (
                number(usage.get(f"{key}TokenCount"))
                for key in ("prompt", "cachedContent", "total")
            )
            yield from self.spend(record.get("model"), (sent - cached, total - sent, cached, 0))


def _user(record: Json, parts: list[Json]) -> Event:
    text = text_of(parts[:1])  # Further parts hold the content of `@file` mentions.
    if record.get("subtype") == "mid_turn_user_message":  # Its parts wrap what was typed.
        typed = record.get("systemPayload", {}).get("displayText") or text
        return with_images(Event(PROMPT, typed, MID_TURN), parts)
    if record.get("provenance", "real_user") == "real_user":
        return with_images(Event(PROMPT, text), parts)
    return parser.context(text)


def _result(response: Json, outcome: Json) -> list[Event]:
    text = "\n".join(tools.values(response.get("response")))
    result = Event(RESULT, text, "", response["id"], outcome.get("status") == "error")
    if not isinstance(display := outcome.get("resultDisplay"), dict):
        return [result]
    result.diff = tools.hunks(display.get("fileDiff"))
    given = display.get("answers") or ()
    return answers.to_questions(result, [(each["question"], each["answer"]) for each in given])

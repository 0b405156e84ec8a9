"""What the text of a user's record, and a tool's result, stand for in Claude Code."""

import re

from sessionlog.agents import answers, parser
from sessionlog.agents.parser import between, text_of, with_images
from sessionlog.model import NOTIFICATION, PROMPT, RESULT, SYSTEM, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sessionlog.model import Json

NOTICES = (
    "<task-notification>",
    "<agent-notification>",
    "<bash-notification>",
    "<teammate-message",
    "[SYSTEM NOTIFICATION",
)
_INJECTED = r"(?s)<(system-reminder|ide_\w+|local-command-caveat)>.*?</\1>|</?pasted_content[^>]*>"
_SIDE_QUESTION = "<system-reminder>This is a side question from the user"
_REFUSALS = ("The user doesn't want to proceed", "Permission for this tool use was denied")
_SAID, _AFTER_SAID = "the user said:\n", "\n\nNote: The user's next message"
_CLARIFY = "The user wants to clarify these questions."


def _slash_command(text: str) -> str:
    return f"{between(text, 'command-name')} {between(text, 'command-args')}".strip()


def builtin_command(text: str) -> Event:
    is_goal = between(text, "command-name") == "/goal"
    if is_goal and (goal := parser.goal(between(text, "command-args"))):
        return goal
    output = between(text, "local-command-stdout") or between(text, "local-command-stderr")
    return Event(SYSTEM, _slash_command(text) or output, "command")


def prompt(text: str, content: Any, label: str = "") -> Event:
    if text.startswith(("<command-message>", "<command-name>")):
        text = _slash_command(text)
    elif text.startswith(_SIDE_QUESTION):  # `/btw`, which a sub-agent answers.
        return answers.answer(re.sub(_INJECTED, "", text))
    elif "</" in text:
        text = re.sub(_INJECTED, "", text).strip()
    return with_images(Event(PROMPT, text, label), content)


def notification(text: str) -> Event:
    report = f"{between(text, 'summary')}\n\n{between(text, 'result')}".strip()
    event = Event(NOTIFICATION, report or text)
    event.child = between(text, "task-id")
    return event


def result(block: Json, details: Any) -> list[Event]:
    """`details` is the record's `toolUseResult`."""
    content, ref = block.get("content"), block["tool_use_id"]
    event = Event(RESULT, text_of(content), "", ref, bool(block.get("is_error")))
    with_images(event, content)
    if event.text.startswith("<persisted-output>"):
        event.side_file = event.text.partition("saved to: ")[2].partition("\n")[0]
    if event.failed and event.text.startswith(_REFUSALS) and _SAID in event.text:
        return _refusal(event)
    if not isinstance(details, dict):
        return [event]
    if details.get("agentId"):
        return [event, parser.spawned(details["agentId"], ref)]
    if "questions" in details and isinstance(details.get("answers"), dict):
        return answers.to_questions(event, _answers(details))
    event.diff = "\n".join(map(_hunk, details.get("structuredPatch") or ()))
    return [event]


def _refusal(event: Event) -> list[Event]:
    opening, said, words = event.text.partition(_SAID)
    if words.startswith(_CLARIFY):  # The harness's own words, around what was answered so far.
        return answers.to_questions(event, re.findall(r'- "(.*)"\n  Answer: (.*)', words))
    return answers.after(event, opening + said, _AFTER_SAID)


def _answers(details: Json) -> list[tuple[object, object]]:
    notes = details.get("annotations") or {}
    return [
        (question, [given, notes.get(question, {}).get("notes")])
        for question, given in details["answers"].items()
    ]


def _hunk(hunk: Json) -> str:
    old, new = (f"{hunk[f'{side}Start']},{hunk[f'{side}Lines']}" for side in ("old", "new"))
    return "\n".join([f"@@ -{old} +{new} @@", *hunk["lines"]])

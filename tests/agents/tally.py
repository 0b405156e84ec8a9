"""What a raw transcript holds, counted with nothing of the product's.

Each function takes all of a file's records at once, and gives what was typed, replied and called.
"""

import json
import re

_NOT_TYPED = re.compile(
    r"<(local-command|bash-std|task-notif|agent-notif)|\[Request interrupted|Operation stopped by"
)


def records_of(path):
    """Some lines hold two."""
    text, decoder, found = path.read_text(), json.JSONDecoder(), []
    end = 0
    while (start := text.find("{", end)) >= 0:
        record, end = decoder.raw_decode(text, start)
        found.append(record)
    return found


def _texts(content):
    if isinstance(content, str):
        return [content]
    return [block["text"] for block in content if "text" in block and not block.get("thought")]


def _tag(text, name):
    found = re.search(f"(?s)<{name}>(.*?)</{name}>", text)
    return found[1].strip() if found else ""


def _claude_typed(text):
    text = re.sub(r"(?s)<(ide_\w+|system-reminder)>.*?</\1>", "", text).strip()
    command = f"{_tag(text, 'command-name')} {_tag(text, 'command-args')}"
    if text.startswith("<command-message>") or command.startswith("/goal "):
        return [("typed", command)]
    if text.startswith("<bash-input>"):
        return [("call", "user shell")]
    if text.startswith("<command-name>") or _NOT_TYPED.match(text):
        return []
    return [("typed", text)]


def _claude_result(block, details):
    said = "\n".join(_texts(block.get("content", ""))).partition("the user said:\n")[2]
    if block.get("is_error") and said.startswith("The user wants to clarify"):
        return [("typed", answer) for answer in re.findall("  Answer: (.*)", said)]
    if block.get("is_error"):
        return [("typed", said)]
    answers = details.get("answers", {}) if isinstance(details, dict) else {}
    return [("typed", answer) for answer in answers.values()]


def _claude_queued(records):
    """Those that were neither taken back nor written down before the next one was typed."""
    for nth, record in enumerate(records):
        text = record.get("content") if record.get("operation") == "enqueue" else None
        if not text or re.match(r"<|/\w+$", text):
            continue
        fate = next(
            (r["operation"] for r in records[nth:] if r.get("operation", "enqueue") != "enqueue"),
            "remove",
        )
        attached = any(r.get("attachment", {}).get("prompt") == text for r in records[nth:])
        if fate == "remove" and not attached:
            yield "typed", text


def claude(records):
    yield from _claude_queued(records)
    once = {record["uuid"]: record for record in records if "uuid" in record}
    for record in once.values():
        echoed = record.get("data", {}).get("type") == "agent_progress"
        inner = record["data"]["message"] if echoed else record
        content = inner.get("message", {}).get("content")
        attachment = record.get("attachment", {})
        if attachment.get("type") == "queued_command":
            yield from _claude_typed("\n".join(_texts(attachment["prompt"])))
        elif inner["type"] == "assistant" and inner["message"].get("model") != "<synthetic>":
            yield from (("reply", text) for text in _texts(content))
            yield from (("call", b["name"]) for b in content if b["type"] == "tool_use")
        elif inner["type"] == "user":
            for block in content if isinstance(content, list) else ():
                if block["type"] == "tool_result":
                    yield from _claude_result(block, record.get("toolUseResult"))
            if not (echoed or record.get("isMeta") or record.get("isCompactSummary")):
                yield from _claude_typed("\n".join(_texts(content)))


def codex(records):
    """From the response items, of which the product reads only the calls."""
    for item in (record["payload"] for record in records if record["type"] == "response_item"):
        if item["type"].endswith("_call"):
            yield "call", None  # A script is shown as what it ran.
        elif item["type"] == "message":
            text = "\n".join(_texts(item["content"]))
            if item["role"] == "assistant":
                yield "reply", re.sub("</?proposed_plan>", "", text)
            elif text.startswith("<user_shell_command>"):
                yield "call", None
            elif item["role"] == "user" and not re.match(r"# AGENTS\.md|<\w+>", text):
                yield "typed", text


def gemini(records):
    messages = {}
    for record in records:
        listed = record.get("$set", {}).get("messages", [])
        if "<state_snapshot>" not in str(listed):
            messages = {message["id"]: message for message in listed} | messages
        if "type" in record:
            messages[record["id"]] = record
    for message in messages.values():
        text = "\n".join(_texts(message.get("displayContent") or message["content"]))
        if text.startswith("I ran the following shell command"):
            yield "call", "user shell"
        elif message["type"] == "gemini":
            yield "reply", text
            yield from (("call", call["name"]) for call in message.get("toolCalls", ()))
        elif message["type"] == "user" and not text.startswith("<session_context>"):
            yield "typed", text


def copilot(records):
    for record in records:
        kind, data = record["type"], record["data"]
        if kind == "user.message" and "agentId" not in record:
            yield "typed", data["content"]
        elif kind == "assistant.message":
            yield "reply", data["content"]
            yield from (("call", call["name"]) for call in data.get("toolRequests", ()))
        elif kind == "tool.user_requested":
            yield "call", "user shell"


def pi(records):
    for message in (record["message"] for record in records if record["type"] == "message"):
        if message["role"] == "user":
            yield "typed", "\n".join(_texts(message["content"]))
        elif message["role"] == "assistant":
            yield from (("reply", text) for text in _texts(message["content"]))
            yield from (("call", b["name"]) for b in message["content"] if b["type"] == "toolCall")
        elif message["role"] == "bashExecution":
            yield "call", "user shell"

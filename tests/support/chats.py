"""Builders that write a session into an agent's store, turn by turn, as the agent would."""

import hashlib
import itertools
import json
import os
import re
import sqlite3
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

_ticks = itertools.count()
_START = time.time() - 5.9 * 3600


def encode(record):
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))


class Chat:
    """Each record is later than the one before, in any chat, unless `at` sets this one's clock.

    Each reply costs 10 input, 20 output and 30 cached tokens.
    """

    def __init__(
        self, home, folder=None, id=None, root=None, at=None, branch="main", headless=False
    ):
        self.home = home
        self.folder = Path(folder or home.folder())
        self.cwd = os.fsencode(self.folder).decode(errors="replace")
        self.id = id or str(uuid.uuid4())
        self.root = Path(root or home.path / self.default_root)
        self.at, self.branch, self.headless = at, branch, headless
        self.leaf = None
        self.path = self.root / self.relative_path()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.begin()

    def begin(self):
        pass

    def tick(self):
        if self.at is None:
            return _START + next(_ticks) / 100
        self.at += 1
        return self.at

    def now(self):
        moment = datetime.fromtimestamp(self.tick(), UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def link(self):
        """A new record's id, and its parent's."""
        parent, self.leaf = self.leaf, str(uuid.uuid4())
        return self.leaf, parent

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def add(self, record):
        return self.raw(encode(record).encode(errors="backslashreplace") + b"\n")

    def turn(self, prompt, reply="Done."):
        return self.prompt(prompt).reply(reply)

    def shell(self, command, output="", failed=False):
        return self.call(self.shell_tool, {"command": command}, output, failed)

    def payload(self):
        return {"session_id": self.id, "transcript_path": str(self.path), "cwd": self.cwd}


class Claude(Chat):
    agent, default_root, shell_tool = "claude", ".claude", "Bash"
    common = {}

    def relative_path(self):
        return f"projects/{re.sub('[^A-Za-z0-9]', '-', self.cwd)}/{self.id}.jsonl"

    def entry(self, kind, **fields):
        own, parent = self.link()
        return self.add({
            "parentUuid": parent, "type": kind, **fields, "uuid": own, "timestamp": self.now(),
            "entrypoint": "sdk-cli" if self.headless else "cli", "cwd": self.cwd,
            "sessionId": self.id, "gitBranch": self.branch, **self.common,
        })  # fmt: skip

    def prompt(self, content, **fields):
        return self.entry("user", message={"role": "user", "content": content}, **fields)

    def block(self, block, id=None, output=20, **fields):
        usage = {"input_tokens": 10, "output_tokens": output, "cache_read_input_tokens": 30}
        stop = "end_turn" if block["type"] == "text" else "tool_use"
        message = {"id": id or f"msg_{uuid.uuid4().hex}", "model": "opus", "role": "assistant"}
        message |= {"content": [block], "stop_reason": stop, "usage": usage}
        return self.entry("assistant", message=message, **fields)

    def reply(self, text):
        return self.block({"type": "text", "text": text})

    def think(self, text):
        return self.block({"type": "thinking", "thinking": text})

    def call(self, tool, arguments, output="", failed=False, details=None, beside=()):
        self.ref = f"toolu_{uuid.uuid4().hex}"
        self.block({"type": "tool_use", "id": self.ref, "name": tool, "input": arguments})
        result = {"tool_use_id": self.ref, "type": "tool_result", "content": output}
        content = [result | {"is_error": failed}, *beside]
        return self.prompt(content, toolUseResult=details or {"stdout": output})

    def queue(self, operation, text=None):
        record = {"type": "queue-operation", "operation": operation, "timestamp": self.now()}
        return self.add(record | ({"content": text} if text else {}))

    def copy(self):
        """As a session that is sent to the background is: with a new id, and no other mark."""
        other = Claude(self.home, self.folder)
        other.leaf = self.leaf
        return other.raw(self.path.read_bytes().replace(self.id.encode(), other.id.encode()))

    def title(self, text):
        return self.add({"type": "ai-title", "aiTitle": text, "sessionId": self.id})

    def rename(self, text):
        return self.add({"type": "custom-title", "customTitle": text, "sessionId": self.id})

    def spill(self, text):
        """A result too large for the transcript."""
        side = self.path.with_suffix("") / "tool-results" / f"{uuid.uuid4().hex[:9]}.txt"
        self.home.write(side, text)
        preview = f"<persisted-output>\nOutput too large. Full output saved to: {side}\n\nPreview"
        return self.shell("make everything", preview)

    def subagent(self, description):
        self.call("Agent", {"description": description}, "Started.")
        child = Claude(self.home, self.folder, self.id, self.root, self.at)
        child.name = f"a{uuid.uuid4().hex[:16]}"
        child.common = {"isSidechain": True, "agentId": child.name}
        child.path = self.path.with_suffix("") / "subagents" / f"agent-{child.name}.jsonl"
        meta = {"description": description, "toolUseId": self.ref}
        self.home.write(child.path.with_suffix(".meta.json"), encode(meta))
        return child.prompt(f"Task: {description}")

    def report(self, child, text):
        notice = f"<task-notification><task-id>{child.name}</task-id><result>{text}</result>"
        return self.prompt(notice, origin={"kind": "task-notification"})

    def relocate(self, folder):
        self.cwd = str(folder)
        (target := self.root / self.relative_path()).parent.mkdir(exist_ok=True)
        self.path = self.path.rename(target)
        return self.add({"type": "relocated", "relocatedCwd": self.cwd})


class Codex(Chat):
    agent, default_root, shell_tool = "codex", ".codex", "exec_command"

    def __init__(self, *arguments, meta=None, segment="", **options):
        self.meta, self.segment, self.replies = meta or {}, segment, 0
        super().__init__(*arguments, **options)

    def relative_path(self):
        day = datetime.fromtimestamp(self.tick(), UTC).strftime(
            "%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S"
        )
        return f"sessions/{day}-{self.id}{self.segment and '_'}{self.segment}.jsonl"

    def record(self, kind, **payload):
        return self.add({"timestamp": self.now(), "type": kind, "payload": payload})

    def begin(self):
        source = "exec" if self.headless else "cli"
        meta = {"id": self.id, "cwd": self.cwd, "source": source, "git": {"branch": self.branch}}
        self.record("session_meta", **meta | self.meta)

    def item(self, kind, **fields):
        return self.record("event_msg", type="item_completed", item={"type": kind, **fields})

    def prompt(self, text):
        self.record("turn_context", cwd=self.cwd, model="gpt")
        self.record(
            "response_item",
            type="message",
            role="user",
            content=[{"type": "input_text", "text": text}],
        )
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def reply(self, text):
        self.item("AgentMessage", content=[{"type": "Text", "text": text}])
        content = [{"type": "output_text", "text": text}]
        self.record("response_item", type="message", role="assistant", content=content)
        self.replies = n = self.replies + 1
        total = {"input_tokens": 40 * n, "cached_input_tokens": 30 * n, "output_tokens": 20 * n}
        return self.record("event_msg", type="token_count", info={"total_token_usage": total})

    def call(self, tool, arguments, output="", failed=False):
        ref = {"call_id": f"call_{uuid.uuid4().hex}"}
        self.record(
            "response_item", type="function_call", name=tool, arguments=encode(arguments), **ref
        )
        output = f"Process exited with code {int(failed)}\nOutput:\n{output}"
        return self.record("response_item", type="function_call_output", **ref, output=output)

    def rename(self, text):
        with (self.root / "session_index.jsonl").open("a") as file:
            print(encode({"id": self.id, "thread_name": text}), file=file)
        return self

    def continued(self, offset, id):
        """A rewind, with this session's id, or else a fork."""
        base = {"history_base": {"thread_id": self.segment or self.id, "end_byte_offset": offset}}
        segment = str(uuid.uuid4()) if id == self.id else ""
        later = Codex(self.home, self.folder, id, self.root, meta=base, segment=segment)
        later.replies = self.replies
        return later


class Pi(Chat):
    agent, default_root, shell_tool = "pi", ".pi/agent", "bash"

    def relative_path(self):
        folder = self.cwd[1:].replace("/", "-")
        return f"sessions/--{folder}--/2026-01-01T00-00-00-000Z_{self.id}.jsonl"

    def begin(self):
        self.add({"type": "session", "id": self.id, "timestamp": self.now(), "cwd": self.cwd})

    def entry(self, kind, **fields):
        own, parent = self.link()
        head = {"type": kind, "id": own, "parentId": parent, "timestamp": self.now()}
        return self.add(head | fields)

    def prompt(self, text):
        return self.entry("message", message={"role": "user", "content": [{"text": text}]})

    def reply(self, text):
        usage = {"input": 10, "output": 20, "cacheRead": 30, "cost": {"total": 0.25}}
        message = {"role": "assistant", "content": [{"type": "text", "text": text}], "usage": usage}
        return self.entry("message", message=message | {"model": "sonnet"})

    def call(self, tool, arguments, output="", failed=False):
        block = {"type": "toolCall", "id": (ref := uuid.uuid4().hex), "name": tool}
        content = [block | {"arguments": arguments}]
        self.entry("message", message={"role": "assistant", "content": content})
        result = {"role": "toolResult", "toolCallId": ref, "content": output, "isError": failed}
        return self.entry("message", message=result)

    def rename(self, text):
        return self.entry("session_info", name=text)


class Gemini(Chat):
    agent, default_root, shell_tool = "gemini", ".gemini", "run_shell_command"

    def relative_path(self):
        return f"tmp/{self.folder.name}/chats/session-2026-01-01T00-00-{self.id[:8]}.jsonl"

    def begin(self):
        (self.path.parents[1] / ".project_root").write_text(self.cwd)
        self.add({"sessionId": self.id, "kind": "main"})

    def message(self, kind, **fields):
        return self.add({"id": self.link()[0], "timestamp": self.now(), "type": kind, **fields})

    def prompt(self, text):
        return self.message("user", content=[{"text": text}])

    def reply(self, text):
        return self.message(
            "gemini", content=text, tokens={"input": 40, "output": 20, "cached": 30}
        )

    def call(self, tool, arguments, output="", failed=False, display=""):
        call = {"id": uuid.uuid4().hex, "name": tool, "args": arguments, "status": "scheduled"}
        self.message("gemini", content="", toolCalls=[call])
        result = [{"functionResponse": {"response": {"output": output}}}]
        call |= {"status": "error" if failed else "success", "result": result}
        call["resultDisplay"] = display
        return self.add({"id": self.leaf, "type": "gemini", "content": "", "toolCalls": [call]})

    def rename(self, text):
        return self.add({"$set": {"summary": text}})


class Qwen(Chat):
    agent, default_root, shell_tool = "qwen", ".qwen", "run_shell_command"

    def relative_path(self):
        return f"projects/{re.sub('[^A-Za-z0-9]', '-', self.cwd)}/chats/{self.id}.jsonl"

    def entry(self, kind, *parts, **fields):
        own, parent = self.link()
        head = {"uuid": own, "parentUuid": parent, "timestamp": self.now(), "type": kind}
        return self.add(head | {"cwd": self.cwd, "message": {"parts": parts}} | fields)

    def prompt(self, text):
        return self.entry("user", {"text": text}, provenance="real_user")

    def reply(self, text):
        usage = {"promptTokenCount": 40, "cachedContentTokenCount": 30, "totalTokenCount": 60}
        return self.entry("assistant", {"text": text}, usageMetadata=usage)

    def call(self, tool, arguments, output="", failed=False, display=""):
        ref = uuid.uuid4().hex
        self.entry("assistant", {"functionCall": {"id": ref, "name": tool, "args": arguments}})
        answer = {"functionResponse": {"id": ref, "response": {"output": output}}}
        outcome = {"status": "error" if failed else "success", "resultDisplay": display}
        return self.entry("tool_result", answer, toolCallResult=outcome)

    def rename(self, text):
        return self.entry("system", subtype="custom_title", systemPayload={"customTitle": text})


class Copilot(Chat):
    agent, default_root, shell_tool = "copilot", ".copilot", "bash"

    def relative_path(self):
        return f"session-state/{self.id}/events.jsonl"

    def event(self, kind, **data):
        return self.add({"type": kind, "data": data, "timestamp": self.now()})

    def begin(self):
        self.rename("", by_user="false").event("session.start", context={"cwd": self.cwd})

    def prompt(self, text):
        return self.event("user.message", content=text)

    def reply(self, text):
        usage = {"inputTokens": 40, "outputTokens": 20, "cacheReadTokens": 30}
        return self.event("session.usage_record", usage=usage).event(
            "assistant.message", content=text
        )

    def call(self, tool, arguments, output="", failed=False):
        ref = {"toolCallId": uuid.uuid4().hex}
        self.event("assistant.message", toolRequests=[ref | {"name": tool, "arguments": arguments}])
        return self.event(
            "tool.execution_complete", **ref, success=not failed, result={"content": output}
        )

    def rename(self, text, by_user="true"):
        workspace = f"id: {self.id}\ncwd: {encode(self.cwd)}\nname: {encode(text)}\n"
        self.path.with_name("workspace.yaml").write_text(f"{workspace}user_named: {by_user}\n")
        return self

    def payload(self):
        return {"sessionId": self.id, "transcriptPath": str(self.path), "cwd": self.cwd}


class InDatabase(Chat):
    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.path)) as db, db:
            db.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; {self.schema}")
            db.execute(statement, values)
        return self


class Opencode(InDatabase):
    agent, default_root, shell_tool = "opencode", ".local/share/opencode", "shell"
    table = "session_v2"
    columns = """id TEXT PRIMARY KEY, parent_id, directory, title, revert, permission,
                 time_created, time_updated"""
    schema = f"""
        CREATE TABLE IF NOT EXISTS session_v2 ({columns});
        CREATE TABLE IF NOT EXISTS session_message (
            id TEXT PRIMARY KEY, session_id TEXT, type, seq, time_created, time_updated, data);
        CREATE INDEX IF NOT EXISTS by_time ON session_message (session_id, time_created, id);"""

    def relative_path(self):
        self.id = self.id if self.id.startswith("ses_") else f"ses_{self.id.replace('-', '')[:26]}"
        return "opencode.db"

    def begin(self):
        now = int(self.tick() * 1000)
        row = self.id, None, self.cwd, "New session - 2026", None, None, now, now
        self.sql(f"INSERT INTO {self.table} VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)

    def message(self, kind, **data):
        now = int(self.tick() * 1000)
        row = self.link()[0], self.id, kind, now, now, now, encode(data)
        self.sql("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        return self.set(time_updated=int(time.time() * 1000))

    def prompt(self, text):
        return self.message("user", text=text)

    def reply(self, text):
        tokens = {"input": 10, "output": 15, "reasoning": 5, "cache": {"read": 30}}
        return self.message("assistant", content=[{"type": "text", "text": text}], tokens=tokens)

    def call(self, tool, arguments, output="", failed=False, **metadata):
        state = {"status": "completed", "input": arguments, "output": output}
        block = {"type": "tool", "id": uuid.uuid4().hex, "name": tool}
        block["state"] = state | {"metadata": {"exit": int(failed), **metadata}}
        return self.message("assistant", content=[block])

    def set(self, **columns):
        ((column, value),) = columns.items()
        return self.sql(f"UPDATE {self.table} SET {column} = ? WHERE id = ?", value, self.id)

    def rename(self, text):
        return self.set(title=text)

    def payload(self):
        return {"session_id": self.id}


class Opencode1(Opencode):
    table = "session"
    schema = f"""
        CREATE TABLE IF NOT EXISTS session ({Opencode.columns});
        CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, time_updated, data);
        CREATE TABLE IF NOT EXISTS part (id, message_id, time_updated, data);"""

    def message(self, kind, text="", content=(), **data):
        now, id = int(self.tick() * 1000), self.link()[0]
        row = id, self.id, now, now, encode({"role": kind, **data})
        self.sql("INSERT INTO message VALUES (?, ?, ?, ?, ?)", *row)
        for part in content or [{"type": "text", "text": text}]:
            self.sql("INSERT INTO part VALUES (?, ?, ?, ?)", f"prt_{now}", id, now, encode(part))
        return self.set(time_updated=int(time.time() * 1000))


class Cursor(InDatabase):
    agent, default_root, shell_tool = "cursor", ".cursor", "Shell"
    schema = """CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT);
                CREATE TABLE IF NOT EXISTS blobs (id TEXT PRIMARY KEY, data BLOB);"""

    def relative_path(self):
        return f"chats/{hashlib.md5(os.fsencode(self.folder)).hexdigest()}/{self.id}/store.db"

    def begin(self):
        self.order, self.meta, self.beside = b"", {"name": "New Agent"}, {"cwd": self.cwd}

    def blob(self, data):
        digest = hashlib.sha256(data)
        self.sql("INSERT OR IGNORE INTO blobs VALUES (?, ?)", digest.hexdigest(), data)
        return digest.digest()

    def add(self, record):
        self.order += b"\x0a\x20" + self.blob(encode(record).encode())
        self.beside["updatedAtMs"] = int(self.tick() * 1000)
        return self.save(latestRootBlobId=self.blob(b"\x28\x96\x01" + self.order).hex())

    def save(self, **meta):
        self.meta |= meta
        self.path.with_name("meta.json").write_text(encode(self.beside))
        return self.sql(
            "INSERT OR REPLACE INTO meta VALUES ('0', ?)", encode(self.meta).encode().hex()
        )

    def prompt(self, text):
        query = f"<user_query>\n{text}\n</user_query>"
        return self.add({"role": "user", "content": [{"type": "text", "text": query}]})

    def reply(self, text):
        return self.add({"role": "assistant", "content": [{"type": "text", "text": text}]})

    def call(self, tool, arguments, output="", failed=False):
        ref = {"toolCallId": uuid.uuid4().hex, "toolName": tool}
        self.add(
            {"role": "assistant", "content": [{"type": "tool-call", **ref, "args": arguments}]}
        )
        options = {"cursor": {"highLevelToolCallResult": {"isError": failed}}}
        content = [{"type": "tool-result", **ref, "result": output}]
        return self.add({"role": "tool", "content": content, "providerOptions": options})

    def rename(self, text):
        return self.save(name=text)

    def payload(self):
        return {"conversation_id": self.id, "workspace_roots": [self.cwd], "cursor_version": "1"}


def age(chat, days):
    moment = time.time() - days * 86_400
    os.utime(chat.path, (moment, moment))


def expired(home, builder=Claude, prompt="an old question", **options):
    """A session that the hook saw forty days ago, and that its agent has since cleaned up."""
    chat = builder(home, at=time.time() - 40 * 86_400, **options).turn(prompt, "an old answer")
    home.hook(chat)
    chat.content = chat.path.read_bytes()
    age(chat, 40)
    chat.path.unlink()
    return chat

"""Builders like those of `chats.py`, for the other ten agents."""

import hashlib
import itertools
import json
import uuid
from urllib.parse import quote

from tests.support.chats import Chat, InDatabase, Opencode1, Pi, encode

_numbers = itertools.count(1)


class Kilo(Opencode1):
    agent, default_root = "kilo", ".local/share/kilo"

    def relative_path(self):
        return super().relative_path().replace("opencode", "kilo")


class Omp(Pi):
    agent, default_root = "omp", ".omp/agent"

    def relative_path(self):
        return f"sessions/-{self.folder.name}/2026-01-01T00-00-00-000Z_{self.id}.jsonl"

    def begin(self):
        self.path.touch()
        self.rename("")
        super().begin()

    def rename(self, text):
        with self.path.open("r+") as file:
            file.write(encode({"type": "title", "title": text, "source": "user"}).ljust(255) + "\n")
        return self


class WithCompanion(Chat):
    def describe(self, **facts):
        self.facts = getattr(self, "facts", {}) | facts
        self.companion().write_text(encode(self.facts))
        return self

    def milliseconds(self):
        return int(self.tick() * 1000)


class Grok(WithCompanion):
    agent, default_root, shell_tool = "grok", ".grok", "run_terminal_command"

    def relative_path(self):
        return f"sessions/{quote(self.cwd, safe='')}/{self.id}/updates.jsonl"

    def companion(self):
        return self.path.with_name("summary.json")

    def begin(self):
        self.prompts = itertools.count()
        self.describe(info={"id": self.id, "cwd": self.cwd}).update("hook_execution")

    def update(self, kind, **fields):
        meta = {"eventId": f"{self.id}-1", "agentTimestampMs": self.milliseconds()}
        return self.add({"params": {"update": {"sessionUpdate": kind, **fields}, "_meta": meta}})

    def prompt(self, text):
        meta = {"promptIndex": next(self.prompts)}
        return self.update("user_message_chunk", content={"text": text}, _meta=meta)

    def reply(self, text):
        usage = {"inputTokens": 40, "outputTokens": 20, "cachedReadTokens": 30}
        self.update("agent_message_chunk", content={"text": text})
        return self.update("turn_completed", usage={"modelUsage": {"grok": usage}})

    def call(self, tool, arguments, output="", failed=False):
        self.update(
            "tool_call", toolCallId=(ref := uuid.uuid4().hex), title=tool, rawInput=arguments
        )
        result = {
            "content": [{"content": {"text": output}}],
            "rawOutput": {"exit_code": int(failed)},
        }
        return self.update("tool_call_update", toolCallId=ref, status="completed", **result)

    def rename(self, text):
        return self.describe(generated_title=text, title_is_manual=True)

    def payload(self):
        return super().payload() | {"hookEventName": "stop"}


class Kimi(WithCompanion):
    agent, default_root, shell_tool = "kimi", ".kimi-code", "Bash"

    def relative_path(self):
        self.id = f"session_{self.id}"
        digest = hashlib.sha256(self.cwd.encode()).hexdigest()[:12]
        return f"sessions/wd_{self.folder.name}_{digest}/{self.id}/agents/main/wire.jsonl"

    def companion(self):
        return self.path.parents[2] / "state.json"

    def begin(self):
        self.describe(id=self.id, cwd=self.cwd).add({"type": "metadata"})

    def wire(self, kind, **fields):
        return self.add({"type": kind, **fields, "time": self.milliseconds()})

    def step(self, kind, **fields):
        return self.wire("context.append_loop_event", event={"type": kind, **fields})

    def prompt(self, text):
        return self.wire("turn.prompt", input=[{"text": text}], origin={"kind": "user"})

    def reply(self, text):
        usage = {"inputOther": 10, "output": 20, "inputCacheRead": 30}
        return self.wire("usage.record", usage=usage).step("content.part", part={"text": text})

    def call(self, tool, arguments, output="", failed=False):
        self.step("tool.call", toolCallId=(ref := uuid.uuid4().hex), name=tool, args=arguments)
        return self.step(
            "tool.result", toolCallId=ref, result={"output": output, "isError": failed}
        )

    def rename(self, text):
        return self.describe(title=text, isCustomTitle=True)


class Cline(WithCompanion):
    agent, default_root = "cline", ".cline/data"

    def relative_path(self):
        self.id = f"{1_799_000_000_000 + next(_numbers)}_{self.id[:5]}"
        return f"sessions/{self.id}/{self.id}.messages.json"

    def companion(self):
        return self.path.with_name(f"{self.id}.json")

    def begin(self):
        self.messages = []
        self.describe(cwd=self.cwd, interactive=not self.headless)

    def message(self, role, block, **fields):
        self.messages.append(
            {"role": role, "content": [block], "ts": self.milliseconds(), **fields}
        )
        self.path.write_text(encode({"messages": self.messages, "system_prompt": "boilerplate"}))
        return self

    def prompt(self, text):
        wrapped = f'<user_input mode="act">{text}</user_input>'
        return self.message("user", {"type": "text", "text": wrapped})

    def reply(self, text):
        metrics = {"inputTokens": 40, "outputTokens": 20, "cacheReadTokens": 30}
        return self.message("assistant", {"type": "text", "text": text}, metrics=metrics)

    def shell(self, command, output="", failed=False):
        return self.call("run_commands", {"commands": [command]}, output, failed)

    def call(self, tool, arguments, output="", failed=False):
        ref = uuid.uuid4().hex
        self.message("assistant", {"type": "tool_use", "id": ref, "name": tool, "input": arguments})
        batch = [{"result": output, "success": not failed}]
        return self.message("user", {"type": "tool_result", "tool_use_id": ref, "content": batch})

    def rename(self, text):
        return self.describe(metadata={"title": text})

    def payload(self):
        return {"sessionContext": {"rootSessionId": self.id}, "workspaceRoots": [self.cwd]}


class Vibe(WithCompanion):
    """Each change makes a generation, with one more chunk."""

    agent, default_root, shell_tool = "vibe", ".vibe", "file_system.bash"

    def relative_path(self):
        return f"logs/session/unified/{self.id}/meta.json"

    def companion(self):
        return self.path

    def begin(self):
        self.chunks, self.replies = [], 0
        self.describe(session_id=self.id, environment={"working_directory": self.cwd})

    def entry(self, kind, **fields):
        self.chunks.append(name := uuid.uuid4().hex)
        entry = {"type": kind, "id": name, "createdAt": self.milliseconds(), **fields}
        counts = {"inputTokens": 40, "outputTokens": 20, "cachedInputTokens": 30}
        session = {"tokenUsage": {key: count * self.replies for key, count in counts.items()}}
        files = {
            f"chunks/{name}.json": [entry],
            f"generations/{name}/manifest.json": {
                "projection_state": {"chunks": self.chunks},
                "recovery_journal_segment": {"path": "journal/1.jsonl"},
            },
            f"generations/{name}/projection-state.json": {
                "snapshot": {"history": {"entries": []}, "session": session}
            },
            "CURRENT": {"generation": name},
        }
        for path, content in files.items():
            self.home.write(self.path.parent / path, encode(content))
        return self

    def prompt(self, text):
        return self.entry("message", role="user", content=[{"text": text}])

    def reply(self, text):
        self.replies += 1
        return self.entry("message", role="assistant", content=[{"text": text}])

    def call(self, tool, arguments, output="", failed=False):
        facts = {"stdout": output, "returncode": int(failed)}
        state = {"status": "completed", "output": {"structured_content": facts}}
        return self.entry("effect", detail={"toolName": tool, "input": arguments}, state=state)

    def rename(self, text):
        return self.describe(title=text, title_source="manual")

    def payload(self):
        return super().payload() | {"transcript_path": str(self.path.parent)}


class Droid(WithCompanion):
    agent, default_root, shell_tool = "droid", ".factory", "Execute"

    def relative_path(self):
        return f"sessions/{self.cwd.replace('/', '-')}/{self.id}.jsonl"

    def companion(self):
        return self.path.with_suffix(".settings.json")

    def begin(self):
        self.replies = 0
        self.add({"type": "session_start", "id": self.id, "cwd": self.cwd})

    def message(self, role, block):
        message = {"role": role, "content": [block]}
        head = {"type": "message", "id": self.link()[0], "timestamp": self.now()}
        return self.add(head | {"message": message})

    def prompt(self, text):
        return self.message("user", {"type": "text", "text": text})

    def reply(self, text):
        self.replies += 1
        counts = {"inputTokens": 10, "outputTokens": 20, "cacheReadTokens": 30}
        self.describe(tokenUsage={key: count * self.replies for key, count in counts.items()})
        return self.message("assistant", {"type": "text", "text": text})

    def call(self, tool, arguments, output="", failed=False):
        ref = uuid.uuid4().hex
        self.message("assistant", {"type": "tool_use", "id": ref, "name": tool, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": ref, "content": output, "is_error": failed}
        return self.message("user", result)

    def rename(self, text):
        first, rest = self.path.read_text().split("\n", 1)
        start = json.loads(first) | {"title": text, "isSessionTitleManuallySet": True}
        self.path.write_text(f"{encode(start)}\n{rest}")
        return self


class InTables(InDatabase):
    def insert(self, table, **row):
        marks = ", ".join("?" * len(row))
        return self.sql(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", *row.values())

    def set(self, **columns):
        for column, value in columns.items():
            self.sql(f"UPDATE sessions SET {column} = ? WHERE id = ?", value, self.id)
        return self

    def rename(self, text):
        return self.set(title=text)


class Goose(InTables):
    agent, default_root, shell_tool = "goose", ".local/share/goose", "shell"
    schema = """
        CREATE TABLE IF NOT EXISTS sessions (
            id TEXT PRIMARY KEY, name DEFAULT 'CLI Session', user_set_name, session_type,
            working_dir, created_at, updated_at, accumulated_total_tokens, parent_session_id);
        CREATE TABLE IF NOT EXISTS messages (
            id INTEGER PRIMARY KEY, session_id, role, content_json, created_timestamp,
            metadata_json);
        CREATE TABLE IF NOT EXISTS usage_ledger (
            id INTEGER PRIMARY KEY, session_id, created_timestamp, model, input_tokens,
            output_tokens, cache_read_tokens, cache_write_tokens, cost, cost_source);"""

    def relative_path(self):
        self.id = (
            self.id if self.id[:8].isdigit() and "_" in self.id else f"20270104_{next(_numbers)}"
        )
        return "sessions/sessions.db"

    def begin(self):
        self.insert("sessions", id=self.id, working_dir=self.cwd, created_at=self.now())

    def message(self, role, block):
        row = {"role": role, "content_json": encode([block]), "created_timestamp": self.tick()}
        return self.insert("messages", session_id=self.id, **row).set(updated_at=self.now())

    def prompt(self, text):
        return self.message("user", {"type": "text", "text": text})

    def reply(self, text):
        counts = {"input_tokens": 40, "output_tokens": 20, "cache_read_tokens": 30}
        self.insert("usage_ledger", session_id=self.id, created_timestamp=self.tick(), **counts)
        return self.message("assistant", {"type": "text", "text": text})

    def call(self, tool, arguments, output="", failed=False):
        ref, call = uuid.uuid4().hex, {"value": {"name": tool, "arguments": arguments}}
        self.message("assistant", {"type": "toolRequest", "id": ref, "toolCall": call})
        result = {"value": {"content": [{"text": output}], "isError": failed}}
        return self.message("user", {"type": "toolResponse", "id": ref, "toolResult": result})

    def rename(self, text):
        return self.set(name=text, user_set_name=True)

    def remove(self):
        self.sql("DELETE FROM sessions WHERE id = ?", self.id)
        for table in ("messages", "usage_ledger"):
            self.sql(f"DELETE FROM {table} WHERE session_id = ?", self.id)

    def payload(self):
        return {"event": "Stop", "session_id": self.id, "working_dir": self.cwd}


class Hermes(InTables):
    agent, default_root, shell_tool = "hermes", ".hermes", "terminal"
    schema = """
        CREATE TABLE IF NOT EXISTS sessions (
            id TEXT PRIMARY KEY, source, parent_session_id, cwd, title, git_branch);
        CREATE TABLE IF NOT EXISTS messages (
            id INTEGER PRIMARY KEY, session_id, role, content, reasoning, tool_call_id, tool_calls,
            timestamp, active DEFAULT 1, compacted);
        CREATE TABLE IF NOT EXISTS session_model_usage (
            session_id, model, api_call_count, input_tokens, output_tokens, cache_read_tokens,
            cache_write_tokens, actual_cost_usd, last_seen);"""

    def relative_path(self):
        self.id = f"20270104_{150_000 + next(_numbers)}_{self.id[:6]}"
        return "state.db"

    def begin(self):
        self.insert("sessions", id=self.id, source="cli", cwd=self.cwd)

    def message(self, role, content, **more):
        row = {"role": role, "content": content, "timestamp": self.tick()}
        return self.insert("messages", session_id=self.id, **row, **more)

    def prompt(self, text):
        return self.message("user", text)

    def reply(self, text):
        counts = {"input_tokens": 10, "output_tokens": 20, "cache_read_tokens": 30}
        self.insert("session_model_usage", session_id=self.id, last_seen=self.tick(), **counts)
        return self.message("assistant", text)

    def call(self, tool, arguments, output="", failed=False):
        call = {"id": uuid.uuid4().hex, "function": {"name": tool, "arguments": encode(arguments)}}
        self.message("assistant", None, tool_calls=encode([call]))
        result = encode({"output": output, "exit_code": int(failed)})
        return self.message("tool", result, tool_call_id=call["id"])

    def payload(self):
        return {"session_id": self.id, "cwd": self.cwd}


class Crush(InTables):
    agent, default_root, shell_tool = "crush", ".local/share/crush", "bash"
    payload = None
    schema = """
        CREATE TABLE IF NOT EXISTS sessions (
            id TEXT PRIMARY KEY, parent_session_id, title, cost, updated_at);
        CREATE TABLE IF NOT EXISTS messages (
            id, session_id, role, parts, model, created_at, is_summary_message);"""

    def relative_path(self):
        return self.folder / ".crush/crush.db"

    def begin(self):
        listing = self.root / "projects.json"
        projects = json.loads(listing.read_text())["projects"] if listing.exists() else []
        projects.append({"path": self.cwd, "data_dir": str(self.path.parent)})
        self.home.write(listing, encode({"projects": projects}))
        self.insert("sessions", id=self.id, title="New Session")

    def message(self, role, kind, **data):
        row = {"role": role, "parts": encode([{"type": kind, "data": data}])}
        self.insert(
            "messages", id=self.link()[0], session_id=self.id, created_at=self.tick(), **row
        )
        return self.set(updated_at=self.tick())

    def prompt(self, text):
        return self.message("user", "text", text=text)

    def reply(self, text):
        return self.message("assistant", "text", text=text)

    def call(self, tool, arguments, output="", failed=False):
        ref = uuid.uuid4().hex
        self.message("assistant", "tool_call", id=ref, name=tool, input=encode(arguments))
        content = f"{output}\nExit code 1" if failed else output
        return self.message("tool", "tool_result", tool_call_id=ref, name=tool, content=content)

"""cursor-agent: `chats/<md5 of the folder>/<id>/store.db`, and lossy transcripts in `projects/`."""

import os

from sessionlog.agents.abilities import Hooks, Servers, Turn, by_path
from sessionlog.agents.base import Agent
from sessionlog.agents.cursor import database
from sessionlog.agents.flags import WORD, Flag
from sessionlog.agents.home import Home
from sessionlog.agents.hook_files import JsonEvents
from sessionlog.agents.layout import Layout, dashed, folder_by_hash, numbered
from sessionlog.agents.parser import seconds, text_of
from sessionlog.model import Source
from sessionlog.system import folders, lines, records, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session

_TRANSCRIPTS = "agent-transcripts"
_FLAGS = (
    Flag("--model", takes=WORD),
    Flag("--sandbox", takes=WORD, bypass=["disabled"]),
    Flag("-f", "--force", "--yolo", bypass=True),
)


def _digest(folder: str) -> str:
    from hashlib import md5

    return md5(os.fsencode(folder), usedforsecurity=False).hexdigest()


def _slug(path: str) -> str:
    return "-".join(filter(None, dashed(path).split("-")))


def _config_folder() -> str:
    """The one folder that the CLI itself would use now."""
    xdg = os.environ.get("XDG_CONFIG_HOME")
    usual = os.path.join(xdg, "cursor") if xdg else folders.home(".cursor")
    return os.environ.get("CURSOR_CONFIG_DIR") or usual


def _projects_folder() -> str:
    return os.path.join(os.environ.get("CURSOR_DATA_DIR") or folders.home(".cursor"), "projects")


def _is_chat(path: str) -> bool:
    return path.endswith("store.db")


def _meta_json(chat: str) -> Json:
    return records.read(os.path.join(chat, "meta.json"))


def _named_workspaces(project: str) -> Iterator[str]:
    import re

    yield text_of(records.read(os.path.join(project, ".workspace-trusted")).get("workspacePath"))
    log = lines.read_bytes(os.path.join(project, "worker.log")).decode(errors="replace")
    yield from dict.fromkeys(re.findall(r"(?m)workspacePath=(.*?)\r?$", log))


def _folders_with_slug(slug: str, folder: str = os.sep) -> Iterator[str]:
    """Walks real entries level by level, as trying each separator for each dash is exponential."""
    if not slug:
        yield folder
    elif os.access(folder, os.R_OK):
        for name in folders.names(folder):
            if (part := _slug(name)) and f"{slug}-".startswith(f"{part}-"):
                yield from _folders_with_slug(slug[len(part) + 1 :], os.path.join(folder, name))


def _guesses(source: Source, mentioned: list[str]) -> Iterator[str]:
    """Folders that a chat may have run in, cheapest first."""
    chat = os.path.dirname(source.path)
    yield text_of(_meta_json(chat).get("cwd"))
    for path in mentioned:
        while path != os.path.dirname(path):
            yield path
            path = os.path.dirname(path)
    shelf = os.path.dirname(chat)
    yield from (text_of(_meta_json(os.path.join(shelf, n)).get("cwd")) for n in os.listdir(shelf))
    top = _projects_folder()
    for slug in folders.names(top):
        yield from _named_workspaces(os.path.join(top, slug))
        held = folders.names(os.path.join(top, slug, _TRANSCRIPTS))
        if any(name.startswith(source.id) for name in held):
            yield from _folders_with_slug(slug)


def _text_transcript(path: str) -> Iterator[bytes]:
    """The oldest transcripts are prose under `user:` and `assistant:` lines."""
    import re

    text = lines.read_bytes(path).decode(errors="replace")
    pieces = re.split(r"(?m)^(user|assistant):\r?$", text)
    for role, body in zip(pieces[1::2], pieces[2::2], strict=True):
        yield records.encode({"role": role, "content": [{"type": "text", "text": body.strip()}]})


class CursorHome(Home):
    def roots(self) -> list[str]:
        homes = [folders.home(".config", "cursor"), folders.home(".config", "Cursor")]
        chats = [self.root_in(home) for home in (_config_folder(), *homes)]
        return [self.default_root(), *chats, _projects_folder()]

    def environment(self, session: Session) -> dict[str, str | None]:
        home = self.of(session.root)
        plain = session.root == self.default_root() and not os.environ.get("XDG_CONFIG_HOME")
        return {self.variable: None if plain else home}


class CursorLayout(Layout):
    def shelves_of(self, root: str, folder: str) -> list[str]:
        return [os.path.join(root, _digest(folder))]

    def sources(self, root: str, shelf: str) -> list[Source]:
        if os.path.basename(root) != "projects":
            return super().sources(root, shelf)
        found, folder = [], os.path.join(shelf, _TRANSCRIPTS)
        for name in folders.names(folder):
            id, suffix = os.path.splitext(name)
            path = os.path.join(folder, name) if suffix else os.path.join(folder, id, f"{id}.jsonl")
            if path.endswith((".jsonl", ".txt")) and os.path.exists(path):
                found.append(Source(self.agent, root, path, id))
        return found

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        chat = os.path.join(shelf, name, "store.db")
        return Source(self.agent, root, chat, name, None) if os.path.exists(chat) else None

    def watched(self, root: str, shelf: str, sources: Sequence[Source]) -> list[str]:
        found = super().watched(root, shelf, sources)
        for chat in (source.path for source in sources if _is_chat(source.path)):
            found += [os.path.join(os.path.dirname(chat), "meta.json"), f"{chat}-wal"]
        return found

    def stamp(self, source: Source) -> None:
        super().stamp(source)
        if _is_chat(source.path):
            meta = lines.read_bytes(os.path.join(os.path.dirname(source.path), "meta.json"))
            source.stamp = hash((sqlite.stamp(source.path), int.from_bytes(meta)))
            if os.path.exists(wal := source.path + "-wal") and os.path.getsize(wal):
                source.mtime = max(source.mtime, os.path.getmtime(wal))

    def is_log(self, path: str) -> bool:
        return False

    def records(self, source: Source, start: int) -> Iterator[tuple[int, int, bytes]]:
        if source.path.endswith(".jsonl"):
            return super().records(source, start)
        read = database.chat_records if _is_chat(source.path) else _text_transcript
        return numbered(read(source.path), start)

    def annotate(self, source: Source, session: Session, state: Json) -> None:
        if not _is_chat(source.path):
            session.resumable = False
            project = source.path.partition(os.sep + _TRANSCRIPTS)[0]
            slug = os.path.basename(project)
            named = [path for path in _named_workspaces(project) if _slug(path) == slug]
            session.cwd = next(iter(named or _folders_with_slug(slug)), None)
            return
        meta = _meta_json(os.path.dirname(source.path))
        session.name = meta.get("title") or session.name
        session.updated = max(session.updated, seconds(meta.get("updatedAtMs")))
        guesses = _guesses(source, state.get("mentioned", []))
        session.cwd = folder_by_hash(source.path, guesses, _digest)

    def origin(self, source: Source) -> tuple[str, str]:
        info = database.subagent_info(source.path)
        return text_of(info.get("typeName")), text_of(info.get("toolCallId"))

    def side_files(self, source: Source) -> list[str]:
        meta = os.path.join(os.path.dirname(source.path), "meta.json")
        return [meta] if os.path.exists(meta) else []

    def project_for(self, root: str, folder: str) -> str:
        return _digest(folder)


class CursorHooks(Hooks):
    def path(self, home: str | None) -> str | None:
        return folders.home(".cursor", self.file)

    def subject(self, payload: Json) -> Turn:
        if "hookEventName" in payload:  # Grok runs Cursor's hooks too, with sessions of its own.
            return Turn()
        # The transcript that Cursor names is the lossy copy, and a hook runs in `~/.cursor`.
        workspace = payload.get("workspace_roots") or [os.environ.get("CURSOR_PROJECT_DIR")]
        return Turn(payload.get("conversation_id"), folder=workspace[0])


class CursorServers(Servers):
    def path(self, home: str) -> str:
        return folders.home(".cursor", self.file)


def _parser() -> type[Parser]:
    from sessionlog.agents.cursor.parser import CursorParser

    return CursorParser


CURSOR = Agent(
    name="cursor",
    program="cursor-agent",
    resume_option="--resume=",
    home=CursorHome("CURSOR_CONFIG_DIR", ".cursor", "chats"),
    layout=CursorLayout("cursor"),
    parser=_parser,
    hooks=CursorHooks("hooks.json", JsonEvents()),
    aliases=("agent",),
    flags=_FLAGS,
    briefing=by_path(),
    folder_hash=_digest,
    servers=CursorServers("mcp.json"),
)

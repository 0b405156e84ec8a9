"""Gemini CLI: `tmp/<slug>/chats/session-*.jsonl`, and before that one JSON document."""

import os
import time
from itertools import count

from sessionlog.agents.abilities import Briefing, Expiry, Hooks, Servers, with_workspace_file
from sessionlog.agents.base import Agent
from sessionlog.agents.flags import FOLDER, TOOLS, WORD, Flag
from sessionlog.agents.home import Home
from sessionlog.agents.hook_files import JsonEvents
from sessionlog.agents.layout import Layout, dashed
from sessionlog.agents.parser import seconds, text_of
from sessionlog.model import Failure, Source
from sessionlog.system import atomic, folders, jsonc, lines, records
from sessionlog.text.wording import iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sessionlog.agents.parser import Parser
    from sessionlog.model import Json, Session

_HASH_LENGTH = 64
_WITH_VALUES = (
    "-m", "--model", "-p", "--prompt", "-e", "--extensions", "-o", "--output-format",
    "--approval-mode", "--include-directories", "--allowed-tools", "--allowed-mcp-server-names",
)  # fmt: skip
_FLAGS = (
    Flag("-m", "--model", takes=WORD),
    Flag("--include-directories", takes=FOLDER),
    Flag("-s", "--sandbox"),
    Flag("--allowed-mcp-server-names", takes=TOOLS),
    Flag("--allowed-tools", takes=TOOLS, bypass=True),
    Flag("--approval-mode", takes=WORD, setting="mode", bypass=["yolo"]),
    Flag("-y", "--yolo", setting="mode", bypass=True),
)
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


def digest(folder: str) -> str:
    from hashlib import sha256

    return sha256(os.fsencode(folder)).hexdigest()


def _project(source: Source) -> str:
    return os.path.join(source.root, os.path.relpath(source.path, source.root).split(os.sep)[0])


def _project_root(project: str) -> str:
    return lines.read_bytes(os.path.join(project, ".project_root")).decode(errors="replace").strip()


def _may_be_of(project: str, folder: str) -> bool:
    """One that has lost its marker can still name its folder in a session's first message."""
    if marked := _project_root(project):
        return marked == folder
    return len(os.path.basename(project)) != _HASH_LENGTH


def _slugs(root: str) -> Json:
    slugs = records.read(os.path.join(os.path.dirname(root), "projects.json")).get("projects")
    return slugs if isinstance(slugs, dict) else {}


def _is_document(path: str) -> bool:
    return lines.plain_name(path).endswith(".json")


def _message_ids(document: str) -> set[str]:
    messages = records.read(document).get("messages")
    if not isinstance(messages, list):
        return set()
    return {text_of(message.get("id")) for message in messages if isinstance(message, dict)}


def _sandboxed_root() -> str:
    """Under the macOS sandbox only the sessions are here. The settings stay where they are."""
    return folders.home(".cache", ".gemini", "tmp")


class GeminiHome(Home):
    def roots(self) -> list[str]:
        return [*super().roots(), _sandboxed_root()]

    def of(self, root: str) -> str | None:
        return super().of(self.default_root() if root == _sandboxed_root() else root)

    def is_account(self, root: str) -> bool:
        return root != _sandboxed_root()

    def environment(self, session: Session) -> dict[str, str | None]:
        # The variable stands for the home folder, not for `.gemini`.
        home = os.path.dirname(os.path.dirname(session.root))
        return {
            self.variable: None
            if session.root in (self.default_root(), _sandboxed_root())
            else home
        }


class GeminiLayout(Layout):
    def shelves(self, root: str) -> list[str]:
        return [os.path.join(project, "chats") for project in super().shelves(root)]

    def shelves_of(self, root: str, folder: str) -> list[str]:
        slug = _slugs(root).get(folder)
        slugs = [slug] if isinstance(slug, str) else folders.names(root)
        named = [s for s in slugs if s == slug or _may_be_of(os.path.join(root, s), folder)]
        return [os.path.join(root, name, "chats") for name in (*named, digest(folder))]

    def source(self, root: str, shelf: str, name: str) -> Source | None:
        path = os.path.join(shelf, name)
        plain = lines.plain_name(path)
        if not (name.startswith("session-") and plain.endswith((".json", ".jsonl"))):
            return None
        # Resuming an old document writes a log beside it that holds all of it.
        superseded = _is_document(path) and os.path.exists(lines.stored(f"{plain}l"))
        return None if superseded else Source(self.agent, root, path)

    def nested(self, root: str, shelf: str) -> list[Source]:
        return [
            Source(self.agent, root, os.path.join(shelf, parent, name), "", parent)
            for parent in folders.names(shelf)
            if "." not in parent
            for name in folders.names(os.path.join(shelf, parent))
            if lines.plain_name(name).endswith(".jsonl")
        ]

    def root_of(self, transcript: str) -> str:
        return os.path.dirname(super().root_of(transcript))

    def records(self, source: Source, start: int) -> Iterator[tuple[int, int, bytes]]:
        if not _is_document(source.path):
            return super().records(source, start)
        header = records.read(source.path)
        messages = header.pop("messages", None)
        found = enumerate([header, *messages] if isinstance(messages, list) else [header])
        return ((n, n + 1, records.encode(record)) for n, record in found if n >= start)

    def supersedes(self, path: str, earlier: str) -> bool:
        """A document is written anew at each turn."""
        if _is_document(path):
            return _message_ids(path) >= _message_ids(earlier)
        return super().supersedes(path, earlier)

    def annotate(self, source: Source, session: Session, state: Json) -> None:
        project = _project(source)
        name = os.path.basename(project)
        listed = (f for f, slug in _slugs(source.root).items() if name in (slug, digest(f)))
        session.cwd = _project_root(project) or next(listed, session.cwd)
        original = state.get("imported_from", "")  # Its name holds only the start of its id.
        if os.path.basename(original).startswith("session-") and os.path.isfile(original):
            session.forked_from = self._id_in(Source(self.agent, source.root, original))

    def _id_in(self, source: Source) -> str:
        first = next(self.records(source, 0), (0, 0, b""))[2]
        return text_of(records.parse(first).get("sessionId"))

    def side_files(self, source: Source) -> list[str]:
        id = os.path.basename(self._id_in(source))
        children = os.path.join(os.path.dirname(source.path), id)
        found = folders.files_under(children) if id and "." not in id else []
        document = lines.stored(lines.plain_name(source.path).removesuffix("l"))
        if document != source.path and os.path.exists(document):
            found.append(document)
        return found

    def project_for(self, root: str, folder: str) -> str:
        """Gemini takes over an entry that it has not listed yet, if its marker names the folder."""
        names, slugs = folders.names(root), _slugs(root)
        marked = (name for name in names if _project_root(os.path.join(root, name)) == folder)
        if known := text_of(slugs.get(folder)) or next(marked, ""):
            return known
        slug = dashed(os.path.basename(folder)).lower().strip("-") or "project"
        choices = (f"{slug}-{nth}" if nth else slug for nth in count())
        return next(name for name in choices if name not in (*names, *slugs.values()))

    def claim(self, project: str, folder: str) -> None:
        if not _project_root(project):
            folders.make_private(project)
            atomic.write(os.path.join(project, ".project_root"), [os.fsencode(folder)])


_HOME = GeminiHome("GEMINI_CLI_HOME", "", ".gemini/tmp")
_LAYOUT = GeminiLayout("gemini")


class GeminiExpiry(Expiry):
    def retention(self, root: str, at: float) -> float:
        path = os.path.join(_HOME.of(root) or "", "settings.json")
        general = jsonc.read(path).get("general")
        policy = general.get("sessionRetention") if isinstance(general, dict) else None
        if not isinstance(policy, dict) or os.path.getmtime(path) > at:
            return self.days
        if policy.get("enabled") is False:
            return float("inf")
        import re

        age = re.fullmatch(r"(\d+)([hdwm])", str(policy.get("maxAge")))
        return int(age[1]) * _DAYS[age[2]] if age else self.days

    def idle_since(self, source: Source, session: Session) -> float:
        header = records.parse(next(_LAYOUT.records(source, 0), (0, 0, b""))[2])
        noted = seconds(header.get("lastUpdated"))
        if not _is_document(source.path):
            for _, _, raw in _LAYOUT.records(source, 0):
                if raw.startswith(b'{"$set"'):
                    change = records.parse(raw).get("$set", {})
                    noted = seconds(change.get("lastUpdated")) or noted
        return min(source.mtime, session.updated, noted or source.mtime)

    def renewed(self, path: str) -> Iterator[bytes]:
        now = {"lastUpdated": iso(time.time())}
        if _is_document(path):
            yield records.encode(records.read(path) | now)
            return
        chunk = b"\n"
        for chunk in lines.chunks(path):
            yield chunk
        yield (b"" if chunk.endswith(b"\n") else b"\n") + records.encode({"$set": now}) + b"\n"

    def shared_files(self, source: Source) -> list[str]:
        marker = os.path.join(_project(source), ".project_root")
        return [marker] if os.path.exists(marker) else []


class GeminiHooks(Hooks):
    def switched_off(self, settings: Json) -> str:
        switches = settings.get("hooksConfig")
        if not isinstance(switches, dict):
            return ""
        if switches.get("enabled") is False:
            return "set hooksConfig.enabled to true"
        # A hook with no name is listed by its command.
        if "sessionlog hook" in str(switches.get("disabled")):
            return "take ours out of hooksConfig.disabled"
        return ""


def _gemini(session: Session, *arguments: str) -> list[str]:
    words = ["gemini", *arguments]
    return [*words, "--sandbox"] if session.root == _sandboxed_root() else words


def _resume(session: Session) -> list[str]:
    return _gemini(session, "--resume", session.id)


def _fork(session: Session) -> list[str]:
    """It imports the file under a new id, into whichever folder it is started in."""
    return _gemini(session, "--session-file", session.path)


def _check_arguments(words: Sequence[str]) -> None:
    """Resumed with a first prompt, Gemini leaves a file with no header. Its next start deletes
    that file and the session. A prompt is `-i` in any spelling, or a word that no option takes."""
    for before, word in zip(["", *words], words, strict=False):
        name = word.partition("=")[0]
        if name.startswith("--"):
            is_prompt = name.replace("-", "").lower() in ("i", "promptinteractive", "")
        elif name.startswith("-"):
            is_prompt = "i" in name
        else:
            is_prompt = before not in _WITH_VALUES
        if is_prompt:
            raise Failure(
                f"gemini would take {word!r} for a first prompt, and then delete the session."
                " Type the prompt once it has started, or give an option as --option=value."
            )


def _parser() -> type[Parser]:
    from sessionlog.agents.gemini.parser import GeminiParser

    return GeminiParser


GEMINI = Agent(
    name="gemini",
    program="gemini",
    resume_option="--resume ",
    home=_HOME,
    layout=_LAYOUT,
    parser=_parser,
    hooks=GeminiHooks("settings.json", JsonEvents(comments=True)),
    expiry=GeminiExpiry(days=30),
    resume=_resume,
    fork=_fork,
    move=lambda session, folder, fork: _fork(session),
    flags=_FLAGS,
    briefing=Briefing(with_workspace_file),
    check_arguments=_check_arguments,
    folder_hash=digest,
    servers=Servers("settings.json"),
)

"""Gemini CLI's store: `tmp/<slug>/chats/session-*.jsonl`, and before that one JSON document."""

import os
from itertools import count

from sessionlog.agents.layout import Layout, dashed
from sessionlog.agents.parser import text_of
from sessionlog.model import Source
from sessionlog.system import atomic, folders, lines, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessionlog.model import Json, Session

_HASH_LENGTH = 64


def digest(folder: str) -> str:
    from hashlib import sha256

    return sha256(os.fsencode(folder)).hexdigest()


def project_of(source: Source) -> str:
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


def is_document(path: str) -> bool:
    return lines.plain_name(path).endswith(".json")


def _message_ids(document: str) -> set[str]:
    messages = records.read(document).get("messages")
    if not isinstance(messages, list):
        return set()
    return {text_of(message.get("id")) for message in messages if isinstance(message, dict)}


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
        superseded = is_document(path) and os.path.exists(lines.stored(f"{plain}l"))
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
        if not is_document(source.path):
            return super().records(source, start)
        header = records.read(source.path)
        messages = header.pop("messages", None)
        found = enumerate([header, *messages] if isinstance(messages, list) else [header])
        return ((n, n + 1, records.encode(record)) for n, record in found if n >= start)

    def supersedes(self, path: str, earlier: str) -> bool:
        """A document is written anew at each turn."""
        if is_document(path):
            return _message_ids(path) >= _message_ids(earlier)
        return super().supersedes(path, earlier)

    def annotate(self, source: Source, session: Session, state: Json) -> None:
        project = project_of(source)
        name = os.path.basename(project)
        listed = (f for f, slug in _slugs(source.root).items() if name in (slug, digest(f)))
        session.cwd = _project_root(project) or next(listed, session.cwd)
        original = state.get("imported_from", "")  # Its name holds only the start of its id.
        if os.path.basename(original).startswith("session-") and os.path.isfile(original):
            session.forked_from = self._id_in(Source(self.agent, source.root, original))

    def header(self, source: Source) -> Json:
        return records.parse(next(self.records(source, 0), (0, 0, b""))[2])

    def _id_in(self, source: Source) -> str:
        return text_of(self.header(source).get("sessionId"))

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

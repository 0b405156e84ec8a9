"""Keeping an embedding of each session's title, prompts and closing replies, newest first."""

import sqlite3
import threading
from array import array
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING
from zlib import crc32

from sessionlog.index import embeddings
from sessionlog.index.index import Index, Message
from sessionlog.model import Failure, Key
from sessionlog.system import errors, folders, model_folder, sqlite
from sessionlog.system.settings import Settings

if TYPE_CHECKING:
    from sessionlog.system.encoder import Encoder

_SHORTEST, _LONGEST = 12, 800  # Characters. The model reads no further in any case.
_loading = threading.Lock()


def encoder(settings: Settings) -> Encoder:
    folder = settings.meaning_model or model_folder.downloaded()
    try:
        with _loading:
            return _load(folder)
    except ImportError as error:
        raise Failure(
            f"{error.name} is not installed. Run `python3 install.py --meaning`"
        ) from None
    except (OSError, Failure) as error:
        cause = f"the model in {folders.tilde(folder)} cannot be used ({errors.describe(error)})"
        raise Failure(f"{cause}. Run `sessionlog install --meaning`") from None


@lru_cache(maxsize=1)
def _load(folder: str) -> Encoder:
    from sessionlog.system.encoder import Encoder

    return Encoder(folder)


@contextmanager
def optional(index: Index) -> Iterator[None]:
    """Whatever goes wrong with the model or its file costs one line, and not the search."""
    try:
        yield
    except Failure as failure:
        index.library.problems.add(f"searching by words alone: {failure}")


@contextmanager
def stored() -> Iterator[sqlite3.Connection]:
    try:
        with closing(embeddings.connect()) as db:
            yield db
    except (sqlite3.Error, OSError) as error:
        if isinstance(error, sqlite3.Error) and sqlite.damaged(error):
            embeddings.delete()
        raise Failure(f"cannot use the embeddings ({errors.describe(error)})") from None


def messages(index: Index, number: int) -> list[Message]:
    """Those that are embedded, after the title. A turn's last reply sums up the others."""
    said = [m for m in index.last_messages(number, 10**6) if m.role in ("user", "assistant")]
    following = [*(message.role for message in said[1:]), "user"]
    return [
        message
        for message, then in zip(said, following, strict=False)
        if "user" in (message.role, then) and len(message.text) >= _SHORTEST
    ]


def stamps(index: Index, model: Encoder) -> dict[Key, tuple[int, int]]:
    """Each listed session's number and stamp, newest first."""
    query = """SELECT agent, id, session, updated, length, title FROM sessions
               WHERE updated IS NOT NULL ORDER BY updated DESC"""
    return {
        (agent, id): (number, crc32(f"{updated} {length} {title}".encode(), model.checksum))
        for agent, id, number, updated, length, title in index.db.execute(query)
    }


def catch_up(index: Index) -> Generator[tuple[int, int]]:
    """Yields the sessions done and to do. What is done stays done when this is closed."""
    with optional(index):
        model = encoder(index.library.settings)
        wanted = stamps(index, model)
        with stored() as db:
            known = {(a, id): s for a, id, s in db.execute("SELECT agent, id, stamp FROM sessions")}
        if index.is_whole():
            embeddings.erase(known.keys() - wanted.keys())
        due = [(key, n, stamp) for key, (n, stamp) in wanted.items() if known.get(key) != stamp]
        for done, (key, number, stamp) in enumerate(due):
            yield done, len(due)
            session = index.session(number)
            if session:
                texts = [session.title, *(m.text[:_LONGEST] for m in messages(index, number))]
                _embed(model, key, stamp, texts)
                if index.session(number) is None:  # It was forgotten meanwhile.
                    embeddings.erase([key])


def _embed(model: Encoder, key: Key, stamp: int, texts: list[str]) -> None:
    """Only the texts that are new."""
    sums = array("I", [crc32(text.encode(), model.checksum) for text in texts])
    made: dict[int, bytes] = {}
    with stored() as db:
        query = "SELECT texts, vectors FROM sessions WHERE agent = ? AND id = ?"
        for earlier, vectors in db.execute(query, key).fetchall():
            for nth, checksum in enumerate(array("I", earlier)):
                made[checksum] = vectors[nth * model.width : (nth + 1) * model.width]
        for checksum, text in zip(sums, texts, strict=True):
            if checksum not in made:
                made[checksum] = model.vector(text).tobytes()
        row = *key, stamp, sums.tobytes(), b"".join([made[checksum] for checksum in sums])
        db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", row)

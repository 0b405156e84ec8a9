"""Reading a source into passages. This is the part of indexing that runs on every core."""

from __future__ import annotations

import marshal
import os

from sessionlog import model
from sessionlog.agents.reading import Reading
from sessionlog.files import errors
from sessionlog.index import analyse, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessionlog.model import Event, Source

_PASSAGE_LENGTH = 3600
_READ_AT_ONCE = 32_000_000  # Bytes of one file, which bounds memory and lets a build carry on.
# Longer texts are cut. What is left out is still found, by looking through the files.
_LONGEST_MESSAGE, _LONGEST_TARGET, _LONGEST_FAILURE = 200_000, 400, 1000


class Passage:
    def __init__(self, field: int, continues: bool) -> None:
        self.field = field
        self.continues = continues  # It is the rest of the source's last passage of this field.
        self.times: list[tuple[float, int]] = []  # When each message was said, and its number.
        self.texts: list[str] = []


class Extract:
    """What one reading adds to the index."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.problem = ""
        self.vanished = False
        self.continued = False
        self.finished = True
        self.facts: model.Json = {}
        self.saved = b""
        self.touched = ""
        # Each is (field, continues, times, text, text for FTS5 where that is more than `text`).
        self.passages: list[tuple[int, bool, list[tuple[float, int]], str, str]] = []


def extract(source: Source, saved: bytes | None) -> Extract:
    made = Extract(source)
    try:
        _fill(made, marshal.loads(saved) if saved else None)
    except FileNotFoundError:
        made.vanished = True
    except Exception as error:  # noqa: BLE001
        made.problem = errors.describe(error)
    return made


def _fill(made: Extract, saved: model.Json | None) -> None:
    reading = Reading(made.source, saved)
    made.continued = reading.continued
    # How full each field's last passage is, so that passages break as in a reading from nothing.
    fill: dict[int, int] = saved["fill"] if saved and reading.continued else {}
    count: int = saved["count"] if saved and reading.continued else 0
    passages: list[Passage] = []
    filling: dict[int, Passage] = {}
    files: dict[str, None] = {}
    for event in reading.events(_READ_AT_ONCE):
        field, text = _indexed(event, reading.is_subagent)
        if not text or event.abandoned:
            continue
        if event.files:
            files.update(dict.fromkeys(event.files))
        if field not in filling:
            filling[field] = Passage(field, continues=fill.get(field, 0) > 0)
            passages.append(filling[field])
        count += 1
        filling[field].times.append((event.time, count))
        filling[field].texts.append(text.replace(store.SEPARATOR, " "))
        fill[field] = fill.get(field, 0) + len(text)
        if fill[field] >= _PASSAGE_LENGTH:
            fill[field] = 0
            del filling[field]
    session = reading.session()
    made.facts, made.finished = vars(session), reading.finished
    if reading.seekable:
        made.saved = marshal.dumps(reading.save() | {"fill": fill, "count": count})
    made.touched = "".join(f"{os.path.join(session.cwd or '', path)}\n" for path in files)
    for passage in passages:
        text = analyse.composed(store.SEPARATOR.join(passage.texts)).replace("\0", " ")
        words = analyse.indexed(text)
        row = passage.field, passage.continues, passage.times, text, "" if words == text else words
        made.passages.append(row)


def _indexed(event: Event, subagent: bool) -> tuple[int, str]:
    kind, text = event.kind, event.text
    if kind == model.CALL:
        return store.TOOL, text[:_LONGEST_TARGET]
    if kind == model.REPLY:
        return store.SUBAGENT if subagent or event.thread else store.REPLY, text[:_LONGEST_MESSAGE]
    if kind == model.PROMPT:
        return store.PROMPT, text[:_LONGEST_MESSAGE]
    if kind == model.RESULT and event.failed:
        half = _LONGEST_FAILURE // 2
        return store.TOOL, text if len(text) <= 2 * half else f"{text[:half]} … {text[-half:]}"
    if kind == model.NOTIFICATION:
        return store.SUBAGENT, text[:_LONGEST_MESSAGE]
    return 0, ""

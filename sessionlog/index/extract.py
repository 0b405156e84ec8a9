"""Reading a source into passages. This is the part of indexing that runs on every core."""

import marshal
import os
import sqlite3

from sessionlog import model
from sessionlog.agents import AGENTS, progress, spending, tools
from sessionlog.agents.reading import Reading
from sessionlog.archive.snapshot import Snapshot
from sessionlog.index import analyse, schema
from sessionlog.system import errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sessionlog.model import Event, Source

_LONGEST_TYPED = 1500
_READ_AT_ONCE = 32_000_000  # Bytes of one file, which bounds memory and lets a build carry on.
# Longer texts are cut. What is left out is still found, by looking through the files.
_LONGEST_MESSAGE, _LONGEST_TARGET, _LONGEST_FAILURE = 200_000, 400, 1000


class Passage:
    def __init__(self, field: int, continues: bool) -> None:
        self.field = field
        self.continues = continues  # It is the rest of the source's last passage of this field.
        self.times: list[float] = []
        self.numbers: list[int] = []
        self.texts: list[str] = []


class Extract:
    """What one reading adds to the index."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.problem = ""
        self.vanished = False
        self.continued = False
        self.finished = True
        self.session = model.Session()
        self.saved = b""
        self.touched = ""
        self.changed = ""  # Those of the files that were written.
        self.calls = b""
        self.spending = b""
        self.anchors: list[str] = []
        self.unknown: bytes | None = None  # How many records of each kind were passed over.
        self.length = 0  # Characters.
        # Each is its field, whether it continues, its packed form, and the text for FTS5.
        self.passages: list[tuple[int, bool, bytes, bytes]] = []


def extract(source: Source, saved: bytes | None) -> Extract:
    made = Extract(source)
    try:
        _fill(made, _progress_in(saved))
    except FileNotFoundError:
        made.vanished = True
    except Exception as error:  # noqa: BLE001
        made.problem = errors.describe(error)
    return made


def _progress_in(saved: bytes | None) -> model.Json | None:
    """None where it is damaged, so that the source is read from its start."""
    try:
        return dict(schema.decompressed(saved)) if saved else None
    except sqlite3.DatabaseError:
        return None


def _fill(made: Extract, saved: model.Json | None) -> None:
    if saved and saved["offset"] > saved["seal"]["size"]:
        saved = None  # It grew while it was read, so the seal does not vouch for all of that.
    if saved and _is_copy_of_what_was_read(made.source, saved):
        AGENTS[made.source.agent].layout.stamp(made.source)
        made.session, made.continued = Reading(made.source, saved).session(), True
        made.unknown = _unknown_in(saved["state"])
        return
    only_grew, seal = progress.check(made.source, saved and saved["seal"])
    reading = Reading(made.source, saved if only_grew else None)
    made.continued = reading.continued
    # How full each field's last passage is, so that passages break as in a reading from nothing.
    fill: list[int] = saved["fill"] if saved and reading.continued else [0] * schema.FIELDS
    count: int = saved["count"] if saved and reading.continued else 0
    passages: list[Passage] = []
    filling: dict[int, Passage] = {}
    files: list[str] = []
    prompts: list[float] = []
    written: dict[object, Sequence[str]] = {}  # By call.
    for event in reading.events(_READ_AT_ONCE):
        if event.kind == model.CALL:
            field, text = schema.TOOL_FIELD, event.text[:_LONGEST_TARGET]
            files += event.files
            if event.files and tools.writes(event):
                written[event.ref or count] = event.files
        else:
            if event.failed:
                written.pop(event.ref, None)
            if event.kind == model.PROMPT and event.label != model.ANSWER and not event.abandoned:
                prompts.append(event.time or made.source.mtime)
            field, text = _indexed(event, reading)
        if not text:
            continue
        if not (passage := filling.get(field)):
            passages.append(passage := Passage(field, continues=fill[field] > 0))
            filling[field] = passage
        count += 1
        passage.times.append(event.time)
        passage.numbers.append(count)
        passage.texts.append(text)
        fill[field] += len(text)
        if fill[field] >= schema.PASSAGE_LENGTH:
            fill[field] = 0
            del filling[field]
    session = reading.session()
    made.session, made.finished = session, reading.finished
    parser = reading.parser
    if parser.state.get("anchored") is not None:
        made.calls, made.anchors = marshal.dumps(parser.calls), parser.anchors
    spent = parser.spending, spending.of_prompts(parser.spending, prompts), parser.inherited_until
    made.spending = marshal.dumps(spent) if any(spent) else b""
    made.unknown = _unknown_in(parser.state)
    if reading.seekable and not reading.is_provisional:
        made.saved = schema.compressed(
            reading.save() | {"seal": seal, "fill": fill, "count": count}
        )
    made.touched = _as_lines(files, session.cwd)
    made.changed = _as_lines((path for paths in written.values() for path in paths), session.cwd)
    for passage in passages:
        text = schema.SEPARATOR.join(
            [text.replace(schema.SEPARATOR, " ") for text in passage.texts]
        )
        made.length += sum(map(len, passage.texts))
        text = analyse.composed(text)
        packed = schema.pack(text, passage.times, passage.numbers)
        made.passages.append((passage.field, passage.continues, packed, analyse.indexed(text)))


def _unknown_in(state: model.Json) -> bytes | None:
    return marshal.dumps(state["unknown"]) if "unknown" in state else None


def _is_copy_of_what_was_read(source: Source, saved: model.Json) -> bool:
    if not source.archived:
        return False
    copy, seal = Snapshot(source.path, mend=False), saved["seal"]
    is_all_read = saved["offset"] == seal["size"]
    return is_all_read and (copy.length, copy.checksum) == (seal["size"], seal["checksum"])


def _as_lines(paths: Iterable[str], folder: str | None) -> str:
    whole = (os.path.normpath(os.path.join(folder or os.sep, p)) for p in dict.fromkeys(paths))
    return "".join([f"{path}\n" for path in whole])


def _indexed(event: Event, reading: Reading) -> tuple[int, str]:
    kind, text = event.kind, event.text
    if kind == model.REPLY:
        delegated = event.thread or reading.is_subagent
        return schema.SUBAGENT_FIELD if delegated else schema.REPLY_FIELD, text[:_LONGEST_MESSAGE]
    if kind == model.PROMPT:
        field = schema.PROMPT_FIELD if len(text) <= _LONGEST_TYPED else schema.PASTED_FIELD
        return field, text[:_LONGEST_MESSAGE]
    if kind == model.RESULT and event.failed:
        return schema.TOOL_FIELD, _ends(text)
    if kind == model.SYSTEM and event.failed:
        return schema.ERROR_FIELD, _ends(text)
    if kind == model.NOTIFICATION:
        return schema.SUBAGENT_FIELD, text[:_LONGEST_MESSAGE]
    return 0, ""


def _ends(text: str) -> str:
    half = _LONGEST_FAILURE // 2
    return text if len(text) <= _LONGEST_FAILURE else f"{text[:half]} … {text[-half:]}"

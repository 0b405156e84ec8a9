"""From code back to the sessions that wrote it, by what their transcripts show."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from math import inf

from sessionlog import model
from sessionlog.agents import commits, tools
from sessionlog.agents.reading import Reading
from sessionlog.index import schema
from sessionlog.index.index import Index, Message
from sessionlog.model import Event, Source
from sessionlog.search import filters, patterns
from sessionlog.search.results import Results, snippet
from sessionlog.search.sought import Commit, Line, Sought, bare
from sessionlog.system import folders, records
from sessionlog.text.cleaning import one_line
from sessionlog.text.masking import MASK, mask
from sessionlog.text.wording import counted

_SLACK = 120  # Seconds by which the clocks of git and a transcript may differ.
_MOST_BYTES = 1_000_000_000  # Of transcripts that changed the files, the latest first.
_ENOUGH_CHARACTERS = 120  # Of telling lines, whatever their share.
_ENOUGH_SHARE = 0.25
_SHORTEST_PIECE = 12
_SHORTEST_SUBJECT = 20  # That is evidence by itself. Any repository can have a "wip".
_FOR_COMMITTING = 0.5  # It counts as much as writing this share of the lines.


@dataclass
class _Trace:
    """The evidence in one session."""

    lines: dict[Line, float] = field(default_factory=dict)  # With when it first wrote each.
    edited: set[Line] = field(default_factory=set)  # Those that came by an edit, not a whole file.
    made: str = ""  # How it is known to have made the commit.
    call: Message | None = None  # The one that did most of it.
    weight: float = 0


def behind(index: Index, sought: Sought, chosen: filters.Filters) -> Results:
    """Best first. Where the evidence is too thin, there is nothing."""
    rows = {row[0]: row for row in filters.rows(index, chosen)}
    traces = index.remembered((sought, chosen.key), lambda: _traces(index, sought, rows))
    evidence = {n: said for n, trace in traces.items() if (said := _evidence(sought, trace))}

    def standing(number: int) -> tuple[float, float]:
        trace = traces[number]
        share = len(trace.lines) / max(1, len(sought.lines))
        if sought.focus and sought.focus in trace.lines:
            share += 2
        if trace.made:
            share += _FOR_COMMITTING
        return share, trace.call.time if trace.call else 0

    results = Results.of([rows[n] for n in sorted(evidence, key=standing, reverse=True)])
    results.evidence = evidence
    results.marker = patterns.Literal(sought.name)
    results.hits = lambda number: _hits(index, number, traces[number].call)
    return results


def _evidence(sought: Sought, trace: _Trace) -> str:
    found = [_wrote(sought, trace.lines), trace.made]
    if sought.focus and trace.made and not found[0]:
        found[1] += " that has this line"
    return "; ".join(filter(None, found))


def _wrote(sought: Sought, lines: Collection[Line]) -> str:
    telling = [line for line in lines if line.tells]
    if focus := sought.focus:
        others = len([line for line in lines if line is not focus])
        around = f"{others} of the {len(sought.lines) - bool(focus.text)} around it"
        if focus in lines and (
            focus.tells or len(telling) >= 2 or (telling and others == len(sought.lines) - 1)
        ):
            return f"wrote this line and {around}" if others else "wrote this line"
        return f"wrote {around}" if not focus.text and len(telling) >= 2 else ""
    all_telling = sum(line.tells for line in sought.lines)
    is_much = sum(len(line.text) for line in telling) >= _ENOUGH_CHARACTERS
    if not (telling and (is_much or len(telling) >= all_telling * _ENOUGH_SHARE)):
        return ""
    verb = "took out" if telling[0].is_removed else "wrote"
    return f"{verb} {len(lines):,} of {counted(len(sought.lines), sought.noun)}"


def _hits(index: Index, number: int, call: Message | None) -> Iterator[Message]:
    """The prompt that led to the call, and then the call."""
    if call:
        fields = schema.PROMPT_FIELD, schema.PASTED_FIELD
        prompts = index.last_messages(number, 10**6, fields)
        yield from (snippet(p, 0) for p in [p for p in prompts if p.time <= call.time][-1:])
        yield call


def _traces(index: Index, sought: Sought, rows: Collection[int]) -> dict[int, _Trace]:
    by_path: dict[str, dict[str, list[Line]]] = {}
    for line in sought.lines:
        by_path.setdefault(line.path, {}).setdefault(line.text, []).append(line)
    by_path |= {old: by_path[new] for old, new in sought.other_names.items() if new in by_path}
    traces: dict[int, _Trace] = {}
    records.quickest_decoder()
    latest = max((line.before for line in sought.lines), default=0) + _SLACK
    for number, source in _editors(index, by_path, rows, latest):
        trace = traces.setdefault(number, _Trace())
        index.library.problems.attempt(
            source.agent, source.path, _add_edits, trace, source, by_path, sought.focus
        )
    _discount_rewrites(traces.values())
    if commit := sought.commit:
        for number, source in _active_at(index, commit, rows):
            trace = traces.setdefault(number, _Trace())
            index.library.problems.attempt(
                source.agent, source.path, _add_commit, trace, source, commit
            )
    return traces


def _discount_rewrites(traces: Collection[_Trace]) -> None:
    """To write a whole file anew is not to write the lines that another session put there."""
    first: dict[Line, float] = {}
    for trace in traces:
        for line, moment in trace.lines.items():
            first[line] = min(moment, first.get(line, moment))
    for trace in traces:
        trace.lines = {
            line: moment
            for line, moment in trace.lines.items()
            if line in trace.edited or moment == first[line]
        }


def _editors(
    index: Index, paths: Collection[str], rows: Collection[int], latest: float
) -> Iterator[tuple[int, Source]]:
    names = {os.path.basename(path) for path in paths}
    numbers = {
        source
        for source, session, changed in index.db.execute(
            "SELECT source, session, changed FROM touched WHERE changed != ''"
        )
        if session in rows
        and any(
            os.path.basename(path) in names and _end_of(path, paths) for path in changed.split("\n")
        )
    }
    query = f"SELECT session, facts FROM sources WHERE source IN ({','.join(map(str, numbers))})"
    found = [(number, schema.session_from(facts)) for number, facts in index.db.execute(query)]
    room = _MOST_BYTES
    for number, part in sorted(found, key=lambda each: each[1].started, reverse=True):
        if part.started <= latest and room > 0:
            room -= part.size
            yield number, part.source()


def _end_of(path: str, paths: Collection[str]) -> str:
    """The longest of some paths with which this one ends."""
    names = folders.as_recorded(path).split("/")
    ends = ("/".join(names[start:]) for start in range(len(names)))
    return next((end for end in ends if end in paths), "")


def _add_edits(
    trace: _Trace, source: Source, by_path: dict[str, dict[str, list[Line]]], focus: Line | None
) -> None:
    edits: dict[object, Event] = {}
    awaited: list[bytes] = []  # The latest calls, whose results say whether they failed.
    cues = [os.path.basename(path).encode() if path.isascii() else b"" for path in by_path]

    def is_wanted(raw: bytes) -> bool:
        return any(cue in raw for cue in cues) or any(ref in raw for ref in awaited)

    reading = Reading(source)
    narrows = reading.seekable and len(cues) < 30
    for nth, event in enumerate(reading.events(wanted=is_wanted if narrows else None)):
        if event.kind == model.CALL and event.files and tools.writes(event):
            edits[event.ref or nth] = event
            awaited[:] = [*awaited[-3:], event.ref.encode()]
        elif event.failed:
            edits.pop(event.ref, None)
    folder = reading.session().cwd or ""
    for event in edits.values():
        if any(_end_of(os.path.join(folder, file), by_path) for file in event.files):
            for file, diff in tools.change_by_file(event, None):
                if path := _end_of(os.path.normpath(os.path.join(folder, file)), by_path):
                    _add_diff(trace, event, path, diff, by_path[path], focus)


def _add_diff(
    trace: _Trace,
    event: Event,
    path: str,
    diff: str,
    wanted: dict[str, list[Line]],
    focus: Line | None,
) -> None:
    is_removal = next(iter(wanted.values()))[0].is_removed
    rows = [row[1:] for row in diff.split("\n") if row[:1] == ("-" if is_removal else "+")]
    found: dict[Line, str] = {}
    for nth, row in enumerate(rows):
        text = bare(row)
        if text not in wanted and nth in (0, len(rows) - 1) and len(text) >= _SHORTEST_PIECE:
            # An edit can start or end within a line.
            text = next((own for own in wanted if text in own and len(own) < 3 * len(text)), "")
        found |= {line: row for line in wanted.get(text, ()) if event.time <= line.before + _SLACK}
    for line in found:
        trace.lines.setdefault(line, event.time)
    if found and tools.change(event, None)[0] == tools.DIFF:
        trace.edited.update(found)
    weight = inf if focus in found else sum(len(line.text) for line in found if line.tells)
    if weight > trace.weight:
        whole = found[max(found, key=lambda line: (line is focus, line.tells, len(line.text)))]
        row = one_line(whole, 100)
        trace.weight = weight
        trace.call = Message("tool", event.time, one_line(f"{event.label} {path}: {row}"))
        trace.call.found = row.removesuffix("…")
        is_secret = whole not in mask(diff)  # Only the lines around it may show that.
        trace.call.surroundings = f"{event.label} {path}: {MASK if is_secret else whole}"


def _active_at(index: Index, commit: Commit, rows: Collection[int]) -> Iterator[tuple[int, Source]]:
    """A rebase keeps the time at which a commit was first made, as its author's."""
    query = "SELECT session, facts FROM sessions WHERE updated >= ?"
    for number, facts in index.db.execute(
        query, (min(commit.authored, commit.committed) - _SLACK,)
    ).fetchall():
        session = schema.session_from(facts)
        moments = commit.authored, commit.committed
        if number in rows and any(
            session.started - _SLACK <= m <= session.updated + _SLACK for m in moments
        ):
            parts = index.db.execute("SELECT facts FROM sources WHERE session = ?", (number,))
            yield from (
                (number, schema.session_from(part).source()) for (part,) in parts.fetchall()
            )


def _add_commit(trace: _Trace, source: Source, commit: Commit) -> None:
    calls: dict[str, Event] = {}

    def is_wanted(raw: bytes) -> bool:
        return b"git " in raw or any(ref.encode() in raw for ref in calls)

    reading = Reading(source, full=True)
    for event in reading.events(wanted=is_wanted if reading.seekable else None):
        if event.kind == model.CALL and commits.may_commit(tools.command(event)):
            calls[event.ref] = event
        elif event.kind == model.RESULT and (call := calls.pop(event.ref, None)):
            for digest, subject in commits.made_by(tools.command(call), event.text, event.failed):
                is_then = call.time - _SLACK <= commit.authored <= event.time + _SLACK
                is_here = folders.within(reading.session().cwd or "", commit.top)
                is_no_chance = trace.lines or is_here or len(subject) >= _SHORTEST_SUBJECT
                if digest and commit.hash.startswith(digest):
                    trace.made = "made the commit"
                elif subject == commit.subject and is_then and is_no_chance and not trace.made:
                    trace.made = f"made the commit, as {digest}" if digest else "made the commit"
                else:
                    continue
                if not trace.weight:
                    trace.call = Message("tool", call.time, one_line(call.text, 200))
                    trace.call.found, trace.call.surroundings = subject, call.text

"""Looking through the transcripts themselves, for what the index does not hold."""

import os
from contextlib import closing

from sessionlog import model
from sessionlog.agents import AGENTS
from sessionlog.agents.reading import Reading, whole_text
from sessionlog.index import schema
from sessionlog.index.index import Message
from sessionlog.model import Failure, Session, Source
from sessionlog.search import filters, patterns, ripgrep
from sessionlog.search.results import MATCHES_SHOWN, Results, snippet
from sessionlog.search.terms import SHORTEST_HASH
from sessionlog.system import errors, lines, workers
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Generator, Iterator, Sequence

    from sessionlog.index.index import Index
    from sessionlog.search.filters import Filters, Row
    from sessionlog.search.postings import Scope
    from sessionlog.search.terms import Marker, Term

    Cancelled = Callable[[], bool] | None
    Finds = tuple[int, list[Message]]

_ALWAYS_COUNTED = 100  # Sessions.
_LONGEST_FOUND = 100
_ROLES = {
    model.PROMPT: "user",
    model.REPLY: "assistant",
    model.THINKING: "thinking",
    model.CALL: "tool",
    model.RESULT: "tool",
    model.NOTIFICATION: "subagent",
}


def scan(
    index: Index,
    query: str,
    regex: bool,
    chosen: Filters,
    cancelled: Cancelled = None,
    among: Collection[int] | None = None,
    enough: int = 0,
) -> Results:
    """Sessions in which anything said, written or printed matches, newest first."""
    pattern = patterns.Regex(query) if regex else patterns.Literal(query)
    rows = filters.rows(index, chosen, among)
    finds = _finds(index, rows, pattern, pattern.cues, chosen.speakers, cancelled)
    found: dict[int, Finds] = {}
    wanted = max(enough, _ALWAYS_COUNTED) + 1 if enough else float("inf")
    with closing(finds):
        for row, in_session in finds:
            found[row[0]] = in_session
            if row[2] == filters.LISTED:
                wanted -= 1
            if not wanted:
                break
    results = Results.of([row for row in rows if row[0] in found])
    results.marker = pattern
    results.hits = lambda number: iter(found[number][1] if number in found else ())
    results.stopped_early = not wanted
    matches = sum(found[number][0] for number in results.numbers)
    results.count = lambda: (matches, not results.stopped_early)
    return results


def finds_of(
    scope: Scope, rows: Sequence[Row], term: Term, cancelled: Cancelled
) -> dict[int, Finds]:
    """One word, in all that these sessions hold."""
    cue = patterns.cue_of(term.typed[:SHORTEST_HASH] if term.is_hash else term.typed)
    cues = [cue] if cue else []
    found = _finds(scope.index, rows, scope.marker(term), cues, (), cancelled)
    return {row[0]: finds for row, finds in found}


def _finds(
    index: Index,
    rows: Sequence[Row],
    marker: Marker,
    cues: Sequence[str],
    speakers: Collection[str],
    cancelled: Cancelled,
) -> Generator[tuple[Row, Finds]]:
    spellings = [spelling for cue in cues for spelling in patterns.spellings(cue)]
    candidates = _candidates(index, rows, spellings, cancelled)
    raw = [spelling.encode() for spelling in spellings]
    jobs = [(s.size, (s, marker, raw, speakers)) for _, sources in candidates for s in sources]
    # A search that the next keystroke may cancel is not worth starting processes for.
    outcomes = workers.each(_scan_source, jobs, parallel=cancelled is None)
    try:
        for row, sources in candidates:
            count = 0
            messages: list[Message] = []
            for source in sources:
                if cancelled and cancelled():
                    return
                matches, hits, problem = next(outcomes)
                count, messages = count + matches, messages + hits
                if problem:
                    index.library.problems.unreadable(source.agent, source.path, problem)
            if count:
                yield row, (count, messages)
    finally:
        outcomes.close()


def _candidates(
    index: Index, rows: Sequence[Row], spellings: Sequence[str], cancelled: Cancelled
) -> list[tuple[Row, list[Source]]]:
    """Each session's sources, less those in which ripgrep finds no cue."""
    db, wanted = index.db, {row[0] for row in rows}
    agents = dict(db.execute("SELECT session, agent FROM sessions"))
    query = "SELECT session, source, key FROM sources INDEXED BY sources_by_session"
    paths = [
        (number, source, Source.path_in(os.fsdecode(key)))
        for number, source, key in db.execute(query)
        if number in wanted
    ]
    logs = {path for number, _, path in paths if AGENTS[agents[number]].layout.is_log(path)}
    hit = ripgrep.files_with(spellings, logs, cancelled) if spellings and logs else None
    owners = _owners_of_outputs(index, hit - logs) if hit else set()
    by_session: dict[int, list[Source]] = {}
    for number, source, path in paths:
        if hit is None or path in hit or path not in logs or number in owners:
            (facts,) = db.execute(
                "SELECT facts FROM sources WHERE source = ?", (source,)
            ).fetchone()
            by_session.setdefault(number, []).append(schema.session_from(facts).source())
    return [(row, by_session[row[0]]) for row in rows if row[0] in by_session]


def _owners_of_outputs(index: Index, paths: Collection[str]) -> set[int]:
    return {
        index.number_of(Session(agent.name, agent.outputs.owner(path)))
        for agent in index.library.stores.agents()
        if agent.outputs
        for path in paths
    }


def _scan_source(
    source: Source, marker: Marker, cues: Sequence[bytes], speakers: Collection[str]
) -> tuple[int, list[Message], str]:
    """The number of matches, the first few, and what went wrong."""
    count = 0
    hits: list[Message] = []
    try:
        for message in _messages(source, cues):
            if (not speakers or message.role in speakers) and (spans := marker.spans(message.text)):
                count += len(spans)
                if len(hits) < MATCHES_SHOWN:
                    start, end = spans[0]
                    hits.append(snippet(message, start))
                    hits[-1].found = one_line(message.text[start:end])[:_LONGEST_FOUND]
    except FileNotFoundError:
        pass
    except Failure:
        raise
    except Exception as error:  # noqa: BLE001
        return count, hits, errors.describe(error)
    return count, hits, ""


def _messages(source: Source, cues: Sequence[bytes]) -> Iterator[Message]:
    def has_cue(raw: bytes) -> bool:
        lowered = raw.lower()
        return any(cue in lowered for cue in cues)

    reading = Reading(source, full=True)
    layout, outputs = reading.agent.layout, reading.agent.outputs
    narrow = bool(cues) and layout.is_log(lines.plain_name(source.path))
    if narrow and outputs:
        narrow = not any(has_cue(lines.read_bytes(path)) for path in outputs.files(source))
    for event in reading.events(wanted=has_cue if narrow else None):
        # History that another file holds is found there.
        role = "error" if event.kind == model.SYSTEM and event.failed else _ROLES.get(event.kind)
        if role and event.path == source.path:
            delegated = role == "assistant" and (reading.is_subagent or event.thread)
            yield Message("subagent" if delegated else role, event.time, whole_text(source, event))

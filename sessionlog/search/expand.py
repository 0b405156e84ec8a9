"""Widening a query with related terms from a model, when the user asks for it."""

import contextlib
import os
import signal
import subprocess
from hashlib import sha256
from itertools import chain

from sessionlog.agents.claude import one_shot
from sessionlog.model import Failure
from sessionlog.search import ranking, terms
from sessionlog.search.postings import Postings, Scope
from sessionlog.system import atomic, errors, folders, lines
from sessionlog.text.cleaning import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sessionlog.index.index import Index
    from sessionlog.search.filters import Filters
    from sessionlog.search.results import Results

_QUESTION = (
    "Someone is searching their past programming conversations. Give up to eight other words or "
    "short phrases that such a conversation would use. Answer with only those, separated by "
    "commas.\n\nTheir search: {}\n"
)
_SECONDS = 30
_MOST_TERMS, _LONGEST_TERM = 12, 40
_FUSION_DAMPING = 60  # The usual constant of reciprocal rank fusion.


def related(query: str) -> list[str]:
    custom = os.environ.get("CCS_EXPAND_CMD")
    name = sha256(os.fsencode(f"{custom}\0{query.lower()}")).hexdigest()
    path = folders.cache("expansions", name)
    if cached := lines.read_bytes(path):
        return cached.decode().split(",")
    answer = _ask(custom, _QUESTION.format(query)).replace("\n", ",").split(",")
    found = [one_line(term).strip("\"'`*-. ") for term in answer]
    found = [term for term in found if 0 < len(term) <= _LONGEST_TERM][:_MOST_TERMS]
    if not found:
        raise Failure("the model gave no terms")
    with contextlib.suppress(OSError):
        atomic.write_with_folders(path, [",".join(found).encode()])
    return found


def _ask(custom: str | None, prompt: str) -> str:
    from tempfile import TemporaryDirectory

    pipe = subprocess.PIPE
    try:
        # In an empty folder there is no project for the agent to describe to the model.
        with (
            TemporaryDirectory() as empty,
            subprocess.Popen(
                custom or one_shot.COMMAND,
                shell=bool(custom),
                cwd=None if custom else empty,
                env=os.environ | one_shot.VARIABLES,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            ) as process,
        ):
            try:
                output, complaint = process.communicate(os.fsencode(prompt), _SECONDS)
            except subprocess.TimeoutExpired, KeyboardInterrupt:
                os.killpg(process.pid, signal.SIGKILL)
                raise
    except subprocess.TimeoutExpired:
        raise Failure(f"no answer came in {_SECONDS} seconds") from None
    except OSError as error:
        raise Failure(errors.describe(error)) from None
    if process.returncode:
        said = one_line((complaint or output).decode(errors="replace"), 200)
        raise Failure(f"{custom or 'claude'} exited with {process.returncode} {said}".strip())
    return output.decode(errors="replace")


def widened(index: Index, plain: Results, extra: Sequence[str], chosen: Filters) -> Results:
    """The plain ranking fused with one by any of the related terms."""
    scope = Scope.of(index, chosen)
    postings: list[Postings] = []
    sessions: set[int] = set()
    for phrase in extra:
        if own := [scope.postings(term) for term in terms.parse(phrase)]:
            postings += own
            sessions |= ranking.with_all(own)
    if not sessions:
        return plain
    wide = ranking.rank(scope, postings, sessions)
    scores: dict[int, float] = {}
    for place, number in enumerate(plain.numbers):
        weight = 1 if plain.is_approximate(number) else 2  # The user's own words count double.
        scores[number] = weight / (_FUSION_DAMPING + place)
    for place, number in enumerate(wide.numbers):
        scores[number] = scores.get(number, 0) + 1 / (_FUSION_DAMPING + place)
    related_hits, related_count = wide.hits, wide.count
    own_terms = plain.marker.terms if isinstance(plain.marker, terms.Words) else ()
    wide.numbers = sorted(scores, key=scores.__getitem__, reverse=True)
    wide.hits = lambda number: chain(plain.hits(number), related_hits(number))
    wide.marker = terms.Words([*own_terms, *(each.term for each in postings)])
    wide.count = lambda: (plain.count()[0] + related_count()[0], False)
    wide.headless = max(wide.headless, plain.headless)
    wide.hidden = max(wide.hidden, plain.hidden)
    wide.corrections = plain.corrections
    wide.missing = lambda number: [] if number in sessions else plain.missing(number)
    return wide

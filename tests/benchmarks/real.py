"""Search on real sessions, beside fast-resume: how often it is right, and how quick."""

import json
import os
import tarfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from unittest import mock

from sessionlog import search
from sessionlog.index import refresher
from sessionlog.index.index import Index
from sessionlog.search.query import Query
from sessionlog.sessions.library import Library
from tests.benchmarks.timing import heading, medians, row, timed
from tests.support.home import SHARED

SESSIONS = SHARED / "real-sessions"
TYPOS = ("chekpoint rewind", "gorelaeser", "telemtery default", "atribution lines", "wingmna lock")
_EACH = 8  # Queries of a kind that are timed.


def unpack(home):
    with tarfile.open(SESSIONS / "home.tar.xz") as packed:
        packed.extractall(home.path, filter="data")


def labelled():
    return [json.loads(line) for line in (SESSIONS / "queries.jsonl").read_text().splitlines()]


def further():
    """Model-labelled, about other sessions: an id, a few words, and a sentence in other words."""
    for line in Path(__file__).with_name("queries.tsv").read_text().splitlines():
        id, *queries = line.split("\t")
        yield from ({"kind": "further", "query": query, "sessions": [id]} for query in queries)


def ours(home):
    """In this process, which spares each query a start."""
    with mock.patch.dict(os.environ, home.env, clear=True):
        index = Index(Library())
        refresher.answer(index, lambda: list(search.prepare(index)))

    def top_five(text):
        with mock.patch.dict(os.environ, home.env, clear=True):
            return [index.session(n).id for n in search.run(index, Query(text)).numbers[:5]]

    return top_five


def theirs(home, fr):
    def top_five(text):
        found = json.loads(home.ok(fr, "--json", "--limit", "5", "--", text))
        return [session["id"] for session in found["sessions"]]

    return top_five


def places(top_five, queries):
    """By kind, where each query's session came. None is beyond the fifth."""
    found = defaultdict(list)
    for query in queries:
        hits = (n for n, id in enumerate(top_five(query["query"])) if id in query["sessions"])
        found[query["kind"]].append(next(hits, None))
    return found


def counts(found):
    found = list(found)
    return found.count(0), len(found) - found.count(None)


def measure(home, fr, with_meaning):
    """`with_meaning` is a second home, in which that is on."""
    queries, own = labelled(), list(further())
    kinds = list(dict.fromkeys(query["kind"] for query in queries))
    heading("First / in the top five", *kinds, f"All {len(queries)}", f"{len(own)} further")
    for name, top_five in (
        ("fast-resume", theirs(home, fr)),
        ("sessionlog", ours(home)),
        ("sessionlog, with meaning", ours(with_meaning)),
    ):
        found = places(top_five, [*queries, *own])
        every = [place for kind in kinds for place in found[kind]]
        columns = [*(found[kind] for kind in kinds), every, found["further"]]
        print("|", name, *("| {} / {}".format(*counts(each)) for each in columns), "|", flush=True)
    heading("Real sessions", "sessionlog", "Yardstick", "Ratio", "Must reach")
    of_kind = {kind: [q["query"] for q in queries if q["kind"] == kind][:_EACH] for kind in kinds}
    for name, texts, where, must in (
        ("words", of_kind["keywords"], home, 2.5),
        ("a typo", TYPOS, home, 2.5),
        ("a sentence", of_kind["sentence"], home, 2.5),
        ("a sentence, with meaning", of_kind["sentence"], with_meaning, None),
    ):
        times = [
            medians(
                7, partial(timed, where, "ccs", "--print", t), partial(timed, home, fr, "--list", t)
            )
            for t in texts
        ]
        row(f"`ccs --print`, {name}", *map(median, zip(*times, strict=True)), "`fr --list`", must)

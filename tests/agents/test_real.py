"""Hundreds of sessions that people published, and small cases in their shapes, from `../shared`."""

import json
import shutil
from collections import Counter

import pytest

from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from sessionlog.transcript import as_json, conversation
from sessionlog.transcript.transcript import Transcript
from tests.agents import tally
from tests.agents.test_captured import copy
from tests.benchmarks import real
from tests.support.home import SHARED

_KINDS = {"prompt": "typed", "reply": "reply", "call": "call"}


def counted(things):
    tidy = ((kind, text and " ".join(text.split())) for kind, text in things)
    return Counter(thing for thing in tidy if thing[1] != "")


def exported(library, session):
    whole = conversation.of_whole(Transcript(library, session), masked=False)
    for event in json.loads("".join(as_json.render(whole)))["events"]:
        if event["kind"] == "call":
            yield "call", None if session.agent == "codex" else event["label"]
        elif event["kind"] in _KINDS:
            yield _KINDS[event["kind"]], event["text"]


@pytest.mark.slow
def test_each_prompt_reply_and_call_of_every_real_session_is_exported_once(home):
    real.unpack(home)
    library = Library()
    sessions = {session.path: session for session in lookup.everything(library)}
    paths = list(home.path.glob(".*/**/*.jsonl"))
    differences = {}
    for path in paths:
        agent = path.relative_to(home.path).parts[0].removeprefix(".")
        held = counted(getattr(tally, agent)(tally.records_of(path)))
        session = sessions.get(str(path))
        shown = counted(exported(library, session) if session else ())
        if held != shown:
            differences[path.name] = {"lost": held - shown, "added": shown - held}
    assert len(paths) > 480
    assert differences == {}
    assert "passed over" not in (said := home.run("sessionlog", "doctor").stdout)
    assert "not understood" not in said


@pytest.mark.parametrize(
    ("case", "field", "values"),
    [
        ("goal-sessions", "title", ["get the kiln tests green"] * 3),
        ("midturn-prompts", "prompts", [2, 2]),
        ("replayed-records", "prompts", [3, 13]),
        ("replayed-records", "output", [30, 130]),
        ("titles", "title", ["/audit", "Tune the kiln", "Tune the kiln", "tune the kiln"]),
        ("copied-usage", "output", [7, 1007]),
        ("gemini-set-messages", "prompts", [2]),
        ("gemini-set-messages", "output", [55]),
        ("copilot-shutdown-usage", "input", [4000]),
        ("false-abandoned", "prompts", [1, 2]),
    ],
)
def test_the_shared_cases_hold_in_the_list_and_in_the_export(home, case, field, values):
    copy(home, SHARED / "cases" / case)
    listed = home.ccs("--all")
    shutil.rmtree(home.cache)
    assert sorted((session | (session["tokens"] or {}))[field] for session in listed) == values
    for session in listed:
        export = json.loads(home.ok("sessionlog", "export", session["id"], "--format", "json"))
        assert export["session"] == session
        assert not any(event["abandoned"] for event in export["events"])
        assert all(event["result"] for event in export["events"] if event["kind"] == "call")


@pytest.mark.slow
def test_the_labelled_queries_find_their_sessions(home):
    real.unpack(home)
    places = real.places(real.ours(home), real.labelled())
    first, top_five = real.counts(place for each in places.values() for place in each)
    assert first >= 105 and top_five >= 150

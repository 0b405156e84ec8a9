"""Stores that the real agents wrote, and published transcripts. They lie in `../shared`."""

import json
import shutil

import pytest

from sessionlog.agents.reading import Reading
from sessionlog.sessions import lookup
from sessionlog.sessions.library import Library
from tests.support.home import SHARED

STORES = sorted(path.parent for path in SHARED.glob("*stores/**/expected.json"))
PUBLIC = {
    "claude": ".claude",
    "codex": ".codex",
    "pi": ".pi/agent",
    "opencode": ".local/share/opencode",
    "cursor-agent": ".cursor/projects/somewhere/agent-transcripts",
}


def copy(home, source, target=""):
    shutil.copytree(source, home.path / target, dirs_exist_ok=True, copy_function=shutil.copyfile)
    home.ok("chmod", "-R", "u+w", home.path)


@pytest.mark.parametrize("store", STORES, ids=lambda path: path.name)
def test_every_answer_holds_and_every_message_is_rendered(home, store):
    copy(home, store)
    for projects in home.path.glob(".local/share/crush/projects.json"):  # It names the databases.
        text = projects.read_text()
        projects.write_text(text.replace('"data_dir": "/home/dev', f'"data_dir": "{home.path}'))
    listed = {session["id"]: session for session in home.ccs("--all", "-n", "0")}
    for case in json.loads((store / "expected.json").read_text())["sessions"]:
        got, answer = listed.get(case["id"]), case["answer"]
        assert (got and answer and {field: got[field] for field in answer}) == answer
        assert bool(got) == bool(answer)
        if got:
            events = json.loads(home.ok("sessionlog", "export", case["id"], "--format", "json"))
            prompts = [event for event in events["events"] if event["kind"] == "prompt"]
            assert len(prompts) >= case["human_prompts"]
            left = [event["text"] for event in prompts if event["abandoned"]]
            assert set(left) <= {
                *case.get("abandoned_prompts", ()),
                *case.get("discarded_prompts", ()),
            }
            assert events["session"]["tokens"] == got["tokens"]
        for word in case.get("search", ()):
            assert case["id"] in home.found("--all", word)
    assert (
        home.found("--all", "--grep", "boilerplate") == home.found("--all", '"boilerplate"') == []
    )


@pytest.mark.parametrize("name", PUBLIC)
@pytest.mark.slow
def test_published_transcripts_have_sensible_titles_and_lose_no_call(home, name):
    copy(home, SHARED / "public-transcripts" / name, PUBLIC[name])
    listed = home.ccs("--all", "-n", "0")
    assert listed
    for session in listed:
        assert not session["title"].startswith(("<", "# AGENTS", "Caveat", "(untitled"))
        events = Reading(
            lookup.by_prefix(Library(), [session["id"]])[0].source(), full=True
        ).events()
        kinds = [event.kind for event in events if not event.thread]
        page = home.ok("sessionlog", "export", session["id"]).partition('class="subagent"')[0]
        assert page.count('data-kinds="prompt"') == kinds.count("prompt") >= session["prompts"]
        assert page.count('data-kinds="reply"') == kinds.count("reply")
        assert page.count("data-tools=") - page.count('data-tools="result"') == kinds.count("call")

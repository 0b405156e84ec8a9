"""What sets single agents apart: ids, shared folders, databases and streamed records."""

import json

import pytest

from tests.support.chats import Pi, encode
from tests.support.home import logged
from tests.support.more_chats import Cline, Crush, Goose, Grok, Hermes, Kimi, Omp, Vibe


@pytest.mark.parametrize("builder", [Goose, Hermes, Cline, Kimi])
def test_the_short_id_of_a_list_chooses_its_session(home, builder):
    chats = [builder(home).turn(f"number {n}") for n in range(3)]
    for chat, n in zip(chats, range(3), strict=True):
        (short,) = (
            w
            for w in home.ok("ccs", "--print", f'"number {n}"').split()
            if len(w) > 7 and w in chat.id
        )
        assert not short.startswith("session_")
        assert chat.id in home.ok("resume", short, "show", cwd=chat.folder)
        assert f"number {n}" in home.ok("sessionlog", "preview", short)


@pytest.mark.parametrize("decision", [["pin"], ["hide"], ["forget"], ["name", "Old name"]])
def test_an_id_that_goose_uses_again_inherits_nothing(home, decision):
    old = Goose(home).turn("first")
    home.hook(old)
    home.ok("sessionlog", decision[0], old.id, *decision[1:])
    assert [(s["title"], s["pinned"]) for s in home.ccs()] != [("first", False)]
    old.remove()
    new = Goose(home, id=old.id).turn("second")
    home.hook(new)
    assert [(s["id"], s["title"], s["pinned"]) for s in home.ccs()] == [(old.id, "second", False)]
    assert logged(new.folder) == [new.id]


@pytest.mark.parametrize("builder", [Goose, Hermes, Crush])
def test_a_database_is_never_packed(home, builder):
    chat = builder(home).turn("hello")
    done = home.run("sessionlog", "pack", chat.id, "-o", "out.pack")
    assert done.returncode == 1 and "never copied" in done.stderr
    assert not (home.path / "out.pack").exists()


def test_groks_chunks_are_joined_and_a_rewind_abandons_its_turns(home):
    chat = Grok(home).turn("first").prompt("second")
    chat.update("agent_message_chunk", content={"text": "a wal"})
    assert home.found("wal") == [chat.id]
    chat.reply("rus").update("rewind_marker", target_prompt_index=1).turn("third")
    assert home.found("--exact", "walrus") == [chat.id]
    events = json.loads(home.ok("sessionlog", "export", chat.id, "--format", "json"))["events"]
    assert [event["text"] for event in events if event["abandoned"]] == ["second", "a walrus"]


def test_claudes_hook_ignores_the_payload_of_grok(home):
    chat = Grok(home).turn("first")
    home.ok("sessionlog", "hook", "claude", input=json.dumps(chat.payload()))
    assert logged(chat.folder) == [] and not list(home.data.glob("archive/*/*"))


def test_a_turn_that_is_only_in_vibes_journal_is_read(home):
    chat = Vibe(home).turn("first")
    entry = {"type": "message", "id": "new", "role": "user", "content": [{"text": "walrus"}]}
    delta = {
        "type": "projection_delta",
        "payload": {"delta": [{"op": "append_entry", "entry": entry}]},
    }
    home.ccs()
    home.write(chat.path.parent / "journal/1.jsonl", encode(delta) + "\n")
    assert [session["prompts"] for session in home.ccs("walrus")] == [2]


def test_pi_and_omp_each_take_their_own_from_a_shared_folder(home):
    shared = home.folder("shared")
    home.folder(".omp")
    pi, omp = Pi(home, root=shared).turn("one"), Omp(home, root=shared).turn("two")
    found = home.ccs(env={"PI_CODING_AGENT_DIR": str(shared)})
    assert [(s["agent"], s["id"]) for s in found] == [("omp", omp.id), ("pi", pi.id)]


def test_crushs_sessions_move_with_their_project_and_have_their_cost(home):
    chat = Crush(home, home.folder("shop")).turn("one").set(cost=0.5)
    assert json.loads(home.ok("sessionlog", "usage", "--json"))[0]["cost_usd"] == 0.5
    moved = chat.folder.rename(home.path / "renamed")
    assert home.listed(moved) == [chat.id]

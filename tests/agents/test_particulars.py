"""What sets single agents apart: ids, shared folders, databases and streamed records."""

import json
import shutil

import pytest

from tests.support.chats import Cursor, Pi, encode
from tests.support.home import logged
from tests.support.more_chats import Cline, Crush, Droid, Goose, Grok, Hermes, Kimi, Omp, Vibe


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


def test_cursors_hook_ignores_a_payload_that_grok_marks_as_its_own(home):
    chat = Cursor(home).turn("first")
    home.hook(chat, hookEventName="stop")
    assert logged(chat.folder) == []
    home.hook(chat)
    assert logged(chat.folder) == [chat.id]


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


def exported(home, chat):
    return json.loads(home.ok("sessionlog", "export", chat.id, "--format", "json"))["events"]


def test_what_hermes_keeps_in_a_compaction_shows_once(home):
    chat = Hermes(home, at=1.7e9).turn("first").turn("go on")
    chat.sql("UPDATE messages SET active = 0, compacted = 1")
    for role, text in (
        ("user", "first"),
        ("user", "[CONTEXT COMPACTION] So far"),
        ("user", "go on"),
    ):
        chat.insert("messages", session_id=chat.id, role=role, content=text, timestamp=1.7e9 + 50)
    chat.at += 100
    chat.turn("go on")
    prompts = [event["text"] for event in exported(home, chat) if event["kind"] == "prompt"]
    assert prompts == ["first", "go on", "go on"]


def test_an_older_database_of_hermes_and_its_odd_values_hide_nothing(home):
    chat = Hermes(home).turn("first").prompt(b"walrus")
    chat.sql("UPDATE messages SET timestamp = 'noon' WHERE id = 1")
    for column in (
        "model",
        "api_call_count",
        "input_tokens DEFAULT 7",
        "output_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
        "actual_cost_usd",
    ):
        chat.sql(f"ALTER TABLE sessions ADD {column}")
    chat.sql("ALTER TABLE sessions DROP git_branch").sql("DROP TABLE session_model_usage")
    assert [(s["prompts"], s["tokens"]["input"]) for s in home.ccs("walrus")] == [(2, 7)]


def test_kimis_undo_abandons_its_turns(home):
    chat = Kimi(home).turn("first").turn("second", "Gone.").wire("context.undo", count=1)
    left = [event["text"] for event in exported(home, chat.turn("third")) if event["abandoned"]]
    assert left == ["second", "Gone."]


def test_omps_edits_name_their_files_and_its_own_addresses_are_none(home):
    chat = Omp(home).prompt("go").call("edit", {"input": "@@:open a.txt\n@@:find\nx\n@@:rep\ny\n"})
    chat.call("write", {"path": "local://notes.md", "content": "x"})
    assert home.found("file:a.txt") == [chat.id] and home.found("file:notes.md") == []


@pytest.mark.parametrize("builder", [Grok, Kimi, Droid])
def test_a_pack_restores_a_session_whole_in_its_own_folder(home, builder):
    chat = builder(home).turn("hello").rename("Named")
    before = home.ccs()
    home.ok("sessionlog", "pack", chat.id, "-o", "out.pack")
    shutil.rmtree(chat.root / "sessions")
    home.ok("sessionlog", "unpack", "out.pack")
    assert home.ccs() == before and home.listed(chat.folder) == [chat.id]

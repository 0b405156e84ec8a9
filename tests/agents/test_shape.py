"""Which sessions there are, what they changed, and each model call once."""

import hashlib
import json
import os
import time

import pytest

from tests.support.builders import EVERY_AGENT
from tests.support.chats import Claude, Codex, Copilot, Gemini, Opencode, Pi, Qwen
from tests.support.home import logged

HUNK = "@@ -40,2 +40,1 @@\n-cone six\n-cone six\n+cone ten"
EDIT = {"file_path": "/kiln.py", "old_string": "six", "new_string": "ten"}


def spent(home):
    return {s["id"]: (s["tokens"]["output"], s["forked_from"]) for s in home.ccs()}


@pytest.mark.parametrize("builder", EVERY_AGENT)
def test_a_session_in_which_the_agent_worked_is_a_row_whatever_started_it(home, builder):
    chat = builder(home).reply("The thermostat works.")
    home.hook(chat)
    assert [(s["title"], s["prompts"]) for s in home.ccs()] == [("The thermostat works.", 0)]
    assert logged(chat.folder) == [chat.id]


def test_a_goal_is_a_prompt(home):
    command = "<command-name>/goal</command-name><command-args>{}</command-args>"
    Claude(home).turn(command.format("tune the kiln")).prompt(command.format("clear"))
    codex = Codex(home)
    for _ in range(2):
        codex.record("event_msg", type="thread_goal_updated", goal={"objective": "tune the kiln"})
    invoked = {"phase": "invocation", "rawCommand": "/goal tune the kiln"}
    Qwen(home).entry("system", subtype="slash_command", systemPayload=invoked)
    assert [(s["title"], s["prompts"]) for s in home.ccs()] == [("tune the kiln", 1)] * 3


def test_a_codex_rollout_without_events_is_read_from_its_response_items(home):
    chat = Codex(home)
    for role, text in (("user", "<injected>"), ("user", "tune the kiln"), ("assistant", "Tuned.")):
        chat.record("response_item", type="message", role=role, content=[{"text": text}])
    chat.record("response_item", type="message", role="user", content="unanswered")
    assert [(s["title"], s["prompts"]) for s in home.ccs("tuned")] == [("tune the kiln", 2)]


def test_an_archived_qwen_chat_keeps_its_row_and_its_line(home):
    chat = Qwen(home).turn("shelve me")
    home.hook(chat)
    chat.path.rename(home.folder(chat.path.parent / "archive") / chat.path.name)
    home.hook(later := Qwen(home).turn("another"))
    assert logged(chat.folder) == home.listed(chat.folder) == [chat.id, later.id]
    assert home.found("shelve") == [chat.id]
    home.fake_agent("qwen")
    assert "RAN qwen" in home.ok("sessionlog", "resume", chat.id)
    assert [path.parent.name for path in chat.root.rglob(chat.path.name)] == ["chats"]


def test_doctor_counts_files_and_records_that_are_not_understood(home):
    Codex(home).path.write_text('{"id": "a", "instructions": null}\n{"type": "message"}\n')
    home.write(".codex/sessions/rollout-2025-04-17-a.json", "{}")
    Codex(home)  # Opened and quit unused.
    Claude(home).turn("known").add({"type": "hologram"}).add({"type": "hologram"})
    said = home.run("sessionlog", "doctor").stdout
    assert "codex store ~/.codex: 2 files not understood" in said
    assert "passed over 2 records of an unknown kind or shape: hologram (2)." in said


@pytest.mark.parametrize("builder", [Claude, Qwen, Gemini])
def test_records_that_are_appended_again_count_once(home, builder):
    chat = builder(home)
    for nth in range(70):
        chat.turn(f"prompt {nth}")
    home.ccs()
    chat.raw(chat.path.read_bytes()).turn("new")
    assert [(s["prompts"], s["tokens"]["output"]) for s in home.ccs()] == [(71, 71 * 20)]
    assert len(home.events(chat, "reply")) == 71


def test_only_a_rewind_abandons_a_turn(home):
    chat = Claude(home).turn("plan it")
    chat.leaf = None
    chat.turn("Implement the following plan:\n\n# Fire")
    early = chat.leaf
    for prompt in ("between", "after"):
        chat.leaf = early
        chat.entry("system", subtype="stop_hook_summary")
        stray, chat.leaf = chat.leaf, None
        chat.entry("system", subtype="compact_boundary", logicalParentUuid=stray).turn(prompt)
    fork_point = chat.leaf
    chat.turn("rewound").leaf = fork_point
    chat.turn("instead")
    assert [e["text"] for e in home.events(chat, "prompt") if e["abandoned"]] == ["rewound"]


def test_a_result_that_precedes_its_call_is_joined_to_it(home):
    chat = Claude(home).prompt("build").shell("make", "built")
    prompt, call, result = chat.path.read_bytes().splitlines(keepends=True)
    chat.path.write_bytes(prompt + result + call)
    assert [call["result"]["text"] for call in home.events(chat, "call")] == ["built"]
    assert home.events(chat, "result") == []


def test_geminis_snapshot_gives_new_messages_and_marks_a_compression(home):
    def snapshot(*texts):
        listed = [{"id": f"{len(texts)} {t}", "type": "user", "content": t} for t in texts]
        chat.add({"$set": {"messages": listed}})

    chat = Gemini(home)
    snapshot("only here")
    snapshot("<scratchpad>hm</scratchpad><state_snapshot>so far", "only here")
    chat.turn("later")
    assert [event["text"] for event in home.events(chat, "prompt")] == ["only here", "later"]
    assert [event["label"] for event in home.events(chat, "system")] == ["compaction"]


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_geminis_folder_comes_from_its_first_message_where_the_hash_confirms_it(home, is_confirmed):
    chat = Gemini(home)
    (chat.path.parents[1] / ".project_root").unlink()
    digest = hashlib.sha256(chat.cwd.encode()).hexdigest() if is_confirmed else "0"
    chat.path.write_text(json.dumps({"sessionId": chat.id, "projectHash": digest}) + "\n")
    chat.prompt(f"<session_context>\n- **Workspace Directories:**\n  - /other\n  - {chat.cwd}\n")
    chat.turn("where am I")
    assert home.ccs()[0]["cwd"] == (chat.cwd if is_confirmed else None)
    assert home.listed(chat.folder) == ([chat.id] if is_confirmed else [])


def test_an_unmarked_copy_counts_only_its_own_calls_while_the_original_is_there(home):
    first = Claude(home).turn("plan").turn("more")
    second = first.copy().turn("go on")
    third = second.copy().turn("and on")
    assert spent(home) == {
        first.id: (40, None),
        second.id: (20, first.id),
        third.id: (20, second.id),
    }
    first.turn("back in the first")
    assert spent(home)[first.id] == (60, None)
    first.path.unlink()
    assert spent(home) == {second.id: (60, None), third.id: (20, second.id)}


def test_a_side_question_counts_and_shows_only_what_is_its_own(home):
    chat = Claude(home).turn("plan").entry("system", subtype="compact_boundary")
    before = chat.path.stat().st_size
    side = chat.turn("more").subagent("aside")
    side.path.write_bytes(chat.path.read_bytes()[before:])
    side.turn(
        "<system-reminder>This is a side question from the user.</system-reminder>which cone?"
    )
    assert spent(home) == {chat.id: (80, None)}
    assert [event["text"] for event in home.events(chat, "prompt")] == [
        "plan",
        "more",
        "which cone?",
    ]


def test_a_marked_fork_names_the_session_that_it_came_from(home):
    Claude(home).prompt("go").block({"type": "text", "text": "a"}, requestSessionId="parent")
    Codex(home, meta={"forked_from_id": "parent"}).turn("go")
    Qwen(home).entry("user", {"text": "go"}, forkedFrom={"sessionId": "parent"})
    said = 'Forked from "a (b)" (parent) as "a (b) (fork)" (child).'
    Copilot(home).turn("go").event("session.info", infoType="fork", message=said)
    pi = Pi(home).turn("go")
    header = b'"parentSession":"/a/2026_parent.jsonl","cwd"'
    pi.path.write_bytes(pi.path.read_bytes().replace(b'"cwd"', header))
    Opencode(home).sql("ALTER TABLE session_v2 ADD fork_session_id").set(
        fork_session_id="parent"
    ).turn("go")
    assert [session["forked_from"] for session in home.ccs()] == ["parent"] * 6


def test_an_advisors_tokens_count_once(home):
    iterations = [
        {"type": "message", "output_tokens": 5},
        {"type": "advisor_message", "output_tokens": 100},
    ]
    message = {
        "id": "m",
        "content": "Advised.",
        "usage": {"output_tokens": 5, "iterations": iterations},
    }
    chat = (
        Claude(home)
        .prompt("go")
        .entry("assistant", message=message)
        .entry("assistant", message=message)
    )
    assert spent(home) == {chat.id: (105, None)}


def test_copilots_tokens_are_unknown_until_a_shutdown_gives_its_totals(home):
    chat = Copilot(home).prompt("go").event("assistant.message", content="Done.")
    assert home.ccs()[0]["tokens"] is None
    for total in (80, 100):
        chat.event("session.shutdown", modelMetrics={"m": {"usage": {"outputTokens": total}}})
    assert spent(home) == {chat.id: (100, None)}


RECORDED = {
    Claude: {"details": {"structuredPatch": [
        {"oldStart": 40, "oldLines": 2, "newStart": 40, "newLines": 1,
         "lines": HUNK.split("\n")[1:]}
    ]}},
    Gemini: {"display": {"fileDiff": f"--- a\n+++ b\n{HUNK}\n"}},
    Qwen: {"display": {"fileDiff": f"--- a\n+++ b\n{HUNK}\n"}},
    Opencode: {"files": [{"patch": f"--- a\n+++ b\n{HUNK}\n"}]},
}  # fmt: skip


@pytest.mark.parametrize("builder", RECORDED)
@pytest.mark.parametrize("arguments", [EDIT, {"file_path": "/kiln.py", "content": "all\n" * 9}])
def test_a_change_is_shown_as_it_was_recorded(home, builder, arguments):
    chat = builder(home).prompt("go").call("edit", arguments, "ok", **RECORDED[builder])
    assert f"```diff\n{HUNK}\n```" in home.ok("sessionlog", "export", chat.id, "--format", "md")
    assert "<ins>+1</ins> <del>-2</del>" in home.ok("sessionlog", "export", chat.id)


def test_a_change_that_was_not_recorded_has_no_line_numbers_and_a_failed_one_no_count(home):
    chat = Claude(home).prompt("go").call("Edit", EDIT, "no such text", failed=True)
    assert "```diff\n@@\n-six\n+ten\n```" in home.ok(
        "sessionlog", "export", chat.id, "--format", "md"
    )
    assert "<ins>" not in home.ok("sessionlog", "export", chat.id)


def test_a_recorded_change_is_masked_in_an_export(home):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
    chat = Gemini(home).prompt("go").call("edit", EDIT, "ok", display={"fileDiff": f"@@\n {key}"})
    assert key not in home.ok("sessionlog", "export", chat.id, "--format", "json")


PATCH = "*** Begin Patch\n*** Update File: kiln.py\n@@\n-six\n+ten\n*** End Patch"


@pytest.mark.parametrize(
    "arguments",
    [
        {"command": ["apply_patch", PATCH], "workdir": "src"},
        {"command": ["bash", "-lc", f"cd src && apply_patch <<'EOF'\n{PATCH}\nEOF"]},
    ],
)
def test_a_patch_that_goes_through_a_shell_counts_for_its_files(home, arguments):
    chat = Codex(home).prompt("go").call("shell", arguments)
    assert home.found("--file", f"{chat.cwd}/src/kiln.py") == [chat.id]


@pytest.mark.parametrize("builder", [Claude, Qwen])
def test_the_branch_is_the_last_and_the_filter_matches_any(home, builder):
    chat = builder(home)
    for branch in ("first", "second", "first", "last", "HEAD"):
        if builder is Claude:
            chat.branch = branch
            chat.prompt("go")
        else:
            chat.entry("user", {"text": "go"}, gitBranch=branch)
    assert [session["branch"] for session in home.ccs("--branch", "second")] == ["last"]


@pytest.mark.parametrize("ahead", [3600, 400 * 86_400])
@pytest.mark.parametrize("builder", [Claude, Pi, Opencode])
def test_a_session_dated_in_the_future_does_not_stay_first(home, builder, ahead):
    wrong = builder(home, at=time.time() + ahead).turn("from a wrong clock")
    os.utime(wrong.path, (wrong.at, wrong.at))
    home.ccs()
    newer = Codex(home, at=time.time()).turn("new")
    assert home.found() == [newer.id, wrong.id]

"""What is particular to one agent's store."""

import json
import os
import sqlite3
import uuid

from sessionlog.agents.claude import encoded
from sessionlog.system.lines import zstd
from tests.support.chats import Claude, Codex, Copilot, Cursor, Gemini, Opencode, Opencode1, Pi
from tests.support.home import lines, logged


def test_claude_titles_a_session_by_what_a_person_typed(home):
    chat = Claude(home).prompt("Caveat: injected", isMeta=True)
    chat.prompt("<command-name>/clear</command-name>").prompt("<bash-input>ls</bash-input>")
    chat.prompt("<command-message>go</command-message><command-name>/go</command-name>")
    chat.prompt([{"text": "<ide_opened_file>a.py</ide_opened_file>"}, {"text": "The real one"}])
    chat.entry("attachment", attachment={"type": "queued_command", "prompt": "typed mid-turn"})
    chat.add({"type": "ai-title", "aiTitle": "Another's", "sessionId": "another"})
    assert [(s["title"], s["prompts"]) for s in home.ccs()] == [("The real one", 3)]
    assert home.found("injected") == []


def test_claudes_rename_wins_from_the_middle_of_a_large_file(home):
    chat = Claude(home).turn("first").shell("a", "x" * 900_000).rename("Mine")
    chat.shell("b", "x" * 900_000).title("The model's").turn("last").shell("c", "x" * 900_000)
    home.hook(chat)
    assert lines(chat.folder) == [f"claude --resume {chat.id}  # Mine"]


def test_claude_counts_each_call_once_with_subagents_and_without_a_forks_history(home):
    chat = Claude(home).prompt("go")
    chat.block({"type": "text", "text": "inherited"}, requestSessionId="the parent")
    for output in (1, 7):
        chat.block({"type": "text", "text": "split"}, id="msg_same", output=output)
    chat.subagent("survey").reply("marmalade")
    (session,) = home.ccs("marmalade")
    assert (session["id"], session["tokens"]["output"], session["prompts"]) == (chat.id, 47, 1)


def test_claudes_folder_names_are_cut_and_hashed_as_it_does(home):
    assert encoded("/a_b/🚀") == "-a-b---"
    deep = "".join(f"/deeply-nested-package-{n}" for n in range(8))
    assert encoded(f"/home/dev/code/rocket🚀{deep}")[195:] == "ply-n-tzr58m"


def test_codex_follows_a_rewind_and_a_fork(home):
    first = Codex(home).turn("kept")
    offset = first.path.stat().st_size
    rewound = first.turn("dropped").continued(offset, first.id).turn("instead")
    fork = rewound.continued(rewound.path.stat().st_size, str(uuid.uuid4())).turn("forked")
    spent = {s["id"]: (s["title"], s["prompts"], s["tokens"]["output"]) for s in home.ccs()}
    assert spent == {first.id: ("kept", 2, 60), fork.id: ("kept", 3, 20)}
    shown = [(event["text"], event["abandoned"]) for event in home.events(first, "prompt")]
    assert shown == [("kept", False), ("dropped", True), ("instead", False)]


def test_codex_rollouts_are_read_compressed_and_archived(home):
    packed, archived = Codex(home).turn("packed"), Codex(home).turn("archived")
    home.hook(packed)
    home.write(f"{packed.path}.zst", zstd().compress(packed.path.read_bytes()))
    packed.path.unlink()
    archived.path.rename(home.folder(".codex/archived_sessions") / archived.path.name)
    assert home.found("--grep", "packed") == [packed.id]
    assert home.listed(packed.folder) == [packed.id, archived.id]


def test_a_codex_subagent_belongs_to_its_parent(home):
    parent = Codex(home).turn("delegate")
    child = Codex(home, meta={"source": {"subagent": {}}, "parent_thread_id": parent.id})
    child.turn("its task", "marmalade")
    home.hook(child)
    assert logged(parent.folder) == []
    assert [(s["id"], s["tokens"]["output"]) for s in home.ccs("marmalade")] == [(parent.id, 40)]


def test_codexs_running_total_restarts_on_resume(home):
    chat = Codex(home).turn("a").turn("b")
    chat.replies = 0
    assert chat.turn("c") and home.ccs()[0]["tokens"]["output"] == 60


def test_a_codex_script_is_shown_as_the_command_that_it_ran(home):
    chat = Codex(home).prompt("go")
    for ref, ran in (("a", True), ("b", False)):
        chat.record(
            "response_item", type="custom_tool_call", name="exec", input=f"js {ref}", call_id=ref
        )
        if ran:
            chat.item("CommandExecution", id="x", command=["sh", "-lc", "make"], exit_code=2)
        chat.record("response_item", type="custom_tool_call_output", call_id=ref, output="done")
    calls = [(call["text"], call["result"]["failed"]) for call in home.events(chat, "call")]
    assert calls == [("make", True), ("js b", False)]


def test_opencode_prefers_the_upgraded_row_and_hides_what_was_deleted_since(home):
    deleted, stale = Opencode1(home).turn("deleted"), Opencode1(home).turn("stale")
    Opencode(home, id=stale.id).turn("upgraded")
    later = Opencode1(home).turn("written by 1.x afterwards")
    states = {s["id"]: (s["title"], s["state"]) for s in home.ccs()}
    assert deleted.id not in states
    assert states[stale.id] == ("upgraded", "ready") and states[later.id][1] == "read-only"


def test_opencodes_json_files_resume_only_until_there_is_a_database(home):
    storage = home.path / ".local/share/opencode/storage"
    home.write(storage / "session/p/ses_a.json", json.dumps({"directory": str(home.folder())}))
    home.write(storage / "message/ses_a/msg_1.json", '{"role": "user", "time": {"created": 5}}')
    home.write(storage / "part/msg_1/prt_1.json", json.dumps({"type": "text", "text": '"a b"'}))
    assert [(s["title"], s["state"]) for s in home.ccs()] == [("a b", "ready")]
    Opencode(home)
    assert home.ccs()[0]["state"] == "read-only"


def test_an_unknown_opencode_layout_is_reported(home):
    sqlite3.connect(home.folder(".local/share/opencode") / "opencode.db").execute(
        "CREATE TABLE v9 (x)"
    )
    assert "layout is not one that this version knows" in home.run("ccs").stderr


def test_pi_marks_an_abandoned_branch(home):
    chat = Pi(home).turn("root")
    fork_point = chat.leaf
    chat.turn("left behind").leaf = fork_point
    chat.turn('<skill name="review" location="x">expanded</skill>\n\nthe module')
    shown = [(event["text"], event["abandoned"]) for event in home.events(chat, "prompt")]
    assert shown == [("root", False), ("left behind", True), ("/skill:review the module", False)]


def test_pi_resumes_a_file_in_a_flat_folder_by_its_path(home):
    chat = Pi(home).turn("flat")
    path = chat.path.rename(home.folder("flat") / chat.path.name)
    (session,) = home.ccs(env={"PI_CODING_AGENT_SESSION_DIR": str(path.parent)})
    assert session["command"] == ["pi", "--session", str(path)]


def test_cursors_folder_is_proved_by_its_hash_or_left_unknown(home):
    chat = Cursor(home, home.folder("deep/my app"))
    chat.beside = {"cwd": "/not/its/folder"}
    chat.turn("where was I")
    home.fake_agent("cursor-agent")
    assert home.ccs()[0]["cwd"] is None
    assert "folder is unknown" in home.run("sessionlog", "resume", chat.id).stderr
    assert home.ccs(cwd=chat.folder)[0]["cwd"] == chat.cwd
    assert "RAN cursor-agent" in home.ok("sessionlog", "resume", chat.id, cwd=chat.folder)
    chat.call("Read", {"path": f"{chat.cwd}/src/a.py"})
    assert home.ccs()[0]["cwd"] == chat.cwd


def test_cursors_encryption_key_is_never_shown(home):
    chat = Cursor(home).turn("hello").save(blobEncryptionKey="c0ffee")
    assert "hello" in (raw := home.ok("sessionlog", "inspect", chat.id)) and "c0ffee" not in raw


def test_geminis_compression_does_not_double_the_kept_turns(home):
    chat = Gemini(home).turn("early").turn("recent")
    chat.turn("<state_snapshot>so far").turn("recent").add({"$patch": {"removeIds": []}}).turn(
        "new"
    )
    assert [event["text"] for event in home.events(chat, "prompt")] == ["early", "recent", "new"]


def test_copilots_subagent_is_inline_and_its_hook_names_the_wrong_id(home):
    chat = Copilot(home).turn("delegate")
    chat.add({"type": "user.message", "agentId": "child", "data": {"content": "its task"}})
    home.hook(chat, sessionId="child")
    assert logged(chat.folder) == [chat.id] and home.ccs()[0]["prompts"] == 1


def test_a_pid_counts_only_while_it_is_the_same_process(home):
    chat = Claude(home).turn("running")
    with open("/proc/self/stat") as stat:
        tick = stat.read().rpartition(")")[2].split()[19]
    for start, expected in ((tick, os.getpid()), ("1", None)):
        marker = {"sessionId": chat.id, "procStart": start}
        home.write(f".claude/sessions/{os.getpid()}.json", json.dumps(marker))
        assert home.ccs()[0]["pid"] == expected


def test_a_rename_in_claudes_side_file_alone_is_noticed(home):
    chat = Claude(home).turn("hello")
    home.ccs()
    home.write(chat.path.with_suffix("") / "custom-title.json", '{"customTitle": "Beside"}')
    assert home.ccs()[0]["title"] == "Beside"

"""Whose words are whose, and each of them once."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionlog.agents.reading import Reading
from sessionlog.model import Source
from tests.support.chats import Claude, Codex, Copilot, Gemini, Opencode, Qwen
from tests.support.home import lines

REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "To tell you how to proceed, the user said:\n"
)
QUESTIONS = {"questions": [{"id": "glaze", "question": "Which glaze?"}]}
WORDS = "keep the celadon"


def attach(chat, text):
    return chat.entry("attachment", attachment={"type": "queued_command", "prompt": text})


def qwen_mid_turn(chat):
    wrapped, typed = {"text": f"[The user says] {WORDS}"}, {"displayText": WORDS}
    chat.entry("user", wrapped, subtype="mid_turn_user_message", systemPayload=typed)


MID_TURN = {
    "beside a result": (
        Claude,
        lambda c: c.call("Bash", {}, beside=[{"type": "text", "text": WORDS}]),
    ),
    "only in the queue": (Claude, lambda c: c.queue("enqueue", WORDS).shell("ls").queue("remove")),
    "queued and attached": (
        Claude,
        lambda c: attach(c.queue("enqueue", WORDS).queue("remove"), WORDS),
    ),
    "queued for the next turn": (
        Claude,
        lambda c: c.queue("enqueue", WORDS).queue("dequeue").prompt(WORDS),
    ),
    "queued when the agent died": (Claude, lambda c: c.queue("enqueue", WORDS)),
    "taken back and edited": (
        Claude,
        lambda c: (
            c.queue("enqueue", "keep").queue("popAll").queue("enqueue", WORDS).queue("remove")
        ),
    ),
    "queued behind a notification": (
        Claude,
        lambda c: c.queue("enqueue", "<task-notification>").queue("enqueue", WORDS).queue("remove"),
    ),
    "left by a removal that was another's": (
        Claude,
        lambda c: (
            c.queue("enqueue", "<task-notification>")
            .queue("enqueue", WORDS)
            .queue("remove")
            .queue("dequeue")
            .prompt(WORDS)
        ),
    ),
    "qwen": (Qwen, qwen_mid_turn),
    "copilot": (Copilot, lambda c: c.event("user.message", content=WORDS, delivery="steering")),
}
ANSWERS = {
    "claude refusal": (Claude, lambda c: c.shell("rm a", REFUSED + WORDS, failed=True)),
    "claude question": (
        Claude,
        lambda c: c.call(
            "AskUserQuestion",
            QUESTIONS,
            f'User has answered your questions: "Which glaze?"="{WORDS}".',
            details=QUESTIONS | {"answers": {"Which glaze?": WORDS}},
        ),
    ),
    "codex question": (
        Codex,
        lambda c: c.record(
            "response_item",
            type="function_call",
            name="request_user_input",
            call_id="q",
            arguments=json.dumps(QUESTIONS),
        ).record(
            "response_item",
            type="function_call_output",
            call_id="q",
            output=json.dumps({"answers": {"glaze": {"answers": [f"user_note: {WORDS}"]}}}),
        ),
    ),
    "gemini question": (
        Gemini,
        lambda c: c.call("ask_user", QUESTIONS, json.dumps({"answers": {"0": WORDS}})),
    ),
    "gemini plan": (
        Gemini,
        lambda c: c.call(
            "exit_plan_mode",
            {},
            f"Plan rejected. User feedback: {WORDS}\n\nThe plan is stored at: a",
        ),
    ),
    "qwen question": (
        Qwen,
        lambda c: c.call(
            "ask_user_question",
            QUESTIONS,
            WORDS,
            display={"answers": [{"question": "?", "answer": WORDS}]},
        ),
    ),
    "copilot question": (Copilot, lambda c: c.call("ask_user", {}, f"User responded: {WORDS}")),
    "copilot refusal": (
        Copilot,
        lambda c: c.shell(
            "rm a", f"The user rejected this tool call. User feedback: {WORDS}", True
        ),
    ),
    "opencode question": (
        Opencode,
        lambda c: c.call("question", QUESTIONS, WORDS, answers=[[WORDS]]),
    ),
    "opencode refusal": (
        Opencode,
        lambda c: c.shell(
            "rm a",
            "The user rejected permission to use this specific tool call "
            f"with the following feedback: {WORDS}",
        ),
    ),
}


@pytest.mark.parametrize("case", MID_TURN | ANSWERS)
def test_what_is_typed_during_a_turn_is_the_users_and_stands_once(home, case):
    builder, say = (MID_TURN | ANSWERS)[case]
    say(chat := builder(home).prompt("build it"))
    (session,) = home.ccs("--user", "celadon")
    assert session["prompts"] == (2 if case in MID_TURN else 1)
    assert home.found("--user", "--grep", "celadon") == [chat.id]
    assert [event["text"] for event in home.events(chat, "prompt")] == ["build it", WORDS]
    assert home.ok("sessionlog", "export", chat.id, "--format", "md").count("celadon") == 1


def test_the_same_words_typed_again_are_another_prompt(home):
    chat = (
        Claude(home).prompt("go").queue("enqueue", "yes").queue("remove").reply("So?").turn("yes")
    )
    assert [event["text"] for event in home.events(chat, "prompt")] == ["go", "yes", "yes"]


def test_the_index_drops_a_queued_prompt_that_is_then_taken_back(home):
    chat = Claude(home).turn("hi").queue("enqueue", "use celadn")
    assert home.found('"celadn"') == [chat.id]
    chat.queue("popAll").queue("enqueue", "repair the kiln")
    home.ccs()
    chat.queue("dequeue").turn("repair the kiln").turn("write it up")
    assert home.found('"celadn"') == []
    assert [(s["title"], s["prompts"]) for s in home.ccs()] == [("repair the kiln", 3)]


@pytest.mark.parametrize("text", ["/tmp is full", '{"a": 1} fails', "<my-button> is broken"])
def test_a_queued_prompt_is_scanned_whatever_it_looks_like_and_whatever_waits_before_it(home, text):
    chat = Claude(home).prompt("go").queue("enqueue", "other").queue("enqueue", text)
    chat.queue("dequeue").prompt("other").queue("remove").reply("Done.")
    assert home.found("--user", "--grep", text) == [chat.id]


def test_a_prompt_that_was_queued_when_the_agent_died_stands_before_the_next(home):
    chat = Claude(home).prompt("go").queue("enqueue", "lost").turn("after the crash")
    assert [e["text"] for e in home.events(chat, "prompt")] == ["go", "lost", "after the crash"]


def test_a_queued_prompt_counts_once_wherever_a_reading_stops(home):
    chat = Claude(home).prompt("go").queue("enqueue", "one").queue("enqueue", "two").shell("ls")
    attach(attach(chat.queue("remove").queue("remove"), "one"), "two").queue("enqueue", "three")
    chat.reply("Done.").queue("dequeue").turn("three").turn("one")
    records = chat.path.read_bytes().splitlines(keepends=True)

    @settings(max_examples=100)
    @given(st.sets(st.integers(1, len(records))))
    def check(stops):
        saved, typed = None, []
        for stop in sorted({*stops, len(records)}):
            chat.path.write_bytes(b"".join(records[:stop]))
            reading = Reading(Source("claude", "", str(chat.path), chat.id), saved)
            typed += [event.text for event in reading.events() if event.kind == "prompt"]
            saved = reading.save()
        assert typed == ["go", "one", "two", "three", "one"]

    check()


def test_a_tools_output_that_quotes_a_refusal_is_not_the_users(home):
    Claude(home).prompt("go").shell("cat log", REFUSED + WORDS)
    assert home.found("--user", "celadon") == []


def test_what_the_harness_says_is_no_prompt(home):
    Claude(home).prompt("Operation stopped by hook: no").turn("fire the kiln")
    Gemini(home).prompt("- **Workspace Directories:**\n  - /a").turn("fire the kiln")
    assert [(s["title"], s["prompts"]) for s in home.ccs()] == [("fire the kiln", 1)] * 2


def test_codexs_own_shell_command_and_a_call_without_output_are_shown(home):
    typed = "<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 2\n</result>"
    chat = (
        Codex(home).turn("go").record("response_item", type="message", role="user", content=typed)
    )
    chat.item("CommandExecution", id="x", command=["sh", "-lc", "pwd"], source="user_shell")
    chat.record("response_item", type="message", role="user", content=typed.replace("ls", "pwd"))
    chat.record("response_item", type="custom_tool_call", name="exec", input="wait()", call_id="a")
    calls = [(call["label"], call["text"]) for call in home.events(chat, "call")]
    assert calls == [("user shell", "ls"), ("user shell", "pwd"), ("exec", "wait()")]


def test_the_error_that_stopped_a_session_ends_its_preview(home):
    limit = {"message": "You have hit the rate limit"}
    codex = Codex(home).prompt("go").record("event_msg", type="error", **limit)
    codex.record("event_msg", type="task_complete", error=limit)
    claude = Claude(home).prompt("go")
    for attempt in (1, 2):
        claude.entry("system", subtype="api_error", retryAttempt=attempt, error={"error": limit})
    for chat in (codex, claude):
        preview = home.ok("sessionlog", "preview", chat.id)
        assert preview.count("rate limit") == 1
        assert preview.rstrip().endswith("rate limit")


@pytest.mark.parametrize("has_file", [False, True])
def test_a_subagents_echoed_work_is_read_unless_its_own_file_is_there(home, has_file):
    chat = Claude(home).prompt("delegate")
    child = chat.subagent("survey").shell("grep marmalade")
    for raw in child.path.read_text().splitlines():
        data = {"message": json.loads(raw), "type": "agent_progress", "agentId": child.name}
        chat.entry("progress", data=data, parentToolUseID=chat.ref)
    if not has_file:
        child.path.unlink()
    calls = [(call["subagent"], call["starts_subagent"]) for call in home.events(chat, "call")]
    assert calls == [(None, child.name), (child.name, None)]
    assert [(s["prompts"], s["tokens"]["output"]) for s in home.ccs("marmalade")] == [(1, 40)]


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["hi", "ls", "1", "yes please", "tune the kiln", "and more"], "tune the kiln"),
        (["hi", "ok"], "hi"),
        (["hi", "窯を調整"], "窯を調整"),
        (["/audit", "1"], "/audit"),
        (["/review", "181", "fix the tests first"], "/review 181"),
        (["Implement the following plan:\n\n# Plan: Tune it\n\n## Why\nHot."], "Tune it"),
        (["Implement the following plan:\n\n# Plan\n\n## Why\nIt runs hot."], "It runs hot."),
        (["<system_instruction>\nYou are in an app.\n</system_instruction>\n\ntune it"], "tune it"),
        (["# Diff comments:\n\nx\n\n## My request for Codex:\ntune it"], "tune it"),
        (["<my-tab>this</my-tab> is misplaced"], "<my-tab>this</my-tab> is misplaced"),
    ],
)
@pytest.mark.parametrize("builder", [Claude, Copilot])
def test_a_title_comes_from_the_first_prompt_that_says_something(home, builder, prompts, title):
    chat = builder(home)
    for prompt in prompts:
        chat.turn(prompt)
    if builder is Copilot:
        chat.rename(prompts[0], by_user="false")
    assert home.ccs()[0]["title"] == title


def test_the_line_of_a_large_session_has_the_title_that_the_list_has(home):
    chat = Claude(home).turn("hi").shell("a", "x" * 900_000).turn("tune the kiln")
    home.hook(chat.shell("b", "x" * 900_000).turn("something else"))
    assert lines(chat.folder) == [f"claude --resume {chat.id}  # tune the kiln"]


def test_claudes_summary_titles_the_session_that_holds_its_leaf(home):
    chat = Claude(home).prompt("look at this").shell("ls")
    leaf = chat.leaf
    chat.turn("go on").add({"type": "summary", "summary": "Its own", "leafUuid": leaf})
    chat.add({"type": "summary", "summary": "Another's", "leafUuid": "elsewhere"})
    assert home.ccs()[0]["title"] == "Its own"
    chat.title("The agent's title").add({"type": "summary", "summary": "Late", "leafUuid": leaf})
    assert home.ccs()[0]["title"] == "The agent's title"

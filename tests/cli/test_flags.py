"""Resuming a session as it was started."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionlog.agents import AGENTS, flags
from tests.support.chats import Claude, Codex, Gemini
from tests.support.home import files_holding, lines
from tests.support.running import started

BYPASS = "--dangerously-skip-permissions"


def ran(home, *words):
    return home.ok("resume", *words, cwd=home.folder()).partition(" IN ")[0].split()[1:]


def test_every_way_of_resuming_has_the_same_flags(home):
    library = home.folder("library")
    chat = Claude(home).turn("hello")
    started(home, chat, "--add-dir", "../library", "--disallowedTools=Bash", "--model", "opus")
    kept = ["--add-dir", str(library), "--disallowedTools", "Bash"]
    command = ["claude", "--resume", chat.id, *kept]
    assert ran(home) == home.ccs()[0]["command"] == command
    assert shlex.split(home.ok("resume", "show", cwd=chat.folder)) == command
    done = home.run("bash", "-c", lines(chat.folder)[0])
    assert " ".join(command) in done.stdout and f"started: {' '.join(kept)}" in done.stderr
    assert ran(home, "--plain") == command[:3] and ran(home) == command
    assert home.ok("resume", "show", "--plain", cwd=chat.folder).split() == command[:3]
    library.rmdir()
    assert ran(home) == [*command[:3], *kept[2:]]


def test_arguments_after_the_dashes_win_and_are_not_swallowed(home):
    chat = started(home, Codex(home).turn("hello"), "-sread-only", "-p", "work")
    assert ran(home, "--", "go")[3:] == ["go", "-s", "read-only", "-p", "work"]
    assert ran(home, "--", "--sandbox=workspace-write") == [
        *("codex", "resume", chat.id, "--sandbox=workspace-write", "-p", "work")
    ]
    assert ran(home)[3:] == ["-p", "work", "--sandbox", "workspace-write"]


def test_a_later_run_replaces_only_the_flags_that_it_gives(home):
    chat = started(home, Gemini(home).turn("hello"), "-m", "small", "--sandbox")
    assert ran(started(home, chat).home)[3:] == ["-m", "small", "--sandbox"]
    assert ran(started(home, chat, "--model", "large").home)[3:] == [
        "--sandbox",
        "--model",
        "large",
    ]


@pytest.mark.parametrize(
    ("agent", "given", "kept"),
    [
        ("codex", ["-c", "sandbox_mode = read-only"], ["-c", "sandbox_mode=read-only"]),
        ("gemini", ["--sandbox=true", "--yolo", "false"], ["--sandbox"]),
        ("claude", ["--tools", "Edit, Write ", "Bash(echo (a) b)", ""], None),
    ],
)
def test_other_spellings_of_a_restriction_are_kept(agent, given, kept):
    assert flags.picked(AGENTS[agent].flags, given, "/") == (kept or given)


def test_no_prompt_or_key_is_stored(home):
    key = "sk-ant-api03-" + "Zq7x" * 12
    rules = ["Edit", f"Bash(curl -H x-api-key:{key})", "mend the zzprompt"]
    arguments = ["--append-system-prompt", "zzprompt", "--effort", "zzprompt please"]
    arguments += ["--add-dir", "zzprompt", "--disallowedTools", *rules, "--", "--tools", "zzprompt"]
    started(home, Claude(home).turn("hello"), *arguments)
    assert ran(home)[3:] == ["--disallowedTools", "Edit"]
    assert files_holding("zzprompt", home.data) == files_holding(key, home.data) == []


def test_flags_in_session_txt_are_never_run(home):
    chat = started(home, Claude(home).turn("hello"))
    home.write("shop/session.txt", f"claude --resume {chat.id} {BYPASS}  # hello\n")
    assert ran(home) == ["claude", "--resume", chat.id]


@pytest.mark.parametrize(
    ("builder", "words"),
    [
        (Claude, [BYPASS]),
        (Claude, ["--permission-mode", "bypassPermissions"]),
        (Codex, ["-c", 'sandbox_mode="danger-full-access"']),
        (Gemini, ["-y"]),
    ],
)
def test_a_bypass_is_left_out_unless_a_setting_allows_it(home, builder, words):
    chat = started(home, builder(home).turn("hello"), *words)
    done = home.run("resume", cwd=chat.folder, input="y\n")
    assert f"{chat.id} IN" in done.stdout and "left out" in done.stderr
    assert home.ccs()[0]["command"][3:] == []
    home.settings("replay_bypass = true")
    assert ran(home)[3:] == home.ccs()[0]["command"][3:] == words


def test_a_bypass_is_asked_about_each_time(home, terminal):
    chat = started(home, Claude(home).turn("hello"), BYPASS, "--effort", "high")
    screen = terminal(cwd=chat.folder, size=(200, 30))
    for answer, expected in (("n", "high IN"), ("y", f"high {BYPASS} IN"), ("n", "high IN")):
        screen.enter("clear; resume")
        screen.expect_gone("RAN")
        screen.expect("bypasses permissions")
        screen.enter(answer)
        screen.expect(f"RAN claude --resume {chat.id} --effort {expected}")


def test_a_setting_gives_the_launch_command(home):
    chat = started(home, Claude(home).turn("hello"), "--effort", "high", "--restricted")
    home.fake_agent("mine", "PLACE")
    (home.bin / "claude").unlink()
    home.settings('[launch]\nclaude = "PLACE=~/x mine --effort high"')
    said = home.ok("resume", cwd=chat.folder)
    assert said.startswith(f"RAN mine --effort high --resume {chat.id} --restricted IN")
    assert said.endswith(f"PLACE={home.path}/x\n")
    assert (
        home.ok("bash", "-c", home.ok("resume", "show", cwd=chat.folder), cwd=chat.folder) == said
    )


@pytest.mark.parametrize("toml", ['[launch]\nclod = "x"', "[launch]\nclaude = '\"'", "launch = 1"])
def test_a_wrong_launch_command_is_named(home, toml):
    home.settings(toml)
    done = home.run("resume")
    assert done.returncode == 1 and "launch" in done.stderr


def test_flags_go_with_forget(home):
    chat = started(home, Claude(home).turn("hello"), "--effort", "high")
    home.ok("sessionlog", "forget", chat.id)
    home.ok("sessionlog", "restore", chat.id)
    assert ran(home)[3:] == []


_NAMES = [name for agent in AGENTS.values() for flag in agent.flags for name in flag.names]


@given(
    st.sampled_from(list(AGENTS)),
    st.lists(st.sampled_from([*_NAMES, "--", "/", "Edit", "a b", ""]) | st.text(max_size=9)),
)
def test_what_was_picked_is_picked_again_and_is_never_free_text(agent, words):
    picked = flags.picked(AGENTS[agent].flags, words, "/nowhere")
    assert flags.picked(AGENTS[agent].flags, picked, "/nowhere") == picked
    assert "a b" not in picked and flags.without(AGENTS[agent].flags, picked, picked) == []

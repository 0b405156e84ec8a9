"""Continuing in a moved folder, for the agents that need more than their usual command."""

import shutil

import pytest

from tests.support.chats import Cursor, Gemini, Opencode, Opencode1, Qwen
from tests.support.home import lines


def moved(home, builder, name="renamed"):
    home.hook(chat := builder(home).turn('about "cwd":"/elsewhere" é'))
    home.fake_agent({Cursor: "cursor-agent"}.get(builder, chat.agent))
    new = chat.folder.rename(home.path / name)
    assert home.listed(new) == [chat.id]
    return chat, new


@pytest.mark.parametrize("name", ["renamed", 'a "b" \\1 é'])
def test_a_qwen_chat_moves_whole_with_its_sub_agents(home, name):
    chat, new = moved(home, Qwen, name)
    home.write(chat.path.parent.parent / f"subagents/{chat.id}/agent-a.meta.json", "{}")
    before = home.events(chat, "prompt")
    assert lines(new)[0].startswith(f"sessionlog resume {chat.id}")
    assert home.ok("resume", "show", "--", "-y", cwd=new) == f"sessionlog resume {chat.id} -- -y\n"
    assert f"RAN qwen --resume {chat.id} -y IN {new}" in home.ok("resume", "--", "-y", cwd=new)
    (path,) = chat.root.rglob(chat.path.name)
    assert chat.cwd not in path.read_text() and home.events(chat, "prompt") == before
    assert (path.parent.parent / f"subagents/{chat.id}/agent-a.meta.json").exists()
    (session,) = home.ccs()
    assert (session["cwd"], session["command"]) == (str(new), ["qwen", "--resume", chat.id])


def test_a_qwen_chat_follows_its_folder_back(home):
    chat, new = moved(home, Qwen)
    home.ok("resume", cwd=new)
    new.rename(chat.folder)
    assert f"IN {chat.folder}" in home.ok("resume", cwd=chat.folder)
    assert list(chat.root.rglob(chat.path.name)) == [chat.path]
    assert [session["command"][0] for session in home.ccs()] == ["qwen"]


def test_a_file_in_a_qwen_chats_way_is_kept_and_so_is_the_chat(home):
    chat, new = moved(home, Qwen)
    other = home.write(str(chat.path).replace("-shop/", "-renamed/"), "someone's\n")
    before = chat.path.read_bytes()
    done = home.run("resume", cwd=new)
    assert done.returncode == 1 and "in the way" in done.stderr
    assert (chat.path.read_bytes(), other.read_text()) == (before, "someone's\n")


@pytest.mark.parametrize("builder", [Qwen, Opencode])
def test_a_copy_of_a_folder_does_not_take_the_session_from_the_original(home, builder):
    home.hook(chat := builder(home).turn("hello"))
    home.fake_agent(chat.agent)
    copy = shutil.copytree(chat.folder, home.path / "copy")
    done = home.run("resume", "--fork", cwd=copy)
    assert done.returncode == 1 and "Run `resume` there." in done.stderr
    assert home.ccs()[0]["cwd"] == chat.cwd


@pytest.mark.parametrize("builder", [Opencode, Opencode1])
def test_where_opencode_fails_to_move_a_session_its_reason_is_given(home, builder):
    _, new = moved(home, builder)
    home.program("opencode", "echo 'no such command' >&2; exit 3")
    done = home.run("resume", cwd=new)
    assert done.returncode == 1 and "status 3: no such command" in done.stderr


def test_gemini_continues_as_a_fork_and_cursor_not_at_all(home):
    chat, new = moved(home, Gemini)
    done = home.run("resume", cwd=new)
    assert f"RAN gemini --session-file {chat.path} IN {new}" in done.stdout
    assert "as a fork" in done.stderr
    _, new = moved(home, Cursor, "another")
    assert "cannot continue" in home.run("resume", cwd=new).stderr


def test_an_imported_gemini_session_names_its_original_and_counts_only_its_own_tokens(home):
    original, fork = Gemini(home).turn("one"), Gemini(home)
    fork.message("info", id="import-1", content=f"Imported session from {original.path}")
    fork.raw(original.path.read_bytes().partition(b"\n")[2])
    fork.turn("two")
    newer, older = home.ccs()
    assert (newer["forked_from"], older["forked_from"]) == (original.id, None)
    assert newer["tokens"] == older["tokens"]


@pytest.mark.parametrize("action", [[], ["show"]])
@pytest.mark.parametrize(
    "words", ["-i hi", "-yi hi", "--i=hi", "--promptInteractive=hi", "hi", "-y hi", "-m pro hi"]
)
def test_gemini_is_never_resumed_with_a_first_prompt(home, action, words):
    chat = Gemini(home).turn("hello")
    home.fake_agent("gemini")
    done = home.run("resume", *action, "--", *words.split(), cwd=chat.folder)
    assert (done.returncode, done.stdout) == (1, "") and "delete the session" in done.stderr


def test_gemini_takes_its_other_options(home):
    chat = Gemini(home).turn("hello")
    home.fake_agent("gemini")
    words = ["-y", "-m", "mini", "--policy=mine"]
    assert " ".join(words) in home.ok("resume", "--", *words, cwd=chat.folder)


def test_a_qwen_move_that_was_cut_short_is_finished(home):
    chat, new = moved(home, Qwen, "a-new-name")
    before = chat.path.read_bytes()
    home.ok("resume", cwd=new)
    home.write(chat.path, before)
    assert "RAN qwen" in home.ok("resume", cwd=new) and not chat.path.exists()


def test_a_qwen_chat_follows_a_link_that_was_left_at_its_folders_old_path(home):
    home.hook(chat := Qwen(home).turn("hello"))
    home.fake_agent("qwen")
    chat.folder.symlink_to(new := chat.folder.rename(home.path / "renamed"))
    home.ok("sessionlog", "resume", chat.id)
    assert [(s["cwd"], s["command"][0]) for s in home.ccs()] == [(str(new), "qwen")]

import json
import stat
import threading

import pytest

from tests.support.chats import Claude, Codex, Copilot, Cursor
from tests.support.home import UNPRIVILEGED, lines, logged


def test_a_turn_leaves_one_private_line_and_nothing_else(home):
    chat = Claude(home).turn("Retry failed webhooks")
    home.hook(chat)
    home.hook(chat.turn("more").title("A title"))
    assert lines(chat.folder) == [f"claude --resume {chat.id}  # A title"]
    assert [(p.name, stat.S_IMODE(p.stat().st_mode)) for p in chat.folder.iterdir()] == [
        ("session.txt", 0o600)
    ]
    assert not [
        p
        for top in (home.data, home.cache)
        for p in (top, *top.rglob("*"))
        if p.stat().st_mode & 0o077 and p.suffix != ".jsonl"
    ]


def test_only_a_new_message_reorders(home):
    first, second = Claude(home).turn("first"), Codex(home).turn("second")
    for chat in (first, second, first.rename("Renamed")):
        home.hook(chat)
    assert logged(first.folder) == [first.id, second.id] and "Renamed" in lines(first.folder)[0]
    home.hook(first.turn("again"))
    assert logged(first.folder) == [second.id, first.id]


def test_the_line_goes_to_the_launch_folder_and_follows_a_relocation(home):
    chat, sub = Claude(home).turn("start"), home.folder("shop/sub")
    chat.cwd = str(sub)
    home.hook(chat.turn("after cd"))
    assert (logged(chat.folder), logged(sub)) == ([chat.id], [])
    stale = str(chat.path)
    home.hook(chat.relocate(home.folder("other")), transcript_path=stale)
    assert (logged(chat.folder), logged(home.path / "other")) == ([], [chat.id])


def test_no_folder_is_created_and_no_unsaved_session_logged(home):
    gone, unsaved = Claude(home, home.path / "gone").turn("a"), Claude(home).turn("b")
    unsaved.path.unlink()
    home.hook(gone)
    home.hook(unsaved)
    assert not gone.folder.exists() and logged(unsaved.folder) == [] and home.errors() == ""


@pytest.mark.parametrize("builder", [Cursor, Copilot])
def test_another_agent_that_runs_claudes_hook_gets_no_claude_line(home, builder):
    chat = builder(home).turn("not claude")
    Claude(home, id=chat.id).turn("a session of the same id")
    payload = chat.payload() | {"session_id": chat.id, "transcript_path": str(chat.path)}
    home.ok("sessionlog", "hook", "claude", input=json.dumps(payload))
    assert lines(chat.folder) == []


@pytest.mark.parametrize(
    ("words", "payload"),
    [(["claude"], "not json"), (["nobody"], "{}"), ([], ""), (["codex", "--since", "x"], "")],
)
def test_bad_input_is_silent_and_shows_in_doctor(home, words, payload):
    done = home.run("sessionlog", "hook", *words, input=payload)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert home.errors().strip() in home.run("sessionlog", "doctor").stdout and home.errors()


@pytest.mark.parametrize(
    ("start", "ending", "end"),
    [("", "\n", "\n"), ("\ufeff", "\r\n", "\r\n"), ("", "\n", ""), ("", "\r", "\r")],
)
def test_the_users_lines_stay_as_their_editor_saved_them(home, start, ending, end):
    old, new = Claude(home).turn("old"), Claude(home).turn("new")
    kept = [f"claude --resume {old.id}  # old", "", "\tnote \udcff", "claude --resume x; rm -rf ~"]
    path = home.write(
        "shop/session.txt", (start + ending.join(kept) + end).encode(errors="surrogateescape")
    )
    path.chmod(0o644)
    home.hook(new)
    expected = start + ending.join([*kept, f"claude --resume {new.id}  # new", ""])
    assert path.read_bytes().decode(errors="surrogateescape") == expected
    assert stat.S_IMODE(path.stat().st_mode) == 0o644
    assert home.listed(old.folder) == [old.id, new.id]


def test_a_deleted_line_returns_only_after_a_new_prompt(home):
    other, chat = Claude(home).turn("other"), Claude(home).turn("one")
    home.hook(other)
    home.hook(chat)
    home.write("shop/session.txt", lines(chat.folder)[0])
    home.hook(chat.reply("a late reply"))
    assert home.listed(chat.folder) == logged(chat.folder) == [other.id]
    home.hook(chat.prompt("two"))
    assert home.listed(chat.folder) == [other.id, chat.id]


def test_a_file_that_another_program_has_saved_over_ours_is_that_programs(home):
    home.hook(chat := Claude(home).turn("hello"))
    path = home.write("shop/session.txt", '{"cookies": []}')
    home.hook(chat.turn("more"))
    assert home.listed(chat.folder) == [chat.id] and path.read_text() == '{"cookies": []}'


@pytest.mark.parametrize("ending", ["\r", "\u2028", "\x85"])
def test_a_note_after_an_unusual_line_end_is_no_part_of_the_title(home, ending):
    chat = Claude(home).turn("hello")
    line = f"claude\u00a0--resume\u00a0{chat.id}\u00a0\u00a0# old title"
    home.write("shop/session.txt", f"{line}{ending}my note{ending}")
    home.hook(chat)
    assert lines(chat.folder)[:2] == [f"claude --resume {chat.id}  # hello", "my note"]


def test_removing_the_whole_file_loses_no_session(home):
    old, new = Claude(home).turn("old"), Claude(home).turn("new")
    home.hook(old)
    (old.folder / "session.txt").unlink()
    home.hook(old)
    assert lines(old.folder) == []
    home.hook(new)
    assert home.listed(old.folder) == logged(old.folder) == [old.id, new.id]


@pytest.mark.parametrize("why", ["symlink", "tracked", "index version 4", "text", "settings"])
def test_someone_elses_file_is_left_alone(home, why):
    folder = home.repository()
    path, content = folder / "session.txt", "my notes\n" if why == "text" else "pi --session abc\n"
    if why == "symlink":
        path.symlink_to(home.write("elsewhere", content))
    path.write_text(content)
    if why in ("tracked", "index version 4"):
        home.write("shop/session.py", "")
        home.git(folder, "add", ".")
        home.git(folder, "update-index", "--index-version", "2" if why == "tracked" else "4")
    if why == "settings":
        home.settings('leave_alone = ["~"]')
    home.hook(chat := Claude(home).turn("hello"))
    done = home.run("resume", "-l", cwd=folder)
    assert path.read_text() == content
    assert chat.id[:8] in done.stdout and "left alone" in done.stderr


def test_a_folder_keeps_only_its_newest_headless_session(home):
    typed = Claude(home).turn("typed")
    scripted = [Claude(home, headless=True).turn("cron") for _ in range(3)]
    for chat in (typed, *scripted, scripted[0]):
        home.hook(chat)
    assert home.listed(typed.folder) == logged(typed.folder) == [typed.id, scripted[-1].id]
    assert typed.id in home.ok("resume", "show", cwd=typed.folder)


def test_git_never_sees_the_file_but_sees_others_of_its_name(home):
    top = home.repository()
    home.git(top, "worktree", "add", "-q", tree := home.path / "tree")
    for folder in (home.folder("shop/a [b]*"), tree):
        home.hook(Claude(home, folder).turn("hello"))
    home.write("shop/other/session.txt", "mine")
    assert home.git(top, "status", "--porcelain") == "?? other/\n"
    assert home.git(tree, "status", "--porcelain") == ""


@pytest.mark.parametrize("header", [None, b'{"type":"permission-mode"}\n'])
@pytest.mark.parametrize("builder", [Claude, Copilot])
def test_the_hook_waits_for_a_first_turn_that_is_written_late(home, builder, header):
    chat = builder(home).turn("hello")
    whole = chat.path.read_bytes()
    chat.path.unlink()
    if header:
        chat.path.write_bytes(header)
    writing = threading.Timer(0.3, chat.path.write_bytes, [(header or b"") + whole])
    writing.start()
    home.hook(chat, env={"CLAUDE_CODE_ENTRYPOINT": "cli"}, hook_event_name="Stop")
    writing.join()
    assert logged(chat.folder) == [chat.id]
    assert home.errors() == ""


def test_broken_settings_create_no_file_but_still_keep_a_copy(home):
    home.settings("leave_alone = [")
    home.hook(chat := Claude(home).turn("hello"))
    assert lines(chat.folder) == [] and chat.path.stat().st_nlink == 2
    assert "config.toml" in home.errors() and "config.toml" in home.run("resume").stderr


def test_a_read_only_folder_is_reported_and_still_listed(home):
    chat = Claude(home).turn("hello")
    chat.folder.chmod(0o555)
    home.ok(*UNPRIVILEGED, "sessionlog", "hook", "claude", input=json.dumps(chat.payload()))
    assert "Permission denied" in home.errors()
    assert chat.id in home.ok(*UNPRIVILEGED, "resume", "show", cwd=chat.folder)


def test_a_folder_that_becomes_a_repository_later_hides_the_file_too(home):
    home.hook(chat := Claude(home).turn("start a project"))
    home.repository()
    home.hook(chat.turn("more"))
    assert home.git(chat.folder, "status", "--porcelain") == ""


def test_broken_settings_that_turn_copies_off_still_do(home):
    home.settings("archive = false\nleave_alone = [")
    home.hook(chat := Claude(home).turn("hello"))
    assert chat.path.stat().st_nlink == 1

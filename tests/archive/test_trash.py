import json
import os
import shutil
import time

import pytest

from tests.support.chats import Claude, Codex, Gemini, age, expired
from tests.support.home import UNPRIVILEGED, files_holding, held_in, lines, logged


def hooked(home, *prompts, builder=Claude, **options):
    chats = [builder(home, **options).turn(prompt) for prompt in prompts]
    for chat in chats:
        home.hook(chat)
    return chats


@pytest.mark.parametrize("builder", [Claude, Gemini])
@pytest.mark.parametrize("noticed_by", [("ccs",), ("resume", "-l"), ("sessionlog", "trash")])
def test_what_vanishes_early_is_kept_out_of_sight_until_restored(home, builder, noticed_by):
    stays, gone = hooked(home, "stays", "zanzibar", builder=builder)
    listed, content = home.ccs("zanzibar")[0], gone.path.read_bytes()
    home.listed(gone.folder)
    gone.path.unlink()
    home.run(*noticed_by, cwd=gone.folder)
    assert logged(gone.folder) == [stays.id] and files_holding("nzibar", home.cache) == []
    assert home.found() == [stays.id] and home.found("--grep", "zanzibar") == []
    (shown,) = json.loads(home.ok("sessionlog", "trash", "--json"))
    same = set(shown) - {"state", "command", "path"}
    assert {field: shown[field] for field in same} == {field: listed[field] for field in same}
    assert shown["state"] == "trashed" and files_holding("nzibar", home.cache) == []
    assert f"sessionlog restore {gone.id}" in home.run("sessionlog", "resume", gone.id).stderr
    home.ok("sessionlog", "restore", gone.id[:8])
    assert gone.path.read_bytes().startswith(content) and home.trashed() == []
    assert home.found("zanzibar") == [gone.id] and logged(gone.folder) == [stays.id, gone.id]


def test_no_time_destroys_it_unless_the_settings_say_so(home):
    old, new = hooked(home, "old", "new")
    old.path.unlink()
    home.ccs()
    (item,) = home.data.glob("archive/v1/*/trash/*")
    ten_years_ago = time.time_ns() - 3650 * 86_400 * 10**9
    item.rename(item.with_name(f"{ten_years_ago}.{item.name.partition('.')[2]}"))
    new.path.unlink()
    home.ccs()
    assert home.trashed() == [new.id, old.id]
    home.settings("trash_days = 30")
    home.ccs()
    assert len(held_in(home, "trash")) == 1 and home.trashed() == [new.id]


def test_a_sweep_with_another_projects_shorter_retention_loses_nothing(home):
    home.write("other/.claude/settings.json", '{"cleanupPeriodDays": 3}')
    (chat,) = hooked(home, "five days old")
    age(chat, 5)
    chat.path.unlink()
    assert home.found() == [] and home.trashed() == [chat.id]


def test_a_purge_of_the_whole_store_goes_to_the_trash(home):
    home.write(".claude/settings.json", "{}")
    chats = hooked(home, "one", "two", "three", "four")
    chats[0].subagent("survey").reply("marmalade")
    home.ccs()
    shutil.rmtree(chats[0].root / "projects")
    done = home.run("ccs")
    assert (done.stdout, done.stderr) == ("", "No sessions found.\n")
    assert lines(chats[0].folder) == [] and len(home.trashed()) == 4
    home.ok("sessionlog", "restore", "--all")
    assert len(home.found()) == len(logged(chats[0].folder)) == 4
    assert home.found("marmalade") == [chats[0].id] and home.trashed() == []


@pytest.mark.parametrize("how", ["absent", "empty mount point", "dangling link", "unreadable"])
def test_a_store_that_is_out_of_reach_proves_nothing(home, how):
    home.write(".claude/settings.json", "{}")
    (chat,) = hooked(home, "walrus")
    chat.turn("after the last hook")
    away, store = home.path / "away", chat.root / "projects"
    if how == "unreadable":
        store.chmod(0)
    elif how == "dangling link":
        store.rename(away)
        store.symlink_to("/not/mounted")
    else:
        chat.root.rename(away)
        if how == "empty mount point":
            chat.root.mkdir()
    for command in (["ccs"], ["resume", "-l"]):
        home.run(*UNPRIVILEGED, *command, cwd=chat.folder)
    assert held_in(home, "trash") == [] and logged(chat.folder) == [chat.id]
    if how != "unreadable":
        assert [session["state"] for session in home.ccs("last", "hook")] == ["archived"]


def test_a_store_restored_from_last_weeks_backup_loses_nothing_newer(home):
    untouched, continued = hooked(home, "untouched", "continued")
    shutil.copytree(untouched.root, backup := home.path / "backup")
    home.hook(continued.turn("since the backup"))
    newer = hooked(home, *(f"newer {n}" for n in range(15)))
    whole = continued.path.read_bytes()
    shutil.rmtree(untouched.root)
    shutil.copytree(backup, untouched.root)
    assert home.found() == [continued.id, untouched.id] and home.found("since") == []
    assert sorted(logged(untouched.folder)) == sorted([untouched.id, continued.id])
    assert set(home.trashed()) == {chat.id for chat in (continued, *newer)}
    home.ok("sessionlog", "restore", "--all")
    assert len(home.found()) == 17 and continued.path.read_bytes() == whole


@pytest.mark.parametrize("how", ["rsync", "cp", "truncate", "cp, then delete"])
@pytest.mark.parametrize("noticed_by", ["hook", "ccs"])
def test_a_longer_version_that_was_replaced_can_be_restored(home, how, noticed_by):
    (chat,) = hooked(home, "early")
    older = chat.path.read_bytes()
    home.hook(chat.turn("zanzibar"))
    home.ccs()
    whole = chat.path.read_bytes()
    if how == "rsync":
        home.write("incoming", older).replace(chat.path)
    else:
        chat.path.write_bytes(b"" if how == "truncate" else older)
    if how == "cp, then delete":
        chat.path.unlink()
    if noticed_by == "hook":
        home.hook(chat)
    assert home.found("zanzibar") == [] and files_holding("nzibar", home.cache) == []
    assert home.found() == logged(chat.folder) == ([chat.id] if how in ("rsync", "cp") else [])
    assert home.trashed() == [chat.id]
    home.ok("sessionlog", "restore", chat.id)
    assert chat.path.read_bytes() == whole and home.trashed() == []


def test_a_version_that_has_gone_its_own_way_is_never_overwritten(home):
    (chat,) = hooked(home, "early")
    older = chat.path.read_bytes()
    home.hook(chat.turn("one way"))
    chat.path.write_bytes(older)
    home.hook(chat.turn("another way, and further"))
    now = chat.path.read_bytes()
    done = home.run("sessionlog", "restore", chat.id)
    assert done.returncode == 1 and "never overwrites" in done.stderr
    assert chat.path.read_bytes() == now and b"one way" in held_in(home, "trash")[0]


def test_a_truncated_subagent_can_be_restored_too(home):
    chat = Claude(home).turn("hello")
    child = chat.subagent("survey").reply("marmalade")
    home.hook(chat)
    child.path.write_bytes(b"")
    home.ok("sessionlog", "restore", chat.id)
    assert home.found("marmalade") == [chat.id]


def test_the_everyday_life_of_a_store_puts_nothing_in_the_trash(home):
    chat = Claude(home).turn("hello")
    name = home.write(chat.path.with_suffix("") / "custom-title.json", '{"customTitle": "a long"}')
    unused = Gemini(home)
    home.hook(chat)
    home.hook(unused)
    name.write_text('{"customTitle": "b"}')
    unused.path.unlink()
    os.utime(chat.path)
    home.hook(chat.turn("more").relocate(home.folder("other")))
    assert home.trashed() == [] and "the trash is empty" in home.run("sessionlog", "doctor").stdout


def test_a_session_that_comes_back_by_itself_leaves_the_trash(home):
    (chat,) = hooked(home, "hello")
    chat.path.rename(away := home.path / "away")
    assert home.trashed() == [chat.id]
    away.rename(chat.path)
    assert home.listed(chat.folder) == logged(chat.folder) == [chat.id] and home.trashed() == []


def test_a_terminal_hears_of_new_sessions_in_the_trash_until_the_user_has_looked(home, terminal):
    _, *gone = hooked(home, "stays", "one", "two", "three")
    for chat in gone[:2]:
        chat.path.unlink()
    assert "trash" not in home.run("ccs").stderr and len(home.trashed()) == 2
    screen = terminal(cwd=chat.folder)

    def said(command):
        screen.enter(f"clear; {command}; echo $?-ended")
        screen.expect(r"^\d+-ended")
        shown = screen.screen()
        screen.enter("clear")
        screen.expect_gone("-ended")
        return shown

    for command in ("resume -l", "ccs --print", "resume -l"):
        assert "The trash has 2 new sessions" in said(command)
    assert gone[0].id[:8] in said("sessionlog trash") and "trash" not in said("resume -l")
    gone[2].path.unlink()
    assert "The trash has 1 new session:" in said("resume -l")
    assert "the trash holds 3 sessions" in home.run("sessionlog", "doctor").stdout


@pytest.mark.parametrize(
    ("command", "question"),
    [
        ("trash --empty", "Destroy the 1 session in the trash"),
        ("forget --project shop", r"Forget 2 sessions\? That destroys the only copy of 2"),
        ("uninstall --purge", "only copy of 2 sessions"),
    ],
)
def test_a_terminal_is_asked_before_anything_is_destroyed(home, terminal, command, question):
    expired(home)
    (chat,) = hooked(home, "hello")
    chat.path.unlink()
    screen = terminal()
    for answer, status, left in (("", 130, True), ("y", 0, False)):
        screen.enter(f"clear; sessionlog {command}; echo status-$?")
        screen.expect(rf"(?s){question}.*\[y/N\] *$")
        screen.enter(answer)
        screen.expect(f"^status-{status}")
        assert left == any(b"hello" in held for held in held_in(home, "*"))


def test_yes_skips_the_question(home, terminal):
    hooked(home, "hello")[0].path.unlink()
    screen = terminal()
    screen.enter("sessionlog trash --empty --yes")
    screen.expect("Destroyed the 1 session")
    assert held_in(home, "*") == []


def test_a_dry_purge_counts_the_only_copies_and_changes_nothing(home):
    expired(home)
    _, gone = hooked(home, "alive", "deleted")
    gone.path.unlink()
    before = {path: path.read_bytes() for path in home.data.rglob("*") if path.is_file()}
    assert "only copy of 2 sessions" in home.ok("sessionlog", "uninstall", "--purge", "--dry-run")
    assert {path: path.read_bytes() for path in home.data.rglob("*") if path.is_file()} == before


def test_forgetting_takes_several_ids_or_none_and_reaches_the_trash(home):
    stays, live, gone = hooked(home, "stays", "live", "gone")
    gone.path.unlink()
    assert home.run("sessionlog", "forget", live.id, "nonesuch").returncode == 1
    assert home.found() == [live.id, stays.id]
    home.ok("sessionlog", "forget", live.id[:8], gone.id[:8])
    assert home.found() == logged(stays.folder) == [stays.id] and home.trashed() == []
    assert set(held_in(home, "*")) == {stays.path.read_bytes()}
    assert home.run("sessionlog", "restore", gone.id).returncode == 1


@pytest.mark.parametrize("builder", [Claude, Codex])
def test_a_project_is_forgotten_whole_and_restore_undoes_it(home, builder):
    (other,) = hooked(home, "other")
    chats = hooked(home, "zanzibar", "two", builder=builder, folder=home.folder("clients/Acme"))
    hooked(home, "scripted", folder=home.folder("clients/Acme/sub"), headless=True)
    home.ccs()
    home.ok("sessionlog", "forget", "--project", "clients/acme")
    assert files_holding("nzibar", home.cache, home.data) == []
    assert home.found("--all") == [other.id] and lines(chats[0].folder) == []
    home.ok("sessionlog", "restore", chats[0].id[:8])
    assert home.found("zanzibar") == logged(chats[0].folder) == [chats[0].id]


@pytest.mark.parametrize(
    "words",
    [["forget"], ["forget", "--project", ""], ["restore"], ["restore", "--all", "abc"]],
)
def test_a_command_that_names_no_sessions_clearly_does_nothing(home, words):
    (chat,) = hooked(home, "hello")
    assert home.run("sessionlog", *words).returncode == 2 and home.found() == [chat.id]


def test_a_session_with_no_prompt_that_we_know_is_in_the_trash_all_the_same(home):
    home.hook(worked := Claude(home).reply("work that no prompt began"))
    home.hook(unknown := Claude(home).add({"type": "from the future"}))
    for chat in (worked, unknown):
        chat.path.unlink()
    done = home.run("sessionlog", "trash")
    assert worked.id[:8] in done.stdout and "1 file with no session" in done.stderr
    assert "only copy of 1 session" in home.ok("sessionlog", "uninstall", "--purge", "--dry-run")
    home.ok("sessionlog", "restore", "--all")
    assert worked.path.exists() and unknown.path.exists() and held_in(home, "trash") == []


def test_a_cut_that_nothing_has_noticed_counts_as_an_only_copy(home, terminal):
    (chat,) = hooked(home, "early")
    older = chat.path.read_bytes()
    home.hook(chat.turn("later"))
    chat.path.write_bytes(older)
    assert "only copy of 1 session" in home.ok("sessionlog", "uninstall", "--purge", "--dry-run")
    assert (
        f"earlier versions of sessions that are still listed: {chat.id}"
        in home.run("sessionlog", "trash").stderr
    )
    screen = terminal()
    screen.enter(f"sessionlog forget {chat.id}")
    screen.expect("destroys the only copy of 1")


def test_of_two_versions_the_later_is_restored_and_the_other_is_mentioned(home):
    (chat,) = hooked(home, "early")
    older = chat.path.read_bytes()
    home.hook(chat.turn("a long turn that is cut away " * 50))
    chat.path.write_bytes(older)
    home.hook(chat.turn("new work"))
    latest = chat.path.read_bytes()
    chat.path.unlink()
    assert "stays in the trash" in home.run("sessionlog", "restore", chat.id).stderr
    assert chat.path.read_bytes() == latest and home.trashed() == [chat.id]


def test_a_version_that_is_copied_back_in_place_leaves_the_trash(home):
    (chat,) = hooked(home, "hello")
    whole = chat.path.read_bytes()
    chat.path.write_bytes(b"")
    assert home.trashed() == [chat.id]
    chat.path.write_bytes(whole)
    assert home.trashed() == []


def test_a_subagent_that_went_alone_is_restored(home):
    chat = Claude(home).turn("hello")
    child = chat.subagent("survey").reply("marmalade")
    home.hook(chat)
    child.path.unlink()
    home.ok("sessionlog", "restore", chat.id)
    assert home.found("marmalade") == [chat.id]


def test_geminis_documents_are_compared_by_their_messages(home):
    chat = Gemini(home)
    chat.path.unlink()
    log, chat.path = chat.path, chat.path.with_suffix(".json")

    def write(*texts):
        messages = [{"id": text[:5], "type": "user", "content": text} for text in texts]
        chat.path.write_text(json.dumps({"messages": messages, "sessionId": chat.id}))
        home.hook(chat)

    write("one")
    write("one", "zanzibar")
    assert home.trashed() == []
    write("one")
    home.ok("sessionlog", "restore", chat.id)
    assert home.found("zanzibar") == [chat.id]
    write("one", "another way " * 50)
    assert home.trashed() == [chat.id]
    home.ok("sessionlog", "trash", "--empty")
    document, chat.path = chat.path, log
    home.hook(chat.add({"sessionId": chat.id}).turn("resumed"))
    document.unlink()
    log.unlink()
    home.ok("sessionlog", "trash", "--empty")
    assert home.found() == [] and list(home.data.rglob("session-*")) == []


def test_the_users_notes_do_not_stop_logging_once_we_have_taken_our_last_line_out(home):
    (chat,) = hooked(home, "hello")
    home.write("shop/session.txt", f"{lines(chat.folder)[0]}\nmy note\n")
    chat.path.unlink()
    assert home.listed(chat.folder) == [] and lines(chat.folder) == ["my note"]
    (later,) = hooked(home, "later")
    assert logged(chat.folder) == ["note", later.id]

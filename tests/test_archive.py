import json
import os
import shutil
import time

import pytest

from sessionlog.files.lines import zstd
from tests.support.chats import Claude, Codex, Gemini, age, expired
from tests.support.home import logged


def copies(home, state="*"):
    return [
        path
        for path in home.data.glob(f"archive/v1/*/{state}/**/*.jsonl*")
        if path.suffix != ".told"
    ]


def test_a_copy_costs_no_space_and_follows_a_new_inode(home):
    home.hook(chat := Claude(home).turn("hello"))
    assert copies(home)[0].samefile(chat.path)
    home.write("new", chat.path.read_bytes()).replace(chat.path)
    home.hook(chat)
    assert [copy.samefile(chat.path) for copy in copies(home)] == [True]


@pytest.mark.parametrize("builder", [Claude, Gemini])
def test_an_expired_session_stays_everywhere_and_is_restored_by_resuming(home, builder):
    chat = expired(home, builder)
    assert home.listed(chat.folder) == logged(chat.folder) == [chat.id]
    assert [session["state"] for session in home.ccs("old", "answer")] == ["archived"]
    assert home.found("--grep", "old answer") == [chat.id]
    for command in ("preview", "export"):
        assert "an old answer" in home.ok("sessionlog", command, chat.id)
    assert [zstd().decompress(copy.read_bytes()) for copy in copies(home)] == [chat.content]
    home.fake_agent(chat.agent)
    assert f"--resume {chat.id}" in home.ok("resume", cwd=chat.folder)
    assert chat.path.read_bytes().startswith(chat.content)
    assert time.time() - chat.path.stat().st_mtime < 100
    assert [copy.samefile(chat.path) for copy in copies(home)] == [True]
    assert home.ccs()[0]["state"] == "ready"


def test_the_installer_keeps_subagents_and_side_files_of_what_was_never_logged(home):
    chat = Claude(home).turn("before the install").spill("tsenstar")
    chat.subagent("survey").reply("marmalade")
    home.ok("sessionlog", "install")
    before = {p: p.read_bytes() for p in chat.root.glob("projects/**/*") if p.is_file()}
    age(chat, 31)
    shutil.rmtree(chat.path.parent)
    assert (
        home.found("marmalade") == home.found("tsenstar") == home.listed(chat.folder) == [chat.id]
    )
    home.ok("sessionlog", "uninstall")
    assert home.found("--reindex") == [chat.id]
    home.ok("sessionlog", "restore", chat.id)
    assert {p: p.read_bytes() for p in chat.root.glob("projects/**/*") if p.is_file()} == before


def test_a_restore_overwrites_nothing(home):
    chat = expired(home)
    home.ccs()
    chat.path.write_text("something else\n")
    done = home.run("sessionlog", "restore", chat.id)
    assert done.returncode == 1 and "never overwrites" in done.stderr
    assert chat.path.read_text() == "something else\n" and copies(home, "expired")


def test_a_deliberate_deletion_leaves_at_once_and_its_copy_a_week_after_being_told(home):
    chats = [Claude(home).turn(word) for word in ("regretted", "meant")]
    for chat in chats:
        home.hook(chat)
    home.ccs()
    for chat in chats:
        chat.path.unlink()
    done = home.run("ccs")
    assert done.stdout == "" and f"sessionlog restore {chats[0].id}" in done.stderr
    assert logged(chats[0].folder) == [] and "restore" not in home.run("ccs").stderr
    home.ok("sessionlog", "restore", chats[0].id)
    for told in home.data.glob("archive/**/*.told"):
        os.utime(told, (time.time() - 8 * 86_400,) * 2)
    assert home.found() == logged(chats[0].folder) == [chats[0].id]
    assert copies(home, "deleted") == []


def test_a_move_within_the_root_and_a_missing_store_prove_nothing(home):
    home.hook(chat := Claude(home).turn("hello"))
    chat.relocate(home.folder("other"))
    assert "deleted" not in home.run("ccs").stderr
    assert [copy.samefile(chat.path) for copy in copies(home)] == [True]
    shutil.rmtree(chat.root)
    assert [session["state"] for session in home.ccs()] == ["archived"]
    home.ok("sessionlog", "restore", chat.id)
    assert [session["state"] for session in home.ccs()] == ["ready"]


def test_retention_that_was_raised_only_afterwards_does_not_make_expiry_a_deletion(home):
    expired(home)
    time.sleep(0.02)
    home.write(".claude/settings.json", '{"cleanupPeriodDays": 9999}')
    assert home.ccs()[0]["state"] == "archived"


def test_after_a_move_to_another_disk_a_links_age_is_not_trusted(home):
    home.hook(chat := Claude(home).turn("hello"))
    age(chat, 10)
    shutil.copytree(home.data, moved := home.path / "moved")
    shutil.rmtree(home.data)
    moved.rename(home.data)
    chat.path.unlink()
    home.ccs()
    assert copies(home, "linked") == [] and len(copies(home)) == 1


def test_where_a_link_is_impossible_a_copy_grows_with_the_original(home):
    chat = Claude(home).turn("one")
    hook = f"echo '{json.dumps(chat.payload())}' | sessionlog hook claude"
    more = json.dumps({"type": "user", "message": {"content": "two"}})
    script = (
        f"""mount --bind {chat.root} {chat.root}; {hook}; echo '{more}' >> {chat.path}; {hook}"""
    )
    home.ok("unshare", "-rm", "sh", "-ec", script)
    assert [copy.read_bytes() for copy in copies(home, "copied")] == [chat.path.read_bytes()]


@pytest.mark.parametrize(
    ("builder", "file", "content"),
    [
        (Claude, ".config/sessionlog/config.toml", "archive = false"),
        (Claude, ".claude/settings.json", '{"cleanupPeriodDays": 7}'),
        (Gemini, ".gemini/settings.json", '{"general": {"sessionRetention": {"maxAge": "1w"}}}'),
        (Codex, "unrelated", ""),
    ],
)
def test_no_copies_are_kept_where_they_are_unwanted_or_needless(home, builder, file, content):
    home.write(file, content)
    home.hook(chat := builder(home).turn("hello"))
    assert home.found() == logged(chat.folder) == [chat.id] and copies(home) == []


@pytest.mark.parametrize("is_expired", [False, True])
def test_forgetting_leaves_no_byte_and_no_scan_brings_it_back(home, is_expired):
    other = Claude(home).turn("stays")
    chat = expired(home, prompt="zanzibar") if is_expired else Claude(home).turn("zanzibar")
    home.hook(chat)
    assert home.found("zanzibar") == [chat.id] and chat.id in home.listed(chat.folder)
    assert (str(chat.path) in home.ok("sessionlog", "forget", chat.id)) != is_expired
    home.hook(chat)
    assert home.found("--reindex") == home.listed(chat.folder) == logged(chat.folder) == [other.id]
    assert home.found("--grep", "zanzibar") == []
    ours = [p for top in (home.data, home.cache) for p in top.rglob("*") if p.is_file()]
    assert not [p for p in ours if b"nzibar" in p.read_bytes() or chat.id in p.name]

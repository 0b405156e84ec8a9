import json
import re
import shutil
import time

import pytest

from sessionlog.agents import AGENTS
from sessionlog.archive import settling
from sessionlog.archive.upkeep import Upkeep
from sessionlog.system.problems import Problems
from sessionlog.system.settings import Settings
from tests.support.chats import Claude, Codex, Gemini, age, expired
from tests.support.home import DROP_OVERRIDE, UNPRIVILEGED, held_in, logged


def links(home):
    return list(home.data.glob("archive/v1/*/linked/**/*.jsonl"))


def test_a_session_gets_a_link_that_follows_a_new_inode_and_a_small_snapshot(home):
    home.hook(chat := Claude(home).turn("hello " * 10_000))
    home.write("new", chat.path.read_bytes()).replace(chat.path)
    home.hook(chat)
    assert [link.samefile(chat.path) for link in links(home)] == [True]
    assert held_in(home, "saved") == [chat.path.read_bytes()] and held_in(home, "trash") == []
    assert next(home.data.rglob("*.zst")).stat().st_size < 2000


@pytest.mark.parametrize("kept_by", ["resume", "ccs", "another session's hook"])
@pytest.mark.parametrize("in_background", [False, True])
def test_the_subagents_of_a_killed_turn_get_a_copy(home, kept_by, in_background):
    home.hook(chat := Claude(home).turn("hello"))
    home.ccs()
    child = chat.subagent("survey")
    if in_background:  # It first writes after its session's last hook.
        started = child.path.read_bytes()
        child.path.unlink()
        home.hook(chat)
        child.path.write_bytes(started)
    child.reply("marmalade")
    if kept_by in ("resume", "ccs"):
        home.run(kept_by, "--json", cwd=chat.folder)
    else:
        home.hook(Claude(home).turn("later"))
    age(chat, 40)
    chat.path.unlink()
    shutil.rmtree(chat.path.with_suffix(""))
    assert [session["state"] for session in home.ccs("marmalade")] == ["archived"]


def test_what_a_run_has_no_time_to_save_is_linked_and_saved_by_the_next(home):
    chats = [Claude(home).turn(f"session {n}") for n in range(4)]
    for saved in range(1, 5):
        Upkeep(Settings(), (), Problems(), budget=1).tend(
            [(AGENTS["claude"], f"{chats[0].root}/projects")], bool, lambda _: settling.ALL
        )
        assert (len(links(home)), len(held_in(home, "saved"))) == (4, saved)


@pytest.mark.parametrize("builder", [Claude, Gemini])
def test_an_expired_session_stays_everywhere_and_is_restored_by_resuming(home, builder):
    chat = expired(home, builder)
    assert home.listed(chat.folder) == logged(chat.folder) == [chat.id]
    assert [session["state"] for session in home.ccs("old", "answer")] == ["archived"]
    assert home.found("--grep", "old answer") == [chat.id]
    for command in ("preview", "export"):
        assert "an old answer" in home.ok("sessionlog", command, chat.id)
    assert held_in(home, "*") == [chat.content]
    home.fake_agent(chat.agent)
    assert f"--resume {chat.id}" in home.ok("resume", cwd=chat.folder)
    assert chat.path.read_bytes().startswith(chat.content)
    assert time.time() - chat.path.stat().st_mtime < 100
    assert [link.samefile(chat.path) for link in links(home)] == [True]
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
    assert chat.path.read_text() == "something else\n" and held_in(home, "expired")


def test_a_move_within_the_root_and_a_missing_store_prove_nothing(home):
    home.hook(chat := Claude(home).turn("hello"))
    chat.relocate(home.folder("other"))
    assert home.trashed() == []
    assert [link.samefile(chat.path) for link in links(home)] == [True]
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
    age(chat, 30 - 2 / 86_400)
    shutil.copytree(home.data, moved := home.path / "moved")
    shutil.rmtree(home.data)
    moved.rename(home.data)
    time.sleep(2.1)  # The copy's ctime now says "deleted just before it could expire".
    chat.path.unlink()
    assert [session["state"] for session in home.ccs()] == ["archived"]


def test_a_deletion_that_is_noticed_only_after_the_time_of_expiry_is_still_one(home):
    home.hook(chat := Claude(home).turn("hello"))
    age(chat, 30 - 1 / 86_400)
    time.sleep(0.02)
    chat.path.unlink()
    time.sleep(1.1)
    assert home.trashed() == [chat.id]


def test_a_stub_in_an_expired_transcripts_place_never_replaces_its_copy(home):
    chat = expired(home)
    home.hook(chat.title("Left by an agent that was still open"))
    assert [session["state"] for session in home.ccs("old")] == ["archived"]
    age(chat, 40)
    chat.path.unlink()
    home.ok("sessionlog", "restore", chat.id)
    assert chat.path.read_bytes() == chat.content


def test_a_format_that_we_cannot_read_is_archived_all_the_same(home):
    home.hook(chat := Claude(home).add({"type": "from the future"}))
    age(chat, 40)
    chat.path.unlink()
    assert home.ccs() == [] and len(held_in(home, "expired")) == 1


def test_a_shorter_file_of_the_same_name_is_no_move(home):
    chat = Claude(home).turn("early")
    home.write(chat.root / "projects/other" / chat.path.name, chat.path.read_bytes())
    home.hook(chat.turn("later"))
    whole = chat.path.read_bytes()
    age(chat, 40)
    chat.path.unlink()
    home.ccs()
    assert held_in(home, "expired") == [whole]


def test_a_session_put_back_by_hand_starts_afresh(home):
    chat = expired(home)
    home.ccs()
    chat.path.write_bytes(chat.content)
    home.hook(chat.turn("more"))
    assert held_in(home, "expired") == []


def test_one_unreadable_file_or_folder_costs_only_its_own_copy(home):
    chats = [Claude(home).turn("hello") for _ in range(5)]
    home.write(chats[2].path.with_suffix("") / "tool-results/a.txt", "").chmod(0)
    script = f'mount --bind {chats[0].root} {chats[0].root}; exec "$@"'
    home.ok("unshare", "-rm", "sh", "-c", script, "sh", *DROP_OVERRIDE, "sessionlog", "install")
    assert len(held_in(home, "*")) == 5
    next(home.data.glob("archive/v1/*/saved")).chmod(0)
    home.ok(*UNPRIVILEGED, "sessionlog", "hook", "claude", input=json.dumps(chats[0].payload()))
    assert logged(chats[0].folder) == [chats[0].id] and "cannot keep" in home.errors()


def test_where_a_link_is_impossible_a_copy_grows_with_the_original(home):
    chat = Claude(home).turn("one")
    hook = f"echo '{json.dumps(chat.payload())}' | sessionlog hook claude"
    more = json.dumps({"type": "user", "message": {"content": "two"}})
    script = (
        f"""mount --bind {chat.root} {chat.root}; {hook}; echo '{more}' >> {chat.path}; {hook}"""
    )
    home.ok("unshare", "-rm", "sh", "-ec", script)
    assert held_in(home, "*") == [chat.path.read_bytes()]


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
    assert home.found() == logged(chat.folder) == [chat.id] and held_in(home, "*") == []
    for command in ("install", "doctor") if builder is not Codex else ():
        said = home.run("sessionlog", command).stdout
        assert re.search(f"turn copies off|No copies are kept of {chat.agent}", said)
        assert not re.search(f"{chat.agent}.* so copies are kept", said)


@pytest.mark.parametrize("is_expired", [False, True])
def test_forgetting_leaves_no_byte_and_no_scan_brings_it_back(home, is_expired):
    other = Claude(home).turn("stays")
    chat = expired(home, prompt="zanzibar") if is_expired else Claude(home).turn("zanzibar")
    home.hook(chat)
    if not is_expired:  # Its side file stays behind when it moves.
        home.hook(chat.spill("zanzibar"))
        home.hook(chat.relocate(home.folder("moved")))
        other = Claude(home, home.path / "moved").turn("stays too")
        chat.folder = other.folder
        home.hook(other)
    assert home.found("zanzibar") == [chat.id] and chat.id in home.listed(chat.folder)
    assert (str(chat.path) in home.ok("sessionlog", "forget", chat.id)) != is_expired
    home.hook(chat)
    assert (
        home.found("--reindex", "--here", cwd=chat.folder)
        == home.listed(chat.folder)
        == logged(chat.folder)
        == [other.id]
    )
    assert home.found("--grep", "zanzibar") == []
    ours = [p for top in (home.data, home.cache) for p in top.rglob("*") if p.is_file()]
    assert not [p for p in ours if b"nzibar" in p.read_bytes() or chat.id in p.name]


def test_the_command_in_json_runs_as_it_stands(home):
    gone, apart = expired(home), Claude(home, root=home.path / "work").turn("hello")
    home.hook(apart)
    assert {s["id"]: s["command"][0] for s in home.ccs()} == dict.fromkeys(
        (gone.id, apart.id), "sessionlog"
    )
    assert home.ccs(env={"CLAUDE_CONFIG_DIR": str(apart.root)})[0]["command"][0] == "claude"


def test_forgetting_a_project_takes_what_a_search_lists_for_it(home):
    home.git(home.repository(), "worktree", "add", "-q", home.path / "tree")
    for folder in ("shop", "tree"):
        Claude(home, home.path / folder).turn("hello")
    assert len(home.found("--project", "shop")) == 2
    home.ok("sessionlog", "forget", "--project", "shop")
    assert home.found() == []


def test_uninstalling_says_what_only_the_archive_has(home):
    expired(home)
    said = home.ok("sessionlog", "uninstall")
    assert "only copy of 1 session" in said and "delete that folder" not in said

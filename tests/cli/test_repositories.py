"""Choosing among the sessions of a folder, and of its repository."""

import json
import os
from pathlib import Path

import pytest

from tests.support.chats import Claude, Codex


@pytest.fixture
def chats(home):
    shop = home.repository()
    home.git(shop, "worktree", "add", "-q", home.path / "trees/fix")
    return [
        Codex(home).turn("Retry failed webhooks"),
        Claude(home).turn("Sign the webhooks"),
        Claude(home, home.path / "trees/fix").turn("Mend the exporter"),
        Claude(home, home.folder("shop/api")).turn("In a subfolder"),
        Claude(home, home.folder("shopping")).turn("Elsewhere"),
    ]


def shown(home, *words):
    return home.ok("resume", *words, "show", cwd=home.folder()).split()[-1]


def test_resume_takes_the_one_session_that_an_id_a_title_or_an_agent_names(home, chats):
    assert shown(home, chats[0].id) == shown(home, "WEBHOOK", "retry") == chats[0].id
    assert shown(home, "-t", "codex") == shown(home, "1") == chats[0].id
    assert shown(home, "-t", "claude", "webhooks") == shown(home) == chats[1].id
    assert shown(home, "exporter") == chats[2].id


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["webhooks"], ["fits 2 sessions", "Retry failed", "Sign the"]),
        (["elsewhere"], ["no id or title here fits"]),
        (["-t", "pi"], ["no pi sessions"]),
    ],
)
def test_resume_starts_nothing_where_several_fit_or_none(home, chats, words, said):
    done = home.run("resume", *words, cwd=home.folder())
    assert (done.returncode, done.stdout) == (1, "")
    assert all(text in done.stderr for text in said)


def test_other_worktrees_are_listed_apart_and_their_numbers_work(home, chats):
    listed = home.ok("resume", "-l", cwd=home.folder()).splitlines()
    assert listed[2:4] == ["", "In ~/trees/fix:"] and "Mend the exporter" in listed[4]
    assert shown(home, "3") == chats[2].id
    assert home.listed(home.folder()) == [chats[0].id, chats[1].id]


def test_a_running_session_is_marked_unless_its_pid_is_now_anothers(home, chats):
    def listed(start):
        marker = {"sessionId": chats[1].id, "procStart": start}
        home.write(f".claude/sessions/{os.getpid()}.json", json.dumps(marker))
        return home.ok("resume", "-l", cwd=home.folder())

    tick = Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19]
    assert f"● {os.getpid()} Sign" in listed(tick) and home.found("is:running") == [chats[1].id]
    assert "●" not in listed("1") and home.found("is:running") == []


@pytest.mark.parametrize("folder", ["shop", "shop/api", "trees/fix"])
def test_repo_covers_subfolders_and_worktrees_from_any_of_them(home, chats, folder):
    assert set(home.found("--repo", cwd=home.path / folder)) == {chat.id for chat in chats[:4]}


def test_repo_outside_a_repository_says_so(home, chats):
    done = home.run("ccs", "--repo", cwd=chats[4].folder)
    assert done.returncode == 1 and "no git repository" in done.stderr


def test_a_worktree_shows_as_its_repository_and_is_found_by_that_name(home, chats):
    assert " · shop · " in home.ok("ccs", "exporter")
    assert home.found("in:shop exporter") == home.found("in:fix") == [chats[2].id]


def test_an_id_of_digits_and_that_of_a_hidden_session_are_ids(home, chats):
    digits = Claude(home, id="12345678-0000-4000-8000-000000000000").turn("digits")
    home.ok("sessionlog", "hide", chats[0].id)
    assert (shown(home, "12345678"), shown(home, chats[0].id)) == (digits.id, chats[0].id)


def test_a_removed_worktrees_sessions_stay_with_its_repository(home, terminal):
    top, tree = home.repository(), home.path / "beside"
    home.git(top, "worktree", "add", "-q", tree)
    home.hook(chat := Claude(home, tree).turn("hello"))
    home.git(top, "worktree", "remove", "--force", tree)
    assert home.found("--repo", cwd=top) == home.found("in:shop") == [chat.id]
    terminal(f"sessionlog resume {chat.id}").expect("continue in the repository, ~/shop")

import json
import os
import shutil

import pytest

from tests.support.chats import Claude, Codex, Opencode, Pi, Qwen
from tests.support.home import UNPRIVILEGED, lines, logged


@pytest.fixture
def chats(home):
    for program in ("claude", "codex", "pi", "opencode", "qwen"):
        home.fake_agent(program)
    made = [Claude(home).turn("oldest"), Codex(home).turn("middle"), Pi(home).turn("newest")]
    for chat in made:
        home.hook(chat)
    return made


def resume(home, *words, cwd="shop", **options):
    return home.run("resume", *words, cwd=home.path / cwd, **options)


def test_it_starts_lists_shows_and_forks(home, chats):
    claude, codex, pi = chats
    done = resume(home)
    assert (done.stdout, done.stderr) == (
        f"RAN pi --session {pi.id} IN {pi.cwd}\n",
        "Resuming pi: newest\n",
    )
    assert (
        f"--resume {claude.id} --model a b IN" in resume(home, "1", "--", "--model", "a b").stdout
    )
    assert f"RAN codex fork {codex.id}" in resume(home, "2", "--fork").stdout
    assert resume(home, "2", "show").stdout == f"codex resume {codex.id}\n"
    assert resume(home, "-l").stdout.splitlines()[1].split() == [
        "2",
        "codex",
        codex.id[:8],
        "middle",
        "5h",
    ]


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["shwo"], 1),
        (["-x"], 2),
        (["1", "2"], 1),
        (["-l", "1"], 2),
        (["--for"], 2),
        (["4"], 1),
        (["0"], 1),
    ],
)
def test_a_mistyped_argument_starts_nothing(home, chats, words, status):
    done = resume(home, *words)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (status, "", 1)


def test_a_number_means_the_row_that_was_seen(home, chats):
    resume(home, "-l")
    home.hook(chats[0].turn("from another terminal"))
    assert chats[0].id in resume(home, "1").stdout
    resume(home, "-l")
    assert chats[1].id in resume(home, "1").stdout


def test_unlogged_sessions_are_added_in_time_order_but_listing_creates_no_file(home):
    home.fake_agent("claude")
    early, between, late = (builder(home).turn("hello") for builder in (Opencode, Codex, Claude))
    assert home.listed(late.folder) == [early.id, between.id, late.id]
    assert not (late.folder / "session.txt").exists()
    home.hook(late)
    resume(home, "-l")
    assert logged(late.folder) == [early.id, between.id, late.id]


def test_a_line_goes_only_on_proof_that_its_session_did(home, chats):
    _, codex, pi = chats
    codex.path.unlink()
    pi.root.rename(away := home.path / "unmounted")
    done = resume(home, "-l")
    assert logged(pi.folder) == [chats[0].id, pi.id] and "out of reach" in done.stderr
    away.rename(pi.root)
    pi.path.parent.chmod(0)
    done = home.run(*UNPRIVILEGED, "resume", "-l", cwd=pi.folder)
    assert pi.id in logged(pi.folder) and "Permission denied" in done.stderr
    pi.path.parent.chmod(0o700)
    assert home.listed(pi.folder) == [chats[0].id, pi.id]


def test_another_machines_lines_stay_until_pruned(home, chats):
    home.write(
        "shop/session.txt", "\n".join(["qwen --resume far-away", *lines(chats[0].folder), "note"])
    )
    done = resume(home, "-l")
    assert "far-away" not in done.stdout and "1 line of sessions not on this machine" in done.stderr
    assert resume(home, "--prune").returncode == 0
    assert logged(chats[0].folder) == [*(chat.id for chat in chats), "note"]


def test_a_session_whose_line_was_deleted_is_found_by_its_id_and_can_be_brought_back(home):
    home.hook(chat := Claude(home).turn("hello"))
    (chat.folder / "session.txt").write_text("")
    assert "whose lines were deleted" in resume(home).stderr
    assert f"--resume {chat.id}" in resume(home, chat.id, "show").stdout
    home.ok("sessionlog", "unhide", chat.id)
    assert logged(chat.folder) == [chat.id]


def test_pruning_touches_only_the_folder_that_it_speaks_of(home):
    top = home.repository()
    home.write("shop/session.txt", "qwen --resume far-away\n")
    assert "Dropped 0 lines" in resume(home, "--prune", cwd=home.folder("shop/sub")).stderr
    (top / "session.txt").chmod(0o400)
    done = resume(home, "--prune")
    assert (done.returncode, logged(top)) == (1, ["far-away"]) and "Dropped" not in done.stderr


def test_a_subfolder_uses_the_nearest_parent_within_the_repository(home, chats):
    home.folder("shop/a/b")
    assert resume(home, cwd="shop/a/b").returncode == 1
    home.repository()
    done = resume(home, cwd="shop/a/b")
    assert f"IN {chats[0].cwd}\n" in done.stdout and "using those of ~/shop" in done.stderr


def test_envrc_is_loaded_through_direnv(home, chats):
    home.fake_agent("pi", "FROM_ENVRC")
    home.write("shop/.envrc", "export FROM_ENVRC=yes")
    home.ok("direnv", "allow", cwd=chats[0].folder)
    assert "FROM_ENVRC=yes" in resume(home).stdout


def test_a_missing_agent_is_named(home):
    Qwen(home).turn("hello")
    done = resume(home)
    assert done.returncode == 1 and "qwen is not on your PATH" in done.stderr


def test_an_open_session_is_not_started_twice_without_asking(home, chats, terminal):
    home.program("codex", 'echo "RAN codex $*"; [ "$1" = fork ] || sleep 60')
    screen = terminal(cwd=chats[0].folder)
    screen.enter("resume 2 &")
    screen.expect("RAN codex resume")
    assert "open in process" in resume(home, "2").stderr
    screen.enter("resume 2")
    screen.expect(r"\[f\] fork it")
    screen.enter("f")
    screen.expect("RAN codex fork")


def test_sessions_continue_in_a_renamed_folder_where_their_agent_can(home, chats):
    home.hook(opencode := Opencode(home).turn("tied to its folder"))
    home.fake_agent("opencode")
    new = chats[0].folder.rename(home.path / "renamed")
    assert "This folder was ~/shop" in resume(home, "-l", cwd=new).stderr
    assert f"RAN claude --resume {chats[0].id} IN {new}" in resume(home, "1", cwd=new).stdout
    assert f"-C {new} IN {new}" in resume(home, "2", cwd=new).stdout
    done = resume(home, "4", cwd=new)
    assert (done.returncode, done.stdout) == (1, "") and "did not move" in done.stderr
    assert {session["cwd"] for session in home.ccs()} == {str(new)}
    home.hook(chats[0].turn("in the new place"))
    assert logged(new) == [chats[1].id, chats[2].id, opencode.id, chats[0].id]
    newer = new.rename(home.path / "renamed again")
    assert len(home.listed(newer)) == 4
    assert home.found("--here", cwd=newer)[0] == chats[0].id
    home.folder("shop")
    assert {session["cwd"] for session in home.ccs()} == {str(newer)}


def test_a_move_holds_for_its_own_sessions_when_the_old_name_is_used_again(home, chats):
    home.hook(below := Claude(home, home.folder("shop/api")).turn("in a subfolder"))
    old = chats[0].folder.rename(home.path / "shop-old")
    moved = home.listed(old)
    new = home.folder("shop/api").parent
    assert home.listed(new) == [] and home.listed(old) == logged(old) == moved
    home.hook(fresh := Claude(home, new).turn("a fresh start"))
    assert home.listed(new) == logged(new) == home.found("--here", cwd=new) == [fresh.id]
    assert home.listed(old) == moved and home.listed(old / "api") == [below.id]
    older = old.rename(home.path / "shop-older")
    assert home.listed(new) == [fresh.id] and home.listed(older) == moved
    shutil.rmtree(new)
    assert home.listed(older) == moved
    older.rename(new)
    assert set(moved) <= set(home.found("--here", cwd=new))


def test_a_line_pasted_in_a_renamed_folder_keeps_being_logged(home, chats):
    new = chats[0].folder.rename(home.path / "renamed")
    home.hook(chats[0].turn("pasted").rename("Went on"), cwd=str(new))
    assert "Went on" in "".join(lines(new))


@pytest.mark.parametrize(
    ("answer", "ran"), [("g", r"\w IN \S*/shop$"), ("f", r"--fork-session IN \S*/copy$")]
)
def test_in_a_copy_it_asks_whether_to_go_there_or_fork_here(home, chats, terminal, answer, ran):
    shutil.copytree(chats[0].folder, copy := home.path / "copy")
    assert "copy of ~/shop" in resume(home, "1", cwd=copy).stderr
    screen = terminal(cwd=copy, size=(200, 30))
    screen.enter("resume 1")
    screen.expect("fork the session here")
    screen.enter(answer)
    screen.expect(ran)
    assert len(logged(chats[0].folder)) == 3


def test_a_deleted_worktree_offers_its_repository(home, chats, terminal):
    top = home.repository()
    chat = Claude(home, top / ".claude/worktrees/gone").turn("in a worktree")
    assert "is gone" in home.run("sessionlog", "resume", chat.id).stderr
    screen = terminal(size=(200, 30))
    screen.enter(f"sessionlog resume {chat.id}")
    screen.expect(r"(?s)\[r\] continue in the repository, ~/shop.*\[h\].*\[v\]")
    screen.enter("r")
    screen.expect(f"RAN claude .* IN {top}$")
    home.hook(chat.turn("in the repository"))
    assert logged(top)[-1] == chat.id


@pytest.mark.parametrize(
    "name", ["a b", 'it\'s "x" $(y) \\', "two\nlines", "日本語", os.fsdecode(b"caf\xe9")]
)
def test_any_folder_name_works(home, name):
    home.fake_agent("claude")
    home.hook(chat := Claude(home, home.repository(name)).turn("hello"))
    assert home.listed(chat.folder) == home.found("--here", cwd=chat.folder) == [chat.id]
    assert home.git(chat.folder, "status", "--porcelain") == ""
    ran = f"RAN claude --resume {chat.id} IN {chat.folder}\n"
    assert home.ok("sessionlog", "resume", chat.id) == ran
    command = home.ok("ccs", "--verbose").splitlines()[1]
    for shell in ("bash", "zsh", "fish") if "\n" not in name else ("bash", "zsh"):
        assert home.ok(shell, "-c", command) == ran


def test_an_ambiguous_id_lists_the_candidates(home):
    for id in ("abc1", "abc2"):
        Claude(home, id=id).turn(f"session {id}")
    done = home.run("sessionlog", "resume", "abc")
    assert done.returncode == 1 and "abc1" in done.stderr and "abc2" in done.stderr


def test_an_empty_folder_prints_an_empty_array(home):
    done = resume(home, "-l", "--json", cwd=home.folder())
    assert (done.returncode, json.loads(done.stdout)) == (1, [])

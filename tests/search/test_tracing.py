"""From a commit or a line back to the session."""

import time

import pytest

from tests.support.chats import Claude, Codex, Opencode
from tests.support.home import wait_for

OLD = "import os\n\n\ndef shared_helper():\n    return os.environ\n"
NEW = "def retry_webhook(event):\n    delay = backoff(event.attempts)\n\n    return\n"


@pytest.fixture
def repository(home):
    top = home.repository("checkout")
    home.write("checkout/src/hooks.py", OLD)
    commit(home, top, "Start")
    return top


def commit(home, top, subject):
    home.git(top, "add", ".")
    home.git(top, "commit", "-qm", subject)
    return home.git(top, "rev-parse", "HEAD").strip()


def writer(home, text=NEW, folder="/elsewhere/tree", failed=False, **options):
    chat = Claude(home, folder, **options).turn("Something else first").prompt("Make them retry")
    edit = {"file_path": f"{folder}/src/hooks.py", "old_string": "x", "new_string": f"x\n{text}"}
    return chat.call("Edit", edit, "said", failed=failed).turn("Thanks a lot for that")


def traced(home, top, *words):
    return [(s["id"], s["evidence"]) for s in home.ccs(*words, cwd=top)]


def test_a_commit_leads_to_its_writers_and_their_prompts_best_first(home, repository):
    most, some = writer(home, headless=True), writer(home, NEW.partition("\n")[0])
    for text, options in ((NEW, {"failed": True}), (NEW, {"at": time.time() + 200}), (OLD, {})):
        writer(home, text, **options)
    home.write("checkout/src/hooks.py", OLD + NEW.replace("    ", "\t") + "    return os.environ\n")
    commit(home, repository, "Retry")
    assert traced(home, repository, "--commit", "HEAD") == [
        (most.id, "wrote 3 of 4 added lines"),
        (some.id, "wrote 1 of 4 added lines"),
    ]
    printed = home.ok("ccs", "--commit", "HEAD", "-n", "1", cwd=repository / "src")
    assert "Make them retry" in printed and "Edit src/hooks.py: delay = backoff" in printed


@pytest.mark.parametrize("words", [["--regex", "Som.*first"], ["--grep", "ing else"], ["else"]])
def test_words_and_patterns_choose_among_the_writers(home, repository, words):
    chat = writer(home)
    Claude(home).turn("Something else first")
    home.write("checkout/src/hooks.py", OLD + NEW)
    commit(home, repository, "Retry")
    assert home.found("--commit", "HEAD", *words, cwd=repository) == [chat.id]
    assert home.found("--commit", "HEAD", *words[:-1], "nowhere", cwd=repository) == []


def test_a_sub_agents_patch_a_database_and_a_rename_hold(home, repository):
    patch = "".join(f"+{line}\n" for line in NEW.splitlines())
    patch = f"*** Begin Patch\n*** Update File: src/hooks.py\n@@\n{patch}*** End Patch"
    parent = Claude(home).prompt("delegate")
    parent.subagent("helper").call("Write", {"file_path": "src/hooks.py", "content": NEW})
    chats = [parent, Codex(home).prompt("go").call("apply_patch", {"input": patch})]
    chats.append(
        Opencode(home)
        .prompt("go")
        .call("edit", {"filePath": "src/hooks.py", "oldString": "", "newString": NEW})
    )
    home.write("checkout/src/hooks.py", OLD * 5)
    commit(home, repository, "More")
    home.git(repository, "mv", "src/hooks.py", "src/ré named.py")
    home.write("checkout/src/ré named.py", OLD * 5 + NEW)
    commit(home, repository, "Retry")
    assert set(home.found("--commit", "HEAD", cwd=repository)) == {chat.id for chat in chats}


def test_its_own_git_commit_counts_even_after_a_rebase(home, repository):
    home.write("checkout/by-hand.txt", "nothing that an agent wrote")
    digest = commit(home, repository, "Add a note")
    chat = Claude(home, repository, at=time.time() - 5).prompt("Commit it")
    chat.shell("git commit -m 'Add a note'", f"[main {digest[:7]}] Add a note")
    Claude(home, at=time.time() - 5).prompt("Only look").shell("git log", f"{digest} Add a note")
    assert traced(home, repository, "--commit", digest) == [(chat.id, "made the commit")]
    home.git(repository, "commit", "-q", "--amend", "--no-edit", "--author=other <o@example.com>")
    assert traced(home, repository, "--commit", "HEAD") == [
        (chat.id, f"made the commit, as {digest[:7]}")
    ]


def test_a_commit_that_only_removes_is_traced_by_that(home, repository):
    edit = {"file_path": "/x/src/hooks.py", "old_string": OLD, "new_string": "import os\n"}
    chat = Claude(home).prompt("Drop it").call("Edit", edit)
    home.write("checkout/src/hooks.py", "import os\n")
    commit(home, repository, "Drop")
    assert traced(home, repository, "--commit", "HEAD") == [
        (chat.id, "took out 2 of 2 removed lines")
    ]


@pytest.mark.parametrize("state", ["committed", "changed", "untracked"])
def test_a_line_or_a_file_leads_to_its_writer(home, repository, state):
    chat = writer(home)
    if state == "untracked":
        home.git(repository, "rm", "-q", "--cached", "src/hooks.py")
        home.git(repository, "commit", "-qm", "Untrack")
    home.write("checkout/src/hooks.py", (OLD + NEW).replace("\n", "\r\n"))
    if state == "committed":
        commit(home, repository, "Retry")
    for line in (6, 8, 9):
        ((id, evidence),) = traced(home, repository / "src", "--blame", f"hooks.py:{line}")
        assert id == chat.id and evidence.startswith("wrote this line") == (line != 8)
    assert traced(home, repository, "--blame", "src/hooks.py") == [(chat.id, "wrote 3 of 6 lines")]
    done = home.run("ccs", "--blame", "src/hooks.py:4", cwd=repository)
    assert done.returncode == 1 and "No session shows evidence of src/hooks.py:4" in done.stderr


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["--commit", "nonsense"], 1, "no commit"),
        (["--commit=--output=x"], 1, "no commit"),
        (["--commit", ""], 1, "no commit"),
        (["--blame", "absent.py:3"], 1, "is no file"),
        (["--blame", "src/hooks.py:99"], 1, "has 5 lines"),
        (["--blame", "../.test-bin/ccs"], 1, "no git repository"),
        (["--blame", "a", "--commit", "b"], 2, "do not go together"),
    ],
)
def test_wrong_input_is_named(home, repository, words, status, said):
    done = home.run("ccs", *words, cwd=repository)
    assert (done.returncode, done.stdout) == (status, "") and said in done.stderr


def test_the_picker_shows_the_evidence_and_opens_the_page_on_the_call(home, repository, terminal):
    chat = writer(home)
    Claude(home).turn("unrelated")
    home.write("checkout/src/hooks.py", OLD + NEW)
    home.program("browser", 'echo "$1" > ~/opened')
    screen = terminal(cwd=repository, size=(140, 50), env={"BROWSER": "browser"})
    screen.enter("ccs --blame src/hooks.py:7")
    screen.expect("(?s)1 of 2 · behind src/hooks.py:7.*wrote this line.*Make them retry")
    screen.press("C-v")
    opened = home.path / "opened"
    address = wait_for(lambda: opened.exists() and opened.read_text())
    assert chat.id in address and "find=delay+%3D+backoff" in address


@pytest.mark.parametrize("length", [7, 9, 40])
@pytest.mark.parametrize("printed", [7, 40])
def test_a_hash_of_any_length_is_a_search_word(home, length, printed):
    digest = "83c840a2c85fe3fda5a25cc24d5669040a42c9c2"
    in_output = Claude(home).prompt("go").shell("git log", f"{digest[:printed]} Mend")
    Claude(home).turn("another", f"It is {digest[:6]}f")
    assert home.found(digest[:length]) == [in_output.id]
    said = Claude(home).turn("hello", f"Committed as {digest[:printed]}.")
    assert said.id in home.found(digest[:length].upper())


def test_a_line_leads_to_the_turn_and_the_session_that_first_wrote_it(home, repository):
    chat = Claude(home, repository).prompt("Write it")
    chat.call("Write", {"file_path": "s.py", "content": NEW}).prompt("Add a timeout")
    chat.call("Edit", {"file_path": "s.py", "old_string": "", "new_string": "TIMEOUT = 30_000"})
    whole = f"{NEW}TIMEOUT = 30_000\n# One more comment.\n"
    Claude(home, repository).prompt("Comment").call(
        "Write", {"file_path": "s.py", "content": whole}
    )
    home.write("checkout/s.py", whole)
    (found,) = home.ccs("--blame", "s.py:5", cwd=repository)
    assert found["id"] == chat.id
    assert [m["text"] for m in found["matches"]] == ["Add a timeout", "Edit s.py: TIMEOUT = 30_000"]


def test_common_lines_and_a_common_subject_are_no_evidence(home, repository):
    common = 'import subprocess\nif __name__ == "__main__":\n'
    other = Claude(home, at=time.time() - 20).prompt("go")
    other.call("Write", {"file_path": "deep/main.py", "content": "#!/bin/env python\n"})
    other.call("Write", {"file_path": "deep/main.py", "content": common})
    home.write("checkout/main.py", f"{common}    sell_everything()\n")
    commit(home, repository, "Sell")
    assert traced(home, repository, "--commit", "HEAD") == []
    other.shell("git commit -am wip", "[main 1234abc] wip")
    home.write("checkout/other.py", "by_my_own_hand()\n")
    commit(home, repository, "wip")
    assert traced(home, repository, "--commit", "HEAD") == []

import pytest
from playwright.sync_api import expect

from sessionlog.agents import commits
from tests.support.chats import Claude, Codex, Copilot, Cursor, Gemini, Opencode, Pi, Qwen
from tests.support.more_chats import Cline, Crush, Droid, Goose, Grok, Hermes, Kilo, Kimi, Omp, Vibe
from tests.web.browsing import EDIT, long_chat, settle

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n a\n-b\n+c\n+d\n*** End Patch"
TEXTS = {"old_text": "a\nb", "new_text": "a\nc\nd"}
# Each agent's own tool and arguments for the same edit.
EDITS = {
    Claude: ("Edit", EDIT),
    Codex: ("apply_patch", {"input": PATCH}),
    Opencode: ("edit", {"filePath": "a.py", "oldString": "a\nb", "newString": "a\nc\nd"}),
    Pi: ("edit", {"path": "a.py", "edits": [{"oldText": "a\nb", "newText": "a\nc\nd"}]}),
    Cursor: ("StrReplace", {"path": "a.py", "old_string": "a\nb", "new_string": "a\nc\nd"}),
    Gemini: ("replace", EDIT),
    Qwen: ("edit", EDIT),
    Copilot: ("edit", {"path": "a.py", "old_str": "a\nb", "new_str": "a\nc\nd"}),
    Kilo: ("edit", {"filePath": "a.py", "oldString": "a\nb", "newString": "a\nc\nd"}),
    Grok: ("search_replace", EDIT),
    Kimi: ("Edit", {"path": "a.py", "old_string": "a\nb", "new_string": "a\nc\nd"}),
    Cline: ("editor", {"path": "a.py", **TEXTS}),
    Goose: ("edit", {"path": "a.py", "before": "a\nb", "after": "a\nc\nd"}),
    Vibe: (
        "file_system.search_replace",
        {"file_path": "a.py", "content": [{"old_str": "a\nb", "new_str": "a\nc\nd"}]},
    ),
    Omp: ("edit", {"path": "a.py", "edits": [TEXTS]}),
    Hermes: ("patch", {"path": "a.py", "old_string": "a\nb", "new_string": "a\nc\nd"}),
    Crush: ("edit", EDIT),
    Droid: ("Edit", {"file_path": "a.py", "old_str": "a\nb", "new_str": "a\nc\nd"}),
}


@pytest.mark.parametrize("builder", EDITS)
def test_every_agents_edits_and_commits_are_shown(home, visit, builder):
    chat = builder(home).prompt("Mend it").call(*EDITS[builder], "ok")
    chat.shell("git commit -am Mend", "[main 1a2b3c4] Mend a.py\n 1 file changed")
    home.run("resume", "-l", cwd=chat.folder)
    page = visit(f"{chat.id}/changes")
    expect(page.locator(".file summary")).to_have_text("a.py +2 -1 1 edit")
    expect(page.locator(".file :is(.gd, .gi)")).to_have_text(["-b", "+c\n+d"])
    expect(page.locator(".commits li")).to_contain_text("1a2b3c4 Mend a.py")


def test_a_files_diffs_are_in_order_and_lead_to_their_turns_in_the_export_too(home, visit):
    chat = long_chat(home, 60).prompt("Write it")
    chat.call("Write", {"file_path": f"{chat.cwd}/a.py", "content": "a\nb\n"})
    chat.call("Edit", EDIT | {"file_path": "refused.py"}, "no such text", failed=True)
    chat.subagent("The helper").call("Edit", EDIT)
    chat.prompt("Once more").call("Edit", EDIT | {"old_string": "d", "new_string": "last"})
    home.ok("sessionlog", "export", chat.id, "-o", "out.html")
    page = visit(chat.id)
    exported = (home.path / "out.html").as_uri()
    for address, opener in ((page.url, ".to-changes"), (exported, "#changes > summary")):
        page.goto(address)
        page.click(opener)
        expect(page.locator(".file summary")).to_have_text("a.py +5 -2 3 edits")
        expect(page.locator(".origin a")).to_contain_text(["Write it", "The helper", "Once more"])
        for nth in (2, 1):
            page.locator(".origin a").nth(nth).click()
            expect(page.locator("[aria-current]", has_text="a.py")).to_be_in_viewport()
            page.go_back()
            expect(page.locator(".file summary")).to_be_visible()
            settle(page)


def test_a_patch_is_split_by_file(home, visit):
    parts = ["Add File: new.py\n+one", "Update File: old.py\n*** Move to: moved.py\n@@\n-x\n+y"]
    patch = "\n*** ".join(["*** Begin Patch", *parts, "Delete File: gone.py", "End Patch"])
    chat = Codex(home).prompt("go").shell(f"cd sub && apply_patch <<'EOF'\n{patch}\nEOF", "ok")
    expect(visit(f"{chat.id}/changes").locator(".file summary")).to_have_text(
        ["sub/gone.py +0 -0 1 edit", "sub/moved.py +1 -1 1 edit", "sub/new.py +1 -0 1 edit"]
    )


@pytest.mark.parametrize(
    ("command", "output", "made"),
    [
        ("git -C a commit -m x", "[fix/a (root-commit) 1a2b3c4] x", [("1a2b3c4", "x")]),
        ("git cherry-pick 9f", "[detached HEAD 1a2b3c4] x", [("1a2b3c4", "x")]),
        ("git add . && git commit -qm 'Mend it'", "", [("", "Mend it")]),
        (
            "git commit -q -F - <<'E'\nMend it\nE\ngit log",
            "1a2b3c4 Mend it",
            [("1a2b3c4", "Mend it")],
        ),
        ("git commit -m 'a -q b'", "nothing to commit", []),
        ("git commit -m 'x' -q", "", [("", "x")]),
        ("git commit -q --amend --no-edit", "", [("", "")]),
        ("git --no-pager commit -m x", "[main 1a2b3c4] x", [("1a2b3c4", "x")]),
        ('git -C "/my dir" -c user.name="A B" commit -qm x', "", [("", "x")]),
        ("git commit -m 'x' | tail -1", " 1 file changed, 1 insertion(+)", [("", "x")]),
        ("git merge --no-ff fix/a", "Merge made by the 'ort' strategy.", [("", "Merge fix/a")]),
        ("git commit -qm x || true", "nothing to commit, working tree clean", []),
        ("cat > a.sh <<'E'\ngit commit -qm x\nE\nchmod +x a.sh", "", []),
        ("cat notes.txt", "[main 1a2b3c4] x", []),
    ],
)
def test_a_commit_is_told_by_what_git_printed(command, output, made):
    assert commits.made_by(command, output, failed=False) == made


def test_a_commit_stands_though_the_push_after_it_failed():
    command = "git commit -qm x && git push"
    assert commits.made_by(command, "error: failed to push some refs", failed=True) == [("", "x")]
    assert commits.made_by(command, "pre-commit: 3 errors", failed=True) == []


def test_the_view_follows_and_leaves_out_an_edit_that_awaits_approval(home, visit):
    chat = Claude(home).prompt("go").call("Write", {"file_path": "__init__.py", "content": ""})
    chat.call("NotebookEdit", {"notebook_path": "n.ipynb", "new_source": "x = 1"})
    chat.shell("git commit --amend -m x", "[main 1a2b3c4] x").call("Edit", EDIT)
    *earlier, result = chat.path.read_bytes().splitlines(keepends=True)
    chat.path.write_bytes(b"".join(earlier))
    page = visit(f"{chat.id}/changes")
    expect(page.locator(".file .path")).to_have_text(["__init__.py", "n.ipynb"])
    expect(page.locator(".commits .badge")).to_have_text("amends an earlier one")
    page.locator(".file summary").last.click()
    chat.path.write_bytes(b"".join([*earlier, result]))
    expect(page.locator(".file .path")).to_have_text(["__init__.py", "a.py", "n.ipynb"])
    expect(page.locator(".file").last).not_to_have_attribute("open", "")

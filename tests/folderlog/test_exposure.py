import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionlog.folderlog import ignore_rules
from tests.support.chats import Claude, Codex
from tests.support.home import lines

PACKAGE = '{"name": "shop", "version": "1.0.0"}'


@pytest.mark.parametrize("folder", ["shop", "shop/src/deep"])
@pytest.mark.parametrize(
    ("marker", "content", "ignore_file", "rule"),
    [
        ("package.json", PACKAGE, ".gitignore", "session.txt"),
        ("pyproject.toml", "[project]", ".gitignore", "\ufeffsession.txt\r\n\r\n"),
        ("setup.py", "", ".gitignore", "*.txt"),
        ("Dockerfile", "COPY . .", ".dockerignore", "**/session.txt"),
        (".hg/requires", "", ".hgignore", "session.txt"),
        (".hg/requires", "", ".hgignore", "syntax: glob\n*.txt"),
        (".gitignore", "!*.txt", ".gitignore", "!*.txt\nsession.txt"),
    ],
)
def test_lines_have_no_titles_while_a_tool_would_ship_them(
    home, folder, marker, content, ignore_file, rule
):
    home.repository()
    earlier = Codex(home, home.folder(folder)).turn("private plan")
    home.hook(earlier)
    home.write(f"shop/{marker}", content)
    home.hook(chat := Claude(home, earlier.folder).turn("secret plan"))
    assert lines(chat.folder) == [f"codex resume {earlier.id}", f"claude --resume {chat.id}"]
    first, second = (home.run("resume", "-l", cwd=chat.folder) for _ in range(2))
    assert f"session.txt in ~/shop/{ignore_file}" in first.stderr and second.stderr == ""
    assert "secret plan" in second.stdout and "plan" not in "".join(lines(chat.folder))
    home.write(f"shop/{ignore_file}", rule)
    home.listed(chat.folder)
    assert [line.partition("# ")[2] for line in lines(chat.folder)] == [
        "private plan",
        "secret plan",
    ]


@pytest.mark.parametrize(
    ("files", "titled"),
    [
        ({"shop/Dockerfile": "", "shop/.dockerignore": "session.txt"}, False),
        ({"shop/Dockerfile": "", "shop/.dockerignore": "*\n!src"}, False),
        ({"shop/Dockerfile": "", "shop/.dockerignore": "src"}, True),
        ({"shop/setup.py": "", "shop/.gitignore": "*.txt", "shop/MANIFEST.in": "graft src"}, False),
        (
            {"shop/setup.py": "", "shop/.gitignore": "*.txt", "shop/MANIFEST.in": "include *.txt"},
            True,
        ),
        ({"shop/.hg/requires": "", "shop/.hgignore": "(a*)*b(\n^session"}, False),
        ({"shop/Dockerfile.dev": ""}, False),
        ({"shop/compose.yaml": "services: {app: {build: .}}"}, False),
        ({"shop/compose.yaml": "services: {db: {image: postgres}}"}, True),
        ({"shop/pyproject.toml": 'artifacts = ["*.txt"]', "shop/.gitignore": "*.txt"}, False),
        (
            {
                "shop/setup.py": "",
                "shop/.gitignore": "*.txt",
                "shop/MANIFEST.in": "global-include *.md \\\n *.txt",
            },
            False,
        ),
        ({"package.json": PACKAGE}, True),
    ],
)
def test_each_tool_is_judged_by_its_own_rules(home, files, titled):
    for name, content in files.items():
        home.write(name, content)
    home.hook(chat := Claude(home, home.folder("shop/src")).turn("secret plan"))
    assert ("secret plan" in lines(chat.folder)[0]) == titled


@pytest.mark.parametrize(
    ("listed", "files"),
    [
        (None, {}),
        (None, {".gitignore": "session.txt"}),
        (None, {".gitignore": "session.txt", ".npmignore": "dist"}),
        (None, {".gitignore": "/session.txt"}),
        (None, {"lib/.npmignore": "*.txt"}),
        (["dist"], {}),
        (["lib"], {".gitignore": "session.txt"}),
        (["lib", "!**/session.txt"], {}),
        (["./lib/*"], {}),
        (["lib/**/*.{js,txt}"], {}),
        (["lib/**/*.{js,css}"], {}),
    ],
)
def test_a_title_is_left_out_exactly_where_npm_packs_the_file(home, tool, listed, files):
    package = json.loads(PACKAGE) | ({"files": listed} if listed else {})
    for name, content in {"package.json": json.dumps(package), **files}.items():
        home.write(f"shop/{name}", content)
    home.hook(chat := Claude(home, home.folder("shop/lib")).turn("secret plan"))
    path = {"PATH": f"{tool('node').rpartition('/')[0]}:{home.env['PATH']}"}
    pack = tool("npm"), "pack", "--dry-run", "--json", "--offline", "--no-update-notifier"
    packed = "lib/session.txt" in home.ok(*pack, cwd=chat.folder.parent, env=path)
    assert packed == ("secret plan" not in lines(chat.folder)[0])


@pytest.mark.parametrize("by", ["hook", "resume", "install"])
def test_a_new_package_takes_the_titles_out_of_all_its_folders(home, by):
    home.hook(below := Claude(home, home.folder("shop/src")).turn("secret plan"))
    home.write("shop/package.json", PACKAGE)
    if by == "hook":
        home.hook(Claude(home).turn("npm init"))
    else:
        home.run(*(["resume", "-l"] if by == "resume" else ["sessionlog", by]), cwd=home.folder())
    assert lines(below.folder) == [f"claude --resume {below.id}"]


def test_any_rules_mean_what_git_says_they_do(home):
    top = home.repository()
    home.folder("shop/a/b")
    names = st.sampled_from(["a", "b", "*", "**", "session.txt", "*.txt", "s?ssion.[a-t]xt", "x"])
    patterns = st.lists(names, min_size=1, max_size=3).map("/".join)
    rules = st.tuples(st.sampled_from(["", "!", "/", "!/"]), patterns, st.sampled_from(["", "/"]))
    paths = ["session.txt", "a/session.txt", "a/b/session.txt"]

    @settings(max_examples=150)
    @given(st.lists(rules.map("".join), max_size=4))
    def check(written):
        (top / ".gitignore").write_text("\n".join(written))
        ignored = home.run("git", "check-ignore", *paths, cwd=top).stdout.split()
        assert [path for path in paths if ignore_rules.git(written, path)] == ignored

    check()


@pytest.mark.parametrize("own_file", [None, "dotfiles/ignore"])
def test_a_folder_that_becomes_a_repository_after_its_only_turn_commits_nothing(home, own_file):
    if own_file:
        home.write(own_file, ".DS_Store\n")
        home.git(home.path, "config", "--global", "core.excludesFile", f"~/{own_file}")
    said = home.ok("sessionlog", "install")
    assert f"git to ignore: ~/{own_file or '.config/git/ignore'}" in said
    home.hook(chat := Claude(home).turn("start a project"))
    home.git(chat.folder, "init", "-q")
    assert home.git(chat.folder, "add", "-A", "--dry-run") == ""
    home.ok("sessionlog", "uninstall")
    assert "session.txt" in home.git(chat.folder, "add", "-A", "--dry-run")
    assert not own_file or (home.path / own_file).read_text() == ".DS_Store\n"

import json
from zlib import crc32

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionlog.system import json_edits, jsonc
from tests.setup.installed import run_installed_hook
from tests.support.chats import Claude, Codex, Gemini, Pi, expired
from tests.support.home import Home, held_in, lines, logged


@pytest.mark.parametrize("found_by", ["install", "doctor"])
@pytest.mark.parametrize(
    ("builder", "root", "hook_file"),
    [
        (Claude, ".claude-work", "settings.json"),
        (Claude, ".claude-acme2025", "settings.json"),
        (Codex, ".codex_personal", "hooks.json"),
        (Gemini, ".gemini2/.gemini", "settings.json"),
        (Pi, ".pi/agent-work", "extensions/sessionlog.js"),
    ],
)
def test_a_sibling_home_is_found_hooked_and_named(home, found_by, builder, root, hook_file):
    if found_by == "doctor":
        home.ok("sessionlog", "install")
    chat = builder(home, root=home.path / root).turn("second account")
    assert f"another home of {chat.agent}, ~/{root}" in home.run("sessionlog", found_by).stdout
    assert f"hook {chat.agent}" in (chat.root / hook_file).read_text() and home.found() == [chat.id]
    assert "another home" not in home.run("sessionlog", found_by).stdout
    home.ok("sessionlog", "uninstall")
    assert not (chat.root / hook_file).exists()


def test_a_home_that_an_alias_names_is_found_and_a_backup_or_another_tools_is_not(home):
    home.write(".bashrc", "alias acme='CLAUDE_CONFIG_DIR=$HOME/clients/acme claude'\n")
    home.folder("clients/acme")
    home.write(".claude-code-router/projects/config.json", "{}")
    Claude(home).path.parent.mkdir(parents=True, exist_ok=True)
    for name in (".claude.bak", ".claudebackup", ".claude.prev", ".claude-2026-05-01"):
        Claude(home, root=home.path / name).turn("deleted since")
    home.ok("sessionlog", "install")
    hooked = {path.parent.name for path in home.path.rglob("settings.json")}
    assert hooked == {".claude", "acme"} and home.found() == []
    assert "~/.claude.prev, and took it for a backup" in home.ok("sessionlog", "doctor")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('export CLAUDE_CONFIG_DIR="$HOME/accounts/my work"', "my work"),
        ('alias w="CLAUDE_CONFIG_DIR=\\"${HOME}/accounts/my\\" claude"', "my"),
        ("alias w='export CLAUDE_CONFIG_DIR=~/accounts/my'", "my"),
        ("set -lx CLAUDE_CONFIG_DIR ~/accounts/my; claude", "my"),
        ('w() { CLAUDE_CONFIG_DIR=~/".claude-$1" claude; }', None),
        ('w() { CLAUDE_CONFIG_DIR=~/accounts/"$1" claude; }', None),
        ('w() { CLAUDE_CONFIG_DIR="$HOME/accounts/my $1" claude; }', None),
        ("w() { CLAUDE_CONFIG_DIR=~/accounts/my\\ work claude; }", None),
    ],
)
def test_only_a_whole_plain_path_in_a_start_up_file_names_a_home(home, line, named):
    home.write(".aliases", f"{line}\n")
    for name in ("my", "my work"):
        home.folder(f"accounts/{name}")
    home.ok("sessionlog", "install")
    hooked = {path.parent.name for path in home.path.rglob("settings.json")}
    assert hooked - {".claude"} == ({named} if named else set())


@pytest.mark.parametrize("shell", ["bash", "zsh -f -i"])
@pytest.mark.parametrize("case", ["second account", "archived", "archived, noticed by a hook"])
def test_a_line_that_the_agent_could_not_run_goes_through_us(home, shell, case):
    home.fake_agent("claude", "CLAUDE_CONFIG_DIR")
    if case == "second account":
        home.hook(chat := Claude(home, root=home.path / ".claude-work").turn("an old question"))
    else:
        chat = expired(home)
        home.ccs() if case == "archived" else home.hook(Claude(home).turn("later"))
    line = lines(chat.folder)[0]
    assert line == f"sessionlog resume {chat.id}  # an old question"
    ran = home.ok(*shell.split(), input=f"{line}\n", cwd=chat.folder, start_new_session=True)
    variable = chat.root if case == "second account" else "unset"
    assert f"RAN claude --resume {chat.id} IN {chat.cwd} CLAUDE_CONFIG_DIR={variable}" in ran
    assert logged(chat.folder).count(chat.id) == 1 and chat.path.exists()
    assert lines(chat.folder)[0].startswith("claude") == (case != "second account")


def test_such_a_line_is_ours_without_the_ledger_too(home):
    home.settings('[roots]\nclaude = ["~/work"]')
    chat = Claude(home, root=home.path / "work").turn("hello")
    home.write("renamed/session.txt", f"sessionlog resume far-away\nsessionlog resume {chat.id}\n")
    chat.folder.rmdir()
    done = home.run("resume", "-l", cwd=home.path / "renamed")
    assert chat.id[:8] in done.stdout and "1 line of sessions not on this machine" in done.stderr
    home.ok("resume", "--prune", cwd=home.path / "renamed")
    assert lines(home.path / "renamed") == [f"sessionlog resume {chat.id}  # hello"]


def test_settings_that_are_synced_between_two_homes_serve_both(home):
    alice, bob = Home(home.path / "alice"), Home(home.path / "Users/bob")
    for name in ("resume", "ccs", "sessionlog"):  # Its data is where a Mac has it.
        launcher = bob.bin / name
        launcher.write_text(launcher.read_text().replace(".local/share", "Library/Support"))
    for each in (alice, bob):
        each.ok("sessionlog", "install")
    settings = [(each.path / ".claude/settings.json").read_text() for each in (alice, bob)]
    assert settings[0] == settings[1] and str(home.path) not in settings[0]
    for each in (alice, bob):
        run_installed_hook(each, chat := Claude(each).turn("hello"))
        assert logged(chat.folder) == [chat.id]


def test_codex_is_to_review_our_changed_hook_once_and_no_other_entry_moves(home):
    def entry(command):
        return {"hooks": [{"type": "command", "command": command}]}

    def approve(hash):
        state = '[hooks.state."{}:{}:0:0"]\ntrusted_hash = "sha256:{}"\n'
        home.write(
            ".codex/config.toml",
            "".join(state.format(path, e, hash) for e in ("session_start", "stop", "session_end")),
        )

    def awaited(command):
        return "Hooks need review" in home.run("sessionlog", command).stdout

    earlier = entry(f"{home.data}/bin/sessionlog hook codex >/dev/null 2>&1 || true")
    events = {"Stop": [earlier, entry("mine")], "SessionEnd": [earlier]}
    path = home.write(".codex/hooks.json", json.dumps({"hooks": events}))
    approve("of the earlier command")
    assert awaited("install") and awaited("doctor")
    upgraded = path.read_text()
    assert json.loads(upgraded)["hooks"]["Stop"][1] == entry("mine")
    approve("of the new one")
    assert not awaited("install") and not awaited("doctor") and path.read_text() == upgraded


COMMENTED = """\
// My settings
{
  /* "hooks": {}, */
  "ui": {"theme": "https://not-a-comment"}, // why
  "hooks": {
    "AfterAgent": [
      {"hooks": [{"type": "command", "command": "ding"}]} // a bell
    ]
  }
  // the end
}
"""


@pytest.mark.parametrize("agent", ["gemini", "qwen"])
@pytest.mark.parametrize(
    "saved",
    [
        COMMENTED,
        COMMENTED.replace("\n", "\r\n"),
        "{ // nothing yet\n}",
        '{\n  "hooks": {\n    // "BeforeTool": []\n  }\n}\n',
        '{\n  "hooks": {\n    "SessionEnd": [\n      // for later\n    ]\n  }\n}\n',
    ],
)
def test_comments_stay_in_the_settings_of_agents_that_accept_them(home, agent, saved):
    path = home.write(f".{agent}/settings.json", saved)
    home.ok("sessionlog", "install")
    assert f"hook {agent}" in str(jsonc.read(str(path))["hooks"])
    for comment in ("// My settings", '/* "hooks": {}, */', "// why", "// a bell", "// the end"):
        assert (comment in saved) == (comment in path.read_text())
    assert "FAULT" not in home.ok("sessionlog", "doctor")
    home.ok("sessionlog", "uninstall")
    assert path.read_bytes() == saved.encode()


VALUES = st.recursive(
    st.none() | st.integers(2, 9) | st.sampled_from(["", "//", '"/*', "é"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES)


@given(
    OBJECTS, OBJECTS, st.sampled_from([None, 2, "\t"]), st.sampled_from(["", " // c", "/* c */"])
)
def test_any_value_can_be_edited_into_any_other(before, after, indent, comment):
    text = json.dumps(before, indent=indent).replace("\n", f"{comment}\n")
    edited = json_edits.with_value(f"// top\n{text}", after)
    assert json.loads(jsonc.blanked(edited)) == after and edited.startswith("// top\n")


@pytest.mark.parametrize("switch", ["enabled", "disabled"])
def test_doctor_knows_geminis_off_switches(home, switch):
    path = home.write(".gemini/settings.json", "{}")
    home.ok("sessionlog", "install")
    settings = json.loads(path.read_text())
    ours = settings["hooks"]["AfterAgent"][0]["hooks"][0]["command"]
    settings["hooksConfig"] = {switch: False if switch == "enabled" else [ours]}
    path.write_text("// mine\n" + json.dumps(settings))
    assert f"hooksConfig.{switch}" in home.run("sessionlog", "doctor").stdout


def test_a_short_retention_is_seen_among_comments(home):
    home.write(
        ".gemini/settings.json", '{ // mine\n"general": {"sessionRetention": {"maxAge": "1w"}}}'
    )
    home.hook(Gemini(home).turn("hello"))
    assert held_in(home, "*") == []


def test_the_block_goes_where_zsh_itself_looks(home):
    home.write(".zshenv", "echo hello; ZDOTDIR=~/.config/zsh\n")
    assert "zsh block: ~/.config/zsh/.zshrc" in home.ok("sessionlog", "install")
    assert "zsh loads the block" in home.ok("sessionlog", "doctor")
    home.ok("sessionlog", "uninstall")
    assert not list(home.path.rglob(".zshrc"))


@pytest.mark.parametrize(
    ("shell", "file"),
    [("bash", ".bashrc"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")],
)
def test_doctor_asks_each_shell_whether_the_block_loads(home, tool, shell, file):
    tool(shell)
    home.write(file, "return\n")
    home.ok("sessionlog", "install")
    assert (
        f"FAULT  a new {shell} does not load the block" in home.run("sessionlog", "doctor").stdout
    )


@pytest.mark.parametrize("name", ["updates.jsonl", "abc.jsonl"])
@pytest.mark.parametrize("says_so", [False, True])
def test_a_hook_takes_nothing_from_another_programs_folder(home, name, says_so):
    record = '{"params": {"update": {"sessionUpdate": "user_message_chunk"}}}\n'
    path = home.write(f".grok/sessions/%2Fshop/abc/{name}", record)
    payload = {"session_id": "abc", "transcript_path": str(path), "cwd": str(home.folder())}
    payload |= {"hookEventName": "stop"} if says_so else {}
    home.ok("sessionlog", "hook", "claude", input=json.dumps(payload))
    assert held_in(home, "*") == lines(home.folder()) == [] and home.errors() == ""
    assert "claude hook: ~/.grok" not in home.ok("sessionlog", "install")


def test_what_the_first_release_took_from_such_a_folder_is_let_go(home):
    theirs = home.write(".grok/sessions/shop/abc/updates.jsonl", '{"params": {}}\n')
    root = str(theirs.parents[1])
    vault = home.data / f"archive/v1/claude-{crc32(root.encode()):08x}"
    home.write(vault / "root", f"{root}\n")
    home.write(vault / "inode", "1")
    (home.folder(vault / "linked/abc") / theirs.name).hardlink_to(theirs)
    home.ccs()
    assert not vault.exists() and theirs.exists()


def test_a_blocked_envrc_is_left_out_with_a_warning(home, tool):
    tool("direnv")
    home.fake_agent("claude", "FROM_ENVRC")
    chat = Claude(home).turn("hello")
    home.write("shop/.envrc", "export FROM_ENVRC=yes")
    done = home.run("resume", cwd=chat.folder)
    assert "FROM_ENVRC=unset" in done.stdout and "going on without it" in done.stderr


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_a_worktree_that_the_agent_removed_is_no_error(home, tool, terminal, shell):
    tool(shell)
    home.program("claude", 'rm -r "$PWD"; echo RAN')
    Claude(home, home.folder("tree")).turn("hello")
    home.folder(".local/share/fish/generated_completions")
    home.ok("sessionlog", "install")
    screen = terminal(shell)
    screen.enter("ccs; echo is''-done")
    screen.expect("1 of 1")
    screen.press("Enter")
    screen.expect("^RAN\nis-done")

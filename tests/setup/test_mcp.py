import json
import tomllib

import pytest

FILES = {
    ".claude.json": '{"numStartups": 3}',
    ".codex/config.toml": '# Mine.\r\nmodel = "x"\r\n\r\n[mcp_servers.other]\r\ncommand = "y"\r\n',
    ".gemini/settings.json": '// Mine.\n{"mcpServers": {"other": {"command": "y"}}}\n',
    ".config/opencode/opencode.jsonc": '{\n  /* Mine. */ "model": "x"\n}\n',
}


def registered(home):
    paths = [*(home.path / name for name in FILES), home.path / ".copilot/mcp-config.json"]
    return [path.exists() and b'sessionlog"' in path.read_bytes() for path in paths]


@pytest.mark.parametrize("removal", [["install", "--no-mcp"], ["uninstall"]])
def test_it_is_registered_only_on_request_and_goes_without_a_trace(home, removal):
    for name, content in FILES.items():
        home.write(name, content)
    for folder in (".claude", ".copilot", ".local/share/opencode"):
        home.folder(folder)
    assert "MCP" not in home.ok("sessionlog", "install") + home.ok("sessionlog", "doctor")
    assert "would add codex MCP server" in home.ok("sessionlog", "install", "--mcp", "--dry-run")
    assert not any(registered(home))
    assert "every other vendor's" in home.ok("sessionlog", "install", "--mcp")
    assert all(registered(home)) and "nothing: all is up" in home.ok("sessionlog", "install")
    assert "the MCP server answers" in home.ok("sessionlog", "doctor")
    home.ok("sessionlog", *removal)
    assert not any(registered(home)) and not (home.path / ".copilot/mcp-config.json").exists()
    for name in FILES.keys() - {".gemini/settings.json"}:
        assert (home.path / name).read_bytes() == FILES[name].encode()


def test_what_codex_adds_around_our_entry_is_kept(home):
    path = home.write(".codex/config.toml", "")
    home.ok("sessionlog", "install", "--mcp")
    more = (
        '\n[mcp_servers.sessionlog.tools.blame]\napproval_mode = "approve"\n\n[projects.x]\na = 1\n'
    )
    path.write_text(path.read_text() + more)
    assert "nothing: all is up" in home.ok("sessionlog", "install")
    home.ok("sessionlog", "uninstall")
    assert tomllib.loads(path.read_text()) == {"projects": {"x": {"a": 1}}}


def test_a_file_that_cannot_take_it_is_left_alone_and_doctor_says_so(home):
    theirs = json.dumps({"mcpServers": {"sessionlog": {"command": "another"}}})
    files = {".claude.json": theirs, ".codex/config.toml": "mcp_servers = {}"}
    for name, content in files.items():
        home.write(name, content)
    home.folder(".claude")
    done = home.run("sessionlog", "install", "--mcp")
    assert done.returncode == 1 and "another server called" in done.stdout
    assert home.run("sessionlog", "doctor").stdout.count("FAULT") == 2
    home.ok("sessionlog", "uninstall")
    assert {name: (home.path / name).read_text() for name in files} == files


def test_removal_takes_the_users_keys_in_our_entry_and_leaves_their_comments(home):
    commented = '{"mcpServers": {\n  // "old": {}\n}}\n'
    codex, gemini = (
        home.write(".codex/config.toml", ""),
        home.write(".gemini/settings.json", commented),
    )
    home.ok("sessionlog", "install", "--mcp")
    codex.write_text(codex.read_text() + "\n# Slow.\nstartup_timeout_sec = 30\n\n# Mine.\n[x]\n")
    home.ok("sessionlog", "install", "--no-mcp")
    assert codex.read_text() == "\n# Mine.\n[x]\n"
    assert '// "old"' in gemini.read_text() and '"sessionlog"' not in gemini.read_text()


@pytest.mark.parametrize("removal", [["install", "--no-mcp"], ["uninstall"]])
def test_an_empty_table_of_servers_that_the_user_had_stays(home, removal):
    path = home.write(".claude.json", '{"mcpServers": {}, "numStartups": 3}')
    home.ok("sessionlog", "install", "--mcp")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"numStartups": 4}))
    home.ok("sessionlog", *removal)
    assert json.loads(path.read_text()) == {"mcpServers": {}, "numStartups": 4}

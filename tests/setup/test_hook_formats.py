"""Hooks in TOML, YAML and a bare JSON map, and programs that share an agent's name."""

import json
import tomllib

import pytest
import yaml

MINE = "/bin/mine"
FILES = [
    (".kimi-code/config.toml", '# Mine.\nmodel = "x"  # Why.\n\n[providers.a]\nkey = "y"\n'),
    (
        ".kimi-code/config.toml",
        f'\ufeff[[hooks]]\r\nevent = "Stop"\r\ncommand = "{MINE}"\r\n# End.\r\n',
    ),
    (".vibe/hooks.toml", f'# Mine.\n[[hooks]]\nname = "a"\ncommand = "{MINE}"\n'),
    (".hermes/config.yaml", "# Mine.\nmodel:\n  default: x  # Why.\n"),
    (
        ".hermes/config.yaml",
        f"hooks:\r\n    # Mine.\r\n    pre_tool_call:\r\n    - command: {MINE}\r\nz: 1\r\n",
    ),
    (
        ".hermes/config.yaml",
        f"hooks:\n  on_session_end:  # Mine.\n    - command: {MINE}\n      timeout: 5\n",
    ),
    (".hermes/config.yaml", "prompt: |\n  hooks:\n  text\nwebhook:\n  hooks:\nz: 1\n"),
    (".hermes/config.yaml", "\ufeffhooks:\n  pre_tool_call:\n    # - command: off\n"),
    (".factory/hooks.json", f'{{\n  "Stop": [{{"hooks": [{{"command": "{MINE}"}}]}}]\n}}\n'),
]
LOADERS = {"toml": tomllib.loads, "yaml": yaml.safe_load, "json": json.loads}


def loaded(path):
    return str(LOADERS[path.suffix[1:]](path.read_text("utf-8-sig")))


@pytest.mark.parametrize(("name", "content"), FILES)
def test_our_hook_comes_and_goes_and_all_else_stays(home, name, content):
    path = home.write(name, content)
    home.ok("sessionlog", "install")
    assert "sessionlog hook" in loaded(path) and (MINE in loaded(path)) == (MINE in content)
    assert path.read_text().count("#") == content.count("#")
    assert "nothing: all is up" in home.ok("sessionlog", "install")
    path.write_bytes(path.read_bytes() + b"\n")  # So that no backup can stand in.
    home.ok("sessionlog", "uninstall")
    assert path.read_bytes() == content.encode() + b"\n"


@pytest.mark.parametrize(
    ("name", "empty"),
    [
        (".kimi-code/config.toml", "hooks = []"),
        (".hermes/config.yaml", "hooks: {}"),
        (".hermes/config.yaml", "hooks:\n  on_session_end: []"),
        (".kimi-code/config.toml", "\ufeffhooks = []  # None."),
    ],
)
def test_an_empty_list_of_hooks_takes_ours(home, name, empty):
    path = home.write(name, f"{empty}\n")
    home.ok("sessionlog", "install")
    assert "sessionlog hook" in loaded(path)


def test_hermes_approval_is_announced_and_its_rewriting_survived(home):
    path = home.write(".hermes/config.yaml", "model: x\n")
    assert "allow each sessionlog hook" in home.ok("sessionlog", "install")
    settings = yaml.safe_load(path.read_text())
    path.write_text(yaml.safe_dump(settings, width=40))
    assert "allow each" in home.run("sessionlog", "doctor").stdout
    approvals = [{"event": e, "command": h[0]["command"]} for e, h in settings["hooks"].items()]
    home.write(".hermes/shell-hooks-allowlist.json", json.dumps({"approvals": approvals}))
    assert "allow each" not in home.run("sessionlog", "doctor").stdout
    home.ok("sessionlog", "uninstall")
    assert path.read_text() == "model: x\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".kimi-code/config.toml", 'hooks = [{event = "Stop"}]\n'),
        (".kimi-code/config.toml", "not toml"),
        (".hermes/config.yaml", "hooks: {a: [b]}\n"),
        (".hermes/config.yaml", "a: [\n"),
        (".hermes/config.yaml", "hooks:\n  on_session_end: true\n"),
    ],
)
def test_a_file_that_cannot_be_changed_safely_is_left_and_named(home, name, content):
    path = home.write(name, content)
    done = home.run("sessionlog", "install")
    assert path.name in done.stdout + done.stderr and path.read_text() == content


def test_a_list_of_approvals_in_another_shape_approves_nothing(home):
    home.write(".hermes/shell-hooks-allowlist.json", '{"approvals": null}')
    assert "allow each sessionlog hook" in home.ok("sessionlog", "install")


@pytest.mark.parametrize(
    ("program", "own_help", "hook"),
    [("goose", "An AI agent", ".agents"), ("grok", "Grok Build TUI", ".grok/hooks")],
)
def test_a_namesake_is_neither_wrapped_nor_hooked(home, program, own_help, hook):
    home.folder(".grok")
    for said, is_the_agent in (("Usage: a tool for migrations", False), (own_help, True)):
        home.program(program, f"echo '{said}'")
        home.ok("sessionlog", "install")
        assert (home.path / hook).exists() == is_the_agent
        assert (f"wrap {program}" in (home.path / ".bashrc").read_text()) == is_the_agent


def test_no_folder_is_made_for_an_agent_that_is_absent(home):
    home.ok("sessionlog", "install", "--mcp")
    made = {path.name for path in (*home.path.glob(".*"), *home.path.glob(".config/*"))}
    assert not made & {".kimi-code", ".cline", ".vibe", ".omp", ".hermes", ".factory", "kilo"}

import json
import os
import plistlib
import shutil
import stat
import sys

import pytest

from sessionlog.setup import plan
from tests.setup.installed import does_the_main_job, run_installed_hook
from tests.support.chats import Claude, Codex, Cursor
from tests.support.home import CHECKOUT, logged

SETTINGS = {
    "model": "é",
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "ding; sessionlog hook claude"}]}]
    },
}


def snapshot(home):
    ours = (home.data, home.cache)
    paths = [p for p in home.path.rglob("*") if not any(p.is_relative_to(top) for top in ours)]
    return {path: (path.read_bytes(), path.lstat().st_mode) for path in paths if path.is_file()}


@pytest.mark.slow
def test_install_py_outlives_its_checkout_updates_and_uninstalls(bare, clone, network):
    python = os.path.realpath(sys.executable)
    before = snapshot(bare)
    assert "would add claude hook" in bare.ok(python, clone / "install.py", "--dry-run")
    assert snapshot(bare) == before and not bare.data.exists()
    for _ in range(2):
        assert "Open a new terminal" in bare.ok(
            python, clone / "install.py", env=network, timeout=400
        )
    bare.ok(python, clone / "install.py", "--mcp", env=network, timeout=400)
    assert (
        "the MCP server answers" in bare.run(bare.path / ".local/bin/sessionlog", "doctor").stdout
    )
    (environment,) = bare.data.glob("env-*")
    shutil.rmtree(clone)
    chat = does_the_main_job(bare)
    shutil.rmtree(environment)
    run_installed_hook(bare, chat)
    bare.ok(python, CHECKOUT / "uninstall.py")
    assert logged(chat.folder) == [chat.id] and list(bare.data.glob("archive/**/*.jsonl"))
    assert not list(bare.path.glob(".local/bin/*")) + list(bare.path.glob(".*rc"))
    bare.ok(python, CHECKOUT / "uninstall.py", "--purge")
    assert not bare.data.exists() and chat.path.exists()


@pytest.mark.parametrize("origin", ["wheel", "git"])
@pytest.mark.slow
def test_it_installs_from_a_wheel_or_a_git_url(home, bare, clone, network, origin):
    home.ok(sys.executable, "-m", "venv", environment := home.path / "venv")
    pip = environment / "bin/pip"
    if origin == "wheel":
        home.ok(pip, "wheel", "--no-deps", "-w", "dist", clone, env=network, timeout=400)
        (package,) = home.path.glob("dist/*.whl")
    else:
        home.git(home.repository("clone"), "add", ".")
        home.git(clone, "commit", "-qm", "all")
        package = f"git+{clone.as_uri()}"
    home.ok(pip, "install", package, env=network, timeout=400)
    shutil.rmtree(clone)
    (link := bare.folder(".local/bin") / "sessionlog").symlink_to(environment / "bin/sessionlog")
    bare.ok("sessionlog", "install")
    does_the_main_job(bare)
    bare.ok("sessionlog", "uninstall")
    assert list(link.parent.iterdir()) == [link] and link.is_symlink()


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(SETTINGS, indent=2, ensure_ascii=False) + "\n",
        json.dumps(SETTINGS, indent="\t", ensure_ascii=False),
        "\ufeff"
        + json.dumps(SETTINGS, indent=4, ensure_ascii=False).replace("\n", "\r\n")
        + "\r\n",
    ],
)
def test_installing_twice_and_uninstalling_leaves_the_users_files_as_they_were(home, saved):
    Codex(home).turn("hello")
    home.write("dotfiles/settings.json", saved).chmod(0o640)
    home.write("dotfiles/bashrc", "alias a=b\r\n\n")
    (home.folder(".claude") / "settings.json").symlink_to(home.path / "dotfiles/settings.json")
    (home.path / ".bashrc").symlink_to("dotfiles/bashrc")
    before = snapshot(home)
    assert "Found 1 session: codex 1." in home.ok("sessionlog", "install", "--skill")
    once = snapshot(home)
    settings = json.loads((home.path / "dotfiles/settings.json").read_bytes())
    assert len(settings["hooks"]["Stop"]) == 2 and settings["model"] == "é"
    assert stat.S_IMODE((home.path / "dotfiles/settings.json").stat().st_mode) == 0o640
    assert home.ok("sessionlog", "init", "bash") in (home.path / "dotfiles/bashrc").read_text()
    assert "ccs --json" in (home.path / ".claude/skills/find-session/SKILL.md").read_text()
    assert "all is up to date" in home.ok("sessionlog", "install") and snapshot(home) == once
    home.ok("sessionlog", "uninstall")
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("name", "content", "mode", "message"),
    [
        (".claude/settings.json", '{"a": 1,}', 0o600, "not valid JSON"),
        (".claude/settings.json", '{"hooks": {"Stop": 1}}', 0o600, "not a list"),
        (".bashrc", "# >>> sessionlog >>>\nmine\n", 0o600, "do not pair up"),
        (".bashrc", "mine\n", 0o444, "Add this to it yourself"),
        (".local/bin/ccs", "#!/bin/sh\necho theirs\n", 0o755, "belongs to another program"),
    ],
)
def test_what_cannot_be_changed_safely_is_refused_untouched(home, name, content, mode, message):
    (path := home.write(name, content)).chmod(mode)
    done = home.run("sessionlog", "install")
    assert done.returncode == 1 and message in done.stdout and "added zsh block" in done.stdout
    home.run("sessionlog", "uninstall")
    assert path.read_text() == content


def test_force_replaces_another_command_and_keeps_a_backup(home):
    home.write(".local/bin/ccs", "theirs")
    home.ok("sessionlog", "install", "--force")
    assert [path.read_text() for path in home.data.glob("backups/*/*ccs")] == ["theirs"]
    assert "Find any coding-agent session" in home.ok("ccs", "--help")
    home.ok("sessionlog", "uninstall", "--purge")
    assert (home.path / ".local/bin/ccs").read_text() == "theirs"


@pytest.mark.parametrize(("version", "installed"), [("1.19.5", False), ("opencode v2.2.5", True)])
def test_hooks_go_to_each_root_of_the_agents_that_are_present(home, version, installed):
    home.program("opencode", f"echo {version}")
    home.folder(".claude")
    chat = Cursor(home).turn("hello")
    home.ok("sessionlog", "install", env={"CLAUDE_CONFIG_DIR": str(home.folder("work"))})
    assert (home.path / ".config/opencode/plugins/sessionlog.js").exists() == installed
    assert (home.path / ".claude/settings.json").exists() and (
        home.path / "work/settings.json"
    ).exists()
    assert not (home.path / ".gemini").exists()
    command = json.loads((home.path / ".cursor/hooks.json").read_text())["hooks"]["stop"][0][
        "command"
    ]
    assert home.ok("sh", "-c", command, input="\ufeff" + json.dumps(chat.payload())) == "{}\n"
    assert logged(chat.folder) == [chat.id]
    home.ok("sessionlog", "uninstall")
    assert not (home.path / "work/settings.json").exists()


def test_doctor_names_each_fault_and_its_fix(home):
    home.ok("sessionlog", "install")
    home.write(".claude/settings.json", '{"disableAllHooks": true}')
    home.write(".local/share/opencode/opencode.db", "damaged" * 100)
    home.write(home.data / "bin/sessionlog", "#!/bin/sh\nexit 1")
    done = home.run("sessionlog", "doctor")
    assert done.returncode == 1
    for fault in (
        "is missing. Run `sessionlog install`",
        "turns hooks off",
        "logged nothing",
        "not a database",
    ):
        assert fault in done.stdout


def test_the_desktop_launchers_name_their_program_and_icon(home):
    home.ok("sessionlog", "install")
    entry = (home.path / ".local/share/applications/sessionlog.desktop").read_text()
    assert f'Exec="{home.data}/bin/sessionlog" app\nIcon={home.data}/icon.svg\n' in entry
    plist, icon, program = plan.mac_app()
    assert program.path.endswith(
        plistlib.loads(plist.content.partition(b"-->\n")[2])["CFBundleExecutable"]
    )
    assert icon.content.startswith(b"icns") and b'sessionlog app "$@"' in program.content


@pytest.mark.parametrize("saved", ["\ufeffignore = ['shop']\r\n\r\n", "\tignore\t=\t['shop']"])
def test_our_settings_are_read_as_editors_save_them(home, saved):
    Claude(home).turn("hello")
    home.settings(saved)
    assert home.found() == []


@pytest.mark.parametrize(
    "toml", ["archiv = false", "archive = 'no'", "ignore = 'a'", "roots.clod = []"]
)
def test_a_mistake_in_our_settings_is_named(home, toml):
    home.settings(toml)
    done = home.run("ccs")
    assert done.returncode == 1 and toml.split()[0].split(".")[-1] in done.stderr

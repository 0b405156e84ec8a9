"""What a Mac does differently, imitated on Linux."""

import json
import os
import plistlib
import socket
import sqlite3
import subprocess
import time
from functools import partial
from unicodedata import normalize

import pytest

from sessionlog.setup import plan
from sessionlog.system import desktop, platforms, sqlite
from sessionlog.web import opening
from tests.support.builders import EVERY_AGENT
from tests.support.chats import Claude, Codex, Gemini, Opencode
from tests.support.home import lines, logged


@pytest.mark.parametrize("builder", [Claude, Codex, Opencode])
@pytest.mark.parametrize(
    ("on_disk", "recorded"), [(normalize("NFD", "rediseño"), "rediseño"), ("Shop", "shop")]
)
def test_one_folder_under_two_spellings_is_one_folder(home, builder, on_disk, recorded):
    folder, chat = home.folder(on_disk), builder(home, home.folder(recorded)).turn("hello")
    home.fake_agent(chat.agent)
    home.write("payload", json.dumps(chat.payload()))
    script = f"""mount --bind "$0" "$1"; cd "$0"; sessionlog hook {chat.agent} < ~/payload
        resume; ccs --here; resume -l"""
    done = home.run("unshare", "-rm", "sh", "-ec", script, folder, chat.folder)
    assert done.returncode == 0 and "copy" not in done.stderr and done.stdout.count("hello") == 2
    assert f"{chat.id} IN" in done.stdout and logged(folder) == [chat.id]


def test_settings_and_filters_take_either_form_of_an_accent(home):
    folder = home.folder(normalize("NFD", "rediseño"))
    chat = Claude(home, home.path / "rediseño").turn("hello")
    assert home.listed(folder) == home.found("--project", "rediseño") == [chat.id]
    assert home.found("--here", cwd=folder) == [chat.id]
    home.settings('ignore = ["rediseño"]')
    assert home.found() == []


def test_the_app_names_its_architectures(home):
    plist = plistlib.loads(next(plan.mac_app()).content.partition(b"-->\n")[2])
    assert plist["LSArchitecturePriority"] == ["arm64", "x86_64"]


def test_a_port_under_another_programs_wildcard_is_passed_over(monkeypatch):
    """Its kernel is imitated by sharing the port, which lets loopback be bound beneath."""
    create = socket.create_server
    with create(("", 0), reuse_port=True) as dev_server:
        port = dev_server.getsockname()[1]
        monkeypatch.setattr(socket, "create_server", partial(create, reuse_port=True))
        monkeypatch.setattr(opening, "_FIRST_PORT", port)
        for on_a_mac in (False, True):
            monkeypatch.setattr(platforms, "BINDS_UNDER_WILDCARD", on_a_mac)
            bound = opening._listen(None)
            assert (bound[0].getsockname()[1] != port) == on_a_mac
            for each in bound:
                each.close()


def test_a_closed_wal_database_is_read_where_sqlite_cannot_make_its_side_files(home, monkeypatch):
    chat, connect = Opencode(home).turn("hello"), sqlite3.connect

    def as_apples(name, **options):
        is_refused = name.endswith("mode=ro") and not os.path.exists(f"{chat.path}-wal")
        return connect("file:/absent/absent?mode=ro" if is_refused else name, **options)

    monkeypatch.setattr(sqlite3, "connect", as_apples)
    with sqlite.Foreign(str(chat.path)) as db:
        assert db.execute("SELECT id FROM session_v2").fetchall() == [(chat.id,)]


def test_a_sandboxed_gemini_session_resumes_in_the_sandbox_with_the_usual_settings(home):
    home.fake_agent("gemini", "GEMINI_CLI_HOME")
    home.hook(chat := Gemini(home, root=home.path / ".cache/.gemini").turn("hello"))
    ran = home.ok("bash", "-c", lines(chat.folder)[0])
    assert ran == f"RAN gemini --resume {chat.id} --sandbox IN {chat.cwd} GEMINI_CLI_HOME=unset\n"
    home.ok("sessionlog", "install")
    assert not (chat.root / "settings.json").exists()


def test_a_claude_code_that_runs_under_its_version_is_noticed(home):
    chat = Claude(home).turn("hello")
    (program := home.folder(".local/share/claude/versions") / "2.1.121").symlink_to("/bin/sh")
    process = home.start(program, "-c", "read line", stdin=subprocess.PIPE)
    marker = {"pid": process.pid, "sessionId": chat.id, "startedAt": time.time() * 1000}
    home.write(f".claude/sessions/{process.pid}.json", json.dumps(marker))
    assert home.ccs()[0]["pid"] == process.pid


@pytest.mark.parametrize("existing", [None, ".bash_profile", ".bash_login", ".profile"])
def test_a_login_bash_gets_the_block_and_keeps_its_own_file(home, existing):
    home.on_a_mac()
    if existing:
        home.write(existing, "mine=kept\n")
    home.ok("sessionlog", "install")
    said = home.ok("bash", "-lic", "echo $mine; type -t codex", start_new_session=True)
    assert said.split() == (["kept", "function"] if existing else ["function"])
    assert home.run("sh", "-lc", "true").stderr == ""
    assert (home.path / "Applications/Sessionlog.app/Contents/Info.plist").exists()


@pytest.mark.parametrize("builder", EVERY_AGENT)
def test_what_finder_leaves_in_a_store_is_passed_over_in_silence(home, builder):
    chat = builder(home).turn("hello")
    for folder in [chat.root, *(path for path in chat.root.rglob("*") if path.is_dir())]:
        for name in (".DS_Store", f"._{chat.path.name}"):
            (folder / name).write_bytes(b"\0\5\26\7\0\2\0\0Mac OS X")
    home.hook(chat)
    for command in (["ccs"], ["ccs", "--grep", "hello"], ["resume", "-l"], ["sessionlog", "trash"]):
        assert "warning" not in home.run(*command, cwd=chat.folder).stderr
    assert home.found() == [chat.id] and home.errors() == ""


@pytest.mark.parametrize(("status", "opened"), [(0, True), (1, False)])
def test_a_terminal_has_opened_only_if_the_system_allowed_it(home, monkeypatch, status, opened):
    monkeypatch.setattr(platforms, "IS_MAC", True)
    home.program("osascript", f'sleep 0.1; echo "$*" > ~/asked; exit {status}')
    assert desktop.run_in_terminal(["sessionlog", "resume", "abc"], None) == opened
    assert "sessionlog resume abc" in (home.path / "asked").read_text()


def test_nothing_is_forked_to_use_sqlite(home):
    home.on_a_mac()
    chat = Claude(home).turn("hello")
    traced = home.run("strace", "-f", "-e", "trace=clone,clone3,fork", "ccs")
    assert chat.id[:8] in traced.stdout and "clone" not in traced.stderr

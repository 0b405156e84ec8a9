"""Many at once, and `kill -9` at random points."""

import json
import os
import random
import shutil
import subprocess
import sys

import pytest

from sessionlog.system.lines import zstd
from tests.support.chats import Claude, Pi, age
from tests.support.home import CHECKOUT, lines, logged

pytestmark = pytest.mark.slow

KILLS = 200
# Dies at the Nth call into the operating system or SQLite, which no timer could aim as evenly.
DIES = """
import os, sys
sys.path.insert(0, sys.argv.pop(1))
from sessionlog.cli import main
from sessionlog.system import folders
import sessionlog.cli.ccs, sessionlog.index.building, sessionlog.actions.hooks
tops = ".local/share", ".cache", ".config"
folders.use(*(os.path.expanduser(f"~/{top}/sessionlog") for top in tops))
left, calls = int(sys.argv.pop(1)), 0
CHANGES = "replace link unlink rmdir mkdir fsync chmod utime writelines flush".split()
CHANGES += "execute executemany executescript commit".split()
def watch(frame, event, function):
    global calls
    if event in ("c_call", "c_return") and function.__name__ in CHANGES:
        calls += 1
        if calls == left:
            os.kill(os.getpid(), 9)
leave = os._exit
os._exit = lambda status: (os.write(2, b"\\n%d" % calls), leave(status))
sys.setprofile(watch)
getattr(main, sys.argv.pop(1))()
"""


@pytest.fixture
def killer(home):
    """`survey` runs a command whole to count its points. `kill` runs it to a random one."""

    class Killer:
        points, kills, chance = 0, 0, random.Random(1)

        def run(self, point, *words, **options):
            return home.run(
                sys.executable, "-I", "-c", DIES, CHECKOUT, str(point), *words, **options
            )

        def survey(self, *words, **options):
            self.points = int(self.run(0, *words, **options).stderr.split()[-1])

        def kill(self, *words, **options):
            if self.run(self.chance.randint(1, self.points), *words, **options).returncode == -9:
                self.kills += 1

        def rounds(self):
            """A run can end before its point, but most must not."""
            for _ in range(5 * KILLS):
                yield
                if self.kills == KILLS:
                    return
            pytest.fail(f"only {self.kills} runs were killed")

    return Killer()


def test_200_hooks_at_once_lose_no_line(home):
    chats = [Claude(home).turn(f"session {n}") for n in range(200)]
    hooks = [home.start("sessionlog", "hook", "claude", stdin=subprocess.PIPE) for _ in chats]
    for chat, hook in zip(chats, hooks, strict=True):
        hook.stdin.write(json.dumps(chat.payload()).encode())
        hook.stdin.close()
    assert {hook.wait() for hook in hooks} == {0} and home.errors() == ""
    assert logged(chats[0].folder) == [chat.id for chat in chats]
    assert all(chat.path.stat().st_nlink == 2 for chat in chats)


def test_a_killed_writer_loses_no_line_and_leaves_no_file(home, killer):
    chats = [Claude(home).turn(f"session {n}") for n in range(5)]
    for chat in chats:
        home.hook(chat)
    folder = chats[0].folder
    home.write("shop/session.txt", "\n".join(["a note", *lines(folder), ""]))
    killer.survey("sessionlog", "hook", "claude", input=json.dumps(chats[0].turn("more").payload()))
    for _ in killer.rounds():
        chats.append(chat := chats.pop(0).turn("more"))
        killer.kill("sessionlog", "hook", "claude", input=json.dumps(chat.payload()))
        assert sorted(logged(folder)) == sorted(["note", *(chat.id for chat in chats)])
        assert os.listdir(folder) == ["session.txt"]
    assert home.listed(folder) == [chat.id for chat in chats] and home.errors() == ""


def test_a_killed_indexer_carries_on(home, killer):
    chats = [Pi(home).turn(f"walrus {n}") for n in range(4)]
    killer.survey("ccs", "--reindex")
    for _ in killer.rounds():
        chats.append(chats.pop(0).turn("more"))
        killer.kill("ccs", *["--reindex"] * (killer.kills % 4 != 3))
        if killer.kills % 2:
            assert home.found() == [chat.id for chat in reversed(chats)]
    assert len(home.found("walrus", "more")) == len(chats)


@pytest.mark.parametrize("days", [1, 40], ids=["trashed", "expired"])
def test_a_killed_archiver_leaves_one_whole_copy(home, killer, days):
    chat = Claude(home).turn("precious").spill("side file")
    home.hook(chat)
    whole = {p.name: p.read_bytes() for p in chat.path.parent.rglob("*") if p.is_file()}

    def expire():
        age(chat, days)
        shutil.rmtree(chat.path.parent)

    def check():
        for name, content in whole.items():
            found = [
                *chat.root.rglob(name),
                *home.data.rglob(name),
                *home.data.rglob(f"{name}.zst"),
            ]
            unpacked = (
                zstd().decompress(p.read_bytes()) if p.suffix == ".zst" else p.read_bytes()
                for p in found
            )
            assert content in unpacked

    expire()
    killer.survey("sessionlog", "restore", chat.id)
    for _ in killer.rounds():
        expire()
        killer.kill("sessionlog", "restore", chat.id)
        check()
        home.ok("sessionlog", "restore", chat.id)
        home.hook(chat)
        assert {p.name: p.read_bytes() for p in chat.path.parent.rglob("*") if p.is_file()} == whole


def test_a_killed_installer_loses_no_setting(home, killer):
    settings, bashrc = home.path / ".claude/settings.json", home.path / ".bashrc"

    def reset():
        for name in (".local", ".config"):
            shutil.rmtree(home.path / name, ignore_errors=True)
        home.write(settings, '{"model": "mine"}')
        home.write(bashrc, "alias a=b\n")

    reset()
    killer.survey("sessionlog", "install")
    installed = settings.read_text(), bashrc.read_text()
    for _ in killer.rounds():
        reset()
        killer.kill("sessionlog", "install")
        assert settings.read_text() in ('{"model": "mine"}', installed[0])
        assert bashrc.read_text() in ("alias a=b\n", installed[1])
        if killer.kills % 10 == 0:
            home.ok("sessionlog", "install")
            assert (settings.read_text(), bashrc.read_text()) == installed

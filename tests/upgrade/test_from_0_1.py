"""A home that release 0.1.0 wrote at /home/alice; `write_home.py` says what is in it."""

import sys
from pathlib import Path

import pytest

from tests.support.home import CHECKOUT, Home, held_in, logged

TRASHED = {"told", "untold", "twice"}
# These vanished unnoticed, so whether they count as expired depends on today's date.
UNNOTICED = {"copied", "unnoticed"}


class Upgraded(Home):
    """Lies at /home/alice for each command, unless it has been moved."""

    moved = False

    def start(self, *words, cwd=None, **options):
        if self.moved:
            return super().start(*words, cwd=cwd, **options)
        script = """mount -t tmpfs none /home; mkdir /home/alice; mount --bind "$HOME" /home/alice
            cd "/home/alice${PWD#"$HOME"}"; HOME=/home/alice exec "$@" """
        return super().start(
            "unshare", "-rm", "sh", "-ec", script, "sh", *words, cwd=cwd, **options
        )


@pytest.fixture(params=["in place", "in a copy of the home"])
def old(request, home):
    made = Upgraded(home.path / "old")
    made.moved = request.param != "in place"
    home.ok("tar", "-xzf", Path(__file__).with_name("home-0.1.tar.gz"), "-C", made.path)
    return made


def test_all_of_it_opens_whole(old):
    assert list(old.data.rglob("*.zst.told"))
    before = set(held_in(old, "*")) - {b""}
    listed = {session["id"]: session for session in old.ccs()}
    assert {id: listed[id]["state"] for id in listed.keys() - UNNOTICED} == {
        "live": "ready",
        "moved": "ready",
        "expired": "archived",
        "expired-gemini": "archived",
        "twice": "archived",
    }
    assert set(old.trashed()) == TRASHED | (UNNOTICED - listed.keys())
    assert set(held_in(old, "*")) >= before and not list(old.data.rglob("*.zst.told"))
    assert {"live", "expired", "expired-gemini"} <= set(old.listed(old.path / "shop"))

    old.ok("sessionlog", "restore", "told", "untold", "expired", "forgotten", *UNNOTICED)
    assert old.found("marmalade") == ["told"] and old.errors() == ""
    assert (old.path / ".claude-work/projects/-home-alice-shop/copied.jsonl").exists()
    assert {"told", "untold", "forgotten", *UNNOTICED} <= set(logged(old.path / "shop"))
    assert (old.data / "backups/ledger-version-1.db").exists()


def test_its_move_holds_once_the_old_name_is_used_again(old):
    old.folder("before")
    assert old.listed(old.path / "after") == ["moved"] and old.listed(old.path / "before") == []


def test_a_dry_run_leaves_it_for_the_release_that_is_still_installed(old):
    before = {path: path.read_bytes() for path in old.data.rglob("*") if path.is_file()}
    old.ok(sys.executable, CHECKOUT / "install.py", "--dry-run")
    said = old.ok(sys.executable, CHECKOUT / "uninstall.py", "--purge", "--dry-run")
    assert old.moved or "only copy of 7 sessions" in said
    assert {path: path.read_bytes() for path in old.data.rglob("*") if path.is_file()} == before

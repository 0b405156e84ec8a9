"""An installation whose Python is too old, lacks something, changes or goes."""

import os
import re
import shutil
import sys

import iterfzf
import pytest

from tests.setup.installed import does_the_main_job, run_installed_hook
from tests.support.chats import Claude
from tests.support.home import CHECKOUT
from tests.support.terminal import Terminal

PYTHON = os.path.realpath(sys.executable)
LOST = "lost its Python and is not logging"


def pretending(home, code, *words, **options):
    """Runs `install.py`, and the Python that it hands over to, after some code."""
    stay = "os.execv = lambda _, words: run(words[4:])"
    run = "def run(words): sys.argv[:] = words; runpy.run_path(words[0], run_name='__main__')"
    script = f"import os, runpy, sys\n{run}\n{stay}\n{code}\nrun(sys.argv[1:])"
    return home.run(PYTHON, "-c", script, CHECKOUT / "install.py", *words, **options)


def only_tools(home):
    """A PATH with no Python on it."""
    return {"PATH": f"{home.path}/.local/bin:{home.bin}"}


@pytest.mark.parametrize(
    "place",
    [
        ".test-bin/python3.14",
        "brew/opt/python@3.14/bin/python3.14",
        ".local/share/uv/python/cpython-3.14.1-linux/bin/python3",
        ".pyenv/versions/3.14.1/bin/python3",
        None,
    ],
)
def test_an_old_python_looks_for_a_newer_one_and_else_says_how_to_get_it(home, place):
    home.program("python3", "exit 1")
    if place:
        (link := home.folder(os.path.dirname(place)) / os.path.basename(place)).symlink_to(PYTHON)
    old = "import sys, runpy; sys.version_info = (3, 9); del sys.argv[0]; "
    old += "runpy.run_path(sys.argv[0], run_name='__main__')"
    env = only_tools(home) | {"HOMEBREW_PREFIX": str(home.path / "brew")}
    done = home.run(PYTHON, "-c", old, CHECKOUT / "install.py", "--dry-run", env=env)
    if place:
        assert f"{link} is used" in done.stderr and "would add claude hook" in done.stdout
    else:
        assert done.returncode == 1 and re.search(
            r"(?s)3\.14 or newer.*brew install.*3\.9", done.stderr
        )


def test_a_newer_python_serves_only_where_the_preferred_one_is_absent(home, tool):
    def note():
        words = tool("python3.15"), CHECKOUT / "install.py", "--dry-run"
        done = home.run(*words, env=only_tools(home))
        assert "would add claude hook" in done.stdout
        return done.stderr

    assert "is used" not in note()
    (home.bin / "python3").symlink_to(PYTHON)
    assert f"{home.bin}/python3 is used" in note()


NO_FTS5 = """
import sqlite3
class Plain(sqlite3.Connection):
    def execute(self, query):
        return super().execute(query.replace("fts5", "absent"))
sqlite3.connect = Plain
"""


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("sys.modules['venv'] = None", "no venv module"),
        (NO_FTS5, "no FTS5"),
        ("sys.modules['_sqlite3'] = None", "incomplete"),
        ("import subprocess; sys.platform = 'win32'", "in WSL"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_changes(bare, code, message):
    done = pretending(bare, code)
    assert done.returncode == 1 and message in done.stderr and len(done.stderr.splitlines()) == 1
    assert [path.name for path in bare.path.iterdir()] == [".test-bin"]


def test_the_installer_leads_with_what_to_do_and_leaves_an_index(home):
    chat = Claude(home).turn("hello walrus")
    assert home.ok("sessionlog", "install").startswith(
        "sessionlog is installed. Open a new terminal"
    )
    traced = home.run("strace", "-f", "-e", "trace=openat", "ccs", "walrus")
    assert chat.id[:8] in traced.stdout and f'{chat.id}.jsonl", O_RDONLY' not in traced.stderr
    assert not re.search("--purge|`sessionlog", home.ok("sessionlog", "uninstall"))


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_a_hook_that_finds_another_python_is_silent_and_a_new_shell_tells(home, shell):
    home.ok("sessionlog", "install")
    assert LOST not in home.run(shell, "-ic", "true", start_new_session=True).stderr
    launcher = home.data / "bin/sessionlog"
    launcher.write_text(re.sub("built_for=[0-9.]+", "built_for=3.0", launcher.read_text()))
    run_installed_hook(home, Claude(home).turn("unlogged"))
    assert LOST in home.run(shell, "-ic", "true", start_new_session=True).stderr
    assert home.run(shell, "-c", "true").stderr == ""
    home.ok("ccs")  # It still runs, as after `pipx reinstall`, and points the launchers anew.
    assert LOST not in home.run(shell, "-ic", "true", start_new_session=True).stderr
    does_the_main_job(home)


def test_a_python_that_cannot_start_is_told_of_and_can_be_uninstalled_without(home):
    home.ok("sessionlog", "install")
    home.program("unloadable", "exit 127")
    launcher = home.data / "bin/sessionlog"
    launcher.write_text(launcher.read_text().replace(sys.executable, f"{home.bin}/unloadable"))
    run_installed_hook(home, Claude(home).turn("unlogged"))
    assert LOST in home.run("bash", "-ic", "true", start_new_session=True).stderr
    (home.bin / "unloadable").unlink()
    (home.bin / "python3").symlink_to(PYTHON)
    done = home.run(launcher, "uninstall")
    assert (done.returncode, done.stderr) == (0, "") and not launcher.exists()


def test_a_repair_does_not_lean_on_a_projects_venv(home):
    home.ok(PYTHON, "-m", "venv", "--without-pip", "project")
    path = {"PATH": f"{home.path}/project/bin"}
    assert home.ok("/bin/sh", CHECKOUT / "hooks/find-python.sh", env=path) == f"{PYTHON}\n"


@pytest.fixture
def system_python(bare, clone, network):
    """The `python3` that an installation was made with. Its clone has gone."""
    (link := bare.folder("usr/bin") / "python3").symlink_to(PYTHON)
    bare.ok(link, clone / "install.py", env=network, timeout=400)
    shutil.rmtree(clone)
    (own,) = bare.data.glob("env-*/bin/python")
    own.unlink()
    own.symlink_to(link)
    does_the_main_job(bare)
    return link


@pytest.mark.slow
def test_a_python_of_another_version_is_rebuilt_on(bare, system_python, tool, network):
    system_python.unlink()
    system_python.symlink_to(tool("python3.15"))
    missed = Claude(bare).turn("a pelican")
    run_installed_hook(bare, missed)
    env = network | {"PATH": f"{bare.path}/.local/bin:{system_python.parent}"}
    done = bare.run("ccs", "pelican", env=env, timeout=400)
    assert missed.id[:8] in done.stdout and "is repaired" in done.stderr
    assert [path.name for path in bare.data.glob("env-*/lib/python*")] == ["python3.15"]
    Claude(bare).prompt("large").shell("cat", "more than the standard json is used for " * 150_000)
    does_the_main_job(bare)


@pytest.mark.slow
def test_a_python_that_has_gone_is_replaced_even_offline(bare, system_python):
    system_python.unlink()
    assert LOST in bare.run("bash", "-ic", "true", start_new_session=True).stderr
    done = bare.run("ccs", env=only_tools(bare))
    assert done.returncode == 1 and f"run: {bare.data}/bin/repair" in done.stderr
    (bare.bin / "python3").symlink_to(PYTHON)
    bare.ok(bare.data / "bin/repair", env=only_tools(bare) | {"PIP_NO_INDEX": "1"})
    does_the_main_job(bare)


@pytest.mark.slow
def test_a_broken_or_missing_environment_is_named_and_rebuilt(bare, system_python, network):
    shutil.rmtree(next(bare.data.glob("env-*/lib/*/site-packages/psutil")))
    assert re.search("FAULT.*psutil.*bin/repair", bare.run("sessionlog", "doctor").stdout)
    env = network | {"PATH": f"{bare.path}/.local/bin:{system_python.parent}"}
    bare.ok(bare.data / "bin/repair", env=env, timeout=400)
    shutil.rmtree(next(bare.data.glob("env-*")))
    assert "walrus" in bare.ok("ccs", env=env, timeout=400)
    does_the_main_job(bare)


@pytest.mark.slow
@pytest.mark.parametrize("fzf_on_path", [False, True])
def test_with_no_wheel_of_iterfzf_another_fzf_or_the_menu_serves(bare, clone, network, fzf_on_path):
    project = clone / "pyproject.toml"
    project.write_text(project.read_text().replace("iterfzf>=", "iterfzf>=99"))
    bare.ok(PYTHON, clone / "install.py", env=network, timeout=400)
    does_the_main_job(bare)
    if fzf_on_path:
        (bare.bin / "fzf").symlink_to(iterfzf.BUNDLED_EXECUTABLE)
    else:
        bare.program("fzf", "echo 0.38.0")
    screen = Terminal(bare, "ccs")
    try:
        screen.expect("(?s)search>.*Latest messages" if fzf_on_path else "Resume which")
    finally:
        screen.close()

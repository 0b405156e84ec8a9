"""An agent with nothing but the required parts, and the values that cross packages."""

import inspect
import shutil
from annotationlib import Format

import pytest

from sessionlog.agents import AGENTS
from sessionlog.model import Session
from sessionlog.search.filters import Filters
from sessionlog.search.query import Query
from tests.support.chats import Pi
from tests.support.home import CHECKOUT, logged

BARE = """
from sessionlog.agents.base import Agent
from sessionlog.agents.home import Home
from sessionlog.agents.pi import PiLayout
from sessionlog.agents.pi.parser import PiParser

BARE = Agent(
    name="bare",
    program="bare",
    resume_option="--id ",
    home=Home("BARE_HOME", ".bare", "sessions"),
    layout=PiLayout("bare"),
    parser=lambda: PiParser,
)
"""
ENTRY = 'AGENTS = Registry(*AGENTS._entries.values(), Entry("bare", [".bare"], ["BARE_HOME"]))\n'


@pytest.fixture
def changed(home):
    """Makes the home's commands run a copy of the checkout, with something added to one module."""

    def add(module, code):
        copy = home.path / "checkout"
        for name in ("sessionlog", "hooks"):
            shutil.copytree(CHECKOUT / name, copy / name)
        shutil.copy(CHECKOUT / "pyproject.toml", copy)
        with (copy / "sessionlog" / module).open("a") as file:
            file.write(code)
        for program in home.bin.iterdir():
            program.write_text(
                program.read_text().replace(f"{CHECKOUT}/sessionlog/", f"{copy}/sessionlog/")
            )

    return add


def test_an_agent_with_no_abilities_is_installed_logged_found_resumed_and_uninstalled(
    home, changed
):
    changed("agents/__init__.py", ENTRY)
    home.write("checkout/sessionlog/agents/bare.py", BARE)
    home.fake_agent("bare")
    assert "bare hook" not in home.ok("sessionlog", "install")
    chat = Pi(home, root=home.path / ".bare").turn("hello walrus")
    home.ok("bash", "-ic", "bare", cwd=chat.folder, start_new_session=True)
    assert logged(chat.folder) == home.found("-t", "bare", "walrus") == [chat.id]
    assert f"RAN bare --id {chat.id}" in home.ok("resume", cwd=chat.folder)
    assert "cannot fork" in home.run("resume", "--fork", cwd=chat.folder).stderr
    assert "bare store" in home.ok("sessionlog", "doctor")
    home.ok("sessionlog", "uninstall")


def test_one_number_sets_aside_every_cache_of_parsed_facts(home, changed):
    chat = Pi(home).turn("hello")
    assert home.found() == home.listed(chat.folder) == [chat.id]
    before = set(home.cache.glob("*.db"))
    source = (CHECKOUT / "sessionlog/sessions/caches.py").read_text()
    changed("sessions/caches.py", source.replace("FORMAT = ", "FORMAT = 1 + "))
    assert home.found() == home.listed(chat.folder) == [chat.id]
    after = set(home.cache.glob("*.db"))
    assert len(before) == len(after) == 2 and not before & after


@pytest.mark.parametrize("kind", [Session, Filters, Query])
def test_a_wrong_field_name_is_an_error(kind):
    with pytest.raises(TypeError):
        kind(agnet="pi")
    with pytest.raises(AttributeError):
        kind().agnet = "pi"


def test_each_of_a_sessions_facts_comes_back_under_its_own_name():
    names = list(inspect.signature(Session, annotation_format=Format.STRING).parameters)
    again = Session(*Session(**{name: name for name in names}).facts())
    assert [getattr(again, name) for name in names] == names


@pytest.mark.parametrize("name", list(AGENTS))
def test_the_registry_knows_what_the_adapter_does(home, monkeypatch, name):
    agent = AGENTS[name]
    assert all(AGENTS.by_program[program] == name for program in (agent.program, *agent.aliases))
    assert name not in AGENTS.likely()
    if name != "omp":  # Its variable is pi's.
        with monkeypatch.context() as patch:
            patch.setenv(agent.home.variable, str(home.folder("moved")))
            home.folder(agent.home.current_root())
            assert name in AGENTS.likely()
    home.folder(agent.home.default_root())
    assert name in AGENTS.likely()

import socket

import pytest

from tests.live.agents import OPENCODE1
from tests.live.model import Model


@pytest.fixture
def model():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run these with tests/run"
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture
def install(home, model):
    def set_up(*agents, home=home):
        folder = home.folder("shop")
        for agent in agents:
            agent.set_up(home, model.url, [folder, home.path / "renamed", home.path / "library"])
        home.ok("sessionlog", "install", *["--opencode-plugin"] * (OPENCODE1 in agents))
        return folder

    return set_up

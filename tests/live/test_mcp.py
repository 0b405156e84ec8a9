"""The real agents, with our MCP server registered by the installer."""

import pytest

from tests.live.agents import CLAUDE, CODEX, EVERY_AGENT
from tests.support.chats import Pi
from tests.support.home import wait_for


@pytest.mark.parametrize("agent", [CLAUDE, CODEX], ids=str)
def test_an_agent_recalls_the_session_of_another(home, install, model, agent):
    folder = install(agent)
    planted = Pi(home).turn("About the zzwalrus: say zzplanted")
    home.ok("sessionlog", "install", "--mcp")
    allowing = ["--allowedTools", "mcp__sessionlog"] if agent is CLAUDE else []
    said = home.ok(agent.program, *agent.headless, "recall zzwalrus", *allowing, cwd=folder)
    assert "heard-zzplanted" in said and planted.id in model.requests[-1]


@pytest.mark.parametrize("agent", EVERY_AGENT, ids=str)
def test_an_agent_lists_the_server(home, install, agent):
    folder = install(agent)
    home.ok("sessionlog", "install", "--mcp")

    def is_listed():
        done = home.run(agent.program, "mcp", "list", cwd=folder)
        return done.returncode == 0 and "sessionlog" in done.stdout + done.stderr

    wait_for(is_listed)  # opencode 2.x lists none until its service has read the settings.

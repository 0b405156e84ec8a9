"""The real agents, with our MCP server registered by the installer."""

import pytest

from tests.live.agents import (
    CLAUDE,
    CODEX,
    COPILOT,
    DROID,
    GEMINI,
    GROK,
    KILO,
    KIMI,
    OMP,
    OPENCODE1,
    OPENCODE2,
    PI,
    QWEN,
)
from tests.support.chats import Pi
from tests.support.home import wait_for

_LIST_SERVERS = CLAUDE, CODEX, OPENCODE1, OPENCODE2, PI, GEMINI, QWEN, COPILOT, KILO, GROK, DROID


@pytest.mark.parametrize("agent", [CLAUDE, CODEX], ids=str)
def test_an_agent_recalls_the_session_of_another(home, install, model, agent):
    folder = install(agent)
    planted = Pi(home).turn("About the zzwalrus: say zzplanted")
    home.ok("sessionlog", "install", "--mcp")
    allowing = ["--allowedTools", "mcp__sessionlog"] if agent is CLAUDE else []
    said = home.ok(agent.program, *agent.headless, "recall zzwalrus", *allowing, cwd=folder)
    assert "heard-zzplanted" in said and planted.id in model.requests[-1]


@pytest.mark.parametrize("agent", _LIST_SERVERS, ids=str)
def test_an_agent_lists_the_server(home, install, agent):
    folder = install(agent)
    home.ok("sessionlog", "install", "--mcp")

    def is_listed():
        done = home.run(agent.program, "mcp", "list", cwd=folder)
        return done.returncode == 0 and "sessionlog" in done.stdout + done.stderr

    wait_for(is_listed)  # opencode 2.x lists none until its service has read the settings.


@pytest.mark.parametrize("agent", [KIMI, OMP], ids=str)
def test_an_agent_with_no_such_list_offers_the_tools(home, install, model, agent):
    folder = install(agent)
    home.ok("sessionlog", "install", "--mcp")
    home.ok(agent.program, *agent.headless, "say zzword", cwd=folder)
    assert any("search_sessions" in request for request in model.requests)

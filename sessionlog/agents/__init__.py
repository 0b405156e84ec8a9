"""The registry of agents. Nothing outside this package knows a store's format."""

from sessionlog.agents.base import Agent
from sessionlog.agents.claude import CLAUDE
from sessionlog.agents.codex import CODEX
from sessionlog.agents.copilot import COPILOT
from sessionlog.agents.cursor import CURSOR
from sessionlog.agents.gemini import GEMINI
from sessionlog.agents.opencode import OPENCODE
from sessionlog.agents.pi import PI
from sessionlog.agents.qwen import QWEN

AGENTS: dict[str, Agent] = {
    agent.name: agent for agent in (CLAUDE, CODEX, OPENCODE, PI, CURSOR, GEMINI, QWEN, COPILOT)
}


def agent_named(text: str) -> str:
    for agent in AGENTS.values():
        if text.strip().lower() in (agent.name, agent.program):
            return agent.name
    raise ValueError(f"{text!r} is none of {', '.join(AGENTS)}")

"""The registry of agents. Nothing outside this package knows a store's format."""

from sessionlog.agents.base import Agent
from sessionlog.agents.claude import Claude
from sessionlog.agents.codex import Codex
from sessionlog.agents.copilot import Copilot
from sessionlog.agents.cursor import Cursor
from sessionlog.agents.gemini import Gemini
from sessionlog.agents.opencode import Opencode
from sessionlog.agents.pi import Pi
from sessionlog.agents.qwen import Qwen

AGENTS: dict[str, Agent] = {
    agent.name: agent
    for agent in (Claude(), Codex(), Opencode(), Pi(), Cursor(), Gemini(), Qwen(), Copilot())
}

"""The registry of agents. Nothing outside this package knows a store's format."""

from sessionlog.agents.base import Agent
from sessionlog.agents.claude import CLAUDE
from sessionlog.agents.cline import CLINE
from sessionlog.agents.codex import CODEX
from sessionlog.agents.copilot import COPILOT
from sessionlog.agents.crush import CRUSH
from sessionlog.agents.cursor import CURSOR
from sessionlog.agents.droid import DROID
from sessionlog.agents.gemini import GEMINI
from sessionlog.agents.goose import GOOSE
from sessionlog.agents.grok import GROK
from sessionlog.agents.hermes import HERMES
from sessionlog.agents.kilo import KILO
from sessionlog.agents.kimi import KIMI
from sessionlog.agents.omp import OMP
from sessionlog.agents.opencode import OPENCODE
from sessionlog.agents.pi import PI
from sessionlog.agents.qwen import QWEN
from sessionlog.agents.vibe import VIBE

AGENTS: dict[str, Agent] = {
    agent.name: agent
    for agent in (
        CLAUDE,
        CODEX,
        OPENCODE,
        PI,
        CURSOR,
        GEMINI,
        QWEN,
        COPILOT,
        KILO,
        GROK,
        KIMI,
        CLINE,
        GOOSE,
        VIBE,
        OMP,
        HERMES,
        CRUSH,
        DROID,
    )
}


def agent_named(text: str) -> str:
    for agent in AGENTS.values():
        if text.strip().lower() in (agent.name, agent.program):
            return agent.name
    raise ValueError(f"{text!r} is none of {', '.join(AGENTS)}")

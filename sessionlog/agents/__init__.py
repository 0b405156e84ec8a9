"""The registry of agents. Nothing outside this package knows a store's format."""

from sessionlog.agents.registry import Entry, Registry

AGENTS = Registry(
    Entry(
        "claude",
        [".claude"],
        ["CLAUDE_CONFIG_DIR", "CCS_SESSIONS_DIR"],
        worktrees=".claude/worktrees",
    ),
    Entry("codex", [".codex"], ["CODEX_HOME"]),
    Entry("opencode", [".local/share/opencode"], ["OPENCODE_DB"]),
    Entry("pi", [".pi"], ["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"]),
    Entry(
        "cursor",
        [".cursor", ".config/cursor", ".config/Cursor"],
        ["CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR"],
        programs=["cursor-agent", "agent"],
    ),
    Entry("gemini", [".gemini", ".cache/.gemini"], ["GEMINI_CLI_HOME"]),
    Entry("qwen", [".qwen"], ["QWEN_HOME", "QWEN_RUNTIME_DIR"]),
    Entry("copilot", [".copilot"], ["COPILOT_HOME"]),
    Entry("kilo", [".local/share/kilo"], ["KILO_DB"], programs=["kilo", "kilocode"]),
    Entry("grok", [".grok"], ["GROK_HOME"]),
    Entry("kimi", [".kimi-code"], ["KIMI_CODE_HOME"]),
    Entry("cline", [".cline"], ["CLINE_DATA_DIR"]),
    Entry("goose", [".local/share/goose"], ["GOOSE_PATH_ROOT"]),
    Entry("vibe", [".vibe"], ["VIBE_HOME"]),
    Entry("omp", [".omp"], []),
    Entry("hermes", [".hermes"], ["HERMES_HOME"]),
    Entry("crush", [".local/share/crush"], ["CRUSH_GLOBAL_DATA"]),
    Entry("droid", [".factory"], ["FACTORY_HOME_OVERRIDE"]),
)


def agent_named(text: str) -> str:
    word = text.strip().lower()
    if word in AGENTS:
        return word
    if word in AGENTS.by_program:
        return AGENTS.by_program[word]
    raise ValueError(f"{text!r} is none of {', '.join(AGENTS)}")

"""Putting one question to Claude Code, such that nothing else goes along and nothing stays."""

COMMAND = (
    *("claude", "-p", "--model", "haiku", "--no-session-persistence"),
    *("--tools", "", "--strict-mcp-config", "--setting-sources", "user"),
    *("--settings", '{"disableAllHooks": true}'),
)
# Leaves out the user's CLAUDE.md and their memory files.
VARIABLES = {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}

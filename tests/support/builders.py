"""The builders that the shared tests are run with."""

from tests.support.chats import (
    Claude,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    Opencode,
    Opencode1,
    Pi,
    Qwen,
)
from tests.support.more_chats import Cline, Crush, Droid, Goose, Grok, Hermes, Kilo, Kimi, Omp, Vibe

IN_FILES = (Claude, Codex, Pi, Gemini, Qwen, Copilot, Grok, Kimi, Omp, Droid)
EVERY_AGENT = (*IN_FILES, Opencode, Opencode1, Cursor, Kilo, Cline, Goose, Vibe, Hermes, Crush)

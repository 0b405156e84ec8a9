"""Setting up each real agent to talk to the stand-in model, with no dialog in the way."""

import json
import platform
import shutil
from dataclasses import dataclass

from tests.support.home import CHECKOUT

MODULES = CHECKOUT / ".tools/agents/node_modules"
NODE = shutil.which("node")
_MACHINE = f"linux-{'arm64' if platform.machine() == 'aarch64' else 'x64'}"


@dataclass
class Live:
    name: str
    executable: str
    ready: str  # What its screen shows once it takes input.
    headless: tuple[str, ...]  # Followed by the prompt.

    def __str__(self):
        return self.name

    @property
    def program(self):
        return self.name.rstrip("12")

    def set_up(self, home, url, folders):
        (home.bin / self.program).symlink_to(MODULES / self.executable)
        (home.bin / "node").unlink(missing_ok=True)
        (home.bin / "node").symlink_to(NODE)
        home.env |= globals()[f"_{self.program}"](home, url, [str(folder) for folder in folders])


def _claude(home, url, folders):
    state = {
        "hasCompletedOnboarding": True,
        "hasSeenAutoDefaultNudge": True,
        "customApiKeyResponses": {"approved": ["0" * 20], "rejected": []},
        "projects": {folder: {"hasTrustDialogAccepted": True} for folder in folders},
    }
    home.write(".claude.json", json.dumps(state))
    home.write(".claude/settings.json", '{"permissions": {"defaultMode": "acceptEdits"}}')
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "sk-ant-dummy-" + "0" * 20,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def _codex(home, url, folders):
    config = f"""
        model = "gpt-6.3-astra"
        model_provider = "lab"
        approval_policy = "never"
        sandbox_mode = "danger-full-access"
        check_for_update_on_startup = false
        [model_providers.lab]
        name = "lab"
        base_url = "{url}/v1"
        wire_api = "responses"
        env_key = "LAB_KEY"
    """
    trust = "".join(f'[projects."{folder}"]\ntrust_level = "trusted"\n' for folder in folders)
    home.write(".codex/config.toml", config + trust)
    return {"LAB_KEY": "dummy"}


def _opencode(home, url, _):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"one": {"limit": {"context": 200_000, "output": 8000}}},
    }
    config = {"model": "lab/one", "enabled_providers": ["lab"], "provider": {"lab": provider}}
    home.write(".config/opencode/opencode.json", json.dumps(config))
    # With these in place, 1.x does not try to fetch its plugin library.
    package = {"dependencies": {"@opencode-ai/plugin": "*"}}
    home.folder(".config/opencode/node_modules")
    home.write(".config/opencode/package.json", json.dumps(package))
    home.write(".config/opencode/package-lock.json", json.dumps({"packages": {"": package}}))
    quiet = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return {f"OPENCODE_DISABLE_{name}": "1" for name in quiet}


def _pi(home, url, _):
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
    models = {"providers": {"lab": provider | {"models": [{"id": "stand-in"}]}}}
    home.write(".pi/agent/models.json", json.dumps(models))
    home.write(".pi/agent/settings.json", '{"defaultProvider": "lab", "defaultModel": "stand-in"}')
    return {"PI_OFFLINE": "1"}


def _gemini_settings(auth):
    return json.dumps({
        "security": {"auth": {"selectedType": auth}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    })  # fmt: skip


def _gemini(home, url, _):
    home.write(".gemini/settings.json", _gemini_settings("gemini-api-key"))
    return {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_MODEL": "gemini-2.5-pro",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }


def _qwen(home, url, _):
    home.write(".qwen/settings.json", _gemini_settings("openai"))
    return {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "stand-in"}


def _copilot(home, url, folders):
    home.write(".copilot/config.json", json.dumps({"trustedFolders": folders}))
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "stand-in",
    }


CLAUDE = Live("claude", f"@anthropic-ai/claude-code-{_MACHINE}/claude", "accept edits", ("-p",))
CODEX = Live("codex", ".bin/codex", "gpt-6.3-astra|GPT-6.3", ("exec", "--skip-git-repo-check"))
OPENCODE1 = Live("opencode1", f"opencode-{_MACHINE}/bin/opencode", "ctrl.p", ("run",))
OPENCODE2 = Live("opencode2", f"@opencode/cli-{_MACHINE}/bin/opencode", "ctrl.p", ("run",))
PI = Live("pi", ".bin/pi", "stand-in", ("-p",))
GEMINI = Live("gemini", ".bin/gemini", "Type your message", ("-p",))
QWEN = Live("qwen", ".bin/qwen", "Type your message", ("-p",))
COPILOT = Live("copilot", ".bin/copilot", "/ commands", ("--allow-all", "-p"))
EVERY_AGENT = (CLAUDE, CODEX, OPENCODE1, OPENCODE2, PI, GEMINI, QWEN, COPILOT)

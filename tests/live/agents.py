"""Setting up each real agent to talk to the stand-in model, with no dialog in the way."""

import json
import platform
import shutil
from dataclasses import dataclass

import yaml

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
    dialog: tuple[str, str] = ("", "")  # What it may first ask, and the key that answers.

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


def _opencode_settings(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"one": {"limit": {"context": 200_000, "output": 8000}}},
    }
    return {"model": "lab/one", "enabled_providers": ["lab"], "provider": {"lab": provider}}


def _as_if_fetched(home, program, plugin_library):
    package = {"dependencies": {plugin_library: "*"}}
    home.folder(f".config/{program}/node_modules")
    home.write(f".config/{program}/package.json", json.dumps(package))
    home.write(f".config/{program}/package-lock.json", json.dumps({"packages": {"": package}}))


def _opencode(home, url, _):
    home.write(".config/opencode/opencode.json", json.dumps(_opencode_settings(url)))
    _as_if_fetched(home, "opencode", "@opencode-ai/plugin")
    quiet = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return {f"OPENCODE_DISABLE_{name}": "1" for name in quiet}


def _pi(home, url, _):
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
    models = {"providers": {"lab": provider | {"models": [{"id": "stand-in"}]}}}
    home.write(".pi/agent/models.json", json.dumps(models))
    home.write(".pi/agent/settings.json", '{"defaultProvider": "lab", "defaultModel": "stand-in"}')
    return {"PI_OFFLINE": "1"}


def _kilo(home, url, _):
    config = _opencode_settings(url) | {"small_model": "lab/one"}
    home.write(".config/kilo/kilo.json", json.dumps(config))
    _as_if_fetched(home, "kilo", "@kilocode/plugin")
    quiet = ("AUTOUPDATE", "MODELS_FETCH", "SESSION_INGEST", "SHARE")
    switches = {f"KILO_DISABLE_{name}": "1" for name in quiet}
    return switches | {"KILO_TELEMETRY_LEVEL": "off", "KILO_NO_DAEMON": "1"}


def _grok(home, url, _):
    config = f"""
        [models]
        default = "stand-in"
        [model.stand-in]
        model = "stand-in"
        base_url = "{url}/v1"
        api_key = "dummy"
        context_window = 200000
    """
    home.write(".grok/config.toml", config)
    return {"GROK_TELEMETRY_ENABLED": "0", "GROK_DISABLE_AUTOUPDATER": "1"}


def _kimi(home, url, _):
    model = {"PROVIDER_TYPE": "openai", "NAME": "stand-in", "API_KEY": "dummy"}
    variables = {f"KIMI_MODEL_{k}": v for k, v in (model | {"BASE_URL": f"{url}/v1"}).items()}
    return variables | {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}


def _cline(home, url, _):
    quiet = {"CLINE_TELEMETRY_DISABLED": "1", "CLINE_NO_AUTO_UPDATE": "1"}
    provider = "--provider", "openai-compatible", "--apikey", "dummy", "--modelid", "stand-in"
    home.ok("cline", "auth", *provider, "--baseurl", f"{url}/v1", env=quiet)
    return quiet


def _goose(home, url, _):
    home.write(".config/goose/config.yaml", "GOOSE_TELEMETRY_ENABLED: false\n")
    return {
        "GOOSE_TELEMETRY_OFF": "1",
        "GOOSE_DISABLE_KEYRING": "1",
        "GOOSE_PROVIDER": "openai",
        "GOOSE_MODEL": "stand-in",
        "OPENAI_API_KEY": "dummy",
        "OPENAI_HOST": url,
    }


def _vibe(home, url, folders):
    config = f"""
        active_model = "stand-in"
        enable_telemetry = false
        enable_auto_update = false
        enable_update_checks = false
        providers = [{{name = "lab", api_base = "{url}/v1", api_key_env_var = "LAB_KEY"}}]
        models = [{{name = "stand-in", provider = "lab", alias = "stand-in"}}]
    """
    home.write(".vibe/config.toml", config)
    home.write(".vibe/trusted_folders.toml", f"trusted = {json.dumps(folders)}")
    return {"LAB_KEY": "dummy"}


def _omp(home, url, _):
    (home.bin / "bun").symlink_to(next(MODULES.glob("@oven/bun-linux-*/bin/bun")))
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
    provider["models"] = [{"id": "stand-in", "contextWindow": 200_000}]
    config = {
        "modelRoles": {"default": "lab/stand-in"},
        "startup": {"checkUpdate": False, "setupWizard": False},
        "marketplace": {"autoUpdate": "off"},
        "dev": {"autoqa": False},
    }
    home.write(".omp/agent/models.yml", json.dumps({"providers": {"lab": provider}}))
    home.write(".omp/agent/config.yml", json.dumps(config))
    return {}


def _hermes(home, url, _):
    model = {"provider": "custom", "default": "stand-in", "base_url": f"{url}/v1"}
    model |= {"api_key": "dummy", "context_length": 200_000}
    security = {"allow_lazy_installs": False, "tirith_enabled": False}
    config = {"model": model, "security": security, "hooks_auto_accept": True}
    home.write(".hermes/config.yaml", yaml.safe_dump(config))
    return {}


def _droid(home, url, _):
    model = {"model": "stand-in", "displayName": "stand-in", "apiKey": "dummy"}
    model |= {"baseUrl": f"{url}/v1", "provider": "generic-chat-completion-api"}
    settings = {"cloudSessionSync": False, "customModels": [model]}
    home.write(".factory/settings.json", json.dumps(settings))
    return {
        "FACTORY_DROID_AUTO_UPDATE_ENABLED": "false",
        "FACTORY_OTEL_ENABLED": "false",
        "FACTORY_DISABLE_KEYRING": "1",
    }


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
KILO = Live("kilo", f"@kilocode/cli-{_MACHINE}/bin/kilo", "ctrl.p", ("run",))
GROK = Live("grok", "../grok", "stand-in", ("-p",))
KIMI = Live("kimi", ".bin/kimi", "stand-in", ("-p",), ("Trust this project", "Enter"))
CLINE = Live(
    "cline", f"@cline/cli-{_MACHINE}/bin/cline", "Auto-approve", (), ("Try ClinePass", "Escape")
)
GOOSE = Live(
    "goose",
    f"@aaif/goose-binary-{_MACHINE}/bin/goose",
    "Enter to send",
    ("run", "-t"),
)
VIBE = Live("vibe", "../mistral-vibe/bin/vibe", "stand-in", ("-p",))
OMP = Live("omp", ".bin/omp", "stand-in", ("-p",))
HERMES = Live("hermes", "../hermes-agent/bin/hermes", "stand-in", ("chat", "-Q", "-q"))
DROID = Live("droid", f"@factory/cli-{_MACHINE}/bin/droid", "", ("exec", "-m", "custom:stand-in-0"))
# Those with a terminal program that runs offline.
EVERY_AGENT = (
    CLAUDE,
    CODEX,
    OPENCODE1,
    OPENCODE2,
    PI,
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
)
FOLLOW_A_MOVE = tuple(agent for agent in EVERY_AGENT if agent not in (GROK, KIMI, GOOSE))

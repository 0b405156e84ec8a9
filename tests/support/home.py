"""A scratch home folder, and running commands in it with nothing of the real one."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import time
from functools import cache
from pathlib import Path

import psutil
import pytest

from sessionlog.system.lines import chunks

CHECKOUT = Path(__file__).parents[2]
SHARED = CHECKOUT.parent / "shared"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
# Root ignores file permissions unless it gives up the right to.
DROP_OVERRIDE = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
UNPRIVILEGED = DROP_OVERRIDE * (os.getuid() == 0)
# How this machine reaches packages and models. Only what installs them is given these.
NETWORK = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("PIP_", "SSL_CERT_", "HF_HUB_")) or name.lower().endswith("_proxy")
}


# What a test can run that not every machine has. Where one is missing, the test is skipped.
PROGRAMS = {"curl", "direnv", "fish", "git", "rg", "strace", "tmux", "unshare", "zsh"}


@cache
def has_user_namespaces():
    trial = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/home"]
    return subprocess.run(trial, env={"PATH": SYSTEM_PATH}, capture_output=True).returncode == 0


def require(program):
    if not shutil.which(program, path=SYSTEM_PATH):
        pytest.skip(f"{program} is not installed")
    if program == "unshare" and not has_user_namespaces():
        pytest.skip("this user cannot make namespaces")


def wait_for(condition, what="the condition", seconds=20):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"{what() if callable(what) else what} never came"
        time.sleep(0.02)
    return outcome


class Home:
    """Its PATH runs the checkout's commands, until an installation puts its own before them."""

    def __init__(self, path):
        self.path = Path(path).resolve()
        self.bin = self.path / ".test-bin"
        self.bin.mkdir(parents=True, exist_ok=True)
        self.data = self.path / ".local/share/sessionlog"
        self.cache = self.path / ".cache/sessionlog"
        self.config = self.path / ".config/sessionlog"
        self.env = {
            "HOME": str(self.path),
            "PATH": f"{self.path}/.local/bin:{self.bin}:{SYSTEM_PATH}",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        start = [sys.executable, "-I", "-S", CHECKOUT / "sessionlog/cli/start.py"]
        start = shlex.join(map(str, [*start, sysconfig.get_path("purelib")]))
        ours = [f"~/{top}/sessionlog" for top in (".local/share", ".cache", ".config")]
        for name in ("resume", "ccs", "sessionlog"):
            self.program(name, f'exec {start} {" ".join(ours)} {name} "$@"')

    def program(self, name, script):
        (path := self.bin / name).write_text(f"#!/bin/sh\n{script}\n", errors="surrogateescape")
        path.chmod(0o755)
        return path

    def on_a_mac(self):
        """Its commands take themselves to be on a Mac."""
        script = self.write(
            self.bin / "mac.py",
            f"import runpy, sys\nsys.path.append({str(CHECKOUT)!r})\n"
            "real, sys.platform = sys.platform, 'darwin'\n"  # Libraries must not be misled too.
            "import sessionlog.system.platforms\nsys.platform = real\n"
            "del sys.argv[0]\nrunpy.run_path(sys.argv[0], run_name='__main__')",
        )
        for name in ("resume", "ccs", "sessionlog"):
            launcher = self.bin / name
            launcher.write_text(launcher.read_text().replace(" -S ", f" -S {script} "))

    def fake_agent(self, name, *variables):
        """One that says how it was started."""
        shown = "".join(f' "{variable}=${{{variable}-unset}}"' for variable in variables)
        self.program(name, f'exec /bin/echo "RAN {name} $* IN $(pwd -P)"{shown}')

    def folder(self, name="shop"):
        (path := self.path / name).mkdir(parents=True, exist_ok=True)
        return path

    def repository(self, name="shop"):
        self.git(folder := self.folder(name), "init", "-q")
        self.git(folder, "commit", "-q", "--allow-empty", "-m", "start")
        return folder

    def git(self, folder, *words):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        return self.ok("git", *identity, *words, cwd=folder)

    def write(self, name, content):
        (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def settings(self, toml):
        return self.write(self.config / "config.toml", toml)

    def start(self, *words, cwd=None, env=None, **options):
        command = [os.fspath(word) for word in words]
        if command[0] in PROGRAMS:
            require(command[0])
        return subprocess.Popen(
            command, cwd=cwd or self.path, env=self.env | (env or {}), **options
        )

    def run(self, *words, input="", timeout=120, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.start(*words, text=True, errors="surrogateescape", **pipes, **options) as process:
            try:
                output = process.communicate(input, timeout)
            finally:
                process.kill()
        assert "Traceback" not in output[1], output[1]
        return subprocess.CompletedProcess(words, process.returncode, *output)

    def ok(self, *words, **options):
        done = self.run(*words, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def ccs(self, *words, **options):
        return json.loads(self.run("ccs", "--json", *words, **options).stdout)

    def events(self, chat, kind):
        exported = json.loads(self.ok("sessionlog", "export", chat.id, "--format", "json"))
        return [event for event in exported["events"] if event["kind"] == kind]

    def found(self, *words, **options):
        return [session["id"] for session in self.ccs(*words, **options)]

    def listed(self, folder, **options):
        done = self.run("resume", "-l", "--json", cwd=folder, **options)
        return [session["id"] for session in json.loads(done.stdout)]

    def trashed(self):
        listed = json.loads(self.run("sessionlog", "trash", "--json").stdout)
        return [session["id"] for session in listed]

    def hook(self, chat, env=None, **changes):
        """For an agent that has no hook, what its wrapper does."""
        command = "sessionlog", "hook", chat.agent
        if chat.payload:
            done = self.run(*command, input=json.dumps(chat.payload() | changes), env=env)
        else:
            done = self.run(*command, "--since", "0", cwd=chat.folder, env=env)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")

    def errors(self):
        return log.read_text() if (log := self.data / "errors.log").exists() else ""

    def processes(self, name=None):
        """Those that were started in this home, daemons included. Any can end meanwhile."""
        for process in psutil.process_iter():
            try:
                ours = process.pid != os.getpid() and process.environ().get("HOME") == str(
                    self.path
                )
                if ours and name in (None, process.name()):
                    yield process
            except psutil.Error:
                continue


def lines(folder):
    path = Path(folder) / "session.txt"
    return path.read_text().splitlines() if path.exists() else []


def logged(folder):
    """The ids in a folder's session.txt."""
    return [line.partition("  #")[0].replace("=", " ").split()[-1] for line in lines(folder)]


def held_in(home, tree):
    """The content of each transcript in one of the archive's trees."""
    paths = home.data.glob(f"archive/v1/*/{tree}/**/*.jsonl*")
    return sorted(b"".join(chunks(str(path))) for path in paths)


def files_holding(word, *folders):
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path for path in paths if word.encode() in path.read_bytes()]

"""Using an installation as the agents and the user do."""

import json

from tests.support.chats import Claude
from tests.support.home import logged


def run_installed_hook(home, chat):
    settings = json.loads((home.path / ".claude/settings.json").read_text())
    command = settings["hooks"]["Stop"][-1]["hooks"][0]["command"]
    done = home.run(
        "/bin/sh", "-c", command, input=json.dumps(chat.payload()), env={"PATH": "/nowhere"}
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def does_the_main_job(home):
    home.fake_agent("claude")
    run_installed_hook(home, chat := Claude(home).turn("hello walrus"))
    assert logged(chat.folder)[-1] == home.found("walrus")[0] == chat.id
    assert f"RAN claude --resume {chat.id}" in home.ok("resume", cwd=chat.folder)
    assert "walrus" in home.ok("sessionlog", "export", chat.id)
    assert "FAULT" not in home.ok("sessionlog", "doctor")
    return chat

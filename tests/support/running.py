"""Stand-ins for agents that stay open, and that run our hooks as the real ones do."""

import json
import shlex
import sys

from tests.support.home import wait_for

# Each line that is typed names a hook's event and its payload's file. An empty one quits.
_AGENT = """
import json, os, subprocess, sys
print("RAN", os.path.basename(sys.argv[0]), *sys.argv[1:], flush=True)
while line := input():
    variables = {**os.environ, "CLAUDE_PID": str(os.getpid())}
    with open(line) as payload:
        subprocess.run(["sessionlog", "hook", NAME], stdin=payload, env=variables)
    print("DONE", os.path.basename(line), flush=True)
"""


def stand_in(home, name):
    path = home.write(home.bin / name, f"#!{sys.executable}\nNAME = {name!r}\n{_AGENT}")
    path.chmod(0o755)


def payload_file(home, chat, event, **more):
    name = f"payloads/{len(list(home.folder('payloads').iterdir()))}.json"
    return home.write(name, json.dumps(chat.payload() | {"hook_event_name": event} | more))


def fire(screen, chat, event="Stop", **more):
    path = payload_file(screen.home, chat, event, **more)
    screen.enter(str(path))
    screen.expect(f"DONE {path.name}")


def started(home, chat, *arguments):
    """One whole run, with no terminal."""
    stand_in(home, chat.agent)
    script = f"{payload_file(home, chat, 'Stop')}\n\n"
    home.ok(chat.agent, *arguments, cwd=chat.folder, input=script)
    home.fake_agent(chat.agent)
    return chat


def opened(terminal, chat, *arguments):
    """In a shell that has the wrappers."""
    stand_in(chat.home, chat.agent)
    screen = terminal("bash", cwd=chat.folder, size=(200, 40))
    screen.enter(shlex.join([chat.agent, *arguments]))
    screen.expect(f"^RAN {chat.agent}")
    return screen


def to_reopen(home):
    return [s["id"] for s in json.loads(home.run("resume", "--reopen", "--json").stdout)]


def all_gone(home):
    wait_for(lambda: not list(home.processes()))

"""Writes `home-0.1.tar.gz`, by running release 0.1.0 (ea6af0b) in a home at /home/alice.

Usage: unshare -rm python -m tests.upgrade.write_home CHECKOUT_OF_THAT_RELEASE
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from tests.support import home as support
from tests.support.chats import Claude, Gemini, age, expired

subprocess.run(["mount", "-t", "tmpfs", "none", "/home"], check=True)
support.CHECKOUT = Path(sys.argv[1])
home = support.Home("/home/alice")
home.settings('ignore = ["scratch"]\n')


def hooked(id, builder=Claude, **options):
    home.hook(chat := builder(home, id=id, **options).turn(f"{id} prompt"))
    return chat


hooked("live")
expired(home, id="expired", prompt="expired prompt")
expired(home, Gemini, id="expired-gemini", prompt="gemini prompt")
hooked("moved", folder=home.folder("before")).folder.rename(home.path / "after")
home.listed(home.path / "after")
home.ok("sessionlog", "forget", hooked("forgotten").id)

twice = hooked("twice", at=time.time() - 50 * 86_400)  # Leaves a numbered version.
home.hook(twice.turn("a longer version"))
age(twice, 50)
twice.path.unlink()
home.ccs()
home.hook(twice.turn("a shorter version"))
age(twice, 40)
twice.path.unlink()

told = hooked("told")
told.subagent("survey").reply("marmalade")
home.hook(told)
told.path.unlink()
shutil.rmtree(told.path.with_suffix(""))
home.ccs()
hooked("untold").path.unlink()
home.run("sh", "-c", "ccs 2>/dev/null")

work = Claude(home, id="copied", root=home.path / ".claude-work").turn("copied prompt")
subprocess.run(["mount", "--bind", work.root, work.root], check=True)  # No link crosses it.
home.hook(work)
work.path.unlink()
hooked("unnoticed").path.unlink()

target = Path(__file__).with_name("home-0.1.tar.gz")
left_out = ("--exclude=.cache", "--exclude=.test-bin", "--owner=0", "--group=0", "--numeric-owner")
subprocess.run(["tar", "-czf", target, *left_out, "-C", home.path, "."], check=True)

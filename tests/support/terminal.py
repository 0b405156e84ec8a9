"""A real terminal, driven through tmux."""

import re
import tempfile

from tests.support.home import wait_for


class Terminal:
    def __init__(self, home, command="bash --norc", cwd=None, size=(120, 40), env=None):
        self.home = home
        self._folder = tempfile.TemporaryDirectory(dir="/tmp")  # A socket's path must be short.
        size = ("-x", str(size[0]), "-y", str(size[1]))
        self.tmux("-f", "/dev/null", "new-session", "-d", *size, command, cwd=cwd, env=env)

    def tmux(self, *words, **options):
        return self.home.ok("tmux", "-u", "-S", f"{self._folder.name}/socket", *words, **options)

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", "-J", *["-e"] * colours)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text.removesuffix(";") + r"\;" * text.endswith(";"))

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, text):
        self.type(text)
        self.press("Enter")

    def expect(self, pattern, seconds=20):
        def what():
            return f"{self.screen()}\n{pattern!r}"

        return wait_for(lambda: re.search(pattern, self.screen(), re.MULTILINE), what, seconds)

    def expect_gone(self, pattern):
        wait_for(lambda: not re.search(pattern, self.screen(), re.MULTILINE), self.screen)

    def close(self):
        self.home.run("tmux", "-S", f"{self._folder.name}/socket", "kill-server")
        self._folder.cleanup()

"""Firefox, driven over its own protocol, Marionette: Playwright needs a patched build."""

import json
import socket

from tests.support.home import wait_for

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
ENTER = "\ue007"


class Firefox:
    def __init__(self, home, program):
        profile = home.write("profile/user.js", 'user_pref("marionette.port", 0);').parent
        home.start(program, "--headless", "--marionette", "--profile", profile)
        port = profile / "MarionetteActivePort"
        address = "127.0.0.1", int(wait_for(lambda: port.exists() and port.read_text(), seconds=60))
        self._stream = socket.create_connection(address).makefile("rwb")
        self._receive()
        self.ask("NewSession")
        self.ask("SetTimeouts", implicit=15_000)

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result and result.get("value")

    def value(self, expression):
        return self.ask("ExecuteScript", script=f"return {expression}", args=[], sandbox=None)

    def expect(self, expression):
        return wait_for(lambda: self.value(expression), expression)

    def _element(self, selector):
        return self.ask("FindElement", using="css selector", value=selector)[_ELEMENT]

    def click(self, selector):
        self.ask("ElementClick", id=self._element(selector))

    def type(self, selector, text):
        self.ask("ElementSendKeys", id=self._element(selector), text=text)

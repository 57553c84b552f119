"""Driving Firefox over WebDriver BiDi, which it speaks without a separate driver."""

import itertools
import json
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest
from websockets.sync.client import connect

PATIENCE_SECONDS = 120
KEYS = {
    "Tab": "\ue004", "Enter": "\ue007", "Alt": "\ue00a", "Escape": "\ue00c", "ArrowDown": "\ue015",
    "Delete": "\ue017",
}  # fmt: skip
# A new profile would otherwise call its maker's servers.
OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def eventually(check, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := check()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids = socket, itertools.count(1)
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        reply = json.loads(self.socket.recv(PATIENCE_SECONDS))
        assert reply["type"] == "success", reply
        return reply["result"]

    def set_cookie(self, name, text, domain):
        cookie = {"name": name, "value": {"type": "string", "value": text}, "domain": domain}
        self.call("storage.setCookie", cookie=cookie)

    def open(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def value_of(self, expression):
        target = {"context": self.tab}
        reply = self.call(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        return reply.get("result", {}).get("value")

    def wait_for(self, expression):
        eventually(lambda: self.value_of(expression), expression)

    def press(self, *chords):
        """Each is a character, a key's name, or both as in "Alt+z"."""
        actions = []
        for chord in chords:
            keys = [KEYS.get(key, key) for key in chord.split("+")]
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[keyboard])


@contextmanager
def running(profile):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed.")
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in OFFLINE.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    announced = profile / "WebDriverBiDiServer.json"
    with subprocess.Popen([*command, "about:blank"]) as process:
        try:
            text = eventually(lambda: announced.exists() and announced.read_text(), "Firefox")
            address = "ws://{ws_host}:{ws_port}/session".format_map(json.loads(text))
            with connect(address, proxy=None, open_timeout=PATIENCE_SECONDS) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()

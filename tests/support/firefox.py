"""Headless Firefox, driven through its own Marionette protocol, with the calls of WebDriver that the tests make."""

import json
import socket
import subprocess
import tempfile
import time
from pathlib import Path


class Browser:
    def __init__(self, window="1060,800"):
        self.profile = tempfile.TemporaryDirectory()
        preferences = {"marionette.port": 0, "browser.download.folderList": 2, "browser.download.dir": str(Path.cwd()),
                       "browser.download.alwaysOpenPanel": False, "network.dns.disabled": True}
        Path(self.profile.name, "user.js").write_text(
            "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()))
        self.process = subprocess.Popen(["firefox-esr", "--headless", "--marionette", "--profile", self.profile.name],
                                        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        port = Path(self.profile.name, "MarionetteActivePort")
        while not (port.exists() and port.read_text()):
            assert self.process.poll() is None
            time.sleep(0.1)
        self.stream = socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=120).makefile("rwb")
        self.receive()
        self.command("NewSession", {})
        width, height = map(int, window.split(","))
        self.command("SetWindowRect", {"width": width, "height": height})

    def receive(self):
        size = b""
        while (digit := self.stream.read(1)) not in (b":", b""):
            size += digit
        return json.loads(self.stream.read(int(size)))

    def command(self, name, parameters):
        message = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result and result.get("value")

    def call(self, path, body=None, method="POST"):
        names = {"/url": "Navigate", "/refresh": "Refresh", "/actions": "PerformActions"}
        return self.command(names[path], body)

    def evaluate(self, expression):
        return self.command("ExecuteScript", {"script": f"return {expression}", "args": []})

    def close(self):
        self.process.terminate()
        self.process.wait()
        self.profile.cleanup()

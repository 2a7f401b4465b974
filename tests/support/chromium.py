"""Headless Chromium, driven through chromedriver."""

import json
import os
import re
import subprocess
import urllib.request


class Browser:
    def __init__(self, window="1060,800"):
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        port = next(found[1] for line in self.driver.stdout if (found := re.search(r"successfully.* (\d+)", line)))
        self.url = f"http://127.0.0.1:{port}/session"
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", f"--window-size={window}"]
        options = {"goog:chromeOptions": {"args": flags + (["--no-sandbox"] if os.geteuid() == 0 else [])},
                   "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"}}
        self.url += "/" + self.call("", {"capabilities": {"alwaysMatch": options}})["sessionId"]

    def call(self, path, body=None, method="POST"):
        request = urllib.request.Request(self.url + path, body and json.dumps(body).encode(), method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as answer:
            return json.load(answer)["value"]

    def evaluate(self, expression):
        return self.call("/execute/sync", {"script": f"return {expression}", "args": []})

    def devtools(self, command, **parameters):
        return self.call("/goog/cdp/execute", {"cmd": command, "params": parameters})

    def close(self):
        self.call("", method="DELETE")
        self.driver.terminate()

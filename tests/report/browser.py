#!/usr/bin/env python3
"""Makes the pages in the working folder, and opens them in Chromium, light and dark.

    browser.py MUSTER

No page may log to the console, fetch anything or scroll sideways, and users' text must stay text.
"""

import json
import subprocess
import sys
from pathlib import Path

from support.chromium import Browser

KEY = "<script>alert(1)</script>"
FILE = "<img src=x>.csv"
QUERY = f"SELECT max(n) FROM (SELECT row_number() OVER (PARTITION BY k) AS n FROM '{FILE}') -- </pre><b>"


def check(browser, name, texts):
    url = Path(name).resolve().as_uri()
    backgrounds = set()
    for scheme in ("light", "dark"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.devtools("Emulation.setEmulatedMedia", features=features)
        browser.call("/se/log", {"type": "performance"})
        browser.call("/url", {"url": url})
        events = [json.loads(entry["message"])["message"] for entry in browser.call("/se/log", {"type": "performance"})]
        requests = {event["params"]["request"]["url"] for event in events
                    if event["method"] == "Network.requestWillBeSent"}
        assert {request for request in requests if not request.startswith(("data:", "chrome:"))} == {url}, requests
        assert not (messages := browser.call("/se/log", {"type": "browser"})), messages
        shown = browser.evaluate("document.body.innerText")
        assert all(text in shown for text in texts), shown
        assert browser.evaluate("document.querySelectorAll('script, img').length") == 0
        assert browser.evaluate("document.querySelectorAll('svg').length") >= 4
        assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
        backgrounds.add(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def main():
    def muster(*words):
        subprocess.run([sys.argv[1], *words], check=True)

    Path(FILE).write_text("k,v\n" + f"{KEY},1\n" * 5000 + "other,2\n")
    muster("sql", QUERY, "--threads", "3", "--report", "run.html", "--profile", "run.json")
    muster("report", "run.json", "--out", "saved.html")
    muster("sql", QUERY, "--threads", "1024", "--memory", "4G", "--report", "wide.html")
    muster("scale", "--workers", "2", "--repeat", "2", "--report", "scale.html", "--", "sql", QUERY)
    assert Path("wide.html").stat().st_size < 5_000_000
    browser = Browser()
    try:
        for name in ("run.html", "saved.html", "wide.html"):
            check(browser, name, [QUERY, f'key "{KEY}" has about 100%', "Parallel efficiency"])
        check(browser, "scale.html", [QUERY, "Karp-Flatt"])
    finally:
        browser.close()


if __name__ == "__main__":
    main()

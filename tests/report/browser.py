#!/usr/bin/env python3
"""Makes the pages in the working folder, and opens them in Chromium, light and dark.

    browser.py MUSTER

No page may log to the console, fetch anything or scroll sideways, and users' text must stay text. With
$MUSTER_SCREENSHOTS, screenshots and prints are left in that folder.
"""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path

from support.chromium import Browser

KEY = "<script>alert(1)</script>"
FILE = "<img src=x>.csv"
QUERY = f"SELECT max(n) FROM (SELECT row_number() OVER (PARTITION BY k) AS n FROM '{FILE}') -- </pre><b>"


def keep(name, picture):
    if folder := os.environ.get("MUSTER_SCREENSHOTS"):
        Path(folder, name).write_bytes(base64.b64decode(picture()["data"]))


def check_narrow_and_printed(browser, name):
    def each(selector, expression):
        return browser.evaluate(f"[...document.querySelectorAll('{selector}')].map((one) => {expression})")

    browser.devtools("Emulation.setDeviceMetricsOverride", width=390, height=800, deviceScaleFactor=1, mobile=False)
    assert browser.evaluate("document.documentElement.scrollWidth") <= 390
    assert min(each("text:not(:empty, [transform])", "one.getBoundingClientRect().height")) >= 11
    lines = "(range = new Range(), range.selectNodeContents(one), range.getBoundingClientRect().height)"
    assert max(each("td:not(.words)", lines)) < 20
    keep(f"{name}.narrow.png", lambda: browser.devtools("Page.captureScreenshot", captureBeyondViewport=True))
    browser.devtools("Emulation.setEmulatedMedia", media="print")
    assert all(each("pre", "one.scrollHeight <= one.clientHeight"))
    assert all(each(".legend", "getComputedStyle(one.closest('section')).breakInside == 'avoid' && "
                               "one.closest('section').querySelector('svg') !== null"))
    browser.devtools("Emulation.clearDeviceMetricsOverride")
    keep(f"{name}.pdf", lambda: browser.devtools("Page.printToPDF"))


def check(browser, name, texts, absent=()):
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
        assert all(text in shown for text in texts) and not any(text in shown for text in absent), shown
        keep(f"{name}.{scheme}.png", lambda: browser.devtools("Page.captureScreenshot", captureBeyondViewport=True))
        assert browser.evaluate("document.querySelectorAll('script, img').length") == 0
        assert browser.evaluate("document.querySelectorAll('svg').length") >= 4
        assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
        backgrounds.add(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    check_narrow_and_printed(browser, name)


def invent(name, change):
    """A page of the first run's profile, with other figures."""
    profile = json.loads(Path("run.json").read_text())
    change(profile)
    Path("changed.json").write_text(json.dumps(profile))
    subprocess.run([sys.argv[1], "report", "changed.json", "--out", name], check=True)


def last_for_weeks(profile):
    profile.update(wall_s=1244697.184, command="muster " + "word " * 400, spill_location="memcached://cache:11211")
    profile["workers"][0]["spilled_bytes"] = 5000
    for phase in profile["phases"]:
        phase["seconds"] = [{"compute": busy, "wait": 1244697.184 - busy}.get(phase["name"], 0)
                            for busy in (700_000, 1_244_000, 744_000)]


def main():
    def muster(*words):
        subprocess.run([sys.argv[1], *words], check=True)

    Path(FILE).write_text("k,v\n" + f"{KEY},1\n" * 5000 + "other,2\n")
    muster("sql", QUERY, "--threads", "3", "--report", "run.html", "--profile", "run.json")
    muster("report", "run.json", "--out", "saved.html")
    muster("sql", QUERY, "--threads", "1024", "--memory", "4G", "--report", "wide.html")
    muster("scale", "--workers", "2", "--repeat", "2", "--report", "scale.html", "--", "sql", QUERY)
    muster("plan", FILE, "--key", "k", "--key", "v", "--workers", "3,300", "--report", "plan.html")
    subprocess.run(f"(echo n; seq 300000; sleep 1; echo 1,2) | {sys.argv[1]} sql \"SELECT sum(n) FROM '-'\" "
                   "--threads 1 --on-error skip --report pipe.html", shell=True, check=True)
    Path("many.csv").write_text("n\n" + "".join(f"{i * 7919 % 200_003}\n" for i in range(200_000)))
    muster("sql", "SELECT max(r) FROM (SELECT rank() OVER (ORDER BY n) r FROM read_csv(['many.csv', 'many.csv']))",
           "--memory", "4M", "--report", "spill.html")
    invent("long.html", last_for_weeks)
    assert Path("wide.html").stat().st_size < 5_000_000
    browser = Browser("1280,800")
    try:
        for name in ("run.html", "saved.html", "wide.html"):
            check(browser, name, [QUERY, f'key "{KEY}" has about 100%', "Parallel efficiency"])
        assert "worker 0 on " in Path("run.html").read_text() and "5,001</text>" in Path("run.html").read_text()
        check(browser, "scale.html", [QUERY, "Karp-Flatt is the share", "Serial share"])
        shown = browser.evaluate("document.body.innerText")
        assert ("dashed line in colour" in shown) == ("Amdahl's law fits" in shown)
        check(browser, "plan.html", ["On 3 workers", "Recommended on 300 workers", KEY, "Total work"], ["Timeline"])
        all_clear = "nothing held this run back"
        check(browser, "pipe.html", ["it waited for standard input", "1 record with a bad value"], [all_clear])
        check(browser, "spill.html", ["more than once", "allowance of 32 MiB", "Each thread needs", "Of busy time"])
        check(browser, "long.html", ["14.4 days", "busy for 72%", "The slowest is worker 1", "a faster network"],
              [all_clear, "1244697", "faster disk"])
    finally:
        browser.close()


if __name__ == "__main__":
    main()

"""Uses the displayer in Chromium as a person would. It needs run.evt and run.tcl in the working folder.

With an argument, it leaves screenshots in that folder.
"""

import base64
import json
import sys
from pathlib import Path

from spectra.live import Server, until
from support.chromium import Browser

HOSTILE = "<img src=x onerror=alert(1)> [exit]"


def place(selector, x=0.5, y=0.5):
    box = browser.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect()")
    return {"type": "pointerMove", "x": int(box["x"] + x * box["width"]), "y": int(box["y"] + y * box["height"])}


def point(*steps):
    browser.call("/actions", {"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]})


DOWN, UP = {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}
CANVAS = ".chosen canvas"


def click(selector, *where):
    point(place(selector, *where), DOWN, UP)


def drag(start, end):
    point(place(CANVAS, *start), DOWN, place(CANVAS, *end), UP)


def enter(selector, text):
    element = browser.call("/element", {"using": "css selector", "value": selector})
    browser.call(f"/element/{next(iter(element.values()))}/value", {"text": "\ue009a\ue000" + text})


def text(selector):
    return browser.evaluate(f"document.querySelector({json.dumps(selector)}).innerText")


def show(pane, name):
    click(f".pane:nth-child({pane}) figcaption", 0.02)
    enter("#search", name)
    click("#rows div")
    until(lambda: text(".chosen .name") == name and coloured_pixels() > 0)


def coloured_pixels():
    return browser.evaluate(f"""(() => {{
        const canvas = document.querySelector("{CANVAS}");
        const bytes = canvas.getContext("2d").getImageData(0, 0, canvas.width * 0.8, canvas.height).data;
        return bytes.filter((red, i) => i % 4 === 0 && bytes[i + 2] > red + 60).length;
    }})()""")


def analyse():
    until(lambda: text("#start") == "Replay")
    events = int(text("#events").replace(",", "")) + 41943
    click("#start")
    until(lambda: text("#events") == f"{events:,}" and text("#state") == "End of data")


def screenshot(name):
    if len(sys.argv) > 1:
        Path(sys.argv[1], name).write_bytes(base64.b64decode(browser.call("/screenshot", method="GET")))


def gate_by_contour():
    show(2, "raw.01")
    before = coloured_pixels()
    show(1, "pid")
    click("#modes label:nth-child(2)")
    corners = [(0.2, 0.5), (0.5, 0.5), (0.5, 0.62), (0.2, 0.62)]
    for corner in corners + corners[:1]:
        click(CANVAS, *corner)
    enter("#gate-dialog [name=gate]", "drawn")
    enter("#gate-dialog [name=spectrum]", "raw.01")
    screenshot("dialog.png")
    click("#gate-dialog [value=ok]")
    until(lambda: text(".pane:nth-child(2) .gate") == "if drawn")
    gate = server.get("gate/list", pattern="drawn")[0]
    assert (gate["parameters"], len(gate["points"])) == (["event.raw.00", "event.raw.01"], 4)

    click("#clear-all")
    click("#confirm-dialog [value=ok]")
    until(lambda: not server.channels("pid"))
    analyse()
    kept = [x for x, _ in server.channels("raw.01")]
    assert gate["points"][2]["y"] <= min(kept) < max(kept) < gate["points"][0]["y"]
    click(".pane:nth-child(2) figcaption", 0.02)
    until(lambda: 0 < coloured_pixels() < before * 0.8)


def slices_and_regions():
    show(3, "raw.02")
    drag((0.3, 0.5), (0.45, 0.5))
    enter("#gate-dialog [name=gate]", "peak")
    click("#gate-dialog [value=ok]")
    gate = until(lambda: server.get("gate/list", pattern="peak"))[0]
    until(lambda: "peak" in text("#applied"))
    click("#modes label:nth-child(3)")
    drag((0.3, 0.5), (0.45, 0.5))
    counts = server.get("integrate", spectrum="raw.02", low=gate["low"], high=gate["high"])["counts"]
    until(lambda: f"{counts:,}" in text("#integral"))
    server.get("channel/set", spectrum="raw.02", xchannel=int(gate["low"]) + 5, value=1_000_000)
    until(lambda: "Counts\t1,0" in text("#integral"))
    for button in ("#modes label:nth-child(1)", "#log"):
        click(button)
    point(place(CANVAS, 0.9))
    whole = text(".chosen .readout")
    drag((0.15, 0.5), (0.6, 0.5))
    point(place(CANVAS, 0.9))
    assert whole > "3" > text(".chosen .readout")


def exports():
    browser.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(Path.cwd()))
    for kind in ("csv", "png"):
        click(f"#{kind}")
        until(Path(f"raw.02.{kind}").exists)
    rows = [line.split(",") for line in Path("raw.02.csv").read_text().splitlines()[1:]]
    assert {(int(x), 0): int(count) for x, count in rows if count != "0"} == server.channels("raw.02")
    assert Path("raw.02.png").read_bytes().startswith(b"\x89PNG")


def creation():
    click(".pane:nth-child(4) figcaption", 0.02)
    click("#new")
    until(lambda: browser.evaluate("document.querySelector('#spectrum-dialog').open"))
    for field, typed in {"spectrum": HOSTILE, "x": "event.raw.02", "y": "event.nope"}.items():
        enter(f"#spectrum-dialog [name={field}]", typed)
    click("#spectrum-dialog [value=ok]")
    until(lambda: "no parameter event.nope" in text("#spectrum-dialog .fault"))
    enter("#spectrum-dialog [name=y]", "event.raw.03")
    screenshot("create.png")
    click("#spectrum-dialog [value=ok]")
    until(lambda: text(".chosen .name") == HOSTILE)
    analyse()
    until(lambda: coloured_pixels() > 1000)
    server.get("spectrum/delete", name="raw.02")
    until(lambda: text("#found") == "0 of 3,012 listed")
    server.get("spectrum/create", name="raw.02", type=1, parameters="event.sum", axes="4")
    click(".pane:nth-child(3) figcaption", 0.02)
    until(lambda: "16 channels" in text("#chosen-about"))
    assert browser.evaluate("document.querySelectorAll('img').length") == 0


Path("many.tcl").write_text("for {set i 0} {$i < 3000} {incr i} {spectrum z$i 1 event.sum 2}")
browser = Browser("1400,950")
try:
    with Server("run.tcl", "many.tcl", "--source", "run.evt", "--token", "t") as server:
        server.get = lambda route, get=server.get, **query: get(route, token="t", **query)
        server.await_run()
        browser.call("/url", {"url": f"http://localhost:{server.port}/#token=t"})
        until(lambda: text("#found") == "3,012 listed" and "41,943" in text("#scalers"))
        assert browser.evaluate("document.querySelectorAll('#rows div').length") < 50
        for part in (gate_by_contour, slices_and_regions, exports, creation):
            part()
        screenshot("light.png")
        browser.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
        browser.call("/refresh", {"again": True})
        until(lambda: browser.evaluate("document.querySelector('.pane:nth-child(4) .name')?.innerText") == HOSTILE)
        until(lambda: coloured_pixels() > 1000)
        screenshot("dark.png")
        assert not (messages := browser.call("/se/log", {"type": "browser"})), messages
    until(lambda: text("#state") == "No connection")
finally:
    browser.close()
print("done")

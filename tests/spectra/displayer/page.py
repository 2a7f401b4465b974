"""Uses the displayer as a person would. The working folder needs run.evt and run.tcl, of 2 MiB.

$MUSTER_BROWSER may be firefox. With $MUSTER_SCREENSHOTS, screenshots are left in that folder.
"""

import atexit
import base64
import json
import os
from pathlib import Path

from spectra.live import until
from support import chromium, firefox

EVENTS = 41_943
CANVAS = ".chosen canvas"
DOWN, UP = {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c", "PageDown": "\ue00f", "Left": "\ue012",
        "Up": "\ue013", "Right": "\ue014", "Backspace": "\ue003"}
SHIFT, CONTROL = "\ue008", "\ue009"

IS_CHROMIUM = os.environ.get("MUSTER_BROWSER") != "firefox"
browser = (chromium if IS_CHROMIUM else firefox).Browser("1400,950")
atexit.register(browser.close)
if IS_CHROMIUM:
    browser.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(Path.cwd()))


def visit(server, tail=""):
    browser.call("/url", {"url": f"http://127.0.0.1:{server.port}/{tail}"})
    until(lambda: text("#state") not in ("", "Connecting"))


def reload():
    browser.call("/refresh", {"again": True})
    until(lambda: text("#state") not in ("", "Connecting"))


def of(selector, expression):
    return browser.evaluate(f"document.querySelector({json.dumps(selector)})?.{expression}")


def text(selector):
    return of(selector, "innerText") or ""


def is_shown(selector):
    return of(selector, "checkVisibility()")


def names():
    return browser.evaluate("[...document.querySelectorAll('.pane .name')].map((name) => name.textContent)")


def place(selector, x=0.5, y=0.5):
    until(lambda: is_shown(selector))
    of(selector, "scrollIntoView({block: 'nearest'})")
    box = of(selector, "getBoundingClientRect().toJSON()")
    return {"type": "pointerMove", "x": int(box["x"] + x * box["width"]), "y": int(box["y"] + y * box["height"])}


def in_frame(x, y=0.5, is_2d=False):
    """Shares of the chosen plot's frame, from its bottom left."""
    box = of(CANVAS, "getBoundingClientRect().toJSON()")
    width, height = box["width"] - 58 - (60 if is_2d else 10), box["height"] - 8 - 34
    return {"type": "pointerMove", "x": round(box["x"] + 58 + x * width), "y": round(box["y"] + 8 + (1 - y) * height)}


def point(*steps, kind="mouse"):
    pointer = {"type": "pointer", "id": kind, "parameters": {"pointerType": kind}, "actions": steps}
    browser.call("/actions", {"actions": [pointer]})


def click(selector, *where):
    until(lambda: not of(selector, "disabled"))
    # From elsewhere, so that it is never the second click of a double one.
    point({"type": "pointerMove", "x": 0, "y": 0}, place(selector, *where), DOWN, UP)


def drag(start, end):
    point(start, DOWN, end, UP)


def press(*keys, holding=None):
    steps = [{"type": step, "value": KEYS.get(key, key)} for key in keys for step in ("keyDown", "keyUp")]
    if holding:
        steps = [{"type": "keyDown", "value": holding}, *steps, {"type": "keyUp", "value": holding}]
    browser.call("/actions", {"actions": [{"type": "key", "id": "keys", "actions": steps}]})


def enter(selector, typed):
    until(lambda: is_shown(selector))
    of(selector, "focus()")
    press("a", holding=CONTROL)
    press("Backspace", *(letter if letter != "\n" else "Enter" for letter in typed))


def select(selector, value):
    browser.evaluate(f"""Object.assign(document.querySelector({json.dumps(selector)}), {{value: {json.dumps(value)}}})
                         .dispatchEvent(new Event("change"))""")


def mode(name):
    click(f"#modes label:has([value={name}])")


def submit(dialog, **fields):
    """Returns its complaint, or nothing once it has closed."""
    for field, typed in fields.items():
        enter(f"#{dialog}-dialog [name={field}]", str(typed))
    of(f"#{dialog}-dialog .fault", "replaceChildren()")
    click(f"#{dialog}-dialog [value=ok]")
    until(lambda: not is_shown(f"#{dialog}-dialog") or text(f"#{dialog}-dialog .fault") or is_shown("#confirm-dialog"))
    return text(f"#{dialog}-dialog .fault")


def agree(answer):
    click(f"#confirm-dialog [value='{answer}']")
    until(lambda: not is_shown("#confirm-dialog"))


def choose(pane):
    click(f".pane:nth-child({pane}) figcaption", 0.02)


def show(pane, name):
    choose(pane)
    enter("#search", name)
    click(f"#rows div[title={json.dumps(name)}]")
    until(lambda: text(".chosen .name") == name and not of("#csv", "disabled"))


def pixels(test="blue > red + 60", canvas=CANVAS):
    return browser.evaluate(f"""(() => {{
        const canvas = document.querySelector("{canvas}");
        const bytes = canvas.getContext("2d").getImageData(0, 0, canvas.width * 0.8, canvas.height).data;
        const passes = (red, green, blue) => {test};
        return bytes.filter((red, i) => i % 4 === 0 && passes(red, bytes[i + 1], bytes[i + 2])).length;
    }})()""")


def replay(answer="Add to the counts"):
    until(lambda: text("#start") == "Replay")
    events = int(text("#events").replace(",", "")) + EVENTS
    click("#start")
    agree(answer)
    until(lambda: text("#events") == f"{events:,}" and text("#state") == "End of data")


def download(button, name):
    Path(name).unlink(missing_ok=True)
    click(button)
    until(lambda: Path(name).exists() and Path(name).stat().st_size)
    return Path(name)


def screenshot(name):
    if folder := os.environ.get("MUSTER_SCREENSHOTS"):
        Path(folder, name).write_bytes(base64.b64decode(browser.call("/screenshot", method="GET")))


def run(*parts):
    for part in parts:
        part()
    if IS_CHROMIUM:
        messages = [entry for entry in browser.call("/se/log", {"type": "browser"})
                    if entry["source"] not in ("network", "recommendation")]
        assert not messages, messages
    print("done")

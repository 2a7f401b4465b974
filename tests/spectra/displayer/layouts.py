"""The grid is not lost."""

from pathlib import Path

from spectra.displayer import page
from spectra.displayer.page import browser, click, names, reload, show, text
from spectra.live import Server, until

SIX = ["pid", "raw.00", "raw.01", "raw.02", "raw.03", "raw.04"]
WIN = """\ufeffGEOMETRY 1,3\r
# A comment\r
Window  0,2,"RAW.05"\r
   SCALE Manual 1024\r
   COUNTSAXIS  LOG\r
   Expanded 10,19\r
   Superimpose "Raw.06"\r
Endwindow\r
window 0,0,"gone #1"\r
Endwindow\r
"""


def in_view(name):
    return [int(row.split(",")[0]) for row in page.download("#csv", f"{name}.csv").read_text().splitlines()[1:]]


def open_file(name, contents=None):
    if contents is not None:
        Path(name).write_text(contents)
    if not page.is_shown("#layout-dialog"):
        click("#layouts")
    page.of("#layout-dialog .fault", "replaceChildren()")
    element = browser.call("/element", {"using": "css selector", "value": "#layout-file"})
    browser.call(f"/element/{next(iter(element.values()))}/value", {"text": str(Path(name).resolve())})
    until(lambda: not page.is_shown("#layout-dialog") or text("#layout-dialog .fault"))
    return text("#layout-dialog .fault")


def the_first_releases_grid_is_taken_over():
    browser.evaluate("""[sessionStorage.clear(),
                         localStorage.setItem("grid", '{"layout":"2 × 1","panes":[["raw.07",true],["",false]]}')]""")
    reload()
    until(lambda: names() == ["raw.07", ""] and page.of("#log", "ariaPressed") == "true")


def zooms_and_panes_survive():
    page.select("#layout", "3 × 2")
    for pane, name in enumerate(SIX, 1):
        show(pane, name)
    page.drag(page.in_frame(0.2), page.in_frame(0.4))
    zoom = in_view("raw.04")
    assert 700 < len(zoom) < 900
    page.select("#layout", "1 × 1")
    reload()
    page.select("#layout", "3 × 2")
    page.choose(6)
    click("#enlarge")
    assert names() == ["raw.04"] and in_view("raw.04") == zoom
    click("#enlarge")
    assert names() == SIX


def another_tab_has_its_own():
    first = browser.call("/window", method="GET")
    browser.call("/window", {"handle": browser.call("/window/new", {"type": "tab"})["handle"]})
    page.visit(server)
    until(lambda: names() == SIX)
    show(1, "raw.09")
    browser.call("/window", method="DELETE")
    browser.call("/window", {"handle": first})
    reload()
    until(lambda: names() == SIX)


def layouts_are_named_saved_and_opened():
    click("#layouts")
    page.enter("#layout-name", "night")
    click("#layout-keep")
    click("#layout-keep")
    page.agree("Replace")
    page.download("#layout-download", "night.layout.json")
    beyond = 'Geometry 1,1\rWindow 0,0,"raw.05"\nExpanded 9,5000'
    assert "line 3: raw.05 has the channels 0 to 4095" in open_file("bad.win", beyond)
    assert "begins with Geometry" in open_file("run.tcl")
    assert "1 to 10 columns" in open_file("huge.json", '{"columns": 1e9, "rows": 1, "views": []}')
    assert not open_file("old.win", WIN)
    assert names() == ["gone #1", "", "raw.05"] and "not defined: gone #1" in text("#toast")
    page.choose(3)
    assert in_view("raw.05") == list(range(10, 20)) and "raw.06" in text("#overlays")
    assert (page.of("#log", "ariaPressed"), page.of("#ceiling", "value")) == ("true", "1024")
    assert not open_file("night.layout.json") and names() == SIX
    page.select("#layout", "1 × 1")
    click("#layouts")
    click("#named-layouts button")
    assert names() == SIX


def restart(*options):
    """While the tab is hidden, so that it never sees the server down."""
    global server
    browser.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true}) && 0")
    server.__exit__()
    server = Server(*options, "--source", "run.evt", port=server.port)
    server.await_run()
    browser.evaluate("delete document.hidden")


def other_definitions_have_their_own():
    # As many changes as run.tcl makes, so that only the process differs.
    Path("other.tcl").write_text(Path("run.tcl").read_text().replace("spectrum raw.", "spectrum new."))
    restart("other.tcl")
    until(lambda: "new.00" in names())
    show(1, "new.05")
    until(lambda: page.pixels() > 0)
    restart("run.tcl")
    until(lambda: names() == SIX)


server = Server("run.tcl", "--source", "run.evt")
try:
    server.await_run()
    page.visit(server)
    page.run(the_first_releases_grid_is_taken_over, zooms_and_panes_survive, another_tab_has_its_own,
             layouts_are_named_saved_and_opened, other_definitions_have_their_own)
finally:
    server.__exit__()

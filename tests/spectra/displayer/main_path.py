"""What a shift does: draw a gate, apply it, integrate, fit, export, and make a spectrum."""

from pathlib import Path

from spectra.displayer import page
from spectra.displayer.page import click, drag, in_frame, pixels, show, submit, text
from spectra.live import Server, until

HOSTILE = "<img src=x onerror=alert(1)> [exit]"


def gate_by_contour():
    show(2, "raw.01")
    before = pixels()
    show(1, "pid")
    page.mode("gate")
    for corner in [(0.2, 0.45), (0.5, 0.45), (0.5, 0.32), (0.2, 0.32)]:
        page.point(in_frame(*corner, True), page.DOWN, page.UP)
    page.press("Enter")
    until(lambda: page.of("#gate-dialog [name=gate]", "matches(':focus')"))
    assert not text("#gate-dialog .fault") and not page.of("#gate-dialog [name=gate]", "matches(':user-invalid')")
    assert not submit("gate", gate="drawn", spectrum="raw.01")
    until(lambda: text(".pane:nth-child(2) .gate") == "partly if drawn" and "still in raw.01" in text("#earlier"))
    gate = server.get("gate/list", pattern="drawn")[0]
    assert (gate["parameters"], len(gate["points"])) == (["event.raw.00", "event.raw.01"], 4)

    click("#clear-earlier")
    page.agree("Clear")
    until(lambda: text(".pane:nth-child(2) .gate") == "if drawn" and not page.is_shown("#earlier"))
    assert not server.channels("raw.01")
    page.replay("Clear and replay")
    kept = [x for x, _ in server.channels("raw.01")]
    assert gate["points"][2]["y"] <= min(kept) < max(kept) < gate["points"][0]["y"]
    assert sum(server.channels("raw.00").values()) == page.EVENTS
    page.choose(2)
    until(lambda: 0 < pixels() < before * 0.8)


def slices_integrals_and_fits():
    show(3, "raw.02")
    drag(in_frame(0.29), in_frame(0.33))
    assert not submit("gate", gate="peak")
    gate = server.get("gate/list", pattern="peak")[0]
    until(lambda: "peak" in page.of("#applied", "textContent"))
    page.mode("integrate")
    drag(in_frame(0.29), in_frame(0.33))
    counts = server.get("integrate", spectrum="raw.02", low=gate["low"], high=gate["high"])["counts"]
    until(lambda: f"Counts\t{counts:,}" in text("#integral"))
    page.mode("fit")
    black = pixels("red + green + blue < 30")
    drag(in_frame(0.29), in_frame(0.33))
    until(lambda: "Centroid 1\t1,271." in text("#fit") and "±" in text("#fit"))
    assert pixels("red + green + blue < 30") > black + 50
    server.get("channel/set", spectrum="raw.02", xchannel=int(gate["low"]) + 5, value=1_000_000)
    until(lambda: "Counts\t1,0" in text("#integral"))
    page.press("Escape")
    until(lambda: not text("#integral"))


def exports():
    rows = [line.split(",") for line in page.download("#csv", "raw.02.csv").read_text().splitlines()]
    assert rows[0] == ['"x (channels)"', "counts"]
    assert {(int(x), 0): int(count) for x, count in rows[1:] if count != "0"} == server.channels("raw.02")
    assert page.download("#png", "raw.02.png").read_bytes().startswith(b"\x89PNG")


def creation():
    page.choose(4)
    click("#new")
    assert "no parameter event.nope" in submit("spectrum", spectrum=HOSTILE, x="event.raw.02", y="event.nope")
    assert not submit("spectrum", y="event.raw.03")
    until(lambda: text(".chosen .name") == HOSTILE)
    page.replay()
    until(lambda: pixels() > 1000)
    server.get("spectrum/delete", name="raw.02")
    until(lambda: text("#found") == "0 of 3,012 listed")
    server.get("spectrum/create", name="raw.02", type=1, parameters="event.sum", axes="4")
    page.choose(3)
    until(lambda: "16 channels" in text("#chosen-about"))
    page.reload()
    until(lambda: page.names()[3] == HOSTILE)
    assert page.browser.evaluate("document.querySelectorAll('img').length") == 0


def ending():
    server.__exit__()
    until(lambda: text("#state") == "No connection")


Path("many.tcl").write_text("for {set i 0} {$i < 3000} {incr i} {spectrum z$i 1 event.sum 2}")
with Server("run.tcl", "many.tcl", "--source", "run.evt", "--token", "t") as server:
    server.get = lambda route, get=server.get, **query: get(route, token="t", **query)
    server.await_run()
    page.visit(server, "#token=t")
    until(lambda: text("#found") == "3,012 listed" and "41,943" in text("#scalers"))
    assert page.browser.evaluate("document.querySelectorAll('#rows div').length") < 50
    page.run(gate_by_contour, slices_integrals_and_fits, exports, creation, ending)

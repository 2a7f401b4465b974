"""The numbers and labels that the page shows."""

import re
import struct
from pathlib import Path

from spectra.displayer import page
from spectra.displayer.page import click, drag, in_frame, pixels, point, press, show, text
from spectra.live import Server, until

LONG = "a.detector.with.a.very.long.name." * 4 + "end"
Path("more.tcl").write_text(f"""
treeparameter -setunit event.raw.02 keV
foreach bins {{4096 512 128}} {{spectrum g$bins 1 event.raw.02 [list [list 0 4096 $bins]]}}
spectrum far 1 unset {{{{0 16384 16384}}}}; spectrum map 2 {{unset unset}} {{{{0 8 8}} {{0 8 8}}}}
for {{set x 12000}} {{$x < 12700}} {{incr x}} {{channel -set far $x [expr {{$x - 11000}}]}}
channel -set far 3001 8109
for {{set i 0}} {{$i < 64}} {{incr i}} {{channel -set map [list [expr {{$i % 8}}] [expr {{$i / 8}}]] [expr {{$i + 1}}]}}
spectrum {LONG} 1 event.sum 8
""")


def readout():
    return [float(number.replace(",", "")) for number in re.findall(r"[\d,.]+", text(".chosen .readout"))]


def figure(name):
    return float(re.search(name + r"\t([\d,.]+)", until(lambda: text("#integral")))[1].replace(",", ""))


def the_pointer_reads_the_channel_that_is_drawn():
    show(1, "far")
    start = in_frame(3001 / 16384)
    seen = [point({**start, "x": start["x"] + step}) or readout() for step in range(-2, 3)]
    assert [3001, 8109] in seen, seen
    page.mode("zoom")
    drag(in_frame(0.74), in_frame(0.77))
    drag(in_frame(0.4), in_frame(0.5))
    for step in range(1, 35):
        point(in_frame(step / 35))
        x, count = readout()
        assert count == x - 11000, (x, count)
    server.get("channel/set", spectrum="far", xchannel=int(x), value=7)
    until(lambda: readout() == [x, 7])

    show(2, "map")
    for x, y in [(0.01, 0.01), (0.24, 0.49), (0.99, 0.99)]:
        point(in_frame(x, y, True))
        assert readout() == [int(8 * x), int(8 * y), 1 + int(8 * x) + 8 * int(8 * y)]
    above = in_frame(0.5, 1, True)
    point({**above, "y": above["y"] - 3})
    assert not readout()


def integrals_are_of_whole_channels_at_their_centres():
    page.mode("integrate")
    drag(in_frame(0.01, 0.01, True), in_frame(0.26, 0.24, True))
    assert figure("Counts") == 1 + 2 + 3 + 9 + 10 + 11
    for bins in (4096, 512, 128):
        show(3, f"g{bins}")
        drag(in_frame(0.29), in_frame(0.335))
        found = re.search(r"Range\t([\d,]+) to ([\d,]+) keV", until(lambda: text("#integral")))
        low, high = (int(edge.replace(",", "")) * bins / 4096 for edge in found.groups())
        assert low.is_integer() and high.is_integer()
        inside = {x: count for (x, _), count in server.channels(f"g{bins}").items() if low <= x < high}
        assert figure("Counts") == sum(inside.values())
        centroid = sum((x + 0.5) * count for x, count in inside.items()) / sum(inside.values()) * 4096 / bins
        assert abs(figure("Centroid") - centroid) < 0.06 and abs(centroid - 1272) < 4


def the_keyboard_zooms_reads_and_keeps_its_pane():
    show(2, "far")
    page.mode("zoom")
    page.of(".chosen", "focus()")
    press("Right")
    assert readout() == [3001, 8109]
    press("Right")
    assert readout() == [3002, 0]
    press(*"+" * 11)
    rows = page.download("#csv", "far.csv").read_text().split()
    assert len(rows) == 1 + 8 and "3001,8109" in rows and "part in view" in text("#toast")
    page.of("#layouts", "focus()")
    press("Tab")
    assert page.of(".pane:nth-child(2)", "matches('.chosen:focus')")
    press("Tab")
    assert page.of(".pane:nth-child(2)", "matches('.chosen:not(:focus)')")
    press("Tab", holding=page.SHIFT)
    press("PageDown")
    assert page.of(".pane:nth-child(3)", "matches('.chosen:focus')")


def labels():
    """What the chosen pane writes when it is next drawn."""
    page.browser.evaluate(f"""(() => {{
        const context = document.querySelector("{page.CANVAS}").getContext("2d");
        window.written = [];
        context.fillText = (...given) => CanvasRenderingContext2D.prototype.fillText.apply(context, given)
                                         ?? written.push(given);
    }})()""")
    click("#log")
    return page.browser.evaluate("written")


def units_and_long_names_can_be_read():
    show(1, "g512")
    assert "event.raw.02 (keV)" in [label for label, *_ in labels()]
    point(in_frame(0.5))
    assert " keV → " in text(".chosen .readout")
    short = struct.unpack(">I", page.download("#png", "g512.png").read_bytes()[20:24])[0]
    show(1, LONG)
    assert page.of(".chosen .name", "title") == LONG == text("#chosen-name")
    assert struct.unpack(">I", page.download("#png", LONG + ".png").read_bytes()[20:24])[0] > short


def overlays_and_scripts_fits_are_drawn():
    show(1, "raw.02")
    orange = "red > 150 && red > blue + 100"
    assert pixels(orange) == 0
    page.enter("#overlay", "g512\n")
    until(lambda: pixels(orange) > 300)
    server.get("fit/create", name="line", spectrum="raw.02", low=1200, high=1340, type="peaks")
    until(lambda: "Fit\tline" in text("#fit") and "keV" in text("#fit"))
    show(2, "pid")
    page.screenshot("light.png")


def small_panes_have_scales_and_a_finger_can_scroll():
    page.browser.devtools("Emulation.setDeviceMetricsOverride", width=390, height=800, deviceScaleFactor=2, mobile=True)
    page.screenshot("narrow.png")
    page.select("#layout", "4 × 4")
    page.choose(2)
    written = [(x, y) for label, x, y in labels() if label[:1].isdigit()]
    bottom = max(y for _, y in written)
    assert len([1 for _, y in written if y == bottom]) >= 2 and len([1 for _, y in written if y < bottom]) >= 2
    assert pixels() > 500 and page.browser.evaluate("document.documentElement.scrollWidth") <= 390
    page.select("#layout", "2 × 2")
    page.enter("#search", "")
    row = page.place("#rows div:nth-child(9)")
    point(row, page.DOWN, {**row, "y": row["y"] - 90, "duration": 200}, page.UP, kind="touch")
    assert text(".chosen .name") == "pid"
    page.browser.devtools("Emulation.clearDeviceMetricsOverride")


def it_is_dark_or_printed_as_asked():
    dark = [{"name": "prefers-color-scheme", "value": "dark"}]
    page.browser.devtools("Emulation.setEmulatedMedia", features=dark)
    until(lambda: pixels("red + green + blue < 90") > 20_000)
    page.screenshot("dark.png")
    page.browser.devtools("Emulation.setEmulatedMedia", media="print", features=dark)
    until(lambda: pixels("red + green + blue < 90") < 100 and not page.is_shown("nav"))
    page.screenshot("print.png")


with Server("run.tcl", "more.tcl", "--source", "run.evt") as server:
    server.await_run()
    page.visit(server)
    page.run(the_pointer_reads_the_channel_that_is_drawn, integrals_are_of_whole_channels_at_their_centres,
             the_keyboard_zooms_reads_and_keeps_its_pane, units_and_long_names_can_be_read,
             overlays_and_scripts_fits_are_drawn, small_panes_have_scales_and_a_finger_can_scroll,
             it_is_dark_or_printed_as_asked)

"""A run that comes through a pipe, and pauses, stalls, ends and goes wrong."""

import os
import struct
from pathlib import Path

from spectra.displayer import page
from spectra.displayer.page import in_frame, show, text
from spectra.live import Server, until

TITLE = "A title that is as long as the format lets it be, which is eighty letters or so"
seconds = 0


def send(kind, body):
    os.write(pipe, struct.pack("<III", 12 + len(body), kind, 0) + body)


def change(kind):
    send(kind, struct.pack("<IIII", 7, seconds, 0, 1) + TITLE.encode().ljust(84, b"\0"))


def count():
    """A second of the data's time."""
    global seconds
    seconds += 1
    send(20, struct.pack("<7I", seconds - 1, seconds, 0, 1, 1, 1, 500))
    return f"\t{seconds * 500:,}"


def rate():
    return text("#scalers").split()[-1]


def scaler_rates_fall_to_zero():
    change(1)
    for kind, state in [(None, "Analysing"), (3, "Run paused"), (2, "Between runs")]:
        until(lambda: count() and rate() == "500")
        if kind:
            change(kind)
        until(lambda: text("#state") == state and rate() == "0")
        if kind == 3:
            change(4)
    assert TITLE in text("#run")


def a_zoomed_strip_chart_follows():
    def fill(times):
        for time in times:
            send(30, struct.pack("<3H", 3, time, 5 + time % 7))
        until(lambda: server.get("shmem/variables")["Statistics(EventsAnalyzed)"] == str(times[-1] + 1))

    change(1)
    fill(range(100))
    show(1, "strip")
    page.drag(in_frame(0.2), in_frame(0.6))
    fill(range(100, 1000))
    page.point(in_frame(0.5))
    until(lambda: int(text(".chosen .readout").split()[0]) > 800)
    words = text(".chosen .readout").split()
    assert int(words[-1]) == 5 + int(words[0]) % 7, words


def corrupt_data_is_told_in_full():
    os.write(pipe, struct.pack("<II", 3, 30) * 100)
    until(lambda: text("#state") == "Failed")
    assert "byte" in text("#failure") and page.of("#failure", "scrollWidth") <= page.of("#failure", "clientWidth")
    assert text("#start") == "Start" and page.of("#start", "disabled")


os.mkfifo("ring")
pipe = os.open("ring", os.O_RDWR)
Path("strip.tcl").write_text("spectrum strip S {event.raw.00 event.raw.01} {{0 100 100}}\n"
                             "attach -pipe cat ring; start")
with Server("strip.tcl") as server:
    send(12, struct.pack("<HH", 11, 0))
    page.visit(server)
    page.run(scaler_rates_fall_to_zero, a_zoomed_strip_chart_follows, corrupt_data_is_told_in_full)

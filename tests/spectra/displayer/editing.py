"""Changing definitions, and not changing them by accident."""

import os
import shlex
import subprocess
from pathlib import Path

from spectra.displayer import page
from spectra.displayer.page import DOWN, UP, click, drag, in_frame, is_shown, show, submit, text
from spectra.live import Server, until

TOKEN = "a+b/é"
Path("more.tcl").write_text("""
gate low s {event.raw.00 {1024 2048}}; gate both * {low middle}; applygate both raw.03
gate gs gs {{1e-9 900} {event.raw.04 event.raw.05}}; spectrum {g 1} g1 {event.raw.04 event.raw.05} 12
fold -apply gs {g 1}; set vars.w1 1.23456789012
parameter half 70 keV; pseudo half {event.sum} {expr {${event.sum} / 2}}; spectrum half 1 half 12
""")


def gate(name):
    return server.get("gate/list", pattern=name)[0]


def read_only_says_why_and_takes_a_token():
    assert "--token" in text("#read-only")
    assert page.browser.evaluate("[...document.querySelectorAll('.changes')].every((control) => control.disabled)")
    page.enter("#token", "wrong\n")
    until(lambda: "not muster's token" in text("#read-only"))
    page.browser.evaluate(f"location.hash = 'token={TOKEN}'")
    until(lambda: not is_shown("#read-only") and not page.of("#new", "disabled"))
    assert page.browser.evaluate("location.hash") == ""


def the_form_refuses_what_would_mislead():
    click("#new")
    assert "needs a name" in submit("spectrum", spectrum=" ", x="event.sum")
    assert "Low must be below High" in submit("spectrum", spectrum="gam ", xlow=5, xhigh=5)
    assert "too many to show" in submit("spectrum", xhigh=9, y="event.sum", xbins=8192, ybins=8192)
    assert "already" in submit("spectrum", spectrum="pid ", y="")
    assert not submit("spectrum", spectrum="gam ")
    assert [one["name"] for one in server.get("spectrum/list", filter="gam*")] == ["gam", "gamma-gamma"]


def spectra_are_edited_and_deleted():
    page.select("#applied", "low")
    until(lambda: text(".chosen .gate") == "if low")
    page.of("#applied", "focus()")
    page.press("Up")
    server.get("apply/apply", gate="low", spectrum="raw.08")
    until(lambda: "raw.08" in text("#earlier"))
    server.get("ungate", name="raw.08")
    until(lambda: not is_shown("#earlier"))
    click("#edit")
    assert not submit("spectrum", x="event.raw.00", xhigh=4005, xbins=100)
    edited = server.get("spectrum/list", filter="gam")[0]
    assert (edited["axes"], edited["gate"]) == ([{"low": 5, "high": 4005, "bins": 100}], "low")
    click("#delete")
    page.agree("Delete")
    assert not server.get("spectrum/list", filter="gam") and page.of("#png", "disabled")


def replacing_a_gate_is_a_step_of_its_own():
    show(1, "raw.00")
    page.mode("gate")
    drag(in_frame(0.7), in_frame(0.8))
    page.enter("#gate-dialog [name=gate]", "low")
    point = page.place("#gate-dialog [value=ok]")
    page.point(point, DOWN, UP, {"type": "pause", "duration": 150}, DOWN, UP)
    until(lambda: "raw.03" in text("#confirm-detail"))
    assert gate("low")["low"] == 1024 and not page.of("#confirm-dialog [value]", "matches(':focus')")
    page.press("Escape")
    until(lambda: not is_shown("#confirm-dialog"))

    server.get("gate/edit", name="theirs", type="s", parameter="event.sum", low=1, high=2)
    submit("gate", gate="theirs")
    server.get("gate/edit", name="theirs", type="s", parameter="event.sum", low=3, high=4)
    click("#confirm-dialog [value=Replace]")
    until(lambda: "just changed it" in text("#confirm-detail") and is_shown("#confirm-dialog"))
    assert gate("theirs")["low"] == 3 and gate("low")["low"] == 1024
    page.agree("Replace")
    until(lambda: not is_shown("#gate-dialog"))
    assert gate("theirs")["parameters"] == ["event.raw.00"]


def gates_are_moved_edited_and_deleted():
    show(1, "pid")
    before = gate("middle")["points"]
    drag(in_frame(2000 / 4096, 1080 / 4096, True), in_frame(0.5, 0.5, True))
    assert gate("middle")["points"] == before
    server.get("gate/edit", name="middle", type="c", xparameter="event.raw.00", yparameter="event.raw.01",
               xcoord=[1, 2, 3], ycoord=[1, 5, 1])
    click("#save-draft")
    until(lambda: "gamma-gamma, raw.03" in text("#confirm-detail") and "just changed" in text("#confirm-detail"))
    page.agree("Replace")
    after = gate("middle")["points"]
    assert abs(after[2]["y"] - 2048) < 20 and after[:2] + after[3:] == before[:2] + before[3:]
    until(lambda: not is_shown("#draft") and "gamma-gamma, raw.03" in text("#earlier"))

    page.select("#gates", "theirs")
    click("#edit-gate")
    assert "decimal mark" in submit("gate-text", text="1,5 7")
    submit("gate-text", text="1.5 7")
    page.agree("Replace")
    until(lambda: not is_shown("#gate-text-dialog"))
    assert (gate("theirs")["low"], gate("theirs")["high"]) == (1.5, 7)
    click("#delete-gate")
    page.agree("Delete")
    until(lambda: "theirs" not in text("#applied") + text("#gates"))


def a_region_is_projected():
    page.mode("integrate")
    drag(in_frame(0.2, 0.2, True), in_frame(0.6, 0.4, True))
    counts = int(until(lambda: text("#integral")).split()[1].replace(",", ""))
    click("#project")
    assert not submit("project", spectrum="band")
    until(lambda: "band" in page.names())
    assert sum(server.channels("band").values()) == counts
    server.get("project", source="pid", newname="still", direction="x", snapshot=1)
    page.replay("Clear and replay")
    assert (sum(server.channels("band").values()), sum(server.channels("still").values())) == (counts, page.EVENTS)
    server.get("spectrum/delete", name="still")


def a_replay_asks_first():
    start = page.place("#start")
    page.point(start, DOWN, UP, DOWN, UP)
    until(lambda: is_shown("#confirm-dialog"))
    page.press("Escape")
    assert sum(server.channels("raw.00").values()) == page.EVENTS


def the_saved_definitions_give_the_same_spectra():
    page.download("#save-definitions", "definitions.tcl")
    page.replay("Clear and replay")
    server.get("swrite", file="live.spec", spectrum=[one["name"] for one in server.get("spectrum/list")])
    subprocess.run([*shlex.split(os.environ["MUSTER_COMMAND"]), "spectra", "definitions.tcl", "definitions.tcl",
                    "--source", "run.evt", "--out", "again.spec", "--batch", "--quiet"], check=True)
    assert Path("again.spec").read_text() == Path("live.spec").read_text()


def a_failure_leaves_the_true_gate_and_words():
    show(1, "raw.00")
    page.browser.devtools("Network.enable")
    page.browser.devtools("Network.setBlockedURLs", urls=["*apply*"])
    page.select("#applied", "low")
    until(lambda: "muster does not answer" in text("#toast") and page.of("#applied", "value") == "")


with Server("run.tcl", "more.tcl", "--source", "run.evt", "--token", TOKEN) as server:
    server.get = lambda route, get=server.get, **query: get(route, token=TOKEN, **query)
    server.await_run()
    page.visit(server)
    page.run(read_only_says_why_and_takes_a_token, the_form_refuses_what_would_mislead, spectra_are_edited_and_deleted,
             replacing_a_gate_is_a_step_of_its_own, gates_are_moved_edited_and_deleted, a_region_is_projected,
             a_replay_asks_first, the_saved_definitions_give_the_same_spectra,
             a_failure_leaves_the_true_gate_and_words)

"""Every REST route's success and failure, display memory and the mirror. It needs run.evt in the working folder."""

import json
from pathlib import Path

from spectra.live import Mirror, Server, read_segment, segment_id, spectra_in, until

ABSENT = object()
X, Y = "event.raw.00", "event.raw.01"
ZEROS = {"low": 0, "high": 0, "bins": 0}
SQUARE = {"xcoord": [0, 8, 8, 0], "ycoord": [0, 0, 8, 8]}
POINTS = [{"x": x, "y": y} for x, y in zip(*SQUARE.values())]


def ok(route, detail=ABSENT, **query):
    reply = server.reply(route, **query)
    assert reply == {"status": "OK"} | ({} if detail is ABSENT else {"detail": detail}), (route, reply)


def fails(route, status, detail="", **query):
    reply = server.reply(route, **query)
    assert reply["status"] == status and detail in reply["detail"], (route, reply)


def changes(route, *optional, **query):
    """It fails for lack of each key that it needs, and then succeeds."""
    for key in query.keys() - optional:
        fails(route, "missing parameter", key, **query | {key: ""})
    ok(route, **query)


def parameters():
    changes("parameter/create", "units", name="t", low=0, high=8.5, bins=4, units="a=b c")
    fails("parameter/create", "command failed", "already", name="t", low=0, high=1, bins=1)
    fails("parameter/create", "bad parameter", "[exit]", name="u", low="[exit]", high=1, bins=1)
    ok("parameter/check", 0, name="t")
    changes("parameter/edit", "bins", name="t", bins=17)
    ok("parameter/check", 1, name="t")
    changes("parameter/uncheck", name="t")
    changes("rawparameter/new", "resolution", name="r", number=500, resolution=12)
    fails("rawparameter/new", "command failed", "500", name="s", number=500)
    ok("parameter/list", [{"name": "r", "id": 500},
                          {"name": "t", "id": 11, "bins": 17, "low": 0, "hi": 8.5, "units": "a=b c"}], filter="?")
    ok("rawparameter/list", [{"name": "r", "id": 500, "resolution": 12, "units": ""}], id=500)
    changes("parameter/promote", name="r", low=0, high=1, bins=1)
    fails("parameter/promote", "already treeparameter", name="r", low=0, high=1, bins=1)
    ok("parameter/listnew", ["r", "t"])
    ok("parameter/version", "2.2")
    changes("rawparameter/delete", name="r")
    ok("rawparameter/list", [], pattern="r")
    fails("rawparameter/list", "not found", id=500)
    ok("treevariable/check", 0, name="vars.w1")
    changes("treevariable/setchanged", name="vars.w1")
    ok("treevariable/check", 1, name="vars.w1")
    changes("treevariable/set", "units", name="vars.w2", value=0.25, units="mV")
    ok("treevariable/list", [{"name": "vars.w1", "value": 1, "units": "arbitrary/chan"},
                             {"name": "vars.w2", "value": 0.25, "units": "mV"}])
    ok("script", "", command="set fired 0; trace add variable vars.w2 write {incr ::fired;#}")
    ok("treevariable/firetraces")
    ok("script", "1 0.25", command="list $fired ${vars.w2}")
    fails("script", "ERROR", "nonsense", command="nonsense")
    changes("pseudo/create", pseudo="t", parameter=[X, Y], computation="return 3")
    ok("pseudo/list", [{"name": "t", "parameters": [X, Y], "computation": "return 3"}])
    changes("pseudo/delete", name="t")
    for route in ("parameter/edit parameter/check parameter/uncheck parameter/promote rawparameter/delete "
                  "treevariable/check treevariable/setchanged pseudo/delete").split():
        fails(route, "not found", "RunState", name="RunState")
    for name in ("RunState", "env(HOME)"):
        fails("treevariable/set", "forbidden", "Tcl variable", name=name, value=1)
    ok("treevariable/set", name="new.one", value=2, units="")
    ok("treevariable/list", [{"name": "new.one", "value": 2, "units": ""}], pattern="new.*")


def spectra():
    def listed(name):
        return server.get("spectrum/list", filter=name)[0]
    axis = {"low": 0, "high": 8, "bins": 8}
    changes("spectrum/create", name="[exit] <b>", type=1, parameters=X, axes="{0 8 8}")
    changes("spectrum/create", "chantype", name="two", type=2, parameters=[X, Y], axes="{0 8 8} {0 8 8}",
            chantype="word")
    fails("spectrum/create", "bad parameter", name="x", type=1, parameters=X, axes="{0 [exit] 8}")
    fails("spectrum/create", "command failed", "limit", name="x", type=2, parameters=[X, Y], axes="20 20")
    assert listed("two") == {"name": "two", "type": "2", "parameters": [X, Y], "xparameters": [X], "yparameters": [Y],
                             "axes": [axis, axis], "xaxis": axis, "yaxis": axis, "chantype": "word", "gate": "-TRUE-"}
    assert list(listed("two")["xaxis"]) == ["low", "high", "bins"]
    ok("spectrum/create", name="gs", type="gs", parameters="{a b} c", axes="{0 8 8}", chantype="byte")
    ok("spectrum/create", name="gd", type="gd", parameters="{a b} c", axes="{0 8 8} {0 8 8}")
    keys = ("parameters", "xparameters", "yparameters", "xaxis")
    assert [listed("gs")[key] for key in keys] == [["a b", "c"], ["a b", "c"], [], ZEROS]
    assert [listed("gd")[key] for key in keys] == [["a b", "c"], ["a", "b"], ["c"], axis]
    changes("channel/set", spectrum="two", xchannel=1, ychannel=2, value=6)
    changes("channel/set", spectrum="[exit] <b>", xchannel=3, value=5)
    ok("channel/get", 6, spectrum="two", xchannel=1, ychannel=2)
    fails("channel/get", "command failed", spectrum="two", xchannel=8, ychannel=2)
    flows = {"xunderflow": 0, "yunderflow": 0, "xoverflow": 0, "yoverflow": 0}
    ok("spectrum/contents", {"statistics": flows, "channels": [{"x": 1, "y": 2, "v": 6}]}, name="two")
    ok("spectrum/contents", flows | {"channels": [{"x": 1, "y": 2, "v": 6}]}, name="two", compress="False")
    ok("spectrum/contents", {"statistics": {"xunderflow": 0, "xoverflow": 0}, "channels": [{"x": 3, "v": 5}]},
       name="[exit] <b>")
    assert [server.raw(f"/spectcl//spectrum/contents?name=two&compress={flag}")[0].getheader("Content-Encoding")
            for flag in (0, 1)] == [None, "deflate"]
    ok("specstats", [{"name": "two", "underflows": [0, 0], "overflows": [0, 0]}], pattern="t*")
    ok("integrate", {"centroid": [1, 2], "fwhm": [0, 0], "counts": 6}, spectrum="two", **SQUARE)
    ok("integrate", {"centroid": 3, "fwhm": 0, "counts": 5}, spectrum="[exit] <b>", low=0, high=3)
    fails("integrate", "bad parameter", spectrum="two", gate="nope")
    changes("project", "snapshot", snapshot="True", source="two", newname="onto", direction="y")
    assert server.channels("onto") == {(2, 0): 6}
    changes("swrite", "format", file="saved.json", spectrum=["onto"], format="json")
    changes("sread", "format", "bind", filename="saved.json", format="json", bind=0)
    ok("spectrum/zero", pattern="onto")
    assert (server.channels("onto"), server.channels("onto_0")) == ({}, {(2, 0): 6})
    fails("sread", "command failed", "cannot open", filename="absent")
    changes("spectrum/delete", name="onto_0")
    ok("unbind/all")
    changes("sbind/sbind", spectrum=["two", "gs", "gd"])
    changes("unbind/byname", name=["two"])
    changes("unbind/byid", id=[3])
    ok("sbind/list", [{"spectrumid": 2, "name": "gs", "binding": 1}], filter="ignored")
    ok("sbind/all")
    assert len(server.get("sbind/list")) == 5
    for route in ("spectrum/delete spectrum/contents channel/get channel/set integrate project sbind/sbind "
                  "unbind/byname unbind/byid swrite ungate fold/remove").split():
        fails(route, "not found", name="no", spectrum="no", source="no", newname="n", direction="x", file="f", id=99)


def gates():
    def round_trip(name, kind, listed, **query):
        changes("gate/edit", name=name, type=kind, **query)
        ok("gate/list", [{"name": name, "type": listed.pop("type", kind)} | listed], pattern=name)
    round_trip("s", "s", {"parameters": [X], "low": 0.1, "high": 7}, parameter=X, low=0.1, high=7)
    round_trip("gs", "gs", {"parameters": [X, Y], "low": 1, "high": 2}, parameter=[X, Y], low=1, high=2)
    for kind in "cb":
        round_trip(kind, kind, {"parameters": [X, Y], "points": POINTS}, xparameter=X, yparameter=Y, **SQUARE)
        round_trip("g" + kind, "g" + kind, {"parameters": [X, Y], "points": POINTS}, parameter=[X, Y], **SQUARE)
    for kind in "*+-":
        round_trip("compound", kind, {"gates": ["s"]}, gate=["s"])
    for kind in ("em", "am", "nm"):
        round_trip("mask", kind, {"parameters": [X], "value": 31}, parameter=X, value="0x1f")
    round_trip("between", "c2band", {"type": "c", "parameters": [X, Y], "points": POINTS + POINTS[::-1]},
               gate=["b", "b"])
    round_trip("T", "T", {})
    fails("gate/edit", "bad parameter", name="c", type="c", xparameter=X, yparameter=Y, xcoord=[1, 2], ycoord=1)
    changes("gate/delete", name="mask")
    ok("gate/list", [{"name": "mask", "type": "F"}], pattern="m*")
    assert server.get("integrate", spectrum="two", gate="c")["counts"] == 6
    changes("apply/apply", gate="c", spectrum="two")
    ok("apply/list", [{"spectrum": "two", "gate": "c"}], pattern="two")
    changes("ungate", name=["two"])
    ok("apply/list", [{"spectrum": "two", "gate": "-Ungated-"}], pattern="two")
    changes("fold/apply", gate="gs", spectrum=["gd"])
    ok("fold/list", [{"spectrum": "gd", "gate": "gs"}])
    changes("fold/remove", spectrum="gd")
    ok("fold/list", [])
    for route in ("gate/delete", "apply/apply", "fold/apply", "filter/new"):
        fails(route, "not found", "no", name="no", gate="no", spectrum="gd", parameter=X)


def traces():
    token = server.get("trace/establish", retention=600)
    ok("spectrum/create", name="a b", type=1, parameters="fresh", axes="4")
    ok("spectrum/delete", name="a b")
    ok("gate/delete", name="s")
    ok("trace/fetch", {"parameter": ["add fresh"], "spectrum": ["add {a b}", "delete {a b}"], "gate": ["changed s"],
                       "binding": ["add {a b} 5", "remove {a b} 5"]}, token=token)
    ok("trace/fetch", {"parameter": [], "spectrum": [], "gate": [], "binding": []}, token=token)
    ok("script", "", command="for {set i 0} {$i <= 50000} {incr i} {gate T T {}}")
    fails("trace/fetch", "too many changes", token=token)
    changes("trace/done", token=token)
    fails("trace/fetch", "not found", token=token)
    fails("trace/establish", "missing parameter")
    assert [server.reply("trace/establish", retention=1)["status"] for _ in range(65)][63:] == ["OK", "too many traces"]


def runs():
    ok("/version", {"major": 7, "minor": 0, "editlevel": "001", "program_name": "SpecTcl"})
    assert server.raw("/spectcl/nothing")[0].status == 404
    changes("filter/new", name="f", gate="s", parameter=[X])
    changes("filter/regate", name="f", gate="T")
    changes("filter/file", name="f", file="out.par")
    changes("filter/format", name="f", format="FRIBPipe")
    ok("filter/list", [{"name": "f", "gate": "T", "file": "out.par", "parameters": [X], "enabled": "disabled",
                        "format": "FRIBPipe"}])
    changes("filter/enable", name="f")
    changes("ringformat", major=12)
    fails("ringformat", "command failed", major=9)
    ok("spectrum/create", name="pid", type=2, parameters=[X, Y], axes="{500 3500 300} {400 2000 200}")
    ok("spectrum/create", name="energy", type=1, parameters=X, axes="{0 2048 64}", chantype="word")
    fails("attach/attach", "command failed", "cannot open", type="file", source="absent")
    changes("attach/attach", type="file", source="run.evt")
    ok("attach/list", "File: run.evt")
    fails("analyze/stop", "command failed", "already halted")
    ok("analyze/start")
    server.await_run()
    variables = server.get("shmem/variables")
    assert (variables["RunNumber"], variables["Statistics(EventsAccepted)"], len(variables)) == ("1", "20971", 18)
    changes("filter/disable", name="f")
    assert Path("out.par").stat().st_size > 20971 * 36
    changes("filter/delete", name="f")
    for action in ("enable", "disable", "delete", "regate", "file", "format"):
        fails(f"filter/{action}", "not found", name="f", gate="T", file="x", format="FRIBPipe")
    ok("attach/attach", type="pipe", source="sleep 100")
    ok("analyze/start")
    fails("analyze/start", "command failed", "already active")
    ok("analyze/stop")


def display():
    def expect_counts(memory):
        found = spectra_in(memory)
        assert found.keys() == {item["name"] for item in server.get("sbind/list")}
        for name, (_, _, channels) in found.items():
            listed = json.loads(server.get("script", command=f"scontents -json {{{name}}}"))
            assert channels == {(c["x"], c.get("y", 0)): c["v"] for c in listed} == server.channels(name), name
        stats = server.get("specstats", pattern="pid")[0]
        assert found["pid"][:2] == ((500, 3500, 400, 2000), (*stats["overflows"], *stats["underflows"]))
        assert len(found["pid"][2]) > 1000 and stats["overflows"][1] > 0

    ok("channel/set", spectrum="gs", xchannel=1, ychannel=7, value=99)
    ok("shmem/size", str(20 << 20))
    key = server.get("shmem/key")
    expect_counts(read_segment(key, 20 << 20))
    stalled, mirror = Mirror(server.mirror_port), Mirror(server.mirror_port)
    for _ in range(20):
        stalled.send(2)
    mirror.send(1, b"XM01")
    assert [mirror.update(), mirror.update()] == [3, 4]
    ok("mirror", [{"host": "localhost", "shmkey": "XM01"}])
    ok("attach/attach", type="file", source="run.evt")
    ok("analyze/start")
    server.await_run()
    ok("spectrum/delete", name="two")
    assert mirror.update() == 3
    ok("spectrum/zero", pattern="gs")
    assert mirror.update() == 4
    expect_counts(mirror.memory)
    expect_counts(read_segment(key, 20 << 20))
    for kind, body in ((9, b""), (2, b"x"), (1, b"XM01")):
        wrong = Mirror(server.mirror_port)
        wrong.send(kind, body)
        assert wrong.is_closed()
    mirror.close()
    until(lambda: server.get("mirror") == [])
    return key, stalled


def large_requests():
    names = [f"a spectrum with a long name, \U0001F600 {i}" for i in range(2500)]
    server.get("script", command="for {set i 0} {$i < 2500} {incr i} "
                                 '{spectrum "a spectrum with a long name, \U0001F600 $i" 1 event.sum 2}')
    ok("sbind/sbind", spectrum=names)
    ok("swrite", file="many.spec", spectrum=names)
    assert Path("many.spec").read_text().count("\U0001F600") == 2500
    assert [one["name"] for one in server.get("spectrum/list", filter="*\U0001F600 7")] == [names[7]]
    server.get("script", command="spectrum -delete -all")


def projections():
    server.get("script", command="gate c1 c {a b {{0 0} {9 0} {0 9}}}; gate c2 c {c d {{0 0} {9 0} {0 9}}}; "
                                 "gate either + {c1 c2}")
    for name, gates, axes in (("p1", "either", "{{0 8 8}}"), ("p2", "c2 c1", "{0 8 8}")):
        changes("spectrum/create", name=name, type="2dmproj", parameters="a b c d", direction="y", roigate=gates,
                axes=axes)
        [listed] = server.get("spectrum/list", filter=name)
        assert [listed[key] for key in ("parameters", "projection", "roigates")] == [["b", "d"], "y", ["c1", "c2"]]


def fits():
    server.get("script", command="foreach x {0 1 2 3} {channel -set p1 $x [expr {2 * $x + 1}]}")
    changes("fit/create", name="f", spectrum="p1", low=0, high=3, type="linear")
    [listed] = server.get("fit/list")
    assert {key: round(float(text), 9) for key, text in listed.pop("parameters").items()} == {
        "slope": 2, "offset": 1, "chisquare": 0}
    assert listed == {"name": "f", "spectrum": "p1", "type": "linear", "low": 0, "high": 3}
    assert float(server.get("script", command=server.get("fit/proc", name="f") + "fitline 10")) == 21
    ok("fit/update")
    changes("fit/delete", name="f")
    fails("fit/proc", "not found", "f", name="f")


def pipelines():
    changes("pman/create", name="inner")
    changes("pman/add", pipeline="inner", processor="skeleton")
    changes("evbunpack/create", name="built", frequency=100, basename="d")
    changes("evbunpack/add", name="built", source=1, pipe="inner")
    ok("evbunpack/list", ["built"])
    changes("pman/clone", source="inner", new="outer")
    changes("pman/rm", pipeline="outer", processor="skeleton")
    changes("pman/use", name="outer")
    ok("pman/current", {"name": "outer", "processors": []})
    ok("pman/ls", ["default", "inner", "outer"])
    ok("pman/lsevp", ["built", "skeleton"])
    changes("pman/clear", pipeline="inner")
    ok("pman/lsall", [{"name": "inner", "processors": []}], pattern="i*")
    ok("pman/use", name="default")


def clusters():
    def analysed():
        return int(server.get("shmem/variables")["Statistics(EventsAnalyzed)"])
    before = analysed()
    Path("runs.clu").write_text("run.evt\n\n  run.evt \r\n")
    changes("attach/cluster", file="runs.clu")
    server.await_run()
    assert analysed() - before == 2 * 20971
    fails("attach/cluster_stop", "Cluster processing is not active")
    fails("attach/cluster", "Cannot open cluster file", "no.clu", file="no.clu")
    Path("far.clu").write_text("../run.evt")
    fails("attach/cluster", "forbidden", "--root", file="far.clu")
    ok("attach/attach", type="file", source="/dev/null")
    ok("analyze/start")
    server.await_run()


with Server("--allow-exec", "--threads", "1") as server:
    for part in (large_requests, projections, fits, pipelines, clusters):
        part()
with Server("--allow-exec", "--threads", "1") as server:
    for part in (parameters, spectra, gates, traces, runs):
        part()
    segment_key, still_connected = display()
assert segment_id(segment_key) == -1
print("done")

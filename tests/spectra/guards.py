"""What the servers refuse. They listen in a network namespace of their own, which the caller has made."""

import json
import os
import socket
from pathlib import Path

from spectra.live import Mirror, Server, until

CHANGE = "/spectcl/gate/edit?name=g&type=T"


def status(target, headers={}, method="GET"):
    response, body = server.raw(target, headers, method)
    return response.status, json.loads(body)["status"]


def forbidden(route, **query):
    reply = server.reply(route, **query)
    assert reply["status"] == "forbidden", (route, query, reply)


Path("served/sub").mkdir(parents=True)
Path("outside").write_text("kept")
for name, target in {"link": "../outside", "up": "..", "dangling": "../new"}.items():
    Path("served", name).symlink_to(target)
os.mkfifo("served/pipe")

with Server("--root", "served") as server:
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.2", server.port)) != 0 != probe.connect_ex(("127.0.0.2", server.mirror_port))
    forbidden("script", command="exit")
    forbidden("pseudo/create", pseudo="p", parameter="x", computation="exit")
    forbidden("attach/attach", type="pipe", source="true")
    server.get("spectrum/create", name="s", type=1, parameters="x", axes="4")
    assert status(CHANGE) == (200, "OK")
    for name in ("f", "../f"):
        server.get("filter/new", name=name, gate="g", parameter="x")
    forbidden("filter/enable", name="../f")
    for path in ("../outside", str(Path("outside").resolve()), "link", "up/new", "dangling", "sub/../../new", "pipe",
                 "absent/../up/new"):
        forbidden("swrite", file=path, spectrum="s")
        forbidden("sread", filename=path)
        forbidden("attach/attach", type="file", source=path)
        forbidden("filter/file", name="f", file=path)
    Path("served/raw.evt").write_bytes(b'"\0\0\0\x1e\0\0\0')
    for path in ("SpecTclRC.tcl", ".profile", "raw.evt"):
        forbidden("swrite", file=path, spectrum="s")
        forbidden("filter/file", name="f", file=path)
    for form in ("json", "ascii", "json"):
        server.get("swrite", file="again", spectrum="s", format=form)
    assert server.reply("attach/attach", type="file", source="l*")["status"] == "command failed"
    server.get("swrite", file="sub/s.spec", spectrum="s")
    assert Path("served/sub/s.spec").exists() and Path("outside").read_text() == "kept" and not Path("new").exists()

    here = f"127.0.0.1:{server.port}"
    for headers in ({"Host": "other.example"}, {"Host": "localhost.other.example"}, {"Origin": "http://other.example"},
                    {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}, {"Referer": f"http://other.example/{here}"},
                    {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"User-Agent": "Mozilla/5.0"}):
        assert status(CHANGE, headers) == (403, "forbidden"), headers
    for headers in ({"Host": "localhost:1234"}, {"Host": "[::1]:80"}, {"Origin": f"http://{here}"},
                    {"User-Agent": "Mozilla/5.0 (Unix) http/2.9.8 Tcl/8.6.13"}):
        assert status(CHANGE, headers) == (200, "OK"), headers

    assert status(CHANGE, method="POST") == (405, "method not allowed")
    assert status(CHANGE + "&x=" + "y" * 1_000_000) == (200, "OK")
    for length in (1 << 20, 3 << 20):
        assert status(CHANGE + "&x=" + "y" * length) == (414, "request too large")
    assert status(CHANGE, {"X": "y" * 70_000}) == (431, "request too large")
    assert status(CHANGE, {f"X-{i}": "1" for i in range(101)}) == (431, "request too large")
    server.get("spectrum/create", name="huge", type=2, parameters="x y", axes="{0 1 5000} {0 1 5000}")
    assert server.reply("spectrum/contents", name="huge")["status"] == "spectrum too large"

    held = []

    def is_full():
        held.extend(socket.create_connection(("127.0.0.1", server.port)) for _ in range(2))
        for connection in held:
            connection.send(b"G")
        return status(CHANGE) == (503, "too many connections")
    until(is_full)
    for connection in held:
        connection.close()
    until(lambda: status(CHANGE) == (200, "OK"))
    mirrors = [Mirror(server.mirror_port) for _ in range(33)]
    assert mirrors[32].is_closed() and mirrors[31].update() == 3

Path("stage").mkdir()
Path("stage/run.evt").touch()
Path("served/stagearea").symlink_to("../stage")
with Server("--root", "served", "--root", "served/stagearea") as server:
    server.get("attach/attach", type="file", source="stagearea/run.evt")
    forbidden("attach/attach", type="file", source="link")

with Server("--listen", "0.0.0.0", "--token", "s3cret") as server:
    assert status("/spectcl/gate/list", {"Host": "daq.example"}) == (200, "OK")
    for wrong in ("", "s3cre", "s3crets3cret"):
        assert status(f"{CHANGE}&token={wrong}") == (200, "forbidden")
    assert status(CHANGE + "&token=s3cret") == status(CHANGE, {"Authorization": "Bearer s3cret"}) == (200, "OK")
    forbidden("script", command="exit", token="s3cret")
for options, expected in (([], "forbidden"), (["--open"], "OK")):
    with Server("--listen", "0.0.0.0", *options) as server:
        assert status(CHANGE) == (200, expected)
print("done")

"""muster spectra with clients attached: what they cost, and whether ThreadSanitizer finds a race among them."""

import http.client
import itertools
import re
import socket
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

from harness import DATA, MUSTER, ROOT, Table, Word, generate, require_same

SPECTRA = ["pid", "gamma-gamma", *(f"raw.0{i}" for i in range(10))]

# It is given the REST and the mirror port, and runs until the server has gone.
Client = Callable[[int, int], None]


def asker(port: int) -> Callable[[str], None]:
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def ask(route: str) -> None:
        connection.request("GET", f"/spectcl/{route}")
        connection.getresponse().read()
    return ask


def poller(number: int) -> Client:
    def poll(port: int, _: int) -> None:
        ask = asker(port)
        for turn in itertools.count(number):
            ask("shmem/variables")
            ask(f"spectrum/contents?name={SPECTRA[turn % len(SPECTRA)]}")
            time.sleep(0.5)
    return poll


def mirror(_: int, port: int) -> None:
    """At the pace of SpecTcl's mirrorclient."""
    with socket.create_connection(("127.0.0.1", port)) as connection:
        while True:
            start = time.perf_counter()
            connection.sendall(struct.pack("II", 8, 2))
            connection.recv(struct.unpack("II", connection.recv(8, socket.MSG_WAITALL))[0] - 8, socket.MSG_WAITALL)
            time.sleep(min(1, 5 * (time.perf_counter() - start)))


def editor(port: int, _: int) -> None:
    ask = asker(port)
    for turn in itertools.count():
        for route in ("spectrum/create?name=z&type=2&parameters=event.raw.00+event.sum&axes=6+6",
                      f"gate/edit?name=cut&type=s&parameter=event.sum&low=0&high={turn}", "mirror",
                      "apply/apply?gate=cut&spectrum=z", f"treevariable/set?name=vars.w1&value={turn}",
                      "spectrum/contents?name=z", "spectrum/zero?pattern=z", "spectrum/delete?name=z"):
            ask(route)
        print(f"{turn + 1} rounds of changes", end="\r", file=sys.stderr)


def serve(program: list[Word], source: Path, passes: int, clients: list[Client],
          *options: Word) -> tuple[float, bytes]:
    """The seconds from the servers' start to the last event, and the spectra."""
    (DATA / "live.tcl").write_text(
        f"sbind -all; for {{set i 0}} {{$i < {passes}}} {{incr i}} {{attach -file {source}; start; vwait RunState}}\n"
        "puts stderr analysed\n")
    words = [*program, "spectra", source.with_suffix(".tcl"), DATA / "live.tcl", "--out", DATA / "live.spec",
             "--http", 0, "--mirror", 0, "--batch", "--no-rc", "--quiet", "--threads", 2, *options]

    def converse(client: Client) -> None:
        with suppress(OSError, http.client.HTTPException, struct.error):
            client(port, mirror_port)
    with subprocess.Popen(list(map(str, words)), stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        mirror_port, port = (int(re.findall(r"\d+", process.stderr.readline())[-1]) for _ in range(2))
        start = time.perf_counter()
        threads = [Thread(target=converse, args=[client]) for client in clients]
        for thread in threads:
            thread.start()
        said = process.stderr.readline()
        seconds = time.perf_counter() - start
        if not all(thread.is_alive() for thread in threads):
            said += "a client ended early\n"
        said += process.stderr.read()
    if process.returncode != 0 or said != "analysed\n":
        sys.exit(said)
    return seconds, (DATA / "live.spec").read_bytes()


CLIENTS = [*map(poller, range(8)), mirror, mirror]


def run(rounds: int) -> str:
    events = generate("events", "run.evt", "--size", "2G")
    serve([MUSTER], events, 1, [])
    pairs = [[serve([MUSTER], events, 2, []), serve([MUSTER], events, 2, CLIENTS)] for _ in range(rounds)]
    for alone, watched in pairs:
        require_same("spectra with clients", watched[1], alone[1])
    without, with_clients = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
    drop = 1 - without / with_clients
    table = Table()
    table.add("event rate with 8 clients polling and 2 mirrors", f"{with_clients:.2f} s against {without:.2f} s",
              f"{abs(drop):.0%} {'lower' if drop >= 0 else 'higher'}", "at most 15% lower", drop <= 0.15)
    return str(table)


def races(_: int) -> str:
    build = ROOT / "build/races"
    for words in (["--preset", "tsan", "-B", build, "-DMUSTER_WITH_SQL=OFF"],
                  ["--build", build, "--target", "muster_cli", "--parallel", 2]):
        subprocess.run(["cmake", *map(str, words)], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    events = generate("events", "short.evt", "--size", "10M", "--quiet")
    program: list[Word] = ["setarch", "--addr-no-randomize", build / "muster"]
    checked = serve(program, events, 1, [*CLIENTS, editor], "--split-size", "64K")
    # The editor's own spectrum comes last, if the run ended while it existed.
    require_same("spectra beside changing ones", checked[1].split(b'"z" (')[0], serve([MUSTER], events, 1, [])[1])
    return "ThreadSanitizer reported nothing, and no count was lost."

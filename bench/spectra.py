"""muster spectra beside a hand-written Boost.Histogram loop, and with a costly processor."""

import shutil
import subprocess
import sys
from pathlib import Path

from harness import DATA, MIB, MUSTER, ROOT, Command, Table, Word, generate, mpirun, race, require_same

EVENT_BYTES = 50


def sums(path: Path) -> str:
    """What the peer prints, from a spectrum file."""
    found: dict[str, list[int]] = {}
    for block in ("\n" + path.read_text()).split('\n"')[1:]:
        counts = moment = 0
        for line in block.split("-\n")[1].splitlines()[:-1]:
            channels, count = line[1:].split(")")
            counts += int(count)
            moment += int(count) * sum(map(int, channels.split()))
        found[block.split('"')[0]] = [counts, moment]
    return "".join(f"{name} {counts} {moment}\n" for name, (counts, moment) in found.items() if counts)


def script(name: str, text: str) -> Path:
    (DATA / name).write_text(text)
    return DATA / name


def spectra(source: Path, out: str, *words: Word, threads: int = 2) -> list[Word]:
    return [MUSTER, "spectra", source.with_suffix(".tcl"), *words, "--source", source, "--out", str(DATA / out),
            "--batch", "--no-rc", "--quiet", "--threads", threads]


def slow(source: Path, out: str, rounds: int, threads: int) -> list[Word]:
    setting = script(f"slow-{rounds}.tcl", f"set slow.rounds {rounds}\nspectrum slow 1 slow 12\n")
    return spectra(source, out, setting, "--decoder", "skeleton", "--plugin", MUSTER.parent / "libslow_processor.so",
                   threads=threads)


def rounds_for_5_microseconds(source: Path) -> int:
    trial = 1000
    idle, busy = (Command(slow(source, "slow.spec", rounds, 1)) for rounds in (0, trial))
    race([idle, busy], 1)
    return round(trial * 5e-6 * source.stat().st_size / EVENT_BYTES / (busy.median - idle.median))


def run(rounds: int) -> str:
    events = generate("events", "run.evt", "--size", "2G")
    tenth = generate("events", "tenth.evt", "--size", "200M")
    idle = script("idle.tcl", "for {set i 0} {$i < 2000} {incr i} {spectrum idle.$i 1 idle.$i {{0 4096 4096}}}\n")
    ours = Command(spectra(events, "run.spec"))
    many = Command(spectra(events, "many.spec", idle))
    peer = Command([MUSTER.parent / "boost_histogram_loop", events])
    race([ours, many, peer], rounds)
    require_same("spectra", sums(DATA / "run.spec"), peer.output)
    require_same("spectra among idle ones", sums(DATA / "many.spec"), peer.output)

    cost = rounds_for_5_microseconds(tenth)
    one, two = (Command(slow(tenth, f"slow-{threads}.spec", cost, threads)) for threads in (1, 2))
    ranks = Command([*mpirun(2), *slow(tenth, "slow-ranks.spec", cost, 1)])
    race([one, two, ranks], min(rounds, 3))
    for name in ("slow-2.spec", "slow-ranks.spec"):
        require_same(name, (DATA / name).read_bytes(), (DATA / "slow-1.spec").read_bytes())
    print(f"one thread took {one.median * EVENT_BYTES / tenth.stat().st_size * 1e6:.2f} µs an event", file=sys.stderr)
    short, long = (Command(slow(source, "slow.spec", cost // 10, 2)) for source in (tenth, events))
    short.run()
    long.run()

    table = Table()
    table.faster("12 spectra and a contour, against Boost.Histogram on one thread", ours, peer, 1.5)
    table.within("with 2,000 more spectra that are never filled", many.median, ours.median, 1.2)
    table.faster("5 µs an event: 2 threads against 1", two, one, 1.8)
    table.faster("5 µs an event: 2 ranks against 1 thread", ranks, one, 1.8)
    table.memory("memory with a source faster than the workers", long, (short.peak_bytes + 4 * MIB) / MIB,
                 f"{short.peak_mib:.0f} MiB on a tenth of the run")
    return str(table)


def tailored(rounds: int) -> Table:
    """The example is built as a user builds it, by its Makefile."""
    events = generate("events", "run.evt", "--size", "2G")
    folder = shutil.copytree(ROOT / "examples/spectcl", DATA / "tailored", dirs_exist_ok=True)
    subprocess.run(["make", "-B", "-C", folder, f"INSTDIR={MUSTER.parent / 'spectcl'}"], check=True, stdout=sys.stderr)
    ours = Command([folder / "SpecTcl", *spectra(events, "tailored.spec", threads=1)[2:]])
    native = Command(spectra(events, "plugin.spec", "--plugin", MUSTER.parent / "libskeleton_plugin.so", threads=1))
    race([ours, native], rounds)
    require_same("spectra", (DATA / "tailored.spec").read_bytes(), (DATA / "plugin.spec").read_bytes())
    table = Table()
    table.within("The 12 spectra through SpecTcl's classes, against a plugin on one thread", ours.median, native.median,
                 1.5)
    return table

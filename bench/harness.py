"""Times whole commands beside each other, and prints the table of ratios."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MUSTER = ROOT / "build/release/muster"
DATA = ROOT / "build/bench"
MIB = 1 << 20

Word = str | Path | int


@dataclass
class Command:
    """A command line, and what running it has cost so far."""

    words: list[Word]
    reads: list[Path] = field(default_factory=list)  # Files that are not among the words.
    writes: list[Path] = field(default_factory=list)  # Outputs other than that of --out.
    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    output: str = ""

    def remove_outputs(self) -> None:
        """Replacing a file costs more than making one, and not the same for every program: muster syncs it."""
        named = [Path(str(path)) for word, path in zip(self.words, self.words[1:]) if word == "--out"]
        for path in named + self.writes:
            if DATA in path.parents and path.is_dir():
                shutil.rmtree(path)
            elif DATA in path.parents:
                path.unlink(missing_ok=True)

    def run(self) -> None:
        self.remove_outputs()
        # A virtual machine may drop cached files that lay unused while the other commands ran.
        inputs = [word for word in self.words[1:] if isinstance(word, Path) and word.is_file()] + self.reads
        subprocess.run(["cat", os.devnull, *set(inputs)], stdout=subprocess.DEVNULL, check=True)
        # Through time(1): a child of this process would inherit its peak memory.
        with tempfile.NamedTemporaryFile("r") as usage:
            words = ["/usr/bin/time", "-f", "%M %U %S", "-o", usage.name, *map(str, self.words)]
            start = time.perf_counter()
            self.output = subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout
            self.seconds.append(time.perf_counter() - start)
            kib, user, system = usage.read().split()
            self.peak_bytes = max(self.peak_bytes, int(kib) * 1024)
            self.cpu_seconds.append(float(user) + float(system))

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def median_cpu(self) -> float:
        return statistics.median(self.cpu_seconds)

    @property
    def peak_mib(self) -> float:
        return self.peak_bytes / MIB


def race(commands: list[Command], rounds: int) -> None:
    """Runs the commands in turn, so that a noisy minute hits all alike. The first round only warms the caches."""
    for number in range(rounds + 1):
        print(f"round {number} of {rounds}", file=sys.stderr)
        for command in commands:
            command.run()
            if number == 0:
                command.seconds.clear()
                command.cpu_seconds.clear()


def generate(kind: str, name: str, *options: Word) -> Path:
    path = DATA / name
    if not path.exists():
        DATA.mkdir(parents=True, exist_ok=True)
        Command([MUSTER, "gen", kind, "--out", path, *options]).run()
        os.sync()
    return path


def duckdb(reads: list[Path], sql: str, writes: Path | None = None) -> Command:
    """DuckDB on two threads."""
    program = subprocess.run([ROOT / "scripts/install-duckdb"], check=True, stdout=subprocess.PIPE, text=True).stdout
    words: list[Word] = [program.strip(), "-csv", "-noheader", "-c", f"SET threads = 2; {sql}"]
    return Command(words, reads, [writes] if writes else [])


def mpirun(ranks: int) -> list[Word]:
    return ["mpirun", *(["--allow-run-as-root"] if os.geteuid() == 0 else []), "-n", ranks]


def require_same(what: str, ours: object, theirs: object) -> None:
    if ours != theirs or not ours:
        sys.exit(f"The answers differ: {what}")


class Table:
    """Markdown rows of a comparison, its figures, and how they stand against the target."""

    def __init__(self) -> None:
        self.lines = ["| Comparison | Measured | Result | Target | Met |", "|---|---|---|---|---|"]

    def add(self, name: str, measured: str, result: str, target: str, met: bool) -> None:
        self.lines.append(f"| {name} | {measured} | {result} | {target} | {'yes' if met else '**no**'} |")

    def faster(self, name: str, ours: Command, theirs: Command, target: float) -> None:
        ratio = theirs.median / ours.median
        measured = f"{ours.median:.2f} s against {theirs.median:.2f} s"
        self.add(name, measured, f"{ratio:.1f}x faster", f"{target}x", ratio >= target)

    def within(self, name: str, ours: float, theirs: float, target: float) -> None:
        measured = f"{ours:.2f} s against {theirs:.2f} s"
        self.add(name, measured, f"{ours / theirs:.2f}x its time", f"at most {target}x", ours / theirs <= target)

    def memory(self, name: str, ours: Command, most_mib: float, beside: str = "") -> None:
        self.add(name, beside, f"{ours.peak_mib:.0f} MiB", f"at most {most_mib:.0f} MiB", ours.peak_mib <= most_mib)

    def __str__(self) -> str:
        return "\n".join(self.lines)

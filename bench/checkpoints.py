"""What saving checkpoints costs, and what going on from one saves."""

import filecmp
import shutil
import subprocess
import sys
import time
from pathlib import Path

import sql
from harness import DATA, MUSTER, Command, Table, Word, generate, race, require_same
from tweets import TWEETS

FOLDER = DATA / "checkpoint"


def saving(job: list[Word], seconds: float) -> list[Word]:
    return [*job, "--checkpoint", FOLDER, "--checkpoint-every", f"{seconds:.3f}"]


def after_a_kill(job: list[Word], about_s: float, rounds: int) -> tuple[float, float]:
    """With saves at each tenth: the time that a job takes to finish, once it was killed at 70%, and its whole time."""
    whole, resumed = Command(saving(job, about_s / 10)), Command(saving(job, about_s / 10))
    for _ in range(rounds):
        whole.run()
        whole.remove_outputs()
        with subprocess.Popen([str(word) for word in resumed.words], stdout=subprocess.DEVNULL) as process:
            time.sleep(0.7 * whole.seconds[-1])
            if process.poll() is not None:
                sys.exit("The job ended before it was killed")
            process.kill()
        resumed.run()
    return resumed.median, whole.median


def compare(table: Table, name: str, job: list[Word], out: Path, target: float, most_mib: int, rounds: int) -> None:
    """`out` is the file, or one of the files, that the job writes."""
    job = [MUSTER, *job, "--threads", 2, "--quiet"]
    plain, saved = Command(job), Command(saving(job, 10))
    shutil.rmtree(FOLDER, ignore_errors=True)
    race([saved, plain], rounds)
    expected = out.replace(DATA / "unbroken")
    resumed_s, whole_s = after_a_kill(job, saved.median, rounds)
    require_same(name, filecmp.cmp(out, expected, shallow=False), True)
    expected.unlink()
    table.within(f"{name}: saving every 10 s", saved.median, plain.median, target)
    table.memory("Its peak memory", saved, most_mib, f"{plain.peak_mib:.0f} MiB without")
    table.within("The rest of it, after a kill at 70%", resumed_s, whole_s, 0.5)


def run(rounds: int) -> Table:
    """Each job reads its file many times over, so that it lasts for some saves."""
    table = Table()
    tweets = generate("tweets", "tweets.json", "--tweets", TWEETS)
    answers = DATA / "answers"
    job: list[Word] = ["tweets", *[tweets] * 70, "--places", DATA / "tweets.places.json", "--out", answers]
    compare(table, "`tweets`", [*job, "--memory", "2G"], answers / "places.csv", 1.05, 2048 + 32, rounds)
    out = DATA / "sorted.csv"
    job = ["sql", f"FROM read_csv({[str(sql.groups())] * 6}) ORDER BY id3, v3", "--out", out]
    compare(table, "A sort that spills", [*job, "--memory", "256M"], out, 1.15, 256 + 32, rounds)
    return table

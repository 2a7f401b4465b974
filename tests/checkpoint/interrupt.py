"""Interrupts a job of jobs.py, and compares what it makes in the end with an unbroken run.

    interrupt.py kills|faults JOB BUILD_FOLDER TRIALS [LAUNCHER...]

TRIALS is how often it is to be interrupted, or how many calls of each kind are to fail. The launcher is all that goes
before the number of ranks.
"""

import errno
import os
import random
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

from checkpoint.jobs import GO_ON_WITH_OUTPUT, JOBS

mode, name, build, trials, *launcher = sys.argv[1:]
make_inputs, (program, *words) = JOBS[name]
rng = random.Random(name)
OFTEN = ["--checkpoint", "ck", "--checkpoint-every", "0.0005"]
USUAL = [*OFTEN, "--threads", "2", "--split-size", "10K"]


def run(options, fault="", ranks=0):
    """With a fault, one rank has it."""
    Path("log").write_text("")
    Path("out").mkdir(exist_ok=True)
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    faulty = ["env", f"LD_PRELOAD={build}/tests/libdisk_faults.so", f"DISK_LOG={Path('log').resolve()}",
              f"ASAN_OPTIONS={sanitizer}"]
    command = [f"{build}/{program}", *words, *options]
    line = [*faulty, f"DISK_FAULT={fault}", *command]
    if ranks:
        parts = [[":", "-n", "1", *faulty, *command] for _ in range(ranks - 1)]
        parts.insert(rng.randrange(ranks), [":", "-n", "1", *line])
        line = launcher + [word for part in parts for word in part][2:]
    return subprocess.run(line, capture_output=True, timeout=120, stdin=subprocess.DEVNULL)


def calls():
    return [line.split() for line in Path("log").read_text().splitlines()]


def files_out():
    return {str(path): re.sub(rb"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}", b"", path.read_bytes())
            for path in Path("out").rglob("*") if path.is_file() and ".muster-" not in str(path)}


def result_of(finished):
    """All that a user gets, but for what is said of speed."""
    if finished.returncode != 0:
        sys.exit(f"exit code {finished.returncode}: {finished.stderr.decode()}\nfrom {finished.args}")
    said = [line for line in finished.stderr.decode().splitlines()
            if re.search("warning|skipped|started again|accepted|dropped|no tweet", line)
            and "threads share" not in line]
    return finished.stdout, files_out(), said


def start_afresh():
    for folder in ("ck", "out"):
        shutil.rmtree(folder, ignore_errors=True)


def layout():
    threads = rng.choice([1, 2, 3, 5])
    small = "16M" if name == "spectra" else "2M" if "zst" not in str(words) else "32M"
    return ["--threads", str(threads), "--memory", rng.choice([small, "256M"]),
            "--split-size", rng.choice(["3K", "10K", "50K"])]


def some_ranks():
    return rng.choice([2, 3]) if launcher and rng.random() < 0.12 else 0


def cut_the_power(synced):
    """Takes away every byte that no fsync has covered."""
    for call in calls():
        if call[0] == "fsync":
            synced[call[1].removesuffix(".part")] = int(call[2])
    for path in Path("ck").glob("*"):
        if path.name in synced:
            os.truncate(path, min(synced[path.name], path.stat().st_size))
        else:
            path.unlink()


def random_fault():
    call = rng.choice(list(usual))
    reach = 1 if name in GO_ON_WITH_OUTPUT else 0.5
    how = rng.choice([signal.SIGKILL] * 3 + [signal.SIGTERM, signal.SIGUSR1, signal.SIGXCPU])
    return f"{call}:{rng.randint(1, int(usual[call] * reach) + 1)}", how


def fault_late_in_the_output():
    """Writing it is so short a part of the job that chance may never hit it."""
    writes = row_files.count(row_files[-1])
    return f"write-{row_files[-1]}:{rng.randint(writes * 2 // 3 + 1, writes)}", signal.SIGTERM


def kills():
    seen = Counter()
    sought = b"of output" if name in GO_ON_WITH_OUTPUT else b"took over"
    for _ in range(20 * int(trials)):
        if seen["interrupted"] >= int(trials) and seen[sought] > 0:
            break
        start_afresh()
        synced = {}
        aimed = name in GO_ON_WITH_OUTPUT and seen[sought] == 0
        stops = [fault_late_in_the_output()] if aimed else [random_fault() for _ in range(rng.randint(2, 4))]
        for place, how in [*stops, (None, None)]:
            fault = f"{place}:{-how}" if place else ""
            options, ranks = (USUAL, 0) if aimed and place else (OFTEN + layout(), some_ranks())
            print(options, ranks, fault, flush=True)
            finished = run(options, fault, ranks)
            assert b"damaged" not in finished.stderr, finished.stderr.decode()
            if finished.returncode == 0:
                break
            if how == signal.SIGKILL:
                assert ["fault"] in calls() and not re.search(b"muster: (?!warning)", finished.stderr), finished
            else:
                assert finished.returncode == 75 and b"stopped by " + how.name.encode() in finished.stderr, finished
            seen["interrupted"] += 1
            cut_the_power(synced)
            # Killed as it tidied up, a job is done; and a COPY to a folder is not done twice.
            if Path("out/parts").exists() and not list(Path("ck").glob("*.manifest")):
                assert files_out() == expected[1]
                start_afresh()
        assert result_of(finished) == expected, finished.stderr.decode()
        assert not os.listdir("ck"), os.listdir("ck")
        seen[sought] += sought in finished.stderr
    print(dict(seen))
    assert seen["interrupted"] >= int(trials) and seen[sought] > 0


def faults():
    """Each call in turn, of the first few saves, fails."""
    for call, how in (("write", errno.ENOSPC), ("fsync", errno.EIO), ("rename", errno.EACCES)):
        met = 0
        for number in range(1, int(trials) + 1):
            start_afresh()
            finished = run(USUAL, f"{call}:{number}:{how}", some_ranks())
            stdout, files, said = result_of(finished)
            told = [line for line in said if os.strerror(how) in line and "the job goes on" in line]
            assert (stdout, files, [line for line in said if line not in told]) == expected, (call, number)
            assert len(told) == (["fault"] in calls()), (call, number, finished.stderr.decode())
            assert not os.listdir("ck"), os.listdir("ck")
            met += len(told)
        assert met > 0, call


make_inputs([f"{build}/muster"])
expected = result_of(run([]))
assert expected[0] or expected[1]
start_afresh()
assert result_of(run(USUAL)) == expected
usual = Counter(call[0] for call in calls())
# How the names of files of rows end, in the order of the writes: with their step, sink and worker.
row_files = re.findall(r"^write .*-(\d+-\d+-\d+\.rows) ", Path("log").read_text(), re.MULTILINE)
{"kills": kills, "faults": faults}[mode]()

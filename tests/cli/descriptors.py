"""Runs a command among descriptors that a shell cannot set up.

    descriptors.py full 1|2 COMMAND...    that stream is a non-blocking pipe, which is full for a while
    descriptors.py lease FILE COMMAND...  the file is under a lease, which is given up a moment after it is asked for
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
import time


def with_full_pipe(stream: int, command: list[str]) -> int:
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    filling = 0
    with contextlib.suppress(BlockingIOError):
        while True:
            filling += os.write(writing, bytes(4096))
    child = subprocess.Popen(command, stdout=writing if stream == 1 else None, stderr=writing if stream == 2 else None)
    os.close(writing)
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(1)
    with open(reading, "rb") as pipe, open(stream, "wb", closefd=False) as out:
        out.write(pipe.read()[filling:])
    return child.wait()


def with_lease(path: str, command: list[str]) -> int:
    file = os.open(path, os.O_RDWR)

    def give_up(*_: object) -> None:
        time.sleep(0.1)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)

    signal.signal(signal.SIGIO, give_up)
    try:
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
    except OSError:
        return 77
    return subprocess.call(command)


if __name__ == "__main__":
    kind, subject, *words = sys.argv[1:]
    sys.exit(with_full_pipe(int(subject), words) if kind == "full" else with_lease(subject, words))

"""What a job leaves of the interpreter that runs it."""

import os
import pty
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import muster

ENDLESS = "SELECT sum(range % 7) FROM range(1000000000000)"


def status(field):
    return re.search(field + r":\s*(\w+)", Path("/proc/self/status").read_text())[1]


def test_a_thousand_queries_hold_steady(unsanitized):
    Path("t.csv").write_text("k,v\n" + "".join(f"{i % 7},{i}\n" for i in range(200)))

    def run(count):
        for i in range(count):
            result = muster.sql("SELECT k, sum(v + ?) FROM 't.csv' GROUP BY k", [i])
            assert len(muster.sql("FROM r", tables={"r": result}).fetchall()) == 7
            with pytest.raises(muster.Error):
                muster.sql("COPY (SELECT (v || 'x')::INT FROM 't.csv') TO 'out.csv'")
            if i % 50 == 0:
                assert len(muster.sql("FROM range(200000)", memory="1M")) == 200000
        held = [status(field) for field in ("Threads", "SigCgt", "SigIgn", "SigBlk")]
        return int(status("VmRSS")), (held, os.listdir("/proc/self/fd"), os.listdir("."))

    (kib_before, before), (kib_after, after) = run(100), run(1000)
    assert after == before and kib_after - kib_before < 2048


@pytest.mark.parametrize("query", [ENDLESS, "FROM 'fifo.csv'"])
def test_ctrl_c_stops_a_job_and_the_next_one_runs(query):
    """The signal comes from another thread, which could not run if the job held the interpreter's lock."""
    os.mkfifo("fifo.csv")
    sent = []
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, lambda: (sent.append(time.monotonic()), os.kill(os.getpid(), signal.SIGINT))).start()
    with pytest.raises(KeyboardInterrupt):
        muster.sql(query)
    signal.signal(signal.SIGINT, before)
    assert time.monotonic() - sent[0] < 1
    assert muster.sql("SELECT 1").fetchall() == [(1,)]


def test_only_a_terminal_sees_progress():
    script = """if True:
        import muster, os, threading, time
        read, write = os.pipe()
        os.write(write, b"x\\n" + b"1\\n" * 9)
        threading.Timer(0.8, os.close, [write]).start()
        muster.sql("FROM ?", [f"/dev/fd/{read}"])"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr == b""
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", script], stderr=terminal, check=True)
    assert re.fullmatch(rb"(\r[^\r]*B/s *)+\r +\r", os.read(screen, 9999))


def test_importing_it_imports_no_other_package():
    script = "import sys; before = set(sys.modules); import muster; print(*set(sys.modules) - before)"
    names = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, text=True).stdout.split()
    assert {name.split(".")[0] for name in names} - sys.stdlib_module_names == {"muster"}


def test_the_interpreter_can_exit_during_a_daemon_threads_job():
    script = f"""import muster, threading, time
threading.Thread(target=muster.sql, args=[{ENDLESS!r}], daemon=True).start()
time.sleep(0.2)"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, b"")

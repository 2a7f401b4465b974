"""Scripts on 3 ranks of Debian's Python, whose mpi4py has the same MPI as the build."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

import muster

if not os.environ.get("LAUNCHER"):
    pytest.skip("built without MPI", allow_module_level=True)

GROUPS = "SELECT range % 1000 AS k, count(*) AS n FROM range(50000) GROUP BY k"
STARTS = ["import muster", "from mpi4py import MPI; import muster",
          "import muster; muster.sql('SELECT 1'); from mpi4py import MPI"]


def on_ranks(start, script):
    Path("job.py").write_text(f"{start}\nGROUPS = {GROUPS!r}\nif True:{script}")
    return subprocess.run([*shlex.split(os.environ["LAUNCHER"]), "/usr/bin/python3", "job.py"], capture_output=True,
                          text=True, timeout=120, stdin=subprocess.DEVNULL)


def needs(start):
    if "mpi4py" in start and "Open MPI" not in subprocess.getoutput("/usr/bin/python3 -m muster --version"):
        pytest.skip("Debian's mpi4py is for Open MPI")


@pytest.mark.parametrize("start", STARTS)
def test_a_result_is_on_rank_0_or_in_parts(start):
    needs(start)
    run = on_ranks(start, """
        assert muster.size() == 3
        whole = muster.sql(GROUPS)
        assert whole.columns == ["k", "n"] and len(whole) == (0 if muster.rank() else 1000)
        whole.write("whole.csv")
        try:
            muster.sql("FROM 'none.csv'")
            raise SystemExit("no error")
        except muster.Error as error:
            assert "none.csv" in str(error)
        parts = muster.sql(GROUPS, in_parts=True)
        open(f"part{muster.rank()}", "w").write(repr(parts.fetchall()))
        parts.write("parts.csv")
        muster.sql("SELECT * FROM a JOIN b USING (k, n)", tables={"a": whole, "b": parts}).write("joined.csv")
        if "MPI" in globals():
            assert MPI.COMM_WORLD.allgather(muster.rank()) == [0, 1, 2]""")
    assert run.returncode == 0, run.stderr
    expected = muster.sql(GROUPS)
    expected.write("expected.csv")
    assert len({Path(name + ".csv").read_text() for name in ("expected", "whole", "parts", "joined")}) == 1
    parts = [eval(Path(f"part{rank}").read_text()) for rank in range(3)]
    assert all(parts) and sum(parts, []) == expected.fetchall()


def test_the_ranks_tables_are_one_table_or_its_parts():
    run = on_ranks(STARTS[0], """
        def total(value, given=lambda table: table):
            own = None if value is None else muster.sql("SELECT ? AS x", [value], no_launcher=True)
            try:
                return muster.sql("SELECT sum(x) FROM t", tables={"t": given(own)}).fetchall()
            except muster.Error as error:
                return str(error)
        rank = muster.rank()
        totals = [total(5), total(5 if rank == 1 else None), total(rank + 1, muster.Part), total(rank)]
        if rank == 0:
            print(*totals)""")
    assert run.stdout.startswith("[(5,)] [(5,)] [(6,)] "), run.stderr
    assert "rank 1 has other rows in it than rank 0" in run.stdout


def test_a_rank_may_be_long_between_jobs():
    run = on_ranks(STARTS[0], """
        import time
        for _ in range(2):
            muster.sql("SELECT 1", rank_timeout=1)
            time.sleep(1.5 * (muster.rank() == 0))""")
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("start, wait", zip(STARTS, ["muster.sql('SELECT 2')", "MPI.COMM_WORLD.barrier()"]))
def test_an_exception_on_one_rank_ends_all(start, wait):
    needs(start)
    run = on_ranks(start, f"""
        muster.sql("SELECT 1")
        if muster.rank() == 1:
            raise ValueError("on one rank")
        {wait}
        print("went on")""")
    assert run.returncode != 0 and "ValueError: on one rank" in run.stderr and not run.stdout


def test_a_lost_rank_is_an_error_and_no_exit():
    run = on_ranks(STARTS[0], """
        import os, signal, threading
        muster.sql("SELECT 1")
        if muster.rank() == 2:
            threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGSTOP]).start()
        for _ in range(2):
            try:
                muster.sql("SELECT sum(range % 7) FROM range(1000000000000)", rank_timeout=2)
            except muster.Error as error:
                print(error, flush=True)""")
    assert run.returncode != 0 and "rank 2 on" in run.stdout and "MPI cannot be used again" in run.stdout, run


def test_a_ranks_children_run_alone():
    run = on_ranks(STARTS[0], """
        import multiprocessing
        def count(n):
            return muster.size(), len(muster.sql("FROM range(?)", [n]))
        muster.sql("SELECT 1")
        with multiprocessing.Pool(1) as pool:
            assert pool.map(count, [4]) == [(1, 4)]
        muster.sql("SELECT 2")""")
    assert run.returncode == 0, run.stderr

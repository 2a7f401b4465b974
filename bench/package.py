"""The Python package against DuckDB's. Each call is timed inside a new process, after the imports."""

import os
import statistics
import subprocess
from pathlib import Path

import sql
from harness import DATA, ROOT, Table, generate, require_same
from tweets import TWEETS

FRAMES = "import pandas, pyarrow, pyarrow.compute"
OURS = f"{FRAMES}, muster"
THEIRS = f"{FRAMES}, duckdb; duckdb.sql('SET threads = 2; SET enable_progress_bar = false')"


def timed(setup: str, call: str, digest: str = "None") -> tuple[float, str]:
    """The seconds that `call` takes, and `digest` of its `result`."""
    python = subprocess.check_output([ROOT / "scripts/install-python"], text=True).strip()
    script = f"""import time; {setup}
start = time.perf_counter()
result = {call}
print(time.perf_counter() - start, {digest})"""
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "build/release/python")}
    seconds, answer = subprocess.check_output([python, "-c", script], env=environment, text=True).split(maxsplit=1)
    return float(seconds), answer


def compare(table: Table, name: str, calls: tuple[str, str], digest: str, path: Path, target: float,
            rounds: int) -> None:
    ours, theirs = [], []
    for _ in range(rounds + 1):
        subprocess.run(["cat", path], stdout=subprocess.DEVNULL, check=True)
        ours.append(timed(OURS, calls[0], digest))
        theirs.append(timed(THEIRS, calls[1], digest))
    require_same(name, ours[0][1], theirs[0][1])
    own, peer = (statistics.median(seconds for seconds, _ in runs[1:]) for runs in (ours, theirs))
    ratio = peer / own
    table.add(name, f"{own:.2f} s against {peer:.2f} s", f"{ratio:.1f}x faster", f"{target}x", ratio >= target)


def quick(table: Table, name: str, setup: str, call: str, calls: int, most_ms: float, rounds: int) -> None:
    runs = [timed(setup, f"[{call} for _ in range({calls})]")[0] for _ in range(rounds + 1)]
    ms = 1000 * statistics.median(runs[1:]) / calls
    table.add(name, "", f"{ms:.1f} ms", f"under {most_ms} ms", ms < most_ms)


def run(rounds: int) -> Table:
    table = Table()
    everything = f"FROM '{sql.groups()}'"
    compare(table, "A CSV of 10 M rows to an Arrow table",
            (f"pyarrow.table(muster.sql({everything!r}, threads=2))", f"duckdb.sql({everything!r}).to_arrow_table()"),
            "(len(result), pyarrow.compute.sum(result['id6']), result[::999_983].to_pylist())", sql.groups(), 2, rounds)
    tweets = sql.tweets_by_author("", 10, generate("tweets", "tweets.json", "--tweets", TWEETS), "array")
    compare(table, "Tweets by author, indented, to pandas",
            (f"muster.sql({tweets.query!r}, threads=2).to_pandas()", f"duckdb.sql({tweets.peer_query!r}).df()"),
            "sorted(zip(map(int, result['author_id']), result['tweets']))", tweets.reads[0], tweets.target, rounds)
    small = DATA / "small.csv"
    small.write_text("k,v\n" + "".join(f"key{i % 7},{i:04}\n" for i in range(102)))
    query = f"SELECT k, count(*) FROM '{small}' GROUP BY k"
    call = f"muster.sql({query!r}, threads=2).fetchall()"
    quick(table, "A query on a 1 KB file", "import muster", call, 200, 5, rounds)
    quick(table, "`import muster`", "pass", "__import__('muster')", 1, 100, rounds)
    return table

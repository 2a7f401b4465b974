"""TPC-H's 22 queries against DuckDB, from CSV and from Parquet. The tables of scale 0.01 are tiled to about scale 1."""

import csv
import math
import os
import statistics
import sys
from pathlib import Path

from harness import DATA, ROOT, Table, duckdb, race, require_same
from sql import Case

SHARED = Path(os.environ.get("MUSTER_DATA", ROOT.parent / "shared/data")) / "tpch"
TILES = 100
# What each tile adds. Names and prices differ too, so that no LIMIT falls among ties.
SHIFTS = {"orderkey": 60_000, "custkey": 1500, "partkey": 2000, "suppkey": 100}
TABLES = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"]
MONEY = ("quantity", "price", "discount", "tax", "acctbal", "supplycost")


def tiled(column: str) -> str:
    name = column.split("_")[1]
    if name in SHIFTS:
        return f"{column} + tile * {SHIFTS[name]}"
    if column in ("c_name", "s_name"):
        return f"{column} || '-' || tile"
    if name in ("extendedprice", "totalprice"):
        return f"({column} + tile * 0.01)::DECIMAL(15, 2)"
    return f"{column}::DECIMAL(15, 2)" if name.endswith(MONEY) else column


def make(table: str, extension: str) -> Path:
    path = DATA / "tpch" / (table + extension)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        source = f"'{SHARED / table}.csv.gz'"
        header = duckdb([], f"SELECT column_name FROM (DESCRIBE FROM {source})")
        header.run()
        columns = ", ".join(f"{tiled(column)} AS {column}" for column in header.output.split())
        tiles = 1 if table in ("nation", "region") else TILES
        duckdb([], f"""COPY (SELECT {columns} FROM range({tiles}) AS tiles(tile),
                       (SELECT *, row_number() OVER () AS place FROM {source}) ORDER BY tile, place)
                       TO '{path}'""").run()
        os.sync()
    return path


def agree(ours: str, theirs: str) -> bool:
    """Sums of doubles may differ in their last digits: DuckDB's depend on the order of addition."""
    try:
        return math.isclose(float(ours), float(theirs), rel_tol=1e-9)
    except ValueError:
        return ours == theirs


def ratio_of(query: Path, paths: dict[str, Path], rounds: int) -> tuple[float, float]:
    text = query.read_text().strip().rstrip(";")
    used = {table: path for table, path in paths.items() if table in text.replace(",", " ").replace(")", " ").split()}
    views = ", ".join(f"{table} AS NOT MATERIALIZED (FROM '{path}')" for table, path in used.items())
    case = Case(query.stem, 0, list(used.values()), f"WITH {views} FROM ({text})")
    ours, theirs = case.muster(), case.peer()
    race([ours, theirs], rounds)
    # Sorted, since rows may tie in their ORDER BY.
    mine, peers = (sorted(list(csv.reader((DATA / name).open()))[1:]) for name in ("ours.csv", "theirs.csv"))
    require_same(query.stem, [len(mine), all(all(map(agree, a, b)) for a, b in zip(mine, peers))], [len(peers), True])
    print(f"{query.stem}: {ours.median:.2f} s against {theirs.median:.2f} s, {len(mine)} rows", file=sys.stderr)
    return ours.median, theirs.median


def run(rounds: int) -> Table:
    results = Table()
    if not SHARED.exists():
        print(f"skipped, since there is no {SHARED}", file=sys.stderr)
        return results
    for title, extension, mean_target, worst_target in [("CSV", ".csv", 3, 1.5), ("Parquet", ".parquet", 1, 0.5)]:
        paths = {table: make(table, extension) for table in TABLES}
        times = {query.stem: ratio_of(query, paths, rounds) for query in sorted(SHARED.glob("queries/*.sql"))}
        worst = min(times, key=lambda name: times[name][1] / times[name][0])
        ours, theirs = (statistics.geometric_mean(column) for column in zip(*times.values()))
        for name, (ours, theirs), target in [(f"{title}: geometric mean of {len(times)}", (ours, theirs), mean_target),
                                             (f"Its worst query, {worst}", times[worst], worst_target)]:
            results.add(name, f"{ours:.2f} s against {theirs:.2f} s", f"{theirs / ours:.2f}x as fast", f"{target}x",
                        theirs / ours >= target)
    return results

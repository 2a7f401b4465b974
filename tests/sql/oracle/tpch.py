#!/usr/bin/env python3
"""Compares muster's answers to TPC-H's 22 queries with DuckDB's.

    tpch.py DUCKDB TPCH_FOLDER csv|parquet SEED COMMAND...

COMMAND runs `muster sql`, less the query. A SEED other than 0 shuffles the tables of each FROM.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

from compare import difference

TABLE_LIST = re.compile(r"(?<=FROM\s)[\w\s]+?(,[\w\s]+?)+(?=\sWHERE)")


def shuffled(query, rng):
    return TABLE_LIST.sub(lambda found: ",".join(rng.sample(tables := found[0].split(","), len(tables))), query)


def main():
    duckdb, folder, form, seed, *muster = sys.argv[1:]
    tables = {path.name.split(".")[0]: path for path in Path(folder).glob("*.csv.gz")}
    if form == "parquet":
        for name, path in tables.items():
            copy = f"COPY (FROM '{path}') TO '{name}.parquet' (ROW_GROUP_SIZE 8192)"
            subprocess.run([duckdb, "-c", copy], check=True)
        tables = {name: f"{name}.parquet" for name in tables}
    views = "".join(f"CREATE VIEW {name} AS FROM '{path}';" for name, path in tables.items())
    queries = {path.stem: path.read_text().strip().rstrip(";") for path in sorted(Path(folder).glob("queries/*.sql"))}
    copies = "".join(f"COPY ({query}) TO '{name}.json';" for name, query in queries.items())
    subprocess.run([duckdb, "-bail", "-c", views.replace("CREATE VIEW", "CREATE TABLE") + copies], check=True)
    rng, faults, moved = random.Random(seed), 0, 0
    for name, query in queries.items():
        asked = query if seed == "0" else shuffled(query, rng)
        moved += asked != query
        run = subprocess.run([*muster, f"{views} {asked}", "--quiet", "--out", "ours.ndjson"], capture_output=True,
                             text=True)
        failed = run.returncode != 0 or "cross product" in run.stderr
        fault = f"{run.returncode}: {run.stderr}" if failed else difference(Path("ours.ndjson"), Path(f"{name}.json"))
        if fault:
            faults += 1
            print(f"{name}: {fault}")
    print(f"{len(queries)} queries, {moved} with their tables in another order; {faults} differ")
    return 1 if faults or len(queries) != 22 or (seed != "0" and moved < 10) else 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Runs seeded random queries over random tables in muster and in DuckDB, and compares the rows.

    compare.py MUSTER DUCKDB FIRST_SEED SEEDS

Each seed makes some tables and one script of queries. muster runs it on a layout that the seed picks, and again with
the optimiser off, which must give the same bytes. The run fails unless queries have used every kind of degenerate data
and every form of relations.py, which takes a few seeds.
"""

import json
import math
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from relations import RELATIONS, RelationGenerator
from selects import ODDITIES

QUERIES_PER_SEED = 50
LAYOUTS = ["--threads 1", "--threads 2", "--threads 3 --split-size 64", "--threads 5 --split-size 1K",
           "--threads 2 --memory 1M --split-size 300"]


def same(ours, theirs):
    if isinstance(ours, float) or isinstance(theirs, float):
        return None not in (ours, theirs) and math.isclose(float(ours), float(theirs), rel_tol=1e-9, abs_tol=1e-9)
    return ours == theirs or (isinstance(ours, int) and str(ours) == theirs)


def difference(ours, theirs):
    ours, theirs = ([list(json.loads(line).values()) for line in path.read_text().splitlines()]
                    for path in (ours, theirs))
    for a, b in zip(ours, theirs):
        if len(a) != len(b) or not all(map(same, a, b)):
            return f"muster {a}\nDuckDB {b}"
    return None if len(ours) == len(theirs) else f"muster has {len(ours)} rows, DuckDB {len(theirs)}"


def check(muster, duckdb, seed, folder):
    """Returns the faults, and how many queries had rows, each oddity and each form."""
    generator = RelationGenerator(seed)
    generator.write_tables(folder)
    statements = [generator.statement() for _ in range(QUERIES_PER_SEED)]
    ours = [muster, "sql", "-f", "-", "--quiet", *LAYOUTS[seed % len(LAYOUTS)].split()]
    commands = {"muster": ours, "plain": ours, "duckdb": [duckdb, "-bail", "-cmd", "SET threads = 1"]}
    for name, command in commands.items():
        script = "PRAGMA disable_optimizer;" if name == "plain" else ""
        script += "".join(f"{one.before}COPY ({one.query}) TO '{name}{i}.json';\n" for i, one in enumerate(statements))
        script = generator.for_duckdb(script) if name == "duckdb" else script
        run = subprocess.run(command, input=script, text=True, cwd=folder, capture_output=True)
        if run.returncode != 0:
            return [f"seed {seed}: {name} failed with {run.returncode}: {run.stderr}"], Counter()
    faults, counts = [], Counter()
    for i, one in enumerate(statements):
        rows, plain, theirs = (folder / f"{name}{i}.json" for name in commands)
        fault = difference(rows, theirs) or (rows.read_bytes() != plain.read_bytes() and "the optimiser changes it")
        faults += [f"seed {seed}: {one.before}{one.query}\n{fault}"] if fault else []
        counts.update(generator.oddities_in(one.before + one.query))
        counts.update(["rows", *one.relations] if rows.stat().st_size > 0 else [])
    return faults, counts


def main():
    muster, duckdb, first, count = sys.argv[1:]
    faults, counts = [], Counter()
    for seed in range(int(first), int(first) + int(count)):
        with tempfile.TemporaryDirectory() as folder:
            found, met = check(muster, duckdb, seed, Path(folder))
        faults += found
        counts += met
    total = int(count) * QUERIES_PER_SEED
    print("\n\n".join(sorted(faults, key=len)[:12]))
    print(f"{total} queries, {counts['rows']} of them with rows; {len(faults)} differ")
    for title, names in [("on degenerate data", ODDITIES), ("with rows, by form", RELATIONS)]:
        print(f"queries {title}: " + ", ".join(f"{name} {counts[name]}" for name in names))
    too_plain = any(counts[oddity] < total / 100 for oddity in ODDITIES) or not all(map(counts.get, RELATIONS))
    return 1 if faults or counts["rows"] < total / 2 or too_plain else 0


if __name__ == "__main__":
    sys.exit(main())

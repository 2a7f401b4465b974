"""The jobs that the checkpoint tests interrupt, each with what makes its inputs."""

import gzip
import json
import random
import subprocess
from pathlib import Path


def gen(muster, kind, name, *options):
    subprocess.run([*muster, "gen", kind, "--quiet", "--out", name, *options], check=True)


def squeeze(name):
    Path(name + ".gz").write_bytes(gzip.compress(Path(name).read_bytes(), 1))


def tweets(muster):
    gen(muster, "tweets", "t.json", "--size", "1M", "--authors", "300")
    gen(muster, "tweets", "u.json", "--size", "1M", "--authors", "300", "--layout", "ndjson", "--seed", "2")
    squeeze("u.json")


def graph(muster):
    gen(muster, "graph", "g.txt", "--users", "600")
    Path("stray.txt").write_text("1 2\n1 zed\n2 zed\n3 3\n" + Path("g.txt").read_text())


def events(muster):
    gen(muster, "events", "run.evt", "--size", "1M")
    gen(muster, "events", "next.evt", "--size", "1M", "--seed", "2")
    squeeze("next.evt")
    Path("runs.tcl").write_text(Path("run.tcl").read_text() + """
        spectrum strip S {event.raw.00 event.raw.01} {{0 100 64}}
        proc finish {} { while {$::RunState} { vwait ::RunState } }
        attach -file run.evt; start; finish
        swrite -format ascii out/first.spec raw.00 pid
        puts [lindex [integrate raw.01 {100 3000}] 1]
        clear raw.02
        attach -file next.evt.gz; start; finish
    """)


def tables(muster):
    """The last rows of s.csv widen a type, and those of n.json bring a key; some rows of bad.csv have no number."""
    rng = random.Random(7)
    rows = [f"{i},k{rng.randrange(3000)},{rng.randrange(40)},{rng.random() * 100:.3f},{rng.randrange(99)}"
            for i in range(20_000)]
    Path("s.csv").write_text("\n".join(["id,k,g,x,w", *rows, ""]))
    Path("late.csv").write_text("\n".join(["id,k,g,x,w", *rows * 3, "1,k1,1,1,2.5", *rows, ""]))
    Path("d.csv").write_text("k,name\n" + "".join(f"k{i},name {i % 500} {'-' * 40}\n" for i in range(0, 6000, 2)))
    Path("bad.csv").write_text("a,b\n" + "".join(
        "a,b\n" if i % 5000 == 4999 else f"{i % 9},{'n/a' if i % 70 == 3 else i}\n" for i in range(30_000)))
    Path("e.csv").write_text("a,b\n" + "".join(f"{i // 3},{i}\n" for i in range(1, 20_000)))
    records = [{"id": i, "user": {"name": f"u{i % 70}"} | ({"age": 3} if i == 27_000 else {})} for i in range(30_000)]
    Path("n.json").write_text("".join(json.dumps(record) + "\n" for record in records))
    squeeze("s.csv")
    for copy in ("'s.parquet' (ROW_GROUP_SIZE 1024)", "'s.csv.zst'"):
        subprocess.run([*muster, "sql", "--quiet", f"COPY (FROM 's.csv') TO {copy}"], check=True)


def sql(query, *options):
    return tables, ["muster", "sql", query, *options]


JOBS = {
    "tweets": (tweets, ["muster", "tweets", "t.json", "u.json.gz", "--places", "t.places.json", "--out", "out"]),
    "friends": (graph, ["muster", "friends", "stray.txt", "g.txt", "--out", "out/mutual.txt"]),
    "spectra": (events, ["muster", "spectra", "runs.tcl", "--batch", "--no-rc", "--out", "out/all.spec"]),
    "page_rank": (graph, ["examples/page_rank", "g.txt"]),
    "word_count": (tables, ["examples/word_count", "s.csv.gz", "d.csv"]),
    "mutual_friends": (graph, ["examples/mutual_friends", "g.txt"]),
    "sql_groups": sql("SELECT k, count(*), avg(x), min(id), count(DISTINCT g), median(x),"
                      " string_agg(w::TEXT, '' ORDER BY id), list(DISTINCT g ORDER BY g) FROM 's.csv.gz' GROUP BY k"),
    "sql_widens": sql("SELECT g, sum(w) FROM 'late.csv' GROUP BY g"),
    "sql_skips": sql("SELECT a, sum(b::INT) FROM 'bad.csv' GROUP BY a", "--on-error", "skip"),
    "sql_sort": sql("FROM 's.csv.zst' ORDER BY x, k", "--out", "out/sorted.csv.gz"),
    "sql_text": sql("FROM 's.csv' ORDER BY g; SELECT k, x FROM 's.csv' ORDER BY k DESC"),
    "sql_blocks": sql("COPY (FROM 's.csv' ORDER BY x) TO 'out/x.parquet' (ROW_GROUP_SIZE 1024);"
                      " COPY (SELECT *, repeat(k, 30) FROM 's.csv' ORDER BY w) TO 'out/w.csv.zst'"),
    "sql_folders": sql("COPY (SELECT *, g % 3 AS p FROM 's.csv') TO 'out/parts'"
                       " (FORMAT parquet, PARTITION_BY p, ROW_GROUP_SIZE 1024)"),
    "sql_copy": sql("FROM 's.csv' WHERE g > 2", "--out", "out/some.parquet"),
    "sql_nested": sql("FROM 'n.json'", "--out", "out/nested.parquet"),
    "sql_join": sql("SELECT name, count(*), sum(x) FROM 's.parquet' LEFT JOIN 'd.csv' USING (k)"
                    " WHERE id NOT IN (SELECT id FROM 's.csv' ORDER BY x DESC LIMIT 300) GROUP BY name"),
    "sql_windows": sql("SELECT id, sum(w) OVER (PARTITION BY g ORDER BY id ROWS 3 PRECEDING) FROM 's.csv'"
                       " UNION ALL SELECT id, rank() OVER (PARTITION BY g ORDER BY x) FROM 's.parquet'"
                       " UNION ALL SELECT id, w FROM 's.csv' WHERE g = 1 UNION ALL SELECT range, 0 FROM range(99)"),
    "sql_recursion": sql("WITH RECURSIVE r(n, depth) AS"
                         " (SELECT 0, 0 UNION SELECT b, depth + 1 FROM r JOIN 'e.csv' ON a = n)"
                         " SELECT depth, count(*), sum(n) FROM r GROUP BY depth"),
    "sql_script": sql("CREATE TABLE t AS SELECT g % 3 AS p, k, x FROM 's.csv' WHERE w < 30;"
                      " COPY t TO 'out/parts' (FORMAT csv, PARTITION_BY p); SELECT count(*) FROM t;"
                      " COPY (SELECT k, max(x) m FROM t GROUP BY k) TO 'out/max.csv';"
                      " PIVOT (SELECT g % 4 AS c, w % 5 AS v, m FROM 'out/max.csv' JOIN 's.csv' USING (k))"
                      " ON c USING sum(m) GROUP BY v; FROM 's.csv' WHERE x > 99 LIMIT 20"),
}

# These must be seen to go on in the middle of their output.
GO_ON_WITH_OUTPUT = {"word_count", "sql_text", "sql_blocks", "sql_folders"}

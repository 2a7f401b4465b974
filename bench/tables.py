"""Parquet and compressed files against DuckDB, with the table of sql.py."""

from pathlib import Path

from harness import DATA, MIB, MUSTER, Command, Table, duckdb, generate, race, require_same
from sql import Case, groups
from tweets import TWEETS

FIELDS = """data.author_id, data.created_at, data.lang, data.text, data.public_metrics.like_count,
            includes.places[1].full_name"""
FIELD_TYPES = """{data: 'STRUCT(author_id VARCHAR, created_at TIMESTAMP, lang VARCHAR, text VARCHAR,
                                public_metrics STRUCT(like_count BIGINT))',
                  includes: 'STRUCT(places STRUCT(full_name VARCHAR)[])'}"""


def muster(query: str, reads: Path, out: Path, threads: int = 2) -> Command:
    return Command([MUSTER, "sql", query, "--out", out, "--threads", threads, "--quiet"], [reads])


def digest(path: Path) -> str:
    command = duckdb([], f"SELECT count(*), sum(hash(row)) FROM (SELECT row_number() OVER (), * FROM '{path}') AS row")
    command.run()
    return command.output


def convert(results: Table, name: str, target: float, source: Path, extension: str, rounds: int,
            queries: tuple[str, str] | None = None) -> tuple[Command, Command]:
    query, peer_query = queries or (f"SELECT * FROM '{source}'",) * 2
    ours = muster(query, source, DATA / f"ours{extension}")
    theirs = duckdb([source], f"COPY ({peer_query}) TO '{DATA}/theirs{extension}'", DATA / f"theirs{extension}")
    race([ours, theirs], rounds)
    require_same(name, digest(DATA / f"ours{extension}"), digest(DATA / f"theirs{extension}"))
    results.faster(name, ours, theirs, target)
    return ours, theirs


def add_sizes(results: Table, extension: str, most: float | None) -> None:
    ours, theirs = ((DATA / f"{whose}{extension}").stat().st_size for whose in ("ours", "theirs"))
    results.add("Its size", f"{ours / MIB:.0f} MiB against {theirs / MIB:.0f} MiB", f"{ours / theirs:.2f}x",
                f"at most {most}x" if most else "none", most is None or ours <= most * theirs)


def run(rounds: int) -> Table:
    results = Table()
    big = groups()
    parquet = DATA / "groups.parquet"
    if not parquet.exists():
        duckdb([big], f"COPY (FROM '{big}') TO '{parquet}'").run()
    for case in [
        Case("DuckDB's Parquet: 100 groups", 1, [parquet], f"SELECT id1, sum(v1) FROM '{parquet}' GROUP BY id1"),
        Case("100,000 groups", 1.5, [parquet], f"SELECT id3, sum(v1), avg(v3) FROM '{parquet}' GROUP BY id3"),
        Case("One value of id6, all columns", 1, [parquet], f"SELECT * FROM '{parquet}' WHERE id6 = 4242",
             ordered=True),
    ]:
        ours, theirs = case.muster(), case.peer()
        race([ours, theirs], rounds)
        case.compare()
        results.faster(case.name, ours, theirs, case.target)

    ours, theirs = convert(results, "CSV to Parquet", 2, big, ".parquet", rounds)
    results.memory("Its peak memory", ours, 256, f"DuckDB {theirs.peak_mib:.0f} MiB")
    add_sizes(results, ".parquet", 1.1)

    lines = generate("tweets", "lines.json", "--tweets", TWEETS, "--layout", "ndjson")
    typed = f"read_json('{lines}', format = 'newline_delimited', columns = {FIELD_TYPES})"
    convert(results, "Tweets from NDJSON to Parquet, six nested fields", 4, lines, ".parquet", rounds,
            (f"SELECT {FIELDS} FROM '{lines}'", f"SELECT {FIELDS} FROM {typed}"))

    convert(results, "CSV to `.csv.gz`", 3, big, ".csv.gz", min(rounds, 1))
    add_sizes(results, ".csv.gz", None)

    packed = DATA / "groups.csv.zst"
    muster(f"SELECT * FROM '{big}'", big, packed).run()
    query = f"SELECT id1, sum(v1) FROM '{packed}' GROUP BY id1"
    one, two = (muster(query, packed, DATA / f"{threads}.csv", threads) for threads in (1, 2))
    race([one, two], rounds)
    require_same("zstd", (DATA / "1.csv").read_text(), (DATA / "2.csv").read_text())
    results.faster("A GROUP BY on muster's own `.csv.zst`: 2 threads against 1", two, one, 1.7)
    return results

"""muster sql against DuckDB, both reading the raw file and writing their answer to a CSV file."""

import os
from dataclasses import dataclass
from pathlib import Path

from harness import DATA, MUSTER, Command, Table, duckdb, generate, race, require_same
from tweets import TWEETS

ROWS = 10_000_000
PEERS_MEMORY = 0


def draw(salt: int, count: int) -> str:
    """SQL for a number from 1 to `count` that depends only on the row."""
    return f"CAST(hash(hash(i) + {salt}::HUGEINT) % {count} + 1 AS BIGINT)"


def table(name: str, columns: str, rows: int, options: str = "") -> Path:
    path = DATA / name
    if not path.exists():
        DATA.mkdir(parents=True, exist_ok=True)
        duckdb([], f"COPY (SELECT {columns} FROM range({rows}) AS numbers(i)) TO '{path}' {options}").run()
        os.sync()
    return path


def measurements() -> Path:
    """413 stations with names of 3 to 26 bytes, and temperatures with one decimal."""
    station = draw(1, 413)
    length = f"3 + hash({station}) % 8 + hash({station}) // 8 % 5 * (hash({station}) // 64 % 5)"
    letters = f"translate(md5({station}::VARCHAR), '0123456789', 'ghiklmnors')"
    name = f"left(upper(chr(97 + CAST({station} % 26 AS INT))) || {letters}, CAST({length} AS BIGINT))"
    value = f"CAST(({draw(2, 400)} + {draw(3, 400)} - 250) / 10 AS DECIMAL(3, 1))"
    return table("measurements.txt", f"{name}, {value}", 5 * ROWS, "(HEADER false, DELIMITER ';')")


def groups() -> Path:
    """db-benchmark's table for GROUP BY, with K = 100."""
    return table("groups.csv", f"""
        printf('id%03d', {draw(1, 100)}) AS id1, printf('id%03d', {draw(2, 100)}) AS id2,
        printf('id%010d', {draw(3, ROWS // 100)}) AS id3, {draw(4, 100)} AS id4, {draw(5, 100)} AS id5,
        {draw(6, ROWS // 100)} AS id6, {draw(7, 5)} AS v1, {draw(8, 15)} AS v2, {draw(9, 10**8)} / 1e6 AS v3""", ROWS)


@dataclass
class Case:
    name: str
    target: float
    reads: list[Path]
    query: str
    peer_query: str = ""  # Where DuckDB needs its columns spelt out to be at its best.
    ordered: bool = False
    most_mib: int | None = None

    def muster(self, *options: str) -> Command:
        out = str(DATA / "ours.csv")
        return Command([MUSTER, "sql", self.query, "--out", out, "--threads", 2, "--quiet", *options], self.reads)

    def peer(self) -> Command:
        out = DATA / "theirs.csv"
        return duckdb(self.reads, f"COPY ({self.peer_query or self.query}) TO '{out}'", out)

    def compare(self) -> None:
        """Sums of doubles may differ in their last digits: DuckDB's depend on the order of addition."""
        def digest(name: str) -> str:
            rounded = "round(TRY_CAST(COLUMNS(*) AS DOUBLE) * 1.000000317, 4)::VARCHAR"
            cells = f"CASE WHEN contains(COLUMNS(*), '.') THEN {rounded} ELSE COLUMNS(*) END"
            place = "row_number() OVER ()" if self.ordered else "0"
            command = duckdb([], f"""SELECT count(*), sum(hash(row)) FROM (
                SELECT {place}, {cells} FROM read_csv('{DATA / name}', all_varchar = true)) AS row""")
            command.run()
            return command.output

        require_same(self.name, digest("ours.csv"), digest("theirs.csv"))


def tweets_by_author(name: str, target: float, path: Path, layout: str) -> Case:
    query = "SELECT data.author_id, count(*) AS tweets FROM {} GROUP BY 1"
    typed = f"read_json('{path}', format = '{layout}', columns = {{data: 'STRUCT(author_id VARCHAR)'}})"
    return Case(name, target, [path], query.format(f"'{path}'"), query.format(typed))


def cases() -> list[Case]:
    indented = generate("tweets", "tweets.json", "--tweets", TWEETS)
    lines = generate("tweets", "lines.json", "--tweets", TWEETS, "--layout", "ndjson")
    stations, big = measurements(), groups()
    facts = table("facts.csv", f"i AS id, {draw(1, ROWS // 9)} AS customer, {draw(2, 10**5)} / 100 AS amount", ROWS)
    regions = f"i * 7919 % {ROWS // 10} AS customer, 'region' || {draw(3, 50)} AS region"
    customers = table("customers.csv", regions, ROWS // 10)
    return [
        tweets_by_author("Tweets by author, indented array", 12, indented, "array"),
        tweets_by_author("Tweets by author, NDJSON", 3, lines, "newline_delimited"),
        Case("min, avg and max by station, 50 M rows", 6, [stations], f"""
            SELECT column0, min(column1), avg(column1), max(column1)
            FROM read_csv('{stations}', header = false, delim = ';') GROUP BY 1 ORDER BY 1""", ordered=True),
        Case("100 groups of 10 M rows", 7, [big], f"SELECT id1, sum(v1) FROM '{big}' GROUP BY id1"),
        Case("100,000 groups", 4, [big], f"SELECT id3, sum(v1), avg(v3) FROM '{big}' GROUP BY id3"),
        Case("Median and deviation of 10,000 groups", 2, [big], f"""
            SELECT id4, id5, median(v3), stddev(v3) FROM '{big}' GROUP BY id4, id5""", most_mib=PEERS_MEMORY),
        Case("The top two of 100,000 groups", 3, [big], f"""
            SELECT id6, v3 FROM (SELECT id6, v3, row_number() OVER (PARTITION BY id6 ORDER BY v3 DESC) AS place
            FROM '{big}') WHERE place <= 2"""),
        Case("Distinct values of 100 groups", 4, [big], f"SELECT id4, count(DISTINCT id3) FROM '{big}' GROUP BY id4"),
        Case("`SELECT *` to CSV", 3, [big], f"SELECT * FROM '{big}'", ordered=True, most_mib=128),
        Case("Join of 10 M rows to 1 M, then sums", 3, [facts, customers], f"""
            SELECT region, count(*), sum(amount) FROM '{facts}' JOIN '{customers}' USING (customer) GROUP BY 1"""),
        Case("Sort of 10 M rows of 9 columns", 3, [big], f"SELECT * FROM '{big}' ORDER BY v3, id3, id6", ordered=True),
        Case("Nearly every row its own group", 2.5, [big], f"""
            SELECT id1, id2, id3, id4, id5, id6, sum(v3), count(*) FROM '{big}' GROUP BY ALL""", most_mib=PEERS_MEMORY),
    ]


def run(rounds: int) -> Table:
    results = Table()
    for case in cases():
        ours, theirs = case.muster(), case.peer()
        race([ours, theirs], rounds)
        case.compare()
        results.faster(case.name, ours, theirs, case.target)
        if case.most_mib is not None:
            most = theirs.peak_mib if case.most_mib == PEERS_MEMORY else case.most_mib
            results.memory("Its peak memory", ours, most, f"DuckDB {theirs.peak_mib:.0f} MiB")
    bounded = case.muster("--memory", "128M")
    bounded.run()
    case.compare()
    results.memory("The same under `--memory 128M`", bounded, 128 + 32, f"{bounded.median:.1f} s")
    return results

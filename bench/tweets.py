"""muster tweets against DuckDB and wc -l, on a million generated tweets."""

import csv
import json
from collections import Counter
from pathlib import Path

from harness import DATA, MUSTER, ROOT, Command, Table, Word, duckdb, generate, mpirun, race, require_same

TWEETS = 1_000_000


def muster(inputs: list[Path], name: str, threads: int, launcher: list[Word] | None = None) -> Command:
    options: list[Word] = ["--places", DATA / "tweets.places.json", "--out", DATA / name, "--threads", threads]
    return Command([*(launcher or []), MUSTER, "tweets", *inputs, *options, "--quiet"])


def peer(path: Path, layout: str) -> Command:
    """Tweets by author and by place, in one scan of the two columns. Matching places to cities is spared it."""
    return duckdb([path], f"""
        SELECT author, place, count(*) AS tweets
        FROM (SELECT data.author_id AS author, includes.places[1].full_name AS place
              FROM read_json('{path}', format = '{layout}', columns = {{
                  data: 'STRUCT(author_id UBIGINT)', includes: 'STRUCT(places STRUCT(full_name VARCHAR)[])'}}))
        GROUP BY GROUPING SETS (author, place)
        QUALIFY place IS NOT NULL OR rank() OVER (PARTITION BY place IS NULL ORDER BY tweets DESC) <= 10""")


def peer_counts(command: Command) -> Counter[str]:
    rows = csv.reader(command.output.splitlines())
    return Counter({place if author == "NULL" else author: int(tweets) for author, place, tweets in rows})


def muster_counts(name: str) -> Counter[str]:
    def rows(file: str) -> list[list[str]]:
        return list(csv.reader((DATA / name / file).read_text().splitlines()))[1:]

    authors = {author: int(tweets) for _, author, tweets in rows("task1.csv")}
    return Counter(authors | {place: int(tweets) for place, tweets, _ in rows("places.csv")})


def add_cost_of_recording(table: Table, path: Path) -> None:
    """Recording cannot be turned off, and is far below the noise of a timed run. So it is counted and priced."""
    profiled = muster([path], "profiled", 2)
    profiled.words += ["--profile", str(DATA / "profile.json")]
    profiled.run()
    profile = json.loads((DATA / "profile.json").read_text())
    price = Command([ROOT / "build/release/phase_change_cost"])
    price.run()
    changes = sum(worker["phase_changes"] for worker in profile["workers"])
    share = changes * float(price.output) / profile["total_work_s"]
    measured = f"{changes:,} changes of phase at {float(price.output) * 1e9:.0f} ns"
    table.add("Recording, as a share of the total work", measured, f"{share:.2%}", "under 1%", share < 0.01)


def run(rounds: int) -> Table:
    indented = generate("tweets", "tweets.json", "--tweets", TWEETS)
    lines = generate("tweets", "lines.json", "--tweets", TWEETS, "--layout", "ndjson")
    tiny = generate("tweets", "tiny.json", "--tweets", 1)

    two = muster([indented], "two", 2)
    one = muster([indented], "one", 1)
    on_lines = muster([lines], "lines", 2)
    ranks = muster([indented], "ranks", 1, mpirun(2))
    idle_ranks = muster([tiny], "tiny", 1, mpirun(2))
    idle_threads = muster([tiny], "tiny", 2)
    count_lines = Command(["wc", "-l", indented])
    peer_indented = peer(indented, "array")
    peer_lines = peer(lines, "newline_delimited")
    race([peer_indented, two, count_lines, one, ranks, idle_ranks, idle_threads, on_lines, peer_lines], rounds)
    tenfold = muster([indented] * 10, "tenfold", 2)
    tenfold.run()

    for name in ("two", "one", "ranks"):
        require_same(name, muster_counts(name), peer_counts(peer_indented))
    require_same("NDJSON", muster_counts("lines"), peer_counts(peer_lines))

    table = Table()
    table.faster("DuckDB, indented array", two, peer_indented, 15)
    table.faster("DuckDB, the same tweets as NDJSON", on_lines, peer_lines, 5)
    table.within("`wc -l` on the indented array", two.median, count_lines.median, 1.5)
    table.faster("2 threads against 1", two, one, 1.7)
    start_up = idle_ranks.median - idle_threads.median
    name = f"2 ranks against 2 threads, less {start_up:.2f} s of MPI start-up"
    table.within(name, ranks.median - start_up, two.median, 1.15)
    table.memory("Peak resident memory", two, 64, f"DuckDB {peer_indented.peak_mib:.0f} MiB")
    table.memory("The same, reading the file ten times over", tenfold, 64, f"{tenfold.median:.1f} s")
    add_cost_of_recording(table, indented)
    return table

"""muster friends against DuckDB, under small budgets, and a word count through the library."""

import hashlib
import random
from pathlib import Path

from harness import DATA, MIB, MUSTER, ROOT, Command, Table, Word, duckdb, generate, race, require_same

USERS = 80_000
SLACK_MIB = 32
WORDS = 40_000_000


def muster(graph: Path, name: str, *options: Word, threads: int = 2) -> Command:
    return Command([MUSTER, "friends", graph, "--out", DATA / name, "--threads", threads, "--quiet", *options])


def peer(graph: Path) -> Command:
    return duckdb([graph], f"""
        CREATE TEMP TABLE edges AS
            SELECT DISTINCT least(a, b) AS a, greatest(a, b) AS b
            FROM read_csv('{graph}', delim = ' ', skip = 1, header = false, columns = {{a: 'INTEGER', b: 'INTEGER'}})
            WHERE a <> b;
        CREATE TEMP TABLE lists AS
            SELECT a AS node, list(b) AS friends FROM (FROM edges UNION ALL SELECT b, a FROM edges) GROUP BY a;
        COPY (SELECT rtrim('[' || a || ', ' || b || ']: ' ||
                           array_to_string(list_sort(list_intersect(x.friends, y.friends)), ' '))
              FROM edges JOIN lists x ON x.node = a JOIN lists y ON y.node = b
              ORDER BY a, b)
        TO '{DATA / "duckdb.txt"}' (HEADER false, QUOTE '', DELIMITER '|')""", DATA / "duckdb.txt")


def digest(name: str) -> str:
    with (DATA / name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def prose() -> Path:
    """Lines of ten words from a vocabulary of 200,000, with Zipf's frequencies."""
    path = DATA / "words.txt"
    if not path.exists():
        dice = random.Random(1)
        vocabulary = ["".join(dice.choices("etaoinshrdlucmfwyp", k=dice.randint(2, 10))) for _ in range(200_000)]
        words = dice.choices(vocabulary, [1 / rank for rank in range(1, len(vocabulary) + 1)], k=WORDS)
        path.write_text("".join(" ".join(words[at:at + 10]) + "\n" for at in range(0, WORDS, 10)))
    return path


def run(rounds: int) -> Table:
    graph = generate("graph", "graph.txt", "--users", USERS)
    tenfold_graph = generate("graph", "graph-tenfold.txt", "--users", 10 * USERS)
    free = muster(graph, "free.txt")
    tight = muster(graph, "tight.txt", "--memory", "32M")
    crowded = muster(graph, "crowded.txt", threads=256)
    count = muster(graph, "count.txt", "--count")
    tenfold = muster(tenfold_graph, "tenfold.txt", "--memory", "256M")
    theirs = peer(graph)
    library = Command([ROOT / "build/release/examples/word_count", prose(), "--threads", 2, "--quiet"])
    loop = Command([ROOT / "build/release/word_count_loop", prose()])
    race([theirs, free, tight, crowded, count, library, loop], rounds)
    race([tenfold], min(rounds, 3))

    require_same("DuckDB", digest("free.txt"), digest("duckdb.txt"))
    require_same("--memory 32M", digest("free.txt"), digest("tight.txt"))
    require_same("256 threads", digest("free.txt"), digest("crowded.txt"))
    require_same("word count", sorted(library.output.splitlines()), sorted(loop.output.splitlines()))

    size, tenfold_size = ((DATA / name).stat().st_size for name in ("free.txt", "tenfold.txt"))
    table = Table()
    table.faster(f"DuckDB, {size / MIB:.0f} MiB of lists", free, theirs, 8)
    table.memory("Peak resident memory, against a tenth of DuckDB's", free, theirs.peak_mib / 10,
                 f"DuckDB {theirs.peak_mib:.0f} MiB")
    table.within("`--memory 32M` against no limit", tight.median, free.median, 3)
    table.memory("Peak under `--memory 32M`", tight, 32 + SLACK_MIB)
    name = f"Ten times the graph under `--memory 256M`, for each {size / MIB:.0f} MiB of output"
    table.within(name, tenfold.median * size / tenfold_size, free.median, 1.5)
    beside = f"{tenfold.median:.1f} s for {tenfold_size / MIB:.0f} MiB of lists"
    table.memory("Peak of that run", tenfold, 256 + SLACK_MIB, beside)
    table.within("256 threads against 2, in CPU time", crowded.median_cpu, free.median_cpu, 2)
    table.within("`--count` against listing", count.median, free.median, 1)
    table.faster("Word count through the library, against a `std::unordered_map` loop", library, loop, 4)
    return table

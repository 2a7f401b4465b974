#!/usr/bin/env python3
"""Runs two builds on the oracle's queries, tweets, friends and the examples, and compares all that they write.

    same_as_release.py OLD_BUILD NEW_BUILD DUCKDB SEEDS

scripts/compare-release builds both. A query counts as corrected if the old build fails it or differs from DuckDB, while
the new one agrees with DuckDB.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/sql/oracle"))
import compare as oracle  # noqa: E402
from selects import Generator  # noqa: E402

SAME, DIFFERENT, CORRECTED = "the same", "different", "corrected"
LAYOUTS = ["--threads 1", "--threads 3 --split-size 16K", "--threads 2 --memory 4M"]


def outcome(build, command, inputs):
    """Its standard output and the files that it made, or None if it failed."""
    program, *words = command
    path = build / ("muster" if program == "muster" else f"examples/{program}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file in inputs.iterdir():
            (folder / file.name).symlink_to(file)
        run = subprocess.run([path, *words, "--quiet"], cwd=folder, capture_output=True, timeout=120)
        made = {file.relative_to(folder): file.read_bytes()
                for file in folder.rglob("*") if file.is_file() and not file.is_symlink()}
    return (run.stdout, made) if run.returncode == 0 else None


def compare(builds, command, inputs, was_corrected=lambda old: False):
    old, new = (outcome(build, command, inputs) for build in builds)
    if new is not None and old == new:
        return SAME
    if new is not None and was_corrected(old):
        return CORRECTED
    print("fails:" if new is None else "differs:", *command, flush=True)
    return DIFFERENT


def only_new_agrees_with_duckdb(builds, duckdb, generator, query, layout, inputs, old_failed):
    with tempfile.TemporaryDirectory() as name:
        ours, theirs = Path(name, "ours.json"), Path(name, "theirs.json")
        subprocess.run([duckdb, "-c", generator.for_duckdb(f"COPY ({query}) TO '{theirs}'")], cwd=inputs, check=True)

        def agrees(build):
            command = [build / "muster", "sql", query, *layout, "--out", ours]
            run = subprocess.run(command, cwd=inputs, capture_output=True)
            return run.returncode == 0 and oracle.difference(ours, theirs) is None

        # The release does not crash on a query every time.
        return agrees(builds[1]) and (old_failed or not agrees(builds[0]))


def compare_queries(builds, duckdb, seed, inputs):
    generator = Generator(seed)
    generator.write_tables(inputs)
    layout = oracle.LAYOUTS[seed % len(oracle.LAYOUTS)].split()
    for number in range(oracle.QUERIES_PER_SEED):
        query = generator.query(2)[0]
        command = ["muster", "sql", query, *layout, "--out", "result.csv" if number % 2 else "result.json"]
        yield compare(builds, command, inputs, lambda old: only_new_agrees_with_duckdb(
            builds, duckdb, generator, query, layout, inputs, old_failed=old is None))


def write_posts(folder):
    """What the scripts of examples/sql for the years 2019 to 2025 read."""
    draw = random.Random(1)
    words = ["good", "bad", "not good", "#Tram", "#rain", "café", "work!", "does not work"]
    posts = []
    for number in range(5000):
        time = f"2021-06-{draw.randint(20, 23)}T{draw.randrange(24):02}:{draw.randrange(60):02}:00.000Z"
        text, sentiment, user = draw.choices(words, k=4), round(draw.uniform(-1, 1), 5), draw.randrange(300)
        posts.append({"id": str(number), "doc": {
            "text": " ".join(text), "lang": draw.choice(["en", "zh-cn", "fr", "und"]),
            "coordinates": {"coordinates": [round(draw.uniform(144.6, 145.1), 2), round(draw.uniform(-38, -37.4), 2)]},
            "entities": {"hashtags": [{"text": word[1:]} for word in text if word[0] == "#"]},
            "data": {"created_at": time, "sentiment": sentiment if number % 9 else {"score": sentiment}},
            "account": {"id": str(user), "username": f"user{user}"}, "createdAt": time, "sentiment": sentiment}})
    cells = [(x, y, round(x + 0.15, 2), round(y + 0.15, 2)) for x in (144.7, 144.85) for y in (-37.8, -37.65)]
    files = {
        "couchdb.json": {"rows": posts},
        "melbGrid.json": {"features": [{"properties": {"id": f"A{i}", "xmin": x, "ymin": y, "xmax": X, "ymax": Y}}
                                       for i, (x, y, X, Y) in enumerate(cells)]},
        "sydGrid.json": {"features": [
            {"properties": {"id": 9 + i}, "geometry": {"coordinates": [[[x, Y], [X, Y], [X, y], [x, y]]]}}
            for i, (x, y, X, Y) in enumerate(cells)]},
    }
    for name, value in files.items():
        (folder / name).write_text(json.dumps(value))
    (folder / "mastodon.ndjson").write_text("".join(json.dumps(post) + "\n" for post in posts))
    (folder / "AFINN.txt").write_text("bad\t-3\ndoes not work\t-3\ngood\t3\nnot good\t-2\nwork\t1\n")


def write_inputs(muster, folder):
    for command in ["gen tweets --out tweets.json --size 20M", "gen graph --out edges.txt --users 3000",
                    "gen tweets --out lines.json --size 20M --layout ndjson", "gen meters --out .",
                    "tweets tweets.json --places tweets.places.json --out answers"]:
        subprocess.run([muster, *command.split(), "--quiet"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    (folder / "places.csv").write_text(
        "full_name,tweets,code\n" + (folder / "answers/places.csv").read_text().split("\n", 1)[1])
    shutil.rmtree(folder / "answers")
    write_posts(folder)


def commands():
    tweets = "muster tweets --places tweets.places.json --out answers"
    yield from (("tweets", f"{tweets} {rest}")
                for rest in ["tweets.json", "lines.json", "tweets.json --match original"])
    yield from (("friends", f"muster friends edges.txt {rest}")
                for rest in ["", "--count", "--format csv", "--directed", "--suggest 3"])
    yield from (("examples", line)
                for line in ["word_count lines.json", "mutual_friends edges.txt", "page_rank edges.txt"])
    yield from (("examples", f"muster sql -f {script}") for script in sorted((ROOT / "examples/sql").glob("*.sql")))


def main():
    builds = [Path(build).resolve() for build in sys.argv[1:3]]
    verdicts = {kind: Counter() for kind in ("queries", "tweets", "friends", "examples")}
    for seed in range(int(sys.argv[4])):
        with tempfile.TemporaryDirectory() as folder:
            verdicts["queries"].update(compare_queries(builds, Path(sys.argv[3]).resolve(), seed, Path(folder)))
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(builds[0] / "muster", Path(folder))
        for kind, line in commands():
            verdicts[kind].update(compare(builds, f"{line} {layout}".split(), Path(folder)) for layout in LAYOUTS)
    for kind, counts in verdicts.items():
        print(f"{kind}: " + ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return int(any(counts[DIFFERENT] > 0 or counts[SAME] < 0.8 * counts.total() for counts in verdicts.values()))


if __name__ == "__main__":
    sys.exit(main())

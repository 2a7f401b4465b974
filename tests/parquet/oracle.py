"""Parquet between muster, pyarrow and DuckDB.

    oracle.py MUSTER files FOLDER              every file of the folder gives pyarrow's values
    oracle.py MUSTER tables DUCKDB FIRST END   seeded random tables go there and back unchanged
"""

import decimal
import math
import random
import struct
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

MUSTER = sys.argv[1].split()
LAYOUTS = ["--threads 1", "--threads 3 --memory 6M", "--threads 2"]
decimal.getcontext().prec = 80


def muster(query, *options):
    run = subprocess.run([*MUSTER, "sql", query, "--quiet", *options], capture_output=True, text=True)
    assert run.returncode == 0, f"{query}: {run.stderr}"
    return run.stdout


def value_of(scalar):
    """In a form that is equal for equal values, however wide their types are."""
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if pa.types.is_struct(kind):
        return {name: value_of(field) for name, field in scalar.items()}
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return [value_of(item) for item in scalar.values]
    if pa.types.is_map(kind):
        return [tuple(value_of(part) for part in entry.values()) for entry in scalar.values]
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        return scalar.value * {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}[kind.unit]
    if pa.types.is_floating(kind):
        return repr(float(scalar.as_py()))
    return scalar.as_py()


def require_same(what, ours, theirs):
    assert ours.column_names == theirs.column_names, f"{what}: {ours.column_names}"
    assert ours.num_rows == theirs.num_rows, f"{what}: {ours.num_rows} rows for {theirs.num_rows}"
    for name in theirs.column_names:
        for row, (mine, other) in enumerate(zip(ours[name], theirs[name])):
            assert value_of(mine) == value_of(other), f"{what}: {name}, row {row}: {mine!r} for {other!r}"


def check_files(folder, scratch):
    files = sorted(Path(folder).glob("*.parquet"))
    for path in files:
        if path.name == "int96_from_spark.parquet":  # pyarrow wraps its last time, which is in the year 290000.
            run = subprocess.run([*MUSTER, "sql", f"SELECT * FROM '{path}'"], capture_output=True, text=True)
            assert run.returncode == 1 and "outside the years 1 to 9999" in run.stderr, run.stderr
            continue
        theirs = pq.read_table(path)
        muster(f"COPY (SELECT * FROM '{path}') TO '{scratch}/copy.parquet'")
        require_same(path.name, pq.read_table(scratch / "copy.parquet"), theirs)
        assert len(muster(f"SELECT * FROM '{path}'", "--format", "ndjson").splitlines()) == theirs.num_rows
    print(len(files), "files")


class Tables:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.zero = self.dice.choice([0.0, -0.0])  # DuckDB's dictionaries take the two for one.

    def whole(self, least, most):
        return self.dice.choice([least, most, 0, self.dice.randint(least, most), self.dice.randint(0, min(most, 99))])

    def real(self, code):
        number = self.dice.choice([self.zero, 1.5, self.dice.uniform(-1e6, 1e6), self.dice.random() * 1e-30, math.inf])
        return struct.unpack(code, struct.pack(code, math.nan if self.dice.random() < 0.002 else number))[0]

    def text(self):
        pieces = ["a", "bc", "é", "日本", "\0", "\1", "'", '"', ",", " ", "\n", "NULL", "x" * 140]
        return "".join(self.dice.choices(pieces, k=self.dice.randrange(4)))

    def scalar_type(self):
        """A type, and a function that draws a value of it."""
        dice = self.dice
        bits, signed = dice.choice([8, 16, 32, 64]), dice.random() < 0.5
        precision = dice.choice([1, 4, 9, 10, 18, 19, 38])
        scale = dice.randint(0, precision)
        unit, per_second = dice.choice([("ms", 10**3), ("us", 10**6), ("ns", 10**9)])
        return dice.choice([
            (pa.bool_(), lambda: dice.random() < 0.5),
            (getattr(pa, f"{'' if signed else 'u'}int{bits}")(),
             lambda: self.whole(-signed << bits - 1, (1 << bits - signed) - 1)),
            (pa.int64(), lambda: self.whole(-2**63, 2**63 - 1)),
            (pa.float32(), lambda: self.real("f")),
            (pa.float64(), lambda: self.real("d")),
            (pa.decimal128(precision, scale),
             lambda: decimal.Decimal(self.whole(1 - 10**precision, 10**precision - 1)).scaleb(-scale)),
            (pa.string(), self.text),
            (pa.binary(), lambda: dice.randbytes(dice.randrange(5))),
            (pa.date32(), lambda: self.whole(-719162, 2932896)),
            (pa.timestamp(unit, dice.choice([None, "UTC"]) if unit != "ns" else None),
             lambda: self.whole(-9 * 10**9 * per_second, 9 * 10**9 * per_second)),
            (pa.time64("us"), lambda: self.whole(0, 86400 * 10**6 - 1)),
        ])

    def any_type(self, depth):
        dice = self.dice
        kind = dice.choice(["scalar", "scalar", "list", "struct", "map"]) if depth > 0 else "scalar"
        if kind == "scalar":
            made, draw = self.scalar_type()
        elif kind == "list":
            item, draw_item = self.any_type(depth - 1)
            made, draw = pa.list_(item), lambda: [draw_item() for _ in range(dice.randrange(4))]
        elif kind == "map":
            item, draw_item = self.any_type(depth - 1)
            made, draw = pa.map_(pa.string(), item), lambda: [(key, draw_item()) for key in "xyz"[:dice.randrange(4)]]
        else:
            fields = {name: self.any_type(depth - 1) for name in ["a", "b c", "D"][:dice.randint(1, 3)]}
            made = pa.struct([(name, field[0]) for name, field in fields.items()])

            def draw():
                return {name: field[1]() for name, field in fields.items()}
        nulls = dice.choice([0, 0, 0.1, 0.5, 1 if depth != 1 else 0.9])
        return made, lambda: None if dice.random() < nulls else draw()

    def table(self):
        dice = self.dice
        rows = dice.choice([0, 1, 7, 300, 2500])
        columns = {"id": pa.array(range(rows), pa.int64())}
        for number in range(7):
            made, draw = self.any_type(dice.choice([0, 0, 1, 3]))
            few = [draw() for _ in range(dice.choice([1, 5, rows + 1]))]
            columns[f"c{number}"] = pa.array(dice.choices(few, k=rows), made)
        columns["u"] = pa.array([uuid.UUID(int=dice.getrandbits(128)).bytes for _ in range(rows)], pa.uuid())
        return pa.table(columns)

    def write(self, table, path):
        dice = self.dice
        rare = {}
        for field in table.schema:
            if pa.types.is_integer(field.type):
                rare[field.name] = dice.choice(["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"])
            elif field.type in (pa.string(), pa.binary()):
                rare[field.name] = dice.choice(["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
            elif pa.types.is_floating(field.type):
                rare[field.name] = "BYTE_STREAM_SPLIT"
        encoding = dice.choice([{}, {"dictionary_pagesize_limit": 64}, {"use_dictionary": False},
                                {"use_dictionary": False, "column_encoding": rare}])
        pq.write_table(table, path, row_group_size=dice.choice([100, 1000, 10**6]),
                       write_batch_size=dice.choice([9, 999]),
                       data_page_size=dice.choice([50, 10**6]), data_page_version=dice.choice(["1.0", "2.0"]),
                       compression=dice.choice(["none", "snappy", "gzip", "zstd", "lz4", "brotli"]),
                       store_decimal_as_integer=dice.random() < 0.5, write_page_checksum=True, **encoding)


def check_table(seed, duckdb, scratch):
    tables = Tables(seed)
    dice = tables.dice
    table = tables.table()
    given, ours, theirs = (scratch / f"{name}.parquet" for name in ("given", "ours", "theirs"))
    tables.write(table, given)
    codec = dice.choice(["snappy", "zstd", "gzip", "lz4", "brotli", "uncompressed"])
    options = f"(COMPRESSION {codec}{dice.choice(['', ', ROW_GROUP_SIZE 256'])})"

    def copy(query, layout=""):
        muster(f"COPY ({query}) TO '{ours}' {options}", *layout.split())
        return pq.read_table(ours, page_checksum_verification=True)

    written = set()
    for layout in LAYOUTS:
        back = copy(f"SELECT * FROM '{given}'", layout)
        written.add(ours.read_bytes())
    assert len(written) == 1, "the bytes depend on the workers"
    require_same("from pyarrow", back, table)
    schemas = [str(pq.read_schema(path)).replace("[us", "[ms") for path in (ours, given)]
    assert schemas[0] == schemas[1]

    def ask_duckdb(query):
        done = subprocess.run([duckdb, "-csv", "-noheader", "-c", query], capture_output=True, text=True)
        assert done.returncode == 0, f"{query}: {done.stderr}"
        return done.stdout

    ask_duckdb(f"COPY (FROM '{ours}') TO '{theirs}' (PARQUET_VERSION {dice.choice(['v1', 'v2'])})")
    require_same("to DuckDB", pq.read_table(theirs), table)
    require_same("from DuckDB, through a sort", copy(f"SELECT * FROM '{theirs}' ORDER BY -id DESC"), table)

    # DuckDB orders, groups and compares as muster does; statistics and skipped pages lose no row.
    name = f"c{dice.randrange(7)}"
    queries = [f"SELECT id FROM FILE ORDER BY {name} DESC, id",
               f"SELECT min(id) AS id FROM FILE GROUP BY {name} ORDER BY 1"]
    for query in queries:
        expected = [int(line) for line in ask_duckdb(query.replace("FILE", f"'{theirs}'")).split()]
        assert copy(query.replace("FILE", f"'{given}'"))["id"].to_pylist() == expected, query
    low = dice.randrange(table.num_rows + 1)
    require_same("a range", copy(f"SELECT * FROM '{given}' WHERE id BETWEEN {low} AND {low + 2}"), table[low:low + 3])


def main():
    with tempfile.TemporaryDirectory() as name:
        if sys.argv[2] == "files":
            return check_files(sys.argv[3], Path(name))
        for seed in range(int(sys.argv[4]), int(sys.argv[5])):
            print("seed", seed, flush=True)
            check_table(seed, sys.argv[3], Path(name))


main()

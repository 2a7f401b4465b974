import random
import signal
import threading
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import pytest

import muster

pa = pytest.importorskip("pyarrow")
pandas = pytest.importorskip("pandas")
polars = pytest.importorskip("polars")

TEXTS = ["", "é\0", "longer than twelve bytes", "x" * 100]
MOMENTS = [datetime(1969, 12, 31, 23, 59, 59), datetime(2024, 2, 29)]
SAMPLES = {
    pa.null(): [None], pa.bool_(): [True, False], pa.int8(): [-128, 127], pa.uint8(): [255], pa.int16(): [-2**15],
    pa.uint16(): [2**16 - 1], pa.int32(): [-2**31], pa.uint32(): [2**32 - 1], pa.int64(): [-2**63, 7],
    pa.uint64(): [2**64 - 1], pa.float16(): [1.5, 2**-24, float("-inf")], pa.float32(): [0.25],
    pa.float64(): [0.1, 1e300], pa.decimal32(5, 2): [Decimal("-999.99")], pa.decimal128(18, 0): [Decimal(-1)],
    pa.decimal128(38, 10): [Decimal("9" * 28 + ".1234567890")],
    pa.string(): TEXTS, pa.large_string(): TEXTS, pa.string_view(): TEXTS, pa.binary(): [b"\xff\0\1"],
    pa.binary(3): [b"abc"], pa.binary_view(): [b"\xff" * 20], pa.uuid(): [UUID(int=2**127 + 1).bytes],
    pa.date32(): [date(1, 1, 1), date(9999, 12, 31)], pa.date64(): [date(1960, 5, 6)], pa.time32("s"): [time(1, 2, 3)],
    pa.time64("us"): [time(23, 59, 59, 999999)], pa.time64("ns"): [time(0, 0, 0, 1)],
    pa.timestamp("s"): MOMENTS, pa.timestamp("ms"): MOMENTS, pa.timestamp("ns"): MOMENTS,
    pa.timestamp("us", "Australia/Perth"): [moment.replace(tzinfo=timezone.utc) for moment in MOMENTS],
    pa.month_day_nano_interval(): [(1, 2, 3000), (-5, 0, 0)],
    pa.dictionary(pa.int8(), pa.string()): TEXTS,
    pa.list_(pa.int64()): [[], [1, None]], pa.large_list(pa.list_(pa.string())): [[TEXTS, None, []]],
    pa.list_view(pa.bool_()): [[True, None], []], pa.list_(pa.float32(), 2): [[1, None]],
    pa.struct([("a", pa.int32()), ("b", pa.struct([("c", pa.string())]))]): [{"a": 1}, {"b": {"c": "x"}}],
    pa.map_(pa.string(), pa.list_(pa.int64())): [[], [("k", [1]), ("l", None)]],
}


@pytest.mark.parametrize("rows, nulls", [(0, 0), (1, 0), (9, 1), (3000, 0), (3000, 0.3)])
@pytest.mark.parametrize("memory", ["1M", "1G"])
def test_every_arrow_type_comes_back_with_its_values(rows, nulls, memory):
    rng = random.Random(rows)

    def draw(values):
        return [None if rng.random() < nulls else rng.choice(values) for _ in range(rows + 3)]

    whole = pa.table({str(kind): pa.array(draw(values), kind) for kind, values in SAMPLES.items()})
    given = pa.Table.from_batches(whole.slice(3).to_batches(max_chunksize=1100), whole.schema)
    back = pa.table(muster.sql("FROM t", tables={"t": given}, memory=memory, threads=3))
    back.validate(full=True)
    assert back.column_names == given.column_names
    for name in given.column_names:
        assert back[name].to_pylist() == given[name].to_pylist(), name


def test_fields_of_a_null_struct_are_null():
    structs = pa.StructArray.from_arrays([pa.array([1, 2, 3])], ["a"], mask=pa.array([False, True, False]))
    assert muster.sql("SELECT s.a FROM t", tables={"t": pa.table({"s": structs[1:]})}).fetchall() == [(None,), (3,)]


@pytest.mark.parametrize("array, words", [
    (pa.array([1], pa.duration("ns")), "finer than a microsecond"),
    (pa.array([2**40], pa.timestamp("s")), "outside the years"),
    (pa.array(pandas.period_range("2020-01", periods=2, freq="M").array), "which SQL lacks"),
    (pa.array([1], pa.decimal256(50, 0)), "which SQL lacks"),
])
def test_what_sql_cannot_hold_is_refused(array, words):
    with pytest.raises(muster.Error, match=f'the table "t": "x" has .*{words}'):
        muster.sql("FROM t", tables={"t": pa.table({"x": array})})


def test_a_stream_is_read_once_and_its_fault_is_the_jobs():
    def batches(fails):
        yield pa.record_batch({"x": [1, 2]})
        if fails:
            raise ValueError("the source dried up")

    def stream(fails):
        return {"t": pa.RecordBatchReader.from_batches(pa.schema({"x": pa.int64()}), batches(fails))}

    assert muster.sql("SELECT count(*) FROM t a, t b", tables=stream(False)).fetchall() == [(4,)]
    with pytest.raises(muster.Error, match="the source dried up"):
        muster.sql("FROM t", tables=stream(True))


def test_pandas_loses_nothing():
    frame = muster.sql("""SELECT id, sum(id) OVER () AS small, ? AS large, [id] AS ids, 1.10::DECIMAL(3,2) AS d,
                                 id > 0 AS b, 'x' AS t, DATE '0001-01-01' AS day FROM (VALUES (?), (NULL)) v(id)""",
                       [2**81, 2**62 + 1]).to_pandas()
    assert [str(frame[name].dtype) for name in ("id", "small", "b")] == ["Int64", "int64", "boolean"]
    assert frame.iloc[0].tolist()[:7] == [2**62 + 1, 2**62 + 1, 2**81, [2**62 + 1], Decimal("1.10"), True, "x"]
    assert frame["id"].isna().tolist() == [False, True] and frame["day"][0].year == 1


def test_frames_of_pandas_and_polars_join():
    left = pandas.DataFrame({"k": pandas.Categorical(["a", "b", "a"]), "wait": pandas.to_timedelta([1, 2, 3], "D")})
    right = polars.DataFrame({"k": ["a", "b"], "tags": [["x"], []]}, schema_overrides={"k": polars.Categorical})
    tables = {"l": left, "r": right}
    assert muster.sql("SELECT max(wait) FROM l", tables=tables).fetchall() == [(timedelta(3),)]
    joined = muster.sql("SELECT k, any_value(tags), count(*) FROM l JOIN r USING (k) GROUP BY k", tables=tables)
    assert polars.DataFrame(joined).rows() == [("a", ["x"], 2), ("b", [], 1)] == joined.fetchall()


def test_json_of_a_steady_shape_is_a_struct(tmp_path):
    (tmp_path / "t.json").write_text('{"user": {"id": 1}, "any": 1}\n{"user": {"id": 2}, "any": [2]}\n')
    result = muster.sql("FROM 't.json'")
    assert polars.DataFrame(result)["user"].to_list() == [{"id": 1}, {"id": 2}]
    assert result.to_pandas()["any"].tolist() == ["1", "[2]"]


def test_intervals_without_months_are_durations():
    result = muster.sql("SELECT TIMESTAMP '2020-01-01' - TIMESTAMP '2020-01-02 00:00:00.5' AS d")
    assert result.to_pandas()["d"].dt.total_seconds().tolist() == [-86400.5]
    assert polars.DataFrame(result).rows() == [(timedelta(-1, -0.5),)]
    assert "months=1" in str(muster.sql("SELECT INTERVAL 1 MONTH").to_pandas().iloc[0, 0])


@pytest.mark.parametrize("ids", [[1, 2, 3], [1, 2, 4]])
def test_only_a_named_index_is_a_column(ids):
    frame = pandas.DataFrame({"a": [0, 0, 0]}, index=ids)
    assert muster.sql("SELECT DISTINCT * FROM t", tables={"t": frame}).fetchall() == [(0,)]
    assert muster.sql("FROM t", tables={"t": frame.rename_axis("id")}).fetchall() == [(id, 0) for id in ids]


def test_categories_that_lose_their_order_warn_and_objects_are_refused():
    frame = pandas.DataFrame({"s": pandas.Categorical(["lo", "hi"], ["lo", "hi"], ordered=True)})
    with pytest.warns(muster.MusterWarning, match="not in their own order"):
        muster.sql("SELECT max(s) FROM t", tables={"t": frame})
    with pytest.raises(muster.Error, match="which SQL lacks"):
        muster.sql("FROM t", tables={"t": polars.DataFrame({"a": [object()]})})


def test_the_values_of_pandas_and_numpy_are_parameters():
    import numpy
    values = [pandas.NA, pandas.NaT, numpy.int8(3), numpy.datetime64("2024-02-01"), numpy.array([1, 2]), {5}]
    assert muster.sql("SELECT ?, ?, ?, ?, ?, ?", values).fetchall() == [(None, None, 3, date(2024, 2, 1), [1, 2], [5])]
    with pytest.raises(TypeError):
        muster.sql("SELECT ?", [pandas.Timedelta(1500, "ns")])


def test_ctrl_c_reaches_a_stream_that_waits():
    def batches():
        assert threading.current_thread() is threading.main_thread()
        yield signal.default_int_handler(signal.SIGINT, None)

    with pytest.raises(KeyboardInterrupt):
        muster.sql("FROM t", tables={"t": pa.RecordBatchReader.from_batches(pa.schema({"x": pa.int64()}), batches())})

import warnings
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from html.parser import HTMLParser
from pathlib import Path
from uuid import UUID

import pytest

import muster

VALUES = [None, True, 0, -2**63, 2**100, 0.1, float("inf"), 1e-300,
          Decimal("-12.50"), Decimal("1E+3"), Decimal("0.001"), "", "it's \0 é ? $1", b"", b"\0\xff\\",
          date(1, 1, 1), date(9999, 12, 31), datetime(1969, 12, 31, 23, 59, 59, 5),
          time(23, 59, 59, 999999),
          timedelta(days=-3, microseconds=7), UUID(int=2**127 + 5), [1, None, 3], [["a"], []], []]


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_a_parameter_comes_back_as_it_went(value):
    [(back,)] = muster.sql("SELECT ?", [value]).fetchall()
    assert back == value and type(back) is type(value)


def test_a_time_with_a_zone_becomes_utc():
    noon = datetime(2024, 1, 1, 12, tzinfo=timezone(timedelta(hours=10)))
    assert muster.sql("SELECT ?", [noon]).fetchall() == [(datetime(2024, 1, 1, 2),)]


def test_parameters_serve_as_paths_options_limits_and_lists():
    Path("t.csv").write_text("title\nx;y\n1;a\n2;b\n3;c\n")
    query = "SELECT y FROM read_csv(?, skip => ?, header => ?) WHERE x IN ? ORDER BY x DESC LIMIT ?"
    assert muster.sql(query, [Path("t.csv"), 1, True, [1, 2], 1]).fetchall() == [("b",)]
    assert muster.sql("SELECT $a + $A, '?'", {"a": 2, "unused": 3}).fetchall() == [(4, "?")]


def test_nested_values_are_dicts_and_lists():
    result = muster.sql("SELECT {'a': [1], 'b': NULL::TEXT} s, MAP {'k': 2} m, MAP {[1]: 2} AS s")
    assert result.fetchall() == [({"a": [1], "b": None}, {"k": 2}, [([1], 2)])]
    assert len(set(result.columns)) == 3


@pytest.mark.parametrize("value", ["INTERVAL 1 MONTH", "'2024-01-01 00:00:00.000000001'::TIMESTAMP_NS"])
def test_what_python_cannot_hold_is_not_rounded(value):
    with pytest.raises(muster.Error, match="cannot hold"):
        muster.sql("SELECT " + value).fetchall()


def test_faults_have_the_commands_words():
    for words, query, arguments in [("none.csv", "FROM 'none.csv'", {}), ("has no value", "SELECT ?", {}),
                                    ("2 parameters given", "SELECT ?", {"params": [1, 2]}),
                                    ("not UTF-8", "SELECT ?", {"params": ["\udcff"]}),
                                    ("NUL", "FROM ?", {"params": ["a\0b"]}),
                                    ("letter case", "SELECT $a", {"params": {"a": 1, "A": 2}}),
                                    ("tables=", "FROM frame", {}),
                                    ("--memory", "SELECT 1", {"memory": "lots"}),
                                    ("did you mean", "FROM tabel", {"tables": {"table": None}})]:
        with pytest.raises(muster.Error, match=words):
            muster.sql(query, **arguments)
    for arguments in [{"thread": 2}, {"params": "en"}, {"params": {1}}, {"params": [object()]}, {"report": True},
                      {"tables": {"t": [1]}}]:
        with pytest.raises(TypeError):
            muster.sql("SELECT ?", **arguments)


def test_warnings_are_pythons_and_name_the_callers_line():
    Path("t.csv").write_text("x,y\n1,1\nz,2\n")
    query = "SELECT x::INT FROM 't.csv'"
    with pytest.warns(muster.MusterWarning, match="1 record with a bad value skipped") as caught:
        assert muster.sql(query, on_error="skip").fetchall() == [(1,)]
    assert caught[0].filename == __file__
    with warnings.catch_warnings(), pytest.raises(muster.MusterWarning):
        warnings.simplefilter("error")
        muster.sql(query, on_error="skip")


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.ndjson.gz"])
def test_write_gives_what_copy_does(name):
    query = "SELECT range AS i, range / 3 AS x, [range::TEXT] AS l, sum(range) OVER () AS s FROM range(5000)"
    muster.sql(query).write(Path(name))
    muster.sql(f"COPY ({query}) TO ?", ["expected-" + name])
    assert Path(name).read_bytes() == Path("expected-" + name).read_bytes()


def test_a_result_is_a_table_for_the_next_query():
    numbers = muster.sql("SELECT range AS i, {'half': range // 2} AS s FROM range(100000)", memory="2M", threads=2)
    script = "CREATE TABLE few AS FROM n LIMIT 3; SELECT n.s.half FROM n JOIN few USING (i)"
    assert muster.sql(script, tables={"n": numbers}).fetchall() == [(0,), (0,), (1,)]
    assert "scan n as Arrow" in str(muster.sql("EXPLAIN SELECT i FROM n", tables={"n": numbers}))
    with pytest.raises(muster.Error, match="--checkpoint needs inputs that can be read again"):
        muster.sql("FROM n", tables={"n": numbers}, checkpoint="ck")


def test_a_terminal_gets_the_first_rows():
    assert repr(muster.sql("SELECT 12345 AS n, chr(27) || '[2J' AS text, NULL::DATE AS day")) == (
        "     n  text     day\nBIGINT  VARCHAR  DATE\n------  -------  ----\n 12345  \\x1b[2J  NULL\n1 row")
    assert repr(muster.sql("FROM range(2000)")).endswith("19\n2,000 rows, of which these are the first 20")


def test_a_notebook_gets_text_as_text():
    result = muster.sql("""SELECT '<script>' AS "<img>" -- "><b>""")
    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.feed(result._repr_html_() + result.report()._repr_html_())
    assert tags == {"div", "table", "thead", "tbody", "tr", "th", "td", "p", "iframe"}
    assert "&lt;img&gt;" in result.report().html

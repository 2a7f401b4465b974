"""The jobs. Each takes the options of every job as keywords, with _ for -: threads=4, memory="2G", on_error="skip"."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from muster import _core
from muster._arguments import Path, input_words, is_a, parameter_of, words_of
from muster._errors import Error
from muster._listener import Listener
from muster._ranks import is_child
from muster._result import Result

_FOR_TEXT = ("records", "encoding")


class Part:
    """Marks a table, for `sql`, as this rank's part of it. The whole is the parts of all ranks, in their order."""

    def __init__(self, table: object) -> None:
        self._table = table


def _stream_of(name: str, table: Any) -> tuple[object, bool]:
    if isinstance(table, Part):
        return _stream_of(name, table._table)[0], True
    if table is None:
        return None, False
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(f"the table {name} is a {type(table).__name__}, which has no __arrow_c_stream__")
    if is_a(table, "polars", "DataFrame") and any(kind.is_object() for kind in table.dtypes):
        raise Error(f'cannot read the table "{name}": it has Python objects, which SQL lacks')
    if is_a(table, "pandas", "DataFrame"):
        # pandas would add its index as a column or leave it out, depending on its values.
        named = [level for level in table.index.names if level is not None and level not in table.columns]
        table = (table.reset_index(named) if named else table).copy(deep=False)
        table.index = range(len(table))
    return table.__arrow_c_stream__(), isinstance(table, Result) and table._in_parts


def _job_words(options: Mapping[str, object], others: Sequence[str]) -> list[bytes]:
    return words_of({**options, "no_launcher": True} if is_child() else options, others)


def sql(query: str, params: Sequence[object] | Mapping[str, object] | None = None, *,
        tables: Mapping[str, object] | None = None, in_parts: bool = False, **options: object) -> Result:
    """Runs the statements, and gives the result of the last query.

    `params` has a value for each ?, or maps the name of each $name to one. `tables` gives names to objects that have
    __arrow_c_stream__, such as data frames and other results. With `in_parts`, each rank keeps its share of the rows.
    """
    if isinstance(params, (str, bytes, set, frozenset)):
        raise TypeError(f"params is a list or a dict of values: [{params!r}]")
    params = () if params is None else params
    named = params if isinstance(params, Mapping) else {str(at): value for at, value in enumerate(params, 1)}
    parameters = {str(name): parameter_of(value) for name, value in named.items()}
    streams = {name: _stream_of(name, table) for name, table in (tables or {}).items()}
    try:
        with Listener(bool(options.get("quiet"))) as listener:
            outcome = _core.sql(query.encode(errors="surrogateescape"), parameters, named is not params, streams,
                                in_parts, _job_words(options, _FOR_TEXT), listener)
    except Error as error:
        # Arrow's interface turns an exception of a stream into text.
        if str(error).startswith("cannot read the table") and "KeyboardInterrupt" in str(error):
            raise KeyboardInterrupt from None
        if "there is no table " in str(error).partition("\n")[0]:
            error.args = (f"{error}\nA data frame is named with tables={{'name': frame}}.",)
        raise
    return Result(outcome, 0, in_parts, options)


def _run(job: Callable[[list[bytes], Listener], _core.Outcome], words: list[bytes], inputs: Path | Iterable[Path],
         options: Mapping[str, object], others: Sequence[str] = _FOR_TEXT) -> _core.Outcome:
    with Listener(bool(options.get("quiet"))) as listener:
        return job(input_words(inputs) + words + _job_words(options, others), listener)


def _own_words(**own: object) -> list[bytes]:
    return words_of(own, own)


class Tweets(NamedTuple):
    """The answers of `tweets`."""

    authors: Result
    cities: Result
    travellers: Result
    places: Result


def tweets(inputs: Path | Iterable[Path], places: Path, *, top: int = 10, match: Literal["state", "original"] = "state",
           **options: object) -> Tweets:
    """Who tweets most, how much each capital city does, who tweets from most of them, and every place name."""
    outcome = _run(_core.tweets, _own_words(places=places, top=top, match=match), inputs, options)
    return Tweets(*(Result(outcome, table, False, options) for table in range(len(Tweets._fields))))


def friends(inputs: Path | Iterable[Path], *, directed: bool = False, count: bool = False,
            pair: tuple[int | str, int | str] | None = None, suggest: int | None = None, header: bool | None = None,
            separator: str | None = None, columns: tuple[int, int] | None = None, comment: str | None = None,
            in_parts: bool = False, **options: object) -> Result:
    """The mutual friends of every pair of friends in an edge list; or their `count`, one `pair`'s, or suggestions."""
    words = _own_words(directed=directed, count=count, suggest=suggest, header=header, no_header=header is False,
                       separator=separator, columns=columns and ",".join(map(str, columns)), comment=comment,
                       out="/" if in_parts else None)
    if pair is not None:
        if isinstance(pair, str):
            raise TypeError("pair takes two users, such as (1, 2)")
        words += [b"--pair", *(str(user).encode() for user in pair)]
    return Result(_run(_core.friends, words, inputs, options, ["encoding"]), 0, in_parts, options)


def plan(inputs: Path | Iterable[Path], keys: str | Sequence[str], workers: int | Sequence[int], *,
         group_by: str | None = None, from_: str | None = None, hash: Literal["engine", "fnv1a"] = "engine",
         task_overhead: int | None = None, network_cost: int | None = None, **options: object) -> Result:
    """How evenly each key would divide the rows among each number of workers. A key is "region" or "region,period"."""
    counts = ",".join(map(str, workers)) if isinstance(workers, Iterable) and not isinstance(workers, str) else workers
    words = _own_words(workers=counts, group_by=group_by, hash=hash, task_overhead=task_overhead,
                       network_cost=network_cost, **{"from": from_})
    for key in [keys] if isinstance(keys, str) else keys:
        words += _own_words(key=key)
    return Result(_run(_core.plan, words, inputs, options), 0, False, options)

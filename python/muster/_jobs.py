"""The jobs. Each takes the options of every job as keywords, with _ for -: threads=4, memory="2G", on_error="skip"."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from muster import _core
from muster._arguments import Path, input_words, parameter_of, words_of
from muster._listener import Listener
from muster._result import Result

_FOR_TEXT = ("records", "encoding")


def _stream_of(name: str, table: Any) -> tuple[object, bool]:
    if table is None:
        return None, False
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(f"the table {name} is a {type(table).__name__}, which has no __arrow_c_stream__")
    return table.__arrow_c_stream__(), isinstance(table, Result) and table.in_parts


def sql(query: str, params: Sequence[object] | Mapping[str, object] = (), *, tables: Mapping[str, object] | None = None,
        in_parts: bool = False, **options: object) -> Result:
    """Runs the statements, and gives the result of the last query.

    `params` has a value for each ?, or maps the name of each $name to one. `tables` gives names to objects that have
    __arrow_c_stream__, such as data frames and other results. With `in_parts`, each rank keeps its share of the rows.
    """
    if isinstance(params, (str, bytes)):
        raise TypeError(f"params is a list or a dict of values: [{params!r}]")
    named = params if isinstance(params, Mapping) else {str(place): value for place, value in enumerate(params, 1)}
    parameters = {name: parameter_of(value) for name, value in named.items()}
    streams = {name: _stream_of(name, table) for name, table in (tables or {}).items()}
    with Listener(bool(options.get("quiet"))) as listener:
        outcome = _core.sql(query.encode(errors="surrogateescape"), parameters, named is not params, streams, in_parts,
                            words_of(options, _FOR_TEXT), listener)
    return Result(outcome, 0, in_parts, options)


def _run(job: Callable[[list[bytes], Listener], _core.Outcome], words: list[bytes], inputs: Path | Iterable[Path],
         options: Mapping[str, object], others: Sequence[str] = _FOR_TEXT) -> _core.Outcome:
    with Listener(bool(options.get("quiet"))) as listener:
        return job(input_words(inputs) + words + words_of(options, others), listener)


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
        words += [b"--pair", *(str(user).encode() for user in pair)]
    return Result(_run(_core.friends, words, inputs, options, ["encoding"]), 0, in_parts, options)


def plan(inputs: Path | Iterable[Path], keys: str | Sequence[str], workers: int | Sequence[int], *,
         group_by: str | None = None, from_: str | None = None, hash: Literal["engine", "fnv1a"] = "engine",
         task_overhead: int | None = None, network_cost: int | None = None, **options: object) -> Result:
    """How evenly each key would divide the rows among each number of workers. A key is "region" or "region,period"."""
    counts = str(workers) if isinstance(workers, int) else ",".join(map(str, workers))
    words = _own_words(workers=counts, group_by=group_by, hash=hash, task_overhead=task_overhead,
                       network_cost=network_cost, **{"from": from_})
    for key in [keys] if isinstance(keys, str) else keys:
        words += _own_words(key=key)
    return Result(_run(_core.plan, words, inputs, options), 0, False, options)

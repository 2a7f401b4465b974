from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from muster._result import Result

pandas = import_module("pandas")
pyarrow = import_module("pyarrow")


def _series_of(column: Any, kind: str) -> Any:
    """In pandas's usual types where those are exact, and otherwise in Arrow's."""
    types = pyarrow.types
    if kind == "HUGEINT":  # Every sum of integers is one, and nearly all are small.
        try:
            column = column.cast(pyarrow.int64())
        except pyarrow.ArrowInvalid:
            pass
    if kind == "UUID":
        return pandas.Series(column.to_pylist(), dtype=object)
    if column.null_count > 0 and (types.is_integer(column.type) or types.is_boolean(column.type)):
        name = str(column.type).replace("uint", "UInt").replace("int", "Int").replace("bool", "boolean")
        return column.to_pandas(types_mapper=lambda _: pandas.api.types.pandas_dtype(name))
    usual = (types.is_integer, types.is_floating, types.is_boolean, types.is_string, types.is_binary,
             types.is_timestamp, types.is_date, types.is_duration, types.is_interval)
    if any(is_it(column.type) for is_it in usual):
        return column.to_pandas(date_as_object=False)
    return pandas.arrays.ArrowExtensionArray(column)


def frame_of(result: Result) -> Any:
    columns = pyarrow.table(result).columns
    return pandas.DataFrame(dict(zip(result.columns, map(_series_of, columns, result.types))), copy=False)

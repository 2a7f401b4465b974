"""Python's values as the options and parameters of a job."""

from __future__ import annotations

import datetime
import numbers
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Union

if TYPE_CHECKING:
    from muster._core import Parameter

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]

_OF_EVERY_JOB = {"threads", "memory", "spill", "split_size", "local_inputs", "on_error", "rank_timeout", "no_launcher",
                 "checkpoint", "checkpoint_every", "profile", "report", "trace", "quiet"}
_FLAGS = {"local_inputs", "no_launcher", "quiet", "directed", "count", "header", "no_header"}


def words_of(options: Mapping[str, object], own: Iterable[str]) -> list[bytes]:
    """None and False leave an option out. `own` names those beside the options of every job."""
    words = []
    for name, value in options.items():
        if name not in _OF_EVERY_JOB and name not in own:
            raise TypeError(f"there is no option {name}; there are {', '.join(sorted({*_OF_EVERY_JOB, *own}))}")
        flag = b"--" + name.replace("_", "-").encode()
        if isinstance(value, bool) and name not in _FLAGS:
            raise TypeError(f"{name} takes a value, and not {value}")
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            text = os.fsencode(value if isinstance(value, (bytes, os.PathLike)) else str(value))
            words += [flag + b"=" + text] if text else [flag, b""]
    return words


def input_words(inputs: Path | Iterable[Path]) -> list[bytes]:
    """To go first."""
    paths = map(os.fsencode, [inputs] if isinstance(inputs, (str, bytes, os.PathLike)) else inputs)
    return [b"./" + path if path.startswith(b"-") and path != b"-" else path for path in paths]


def is_a(value: object, module: str, name: str) -> bool:
    """Nothing is of a module that nobody has imported, and this saves doing so."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _type_and_text(value: Any) -> tuple[str, str]:
    if isinstance(value, bool) or is_a(value, "numpy", "bool_"):
        return "BOOLEAN", str(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return "BLOB", "".join(f"\\x{byte:02X}" for byte in bytes(value))
    if isinstance(value, datetime.datetime):
        return "TIMESTAMP_NS" if getattr(value, "nanosecond", 0) else "TIMESTAMP", value.isoformat()
    if isinstance(value, datetime.date):
        return "DATE", value.isoformat()
    if isinstance(value, datetime.time) and value.utcoffset() is None:
        return "TIME", value.isoformat()
    if is_a(value, "numpy", "datetime64"):
        return {"<M8[D]": "DATE", "<M8[ns]": "TIMESTAMP_NS"}.get(value.dtype.str, "TIMESTAMP"), str(value)
    if isinstance(value, datetime.timedelta) and not getattr(value, "nanoseconds", 0):
        return "INTERVAL", f"{value // datetime.timedelta(microseconds=1)} microseconds"
    if is_a(value, "decimal", "Decimal") and value.is_finite():
        _, digits, exponent = value.as_tuple()
        return f"DECIMAL({max(len(digits) + max(exponent, 0), -exponent)},{max(-exponent, 0)})", f"{value:f}"
    if is_a(value, "uuid", "UUID"):
        return "UUID", str(value)
    if isinstance(value, numbers.Integral) and not is_a(value, "numpy", "timedelta64"):
        return "BIGINT" if -2**63 <= int(value) < 2**63 else "HUGEINT", str(int(value))
    if isinstance(value, float) or is_a(value, "numpy", "floating"):
        return "DOUBLE", repr(float(value))
    raise TypeError(f"SQL has no type for the parameter {value!r}")


def parameter_of(value: Any) -> Parameter:
    pandas = sys.modules.get("pandas")
    if value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT)):
        return None
    if isinstance(value, (set, frozenset)):  # Each rank would list it in another order.
        return sorted(map(parameter_of, value), key=repr)
    if isinstance(value, (list, tuple, range)) or is_a(value, "numpy", "ndarray") or is_a(value, "pandas", "Series"):
        return [parameter_of(item) for item in value]
    if isinstance(value, (str, os.PathLike)):
        return "", os.fspath(value).encode(errors="surrogateescape")
    name, text = _type_and_text(value)
    return name, text.encode()

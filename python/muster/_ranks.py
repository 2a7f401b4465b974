"""Where this process is among those that mpirun or srun started."""

from __future__ import annotations

import sys
from types import TracebackType

from muster import _core


def rank() -> int:
    """This process's number, from 0."""
    return _core.place()[0]


def size() -> int:
    """How many processes there are; 1 without a launcher."""
    return _core.place()[1]


def _end_all_after_an_exception() -> None:
    """Otherwise this rank would wait in MPI's end for the others, and they elsewhere for it."""
    show = sys.excepthook

    def show_and_abort(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        try:
            show(kind, error, trace)
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            _core.abort_ranks()

    sys.excepthook = show_and_abort


if _core.is_launched():
    _end_all_after_an_exception()

"""Where this process is among those that mpirun or srun started."""

from __future__ import annotations

import os
import sys
from types import TracebackType

from muster import _core

_PROCESS = os.getpid()


def is_child() -> bool:
    """A rank's child has its launcher's variables, but is no rank."""
    multiprocessing = sys.modules.get("multiprocessing")
    return os.getpid() != _PROCESS or (multiprocessing is not None and multiprocessing.parent_process() is not None)


def rank() -> int:
    """This process's number, from 0."""
    return 0 if is_child() else _core.place()[0]


def size() -> int:
    """How many processes there are; 1 without a launcher."""
    return 1 if is_child() else _core.place()[1]


def _end_all_after_an_exception() -> None:
    """Otherwise this rank would wait in MPI's end for the others, and they elsewhere for it."""
    show = sys.excepthook

    def show_and_abort(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        try:
            show(kind, error, trace)
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            if not is_child():
                _core.abort_ranks()

    sys.excepthook = show_and_abort


if _core.is_launched():
    _end_all_after_an_exception()

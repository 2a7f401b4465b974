from __future__ import annotations

import atexit
import os
import sys
import threading
import time
import warnings

from muster._errors import MusterWarning

_running: set[Listener] = set()
_exiting = False


@atexit.register
def _stop_jobs() -> None:
    """A daemon thread cannot be cut off in the middle of a job."""
    global _exiting
    _exiting = True
    while _running:
        time.sleep(0.01)


os.register_at_fork(after_in_child=_running.clear)


class Listener:
    """Shows what a job says while it runs. As a context, it takes the progress line away at the end."""

    def __init__(self, quiet: bool) -> None:
        self._draws = not quiet and sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._shown = ""

    def __enter__(self) -> Listener:
        self.show_progress("")
        _running.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        _running.discard(self)
        self.show_progress("")

    def warn(self, message: str) -> None:
        self.show_progress("")
        level, frame = 1, sys._getframe()
        while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, MusterWarning, stacklevel=level)

    def show_progress(self, line: str) -> None:
        if _exiting and threading.current_thread().daemon:
            raise SystemExit
        if self._draws and line != self._shown:
            # Notebooks know no code to erase a line.
            print("\r" + line.ljust(len(self._shown)), end="" if line else "\r", file=sys.stderr, flush=True)
            self._shown = line

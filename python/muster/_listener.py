from __future__ import annotations

import sys
import warnings

from muster._errors import Warning


class Listener:
    """Shows what a job says while it runs. As a context, it takes the progress line away at the end."""

    def __init__(self, quiet: bool) -> None:
        self._draws = not quiet and sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._shown = ""

    def __enter__(self) -> Listener:
        return self

    def __exit__(self, *_: object) -> None:
        self.show_progress("")

    def warn(self, message: str) -> None:
        self.show_progress("")
        level, frame = 1, sys._getframe()
        while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, Warning, stacklevel=level)

    def show_progress(self, line: str) -> None:
        if self._draws and line != self._shown:
            # Notebooks know no code to erase a line.
            print("\r" + line.ljust(len(self._shown)), end="" if line else "\r", file=sys.stderr, flush=True)
            self._shown = line

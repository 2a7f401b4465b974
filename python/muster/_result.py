from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from muster import _core, _display
from muster._arguments import Path
from muster._errors import Error
from muster._ranks import rank

_ROWS_AT_ONCE = 1024


class Report:
    """The page that explains a run. A notebook shows it."""

    def __init__(self, html: str) -> None:
        self.html = html

    def write(self, path: Path) -> None:
        with open(path, "w", encoding="utf-8") as file:
            file.write(self.html)

    def __repr__(self) -> str:
        return "<muster.Report: a notebook shows it, and write('run.html') saves it>"

    def _repr_html_(self) -> str:
        return _display.frame_of(self.html)


class Result:
    """This rank's rows of a job's answer, which can be read any number of times. Only jobs make one.

    They are in memory as far as the job's budget allowed, and otherwise where it spilled.
    """

    def __init__(self, outcome: _core.Outcome, table: int, in_parts: bool, options: Mapping[str, object]) -> None:
        self._outcome = outcome
        self._table = outcome.tables()[table]
        self._limits = {name: options.get(name) for name in ("threads", "memory", "spill", "quiet", "no_launcher")}
        self._in_parts = in_parts

    @property
    def columns(self) -> list[str]:
        return [name for name, _ in self._table.columns()]

    @property
    def types(self) -> list[str]:
        """As SQL spells them."""
        return [kind for _, kind in self._table.columns()]

    def __len__(self) -> int:
        return self._table.rows()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.stream()

    def _rows(self, at_once: int, as_text: bool) -> Iterator[tuple[Any, ...]]:
        for number in range(self._table.batches()):
            batch = self._table.batch(number)
            while rows := batch.next(at_once, as_text):
                yield from rows

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        """The rows as tuples, with only a few made at a time."""
        return self._rows(_ROWS_AT_ONCE, False)

    def fetchall(self) -> list[tuple[Any, ...]]:
        return list(self)

    def to_pandas(self) -> Any:
        """A pandas.DataFrame. It needs pandas and pyarrow."""
        from muster._pandas import frame_of
        return frame_of(self)

    def write(self, path: Path) -> None:
        """As --out does, in the format that the name implies. Only for a result in parts must all ranks call it."""
        from muster._jobs import sql
        alone = self._limits["no_launcher"] or not self._in_parts
        if self._limits["no_launcher"] or self._in_parts or rank() == 0:
            limits: dict[str, Any] = {**self._limits, "no_launcher": alone}
            sql("COPY (FROM result) TO ?", [os.fsdecode(path)], tables={"result": self}, **limits)

    def report(self) -> Report:
        """Where the job's time went. Rank 0 has it."""
        if not (page := self._outcome.page()):
            raise Error("only rank 0 has the report")
        return Report(page)

    def _first_rows(self) -> list[tuple[Any, ...]]:
        return list(islice(self._rows(_display.ROWS_SHOWN, True), _display.ROWS_SHOWN))

    def __repr__(self) -> str:
        return _display.text_of(self._table.columns(), self._first_rows(), len(self))

    def _repr_html_(self) -> str:
        return _display.html_of(self._table.columns(), self._first_rows(), len(self))

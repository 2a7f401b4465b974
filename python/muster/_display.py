"""A result's first rows for a terminal and a notebook. Each function takes names with types, and rows of text."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

ROWS_SHOWN = 20
_WIDEST_CELL = 40
_NUMBERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "FLOAT", "DOUBLE", "DECIMAL")

Columns = Sequence[tuple[str, str]]
Rows = Sequence[Sequence["str | None"]]


def _cell(text: str | None) -> str:
    """A terminal would obey control characters."""
    if text is None:
        return "NULL"
    shown = "".join(repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text[:_WIDEST_CELL + 1])
    return shown if len(shown) <= _WIDEST_CELL else shown[:_WIDEST_CELL - 1] + "…"


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _is_number(kind: str) -> bool:
    return kind.removeprefix("U").startswith(_NUMBERS) and not kind.endswith("]")


def _count(shown: int, rows: int) -> str:
    return f"{rows:,} row{'s' * (rows != 1)}" + f", of which these are the first {shown}" * (shown < rows)


def _cells(columns: Columns, rows: Rows) -> list[list[str]]:
    return [[_cell(text) for text in row] for row in [*zip(*columns), *rows]]


def text_of(columns: Columns, rows: Rows, total: int) -> str:
    if not columns:
        return "no result"
    cells = _cells(columns, rows)
    widths = [max(map(_width, column)) for column in zip(*cells)]
    cells.insert(2, ["-" * width for width in widths])

    def padded(cell: str, width: int, kind: str) -> str:
        blanks = " " * (width - _width(cell))
        return blanks + cell if _is_number(kind) else cell + blanks

    lines = ["  ".join(map(padded, row, widths, [kind for _, kind in columns])).rstrip() for row in cells]
    return "\n".join([*lines, _count(len(rows), total)])


def html_of(columns: Columns, rows: Rows, total: int) -> str:
    from html import escape
    sides = ["right" if _is_number(kind) else "left" for _, kind in columns]

    def line(tag: str, row: list[str], style: str = "") -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:{side};white-space:pre{style}">{escape(cell)}</{tag}>'
                                for cell, side in zip(row, sides)) + "</tr>"

    if not columns:
        return "<p>no result</p>"
    names, kinds, *body = _cells(columns, rows)
    head = line("th", names) + line("th", kinds, ";font-weight:normal;font-size:smaller;opacity:.7")
    # Jupyter would otherwise take text between dollar signs for mathematics.
    return ('<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
            f"<table><thead>{head}</thead><tbody>{''.join(line('td', row) for row in body)}</tbody></table>"
            f"<p>{_count(len(rows), total)}</p></div>")


def frame_of(page: str) -> str:
    """In a frame, the page's styles and the notebook's leave each other alone."""
    from html import escape
    return f'<iframe title="Report" sandbox style="width:100%;height:40em;border:0" srcdoc="{escape(page)}"></iframe>'

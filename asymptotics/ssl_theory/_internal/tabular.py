"""Anything with rows: text for terminals, HTML for notebooks, frames for pandas."""

import html
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

Row: TypeAlias = dict[str, Any]
_PREVIEW, _BLOCK = 40, 4096


def iter_rows(columns: Mapping[str, Any]) -> Iterator[Row]:
    """One row for each element of the broadcast columns, made as they are needed."""
    arrays = np.broadcast_arrays(*map(np.asarray, columns.values()))
    for start in range(0, arrays[0].size, _BLOCK):
        lists = [array.flat[start : start + _BLOCK].tolist() for array in arrays]
        yield from (dict(zip(columns, values, strict=True)) for values in zip(*lists, strict=True))


def rows_of(columns: Mapping[str, Any]) -> list[Row]:
    return list(iter_rows(columns))


def keys_of(rows: Iterable[Row]) -> list[str]:
    """Every key of the rows, in order of first appearance."""
    return list({key: None for row in rows for key in row})


def format_cell(value: Any, digits: int = 6) -> str:
    """A value as people read it; a dash where it is undefined."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.{digits}g}"
    return str(value)


def format_table(rows: Sequence[Row]) -> str:
    """Aligned text with a header line."""
    keys = keys_of(rows)
    lines = [keys, *([format_cell(row.get(key)) for key in keys] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


class Tabular:
    """A result that can be shown as rows."""

    def to_rows(self) -> list[Row]:
        """Flat dictionaries, with None for what is undefined."""
        return list(self.iter_rows())

    def iter_rows(self) -> Iterator[Row]:
        """The same rows, one at a time. A subclass defines this or `to_rows`."""
        return iter(self.to_rows())

    def to_frame(self) -> "pd.DataFrame":
        """The rows as a pandas data frame."""
        import pandas as pd

        return pd.DataFrame(self.to_rows())

    def _preview(self) -> tuple[list[Row], str]:
        rows = list(islice(self.iter_rows(), _PREVIEW + 1))
        more = "\n... more rows in .to_frame()" if len(rows) > _PREVIEW else ""
        if len(rows) == 1:
            return [{"quantity": key, "value": value} for key, value in rows[0].items()], more
        return rows[:_PREVIEW], more

    def __repr__(self) -> str:
        rows, more = self._preview()
        return f"{type(self).__name__}\n{format_table(rows)}{more}"

    def _repr_html_(self) -> str:
        rows, more = self._preview()
        keys = keys_of(rows)

        def line(tag: str, cells: Iterable[Any]) -> str:
            inner = "".join(f"<{tag}>{html.escape(format_cell(cell))}</{tag}>" for cell in cells)
            return f"<tr>{inner}</tr>"

        body = "".join(line("td", map(row.get, keys)) for row in rows)
        return f"<table>{line('th', keys)}{body}</table>{more}"

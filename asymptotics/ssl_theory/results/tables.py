"""Results as flat tables, and as JSON and CSV."""

import csv
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TextIO

from .._internal.tabular import Row, Tabular, format_cell, format_table, iter_rows, keys_of, rows_of

__all__ = [
    "Row",
    "Table",
    "Tabular",
    "format_cell",
    "format_table",
    "iter_rows",
    "keys_of",
    "rows_of",
    "write_csv",
    "write_json",
]


def _portable(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_json(rows: Iterable[Row], stream: TextIO) -> None:
    """A list of rows at full precision, with null for what is infinite or undefined."""
    stream.write("[")
    for index, row in enumerate(rows):
        clean = {key: _portable(value) for key, value in row.items()}
        stream.write((",\n" if index else "\n") + json.dumps(clean))
    stream.write("\n]\n")


def _as_text(value: Any) -> Any:
    """Keep a spreadsheet from running text as a formula."""
    risky = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return "'" + value if risky else value


def write_csv(rows: Iterable[Row], stream: TextIO) -> None:
    """Rows that share their keys, at full precision; an undefined cell is empty."""
    writer = csv.writer(stream, lineterminator="\n")
    for index, row in enumerate(rows):
        if not index:
            writer.writerow(row)
        writer.writerow(map(_as_text, row.values()))


@dataclass(frozen=True, repr=False)
class Table(Tabular):
    """Rows, and the remarks needed to read them."""

    rows: list[Row]
    notes: tuple[str, ...] = ()

    def to_rows(self) -> list[Row]:
        return self.rows

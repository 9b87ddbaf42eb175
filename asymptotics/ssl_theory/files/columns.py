"""A table's columns: finding them by name, and reading numbers."""

import re
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .._internal.arrays import Array
from .._internal.labels import is_missing
from ..errors import InputError

if TYPE_CHECKING:
    import pandas as pd

LABEL_NAMES = ("label", "labels", "class", "target", "y")
ID_NAME = re.compile(
    r"(?i:|#|ids?|idx|index|key|uuid|no\.|unnamed: [\d.]+|\.\.\.\d+|.*[ _.-]id|id[ _.-].*"
    r"|(row|line|record|sample|subject|patient)[ _.]?(id|no|num|number|names?)?)|.*[a-z](Id|ID)"
)
LARGEST = 1e50


def position(option: str, column: Any, names: list[str]) -> int:
    """Find a column by its heading, by its position from 1, or as "last"."""
    wanted = str(column).strip()
    found = [j for j, name in enumerate(names) if name == wanted]
    found = found or [j for j, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if len(found) > 1:
        raise InputError(f"`{option}` {wanted!r} heads {len(found)} columns; give a position.")
    if found or wanted == "last":
        return found[0] if found else len(names) - 1
    if wanted.isdecimal() and 1 <= float(wanted) <= len(names):
        return int(wanted) - 1
    raise InputError(f"`{option}` {wanted!r} is not a column. {_listing(names)}")


def label_position(column: Any, names: list[str]) -> int:
    """The named column, or else the only one that is called like a label."""
    if column is not None:
        return position("label_column", column, names)
    lower = [name.casefold() for name in names]
    wanted = LABEL_NAMES[:-1] if "x" in lower else LABEL_NAMES  # y beside x is a coordinate
    found = [j for j, name in enumerate(lower) if name in wanted]
    if len(found) != 1:
        raise InputError(
            f"Say which column holds the classes with `label_column`. {_listing(names)}"
        )
    return found[0]


def _listing(names: list[str]) -> str:
    shown = names if len(names) <= 10 else [*names[:5], "...", *names[-3:]]
    return f"The columns are {', '.join(shown)}; a position from 1, or 'last', works too."


def parsed(column: "pd.Series", decimal: str) -> Array:
    """Numbers, with NaN for any other cell."""
    import pandas as pd

    text = column.astype(str).str.strip().str.replace("−", "-").str.replace(decimal, ".")
    return pd.to_numeric(text, errors="coerce").to_numpy(dtype=float, na_value=np.nan)


def refuse_cell(table: Any, i: int, j: int) -> NoReturn:
    """Name a cell that should have been a number, by its row and column."""
    rows = getattr(table, "index", range(1, table.shape[0] + 1))
    column = table.columns[j] if hasattr(table, "columns") and table.columns[j] != "" else j + 1
    cell = np.array([getattr(table, "iloc", table)[i, j]], dtype=object)
    found = "is empty" if is_missing(cell)[0] else f"holds {str(cell[0])[:40]!r}"
    raise InputError(
        f"The cell at row {rows[i]}, column {column} {found}, where a number (at most 1e50 in "
        "size) is needed. Correct it, or leave its row or column out."
    )


def numbers(table: Any) -> Array:
    """The cells as numbers, none of them missing."""
    values = table
    if not isinstance(table, np.ndarray):
        decimal = table.attrs.get("decimal", ".")
        columns = (
            each.to_numpy(float, na_value=np.nan)
            if each.dtype.kind in "iufb"
            else parsed(each, decimal)
            for _, each in table.items()
        )
        values = np.column_stack(list(columns))
    if (bad := ~(np.abs(values) <= np.float64(LARGEST))).any():
        refuse_cell(table, *divmod(int(bad.argmax()), values.shape[1]))
    return values

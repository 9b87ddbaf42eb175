"""A table's columns: finding them by name, telling ids from features, and reading numbers."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from .._internal.arrays import Array
from .._internal.labels import is_missing
from ..errors import InputError

if TYPE_CHECKING:
    import pandas as pd

UNKNOWN = frozenset(
    [
        "",
        ".",
        "?",
        "na",
        "n/a",
        "#n/a",
        "#nv",
        "<na>",
        "nan",
        "null",
        "\\n",
        "<missing>",
        "<undefined>",
        "unlabelled",
        "unlabeled",
    ]
)
LABEL_NAMES = ("label", "labels", "class", "target", "y")
ID_NAME = re.compile(
    r"(?i:|#|ids?|idx|index|key|uuid|no\.|unnamed: [\d.]+|\.\.\.\d+|.*[ _.-]id|id[ _.-].*"
    r"|(row|line|record|sample|subject|patient)[ _.]?(id|no|num|number|names?)?)|.*[a-z](Id|ID)"
)
_LARGEST = 1e50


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


def identifiers(cells: Any, names: list[str], among: list[int]) -> list[int]:
    """The columns that number or name the rows. `cells` is indexed by position."""
    head = np.asarray(cells[:30, among])
    hopeful = np.ones(len(among), dtype=bool)  # a cheap first pass, since columns may be many
    if head.dtype.kind in "iuf":
        hopeful = (np.diff(np.sort(head, axis=0), axis=0) != 0).all(axis=0) & (
            head == np.round(head)
        ).all(axis=0)
    sure, distinct = [j for j in among if ID_NAME.fullmatch(names[j])], []
    for j in np.array(among, dtype=int)[hopeful].tolist():
        values = np.asarray(cells[:, j])
        if values.dtype.kind not in "iuf":
            words = set(map(str, values.tolist()))
            if len(words) == len(values) and all(re.search(r"[^\d\s.,eE+−-]", w) for w in words):
                sure.append(j)
        elif len(values) >= 10 and np.isfinite(values).all() and (values == np.round(values)).all():
            steps, gaps = np.diff(values.astype(float)), np.diff(np.sort(values))
            if (steps > 0).all() or (steps < 0).all() or (gaps == 1).all():
                sure.append(j)
            elif len(values) >= 30 and gaps.all():
                distinct.append(j)
    # Whole numbers that never repeat are ids, unless the table is full of them.
    return sorted({*sure, *(distinct if len(distinct) <= min(2, len(among) / 2) else ())})


def _parsed(column: "pd.Series", decimal: str) -> Array:
    import pandas as pd

    text = column.astype(str).str.strip().str.replace("−", "-").str.replace(decimal, ".")
    return pd.to_numeric(text, errors="coerce").to_numpy(dtype=float, na_value=np.nan)


def numbers(table: Any) -> Array:
    """The cells as numbers. The first that is not one is refused by its row and column."""
    if isinstance(table, np.ndarray):
        values, (rows, columns) = table, (range(1, size + 1) for size in table.shape)
    else:
        values, rows, columns = np.empty(table.shape), table.index, table.columns
        plain = np.array([dtype.kind in "iufb" for dtype in table.dtypes])
        values[:, plain] = table.iloc[:, plain].to_numpy(dtype=float, na_value=np.nan)
        for j in np.flatnonzero(~plain):
            values[:, j] = _parsed(table.iloc[:, j], table.attrs.get("decimal", "."))
    if not (float(values.min()) >= -_LARGEST and float(values.max()) <= _LARGEST):
        i, j = divmod(int((np.abs(values) <= np.float64(_LARGEST)).argmin()), values.shape[1])
        cell = np.array([getattr(table, "iloc", table)[i, j]], dtype=object)
        found = "is empty" if is_missing(cell)[0] else f"holds {str(cell[0])[:40]!r}"
        raise InputError(
            f"The cell at row {rows[i]}, column {j + 1 if columns[j] == '' else columns[j]} "
            f"{found}, where a number (at most 1e50 in size) is needed. Correct it, or leave its "
            "row or column out."
        )
    return values

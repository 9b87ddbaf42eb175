"""A user's partly labelled table, split into features and labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from . import _checks as check
from ._arrays import Array
from .errors import InputError
from .labels import checked_indices, encode, is_missing

if TYPE_CHECKING:
    import pandas as pd

UNKNOWN = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"])
_LABEL_NAMES = ("label", "labels", "class", "y", "target")
_ID_NAME = re.compile(
    r"(?i:|#|ids?|idx|index|key|uuid|unnamed: \d+|(row|line|record)[ _.]?(no|num|number|names?)?"
    r"|.*[ _.-]id)|.*[a-z](Id|ID)"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Numeric features for all rows, and classes for some."""

    features: Array
    labelled: Array  # row indices
    codes: Array  # each labelled row's index in `classes`
    classes: Array
    notes: tuple[str, ...]  # which columns were left out, and why


def as_dataset(
    data: Any,
    labels: Any,
    *,
    labelled: ArrayLike | None = None,
    unlabelled: Any = None,
    ignore: Sequence[Any] = (),
) -> Dataset:
    """From an array or a data frame. `labels` is a sequence, or names a column.

    A column is named by its heading, by its position from 1, or as "last".
    """
    if sparse.issparse(data):
        check.require_memory(2.0 * data.shape[0] * data.shape[1], "This table", "Use fewer rows.")
        data = data.toarray()
    if hasattr(data, "columns"):
        table, names = data, [str(name).strip() for name in data.columns]
    else:
        table = (
            data
            if getattr(data, "dtype", np.dtype(object)).kind in "iufb"
            else check.real_array("data", data)
        )
        if table.ndim < 2 or not table.size:
            raise InputError(f"`data` must have one row a point; got shape {table.shape}.")
        table = np.asarray(table).reshape(len(table), -1)  # images become rows
        names = [str(j + 1) for j in range(table.shape[1])]
    by_position = getattr(table, "iloc", table)

    left_out = {
        _position("ignore", name, names)
        for name in ([ignore] if isinstance(ignore, str) else ignore)
    }
    if np.ndim(labels) == 0:
        left_out.add(column := _label_position(labels, names))
        labels = by_position[:, column]
    notes = []
    for j in _possible_ids(by_position[:3], names):
        if j not in left_out and _is_identifier(names[j], np.asarray(by_position[:, j])):
            left_out.add(j)
            shown = f"{names[j]!r}" if names[j] and not names[j].isdigit() else j + 1
            notes.append(f"Column {shown} numbers or names the rows, so it is not a feature.")
    kept = [j for j in range(len(names)) if j not in left_out]
    if not kept:
        raise InputError("The table has no feature column.")
    features = numbers(by_position[:, kept] if left_out else table)

    decimal = getattr(table, "attrs", {}).get("decimal", ".")
    values, known = _labels(labels, unlabelled, decimal)
    expected = len(features) if labelled is None else np.size(labelled)
    if len(known) != expected:
        raise InputError(f"`labels` has {len(known)} entries where {expected} are needed.")
    rows = np.arange(expected) if labelled is None else checked_indices(labelled, len(features))
    classes, codes = encode(values, int(known.sum()))
    if unlabelled is None and labelled is None and known.all():
        _refuse_minus_one(classes, codes)
    return Dataset(
        features=features, labelled=rows[known], codes=codes, classes=classes, notes=tuple(notes)
    )


def parse_numbers(column: "pd.Series", decimal: str) -> Array:
    """Cells as floats, with NaN for those that are not numbers."""
    import pandas as pd

    text = column.astype(str).str.strip().str.replace("−", "-").str.replace(decimal, ".")
    return pd.to_numeric(text, errors="coerce").to_numpy(dtype=float, na_value=np.nan)


def numbers(table: Any) -> Array:
    """The cells as numbers. The first that is not one is refused by its row and column."""
    if isinstance(table, np.ndarray):
        values, unit, rows, columns = (
            table,
            "row",
            range(1, len(table) + 1),
            range(1, table.shape[1] + 1),
        )
    else:
        unit, rows, columns = table.index.name or "row", table.index, table.columns
        values = np.empty(table.shape)
        plain = np.array([dtype.kind in "iufb" for dtype in table.dtypes])
        values[:, plain] = table.iloc[:, plain].to_numpy(dtype=float, na_value=np.nan)
        for j in np.flatnonzero(~plain):
            values[:, j] = parse_numbers(table.iloc[:, j], table.attrs.get("decimal", "."))
    if not (values.min() >= -1e50 and values.max() <= 1e50):
        i, j = np.unravel_index((np.abs(values) <= 1e50).argmin(), values.shape)
        cell = np.array([getattr(table, "iloc", table)[i, j]], dtype=object)
        found = "is empty" if is_missing(cell)[0] else f"holds {str(cell[0])[:40]!r}"
        raise InputError(
            f"The cell at {unit} {rows[i]}, column {columns[j] or j + 1} {found}, where a number "
            "(at most 1e50 in size) is needed. Correct it, or leave its row or column out."
        )
    return values


def _position(option: str, column: Any, names: list[str]) -> int:
    wanted = str(column).strip()
    found = [j for j, name in enumerate(names) if name == wanted]
    found = found or [j for j, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if len(found) > 1:
        raise InputError(f"`{option}` {wanted!r} heads {len(found)} columns; give a position.")
    if found or wanted == "last":
        return found[0] if found else len(names) - 1
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise InputError(f"`{option}` {wanted!r} is not a column. {_listing(names)}")


def _label_position(column: Any, names: list[str]) -> int:
    if column is not None:
        return _position("label_column", column, names)
    # A column called y beside one called x is a coordinate.
    lower = [name.casefold() for name in names]
    found = [
        j
        for j, name in enumerate(lower)
        if name in _LABEL_NAMES and (name != "y" or "x" not in lower)
    ]
    if len(found) != 1:
        raise InputError(
            f"Say which column holds the classes with `label_column`. {_listing(names)}"
        )
    return found[0]


def _listing(names: list[str]) -> str:
    shown = names if len(names) <= 10 else [*names[:5], "...", *names[-3:]]
    return f"The columns are {', '.join(shown)}; a position from 1, or 'last', works too."


def _possible_ids(head: Any, names: list[str]) -> list[int]:
    """A cheap first pass, since a table may have very many columns."""
    cells = np.asarray(head)
    distinct = (
        (cells[1:] != cells[:-1]).all(axis=0) if cells.dtype.kind != "O" else [True] * len(names)
    )
    if cells.dtype.kind == "f":
        distinct &= (cells == np.round(cells)).all(axis=0)
    return [j for j, name in enumerate(names) if distinct[j] or _ID_NAME.fullmatch(name)]


def _is_identifier(name: str, values: Array) -> bool:
    if _ID_NAME.fullmatch(name):
        return True
    if values.dtype.kind not in "iuf":  # a different word in every row
        words = set(map(str, values.tolist()))
        return len(words) == len(values) and all(
            re.search(r"[^\d\s.,eE+−-]", word) for word in words
        )
    values = values.astype(float)
    if len(values) < 10 or not np.isfinite(values).all() or (values != np.round(values)).any():
        return False
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all() or (np.diff(np.sort(values)) == 1).all())


def _labels(labels: Any, unlabelled: Any, decimal: str) -> tuple[Array, Array]:
    """The known labels, as numbers if they all are, and which rows have one."""
    values = np.asarray(labels)
    if values.ndim != 1 and np.squeeze(values).ndim != 1:
        raise InputError(f"`labels` must have one entry a row; got shape {values.shape}.")
    values = values.ravel()
    known = ~is_missing(values)
    if values.dtype.kind not in "iufb":
        values = np.char.strip(values.astype(str))
        known &= ~np.isin(np.char.lower(values), [*UNKNOWN, str(unlabelled or "").lower()])
    found = _as_numbers(values[known], decimal)
    if found.dtype.kind in "if" and unlabelled is not None:
        marker = _as_numbers(np.array([str(unlabelled)]), decimal)
        if marker.dtype.kind in "if":
            known[known], found = found != marker[0], found[found != marker[0]]
    if found.dtype.kind == "U":
        spellings: dict[str, str] = {}
        for name in np.unique(found).tolist():
            if (other := spellings.setdefault(name.casefold(), name)) != name and len(name) > 1:
                raise InputError(f"The labels {other!r} and {name!r} differ only in case; use one.")
    return found, known


def _as_numbers(values: Array, decimal: str) -> Array:
    if values.dtype.kind in "bi" or not values.size:
        return values
    try:
        if values.dtype.kind == "U":
            floats = np.char.replace(np.char.replace(values, "−", "-"), decimal, ".").astype(float)
        else:
            floats = values.astype(float)
    except ValueError:
        return values
    whole = (np.abs(floats) < 2**53).all() and (floats == np.round(floats)).all()
    return floats.astype(int) if whole else floats


def _refuse_minus_one(classes: Array, codes: Array) -> None:
    """scikit-learn marks unlabelled rows with −1, which is also a common name for a class."""
    if len(classes) > 2 and classes.dtype.kind == "i" and classes[0] == -1:
        raise InputError(
            f"The label -1 ({np.count_nonzero(codes == 0)} rows) could be a class or mean unknown. "
            "Pass `unlabelled` as -1 if it means unknown, or as NA if it is a class."
        )

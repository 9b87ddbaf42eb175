"""A user's partly labelled table, split into features and labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.labels import checked_indices, encode, is_missing
from ..errors import InputError
from .columns import UNKNOWN, identifiers, label_position, numbers, position

# Each of these is a common mark for an unknown class, and also a possible name for a class.
_DOUBTFUL = ("-1", "-9", "-99", "-999", "-9999", "-", "--", "none", "missing", "unknown")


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
    keep: Sequence[Any] = (),
) -> Dataset:
    """From an array or a data frame. `labels` is a sequence, or names a column.

    A column is named by its heading, by its position from 1, or as "last".
    """
    table, names = _table(data)
    cells = getattr(table, "iloc", table)
    ignored, wanted = (
        {position(option, name, names) for name in ([given] if isinstance(given, str) else given)}
        for option, given in (("ignore", ignore), ("keep", keep))
    )
    if np.ndim(labels) == 0:
        ignored.add(column := label_position(labels, names))
        labels = cells[:, column]
    ids = identifiers(cells, names, sorted(set(range(len(names))) - ignored - wanted))
    notes = [
        f"Column {repr(names[j]) if names[j] and not names[j].isdigit() else j + 1} seems to "
        "number or name the rows, so it is left out; the keep option makes it a feature."
        for j in ids
    ]
    if not (kept := sorted(set(range(len(names))) - ignored - set(ids))):
        raise InputError(" ".join(["The table has no feature column.", *notes[:2]]))
    features = numbers(table if len(kept) == len(names) else cells[:, kept])

    _refuse_totals(features, getattr(table, "index", range(1, len(features) + 1))[-1])

    values, known = _labels(labels, unlabelled, getattr(table, "attrs", {}).get("decimal", "."))
    expected = len(features) if labelled is None else np.size(labelled)
    if len(known) != expected:
        raise InputError(f"`labels` has {len(known)} entries where {expected} are needed.")
    rows = np.arange(expected) if labelled is None else checked_indices(labelled, len(features))
    classes, codes = encode(values, int(known.sum()))
    if unlabelled is None and labelled is None and known.all() and len(classes) > 2:
        _refuse_doubtful(classes, codes)
    return Dataset(
        features=features, labelled=rows[known], codes=codes, classes=classes, notes=tuple(notes)
    )


def _refuse_totals(features: Array, last_row: Any) -> None:
    """A spreadsheet's row of totals would pass for one far-off unlabelled point."""
    last, sums = features[-1], features[:-1].sum(axis=0, dtype=float)
    if len(features) > 10 and np.allclose(last, sums, rtol=1e-3, atol=0) and last.any():
        raise InputError(f"Row {last_row} holds the totals of the columns; remove it.")


def _table(data: Any) -> tuple[Any, list[str]]:
    """A data frame or a matrix, and the names of its columns."""
    if hasattr(data, "columns") and len(data):
        return data, [str(name).strip() for name in data.columns]
    if sparse.issparse(data):
        check.require_memory(2.0 * data.shape[0] * data.shape[1], "This table", "Use fewer rows.")
        data = data.toarray()
    numeric = isinstance(data, np.ndarray) and data.dtype.kind in "iufb"  # these are not copied
    array = np.asarray(data) if numeric else check.real_array("data", data)
    if array.ndim < 2 or not array.size:
        raise InputError(f"`data` must have one row a point; got shape {array.shape}.")
    array = array.reshape(len(array), -1)  # images become rows
    return array, [str(j + 1) for j in range(array.shape[1])]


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


def _refuse_doubtful(classes: Array, codes: Array) -> None:
    for k, name in enumerate(map(str, classes.tolist())):
        if name.casefold() in _DOUBTFUL:
            raise InputError(
                f"The label {name} ({np.count_nonzero(codes == k)} rows) could be a class or mean "
                f"unknown. Pass `unlabelled` as {name} if it means unknown, or NA if it is a class."
            )

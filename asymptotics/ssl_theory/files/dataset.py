"""A user's partly labelled table, split into features and labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from .._internal.labels import checked_indices
from ..errors import InputError
from .classes import read_classes
from .columns import label_position, position
from .preparation import Record, from_array, from_frame


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Numeric features for all rows, and classes for some.

    Attributes
    ----------
    features : ndarray or sparse matrix
    labelled : ndarray
        Row indices.
    codes : ndarray
        Each labelled row's index in `classes`.
    classes : ndarray
        The user's labels, sorted.
    notes : tuple of str
        What was done to the columns, and what looks amiss.
    row_names : ndarray or None
        The first column that was left out as an id.
    """

    features: Array | sparse.csr_array
    labelled: Array
    codes: Array
    classes: Array
    notes: tuple[str, ...]
    row_names: Array | None = None


@underflow_ignored
def as_dataset(
    data: Any,
    labels: Any,
    *,
    labelled: ArrayLike | None = None,
    unlabelled: Any = None,
    ignore: Sequence[Any] = (),
    keep: Sequence[Any] = (),
) -> Dataset:
    """Split a table into numeric features and labels.

    Gaps are filled with the median. In a data frame, categories are encoded, and dates and columns
    that number or name the rows are left out. An array's columns are all kept.

    Parameters
    ----------
    data : array_like, sparse matrix, data frame or None
        One row a point; images are flattened. None stands for no features.
    labels : array_like, str or int
        One entry a row, with None, NaN, empty text or a mask where the class is unknown. Or a
        column: its heading, its position from 1, or "last".
    labelled : array_like of int, optional
        The rows that `labels` is for, if it lists only those.
    unlabelled : optional
        One more label that means unknown.
    ignore, keep : sequence, optional
        Columns to leave out, and columns to keep although they look like ids.

    Returns
    -------
    Dataset
    """
    table, names = _table(np.empty((np.size(labels), 0)) if data is None else data)
    ignored, wanted = (
        _positions(option, given, names) for option, given in (("ignore", ignore), ("keep", keep))
    )
    is_frame, record = hasattr(table, "columns"), Record()
    cells = table.iloc if is_frame else table
    if np.ndim(labels) == 0:
        ignored.add(column := label_position(labels, names))
        labels = cells[:, [column]].toarray() if sparse.issparse(table) else cells[:, column]
    kept = sorted(set(range(len(names))) - ignored)
    chosen = cells[:, kept] if ignored else table
    if is_frame:
        features, row_names = from_frame(
            chosen, {i for i, j in enumerate(kept) if j in wanted}, record
        )
    else:
        features, row_names = from_array(chosen, record), None

    decimal = table.attrs.get("decimal", ".") if is_frame else "."
    expected = table.shape[0] if labelled is None else np.size(labelled)
    if np.size(labels) != expected:
        raise InputError(f"`labels` has {np.size(labels)} entries where {expected} are needed.")
    found = read_classes(labels, unlabelled, decimal, all_known=labelled is not None)
    rows = np.arange(expected) if labelled is None else checked_indices(labelled, table.shape[0])
    return Dataset(
        features=features,
        labelled=rows[found.known],
        codes=found.codes,
        classes=found.names,
        notes=(*record.notes, *found.notes),
        row_names=row_names,
    )


def _positions(option: str, given: Any, names: list[str]) -> set[int]:
    if not isinstance(given, Iterable):
        raise InputError(f"`{option}` must be a list of columns, such as [{given!r}].")
    return {
        position(option, name, names) for name in ([given] if isinstance(given, str) else given)
    }


def _table(data: Any) -> tuple[Any, list[str]]:
    """A data frame or a matrix, and the names of its columns."""
    if hasattr(data, "columns") and len(data):
        return data, [str(name).strip() for name in data.columns]
    if sparse.issparse(data):
        array = sparse.csr_array(data)
    elif np.ma.isMA(data):
        array = np.ma.filled(np.ma.asarray(data, dtype=float), np.nan)
    elif isinstance(data, np.ndarray) and data.dtype.kind in "iufb":  # these are not copied
        array = np.asarray(data)
    else:
        array = check.real_array("data", data, gaps=True)
    if array.ndim < 2 or not array.shape[0]:
        raise InputError(f"`data` must have one row a point; got shape {array.shape}.")
    array = array.reshape(array.shape[0], int(np.prod(array.shape[1:])))  # images become rows
    return array, [str(j + 1) for j in range(array.shape[1])]

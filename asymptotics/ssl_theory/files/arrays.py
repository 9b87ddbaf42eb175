"""Vectors, matrices and data sets from any supported file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._internal.arrays import Array
from ..errors import InputError
from .binary import SUFFIXES, read_variables
from .columns import ID_NAME, LABEL_NAMES, numbers
from .dataset import Dataset, as_dataset
from .layout import is_word
from .paths import PathLike, reading
from .text import read_table


def _locate(source: PathLike) -> tuple[Path, str | None]:
    """Split "file.npz:name" into the file and the variable."""
    file, _, name = str(source).rpartition(":")
    if Path(file).suffix.lower() in SUFFIXES and not Path(source).exists():
        return Path(file), name
    if (suffix := Path(source).suffix.lower()) in (".pkl", ".pickle", ".xlsx", ".xls", ".parquet"):
        raise InputError(f"{suffix} files are not read. Save it as CSV, .npy, .npz or .mat.")
    return Path(source), None


def _pick(variables: dict[str, Array], name: str | None, least_axes: int) -> Array:
    """The named array, or the only one that could be meant."""
    fitting = [
        key
        for key, a in variables.items()
        if a.dtype.kind in "iufbc" and a.squeeze().ndim >= least_axes
    ]
    if name not in variables and (name is not None or len(fitting) != 1):
        listing = ", ".join(f"{key} {a.shape}" for key, a in variables.items()) or "nothing"
        raise InputError(f"It holds {listing}. Name a numeric array, as in FILE:NAME.")
    array = variables[name or fitting[0]]
    if array.dtype.kind not in "iufb" or not array.size:
        raise InputError(
            f"The array must hold real numbers; it holds {array.size} of {array.dtype}."
        )
    return array


def read_array(source: PathLike) -> Array:
    """A number, vector or matrix from text, .npy, .npz or .mat; row and column names are dropped.

    A single row or column is a vector. "file.npz:name" picks one of several arrays.
    """
    with reading(source):
        path, name = _locate(source)
        if path.suffix.lower() in SUFFIXES:
            array = _pick(read_variables(path), name, 0).squeeze()
            return (
                numbers(array.reshape(len(np.atleast_1d(array)), -1))
                .reshape(array.shape)
                .astype(float)
            )
        table = read_table(path)
        if table.shape[1] > 1 and _names_rows(table):
            table = table.iloc[:, 1:]
        return numbers(table).squeeze()


def _names_rows(table: Any) -> bool:
    heading, first = table.columns[0], table.iloc[:, 0].dropna()
    words = len(first) == len(table) and all(is_word(str(cell)) for cell in first)
    return words or bool(ID_NAME.fullmatch(heading)) or heading.casefold() in LABEL_NAMES[:-1]


def read_dataset(
    source: PathLike,
    *,
    label_column: Any = None,
    unlabelled: Any = None,
    ignore: Sequence[Any] = (),
    keep: Sequence[Any] = (),
) -> Dataset:
    """A table with one row a point. In .npz and .mat files the labels may be an array of their own.

    Rows with an empty or NA label, or the label `unlabelled`, have no class. Columns that number
    or name the rows are left out, and `.notes` says so, unless they are in `keep`.
    """
    columns = {"unlabelled": unlabelled, "ignore": ignore, "keep": keep}
    with reading(source):
        path, name = _locate(source)
        if path.suffix.lower() not in SUFFIXES:
            return as_dataset(read_table(path), label_column, **columns)
        variables = read_variables(path)
        table = _pick(variables, name, 2)
        shapes = {a.squeeze().shape for a in variables.values()}
        if table.ndim == 2 and table.shape[:1] not in shapes and table.shape[1:] in shapes:
            table = table.T  # MATLAB users often keep one point a column
        vectors = [a for a in variables.values() if a.squeeze().shape == table.shape[:1]]
        labels = variables.get(label_column, label_column)
        if label_column is None and len(vectors) == 1:
            labels = vectors[0]
        elif label_column is None and len(variables) > 1:
            raise InputError(
                f"Name the array of {len(table)} labels with `label_column`; it holds "
                + ", ".join(f"{key} {a.shape}" for key, a in variables.items())
            )
        return as_dataset(table, labels, **columns)

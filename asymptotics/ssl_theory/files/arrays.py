"""Vectors, matrices and data sets from any supported file."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from .._internal import checks as check
from .._internal.arrays import Array
from ..errors import InputError
from . import binary
from .columns import ID_NAME, LABEL_NAMES, label_position, numbers
from .dataset import Dataset, as_dataset
from .layout import is_word
from .paths import PathLike, reading
from .sources import ARRAYS, LIBSVM, Source
from .text import parse_table

_FRAMES = {".parquet": binary.read_parquet, ".pq": binary.read_parquet, ".arff": binary.read_arff}
_SHEETS = (".xlsx", ".xlsm")
COLUMNAR = (*_FRAMES, *_SHEETS)


def read_frame(
    source: Source,
    header: bool | None,
    kept_as_text: Callable[[list[str]], list[int]] = lambda names: [],
) -> Any:
    """A data frame, from any format that has columns."""
    if reader := _FRAMES.get(source.suffix):
        frame = reader(source)
        if not frame.size:
            raise InputError("No row of data was found in it.")
        return frame.set_axis(range(1, len(frame) + 1)).rename(columns=str)
    text = binary.sheet_as_text(source) if source.suffix in _SHEETS else source.text()
    return parse_table(text, header, kept_as_text)


def _shape(array: Any) -> tuple[int, ...]:
    return () if array is binary.PICKLED else tuple(n for n in array.shape if n != 1)


def _listing(variables: dict[str, Any]) -> str:
    shapes = (
        f"{key} {'(pickled)' if a is binary.PICKLED else a.shape}" for key, a in variables.items()
    )
    return ", ".join(shapes) or "nothing"


def named(variables: dict[str, Any], name: str) -> Any:
    if variables[name] is binary.PICKLED:
        raise InputError(
            "This holds pickled objects, which are never loaded because they can run code. "
            "Save plain numbers or text: numpy.save(name, array.astype(float))."
        )
    return variables[name]


def pick(variables: dict[str, Any], name: str | None, least_axes: int) -> Any:
    """The named array, or the only one that could be meant."""
    numeric = (
        k for k, a in variables.items() if a is not binary.PICKLED and a.dtype.kind in "iufbc"
    )
    fitting = [key for key in numeric if len(_shape(variables[key])) >= least_axes]
    fitting = fitting or [key for key, a in variables.items() if a is binary.PICKLED]
    if name not in variables and (name is not None or len(fitting) != 1):
        raise InputError(f"It holds {_listing(variables)}. Name a numeric array, as in FILE:NAME.")
    array = named(variables, name or fitting[0])
    if array.dtype.kind not in "iufb" or 0 in array.shape:
        raise InputError(
            f"The array must hold real numbers; it holds {array.size} of {array.dtype}."
        )
    return array


def read_array(
    source: PathLike, *, header: bool | None = None, row_names: bool | None = None
) -> Array:
    """A number, a vector or a matrix from a file. Row and column names are dropped.

    Parameters
    ----------
    source : path
        "-" is standard input, and "file.npz:name" picks one of several arrays or sheets.
    header, row_names : bool, optional
        Whether the first row, or the first column, holds names. They are needed only where the
        file could be read both ways, and is refused without them.

    Returns
    -------
    ndarray
        A single row or column is a vector.
    """
    with reading(source):
        file = Source.of(source)
        if file.suffix in ARRAYS:
            array = pick(binary.read_variables(file), file.name, 0)
            array = (check.matrix("matrix", array) if sparse.issparse(array) else array).squeeze()
            return (
                numbers(array.reshape(len(np.atleast_1d(array)), -1))
                .reshape(array.shape)
                .astype(float)
            )
        table = read_frame(file, header)
        if table.shape[1] > 1 and (_names_rows(table) if row_names is None else row_names):
            table = table.iloc[:, 1:]
        return numbers(table).squeeze()


def _names_rows(table: Any) -> bool:
    heading, first = table.columns[0], table.iloc[:, 0].dropna()
    words = len(first) == len(table) and all(is_word(str(cell)) for cell in first)
    if words or ID_NAME.fullmatch(heading) or heading.casefold() in LABEL_NAMES[:-1]:
        return True
    stems = [re.sub(r"[\d.]+", "", name) for name in table.columns]
    apart = stems[0] not in stems[1:] and len(set(stems[1:])) == 1 and len(stems) > 2
    only_whole = [dtype.kind == "i" for dtype in table.dtypes] == [True] + [False] * (
        len(stems) - 1
    )
    if (
        first.dtype.kind == "i"
        and first.is_unique
        and len(first) > 1
        and (apart or (only_whole and len(stems) > 3 and table.attrs.get("headed")))
    ):
        raise InputError(
            f"Column {heading} could name the rows or hold values. Say which with `row_names`."
        )
    return False


def read_dataset(
    source: PathLike,
    *,
    label_column: Any = None,
    unlabelled: Any = None,
    ignore: Sequence[Any] = (),
    keep: Sequence[Any] = (),
    header: bool | None = None,
) -> Dataset:
    """A table with one row a point, prepared as `as_dataset` does.

    Parameters
    ----------
    source : path
        "-" is standard input, and "file.npz:name" picks one of several arrays or sheets.
    label_column : str or int, optional
        A heading, a position from 1, "last", or the name of an array. By default the column called
        label, class, target or y, or the one array that fits.
    unlabelled : optional
        A label that means unknown, besides an empty one and NA.
    ignore, keep : sequence, optional
        Columns to leave out, and columns to keep although they look like ids.
    header : bool, optional
        Whether the first row holds names, where it could be read both ways.

    Returns
    -------
    Dataset
    """

    def label_columns(names: list[str]) -> list[int]:
        """The labels and the ids, whose spelling matters."""
        found = [j for j, name in enumerate(names) if name and ID_NAME.fullmatch(name.strip())]
        with suppress(InputError):  # as_dataset reports it
            found.append(label_position(label_column, names))
        return found

    columns = {"unlabelled": unlabelled, "ignore": ignore, "keep": keep}
    with reading(source):
        file = Source.of(source)
        if file.suffix not in (*ARRAYS, *LIBSVM):
            return as_dataset(read_frame(file, header, label_columns), label_column, **columns)
        variables = (
            binary.read_libsvm(file) if file.suffix in LIBSVM else binary.read_variables(file)
        )
        return as_dataset(*_table_and_labels(variables, file.name, label_column), **columns)


def _table_and_labels(variables: dict[str, Any], name: str | None, label: Any) -> tuple[Any, Any]:
    vectors = {key: _shape(a)[0] for key, a in variables.items() if len(_shape(a)) == 1}
    vectors = {label: vectors[label]} if label in vectors else vectors
    tables = {
        key: a
        for key, a in variables.items()
        if key == name or ({*_shape(a)[:2]} & {*vectors.values()} and key not in vectors)
    }
    if name in vectors or (len(vectors) == 1 and not tables):  # labels alone, to go with a graph
        return None, variables[name or next(iter(vectors))]
    table = pick(tables or variables, name, 2)
    if (
        table.ndim == 2
        and table.shape[0] not in vectors.values()
        and table.shape[1] in vectors.values()
    ):
        table = table.T  # MATLAB users often keep one point a column
    fitting = [key for key, length in vectors.items() if length == table.shape[0]]
    if label in variables or (label is None and len(fitting) == 1):
        return table, named(variables, label or fitting[0])
    if label is None and len(variables) > 1:
        raise InputError(
            f"Name the array of {table.shape[0]} labels with `label_column`; it holds "
            f"{_listing(variables)}."
        )
    return table, label

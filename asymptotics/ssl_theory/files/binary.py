"""The formats that are not text. Nothing is ever unpickled."""

import io
import pickle
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from .._internal.checks import require_memory
from ..errors import InputError
from .sources import Source

if TYPE_CHECKING:
    import pandas as pd

PICKLED = object()  # stands for an array that was left unread


@contextmanager
def opened(source: Source) -> Iterator[IO[bytes]]:
    """The bytes, for a library that raises any of a dozen errors on a damaged file."""
    with source.open() as stream:
        try:
            yield stream
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise InputError(f"This is not a whole {source.suffix} file ({error}).") from error


def read_variables(source: Source) -> dict[str, Any]:
    """The arrays of a .npy, .npz or .mat file by name. Sparse ones stay so."""
    with opened(source) as stream:
        start = stream.read(20)
        stream.seek(0)
        if start.startswith((b"MATLAB 7.3", b"\x89HDF")):
            raise InputError("This is a MATLAB v7.3 (HDF5) file. Save it with save(name, '-v7').")
        if source.suffix == ".mat":
            return _from_matlab(stream)
        if start.startswith(b"PK"):
            return _from_archive(stream, source.path.stem)
        if start.startswith(pickle.PROTO) or _holds_objects(stream):
            return {source.path.stem: PICKLED}
        stream.seek(0)
        mapped = source.path.is_file() and not source.is_zipped
        return {
            source.path.stem: np.asarray(np.load(source.path, "r") if mapped else np.load(stream))
        }


def _holds_objects(stream: IO[bytes]) -> bool:
    old = npy.read_magic(stream) == (1, 0)
    return (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)[2].hasobject


def _from_archive(stream: IO[bytes], name: str) -> dict[str, Any]:
    archive = zipfile.ZipFile(stream)
    size = sum(member.file_size for member in archive.infolist())
    require_memory(size / 4, "Unpacking it", "Save fewer rows.")
    if {"format.npy", "shape.npy", "data.npy"} <= set(archive.namelist()):
        stream.seek(0)
        return {name: sparse.csr_array(sparse.load_npz(stream))}
    return {
        member.removesuffix(".npy"): PICKLED
        if _holds_objects(archive.open(member))
        else npy.read_array(archive.open(member))
        for member in archive.namelist()
    }


def _from_matlab(stream: IO[bytes]) -> dict[str, Any]:
    from scipy.io import loadmat

    variables = {}
    for name, value in loadmat(stream, squeeze_me=True).items():
        value = sparse.csr_array(value) if sparse.issparse(value) else np.asarray(value)
        if value.dtype == object:  # a cell array of class names, with [] where unknown
            value = np.array([str(cell) if np.size(cell) else "" for cell in value.flat])
        if not name.startswith("__"):
            variables[name] = value
    return variables


def read_libsvm(source: Source) -> dict[str, Any]:
    from sklearn.datasets import load_svmlight_file

    with opened(source) as stream:
        features, labels = load_svmlight_file(stream)
    return {"features": sparse.csr_array(features), "labels": labels}


def read_parquet(source: Source) -> "pd.DataFrame":
    import pandas as pd

    with opened(source) as stream:
        return pd.read_parquet(stream)


def read_arff(source: Source) -> "pd.DataFrame":
    import arff
    import pandas as pd

    text = re.sub(r"(?im)^(@attribute\s.*\s)date(\s+[\"'y].*)?\s*$", r"\1string", source.text())
    try:
        content = arff.load(io.StringIO(text, newline=None))
    except (arff.ArffException, ValueError) as error:
        raise InputError(f"This is not a whole .arff file ({error}).") from error
    names, kinds = zip(*content["attributes"], strict=True)
    frame = pd.DataFrame(content["data"], columns=names)
    return frame.astype(
        {
            name: "category"
            for name, kind in zip(names, kinds, strict=True)
            if isinstance(kind, list)
        }
    )


def sheet_as_text(source: Source) -> str:
    """An Excel sheet as CSV, since it can have all of a text file's titles and blank rows."""
    import pandas as pd

    with opened(source) as stream, pd.ExcelFile(stream, engine="openpyxl") as book:
        sheets = {
            name: book.parse(name, header=None, dtype=object, na_filter=False)
            for name in book.sheet_names
            if source.name in (None, name)
        }
        filled = [sheet for sheet in sheets.values() if sheet.size]
        if len(filled) != 1:
            raise InputError(
                f"Name one of its sheets, as in FILE:NAME: {', '.join(book.sheet_names)}."
            )
    return filled[0].to_csv(sep=";", header=False, index=False)

"""The numeric arrays in .npy, .npz and .mat files. Nothing is ever unpickled."""

import pickle
import zipfile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from .._internal.arrays import Array
from .._internal.checks import require_memory
from ..errors import InputError

SUFFIXES = (".npy", ".npz", ".mat")


def read_variables(path: Path) -> dict[str, Array]:
    """Every array in the file, by name."""
    with path.open("rb") as stream:
        start = stream.read(20)
    if start.startswith((b"MATLAB 7.3", b"\x89HDF")):
        raise InputError("This is a MATLAB v7.3 (HDF5) file. Save it with save(name, '-v7').")
    try:
        return _from_matlab(path) if path.suffix.lower() == ".mat" else _from_numpy(path)
    except (InputError, MemoryError):
        raise
    # numpy, zipfile and scipy raise a dozen kinds of error for a damaged file.
    except Exception as error:
        raise InputError(f"This is not a whole {path.suffix} file ({error}).") from error


def _from_numpy(path: Path) -> dict[str, Array]:
    if not zipfile.is_zipfile(path):
        with path.open("rb") as stream:
            _refuse_pickles(stream)
        return {path.stem: np.asarray(np.load(path, mmap_mode="r"))}
    with np.load(path) as content:
        size = sum(member.file_size for member in content.zip.infolist())
        require_memory(size / 4, "Unpacking it", "Save fewer rows.")
        for member in content.zip.namelist():
            with content.zip.open(member) as stream:
                _refuse_pickles(stream)
        return {name: np.asarray(content[name]) for name in content.files}


def _refuse_pickles(stream: IO[bytes]) -> None:
    pickled = stream.read(1) == pickle.PROTO
    if not pickled:
        stream.seek(0)
        old = npy.read_magic(stream) == (1, 0)
        pickled = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)[
            2
        ].hasobject
    if pickled:
        raise InputError(
            "This holds pickled objects, which are never loaded because they can run code. "
            "Save plain numbers or text: numpy.save(name, array.astype(float))."
        )


def _from_matlab(path: Path) -> dict[str, Array]:
    from scipy.io import loadmat

    variables = {}
    for name, value in loadmat(path, squeeze_me=True).items():
        if sparse.issparse(value):
            require_memory(float(value.shape[0]) * value.shape[1], f"{name}", "Save fewer rows.")
            value = value.toarray()
        value = np.asarray(value)
        if value.dtype == object:  # a cell array of class names, with [] where unknown
            value = np.array([str(cell) if np.size(cell) else "" for cell in value.flat])
        if not name.startswith("__"):
            variables[name] = value
    return variables

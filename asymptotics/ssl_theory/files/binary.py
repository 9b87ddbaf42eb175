"""The numeric arrays in .npy, .npz and .mat files. Nothing is ever unpickled."""

from pathlib import Path

import numpy as np
from scipy import sparse

from .._arrays import Array
from .._checks import require_memory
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
        if "pickle" in str(error).lower() or "Python objects" in str(error):
            raise InputError(
                "This holds pickled objects, which are never loaded because they can run code. "
                "Save plain numbers or text: numpy.save(name, array.astype(float))."
            ) from error
        raise InputError(f"This is not a whole {path.suffix} file ({error}).") from error


def _from_numpy(path: Path) -> dict[str, Array]:
    content = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(content, np.ndarray):
        return {path.stem: np.asarray(content)}
    with content:
        size = sum(member.file_size for member in content.zip.infolist())
        require_memory(size / 4, "Unpacking it", "Save fewer rows.")
        return {name: np.asarray(content[name]) for name in content.files}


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

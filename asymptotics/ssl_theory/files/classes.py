"""A column of labels as people write it: which rows have a class, and which names are one class."""

import re
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np

from .._internal.arrays import Array
from .._internal.labels import encode, is_missing
from ..errors import InputError

UNKNOWN = frozenset(
    [
        r".",
        r"?",
        r"na",
        r"n/a",
        r"#n/a",
        r"#nv",
        r"<na>",
        r"nan",
        r"nat",
        r"null",
        r"\n",
        r"<missing>",
        r"<undefined>",
        r"unlabelled",
        r"unlabeled",
    ]
) | {""}
# Each of these is a common mark for an unknown class, and also a possible name for a class.
_DOUBTFUL = ("-1", "-9", "-99", "-999", "-9999", "-", "--", "none", "missing", "unknown")
_MARKS = " .,;:*_`\"'"
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\xad]")


@dataclass(frozen=True, eq=False)
class Classes:
    known: Array  # which entries have a class
    codes: Array
    names: Array
    notes: list[str]


def tidy(text: str) -> str:
    """One spelling for text that looks the same."""
    return " ".join(_INVISIBLE.sub("", normalize("NFKC", text)).replace("−", "-").split())


def read_classes(labels: Any, unlabelled: Any, decimal: str, *, all_known: bool) -> Classes:
    """`all_known` says that the caller listed only labelled rows, so that no value is a mark."""
    values = np.asarray(labels)
    if values.ndim != 1 and np.squeeze(values).ndim != 1:
        raise InputError(f"`labels` must have one entry a row; got shape {values.shape}.")
    values, notes = values.ravel(), []
    known = (
        ~is_missing(values) & ~np.ma.getmaskarray(labels).ravel()
        if np.ma.isMA(labels)
        else ~is_missing(values)
    )
    marker = None if unlabelled is None else tidy(str(unlabelled))
    if values.dtype.kind not in "iufb":
        spellings, index = np.unique(values.astype(str), return_inverse=True)
        values = np.array([tidy(text) for text in spellings.tolist()])[index]
        known &= ~np.isin(np.char.lower(values), [*UNKNOWN, (marker or "").lower()])
        notes = _check_spellings(np.unique(values[known]).tolist(), decimal)
    found = _as_numbers(values[known], decimal)
    if values.dtype.kind == "U" and len(spelled := np.unique(values[known])) == len(
        np.unique(found)
    ):
        found = values[known] if any(re.match(r"0\d", name) for name in spelled) else found  # codes
    if marker and found.dtype.kind in "if":
        number = _as_numbers(np.array([marker]), decimal)
        if number.dtype.kind in "if":
            known[known], found = found != number[0], found[found != number[0]]
    names, codes = encode(found, len(found))
    for k, name in enumerate(map(str, names.tolist())):
        if name.casefold() in _DOUBTFUL and marker is None and not all_known and len(names) > 2:
            raise InputError(
                f"The label {name} ({np.count_nonzero(codes == k)} rows) could be a class or mean "
                f"unknown. Pass `unlabelled` as {name} if it means unknown, or NA if it is a class."
            )
    return Classes(known, codes, names, notes)


def _check_spellings(names: list[str], decimal: str) -> list[str]:
    """Refuse two names that may or may not be one class."""
    numbers, seen, notes = _as_numbers(np.array(names), decimal), dict[Any, str](), []
    keys = (
        [name.casefold().strip(_MARKS) or name for name in names]
        if numbers.dtype.kind == "U"
        else numbers.tolist()
    )
    for key, name in zip(keys, names, strict=True):
        other = seen.setdefault(key, name)
        if other == name or numbers.dtype.kind == "i":  # 1 and 1.0 are one class
            continue
        how = "differ only in case or punctuation" if isinstance(key, str) else "are one number"
        if len(name) > 1:
            raise InputError(f"The labels {other!r} and {name!r} {how}. Use one, or rename them.")
        notes.append(f"The labels {other!r} and {name!r} {how}, and are taken as two classes.")
    return notes[:1]


def _as_numbers(values: Array, decimal: str) -> Array:
    if values.dtype.kind in "biu" or not values.size:
        return values.astype(int) if values.dtype.kind == "u" else values
    try:
        floats = (
            np.char.replace(values, decimal, ".") if values.dtype.kind == "U" else values
        ).astype(float)
    except ValueError:
        return values
    whole = (np.abs(floats) < 2**53).all() and (floats == np.round(floats)).all()
    return floats.astype(int) if whole else floats

"""From a table's columns to numeric features, with a record of all that was done."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from .._internal import checks as check
from .._internal.arrays import Array
from ..errors import InputError
from .classes import UNKNOWN, tidy
from .columns import ID_NAME, LARGEST, parsed, refuse_cell
from .layout import is_word

if TYPE_CHECKING:
    import pandas as pd

_DATE = re.compile(
    r"\d{1,4}([-/.])(\d\d?|[A-Za-z]{3})\1\d{1,4}([ T].*)?|\d\d?:\d\d(:\d\d)?|"
    r"[A-Za-z]{3,9} \d\d?, \d{4}|\d\d? [A-Za-z]{3,9} \d{4}"
).fullmatch
_MOST_CATEGORIES = 100  # of one column; the rarest beyond these become one
_FAR = 50  # times the spread of the other cells, or of the other columns


@dataclass
class Record:
    """What was done to which columns, and what looks amiss."""

    done: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    doubts: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        def listed(names: list[str]) -> str:
            return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")

        line = "; ".join(action.format(listed(names)) for action, names in self.done.items())
        return ([f"Columns: {line}."] if line else []) + self.doubts


def counts_rows(values: Array) -> bool:
    """Whether a column holds each number of a run exactly once."""
    return (
        len(values) >= 10
        and np.ptp(values) == len(values) - 1
        and (np.diff(np.sort(values)) == 1).all()
    )


def from_frame(
    frame: "pd.DataFrame", wanted: set[int], record: Record
) -> tuple[Array, Array | None]:
    """The features, and the first column that names the rows. Those `wanted` are never left out."""
    check.require_memory(2.0 * frame.size, "This table", "Use fewer rows.")
    features, categories, ids = np.empty(frame.shape, order="F"), {}, []
    names: list[str] = []
    for j, heading in enumerate(frame.columns):
        name = str(heading).strip() or str(j + 1)
        if (
            ID_NAME.fullmatch(str(heading).strip())
            and j not in wanted
            and not _is_measured(frame, j)
        ):
            ids.append(j)
            continue
        values, text = _numbers_or_text(frame, j)
        if text is None and counts_rows(values) and j not in wanted:
            ids.append(j)
        elif text is None and np.isnan(values).all():
            record.done["left out {}, as empty"].append(name)
        elif text is None:
            features[:, len(names)] = values
            names.append(name)
        elif j not in wanted and all(map(_DATE, given := text[text != ""].tolist()[:100])):
            record.done["left out the dates in {}"].append(name)
        elif j not in wanted and len(set(given := text[text != ""].tolist())) > max(
            0.9 * len(given), 1
        ):
            ids.append(j)
        elif len(set(text.tolist())) == 1:
            record.done["left out {}, with one value throughout"].append(name)
        else:
            categories[name] = text
    for j in ids:
        action = "left out {}, as numbering or naming the rows (the keep option keeps one)"
        record.done[action].append(str(frame.columns[j]).strip() or f"column {j + 1}")
    features = filled(features[:, : len(names)], names, frame.index, record)
    if categories:
        from sklearn.preprocessing import OneHotEncoder

        encoder = OneHotEncoder(sparse_output=False, max_categories=_MOST_CATEGORIES)
        features = np.hstack(
            [features, encoder.fit_transform(np.transpose([*categories.values()]))]
        )
        record.done["encoded the categories of {}"] += categories
    return features, frame.iloc[:, ids[0]].to_numpy() if ids else None


def _is_measured(frame: "pd.DataFrame", j: int) -> bool:
    """Whether most of its first cells have decimals, as a pipe's inner diameter does."""
    values = parsed(frame.iloc[:100, j], frame.attrs.get("decimal", "."))
    return bool(np.mean(np.nan_to_num(values, posinf=0, neginf=0) % 1 > 0) > 0.5)


def _numbers_or_text(frame: "pd.DataFrame", j: int) -> tuple[Array, Array | None]:
    """A column of numbers, with NaN in its gaps; or of tidy text, with empty gaps."""
    column = frame.iloc[:, j]
    if column.dtype.kind in "iufb" and column.dtype != "category":
        values = column.to_numpy(float, na_value=np.nan)
        bad = np.abs(values) > LARGEST
    else:
        codes, spellings = column.astype(object).factorize()
        words = [tidy(str(each)) for each in spellings]
        words = [("" if word.casefold() in UNKNOWN else word) for word in words] + [""]
        text = np.array(words)[codes]
        values = parsed(column.astype(object).where(text != ""), frame.attrs.get("decimal", "."))
        is_text = np.array([is_word(word) or bool(_DATE(word)) for word in words])[codes]
        odd = np.count_nonzero((text != "") & np.isnan(values))
        graded = len(words) <= 12 and odd > max(2, len(text) / 20)  # as in 2, 3, 4, more
        if column.dtype == "category" or graded or 2 * is_text.sum() > np.count_nonzero(text):
            return values, text
        bad = (text != "") & ~(np.abs(values) <= LARGEST)
    if bad.any():
        refuse_cell(frame, int(bad.argmax()), j)
    return values, None


def from_array(table: Any, record: Record) -> Any:
    """An array is taken as given, but for its gaps."""
    values = table.data if sparse.issparse(table) else table
    if values.size and not -LARGEST <= float(values.min()) <= float(values.max()) <= LARGEST:
        if sparse.issparse(table):
            raise InputError("The sparse table holds NaN, or a number beyond 1e50.")
        if (bad := np.abs(table) > np.float64(LARGEST)).any():
            refuse_cell(table, *divmod(int(bad.argmax()), table.shape[1]))
    names, rows = [str(j + 1) for j in range(table.shape[1])], range(1, table.shape[0] + 1)
    return table if sparse.issparse(table) else filled(table, names, rows, record)


def filled(features: Array, names: list[str], rows: Any, record: Record) -> Array:
    """Each gap filled with its column's median. Cells and columns far out of scale are noted."""
    if not features.size:
        return features
    highs, lows = (np.asarray(f(axis=0), dtype=float) for f in (features.max, features.min))
    if len(gaps := np.flatnonzero(np.isnan(highs))):
        from sklearn.impute import SimpleImputer

        features = features.copy()
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        features[:, gaps] = imputer.fit_transform(features[:, gaps].astype(float))
        highs, lows = (np.asarray(f(axis=0), dtype=float) for f in (features.max, features.min))
        record.done["filled the gaps of {} with the median"] += [names[j] for j in gaps]
    last, sums = features[-1], features[:-1].sum(axis=0, dtype=float)
    if len(features) > 10 and np.allclose(last, sums, rtol=1e-3, atol=0) and last.any():
        raise InputError(f"Row {rows[-1]} holds the totals of the columns; remove it.")
    sample = np.sort(features[:: max(len(features) // 500, 1)].astype(float), axis=0)
    low, high = sample[[len(sample) // 10, -1 - len(sample) // 10]]
    if (varies := np.flatnonzero(high > low)).size and len(features) > 20:
        spreads = (high - low)[varies]
        reach = np.maximum(highs - high, low - lows)[varies] / spreads
        if reach.max() > _FAR:
            j = varies[reach.argmax()]
            i = np.abs(features[:, j] - low[j]).argmax()
            record.doubts.append(
                f"The cell at row {rows[i]}, column {names[j]} holds {features[i, j]:g}, "
                "far from the others. If that marks a missing value, empty the cell."
            )
        if (ratio := spreads.max() / np.median(spreads)) > _FAR:
            record.doubts.append(
                f"Column {names[varies[spreads.argmax()]]} varies {ratio:.3g} times as much as "
                "most. If it is an id or a time, leave it out with the ignore option."
            )
    return features

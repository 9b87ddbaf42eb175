"""Tables in text files, read by pandas once their layout is known."""

import csv
import warnings
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from .._internal.checks import require_memory
from ..errors import InputError
from .layout import Layout, find_layout, split_line

if TYPE_CHECKING:
    import pandas as pd

_HEAD_LINES = 200


def read_table(path: Path) -> "pd.DataFrame":
    """The cells, indexed by line number, without titles, blank rows or blank outer columns."""
    size = path.stat().st_size
    require_memory(size, "Reading it as text", "Save it as .npy.")
    with path.open(encoding="utf-8-sig") as stream:
        lines = ((n, line.rstrip("\n")) for n, line in enumerate(stream, start=1))
        head = list(islice((line for line in lines if not _is_blank(line[1])), _HEAD_LINES))
        if any("\0" in line for _, line in head):
            raise UnicodeError
        try:
            layout = find_layout(head)
        except csv.Error as error:
            raise InputError(f"The rows do not form a table: {error}.") from error
        stream.seek(0)
        if layout.width == 1:  # pandas writes a missing value so, and reads it as a blank row
            for number, line in enumerate(stream, start=1):
                if line.strip() == '""' and (number == 1 or number >= layout.first_line):
                    raise InputError(f"The cell at row {number}, column 1 is empty.")
            stream.seek(0)
        frame = _parse(stream, layout)
    names = layout.header or [str(j + 1) for j in range(layout.width)]
    empty = frame.isna()
    used = [j for j, blank in enumerate(empty.all()) if not blank or (layout.header and names[j])]
    if not used:
        raise InputError("No numbers were found in it.")
    frame = frame.loc[~empty.all(axis=1)].iloc[:, used[0] : used[-1] + 1]
    frame.columns = names[used[0] : used[-1] + 1]
    frame.attrs = {"decimal": layout.decimal}
    return frame


def _is_blank(line: str) -> bool:
    return not line.strip(' \t,;|"')


def _parse(stream: TextIO, layout: Layout) -> "pd.DataFrame":
    import pandas as pd

    for _ in range(layout.first_line - 1):
        stream.readline()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            frame = pd.read_csv(
                stream,
                sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
                decimal=layout.decimal,
                header=None,
                names=range(len(layout.header) if layout.header else layout.width),
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=layout.delimiter in ",;|",
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
            )
    except (ValueError, OverflowError, pd.errors.ParserWarning) as error:
        if isinstance(error, UnicodeError):
            raise
        stream.seek(0)
        reason = str(error).strip()
        for number, line in islice(enumerate(stream, start=1), layout.first_line - 1, None):
            if (cells := len(split_line(line.rstrip("\n"), layout.delimiter))) > layout.width:
                reason = f"row {number} has {cells} cells, and the others have {layout.width}."
                break
        raise InputError(f"The rows do not form a table: {reason}") from error
    frame.index = pd.RangeIndex(layout.first_line, layout.first_line + len(frame), name="row")
    return frame

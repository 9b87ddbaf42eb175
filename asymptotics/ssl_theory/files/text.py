"""Tables in text, read by pandas once their layout is known."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from .._internal.checks import require_memory
from ..errors import InputError
from .layout import COMMENT, Layout, Line, find_layout, split_line

if TYPE_CHECKING:
    import pandas as pd

_HEAD_LINES = 200
_BYTES_A_CELL = 26  # pandas' pieces, its columns, and the array that is made of them


def parse_table(
    text: str,
    header: bool | None,
    kept_as_text: Callable[[list[str]], list[int]] = lambda names: [],
) -> "pd.DataFrame":
    """The cells, indexed by line number, without titles, comments, or blank rows and margins."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        layout = find_layout(list(islice(_lines(text), _HEAD_LINES)), header)
    except csv.Error as error:
        raise InputError(f"The rows do not form a table: {error}.") from error
    cells = float(text.count("\n")) * layout.width
    require_memory(
        (2 * len(text) + _BYTES_A_CELL * cells) / 8, "Reading it as text", "Save it as .npy."
    )
    for found in re.finditer(r'^[ \t]*""[ \t]*$', text, re.M) if layout.width == 1 else ():
        number = text.count("\n", 0, found.start()) + 1  # pandas writes a missing value so
        if (number == 1 or number >= layout.first_line) and not kept_as_text(["label"]):
            raise InputError(f"The cell at row {number}, column 1 is empty.")
    names = layout.header or [str(j + 1) for j in range(layout.width)]
    body = text.split("\n", layout.first_line - 1)[-1]
    if "#" in body or "%" in body:
        body = re.sub(f"^{COMMENT.pattern}.*", "", body, flags=re.M)
    frame = _parse(body, layout, len(names), kept_as_text(names))
    empty = frame.isna()
    used = [j for j, blank in enumerate(empty.all()) if not blank or (layout.header and names[j])]
    if not used:
        raise InputError("No row of data was found in it.")
    blank = empty.all(axis=1)
    if layout.width == 1 and kept_as_text(names):  # a list of labels, where a blank means unknown
        blank &= False
    if blank.any() or len(used) < len(names):
        frame = frame.loc[~blank].iloc[:, used[0] : used[-1] + 1]
    frame.columns = names[used[0] : used[-1] + 1]
    frame.attrs = {"decimal": layout.decimal, "headed": layout.header is not None}
    return frame


def _lines(text: str) -> Iterator[Line]:
    """The lines that are not blank. Of a run of comments, only the last may be a header."""
    comment = None
    for number, found in enumerate(re.finditer(r"[^\n]*\n?", text), start=1):
        line = found[0].rstrip("\n")
        if COMMENT.match(line):
            comment = number, line
        elif line.strip(' \t,;|"'):
            yield from [comment] if comment else ()
            yield number, line
            comment = None


def _parse(body: str, layout: Layout, width: int, as_text: list[int]) -> "pd.DataFrame":
    import pandas as pd

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such columns are parsed again
            frame = pd.read_csv(
                io.BytesIO(body.encode()),
                sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
                decimal=layout.decimal,
                header=None,
                names=range(width),
                dtype=dict.fromkeys(as_text, object) or None,
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=layout.delimiter in ",;|",
                keep_default_na=False,
                na_values=[""],
            )
    except (ValueError, OverflowError, pd.errors.ParserWarning) as error:
        reason = str(error).strip()
        for number, line in enumerate(body.split("\n"), start=layout.first_line):
            if (cells := len(split_line(line[:100_000], layout.delimiter))) > width:
                reason = f"row {number} has {cells} cells, and the others have {width}."
                break
        raise InputError(f"The rows do not form a table: {reason}") from error
    frame.index = pd.RangeIndex(layout.first_line, layout.first_line + len(frame), name="row")
    return frame

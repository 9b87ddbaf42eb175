"""Tables in text files: find the layout in the first lines, and let pandas read the rest."""

import csv
import re
import warnings
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from .._checks import require_memory
from ..dataset import UNKNOWN
from ..errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_ENCODING = "utf-8-sig"
_HEAD_LINES = 200
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_COMMA_DECIMAL = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class _Layout:
    delimiter: str  # a space stands for any run of blanks
    decimal: str
    first_line: int  # of the data, from 1
    names: list[str]
    has_header: bool


def read_table(path: Path) -> "pd.DataFrame":
    """The cells, indexed by line number, without titles, blank rows or blank columns."""
    import pandas as pd

    size = path.stat().st_size
    require_memory(size, "Reading it as text", "Save it as .npy.")
    with path.open(encoding=_ENCODING) as stream:
        lines = ((n, line.rstrip("\n")) for n, line in enumerate(stream, start=1))
        head = list(islice(((n, line) for n, line in lines if line.strip(' \t,;"')), _HEAD_LINES))
        if any("\0" in line for _, line in head):
            raise UnicodeError
        try:
            layout = _find_layout(head)
            stream.seek(0)
            for _ in range(layout.first_line - 1):
                stream.readline()
            with warnings.catch_warnings():
                warnings.simplefilter("error", pd.errors.ParserWarning)
                frame = pd.read_csv(
                    stream,
                    sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
                    decimal=layout.decimal,
                    header=None,
                    names=range(len(layout.names)),
                    index_col=False,
                    skip_blank_lines=False,
                    skipinitialspace=layout.delimiter in ",;",
                    keep_default_na=False,
                    na_values=[""],
                    low_memory=False,
                    # Exact parsing is three times slower, and one last bit is nothing to big data.
                    float_precision="round_trip" if size < 2e7 else None,
                )
        except (csv.Error, pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise InputError(f"The rows do not form a table: {_located(error, head)}") from error
    frame.index = pd.RangeIndex(layout.first_line, layout.first_line + len(frame), name="row")
    empty = frame.isna()
    kept = [
        j
        for j, blank in enumerate(empty.all())
        if not blank or (layout.has_header and layout.names[j])
    ]
    frame = frame.loc[~empty.all(axis=1), kept]
    frame.columns = [layout.names[j] for j in kept]
    frame.attrs = {"decimal": layout.decimal, "has_header": layout.has_header}
    return frame


def _located(error: Exception, head: list[tuple[int, str]]) -> str:
    """pandas counts lines from where it began to read."""
    if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
        line = int(found[2]) + _find_layout(head).first_line - 1
        return f"row {line} has {found[3]} cells, and the others have {found[1]}."
    return str(error).strip()


def _split(line: str, delimiter: str) -> list[str]:
    line = line.replace("\t", " ").strip() if delimiter == " " else line
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != "\t"), [])
    return [cell.strip() for cell in cells]


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _is_text(cell: str) -> bool:
    return not _is_number(cell) and cell.casefold() not in UNKNOWN


def _delimiter(lines: list[str]) -> str:
    """The first that splits most lines. Commas come late, since they may be decimal marks."""
    for delimiter in "\t;|, ":
        rows = [_split(line, delimiter) for line in lines]
        split = [row for row in rows if len(row) > 1 and any(map(_is_number, row))]
        numeric = sum(len(row) == 1 and _is_number(row[0]) for row in rows)
        if len(split) > numeric and not (delimiter == "," and all(map(_spaced_decimals, split))):
            return delimiter
    return "\t"


def _spaced_decimals(cells: list[str]) -> bool:
    """Whether a line such as "0,5 1,5" was cut at its decimal commas."""
    return any(re.fullmatch(r"\d+\s+[-+]?\d+(\s+[-+]?\d+)*", cell) for cell in cells)


def _find_layout(head: list[tuple[int, str]]) -> _Layout:
    # Titles sit at the top, so the end of the head shows what the data look like.
    plain = [line for _, line in head if not line.lstrip().startswith(("#", "%"))]
    delimiter = _delimiter(plain[-20:])
    sample = [
        row
        for row in (_split(line, delimiter) for line in plain[-20:])
        if any(map(_is_number, row))
    ]
    if not sample:
        raise InputError("No numbers were found in it.")
    sample = sample[len(sample) // 3 :]
    width = max(Counter(map(len, sample)).items(), key=lambda item: item[::-1])[0]
    numeric = [
        j
        for j in range(width)
        if 2 * sum(j < len(r) and _is_number(r[j]) for r in sample) >= len(sample)
    ]
    rows = [_split(line.lstrip("#% ") if line[0] in "#%" else line, delimiter) for _, line in head]

    def is_data(index: int) -> bool:
        cells = [rows[index][j] for j in numeric if j < len(rows[index])]
        if head[index][1][0] in "#%" and not _is_text(sample[-1][0]):
            return False
        filled = [cell for cell in rows[index] if cell]
        if len(filled) < width / 2 and any(map(_is_text, filled)):
            return False  # a title
        return sum(map(_is_number, cells)) > sum(map(_is_text, cells)) and not _counts_columns(
            rows[index], rows[index + 1 :]
        )

    first = next((index for index in range(len(rows)) if is_data(index)), None)
    if first is None:
        raise InputError("No row of numbers was found in it.")
    width = max(width, len(rows[first]), *(len(row) for row in rows[first:] if not row[-1]))
    header = _header(rows[first - 1], width, rows[first]) if first else None
    names = header or [str(j + 1) for j in range(width)]
    return _Layout(
        delimiter, _decimal(rows[first:], delimiter), head[first][0], names, bool(header)
    )


def _counts_columns(row: list[str], below: list[list[str]]) -> bool:
    """Whether this is a header of column numbers, such as pandas writes."""
    digits, words = (
        [cell for cell in row if _is_number(cell)],
        [cell for cell in row if _is_text(cell)],
    )
    if not below or not digits or digits[0] not in ("0", "1"):
        return False
    if digits != [str(int(digits[0]) + j) for j in range(len(digits))]:
        return False
    if row[0] == "" and below[0][0] != "":
        return True
    cells = {cell for line in below for cell in line}
    fractions = any(_is_number(cell) and not cell.lstrip("-").isdigit() for cell in cells)
    if words:
        return len(digits) > 1 and cells.isdisjoint(words)
    return (
        digits[0] == "0"
        and len(digits) > 1
        and (len(below) == len(row) or (fractions and len(digits) > 3))
    )


def _header(cells: list[str], width: int, first_row: list[str]) -> list[str] | None:
    """The column names, or None if the line above the data is only a title."""
    if len(cells) == width - 1 and width > 1 and first_row[-1]:  # R leaves the corner out
        counts_rows = first_row[0] == "1" or _is_text(first_row[0])
        return ["", *cells] if counts_rows and (len(cells) > 1 or cells[0] in ("x", "V1")) else None
    if (
        len(cells) < width - 1
        or (sum(map(bool, cells)) < 2 < width)
        or (len(cells) > width and cells[-1] and first_row[-1] and width == 1)
    ):
        return None
    return cells + [""] * (width - len(cells))


def _decimal(rows: list[list[str]], delimiter: str) -> str:
    commas = [
        cell for row in rows for cell in row if "," in cell and _COMMA_DECIMAL.fullmatch(cell)
    ]
    points = any("." in cell and _is_number(cell) for row in rows for cell in row)
    if commas and (points or (delimiter != ";" and all(map(_THOUSANDS.fullmatch, commas)))):
        raise InputError(
            f"The comma in {commas[0]!r} could mark decimals or thousands. Save the numbers "
            "with a decimal point and no thousands separator."
        )
    return "," if commas else "."

"""Where the table is in a text file: its delimiter, decimal mark, header and first row.

A line that may be data is taken as data, so that a bad cell is reported and never skipped. Where a
file can be read in two ways, it is refused.
"""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from ..errors import InputError
from .classes import UNKNOWN

Line = tuple[int, str]  # its number from 1, and its text

# A spreadsheet's error is no comment, and nor is a first cell such as #ff0000.
COMMENT = re.compile(r'[ \t]*"?(?!#[A-Z/0]+[!?]|#N/?[AV]|[#%]\w[^\s,;|]*[,;|\t])[#%]+[ \t]*')
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?").fullmatch
_NEARLY_NUMBER = re.compile(
    r"[-+−$€£(]*(O[.,]|[.,]?\d)[\d.,'OeE%()+−\s-]*|[-+−]?inf|#[A-Z/0]+[!?]|\S+ -?\d+[.,]\d+", re.I
).fullmatch
_COMMA_DECIMAL = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?").fullmatch
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}").fullmatch


@dataclass(frozen=True)
class Layout:
    delimiter: str  # a space stands for any run of blanks
    decimal: str
    first_line: int
    width: int
    header: list[str] | None


def split_line(line: str, delimiter: str) -> list[str]:
    line = line.replace("\t", " ").strip() if delimiter == " " else line
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != "\t"), [])
    return [cell.strip() for cell in cells] or [""]


def is_word(cell: str) -> bool:
    """Text that is neither a number, a mistyped one, nor a mark for a missing one."""
    return not _NEARLY_NUMBER(normalize("NFKC", cell)) and cell.casefold() not in UNKNOWN


def find_layout(head: list[Line], has_header: bool | None) -> Layout:
    """From the file's first lines that are not blank. Titles and comments may come first."""
    plain = [line for _, line in head if not COMMENT.match(line)]
    delimiter = _delimiter(plain[-20:])
    sample = [split_line(line, delimiter) for line in plain]
    sample = ([row for row in sample if any(map(_NUMBER, row))] or sample or [[""]])[-20:]
    sample = sample[len(sample) // 3 :]
    width = max(Counter(map(len, sample)).items(), key=lambda item: item[::-1])[0]
    columns = list(zip(*(row for row in sample if len(row) == width), strict=True))
    numeric = [
        j
        for j, cells in enumerate(columns)
        if sum(map(bool, map(_NUMBER, cells))) > sum(map(is_word, cells))
    ]
    rows = [
        split_line(COMMENT.sub("", line, count=1) if COMMENT.match(line) else line, delimiter)
        for _, line in head
    ]
    starts = (
        i
        for i, row in enumerate(rows)
        if not COMMENT.match(head[i][1]) and _is_data(row, numeric, width)
    )
    if (first := next(starts, None)) is None:
        raise InputError("No row of data was found in it.")
    for number, line in head[: first + 1]:
        if re.fullmatch(r"\s*[\d.e+-]+\s*\*\s*", line):
            raise InputError(f"Row {number} is MATLAB's display scale. Save with writematrix.")
    width = max(width, len(rows[first]), *(len(row) for row in rows[first:] if not row[-1]))
    header = None
    if first and has_header is not False:
        units = first > 1 and delimiter != " " and len(rows[first - 2]) == width > 2
        above = first - 1 - (units and all(rows[first - 2][1:]))
        header = _names(rows[above], width, rows[first:], head[above][1], delimiter)
    undecided = header is None and len(rows) > first + 1 and has_header is not False
    if undecided and (has_header or _heads_columns(rows[first], rows[first + 1 :], head[first])):
        header = _names(rows[first], width, rows[first + 1 :], '"', delimiter)
        first += 1
    return Layout(delimiter, _decimal(rows[first:], delimiter), head[first][0], width, header)


def _delimiter(lines: list[str]) -> str:
    """The first that splits most lines. Commas come late, since they may be decimal marks."""
    has_numbers = any(re.search(r"(^|[\s,;|\"])[-+−]?\.?\d", line) for line in lines)
    for delimiter in "\t;|, ":
        rows = [split_line(line, delimiter) for line in lines]
        split = [
            row
            for row in rows
            if len(row) > 1 and (any(map(_NUMBER, row)) or (not has_numbers and delimiter != " "))
        ]
        if delimiter == "," and split and _commas_are_decimal(lines, split):
            continue
        if len(split) > sum(len(row) == 1 and bool(_NUMBER(row[0])) for row in rows):
            return delimiter
    return "|"  # a single column


def _commas_are_decimal(lines: list[str], split: list[list[str]]) -> bool:
    """As in "0,5 1,5", or in one column that cannot be two."""
    if all(any(re.fullmatch(r"\d+(\s+[-+]?\d+)+", cell) for cell in row) for row in split):
        return True
    numbers = [line.strip() for line in lines if not is_word(line.strip())]
    if len(split) > len(numbers) or not all(re.fullmatch(r"[-+−]?\d+(,\d+)?", n) for n in numbers):
        return False
    one_heading = 2 < len(numbers) < len(lines) and lines[-len(numbers) - 1].isidentifier()
    return one_heading or any("," not in n or re.search(r",0\d|^[-−]0,", n) for n in numbers)


def _is_data(row: list[str], numeric: list[int], width: int) -> bool:
    cells = [row[j] for j in numeric if j < len(row)]
    words, filled = sum(map(is_word, cells)), sum(map(bool, row))
    is_title = (filled == 1 < width and " " in row[0]) or (
        (words or not numeric) and 2 * filled < width
    )
    if 2 * len(row) < width or is_title:
        return False
    return not words or (len(row) >= width and sum(map(bool, map(_NUMBER, cells))) >= words)


def _heads_columns(row: list[str], below: list[list[str]], line: Line) -> bool:
    """Whether a line that looks like data is a header: pandas' 0, 1, 2, wavelengths, or words."""
    cells = {cell for each in below for cell in each}
    numbers, words = [cell for cell in row if _NUMBER(cell)], set(filter(is_word, row))
    if not numbers:
        plain = row[0] == "" or not any(map(_NUMBER, cells))
        return bool(words) and cells.isdisjoint(words) and plain
    steps = np.diff([float(cell.replace(",", ".").replace("−", "-")) for cell in numbers])
    counts = numbers[0] in ("0", "1") and all(map(str.isdigit, numbers)) and (steps == 1).all()
    rising = len(steps) > 1 and (steps > 0).all() and (len(steps) > 6 or np.ptp(steps) < 1e-9)
    # A column that names the rows has a new word in every line, headed or not.
    words -= (
        {row[0]}
        if len({each[0] for each in below}) == len(below) > 1 and is_word(below[0][0])
        else set()
    )
    if words:
        return cells.isdisjoint(words) and (rising or (counts and len(steps) > 0))
    if counts and ((row[0] == "" and below[0][0]) or len(row) + 1 == len(below[0])):
        return True  # above pandas' or R's row names
    counts &= numbers[0] == "0"
    fractions = not any(cell.lstrip("-").isdigit() for cell in cells)
    goes_on = below[0][0] == str(len(row))
    if counts and len(row) > 1 and (fractions or (len(row) > 6 and not goes_on)):
        return True
    if rising or (counts and fractions):
        raise InputError(f"Row {line[0]} could be a heading or a value. Say which with `header`.")
    return False


def _names(
    cells: list[str], width: int, data: list[list[str]], line: str, delimiter: str
) -> list[str] | None:
    """The column names, or None if the line above the data is only a title."""
    if delimiter == " " and COMMENT.match(line):
        return cells if len(cells) == width > 2 else None
    if len(cells) == width - 1 and data[0][-1]:  # R leaves out the corner above its row names
        counts = [row[0] for row in data] == [str(i + 1) for i in range(len(data))] != ["1"]
        named = is_word(data[0][0]) or counts or line.startswith('"') or delimiter == "\t"
        return ["", *cells] if named and (len(cells) > 1 or cells[0] in ("x", "V1")) else None
    too_long = any(cells[width:]) and (delimiter == " " or width == 1)
    if len(cells) < width - 1 or too_long or (cells[0] and not any(cells[1:]) and width > 1):
        return None
    return [cells[0].lstrip("#%") or cells[0], *cells[1:]] + [""] * (width - len(cells))


def _decimal(rows: list[list[str]], delimiter: str) -> str:
    commas = [cell for row in rows for cell in row if "," in cell and _COMMA_DECIMAL(cell)]
    points = any("." in cell and _NUMBER(cell) for row in rows for cell in row)
    if commas and (points or (delimiter != ";" and all(map(_THOUSANDS, commas)))):
        raise InputError(
            f"The comma in {commas[0]!r} could mark decimals or thousands. Save the numbers "
            "with a decimal point and no thousands separator."
        )
    return "," if commas else "."

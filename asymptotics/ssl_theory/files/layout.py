"""Where the table is in a text file: its delimiter, decimal mark, header and first row.

A line that may be data is taken as data, so that a bad cell is reported and never skipped.
"""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

from ..errors import InputError
from .columns import UNKNOWN

Line = tuple[int, str]  # its number from 1, and its text

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_NEARLY_NUMBER = re.compile(
    r"[-+−$€£(]*(O[.,]|[.,]?\d)[\d.,'OeE%()+−\s-]*|[-+−]?inf|#[A-Z/0]+[!?]|\S+ -?\d+[.,]\d+", re.I
)
_COMMA_DECIMAL = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_COMMENT = re.compile(r"\s*(?!#[A-Z/0]+[!?]|#N/A)[#%]+\s*")
_SAMPLE = 20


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


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    """Text that is neither a number, a mistyped one, nor a mark for a missing one."""
    return not _NEARLY_NUMBER.fullmatch(normalize("NFKC", cell)) and cell.casefold() not in UNKNOWN


def find_layout(head: list[Line]) -> Layout:
    """From the file's first lines that are not blank."""
    # Titles sit at the top, so the end of the head shows what the data look like.
    plain = [line for _, line in head if not _COMMENT.match(line)][-_SAMPLE:]
    delimiter = _delimiter(plain)
    sample = [row for line in plain if any(map(_is_number, row := split_line(line, delimiter)))]
    if not sample:
        raise InputError("No numbers were found in it.")
    sample = sample[len(sample) // 3 :]
    width = max(Counter(map(len, sample)).items(), key=lambda item: item[::-1])[0]
    full = [row for row in sample if len(row) == width]
    numeric = [j for j in range(width) if any(_is_number(row[j]) for row in full)]
    commented = [0 in numeric and bool(_COMMENT.match(line)) for _, line in head]
    rows = [
        split_line(_COMMENT.sub("", line, count=1) if comment else line, delimiter)
        for (_, line), comment in zip(head, commented, strict=True)
    ]

    first = next(
        (i for i, row in enumerate(rows) if not commented[i] and _is_data(row, numeric, width)),
        None,
    )
    if first is None:
        raise InputError("No row of numbers was found in it.")
    for number, line in head[: first + 1]:
        if re.fullmatch(r"\s*[\d.e+-]+\s*\*\s*", line):
            raise InputError(f"Row {number} is MATLAB's display scale. Save with writematrix.")
    width = max(width, len(rows[first]), *(len(row) for row in rows[first:] if not row[-1]))
    header = None
    if first:
        above = first - 1
        if (
            above
            and delimiter != " "
            and width > 2
            and len(rows[above - 1]) == width
            and all(rows[above - 1][1:])
        ):
            above -= 1  # a row of units lies between
        header = _header(rows[above], width, rows[first:], head[above][1], delimiter)
    if header is None and _is_numeric_header(rows[first], rows[first + 1 :], head[first][1]):
        header, first = _header(rows[first], width, rows[first + 1 :], '"', delimiter), first + 1
    return Layout(delimiter, _decimal(rows[first:], delimiter), head[first][0], width, header)


def _delimiter(lines: list[str]) -> str:
    """The first that splits most lines. Commas come late, since they may be decimal marks."""
    for delimiter in "\t;|, ":
        rows = [split_line(line, delimiter) for line in lines]
        split = [row for row in rows if len(row) > 1 and any(map(_is_number, row))]
        if delimiter == "," and split and _commas_are_decimal(lines, split):
            continue
        if len(split) > sum(len(row) == 1 and _is_number(row[0]) for row in rows):
            return delimiter
    return "|"  # a single column


def _commas_are_decimal(lines: list[str], split: list[list[str]]) -> bool:
    """As in "0,5 1,5", or in one column that cannot be two."""
    if all(any(re.fullmatch(r"\d+(\s+[-+]?\d+)+", cell) for cell in row) for row in split):
        return True
    numbers = [line.strip() for line in lines if not is_word(line.strip())]
    if not numbers or not all(re.fullmatch(r"[-+−]?\d+(,\d+)?", line) for line in numbers):
        return False
    one_heading = (
        len(numbers) > 2 and len(lines) > len(numbers) and lines[-len(numbers) - 1].isidentifier()
    )
    uneven = any("," not in line or re.search(r",0\d|^[-−]0,", line) for line in numbers)
    return len(split) <= len(numbers) and (one_heading or uneven)


def _is_data(row: list[str], numeric: list[int], width: int) -> bool:
    cells = [row[j] for j in numeric if j < len(row)]
    words, filled = sum(map(is_word, cells)), sum(map(bool, row))
    if (
        2 * len(row) < width
        or (filled == 1 < width and " " in row[0])
        or (words and 2 * filled < width)
    ):
        return False  # a title
    return not words or (len(row) >= width and sum(map(_is_number, cells)) >= words)


def _is_numeric_header(row: list[str], below: list[list[str]], line: str) -> bool:
    """Whether a line of numbers heads the columns: pandas' 0, 1, 2, or wavelengths and a label."""
    numbers = [cell for cell in row if _is_number(cell)]
    if not below or not numbers:
        return False
    cells = {cell for each in below for cell in each}
    words = [cell for cell in row if is_word(cell)]
    values = [float(cell.replace(",", ".").replace("−", "-")) for cell in numbers]
    counts = numbers[0] in ("0", "1") and numbers == [
        str(int(values[0]) + j) for j in range(len(numbers))
    ]
    if words:
        rising = len(values) > 2 and all(a < b for a, b in pairwise(values))
        at_ends = not any(map(is_word, row[1:-1]))
        # A column that names the rows has a new word in every line, headed or not.
        names_rows = is_word(row[0]) and len({each[0] for each in below}) == len(below) > 1
        new = cells.isdisjoint(words) and not (names_rows and len(words) == 1 and not counts)
        return new and ((counts and len(numbers) > 1 and numbers[0] == "0") or (rising and at_ends))
    if row[0] == "" and below[0][0] != "":
        return counts
    if line.startswith('"') and counts and numbers[0] == "1" and len(row) + 1 == len(below[0]):
        return True
    if not counts or numbers[0] != "0" or len(numbers) < len(row):
        return False
    fractions = all(not cell.lstrip("-").isdigit() for cell in cells)
    if len(row) == 1 and fractions:
        raise InputError(
            "Its first line, 0, could be pandas' heading or a value. Write the value as 0.0, or "
            "save with header=False."
        )
    return fractions or len(row) > 3


def _header(
    cells: list[str], width: int, data: list[list[str]], line: str, delimiter: str
) -> list[str] | None:
    """The column names, or None if the line above the data is only a title."""
    if delimiter == " " and _COMMENT.match(line):
        return cells if len(cells) == width > 2 else None
    if len(cells) == width - 1 and data[0][-1]:  # R leaves out the corner above its row names
        counts = len(data) > 1 and [row[0] for row in data] == [
            str(i + 1) for i in range(len(data))
        ]
        named = is_word(data[0][0]) or counts or line.startswith('"') or delimiter == "\t"
        return ["", *cells] if named and (len(cells) > 1 or cells[0] in ("x", "V1")) else None
    too_long = any(cells[width:]) and (delimiter == " " or width == 1)
    if len(cells) < width - 1 or too_long or (cells[0] and not any(cells[1:]) and width > 1):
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

"""Where a table lies in a text file: its separator, its header and its first row of data."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median_high
from unicodedata import normalize

from isoprism.model.errors import InputError, place
from isoprism.model.numbers import NUMBER
from isoprism.model.samples import find_column

MOST_COLUMNS = 100_000
LINES_IN_PREVIEW = 60
# A leading apostrophe keeps a spreadsheet from taking text for a formula, and is no part of it.
GUARDED = r"^'([=+@-])"


@dataclass(frozen=True)
class Layout:
    """`first_row` counts lines from 1. `preview` holds the first rows of data.

    `spare` is room for separators that trail the named columns.
    """

    separator: str
    columns: list[str]
    first_row: int
    preview: list[list[str]]
    spare: int


def find_layout(
    lines: Sequence[str], source: str, expected: Collection[str], has_header: bool
) -> Layout:
    """Judge from a file's first lines. A row with one of the `expected` names is the header."""
    separator = find_separator(lines)
    widest = max((line.count(separator) + 1 for line in lines), default=0)
    if widest > MOST_COLUMNS:
        raise InputError(f"{source}: the table passes the limit of {MOST_COLUMNS:,} columns.")
    split = [cells_of(line, separator, source) for line in lines]
    rows = {number: cells for number, cells in enumerate(split, 1) if cells}
    if not rows:
        raise InputError(f"{source}: the file is empty.")
    top = _row_with(rows, expected) or _first_full_row(rows, has_header)
    first_row = top + has_header
    preview = [cells for number, cells in rows.items() if number >= first_row]
    if has_header:
        columns = _names(rows[top], preview, place(source, top))
    else:
        columns = [str(number + 1) for number in range(max(map(len, preview)))]
    return Layout(separator, columns, first_row, preview, max(widest - len(columns), 0) + 1)


def find_separator(lines: Sequence[str]) -> str:
    """The first that half of the lines have. Commas come late, since they may mark decimals."""
    filled = [line.strip(" ") for line in lines if line.strip() and not line.startswith("#")]
    unquoted = [re.sub(r'"[^"]*"', "_", line) for line in filled]
    commas = {line.count(",") for line in unquoted}
    if len(commas) == 1 and commas != {0} and not re.search(r"[\t;]", unquoted[0]):
        return ","  # whatever semicolons its cells hold
    for separator in "\t;,":
        if 2 * sum(separator in line for line in unquoted) >= len(unquoted):
            return separator
    last = unquoted[-1]
    return next((separator for separator in "\t;, " if separator in last), "\t")


def cells_of(line: str, separator: str, source: str) -> list[str]:
    """Trimmed, and without the empty ones at the end."""
    try:
        (split,) = csv.reader([normalize("NFC", line)], delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"{source}: this is not a table ({error}).") from None
    cells = [cell.strip() for cell in split]
    if "'" in line:
        cells = [re.sub(GUARDED, r"\1", cell) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _row_with(rows: dict[int, list[str]], expected: Collection[str]) -> int | None:
    """The widest row that has an expected name, since a title may use the word too."""
    having = [number for number, cells in rows.items() if find_column(cells, *expected)]
    return max(having, key=lambda number: len(rows[number]), default=None)


def _first_full_row(rows: dict[int, list[str]], has_header: bool) -> int:
    """The header or, without one, the first data: titles above it fill fewer cells."""
    filled = {number: sum(map(bool, cells)) for number, cells in rows.items()}
    usual = median_high(filled.values())
    first = next(number for number, count in filled.items() if count >= usual)
    # R and pandas leave the ids without a name, so that the header is one cell short.
    is_data = re.fullmatch(NUMBER, rows[first][-1]) is not None
    return first - 1 if has_header and is_data and filled.get(first - 1) == usual - 1 else first


def _names(header: list[str], preview: list[list[str]], where: str) -> list[str]:
    if preview and all(len(cells) == len(header) + 1 for cells in preview):
        header = ["", *header]
    names = [name or f"unnamed {number}" for number, name in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{where}: {count} columns are named {name!r}.")
    return names

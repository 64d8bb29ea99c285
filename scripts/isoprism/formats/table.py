"""The one reader of tables: TSV, CSV or a workbook, compressed or not, as people save them."""

import io
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from isoprism.formats.layout import GUARDED, LINES_IN_PREVIEW, find_layout
from isoprism.formats.text import (
    MOST_CHARACTERS_IN_A_LINE,
    line_too_long,
    numbered_lines,
    open_text,
)
from isoprism.formats.workbooks import is_workbook, sheet_as_text
from isoprism.model.arrays import Floats
from isoprism.model.errors import InputError, place
from isoprism.model.numbers import to_numbers
from isoprism.model.samples import find_column

# A long table of counts has a row for each event in each sample.
MOST_ROWS, MOST_ROWS_OF_NUMBERS = 10_000_000, 250_000_000
MOST_CELLS = 2_500_000_000
CHARACTERS_IN_A_BLOCK = 4_000_000
BLOCKS_BETWEEN_REPORTS = 100

Part = tuple[pd.DataFrame, Floats]
log = logging.getLogger(__name__)


class Block(NamedTuple):
    """Whole lines, and their numbers in the file."""

    text: str
    rows: range


class Table:
    """Opening reads only the first lines. Rows are indexed by their number in the file."""

    def __init__(
        self, path: str | Path, *, expected: Collection[str] = (), has_header: bool = True
    ) -> None:
        self.source = str(path)
        self._workbook = sheet_as_text(self.source, expected) if is_workbook(path) else None
        with self._open() as stream:
            head = islice(numbered_lines(stream, self.source), LINES_IN_PREVIEW)
            lines = [line for _, line in head]
        self.layout = find_layout(lines, self.source, expected, has_header)
        self.columns = self.layout.columns

    def find(self, *names: str) -> str | None:
        return find_column(self.columns, *names)

    def preview(self, column: str) -> list[str]:
        """The first cells of a column."""
        at = self.columns.index(column)
        return [row[at] for row in self.layout.preview if at < len(row)]

    def text(self) -> pd.DataFrame:
        """Every cell as trimmed text, so that `001` and `NA` stay what they are."""
        self._count_rows(MOST_ROWS)
        parts = list(map(self._cells, self._blocks()))
        return pd.concat(parts) if parts else pd.DataFrame(columns=self.columns, dtype="str")

    def split(self, text: Sequence[str], numeric: Sequence[str]) -> Part:
        """Some columns as text, and others as a rows x columns array of finite numbers."""
        values = np.empty((self._count_rows(MOST_ROWS_OF_NUMBERS), len(numeric)))
        labels, done = [], 0
        for cells, numbers in self._parts(text, numeric):
            labels.append(cells)
            values[done : (done := done + len(numbers))] = numbers
        return pd.concat(labels), values[:done]

    def parts(self, text: Sequence[str], numeric: Sequence[str]) -> Iterator[Part]:
        """The same, some rows at a time."""
        self._count_rows(MOST_ROWS_OF_NUMBERS)
        return self._parts(text, numeric)

    def _parts(self, text: Sequence[str], numeric: Sequence[str]) -> Iterator[Part]:
        self._refuse_thousands_points(numeric)
        decimal_mark, empty = ".", True
        for number, block in enumerate(self._blocks(), 1):
            if (part := self._plain(block, text, numeric, decimal_mark)) is None:
                cells = self._cells(block)
                part = cells[list(text)], to_numbers(cells[list(numeric)], self.source)
                if "," in "".join(cells[list(numeric)].to_numpy().flat):
                    decimal_mark = ","
            if len(part[1]):
                empty = False
                yield part
            if number % BLOCKS_BETWEEN_REPORTS == 0:
                log.info("%s: %d rows read", self.source, block.rows[-1])
        if empty:
            raise InputError(f"{self.source}: there are no rows below the header.")

    def _refuse_thousands_points(self, numeric: Sequence[str]) -> None:
        """Where semicolons separate the cells, 1.234 is as likely 1234."""
        if self.layout.separator != ";":
            return
        pointed = [(name, cell) for name in numeric for cell in self.preview(name) if "." in cell]
        if pointed and all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell) for _, cell in pointed):
            name, cell = pointed[0]
            raise InputError(
                f"{place(self.source, column=name)}: the point in {cell!r} may mark thousands "
                "or decimals. Save the table with tabs and without thousands separators."
            )

    def _open(self) -> AbstractContextManager[IO[str]]:
        if self._workbook is None:
            return open_text(self.source)
        return nullcontext(io.StringIO(self._workbook))

    def _count_rows(self, most: int) -> int:
        """With the empty ones. This pass holds nothing, so too large a table costs no memory."""
        rows = 0
        for block in self._blocks():
            rows += len(block.rows)
            if rows > min(most, MOST_CELLS // len(self.columns)):
                raise InputError(
                    f"{self.source}: the table passes the limit of {most:,} rows or "
                    f"{MOST_CELLS:,} cells."
                )
        return rows

    def _blocks(self) -> Iterator[Block]:
        # Each block has a cost for each column, so a wide table gets larger ones.
        size = CHARACTERS_IN_A_BLOCK * min(1 + len(self.columns) // 1000, 16)
        first = self.layout.first_row
        with self._open() as stream:
            for _ in range(first - 1):
                stream.readline()
            while text := stream.read(size):
                rest = stream.readline(MOST_CHARACTERS_IN_A_LINE)
                if len(rest) == MOST_CHARACTERS_IN_A_LINE:
                    raise line_too_long(self.source, first + text.count("\n"))
                text += rest
                end, filled = first + text.count("\n"), text.rstrip("\n")
                if filled:
                    yield Block(filled, range(first, end - len(text) + len(filled) + 1))
                first = end

    def _plain(
        self, block: Block, text: Sequence[str], numeric: Sequence[str], decimal_mark: str
    ) -> Part | None:
        """A block of full rows and plain numbers, or None if it takes a look at each cell."""
        separator = self.layout.separator
        if separator == " " or (separator == decimal_mark) or ' "' in block.text:
            return None
        spare = [f"\t{number}" for number in range(self.layout.spare - 1)]
        types = dict.fromkeys(text, pa.large_string()) | dict.fromkeys(numeric, pa.float64())
        types |= dict.fromkeys(spare, pa.null())
        content = (block.text + "\n").encode()
        try:
            (read,) = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(content), column_names=self.columns + spare
                ),
                pyarrow.csv.ParseOptions(delimiter=separator),
                pyarrow.csv.ConvertOptions(
                    column_types=types, include_columns=list(types), decimal_point=decimal_mark
                ),
            ).to_batches()
            numbers = read.select(list(numeric)).to_tensor().to_numpy()
        except (ValueError, pa.ArrowTypeError):
            return None
        if len(read) != len(block.rows) or not np.isfinite(numbers).all():
            return None
        labels = pd.DataFrame({name: read[name].to_pandas().array for name in text}, block.rows)
        is_bare = block.text.isascii() and not any(mark in block.text for mark in " '\"")
        return labels if is_bare and separator == "\t" else _trimmed(labels), numbers

    def _cells(self, block: Block) -> pd.DataFrame:
        """The rows that are not empty."""
        width, first = len(self.columns), block.rows[0]
        try:
            # An empty first line keeps pandas from taking a long row's extra cells for an index.
            cells = pd.read_csv(
                io.StringIO("\n" + block.text),
                sep=self.layout.separator,
                names=range(width + self.layout.spare),
                dtype="str",
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            raise self._explained(str(error), first - 1) from None
        cells = _trimmed(cells.set_axis(cells.index + first - 1))
        filled = cells != ""
        if len(long := cells.index[filled.iloc[:, width:].any(axis=1)]):
            raise self._too_long(long[0])
        return cells.iloc[:, :width].set_axis(self.columns, axis=1)[filled.any(axis=1)]

    def _too_long(self, row: int) -> InputError:
        return InputError(
            f"{place(self.source, row)}: the row has more cells than the table's "
            f"{len(self.columns)} columns. Does a cell hold the separator?"
        )

    def _explained(self, complaint: str, first: int) -> InputError:
        if line := re.search(r"fields in line (\d+)", complaint):
            return self._too_long(int(line[1]) + first - 1)
        if row := re.search(r"inside string starting at row (\d+)", complaint):
            where = place(self.source, int(row[1]) + first)
            return InputError(f"{where}: a quotation mark opens here and never closes.")
        return InputError(f"{self.source}: this is not a table ({complaint.strip()}).")


def _trimmed(cells: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: _trim(column) for name, column in cells.items()}, index=cells.index)


def _trim(column: pd.Series) -> pd.Series:
    if not column.str.contains(r"[^ -~]|^[ ']| $").any():
        return column
    return column.str.normalize("NFC").str.strip().str.replace(GUARDED, r"\1", regex=True)

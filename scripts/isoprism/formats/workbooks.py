"""A spreadsheet's workbook as the text of one table."""

import re
import zipfile
from collections.abc import Collection
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from isoprism.formats.layout import LINES_IN_PREVIEW
from isoprism.model.errors import InputError
from isoprism.model.samples import find_column

MOST_BYTES, MOST_CELLS = 1_000_000_000, 50_000_000


def is_workbook(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods")


def sheet_as_text(path: str, expected: Collection[str]) -> str:
    """The first sheet with an expected column, or else the first filled one, tab-separated."""
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            sheets = [
                sheet for sheet in map(book.get_sheet_by_name, book.sheet_names) if sheet.height
            ]
            tops = (chain(*sheet.to_python(nrows=LINES_IN_PREVIEW)) for sheet in sheets)
            fits = [find_column(map(str, top), *expected) is not None for top in tops]
            rows = sheets[np.argmax(fits)].to_python(skip_empty_area=False) if sheets else []
    except (CalamineError, OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: the workbook cannot be read ({error}).") from None
    cells = pd.DataFrame([[_as_typed(cell) for cell in row] for row in rows], dtype="str")
    cells = cells.loc[:, (cells != "").any().cummax()]
    return cells.to_csv(sep="\t", header=False, index=False, lineterminator="\n")


def _check_size(path: str) -> None:
    """A sheet is held whole, with every empty cell up to its last filled one."""
    with zipfile.ZipFile(path) as archive:
        too_large = sum(part.file_size for part in archive.infolist()) > MOST_BYTES
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").match, archive.namelist()):
            start = archive.open(name).read(4000)
            if corner := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})([0-9]{1,7})"', start):
                width = sum(26**at * (letter - 64) for at, letter in enumerate(corner[1][::-1]))
                too_large |= width * int(corner[2]) > MOST_CELLS
    if too_large:
        raise InputError(
            f"{path}: the workbook passes the limit of {MOST_CELLS:,} cells a sheet, or "
            f"{MOST_BYTES // 10**9} GB unpacked. Save the table as text."
        )


def _as_typed(cell: object) -> str:
    """Workbooks keep whole numbers as floats, and patient 7 is not patient 7.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)

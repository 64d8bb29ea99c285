"""Numbers as people and spreadsheets write them."""

import numpy as np
import pandas as pd

from isoprism.model.arrays import Flags, Floats
from isoprism.model.errors import InputError, place

NUMBER = r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
COMMA_OF_EITHER_KIND = r"[-+]?[1-9][0-9]{0,2},[0-9]{3}"
# The last spellings are those of TCGA's clinical tables.
MISSING = (
    r"(?i)|na|n/a|#n/a|nan|null|\.|'?--?"
    r"|\[(?:not (?:available|applicable|evaluated)|unknown|discrepancy)\]"
)


def is_missing(cells: pd.Series) -> pd.Series:
    """Which cells say that there is no value. Not for names: a sample may be called NA."""
    return cells.str.fullmatch(MISSING)


def to_numbers(cells: pd.DataFrame, source: str, *, missing_ok: bool = False) -> Floats:
    """Text cells, indexed by row number, as floats with NaN for a missing value.

    Decimal commas are read, unless they could as well separate thousands.
    """
    text = pd.Series(cells.to_numpy().ravel(), dtype="str")

    def refuse(wrong: Flags, cause: str) -> None:
        if wrong.any():
            first = int(wrong.argmax())
            row, column = divmod(first, cells.shape[1])
            where = place(source, cells.index[row], cells.columns[column])
            raise InputError(f"{where}: {cause.format(repr(text[first][:80]))}")

    numeric = text.str.fullmatch(NUMBER).to_numpy()
    if not missing_ok:
        refuse((text == "").to_numpy(), "the cell is empty. Is the file cut short?")
    excused = is_missing(text).to_numpy() & missing_ok
    refuse(~numeric & ~excused, "{} is not a number.")
    commas = numeric & text.str.contains(",", regex=False).to_numpy()
    if commas.any():
        if text[commas].str.fullmatch(COMMA_OF_EITHER_KIND).all():
            refuse(commas, "the comma in {} may mark thousands or decimals. Use a decimal point.")
        points = numeric & text.str.contains(".", regex=False).to_numpy()
        refuse(points, "{} has a point where other cells have a decimal comma. Use one style.")
    plain = text.where(numeric).str.replace(",", ".", regex=False)
    return plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan).reshape(cells.shape)

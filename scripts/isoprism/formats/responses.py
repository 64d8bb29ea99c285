"""Drug responses, long or wide, as one row per sample and drug."""

import numpy as np
import pandas as pd

from isoprism.formats.table import Table
from isoprism.model.errors import InputError, examples, place
from isoprism.model.links import CELL_LINE_SPELLINGS, link_ids, sheet_ids, without_tissue
from isoprism.model.numbers import to_numbers
from isoprism.model.responses import MEASURES, RESPONSE_COLUMNS
from isoprism.model.results import Result
from isoprism.model.samples import Samples, find_column

HEADERS = {
    "drug": ("drug", "inhibitor", "compound", "cpd_name", "drug_name", "drug name", "treatment"),
    "auc": ("auc", "area_under_curve"),
    "ic50": ("ic50", "ic_50", "ic50 (um)"),
}
ID_HEADERS = (
    *("sample", "cell_line", "cell line", "cell_line_name", "cell line name", "ccl_name"),
    *("dbgap_subject_id", "subject", "patient"),
)


def read_responses(
    path: str, samples: Samples, id_column: str | None, result: Result
) -> pd.DataFrame:
    table = Table(path, expected=HEADERS["drug"] + HEADERS["auc"])
    return standard_responses(table.text(), path, samples, id_column, result)


def standard_responses(
    cells: pd.DataFrame, source: str, samples: Samples, id_column: str | None, result: Result
) -> pd.DataFrame:
    """RESPONSE_COLUMNS from text cells. Repeated experiments give their median."""
    ours = sheet_ids(samples, id_column)
    is_long = find_column(cells.columns, *HEADERS["auc"], *HEADERS["ic50"])
    rows = _long(cells, source, id_column) if is_long else _wide(cells, source, ours)
    rows = rows.dropna(subset=list(MEASURES), how="all")
    if len(unnamed := rows.index[(rows["id"] == "") | (rows["drug"] == "")]):
        raise InputError(f"{place(source, unnamed[0])}: a response lacks its sample or its drug.")
    if rows.empty:
        raise InputError(f"{source}: there are no responses.")
    spellings = pd.Series(rows["drug"].unique())
    drugs = dict(
        zip(spellings, spellings.groupby(spellings.str.casefold()).transform("min"), strict=True)
    )
    groups = rows.assign(drug=rows["drug"].map(drugs)).groupby(["id", "drug"])
    merged = groups[list(MEASURES)].median().assign(n_experiments=groups.size()).reset_index()
    if repeated := int((merged["n_experiments"] > 1).sum()):
        result.note(f"{source}: {repeated:,} responses are the median of repeated experiments.")
    links = link_ids(merged["id"], ours, CELL_LINE_SPELLINGS, source, result)
    result.tally(
        "samples with a drug response",
        samples.names,
        samples.names.isin(links["sample"]),
        f"{source} has {examples(merged['id'].unique(), 3)}, and the sheet {examples(ours, 3)}. "
        "`id_columns: {drug_response: ...}` names the sheet's column of such ids.",
    )
    linked = merged.merge(links).rename(columns={"id": "subject"})
    return linked[RESPONSE_COLUMNS].sort_values(["drug", "sample"], ignore_index=True)


def _long(cells: pd.DataFrame, source: str, id_column: str | None) -> pd.DataFrame:
    named = {role: find_column(cells.columns, *names) for role, names in HEADERS.items()}
    others = [column for column in cells.columns if column not in named.values()]
    ids = find_column(others, *filter(None, [id_column]), *ID_HEADERS)
    ids = others[0] if len(others) == 1 else ids
    if ids is None or named["drug"] is None:
        raise InputError(
            f"{source}: a long table of responses needs the columns sample, drug and auc. It has "
            f"{examples(cells.columns, 8)}."
        )
    measures = {
        role: to_numbers(cells[[name]], source, missing_ok=True)[:, 0] if name else np.nan
        for role, name in ((role, named[role]) for role in MEASURES)
    }
    return pd.DataFrame({"id": cells[ids], "drug": cells[named["drug"]], **measures})


def _wide(cells: pd.DataFrame, source: str, ours: pd.Series) -> pd.DataFrame:
    """AUC by sample and drug, whichever of the two runs down the rows."""
    label = find_column(cells.columns, *ID_HEADERS, *HEADERS["drug"]) or cells.columns[0]
    down, across = cells[label], pd.Series(cells.columns.drop(label), dtype="str")
    values = to_numbers(cells[across], source, missing_ok=True)
    known = without_tissue(ours)
    shared = [without_tissue(names).isin(known).sum() for names in (down, across)]
    roles = ("id", "drug") if shared[0] >= shared[1] else ("drug", "id")
    names = down.repeat(len(across)), np.tile(across.to_numpy(), len(down))
    return pd.DataFrame(dict(zip(roles, names, strict=True))).assign(
        auc=values.ravel(), ic50=np.nan
    )

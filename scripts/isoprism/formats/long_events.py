"""A table with a row for each event in each sample, which may have a hundred million rows."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from isoprism.formats.matrix import check_values
from isoprism.formats.table import MOST_CELLS, Table
from isoprism.model.arrays import Flags
from isoprism.model.errors import InputError, examples, place
from isoprism.model.events import named_events
from isoprism.model.identifiers import note_dates
from isoprism.model.results import Result
from isoprism.model.samples import require_column

MOST_READS = 2**30


class _Names:
    """Numbers names in the order of their first rows."""

    def __init__(self) -> None:
        self.known = pd.Index([], dtype="str")

    def codes(self, cells: pd.Series) -> NDArray[np.int32]:
        codes, names = pd.factorize(cells)
        if len(new := names[self.known.get_indexer(names) < 0]):
            self.known = self.known.append(new)
        return self.known.get_indexer(names).astype(np.int32)[codes]


def read_event_table(
    path: str, samples: pd.Index, result: Result
) -> tuple[pd.DataFrame, NDArray[np.int32]]:
    """The events, and inclusion and exclusion x samples x events. No row means no reads.

    The columns are event, sample, inclusion, exclusion and, optionally, gene.
    """
    table = Table(path, expected=["inclusion"])
    event, sample, *sides = (
        require_column(table.columns, name, path)
        for name in ("event", "sample", "inclusion", "exclusion")
    )
    gene, events, owners = table.find("gene", "gene_id"), _Names(), _Names()
    parts, genes = [], pd.DataFrame({"event": 0, "gene": pd.Series(dtype="str")})
    for cells, values in table.parts([event, sample, *filter(None, [gene])], sides):
        check_values(values, path, cells.index, pd.Index(sides), {})
        unnamed = ((cells[event] == "") | (cells[sample] == "")).to_numpy()
        _refuse(unnamed, "the event or the sample is empty. Remove any row of totals", cells, path)
        broken = (values.round() != values).any(axis=1)
        _refuse(broken, "a count is not a whole number; its point may mark thousands", cells, path)
        _refuse(values.max(axis=1) > MOST_READS, "a count passes the limit of 2^30", cells, path)
        codes = events.codes(cells[event])
        parts.append((cells[[]], owners.codes(cells[sample]), codes, values.astype(np.int32)))
        if gene:
            named = pd.DataFrame({"event": codes, "gene": cells[gene].array})
            genes = pd.concat([genes, named]).drop_duplicates()
    listed = owners.known
    if len(absent := samples.difference(listed)):
        raise InputError(
            f"{path}: there are no rows for {examples(absent)}, but for {examples(listed, 3)}."
        )
    result.tally(f"samples of {path} that are in the sheet", listed, listed.isin(samples))
    names, order = events.known.sort_values(return_indexer=True)
    counts = _matrices(parts, samples.get_indexer(listed), np.argsort(order), path)
    genes = genes.groupby("event")["gene"].max().reindex(order, fill_value="")
    note_dates(genes, path, result)
    return named_events(pd.Series(names), genes.reset_index(drop=True)), counts


def _matrices(
    parts: list[tuple[pd.DataFrame, NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]],
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    path: str,
) -> NDArray[np.int32]:
    """`rows` and `columns` place the samples' and the events' codes. A row of -1 is left out."""
    if (rows.max() + 1) * len(columns) > MOST_CELLS:
        raise InputError(f"{path}: its events times its samples pass the limit of {MOST_CELLS:,}.")
    counts = np.full((2, rows.max() + 1, len(columns)), -1, np.int32)
    for cells, owners, codes, values in parts:
        kept = rows[owners] >= 0
        row, column = rows[owners[kept]], columns[codes[kept]]
        again = (counts[0, row, column] >= 0) | pd.Index(row * len(columns) + column).duplicated()
        _refuse(again, "this event and sample stand in an earlier row too", cells[kept], path)
        counts[:, row, column] = values[kept].T
    return np.maximum(counts, 0, out=counts)


def _refuse(wrong: Flags, cause: str, cells: pd.DataFrame, path: str) -> None:
    if wrong.any():
        raise InputError(f"{place(path, cells.index[wrong.argmax()])}: {cause}.")

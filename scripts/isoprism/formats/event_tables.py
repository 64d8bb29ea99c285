"""A dataset's standard tables of events: one of the events, and a matrix per quantity."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.csv

from isoprism.formats.results import read_table, row_chunks, write_result, write_table
from isoprism.formats.table import Table
from isoprism.model.events import EventCounts
from isoprism.model.results import Result
from isoprism.whole_files import write_text

QUANTITIES = ("inclusion", "exclusion", "psi", "psi_low", "psi_high")


def write_events(counts: EventCounts, record: str | Path, result: Result) -> None:
    result.tables["events"] = counts.events
    write_bed(counts.events, Path(record).with_suffix(".bed"))
    for name, values in zip(
        QUANTITIES, (counts.inclusion, counts.exclusion, *counts.psi), strict=True
    ):
        write_table(Path(record).with_name(f"{name}.tsv"), _parts(counts, values))
    write_result(result, record)


def open_events(record: str | Path, *, psi: bool = False) -> EventCounts:
    """The standard tables beside this record: the counts, or else PSI with its interval."""
    events, kind = read_table(record, "events"), np.float32 if psi else np.int32
    paths = [
        Path(record).with_name(f"{name}.tsv")
        for name in (QUANTITIES[2:] if psi else QUANTITIES[:2])
    ]
    samples = pd.Index(Table(paths[0], expected=["event"]).columns[1:], name="sample")
    values: Any = np.empty((len(paths), len(events), len(samples)), kind)
    names = list(map(str, range(len(samples) + 1)))
    for matrix, path in zip(values, paths, strict=True):
        done = 0
        for batch in pyarrow.csv.open_csv(
            path,
            pyarrow.csv.ReadOptions(
                column_names=names, skip_rows_after_names=1, block_size=1 << 23
            ),
            pyarrow.csv.ParseOptions(delimiter="\t", newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                include_columns=names[1:],
                column_types=dict.fromkeys(names, pyarrow.from_numpy_dtype(kind)),
            ),
        ):
            matrix[done : done + len(batch)] = batch.to_tensor(null_to_nan=psi)
            done += len(batch)
    values = values.transpose(0, 2, 1)
    return (
        EventCounts(events, samples, values[0, :0], values[0, :0], values)
        if psi
        else EventCounts(events, samples, values[0], values[1], values[:0])
    )


def write_bed(events: pd.DataFrame, path: str | Path) -> None:
    """The variable exons of the events whose place is known. BED starts count from 0."""
    placed = events[events["exon"] != ""]
    spans = placed["exon"].str.extractall(r":([0-9]+)-([0-9]+)(?=:)").astype(int).droplevel(1)
    rows = placed.loc[spans.index, ["contig", "event", "strand"]].assign(
        start=spans[0].to_numpy() - 1, end=spans[1].to_numpy(), score=0
    )
    rows = rows[["contig", "start", "end", "event", "score", "strand"]].sort_values(
        ["contig", "start"]
    )
    write_text(path, rows.to_csv(sep="\t", header=False, index=False))


def _parts(counts: EventCounts, values: Any) -> Iterator[pd.DataFrame]:
    for rows in row_chunks(len(counts.events), len(counts.samples)):
        names = counts.events["event"][rows]
        part = pd.DataFrame(np.round(values[:, rows], 4).T, names.index, counts.samples, copy=False)
        yield pd.concat([names, part], axis=1)

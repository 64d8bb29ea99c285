"""From pandas objects and keyword options to the checked objects that methods take."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isoprism.formats.gene_sets import read_gene_sets
from isoprism.formats.matrix import check_values, describe_features
from isoprism.formats.responses import standard_responses
from isoprism.model.abundances import Abundances
from isoprism.model.arrays import Floats
from isoprism.model.errors import InputError, examples
from isoprism.model.events import EventCounts, named_events
from isoprism.model.gene_sets import GeneSets
from isoprism.model.results import Result
from isoprism.model.samples import Samples, find_column, require_column
from isoprism.workflow.schema import checked

GeneSetsLike = str | Path | Mapping[str, Iterable[str]]


def as_settings(method: str, **options: Any) -> dict[str, Any]:
    return checked({"method": method, "dataset": "given", **options}, method, method)


def as_samples(frame: pd.DataFrame) -> Samples:
    frame = frame.rename(columns=str)
    column = find_column(frame.columns, "sample")
    named = (
        frame.rename(columns={column: "sample"}) if column else frame.reset_index(names="sample")
    )
    return Samples(as_cells(named), "samples")


def as_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Whole numbers that pandas made floats of, to hold a gap, are whole numbers again."""
    cells = frame.convert_dtypes().astype("str").fillna("").apply(lambda cells: cells.str.strip())
    return cells.rename(columns=str).set_axis(range(1, len(cells) + 1))


def as_responses(
    frame: pd.DataFrame, samples: Samples, id_column: str | None, result: Result
) -> pd.DataFrame:
    """A long table, or a wide one whose names stand in its first column or its index."""
    cells = as_cells(frame if frame.index.dtype.kind in "iu" else frame.reset_index())
    return standard_responses(cells, "drug_response", samples, id_column, result)


def as_matrix(frame: pd.DataFrame, samples: Samples, name: str) -> Floats:
    """The samples' columns as numbers, with NaN for anything else."""
    frame = frame.rename(columns=str)
    if frame.empty:
        raise InputError(f"{name}: there are no rows.")
    if len(repeated := frame.columns[frame.columns.duplicated()]):
        raise InputError(f"{name}: several columns are named {examples(repeated.unique())}.")
    if len(absent := samples.names.difference(frame.columns)):
        raise InputError(f"{name}: there is no column for the samples {examples(absent)}.")
    numbers = frame[samples.names]
    if any(dtype.kind not in "iuf" for dtype in numbers.dtypes):
        numbers = numbers.apply(pd.to_numeric, errors="coerce")
    return numbers.to_numpy(float)


def as_abundances(
    frame: pd.DataFrame,
    samples: Samples,
    unit: str,
    log: Mapping[str, float] | None,
    kind: str = "isoforms",
) -> Abundances:
    """`isoforms` need a `gene` column; `genes` and `exons` do not."""
    scale = checked({"isoforms": {"unit": unit, "log": log}}, "dataset", "")["isoforms"]
    log, values = scale["log"] if scale["unit"] == "log" else {}, as_matrix(frame, samples, kind)
    frame, rows = frame.rename(columns=str), pd.RangeIndex(1, len(frame) + 1)
    if kind == "isoforms":
        require_column(frame.columns, "gene", kind)
    roles = {
        role: frame[name].array
        for role in ("gene", "gene_name")
        if (name := find_column(frame.columns, role))
    }
    roles |= {"gene": frame.index} if kind == "genes" else {}
    check_values(values, kind, rows, samples.names, log)
    labels = pd.DataFrame({"id": frame.index, **roles}, rows)
    features = describe_features(labels.astype("str").fillna(""), kind, "index")
    return Abundances(features, samples.names, values, scale["unit"], log).sorted()


def as_events(names: pd.Index, described: pd.DataFrame | None) -> pd.DataFrame:
    """`described` has some of the standard table's columns, such as `gene`, by `event`."""
    if names.has_duplicates:
        raise InputError(f"the events {examples(names[names.duplicated()])} stand twice.")
    events = named_events(pd.Series(names, dtype="str"), "").assign(representative=True)
    if described is not None:
        known = described.set_index("event") if "event" in described else described
        for column in known.columns.intersection(events.columns):
            events[column] = (
                events["event"]
                .map(known[column])
                .fillna(events[column])
                .astype(events[column].dtype)
            )
    return events


def as_event_counts(
    inclusion: pd.DataFrame,
    exclusion: pd.DataFrame,
    described: pd.DataFrame | None,
    samples: Samples,
) -> EventCounts:
    events, reads = as_events(inclusion.index, described), []
    if exclusion.index.has_duplicates or len(inclusion.index.symmetric_difference(exclusion.index)):
        raise InputError("`inclusion` and `exclusion` must have the same events.")
    for name, frame in (
        ("inclusion", inclusion),
        ("exclusion", exclusion.reindex(inclusion.index)),
    ):
        values = as_matrix(frame, samples, name)
        check_values(values, name, pd.RangeIndex(1, len(frame) + 1), samples.names, {})
        reads.append(np.ascontiguousarray(values.round(), np.int32).T)
    return EventCounts(events, samples.names, reads[0], reads[1], np.empty(0, np.float32))


def as_gene_sets(given: GeneSetsLike, names: str | None = None) -> GeneSets:
    if isinstance(given, str | Path):
        return read_gene_sets(given, names)
    rows = [(str(name), str(gene), "") for name, genes in given.items() for gene in genes]
    return GeneSets.of(pd.DataFrame(rows, columns=["set", "gene", "description"]), "gene_sets")

"""Matrices of abundances: features in rows, the id first, one column per sample."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from isoprism.formats.feature_counts import LABELS, LANE, exon_ids, is_feature_counts, name_samples
from isoprism.formats.table import Table
from isoprism.model.abundances import Abundances
from isoprism.model.arrays import Floats
from isoprism.model.errors import InputError, examples, place, suggestion
from isoprism.model.identifiers import genes_in_pipe_fields, looks_like_date, without_pipe_fields
from isoprism.model.numbers import NUMBER
from isoprism.model.results import Result
from isoprism.model.samples import Samples, require_column
from isoprism.model.settings import Settings

# No sample has 2^40 reads of one isoform; a larger "logarithm" is a plain abundance.
LARGEST_LOG2 = 40
# A spreadsheet's sum, and what HTSeq and STAR could not assign. They would count as depth.
SUMMARY_ROW = (
    r"(grand )?totals?|sum|__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
)


def open_table(path: str, samples: Samples | None) -> Table:
    """A matrix's table. That of featureCounts gets its samples' names."""
    table = Table(path)
    if is_feature_counts(table):
        name_samples(table, samples)
    return table


def gene_columns(table: Table, settings: Settings) -> dict[str, str]:
    """The matrix's columns for gene and gene_name, where it has them."""
    named = settings.get("gene_column")
    gene = require_column(table.columns, named, table.source) if named else None
    found = {"gene": gene or table.find("gene", "gene_id"), "gene_name": table.find("gene_name")}
    return {role: column for role, column in found.items() if column}


def sample_columns(table: Table, settings: Settings, samples: Samples | None) -> pd.Index:
    """The column of each of the sheet's samples; without a sheet, the columns of numbers."""
    others = pd.Index(table.columns[1:], dtype="str").drop(
        [*gene_columns(table, settings).values(), *LABELS * is_feature_counts(table)],
        errors="ignore",
    )
    if samples is None:
        numeric = [
            name
            for name in others
            if any(re.fullmatch(NUMBER, cell) for cell in table.preview(name)) and LANE not in name
        ]
        if not numeric:
            raise InputError(f"{table.source}: no column after the first holds numbers.")
        return pd.Index(numeric, name="sample").sort_values()
    if table.columns[0] in samples.names:
        raise InputError(f"{table.source}: the first column must hold the ids, not a sample.")
    # A name in another letter case serves, if neither side has a second that it could mean.
    unused, unmatched = others.difference(samples.names), samples.names.difference(others)
    spare, open_ = (
        names[~names.str.lower().duplicated(keep=False)] for names in (unused, unmatched)
    )
    recased = dict(zip(spare.str.lower(), spare, strict=True))
    renamed = {name: recased[name.lower()] for name in open_ if name.lower() in recased}
    if len(absent := unmatched.difference(list(renamed))):
        raise InputError(
            f"{samples.where(absent[0], 'sample')}: {table.source} has no column for "
            f"{examples(absent)}. {suggestion(absent[0], unused if len(unused) else others)}"
        )
    return pd.Index([renamed.get(name, name) for name in samples.names])


def read_matrix(
    settings: Settings, samples: Samples, result: Result, by_exon: bool = False
) -> Abundances:
    """The matrix that a dataset's `isoforms`, `genes` or `exons` settings describe."""
    table = open_table(settings["table"], samples)
    roles = {"id": table.columns[0], **gene_columns(table, settings)}
    names = sample_columns(table, settings, samples)
    lanes = [name for name in table.columns if LANE in name and name.partition(LANE)[0] in names]
    offered = pd.Index(table.columns).drop([*roles.values(), *LABELS, *lanes], errors="ignore")
    result.tally(f"columns of {table.source} that are samples", offered, offered.isin(names))
    per_exon = by_exon and is_feature_counts(table)
    cells, values = table.split(
        list(dict.fromkeys([*roles.values(), *LABELS[1:5] * per_exon])), [*names, *lanes]
    )
    for at, lane in enumerate(lanes, len(names)):
        values[:, names.get_loc(lane.partition(LANE)[0])] += values[:, at]
    values = values[:, : len(names)]
    labels = pd.DataFrame({role: cells[column] for role, column in roles.items()})
    if per_exon:
        # featureCounts repeats an exon for each transcript that has it.
        ids = exon_ids(*(cells[name] for name in LABELS[1:5]))
        first = ~ids.duplicated().to_numpy()
        labels, values = pd.DataFrame({"id": ids, "gene": labels["id"]})[first], values[first]
    if (summary := labels["id"].str.fullmatch(SUMMARY_ROW, case=False).to_numpy()).any():
        result.tally("rows that are no summary", pd.Index(labels["id"]), ~summary, table.source)
        labels, values = labels[~summary], values[~summary]
    log = settings["log"] if settings["unit"] == "log" else {}
    check_values(values, table.source, labels.index, names, log)
    features = describe_features(labels, table.source, table.columns[0])
    return Abundances(features, samples.names, values, settings["unit"], log)


def describe_features(labels: pd.DataFrame, source: str, id_column: str) -> pd.DataFrame:
    """Features from text columns id and, optionally, gene and gene_name, indexed by row."""
    written = pd.Index(labels["id"], dtype="str")
    ids = without_pipe_fields(written)
    if (ids == "").any():
        raise InputError(f"{place(source, labels.index[ids == ''][0], id_column)}: no id.")
    if len(repeated := ids[ids.duplicated()]):
        first, second = labels.index[ids == repeated[0]][:2]
        cause = "Every row needs an id of its own in the first column."
        if repeated[0] in looks_like_date(ids):
            cause = "A spreadsheet has made one date of two genes, such as MARC1 and MARCH1."
        raise InputError(
            f"{place(source, second, id_column)}: the id {repeated[0]!r} is also in row {first}. "
            + cause
        )
    features = pd.DataFrame("", index=ids.rename("id"), columns=["gene", "gene_name"], dtype="str")
    if not ids.equals(written):
        features[["gene", "gene_name"]] = genes_in_pipe_fields(written).to_numpy()
    for role in labels.columns.intersection(features.columns):
        features[role] = labels[role].replace(["NA", "#N/A", "-", "."], "").array
    return features


def check_values(
    values: Floats, source: str, rows: pd.Index, columns: pd.Index, log: Mapping[str, float]
) -> None:
    """Refuse what cannot be an abundance on this scale, naming the first such cell."""
    lowest, highest = 0.0, np.inf
    scale = "an abundance cannot be negative. For logarithms, set `unit: log`"
    if log:
        bits = np.log2(log["base"])
        # The margin allows for a rounded logarithm of the offset itself.
        lowest = np.log2(log["offset"]) / bits - 0.01 if log["offset"] else -np.inf
        highest = LARGEST_LOG2 / bits
        scale = (
            f"this cannot be log{log['base']:g}(abundance + {log['offset']:g}). "
            "Check `unit`, and `log: {base, offset}`"
        )
    if values.min() >= lowest and values.max() <= highest and np.isfinite(values.sum()):
        return
    row, column = np.argwhere(~(np.isfinite(values) & (values >= lowest) & (values <= highest)))[0]
    value = values[row, column]
    cause = scale if np.isfinite(value) else "an abundance must be a finite number"
    raise InputError(f"{place(source, rows[row], columns[column])}: {value:g}: {cause}.")

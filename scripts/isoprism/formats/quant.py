"""Per-sample results of salmon, kallisto, RSEM, StringTie and Cufflinks, merged into a matrix."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from isoprism.formats.annotation import gtf_attributes, nine_columns
from isoprism.formats.matrix import check_values, describe_features
from isoprism.formats.table import Table
from isoprism.model.abundances import Abundances
from isoprism.model.arrays import Floats
from isoprism.model.errors import InputError, Problems, examples
from isoprism.model.identifiers import match_ids
from isoprism.model.numbers import to_numbers
from isoprism.model.results import Result
from isoprism.model.samples import Samples, require_column

ID_COLUMNS = ("Name", "target_id", "transcript_id", "isoform_id", "tracking_id", "t_name")
# In order of preference: counts say how sure a value is.
UNIT_COLUMNS = {
    "counts": ("NumReads", "est_counts", "expected_count", "raw_count"),
    "normalized_counts": ("normalized_count",),
    "tpm": ("TPM",),
    "fpkm": ("FPKM",),
}
FILES_IN_FOLDERS = ("quant.sf", "abundance.tsv", "isoforms.fpkm_tracking", "t_data.ctab")
# Assemblers number their new transcripts afresh in each sample.
PER_SAMPLE_IDS = r"(?:STRG|CUFF)\.[0-9]+\.[0-9]+"


@dataclass(frozen=True)
class Quantification:
    """One file. `assembled` results leave out the transcripts that they did not see."""

    source: str
    id_column: str
    labels: pd.DataFrame
    values: Floats
    unit: str
    assembled: bool

    @cached_property
    def features(self) -> pd.DataFrame:
        return describe_features(self.labels, self.source, self.id_column)


def quant_files(samples: Samples) -> dict[str, list[str]]:
    """Each sample's files, one per lane. A folder stands for the result file inside it."""
    column = require_column(samples.rows.columns, "quant", samples.source)
    files, problems = {}, Problems()
    for sample, cells in samples.rows[column].groupby(samples.rows["sample"]):
        files[str(sample)] = sorted({_file_of(cell) for cell in cells if cell})
        if not files[str(sample)]:
            problems.add(f"{samples.where(str(sample), column)}: no file is named.")
    problems.raise_any()
    return files


def _file_of(cell: str) -> str:
    inside = (Path(cell, name + ending) for name in FILES_IN_FOLDERS for ending in ("", ".gz"))
    return str(next((path for path in inside if path.is_file()), cell))


def read_quants(files: Mapping[str, list[str]], unit: str | None, result: Result) -> Abundances:
    """The cohort's matrix, in `unit` or else in the best unit that the first file has."""
    names = pd.Index(sorted(files), name="sample")
    columns: dict[str, pd.Series] = {}
    first, features = None, pd.DataFrame()
    for sample in names:
        for path in files[sample]:
            quant = _read_quant(path, sample, unit)
            first, unit = first or quant, quant.unit
            values = _by_id(quant, first)
            if sample in columns:
                if unit != "counts":
                    raise InputError(f"{path}: lanes of {sample!r} cannot be added up in {unit}.")
                values = values.add(columns[sample], fill_value=0)
            columns[sample] = values
            if quant is first or quant.assembled:
                features = pd.concat(
                    [features, quant.features.drop(features.index, errors="ignore")]
                )
    assert unit is not None
    comparable = ~features.index.str.fullmatch(PER_SAMPLE_IDS)
    result.tally(
        "transcripts whose id means the same in every sample",
        features.index,
        np.asarray(comparable),
        if_none="Merge the samples' assemblies, and quantify each sample against the merged one.",
    )
    features = features if comparable.all() else features[comparable]
    matrix = np.empty((len(features), len(names)))
    for at, sample in enumerate(names):
        matrix[:, at] = columns.pop(sample).reindex(features.index, fill_value=0)
    return Abundances(features, names, matrix, unit)


def _by_id(quant: Quantification, first: Quantification) -> pd.Series:
    """Unless it is assembled, a file must list the first's transcripts, and takes their ids."""
    ids = first.features.index
    if quant.labels["id"].equals(first.labels["id"]):
        return pd.Series(quant.values, ids)
    if quant.assembled:
        return pd.Series(quant.values, quant.features.index)
    positions = match_ids(ids, quant.features.index, quant.source)
    unmatched = ids[positions < 0].append(quant.features.index.delete(positions[positions >= 0]))
    if len(unmatched):
        raise InputError(
            f"{quant.source} and {first.source}: only one of them has {examples(unmatched)}. "
            "Is one cut short, or made with another reference?"
        )
    return pd.Series(quant.values[positions], ids)


def _read_quant(path: str, sample: str, unit: str | None) -> Quantification:
    if ".gtf" in map(str.lower, Path(path).suffixes):
        return _read_stringtie(path, unit)
    table = Table(path, expected=ID_COLUMNS)
    if (id_column := table.find(*ID_COLUMNS)) is None:
        raise InputError(
            f"{path}: this is no isoform result of salmon, kallisto, RSEM, StringTie or "
            f"Cufflinks. Its columns are {examples(table.columns)}."
        )
    # Cuffdiff keeps all its samples in one file.
    offered = {name: table.find(*columns) for name, columns in UNIT_COLUMNS.items()}
    offered["fpkm"] = offered["fpkm"] or table.find(f"{sample}_FPKM")
    unit, column = _chosen_unit(offered, unit, path)
    found = {
        "id": id_column,
        "gene": table.find("gene_id"),
        "gene_name": table.find("gene_short_name", "gene_name"),
    }
    roles = {role: name for role, name in found.items() if name}
    cells, values = table.split(list(roles.values()), [column])
    check_values(values, path, cells.index, pd.Index([column]), {})
    labels, assembled = cells.set_axis(list(roles), axis=1), id_column in ("tracking_id", "t_name")
    return Quantification(path, id_column, labels, values[:, 0], unit, assembled)


def _read_stringtie(path: str, unit: str | None) -> Quantification:
    rows = {
        number: gtf_attributes(fields[8])
        for number, fields in nine_columns(path)
        if fields[2] == "transcript"
    }
    cells = pd.DataFrame.from_dict(rows, orient="index", dtype="str")
    offered = {name.lower(): name if name in cells else None for name in ("TPM", "FPKM")}
    unit, column = _chosen_unit(offered, unit, path)
    values = to_numbers(cells[[column]].fillna(""), path)
    check_values(values, path, cells.index, pd.Index([column]), {})
    sources = {
        "id": ["reference_id", "transcript_id"],
        "gene": ["ref_gene_id", "gene_id"],
        "gene_name": ["ref_gene_name", "gene_name"],
    }
    labels = pd.DataFrame(
        {
            role: cells.reindex(columns=names).astype("str").bfill(axis=1)[names[0]].fillna("")
            for role, names in sources.items()
        }
    )
    return Quantification(path, "transcript_id", labels, values[:, 0], unit, True)


def _chosen_unit(offered: dict[str, str | None], unit: str | None, path: str) -> tuple[str, str]:
    present = {name: column for name, column in offered.items() if column}
    if not present:
        raise InputError(f"{path}: there is no column of counts, TPM or FPKM for this sample.")
    unit = unit or next(iter(present))
    if unit not in present:
        raise InputError(
            f"{path}: there are no values in {unit}, only in {' and '.join(present)}. "
            "Set `isoforms: {unit: ...}` to a unit that all the files have."
        )
    return unit, present[unit]

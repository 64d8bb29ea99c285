"""A dataset's files, checked and brought into the standard tables that all methods read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from isoprism.formats.feature_counts import EXON_ID, exon_ids, merge_feature_counts
from isoprism.formats.gene_map import read_gene_map
from isoprism.formats.matrix import read_matrix
from isoprism.formats.quant import read_quants
from isoprism.formats.results import read_json, read_table, row_chunks, write_result, write_table
from isoprism.formats.table import Table
from isoprism.model.abundances import Abundances
from isoprism.model.annotation import Annotation
from isoprism.model.errors import InputError, examples
from isoprism.model.identifiers import match_ids, note_dates
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings

LABELS = {
    "isoforms": ["isoform", "gene", "gene_name"],
    "genes": ["gene", "gene_name"],
    "exons": ["exon", "gene", "gene_name"],
}


def load_isoforms(
    settings: Settings,
    samples: Samples,
    files: Mapping[str, list[str]],
    annotation: Annotation | None,
    result: Result,
) -> Abundances:
    """Isoform abundances from a matrix or from each sample's `files`, each with its gene."""
    if "table" in settings:
        source, isoforms = settings["table"], read_matrix(settings, samples, result)
    else:
        source, isoforms = "the quant files", read_quants(files, settings.get("unit"), result)
    features = isoforms.features
    if "gene_map" in settings:
        genes = read_gene_map(settings["gene_map"], features.index)
        features = genes_from(genes, settings["gene_map"], features, result)
    elif annotation is not None and ("table" not in settings or (features["gene"] == "").all()):
        features = genes_from(annotation.transcripts, "the annotation", features, result)
    elif annotation is not None:
        features = features.assign(gene_name=_names_from(annotation, features))
    features = _without_dates(features, settings.get("gene_map", source), result)
    result.tally(
        "isoforms whose gene is known",
        features.index,
        (features["gene"] != "").to_numpy(),
        if_none=f"Give {source} a `gene` column, or set `gene_column`, `gene_map` "
        "or `reference: {annotation: ...}`.",
    )
    return _finished(replace(isoforms, features=features), source)


def load_features(
    kind: str,
    settings: Settings,
    samples: Samples,
    files: Mapping[str, list[str]],
    annotation: Annotation | None,
    result: Result,
) -> Abundances:
    """`genes` or `exons`, from a matrix or from each sample's featureCounts `files`."""
    source = settings.get("table", "featureCounts")
    matrix = (
        read_matrix(settings, samples, result, kind == "exons")
        if "table" in settings
        else merge_feature_counts(files, result)
    )
    features, ids = matrix.features, matrix.features.index
    if kind == "genes":
        features = features.assign(gene=ids)
        note_dates(ids, source, result)
    elif len(odd := ids[~ids.str.fullmatch(EXON_ID)]):
        raise InputError(
            f"{source}: an exon's id is like chr1:11874-12227:+, and {examples(odd, 3)} is not."
        )
    elif annotation is not None:
        exons = annotation.exons
        own = exon_ids(exons["contig"], exons["start"], exons["end"], exons["strand"])
        features = features.assign(
            gene=exons["gene"].groupby(own).min().reindex(ids).fillna(features["gene"])
        )
    if kind == "exons":
        features = _without_dates(features, source, result)
    if annotation is not None:
        features = features.assign(gene_name=_names_from(annotation, features))
    return _finished(replace(matrix, features=features), source)


def genes_from(
    known: pd.DataFrame, source: str, features: pd.DataFrame, result: Result
) -> pd.DataFrame:
    """The genes of `source`, with an account of what either side lacks."""
    positions = match_ids(features.index, known.index, source)
    found = positions >= 0
    if not found.any():
        raise InputError(
            f"{source} has none of the dataset's isoforms: it has {examples(known.index, 3)}, "
            f"and the dataset has {examples(features.index, 3)}."
        )
    if loose := int((features.index[found] != known.index[positions[found]]).sum()):
        result.note(f"{loose:,} isoforms match {source} only without their version suffix.")
    measured = np.isin(np.arange(len(known)), positions)
    result.tally(f"transcripts of {source} that were quantified", known.index, measured)
    genes = known[["gene", "gene_name"]].iloc[positions].set_axis(features.index)
    return genes.where(pd.Series(found, features.index), "", axis=0)


def _names_from(annotation: Annotation, features: pd.DataFrame) -> pd.Series:
    """Symbols for a matrix that has its own gene ids."""
    names = annotation.transcripts.groupby("gene")["gene_name"].max()
    codes, genes = pd.factorize(features["gene"])
    found = np.append(names.to_numpy(), "")[match_ids(genes, names.index, "the annotation")]
    return features["gene_name"].where(features["gene_name"] != "", found[codes])


def _without_dates(features: pd.DataFrame, source: str, result: Result) -> pd.DataFrame:
    """MARC1 and MARCH1 become one date, and their isoforms must not pass for one gene's."""
    dates = note_dates(pd.concat([features["gene"], features["gene_name"]]), source, result)
    return features.mask(features.isin(dates), "")


def _finished(matrix: Abundances, source: str) -> Abundances:
    flat = matrix.values.max(axis=0) == 0
    if flat.any():
        raise InputError(
            f"{source}: every value is 0 for {examples(matrix.samples[flat])}. "
            "Leave such samples out of the sheet."
        )
    return matrix.sorted()


def write_matrix(matrix: Abundances, record: str | Path, result: Result) -> None:
    """The standard table `isoforms.tsv` or `genes.tsv`, named after its record."""
    kind = Path(record).stem
    labels = matrix.features.assign(**{LABELS[kind][0]: matrix.features.index})[
        LABELS[kind]
    ].reset_index(drop=True)
    if len(taken := matrix.samples.intersection(LABELS[kind])):
        raise InputError(f"a sample cannot be called {taken[0]!r}: that names a column of ids.")

    def parts() -> Iterator[pd.DataFrame]:
        for rows in row_chunks(*matrix.values.shape):
            some = labels[rows]
            values = pd.DataFrame(matrix.values[rows], some.index, matrix.samples)
            yield pd.concat([some, values], axis=1)

    result.facts |= {"unit": matrix.unit, "log": dict(matrix.log)}
    write_table(Path(record).with_suffix(".tsv"), parts())
    write_result(result, record)


def open_matrix(record: str | Path) -> Abundances:
    """The standard table beside this record."""
    facts, labels = read_json(record)["facts"], LABELS[Path(record).stem]
    table = Table(Path(record).with_suffix(".tsv"), expected=labels[:1])
    names = pd.Index(table.columns[len(labels) :], name="sample")
    cells, values = table.split(labels, list(names))
    features = cells[["gene", "gene_name"]].set_axis(pd.Index(cells[labels[0]], name="id"))
    return Abundances(features, names, values, facts["unit"], facts["log"])


def open_genes(record: str | Path) -> Abundances:
    """The standard table of genes, or that of isoforms summed by gene."""
    matrix = open_matrix(record)
    return matrix if Path(record).stem == "genes" else matrix.summed()


def open_annotation(record: str | Path) -> Annotation:
    return Annotation(read_table(record, "annotation"))

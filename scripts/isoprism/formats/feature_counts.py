"""featureCounts: its annotation format, and its tables of genes or exons."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isoprism.formats.table import Table
from isoprism.model.abundances import Abundances
from isoprism.model.annotation import Annotation
from isoprism.model.arrays import Floats
from isoprism.model.results import Result
from isoprism.model.samples import Samples, find_column
from isoprism.whole_files import write_text

LABELS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
LEAST_ASSIGNED = 0.1
LANE = "\tlane "  # marks a sample's further columns; no trimmed name can hold it
EXON_ID = r".+:[0-9]+-[0-9]+:[-+.]"


def exon_ids(
    contigs: pd.Series, starts: pd.Series, ends: pd.Series, strands: pd.Series
) -> pd.Series:
    return contigs + ":" + starts.astype("str") + "-" + ends.astype("str") + ":" + strands


def feature_table(annotation: Annotation, kind: str) -> pd.DataFrame:
    """The SAF table that counts `genes`, or each distinct one of the `exons`."""
    exons = annotation.exons
    places = exons[["contig", "start", "end", "strand"]]
    ids = exons["gene"] if kind == "genes" else exon_ids(*(places[column] for column in places))
    return (
        pd.concat([ids, places], axis=1)
        .drop_duplicates()
        .set_axis(["GeneID", *LABELS[1:5]], axis=1)
    )


def is_feature_counts(table: Table) -> bool:
    return table.columns[: len(LABELS)] == LABELS


def name_samples(table: Table, samples: Samples | None) -> None:
    """Its columns are BAM paths. Name each by the sheet's `bam` column, its file or its folder."""
    known = {} if samples is None else {name: name for name in samples.names}
    if samples is not None and (column := find_column(samples.rows.columns, "bam")):
        known |= dict(zip(samples.rows[column], samples.rows["sample"], strict=True))
    named = list(LABELS)
    for path in map(Path, table.columns[len(LABELS) :]):
        stem = path.stem.partition("Aligned.")[0].rstrip("._") or path.parent.name
        spellings = (
            known.get(text)
            for text in (str(path), path.name, stem, path.name.partition(".")[0], path.parent.name)
        )
        name = next(filter(None, spellings), stem)
        named.append(f"{name}{LANE}{len(named)}" if name in named else name)
    table.columns = named


def write_options(facts: Mapping[str, Any], options: str, aliases: str) -> None:
    """What a scan learnt of a library, as featureCounts's arguments and its table of contigs."""
    strand = ["unstranded", "forward", "reverse"].index(facts["strandedness"])
    write_text(options, f"-s {strand}" + " -p --countReadPairs" * facts["paired"])
    write_text(aliases, "".join(f"{ours},{theirs}\n" for ours, theirs in facts["aliases"].items()))


def merge_feature_counts(files: Mapping[str, list[str]], result: Result) -> Abundances:
    """The sum of each sample's libraries. All files list the features of one SAF table."""
    names = pd.Index(sorted(files), name="sample")
    ids = pd.Index(_counts(files[names[0]][0], LABELS[:1])[0]["Geneid"], name="id")
    matrix = np.empty((len(ids), len(names)))
    for at, sample in enumerate(names):
        matrix[:, at] = sum(_counts(path, [])[1][:, 0] for path in files[sample])
        if min(map(_assigned_share, files[sample])) < LEAST_ASSIGNED:
            result.note(
                f"Under {LEAST_ASSIGNED:.0%} of the fragments of {sample!r} lie in annotated exons "
                "of their strand. Is its `strandedness` right?"
            )
    features = pd.DataFrame("", ids, ["gene", "gene_name"], dtype="str")
    return Abundances(features, names, matrix, "counts")


def _counts(path: str, labels: list[str]) -> tuple[pd.DataFrame, Floats]:
    table = Table(path, expected=LABELS[:1])
    return table.split(labels, table.columns[-1:])


def _assigned_share(path: str) -> float:
    outcomes = pd.read_csv(f"{path}.summary", sep="\t", index_col=0).iloc[:, 0]
    return outcomes["Assigned"] / max(outcomes["Assigned"] + outcomes["Unassigned_NoFeatures"], 1)

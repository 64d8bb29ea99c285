"""Transcripts and their exons."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from isoprism.model.events import junction_keys

EXON_COLUMNS = ["transcript", "gene", "gene_name", "contig", "strand", "start", "end"]


@dataclass(frozen=True)
class Annotation:
    """One row per exon of a transcript, by transcript and start. Both ends count from 1."""

    exons: pd.DataFrame

    @cached_property
    def transcripts(self) -> pd.DataFrame:
        """The gene, gene_name, contig and strand of each transcript."""
        first = self.exons.drop_duplicates("transcript")
        return first.set_index("transcript").drop(columns=["start", "end"])

    @cached_property
    def junctions(self) -> pd.DataFrame:
        """The distinct contig, strand, a and d of the introns, with a `key` for joins."""
        rows = self.introns[["contig", "strand", "a", "d"]].drop_duplicates()
        return rows.assign(key=junction_keys(rows["contig"], rows["a"], rows["d"]))

    @cached_property
    def contig_ends(self) -> pd.Series:
        """The last annotated base of each contig."""
        return self.exons.groupby("contig")["end"].max()

    @cached_property
    def introns(self) -> pd.DataFrame:
        """Junctions a-d, with the start of the exon before and the end of the one after."""
        before = self.exons[:-1].reset_index(drop=True)
        after = self.exons[1:].reset_index(drop=True)
        joined = before.assign(a=before["end"], d=after["start"], end=after["end"])
        return joined[
            (before["transcript"] == after["transcript"]) & (joined["d"] > joined["a"] + 1)
        ]

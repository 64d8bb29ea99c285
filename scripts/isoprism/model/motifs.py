"""Binding motifs, and the seven regions around a skipped exon in which they are sought."""

from typing import NamedTuple

from isoprism.model.arrays import Floats

# In transcript direction.
REGIONS = (
    "upstream_exon",
    "upstream_intron_start",
    "upstream_intron_end",
    "exon",
    "downstream_intron_start",
    "downstream_intron_end",
    "downstream_exon",
)


class Motif(NamedTuple):
    """`frequencies` is positions x A, C, G and T, estimated from `sites` sequences."""

    id: str
    protein: str
    frequencies: Floats
    sites: float

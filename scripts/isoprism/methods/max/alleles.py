"""One mutation on one stretch of the genome: its normal form, and what it does to an isoform."""

import re
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from isoprism.model.arrays import Integers
from isoprism.model.sequences import Stretch

LONGEST_ALLELE = 10_000
# A read that runs this far past an indel fits no other mutation by chance.
INDEL_REACH = 12


@dataclass(frozen=True)
class Allele:
    """`inserted` replaces start:end, as far left as it can, or up to `slack` further right."""

    name: str
    start: int
    end: int
    inserted: str
    slack: int

    @property
    def reach(self) -> tuple[int, int]:
        """Two mutations whose reaches overlap explain the same reads."""
        if self.end - self.start == len(self.inserted):
            return self.start, self.end - 1
        return self.start - INDEL_REACH, self.end + max(
            self.slack, len(self.inserted)
        ) + INDEL_REACH

    def touches(self, exons: Integers) -> bool:
        return bool(
            np.any(
                (exons[:, 0] <= self.end + self.slack - bool(self.end > self.start))
                & (exons[:, 1] + (self.end == self.start) >= self.start)
            )
        )

    def edit(self, exons: Integers, stretch: Stretch) -> tuple[int, int, str] | None:
        """The same change in an isoform's own positions, if it lies within one exon."""
        is_insertion = self.start == self.end
        for at in range(bisect_left(exons[:, 1], self.start), len(exons)):
            first, last = exons[at]
            if (shift := max(first + is_insertion - self.start, 0)) > self.slack:
                break
            if self.end + shift - (not is_insertion) <= last:
                start = np.sum(exons[:at, 1] - exons[:at, 0] + 1) + self.start + shift - first
                inserted = (self.inserted + stretch.bases(self.end, self.end + shift))[shift:]
                return (
                    int(start),
                    int(start) + self.end - self.start,
                    _without_introns(inserted, exons, stretch),
                )
        return None


def _without_introns(inserted: str, exons: Integers, stretch: Stretch) -> str:
    """A duplication that takes a whole intron along has it spliced out."""
    for start, end in zip(exons[:-1, 1] + 1, exons[1:, 0], strict=True):
        if 20 < end - start < len(inserted):
            inserted = inserted.replace(stretch.bases(start, end), "")
    return inserted


def normal_form(stretch: Stretch, pos: int, ref: str, alt: str) -> Allele | None:
    """None for what is no plain change of bases. An empty `ref` inserts after `pos`."""
    if (copied := re.fullmatch(r"<DUP:([0-9]+)>", alt)) and int(copied[1]) <= LONGEST_ALLELE:
        ref, alt = "", stretch.bases(pos + 1, pos + 1 + int(copied[1]))
    if (
        ref == alt
        or not re.fullmatch("[ACGTN]*>[ACGT]*", f"{ref}>{alt}")
        or len(ref + alt) > LONGEST_ALLELE
    ):
        return None
    start = pos + (ref == "")
    while ref and alt and ref[-1] == alt[-1]:
        ref, alt = ref[:-1], alt[:-1]
    while ref and alt and ref[0] == alt[0]:
        start, ref, alt = start + 1, ref[1:], alt[1:]
    if ref and alt:
        return Allele(f"{stretch.contig}:{start}:{ref}>{alt}", start, start + len(ref), alt, 0)
    moved = ref or alt
    while (anchor := stretch.bases(start - 1, start)) == moved[-1] != "N":
        start, moved = start - 1, anchor + moved[:-1]
    end, slack = start + len(ref), 0
    while stretch.bases(end + slack, end + slack + 1) == moved[slack % len(moved)] != "N":
        slack += 1
    ref, alt = (moved, "") if ref else ("", moved)
    return Allele(
        f"{stretch.contig}:{start - 1}:{anchor}{ref}>{anchor}{alt}", start, end, alt, slack
    )

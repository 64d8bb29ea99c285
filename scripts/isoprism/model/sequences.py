"""Bases as text and as codes, stretches of a genome, and batches of sequenced fragments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from isoprism.model.arrays import Bytes, Integers

COMPLEMENTS = str.maketrans("ACGTMKRYVBHD", "TGCAKMYRBVDH")
LETTERS = np.frombuffer(b"ACGTN", np.uint8)
UNKNOWN = 4
CODES = np.full(256, UNKNOWN, np.uint8)
CODES[list(b"ACGTUacgtu")] = [0, 1, 2, 3, 3] * 2
LONGEST_READ = 600


class Fragments(NamedTuple):
    """`bases` is fragments x 2 mates x positions, as codes. A mate that is absent has length 0."""

    bases: Bytes
    lengths: Integers


@dataclass(frozen=True)
class Stretch:
    """The plus strand of a contig from the position `first` on, with N where it is unknown."""

    contig: str
    first: int
    text: str

    @classmethod
    def of_exons(cls, contig: str, isoforms: Iterable[tuple[Integers, str]]) -> "Stretch":
        """From each isoform's exons (starts and ends) and its sequence."""
        listed = list(isoforms)
        first = min(int(exons[0, 0]) for exons, _ in listed)
        bases = bytearray(b"N" * (max(exons[-1, 1] for exons, _ in listed) - first + 1))
        for exons, sequence in listed:
            done = 0
            for start, end in exons - first:
                bases[start : end + 1] = sequence[done : done + end - start + 1].encode(
                    "ascii", "replace"
                )
                done += end - start + 1
        return cls(contig, first, bases.decode())

    def bases(self, start: int, end: int) -> str:
        """From `start` up to but not including `end`."""
        lead = min(max(self.first - start, 0), end - start)
        known = self.text[max(start - self.first, 0) : max(end - self.first, 0)]
        return ("N" * lead + known).ljust(end - start, "N")

    def spliced(self, exons: Integers) -> str:
        return "".join(self.bases(start, end + 1) for start, end in exons)

    def agrees(self, pos: int, ref: str) -> bool | None:
        """None if no base of `ref` can be checked."""
        pairs = [
            pair
            for pair in zip(ref, self.bases(pos, pos + len(ref)), strict=True)
            if "N" not in pair
        ]
        return all(own == other for own, other in pairs) if pairs else None

    def intron(self, a: int, d: int) -> tuple[str, str]:
        """The intron between the exon bases a and d, as `require_splice_sites` takes it."""
        return f"{self.contig}:{a + 1}-{d - 1}", self.bases(a, a + 4) + self.bases(d - 3, d + 1)


def reverse_complement(sequence: str) -> str:
    return sequence.translate(COMPLEMENTS)[::-1]


def encode(sequence: str) -> Bytes:
    """A, C, G and T are 0 to 3, so that a base's complement is 3 less itself."""
    return CODES[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]


def decode(codes: Bytes) -> str:
    return LETTERS[codes].tobytes().decode()


def stack_reads(parts: Sequence[Bytes]) -> Bytes:
    """Join arrays of reads whose last axes differ in width."""
    width = max(part.shape[-1] for part in parts)
    margins = [(0, 0)] * (parts[0].ndim - 1)
    return np.concatenate([np.pad(part, [*margins, (0, width - part.shape[-1])]) for part in parts])


def join_fragments(parts: Sequence[Fragments]) -> Fragments:
    return Fragments(
        stack_reads([part.bases for part in parts]), np.concatenate([p.lengths for p in parts])
    )

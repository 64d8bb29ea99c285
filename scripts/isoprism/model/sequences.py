"""Bases as text and as codes, and batches of sequenced fragments."""

from collections.abc import Sequence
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

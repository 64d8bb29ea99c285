"""An index of the reference in which a mutant costs only the words that its edit makes new."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from isoprism.compiled import kernel
from isoprism.model.arrays import Bytes, Flags, Integers
from isoprism.model.mutations import MutantReference
from isoprism.model.sequences import LONGEST_READ, UNKNOWN, encode

SEED = 16
MOST_DIAGONALS = 2048
START, END, FIRST, SIZE = range(4)


class Index(NamedTuple):
    """Sequence s lies at `text[starts[s]:][:lengths[s]]`, between gaps of N.

    Its edits are the rows `bounds[s]:bounds[s + 1]` of `edits`: START and END within it, and the
    FIRST and the SIZE of what is inserted, which also lies in `text`. A seed is a word << 32 plus
    its place; those of a mutant count from the start of its wild type. `buckets` index the sorted
    seeds by their first bits.
    """

    text: Bytes
    starts: Integers
    lengths: Integers
    minus: Flags
    bounds: Integers
    edits: Integers
    seeds: NDArray[np.uint64]
    buckets: Integers
    shift: int


def build_index(reference: MutantReference, edits: pd.DataFrame) -> Index:
    """`edits` are sorted by row."""
    lengths = np.array(list(map(len, reference.texts)))
    sizes = edits["inserted"].str.len().to_numpy(np.int64)
    gaps = np.full(len(lengths), LONGEST_READ)
    np.maximum.at(gaps, edits["row"].to_numpy(), sizes + LONGEST_READ)
    ends = LONGEST_READ + np.cumsum(lengths + gaps)
    parts = [text + "N" * gap for text, gap in zip(reference.texts, gaps, strict=True)]
    text = encode("".join(["N" * LONGEST_READ, *parts, *edits["inserted"], "N" * SEED]))
    table = np.column_stack(
        [edits["start"], edits["end"], ends[-1] + np.cumsum(sizes) - sizes, sizes]
    )
    index = Index(
        text,
        ends - lengths - gaps,
        lengths,
        (reference.sequences["strand"] == "-").to_numpy(copy=True),
        np.searchsorted(edits["row"].to_numpy(), np.arange(len(lengths) + 1)),
        np.ascontiguousarray(table),
        np.empty(0, np.uint64),
        np.empty(0, np.int64),
        0,
    )
    seeds = _seeds(index)
    seeds.sort()
    bits = int(np.clip(len(seeds).bit_length() + 1, 10, 24))
    firsts = np.searchsorted(seeds, np.arange(1 << bits, dtype=np.uint64) << np.uint64(64 - bits))
    return index._replace(seeds=seeds, buckets=np.append(firsts, len(seeds)), shift=2 * SEED - bits)


@kernel
def _word(codes: Bytes, at: int) -> int:
    """-1 for a word with N, or of one base throughout."""
    word, worst = 0, 0
    for offset in range(SEED):
        code: Any = np.int64(codes[np.uint64(at + offset)])
        word, worst = word << 2 | code & 3, max(worst, code)
    return -1 if worst >= UNKNOWN or word == (word & 3) * 0x55555555 else word


@kernel
def _seeds(index: Index) -> NDArray[np.uint64]:
    text, edits = index.text, index.edits
    seeds, count = np.empty(index.lengths.sum() + (edits[:, SIZE] + SEED).sum(), np.int64), 0
    for row, origin in enumerate(index.starts):
        for at in range(origin, origin + index.lengths[row]):
            word = _word(text, at)
            if word >= 0:
                seeds[count], count = word << 32 | at, count + 1
        for edit in range(index.bounds[row], index.bounds[row + 1]):
            left, right = origin + edits[edit, START] - SEED + 1, origin + edits[edit, END]
            first, size = edits[edit, FIRST], edits[edit, SIZE]
            patch = np.empty(size + 2 * SEED - 2, np.uint8)
            for at in range(len(patch)):
                past = at - SEED + 1 - size
                patch[at] = text[
                    left + at if past < -size else first + size + past if past < 0 else right + past
                ]
            for at in range(size + SEED - 1):
                word, resumed = _word(patch, at), max(right - SEED + 1 - size + at, 0)
                if word >= 0 and word != _word(text, left + at) and word != _word(text, resumed):
                    seeds[count], count = word << 32 | left + at, count + 1
    return seeds[:count].view(np.uint64)


@kernel
def find_diagonals(index: Index, read: Bytes, length: int, found: Integers) -> int:
    """Write the places where the read's seeds say that it starts, ascending; return how many."""
    count, at, seeds, buckets = 0, 0, index.seeds, index.buckets
    while at + SEED <= length:
        word, step = _word(read, at), 3
        if word >= 0:
            for entry in range(buckets[word >> index.shift], buckets[(word >> index.shift) + 1]):
                if np.int64(seeds[entry] >> np.uint64(32)) == word:
                    place, step = (np.int64(seeds[entry]) & 0xFFFFFFFF) - at, SEED
                    slot = count
                    while slot > 0 and found[slot - 1] > place:
                        slot -= 1
                    if (slot == 0 or found[slot - 1] != place) and count < len(found):
                        for later in range(count, slot, -1):
                            found[later] = found[later - 1]
                        found[slot], count = place, count + 1
        at = at + step if at + SEED == length else min(at + step, length - SEED)
    return count


@kernel
def row_of(starts: Integers, diagonal: int) -> int:
    return np.searchsorted(starts, diagonal + LONGEST_READ - SEED + 1) - 1  # type: ignore[return-value]


@kernel
def both_strands(bases: Bytes, length: int, strands: Bytes) -> None:
    for at in range(length):
        strands[0, at] = bases[at]
        strands[1, length - 1 - at] = 3 - bases[at] if bases[at] < UNKNOWN else UNKNOWN

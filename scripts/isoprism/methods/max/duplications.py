"""Tandem duplications that no list holds, from reads that step back along an isoform."""

from collections import defaultdict

import numpy as np
import pandas as pd

from isoprism.compiled import kernel
from isoprism.methods.max.alleles import normal_form
from isoprism.methods.max.reference import MUTATION_COLUMNS, edits_of
from isoprism.methods.max.seeds import SEED, Index, both_strands, find_diagonals, row_of
from isoprism.model.arrays import Bytes, Integers
from isoprism.model.mutations import EDIT_COLUMNS, MutantReference
from isoprism.model.sequences import LONGEST_READ, Fragments, Stretch, decode

SHORTEST, LONGEST, LONGEST_FILLER = 9, 500, 30
FEWEST_WORDS = 6
MOST_PER_LOCUS = 10


class Junctions:
    """For each row, end of the first copy, start of the second and filler: where reads cross it."""

    def __init__(self) -> None:
        self.offsets: dict[tuple[int, int, int, str], set[int]] = defaultdict(set)

    def add(self, index: Index, fragments: Fragments) -> None:
        for fragment, mate, strand, row, end, start, left, right in _steps_back(
            index, *fragments
        ).tolist():
            read = fragments.bases[fragment, mate, : fragments.lengths[fragment, mate]]
            filler = (3 - read[::-1] if strand else read)[left:right]
            if filler.max(initial=0) <= 3:
                self.offsets[row, end, start, decode(filler)].add(left)


def new_duplications(
    reference: MutantReference, junctions: Junctions, known: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mutations and edits that are not among the `known` edits.

    Reads must cross a junction at two offsets, since copies from PCR share theirs.
    """
    sequences, seen = reference.targets, set(map(tuple, known.drop(columns="mutation").to_numpy()))
    ranked = sorted(
        (-len(offsets), key)
        for key, offsets in junctions.offsets.items()
        if len(offsets) > 1 and key[0] < len(sequences)
    )
    spans = reference.exons[["start", "end"]].to_numpy()
    rows = reference.exons.groupby("row").indices
    mutations, edits, taken = [], [], dict[str, int]()
    for _, (row, end, start, filler) in ranked:
        locus, exons = sequences["locus"][row], spans[rows[row]]
        borders = np.append(0, np.cumsum(exons[:, 1] - exons[:, 0] + 1))
        if (
            taken.get(locus, 0) >= MOST_PER_LOCUS
            or _is_circle(borders, start, end, filler)
            or _is_repeat(reference.texts[row], start, end)
        ):
            continue
        isoforms = {
            other: spans[rows[other]] for other in sequences.index[sequences["locus"] == locus]
        }
        stretch = Stretch.of_exons(
            sequences["contig"][row],
            ((own, reference.texts[other]) for other, own in isoforms.items()),
        )
        exon = np.searchsorted(borders, end) - 1
        anchor = int(exons[exon, 0] + end - 1 - borders[exon])
        allele = normal_form(stretch, anchor, "", filler + reference.texts[row][start:end])
        own = edits_of(allele, isoforms.items(), stretch) if allele else []
        if allele and own and not seen & {edit[1:] for edit in own}:
            seen |= {edit[1:] for edit in own}
            taken[locus] = taken.get(locus, 0) + 1
            edits += own
            mutations += [
                (allele.name, gene, "tested", *allele.reach)
                for gene in sequences["gene"][[edit[1] for edit in own]].unique()
            ]
    return (
        pd.DataFrame(mutations, columns=list(MUTATION_COLUMNS)).astype(MUTATION_COLUMNS),
        pd.DataFrame(edits, columns=list(EDIT_COLUMNS)).astype(EDIT_COLUMNS),
    )


def _is_repeat(text: str, start: int, end: int) -> bool:
    """Repeats vary in length between people, and polymerases slip on them."""
    copied = text[start:end]
    words = {copied[at : at + 3] for at in range(len(copied) - 2)}
    return (
        len(words) < FEWEST_WORDS or copied * 2 in text[max(2 * start - end, 0) : 2 * end - start]
    )


def _is_circle(borders: Integers, start: int, end: int, filler: str) -> bool:
    """Whole exons in a row again are a circular RNA. Like bases may hide the borders a little."""
    return not filler and any(
        start - shift in borders and end - shift in borders for shift in range(11)
    )


@kernel
def _steps_back(index: Index, bases: Bytes, lengths: Integers) -> Integers:
    """Reads whose two ends match one sequence exactly, the right end further back than the left."""
    found, text = [0][:0], index.text
    reads, diagonals = np.empty((2, LONGEST_READ), np.uint8), np.empty(256, np.int64)
    for number in range(4 * len(bases)):
        fragment, mate, strand = number >> 2, number >> 1 & 1, number & 1
        length, read = lengths[fragment, mate], reads[strand]
        both_strands(bases[fragment, mate], length, reads)
        count = find_diagonals(index, read, length, diagonals)
        for later in range(1, count):
            ahead, left = diagonals[later], 0
            while left < length and read[left] == text[ahead + left]:
                left += 1
            row = row_of(index.starts, ahead)
            for earlier in range(later if SEED <= left < length else 0):
                behind, right = diagonals[earlier], length
                while right > left and read[right - 1] == text[behind + right - 1]:
                    right -= 1
                end, start = ahead + left - index.starts[row], behind + right - index.starts[row]
                if (
                    length - right >= SEED
                    and right - left <= LONGEST_FILLER
                    and start >= 0
                    and SHORTEST <= end - start <= LONGEST
                ):
                    found.extend((fragment, mate, strand, row, end, start, left, right))
    return np.array(found).reshape(-1, 8)

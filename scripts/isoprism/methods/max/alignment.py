"""Each fragment's likelihood under every sequence, and under every mutant near it.

Reads are placed without gaps: an indel is explained by the mutant that has it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from isoprism.compiled import kernel, word_at
from isoprism.methods.max.seeds import (
    END,
    FIRST,
    MOST_DIAGONALS,
    SEED,
    SIZE,
    START,
    Index,
    both_strands,
    find_diagonals,
    row_of,
)
from isoprism.model.arrays import Bytes, Floats, Integers
from isoprism.model.sequences import LONGEST_READ, Fragments

LONGEST_FRAGMENT = 1000
OVERHANG = 8
MOST_PLACES = 32
UNPLACED = 1 << 20
# numba would compile a second copy of a kernel for a plain constant.
WILD_TYPE: Any = np.int64(-1)
# No single fragment speaks more surely for or against a mutation: it may be a chimera.
DOUBT = 1e-4
FAINTEST = 1e-7
STEPS_PER_NAT = 16


class Library(NamedTuple):
    """What the reads are like. `lengths` is the law of fragment lengths, from 0.

    `sense` is the share of fragments whose first read has the RNA's sequence.
    """

    error_rate: float
    sense: float
    lengths: Floats


class Alignments(NamedTuple):
    """Fragment f has the entries `starts[f]:starts[f + 1]`, and none if it fits nowhere.

    A column is a sequence, or the number of sequences plus an edit. Costs are in steps of minus
    log likelihood: a sequence's against the best one, and an edit's against its sequence.
    `best` has the mismatches, the length (0 if in doubt) and the sense (1 or 0) of the best place.
    """

    keys: Integers
    starts: Integers
    columns: Integers
    costs: Integers
    best: Integers


class _Work(NamedTuple):
    """Arrays by mate and strand; by side, the left mate being the one on the plus strand.

    `reads` has a spare row, since words are loaded past the end of a read.
    """

    reads: Bytes
    diagonals: Integers
    lengths: Integers
    ranges: Integers
    places: Integers
    best: Integers
    odds: Floats
    fitting: Floats


def align(index: Index, fragments: Fragments, library: Library) -> Alignments:
    odds = (library.error_rate / 3 / (1 - library.error_rate)) ** np.arange(2 * LONGEST_READ)
    work = _Work(
        np.zeros((3, 2, LONGEST_READ), np.uint8),
        np.zeros((2, 2, MOST_DIAGONALS), np.int64),
        np.zeros(2, np.int64),
        np.zeros((2, 2), np.int64),
        np.zeros((2, MOST_PLACES, 2), np.int64),
        np.zeros(3, np.int64),
        odds.astype(float),
        np.maximum(np.cumsum(library.lengths), 0.02),
    )
    return Alignments(*_align(index, *fragments, library, work))


@kernel
def _align(
    index: Index, bases: Bytes, lengths: Integers, library: Library, work: _Work
) -> tuple[Integers, Integers, Integers, Integers, Integers]:
    keys, starts = np.zeros(len(bases), np.int64), np.zeros(len(bases) + 1, np.int64)
    best, found = np.empty((len(bases), 3), np.int64), np.zeros((2, 2), np.int64)
    columns, costs = [0][:0], [0][:0]
    held = np.empty(2 * (len(index.starts) + len(index.edits)), np.int64)
    weights, n_sequences = np.empty(len(held)), len(index.starts)
    for fragment in range(len(bases)):
        for mate in range(2):
            work.lengths[mate] = length = lengths[fragment, mate]
            both_strands(bases[fragment, mate], length, work.reads[mate])
            for strand in range(2):
                found[mate, strand] = find_diagonals(
                    index, work.reads[mate, strand], length, work.diagonals[mate, strand]
                )
        work.best[0], top = UNPLACED, 0.0
        count: Any = np.int64(0)
        for left in range(2):
            count = _weigh_sequences(index, library, work, left, found, held, weights, count)
        for entry in range(count):
            top = max(top, weights[entry]) if held[entry] < n_sequences else top
        key, kept = 0, False
        for entry in range(count):
            is_sequence = held[entry] < n_sequences
            kept = weights[entry] >= FAINTEST * top if is_sequence else kept
            cost = round(-STEPS_PER_NAT * math.log(weights[entry] / (top if is_sequence else 1.0)))
            if kept and (is_sequence or cost != 0):
                columns.append(held[entry])
                costs.append(cost)
                key = ((key ^ held[entry] + 1) * 0x2545F4914F6CDD1D + cost) * 0x1F3D5B79A2C4E68B
                key ^= key >> 31
        keys[fragment], starts[fragment + 1] = key, len(columns)
        for field in range(3):
            best[fragment, field] = work.best[field]
    return keys, starts, np.array(columns), np.array(costs), best


@kernel
def _weigh_sequences(
    index: Index,
    library: Library,
    work: _Work,
    left: int,
    found: Integers,
    held: Integers,
    weights: Floats,
    count: int,
) -> int:
    """With this mate on the plus strand, add the sequences that hold both, and their edits."""
    ranges, diagonals, edits, starts = work.ranges, work.diagonals, index.edits, index.starts
    lead = 0 if work.lengths[left] else 1
    ranges[:] = 0
    while ranges[lead, 1] < found[left ^ lead, lead]:
        row = row_of(starts, diagonals[left ^ lead, lead, ranges[lead, 1]])
        origin, low, high, complete = starts[row], UNPLACED << 20, 0, True
        limit = starts[row + 1] - LONGEST_READ + SEED if row + 1 < len(starts) else len(index.text)
        for side in range(2):
            mate, at = left ^ side, ranges[side, 1]
            while (
                at < found[mate, side] and diagonals[mate, side, at] < origin - LONGEST_READ + SEED
            ):
                at += 1
            ranges[side, 0] = at
            while at < found[mate, side] and diagonals[mate, side, at] < limit:
                place = diagonals[mate, side, at] - origin
                low, high, at = min(low, place), max(high, place + work.lengths[mate]), at + 1
            ranges[side, 1] = at
            complete &= at > ranges[side, 0] or work.lengths[mate] == 0
        if not complete:
            continue
        sense, first = (left == 0) != index.minus[row], count
        held[count] = row
        weights[count] = _weigh(index, library, work, left, row, WILD_TYPE, sense)
        count += 1
        for edit in range(index.bounds[row], index.bounds[row + 1]):
            if (
                edits[edit, START] - edits[edit, SIZE] < high
                and edits[edit, END] + edits[edit, SIZE] > low
            ):
                held[count] = len(starts) + edit
                weights[count] = _weigh(index, library, work, left, row, edit, sense)
                count += 1
        floor = DOUBT * weights[first:count].max()
        if floor == 0:
            count = first
            continue
        # Where the wild type fails too, the fragment says nothing against an edit.
        least, wild = (1.0, floor) if weights[first] < floor else (DOUBT, weights[first])
        for entry in range(first + 1, count):
            weights[entry] = max(weights[entry] / wild, least)
        weights[first] = wild * (library.sense if sense else 1 - library.sense)
    return count


@kernel
def _weigh(
    index: Index, library: Library, work: _Work, left: int, row: int, edit: int, sense: bool
) -> float:
    """The likelihood under one version of a sequence, summed over the fragment's places on it."""
    text, places, lengths, origin = index.text, work.places, work.lengths, index.starts[row]
    start = end = index.lengths[row] + OVERHANG
    first = size = 0
    if edit >= 0:
        start, end = index.edits[edit, START], index.edits[edit, END]
        first, size = index.edits[edit, FIRST], index.edits[edit, SIZE]
    growth, allowed = size - end + start, 2 + (lengths[0] + lengths[1]) // 25
    total_length, n_left, n_right = index.lengths[row] + growth, 0, 0
    for side in range(2):
        mate, count = left ^ side, 0
        length, base = lengths[mate], (2 * mate + side) * LONGEST_READ
        for at in range(work.ranges[side, 0], work.ranges[side, 1]):
            for moved in range(1 + (growth != 0)):
                place = work.diagonals[mate, side, at] - origin + moved * growth
                fresh = (
                    -OVERHANG <= place <= total_length + OVERHANG - length and count < MOST_PLACES
                )
                for earlier in range(count):
                    fresh &= places[side, earlier, 0] != place
                if fresh:
                    before = min(max(start - place, 0), length)
                    through = min(max(start + size - place, 0), length)
                    wrong = _mismatches(work.reads, base, 0, before, text, origin + place)
                    wrong += _mismatches(
                        work.reads, base, before, through, text, first + place - start
                    )
                    wrong += _mismatches(
                        work.reads, base, through, length, text, origin + place - growth
                    )
                    if wrong <= allowed:
                        places[side, count, 0], places[side, count, 1], count = (
                            place,
                            wrong,
                            count + 1,
                        )
        if length == 0:
            places[side, 0, 0], places[side, 0, 1], count = 0, 0, 1
        if count == 0:
            return 0.0
        n_left, n_right = n_right, count
    total = 0.0
    for own in range(n_left):
        for other in range(n_right):
            wrong, span = places[0, own, 1] + places[1, other, 1], 0
            last = places[1, other, 0] + lengths[1 - left]
            if lengths[0] and lengths[1]:
                span = last - places[0, own, 0]
                chance = library.lengths[span] if 0 < span <= LONGEST_FRAGMENT else 0.0
            else:
                room = total_length - places[0, own, 0] if lengths[left] else last
                chance = work.fitting[min(max(room, 0), LONGEST_FRAGMENT)]
            if wrong <= allowed and chance > 0:
                total += chance * work.odds[wrong]
                if wrong < work.best[0]:
                    work.best[0], work.best[1], work.best[2] = wrong, span, sense
                elif wrong == work.best[0] and span != work.best[1]:
                    work.best[1] = 0
    return total


@kernel
def _mismatches(reads: Bytes, base: int, start: int, end: int, text: Bytes, place: int) -> int:
    """Eight bases at a time. Codes have three bits, which are folded into each byte's lowest."""
    wrong, lowest = 0, np.uint64(0x0101010101010101)
    for at in range(start, end, 8):
        differing = word_at(reads, base + at) ^ word_at(text, place + at)
        differing = (differing | differing >> np.uint64(1) | differing >> np.uint64(2)) & lowest
        differing <<= np.uint64(8 * max(at + 8 - end, 0))
        wrong += int(np.int64(differing * lowest >> np.uint64(56)))
    return wrong

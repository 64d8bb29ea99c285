"""The kernel that passes once over a BAM file's records.

A fragment is reduced to the junctions that its mates cross. Equal chains of junctions share a node
of a tree, so memory follows the number of distinct chains and not that of reads. Positions run on
through all contigs, counted from 1.
"""

from typing import Any, NamedTuple

import numpy as np

from isoprism.compiled import kernel
from isoprism.model.arrays import Bytes, Integers

BIN_BITS = 12
# An aligner leaves the last few bases of a spliced read in the intron, which is no retention.
BORDER_ANCHOR = 4
LEAST_QUALITY = 4
MOST_BLOCKS = 1 << 16
READS, UNIQUE, PAIRED, PROPER, FRAGMENTS, MAPPED_FRAGMENTS, BASES = range(7)


class Landmarks(NamedTuple):
    """What to look for. `*_bins` index the sorted arrays by position >> BIN_BITS.

    `borders` are the last bases before a retained intron's two edges. `forms` has a row per event:
    its start, its end and its four junctions. The events of bin b are
    `form_rows[form_bins[b]:form_bins[b + 1]]`.
    """

    offsets: Integers
    borders: Integers
    border_bins: Integers
    forms: Integers
    form_rows: Integers
    form_bins: Integers
    min_anchor: int


class Tallies(NamedTuple):
    """`nodes` has each chain's parent and last junction.

    `counts` is chains x 4: the first mate's strand, plus 2 for a pair that is not proper. `bodies`
    is events x fit x that strand.
    """

    nodes: Integers
    counts: Integers
    bodies: Integers
    totals: Integers


@kernel
def new_tables() -> tuple[Any, Any]:
    """The tree's edges, and the reads that wait for their mates. The root is node 0."""
    edges, waiting = {np.int64(0): np.int64(0)}, {np.int64(0): np.int64(0)}
    waiting.clear()
    return edges, waiting


@kernel
def table_size(table: Any) -> int:
    return len(table)


@kernel
def count_widowed(waiting: Any, counts: Integers) -> None:
    """Reads whose mates never came, as in a slice of a BAM file, are fragments all the same."""
    for state in waiting.values():
        counts[state >> 2, state & 3] += 1


@kernel
def int32_at(data: Bytes, at: int) -> int:
    """A little-endian 32-bit integer. Unsigned indices spare the check for negative ones."""
    low, one = np.uint64(at), np.uint64(1)
    value = np.int64(data[low]) | np.int64(data[low + one]) << 8
    return np.int32(
        value | np.int64(data[low + one + one]) << 16 | np.int64(data[low + one + one + one]) << 24
    )  # type: ignore[return-value]


@kernel
def _placements(data: Bytes, at: int, end: int) -> int:
    """The NH tag, or 0 if the record has none."""
    while at + 3 < end:
        kind = data[at + 2] | 32
        size = 1 if kind in (97, 99) else 2 if kind == 115 else 4
        if data[at] == 78 and data[at + 1] == 72:
            return int(data[at + 3]) + (int(data[at + 4]) << 8 if size > 1 and at + 4 < end else 0)
        at += 3
        if kind in (122, 104):
            while at < end and data[at]:
                at += 1
            size = 1
        elif kind == 98 and at + 5 <= end:
            kind = data[at] | 32
            size = 5 + max(int32_at(data, at + 1), 0) * (
                1 if kind == 99 else 2 if kind == 115 else 4
            )
        at += size
    return 0


@kernel
def aligned_blocks(data: Bytes, at: int, operations: int, first: int, blocks: Integers) -> int:
    """Write the first and last base of each stretch between introns, and return their number."""
    count, position = 0, first
    blocks[0, 0] = first
    for number in range(operations):
        operation = int32_at(data, at + 4 * number)
        code, length = operation & 15, (operation >> 4) & 0xFFFFFFF
        if code == 3:
            blocks[count, 1], position, count = position - 1, position + length, count + 1
            blocks[count, 0] = position
        elif code in (0, 2, 7, 8):
            position += length
    blocks[count, 1] = position - 1
    return count + 1


@kernel
def _child(edges: Any, nodes: Integers, parent: int, a: int, d: int) -> int:
    key = ((a * 0x2545F4914F6CDD1D + d) * 0x5851F42D4C957F2D + parent) * 0x14057B7EF767814F
    key ^= key >> 32
    if key in edges:
        return edges[key]
    node = edges[key] = len(edges)
    nodes[node, 0], nodes[node, 1], nodes[node, 2] = parent, a, d
    return node


@kernel
def _count_bodies(
    blocks: Integers, count: int, forms: Integers, rows: Integers, bodies: Integers, strand: int
) -> None:
    """MISO's classes: a read fits a form if it lies within it and has just its junctions."""
    first, last = blocks[0, 0], blocks[count - 1, 1]
    for row in rows:
        if first < forms[row, 0] or last > forms[row, 1]:
            continue
        fit = 0
        for form in range(2):
            matched, sound = 0, True
            for junction in range(2):
                a = forms[row, 2 + 4 * form + 2 * junction]
                d = forms[row, 3 + 4 * form + 2 * junction]
                if d > a + 1 and first < d and last > a:
                    sound &= (
                        matched + 1 < count
                        and blocks[matched, 1] == a
                        and blocks[matched + 1, 0] == d
                    )
                    matched += 1
            fit += (sound and matched == count - 1) << form
        if fit:
            bodies[row, fit - 1, strand] += 1


@kernel
def scan_records(
    data: Bytes, marks: Landmarks, edges: Any, waiting: Any, tallies: Tallies, blocks: Integers
) -> int:
    """Count whole records, until `tallies` may be full. Returns the bytes used; -1 at a bad one."""
    offsets, borders, border_bins, forms, form_rows, form_bins, min_anchor = marks
    nodes, counts, bodies, totals = tallies
    at = 0
    while at + 36 <= len(data) and len(edges) + 2 * MOST_BLOCKS < len(nodes):
        start, end = at, at + 4 + int32_at(data, at)
        if end > len(data):
            break
        contig = int32_at(data, at + 4)
        position = int32_at(data, at + 8)
        sizes = int32_at(data, at + 12)
        packed = int32_at(data, at + 16)
        flag = (packed >> 16) & 0xFFFF
        operations = packed & 0xFFFF
        n_bases = int32_at(data, at + 20)
        cigar = start + 36 + (sizes & 255)
        tags, at = cigar + 4 * operations + (n_bases + 1) // 2 + n_bases, end
        if n_bases < 0 or tags > end or contig >= len(offsets) - 1:
            return -1
        if flag & 0xB00:  # secondary, supplementary or failed
            continue
        paired, unmapped = flag & 1, flag & 4 != 0 or contig < 0
        totals[READS] += 1
        totals[FRAGMENTS] += flag & 0x80 == 0
        totals[MAPPED_FRAGMENTS] += flag & 0x80 == 0 and not unmapped
        placements = 0 if unmapped else _placements(data, tags, end)
        if unmapped or placements > 1 or (placements == 0 and (sizes >> 8) & 255 < LEAST_QUALITY):
            continue
        count = aligned_blocks(data, cigar, operations, offsets[contig] + position + 1, blocks)
        if position < 0 or blocks[count - 1, 1] > offsets[contig + 1]:
            continue
        totals[UNIQUE] += 1
        totals[PAIRED] += paired
        totals[PROPER] += flag & 3 == 3
        strand = ((flag >> 4) ^ (flag >> 7 & paired)) & 1
        state, name = strand + 2 * (flag & 3 == 1), 0
        waits = paired and flag & 8 == 0 and int32_at(data, start + 24) == contig
        if waits:
            for letter in range(start + 36, cigar):
                name = (name ^ data[np.uint64(letter)]) * 1099511628211
            name ^= name >> 32
            if name in waiting:
                state, waits = waiting.pop(name), False
        node = state >> 2
        for block in range(count):
            first, last = blocks[block, 0], blocks[block, 1]
            totals[BASES] += last - first + 1
            border = border_bins[first >> BIN_BITS]
            while borders[border] + BORDER_ANCHOR <= last and len(edges) + MOST_BLOCKS < len(nodes):
                if borders[border] - BORDER_ANCHOR + 1 >= first:
                    node = _child(edges, nodes, node, borders[border], borders[border] + 1)
                border += 1
            if (
                block + 1 < count
                and min(last - blocks[0, 0], blocks[count - 1, 1] - blocks[block + 1, 0]) + 1
                >= min_anchor
            ):
                node = _child(edges, nodes, node, last, blocks[block + 1, 0])
        if waits:
            waiting[name] = node << 2 | state & 3
        else:
            counts[node, state & 3] += 1
        if len(forms):
            own = blocks[0, 0] >> BIN_BITS
            _count_bodies(
                blocks, count, forms, form_rows[form_bins[own] : form_bins[own + 1]], bodies, strand
            )
    return at

"""Depth and junctions of a BAM file in a few windows, for a sashimi plot. It needs no index."""

from collections import Counter

import numpy as np
import pandas as pd

from isoprism.compiled import kernel
from isoprism.formats.bam import feed_records, open_bam
from isoprism.model.arrays import Bytes, Integers
from isoprism.model.contigs import plain_name
from isoprism.reads.records import LEAST_QUALITY, MOST_BLOCKS, aligned_blocks, int32_at


def window_coverage(
    path: str, windows: pd.DataFrame
) -> list[tuple[Integers, Counter[tuple[int, int]]]]:
    """For each row of contig, start and end: the reads at each base, and across each junction."""
    steps = [np.zeros(size + 2, np.int64) for size in windows["end"] - windows["start"]]
    junctions = [Counter[tuple[int, int]]() for _ in steps]

    def parse(data: Bytes) -> int:
        used, blocks = _blocks_in(data, bounds)
        for window in np.unique(blocks[:, 0]):
            _, first, last = bounds[window]
            _, starts, ends, before = blocks[blocks[:, 0] == window].T
            for places, sign in ((starts, 1), (ends + 1, -1)):
                np.add.at(steps[window], np.clip(places - first, 0, last - first + 1), sign)
            inside = (before >= first) & (starts <= last)
            junctions[window].update(
                zip(before[inside].tolist(), starts[inside].tolist(), strict=True)
            )
        return used

    with open_bam(path) as (lengths, stream):
        numbers = {plain_name(name): number for number, name in enumerate(lengths.index)}
        bounds = np.array(
            [
                (numbers.get(plain_name(name), -2), *ends)
                for name, *ends in windows[["contig", "start", "end"]].to_numpy()
            ]
        )
        feed_records(stream, path, parse)
    return [(np.cumsum(own[:-1]), crossed) for own, crossed in zip(steps, junctions, strict=True)]


@kernel
def _blocks_in(data: Bytes, bounds: Integers) -> tuple[int, Integers]:
    """Bytes used or -1, and rows of window, a block's ends, and the end of the block before it."""
    found, used, blocks = [0][:0], 0, np.empty((MOST_BLOCKS, 2), np.int64)
    while used + 36 <= len(data) and used + 4 + int32_at(data, used) <= len(data):
        end, cigar = used + 4 + int32_at(data, used), used + 36 + data[used + 12]
        flag, operations = int32_at(data, used + 16) >> 16, int32_at(data, used + 16) & 0xFFFF
        if cigar + 4 * operations > end:
            return -1, np.empty((0, 4), np.int64)
        for window in range(len(bounds)):
            if (
                int32_at(data, used + 4) == bounds[window, 0]
                and not flag & 0xB04
                and data[used + 13] >= LEAST_QUALITY
            ):
                count = aligned_blocks(
                    data, cigar, operations, int32_at(data, used + 8) + 1, blocks
                )
                if blocks[0, 0] <= bounds[window, 2] and blocks[count - 1, 1] >= bounds[window, 1]:
                    for at in range(count):
                        found.extend(
                            (window, blocks[at, 0], blocks[at, 1], blocks[at - 1, 1] if at else 0)
                        )
        used = end
    return used, np.array(found).reshape(-1, 4)

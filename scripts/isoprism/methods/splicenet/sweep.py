"""One pass over all pairs, tile by tile, that holds only the strongest and counts the rest.

A pair's score is the root of minus its log p-value. Tiles are the same however they are dealt to
blocks and threads, and so is the result.
"""

from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isoprism.compiled import kernel, spread
from isoprism.methods.splicenet.difference import Difference, change_scores
from isoprism.methods.splicenet.nodes import Network
from isoprism.methods.splicenet.trace import Group
from isoprism.model.arrays import Flags, Floats, Integers, Singles
from isoprism.model.settings import Settings

TILE = 1024
BINS_PER_UNIT, N_BINS = 2000, 14_000
# The groups' joint z above which a pair is likely to be an edge, and one group's that is so alone.
LIKELY, LIKELY_BY_LEADING, EVIDENT = 2.33, 4.5, 3.5
FAMILIES = ("control", "case", "likely", "other")


class Family:
    """Tests that are corrected together. A pair is first << 32 | second.

    `counts` is a histogram of the scores that were offered, followed by the number of tests.
    """

    def __init__(self, most: int) -> None:
        self.most, self.floor, self._lock = most, 0.0, Lock()
        self.counts = np.zeros(N_BINS + 1, np.int64)
        self.pairs, self.scores = np.empty(0, np.int64), np.empty(0, np.float32)

    def add(self, pairs: Integers, scores: Singles, n_tests: int) -> None:
        counts = np.bincount(
            np.minimum(scores * BINS_PER_UNIT, N_BINS - 1).astype(np.int32), minlength=N_BINS + 1
        )
        counts[-1], strong = n_tests, scores >= self.floor
        self.merge(pairs[strong], scores[strong], counts)

    def merge(self, pairs: Integers, scores: Singles, counts: Integers) -> None:
        with self._lock:
            self.counts += counts
            self.pairs, self.scores = np.append(self.pairs, pairs), np.append(self.scores, scores)
            if len(self.scores) > 2 * self.most:
                self.floor = float(np.partition(self.scores, -self.most)[-self.most])
                kept = self.scores >= self.floor
                self.pairs, self.scores = self.pairs[kept], self.scores[kept]

    def strongest(self) -> tuple[Integers, Singles]:
        order = np.lexsort((self.pairs, -self.scores))[: self.most]
        return self.pairs[order], self.scores[order]

    def arrays(self) -> dict[str, NDArray[Any]]:
        return dict(
            zip(("pairs", "scores", "counts"), (*self.strongest(), self.counts), strict=True)
        )


def cutoff(settings: Settings) -> float:
    """No larger p-value can be significant."""
    return (
        settings["significance_level"] if settings["inference"] == "published" else settings["fdr"]
    )


def sweep(
    network: Network, settings: Settings, block: int, n_blocks: int, threads: int
) -> dict[str, Family]:
    """The tiles of one block, counted from 0."""
    published, size = settings["inference"] == "published", len(network.loci)
    groups = [Group(bases, published) for bases in network.groups]
    least = np.sqrt(-np.log(cutoff(settings)))
    families = {name: Family(settings["max_edges"]) for name in FAMILIES}
    difference = (
        Difference(network.groups, network.partners) if len(groups) == 2 and not published else None
    )
    runs = [slice(start, min(start + TILE, size)) for start in range(0, size, TILE)]
    tiles = [(first, second) for at, first in enumerate(runs) for second in runs[at:]][
        block::n_blocks
    ]
    for group in groups:
        group.prepare()

    def of_tile(tile: tuple[slice, slice]) -> None:
        allowed, found = _allowed(network, *tile, settings["within_gene"]), []
        if not allowed.any():
            return
        for group, name in zip(groups, FAMILIES, strict=False):
            z, (kinds, table, step) = group.tile(*tile), group.table
            pairs, scores, n_tests = _score(
                z, allowed, tile[0].start, tile[1].start, group.scales, kinds, table, step, least
            )
            families[name].add(pairs, scores, n_tests)
            found.append((z, pairs, scores, n_tests))
        if difference is not None:
            _test_changes([own[0] for own in found], groups, difference, tile, families, least)
        elif len(groups) == 2:
            # The paper's difference: an edge of one group that the other lacks.
            for own, other in (found, found[::-1]):
                alone = ~np.isin(own[1], other[1], assume_unique=True, kind="sort")
                families["likely"].add(own[1][alone], own[2][alone], own[3])

    spread(of_tile, tiles, threads, "tiles")
    return families


def _allowed(network: Network, first: slice, second: slice, within_gene: bool) -> Flags:
    allowed = (network.loci[first, None] != network.loci[second]) | within_gene
    if network.sets.shape[1]:
        allowed &= (
            network.sets[first] @ network.wanted[second].T
            + network.wanted[first] @ network.sets[second].T
            > 0
        )
    return np.triu(allowed, 1) if first == second else allowed


def _test_changes(
    tiles: Sequence[Singles],
    groups: Sequence[Group],
    difference: Difference,
    tile: tuple[slice, slice],
    families: dict[str, Family],
    least: float,
) -> None:
    """Pairs that are likely edges of both groups together are corrected apart from the many others.

    That joint z is weighted to be independent of the difference, so the choice biases no test.
    """
    weights = np.array([own.bases.free for own in groups], np.float32)
    weights /= np.linalg.norm(weights)
    joint = weights[0] * tiles[0] + weights[1] * tiles[1]
    leading = weights[0] * groups[0].leading(*tile) + weights[1] * groups[1].leading(*tile)
    tested = ~np.isnan(joint)
    likely = tested & ((joint > LIKELY) | (leading > LIKELY_BY_LEADING))
    others = tested & ~likely
    for name, members, chosen in (
        ("likely", likely, likely),
        ("other", others, others & (np.maximum(*tiles) > EVIDENT)),
    ):
        first, second = np.divmod(np.flatnonzero(chosen), joint.shape[1])
        first, second = first + tile[0].start, second + tile[1].start
        scores = change_scores(difference.z_values(first, second)).astype(np.float32)
        families[name].add(
            (first << 32 | second)[scores >= least],
            scores[scores >= least],
            int(np.count_nonzero(members)),
        )


@kernel
def _score(
    tile: Singles,
    allowed: Flags,
    first: int,
    second: int,
    scales: Floats,
    kinds: Integers,
    table: Singles,
    step: float,
    least: float,
) -> tuple[Integers, Singles, int]:
    """Turn the tile into z, NaN for no test. Returns the pairs at `least`, and the tests."""
    pairs = np.empty(tile.size, np.int64)
    scores = np.empty(tile.size, np.float32)
    count = 0
    n_tests = 0
    others = scales[second : second + tile.shape[1]].astype(np.float32)
    places = np.empty(tile.shape[1] + 1, np.int64)
    point = 0
    while point + 2 < table.shape[2] and table[:, :, point + 1].max() < least:
        point += 1
    lowest = np.float32((point / step) ** 2)
    for row in range(len(tile)):
        scale, n_high = np.float32(scales[first + row]), 0
        for column in range(len(others)):
            tested = allowed[row, column] & (scale * others[column] > 0)
            tile[row, column] = (
                tile[row, column] * scale * others[column] if tested else np.float32(np.nan)
            )
            n_tests += tested
        for column in range(len(others)):
            places[np.uint64(n_high)] = column
            n_high += tile[row, column] > lowest
        for column in places[:n_high]:
            at = min(np.sqrt(tile[row, column]) * step, table.shape[2] - 1.001)
            one, other, below = kinds[first + row], kinds[second + column], int(at)
            score = table[one, other, below] + (at - below) * (
                table[one, other, below + 1] - table[one, other, below]
            )
            pairs[count], scores[count] = first + row << 32 | second + column, score
            count += score >= least
    return pairs[:count].copy(), scores[:count].copy(), n_tests

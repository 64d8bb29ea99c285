"""The trace statistic L, the sum of squared canonical correlations, and its laws under no edge.

L is the inner product of two nodes' projection matrices. The calibrated test leaves their diagonals
out, so that a sample which is unusual in both nodes makes no edge.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import betainc, betaln, chdtrc, log_ndtr

from isoprism.compiled import kernel
from isoprism.methods.splicenet.bases import Bases
from isoprism.model.arrays import Floats, Integers, Singles
from isoprism.stats.linear import cholesky

MOST_PROJECTED_BYTES = 500 << 20
ROWS_AT_ONCE = 1024
GRID = 256
# Robust bases are not quite as a rotation of normal data would leave them.
ALLOWANCE = 1.02


def log_tail(z: Floats, p: Any, q: Any, free: int, published: bool) -> Floats:
    """The log p-value of a standardised L: normal, or a beta law with L's exact moments."""
    if published:
        return log_ndtr(-z)
    width = np.minimum(p, q)
    mean = p * q / free / width
    variance = 2 * p * q * (free - p) * (free - q) / (free**2 * (free - 1) * (free + 2)) / width**2
    total = mean * (1 - mean) / variance - 1
    a = mean * total
    b = (1 - mean) * total
    rest = np.clip(1 - mean - z * np.sqrt(variance), 1e-4, 1)
    tail = betainc(b, a, rest)
    far = b * np.log(rest) + (a - 1) * np.log1p(-np.minimum(rest, 0.999)) - np.log(b) - betaln(a, b)
    return np.where(
        tail > 1e-280, np.log(np.maximum(tail, 1e-280)), np.minimum(far, np.log(1e-280))
    )


def bartlett(log_wilks: Floats, p: Integers, q: Integers, free: int) -> Floats:
    """The paper's comparator. It has no p-value where the exons outnumber the samples."""
    return np.where(
        p + q <= free, chdtrc(p * q, np.maximum((free - (p + q + 1) / 2) * log_wilks, 0)), np.nan
    )


class Group:
    """One group's tests. A pair's z is (L - centres . centres) * scale * scale."""

    def __init__(self, bases: Bases, published: bool) -> None:
        self.bases, self.published, self.ranks = bases, published, bases.ranks
        ranks, free, n_samples = self.ranks, bases.free, bases.rows.shape[1]
        self.centres, squares = ranks[:, None] / np.sqrt(free), ranks * (free - ranks) / free
        dimension = free**2 / 2
        if not published:
            uneven = _leverages(bases.rows, bases.starts) - np.outer(
                ranks / free, 1 - np.sum(bases.nuisance**2, axis=0)
            )
            self.centres = np.hstack([self.centres, uneven])
            squares = squares - np.sum(uneven**2, axis=1)
            dimension = (free * (free + 1) / 2 - n_samples) / ALLOWANCE**2
        self.scales = np.where(ranks > 0, dimension**0.25 / np.sqrt(np.maximum(squares, 1e-9)), 0)

    @cached_property
    def _vectors(self) -> Singles | None:
        """Each node's projection as a vector, where products of those cost less than of bases."""
        n_samples = self.bases.rows.shape[1]
        size = n_samples * (n_samples + 1) // 2
        if (
            size > 1.3 * n_samples * self.ranks.mean() ** 2
            or 4 * size * len(self.ranks) > MOST_PROJECTED_BYTES
        ):
            return None
        return _projections(self.bases.rows, self.bases.starts)

    @cached_property
    def table(self) -> tuple[Integers, Singles, float]:
        """Each node's kind, and for two kinds the root of -log p at `step` times the root of z."""
        ranks, kinds = np.unique(
            np.ones_like(self.ranks) if self.published else np.maximum(self.ranks, 1),
            return_inverse=True,
        )
        step = (GRID - 1) / np.sqrt(self.bases.free)
        logs = log_tail(
            (np.arange(GRID + 1) / step) ** 2,
            ranks[:, None, None],
            ranks[:, None],
            self.bases.free,
            self.published,
        )
        return (
            kinds,
            np.sqrt(-np.broadcast_to(logs, (len(ranks), len(ranks), GRID + 1))).astype(np.float32),
            step,
        )

    def prepare(self) -> None:
        """Fill the caches, before threads share them."""
        _ = self._vectors, self.table

    def tile(self, first: slice, second: slice) -> Singles:
        """L - centres . centres, for all pairs of two runs of nodes."""
        centres = self.centres[first].astype(np.float32) @ -self.centres[second].T.astype(
            np.float32
        )
        if self._vectors is not None:
            return np.add(centres, self._vectors[first] @ self._vectors[second].T, out=centres)
        rows, starts, _ = self.bases
        step = max(ROWS_AT_ONCE // max(self.ranks[first].max(), 1), 1)
        others = starts[second.start : second.stop + 1]
        for node in range(first.start, first.stop, step):
            own = starts[node : min(node + step, first.stop) + 1]
            _add_squares(
                rows[own[0] : own[-1]] @ rows[others[0] : others[-1]].T,
                own - own[0],
                others - others[0],
                centres[node - first.start :],
            )
        return centres

    def leading(self, first: slice, second: slice) -> Singles:
        """The z of the nodes' first components alone."""
        rows, starts, _ = self.bases
        own, others = (rows[np.minimum(starts[run], len(rows) - 1)] for run in (first, second))
        return (own @ others.T) ** 2 * np.float32(self.bases.free / 2**0.5) - np.float32(0.5**0.5)

    def test(self, first: Integers, second: Integers) -> dict[str, Floats]:
        """Some pairs in double precision: statistic, log_p and cca_p. NaN for an unusable node."""
        traces, wilks = _pair_statistics(self.bases.rows, self.bases.starts, first, second)
        shifts = [
            np.einsum(
                "ij,ij->i",
                self.centres[first[at : at + 10_000]],
                self.centres[second[at : at + 10_000]],
            )
            for at in range(0, len(first) + 1, 10_000)
        ]
        z = (traces - np.concatenate(shifts)) * self.scales[first] * self.scales[second]
        p, q, free = self.ranks[first], self.ranks[second], self.bases.free
        found = {
            "statistic": traces,
            "log_p": log_tail(z, p.clip(1), q.clip(1), free, self.published),
            "cca_p": bartlett(wilks, p, q, free),
        }
        return {name: np.where(p * q > 0, values, np.nan) for name, values in found.items()}


def _leverages(rows: Singles, starts: Integers) -> Floats:
    used, leverages = np.diff(starts) > 0, np.zeros((len(starts) - 1, rows.shape[1]))
    leverages[used] = np.add.reduceat(rows**2, starts[:-1][used]) if used.any() else 0
    return leverages


@kernel
def _projections(rows: Singles, starts: Integers) -> Singles:
    """The lower triangles, weighted so that a dot product is that of the whole matrices."""
    n_samples = rows.shape[1]
    vectors = np.zeros((len(starts) - 1, n_samples * (n_samples + 1) // 2), np.float32)
    for node in range(len(vectors)):
        for row in range(starts[node], starts[node + 1]):
            for sample in range(n_samples):
                part = vectors[node, sample * (sample + 1) // 2 :]
                factor = rows[row, sample] * np.float32(2**0.5)
                for other in range(sample):
                    part[other] += factor * rows[row, other]
                part[sample] += rows[row, sample] ** 2
    return vectors


@kernel
def _add_squares(products: Singles, own: Integers, others: Integers, sums: Singles) -> None:
    squares = np.empty(products.shape[1], np.float32)
    for node in range(len(own) - 1):
        squares[:] = 0
        for row in range(own[node], own[node + 1]):
            for column in range(len(squares)):
                squares[column] += products[row, column] ** 2
        for other in range(len(others) - 1):
            total = np.float32(0)
            for at in range(np.uint64(others[other]), np.uint64(others[other + 1])):
                total += squares[at]
            sums[node, other] += total


@kernel
def correlate(
    rows: Singles, first: int, p: int, second: int, q: int, cross: Floats, rest: Floats
) -> tuple[float, float]:
    """L and minus the log of Wilks's lambda, of p rows from `first` on and q from `second` on.

    Fills `cross` with their correlations R, and `rest` with the factor of I - RR'.
    """
    trace, determinant = 0.0, 1.0
    for one in range(p):
        for other in range(q):
            total = 0.0
            left = np.uint64(first + one)
            right = np.uint64(second + other)
            for sample in range(rows.shape[1]):
                total += np.float64(rows[left, sample]) * rows[right, sample]
            cross[one, other], trace = total, trace + total**2
        for earlier in range(one + 1):
            total = 1 + 1e-6 if earlier == one else 0.0
            for other in range(q):
                total -= cross[one, other] * cross[earlier, other]
            rest[one, earlier] = total
    if not cholesky(rest[:p, :p]):
        return trace, np.inf
    for one in range(p):
        determinant *= rest[one, one] ** 2 / (1 + 1e-6)
    return trace, -np.log(determinant)


@kernel
def _pair_statistics(
    rows: Singles, starts: Integers, first: Integers, second: Integers
) -> tuple[Floats, Floats]:
    size = np.diff(starts).max()
    traces = np.empty(len(first))
    wilks = np.empty(len(first))
    cross = np.empty((size, size))
    rest = np.empty((size, size))
    for pair in range(len(first)):
        a, b = first[pair], second[pair]
        p, q = starts[a + 1] - starts[a], starts[b + 1] - starts[b]
        traces[pair], wilks[pair] = correlate(rows, starts[a], p, starts[b], q, cross, rest)
    return traces, wilks

"""Whether two nodes depend on each other more in one group than in the other.

Dependence is minus the log of Wilks's lambda: twice the mutual information. Its bias is the same
with and without dependence, so groups of any sizes compare exactly once that is taken off. It is
compared on all components, and on the first ones alone, where most changes lie.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import digamma, log_ndtr, polygamma

from isoprism.compiled import kernel
from isoprism.methods.splicenet.bases import Bases
from isoprism.methods.splicenet.trace import correlate
from isoprism.model.arrays import Floats, Integers, Singles

# Below this size a statistic is no finding, and its variance is not refined.
WORTH_REFINING = 1.5


class Difference:
    def __init__(self, groups: Sequence[Bases], partners: Integers) -> None:
        self.groups, self.partners = groups, partners
        size = max(own.ranks.max() for own in groups) + 1
        self.moments = np.array([_null_moments(own.free, size) for own in groups])

    def z_values(self, first: Integers, second: Integers) -> Floats:
        """The larger of the two z, positive where the second group has more dependence."""
        (rows, starts, _), (other_rows, other_starts, _) = self.groups
        frees = np.array([own.free for own in self.groups], float)
        return _z_values(
            rows,
            starts,
            other_rows,
            other_starts,
            first,
            second,
            frees,
            self.moments,
            self.partners,
        )


def change_scores(z: Floats) -> Floats:
    """The root of minus the log p-value, which allows for two sides of two tests."""
    return np.sqrt(np.maximum(-log_ndtr(-np.abs(z)) - np.log(4), 0))


def _null_moments(free: int, size: int) -> Floats:
    """The mean and the variance without dependence, by the two ranks."""
    ranks = np.arange(size)
    whole = (free - ranks[:-1, None]) / 2
    left = np.maximum(whole - ranks / 2, 0.5)
    terms = np.array([digamma(whole) - digamma(left), polygamma(1, left) - polygamma(1, whole)])
    return np.pad(np.cumsum(terms, axis=1), [(0, 0), (1, 0), (0, 0)])


@kernel
def _z_values(
    rows: Singles,
    starts: Integers,
    other_rows: Singles,
    other_starts: Integers,
    first: Integers,
    second: Integers,
    frees: Floats,
    moments: Floats,
    partners: Integers,
) -> Floats:
    size, z_values = moments.shape[-1], np.zeros(len(first))
    cross, rest = np.empty((2, size, size)), np.empty((2, size, size))
    cross_0, cross_1, rest_0, rest_1 = cross[0], cross[1], rest[0], rest[1]
    for pair in range(len(first)):
        a, b = starts[first[pair]], starts[second[pair]]
        c, d = other_starts[first[pair]], other_starts[second[pair]]
        for p, q in ((starts[first[pair] + 1] - a, starts[second[pair] + 1] - b), (1, 1)):
            trace_0, wilks_0 = correlate(rows, a, p, b, q, cross_0, rest_0)
            trace_1, wilks_1 = correlate(other_rows, c, p, d, q, cross_1, rest_1)
            change = wilks_1 - moments[1, 0, p, q] - wilks_0 + moments[0, 0, p, q]
            # The variance is that of the null, plus 4 L / n for the L that the groups would share.
            shared = (_unbiased(trace_0, p, q, frees[0]) + _unbiased(trace_1, p, q, frees[1])) / 2
            variance = (
                moments[0, 1, p, q]
                + moments[1, 1, p, q]
                + 4 * shared * (1 / (frees[0] - 2) + 1 / (frees[1] - 2))
            )
            if change**2 > WORTH_REFINING**2 * variance:
                own = _influences(rows, a, p, b, q, cross_0, rest_0)
                other = _influences(other_rows, c, p, d, q, cross_1, rest_1)
                seen = len(own) * np.sum(own**2) + len(other) * np.sum(other**2)
                variance *= max(seen / (4 * (trace_0 + trace_1)), 1.0) * (
                    1 - _agreement(own, other, partners)
                )
            if math.isfinite(change) and change**2 > z_values[pair] ** 2 * variance:
                z_values[pair] = change / math.sqrt(variance)
    return z_values


@kernel
def _unbiased(trace: float, p: int, q: int, free: float) -> float:
    return max(trace - p * q / free, 0.0) / (1 - (p + q - 1) / free)


@kernel
def _influences(
    rows: Singles, first: int, p: int, second: int, q: int, cross: Floats, rest: Floats
) -> Floats:
    """Each sample's leverage in the first node, less that beyond the second. They sum to 0."""
    n_samples = rows.shape[1]
    influences, beyond = np.zeros(n_samples), np.empty((p, n_samples))
    for one in range(p):
        own = beyond[one]
        for sample in range(n_samples):
            own[sample] = rows[first + one, sample]
            influences[sample] += own[sample] ** 2
        for other in range(q):
            row, slope = np.uint64(second + other), cross[one, other]
            for sample in range(n_samples):
                own[sample] -= slope * rows[row, sample]
        for earlier in range(one):
            for sample in range(n_samples):
                own[sample] -= rest[one, earlier] * beyond[earlier, sample]
        for sample in range(n_samples):
            own[sample] /= rest[one, one]
            influences[sample] -= own[sample] ** 2
    return influences


@kernel
def _agreement(own: Floats, other: Floats, partners: Integers) -> float:
    """The correlation of the groups' estimates through their patients, less 3 standard errors."""
    total = 0.0
    for patient in range(len(partners)):
        total += own[partners[patient, 0]] * other[partners[patient, 1]]
    correlation = 2 * total / (np.sum(own**2) + np.sum(other**2) + 1e-300)
    return max(correlation - 3 / math.sqrt(max(len(partners), 1)), 0.0)

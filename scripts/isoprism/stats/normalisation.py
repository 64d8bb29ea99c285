"""Making samples of different depth and composition comparable."""

import math

import numpy as np

from isoprism.model.arrays import Flags, Floats, Integers

FEWEST_STEADY = 20
SPARSE_TOTAL = 0.3


def size_factors(totals: Floats) -> Floats:
    """Median ratios of well-expressed features x samples, with a median of 1.

    When many features change in one direction, they drag a plain median along. So the median is
    taken again over the steadiest half of the features, which is chosen blind to any labels.
    """
    logs = np.log(np.maximum(totals, 1e-3 * totals.mean(axis=1, keepdims=True)))
    logs -= logs.mean(axis=1, keepdims=True)
    factors = np.median(logs, axis=0)
    for _ in range(3):
        variances = np.var(logs - factors, axis=1)
        steady = np.argsort(variances, kind="stable")[: max(len(logs) // 2, FEWEST_STEADY)]
        factors = np.median(logs[steady], axis=0)
    return np.exp(factors - np.median(factors))


def steady_log(values: Floats, factors: Floats, prior: float, noise: Floats | float) -> Floats:
    """log2(values / factors + prior), less the bias that counting noise gives a logarithm.

    The plain logarithm of a small count is lower, on average, where fewer reads were drawn, so
    groups of unequal depth would differ in every weak isoform. `noise` is a count's variance
    over its mean: 1 for Poisson counts, 1 - share for a share, and 0 for what is no count.
    """
    shifted = values + prior * factors
    return np.log2(shifted / factors) + values * noise / (shifted**2 * (2 * math.log(2)))


def share_logs(values: Floats, sizes: Integers, prior: float, are_counts: bool) -> Floats:
    """Log abundances after scaling each group of rows to one total in all samples.

    A prior count damps the change of a small value more than that of a large one, so without this
    a change of the total would look like a change of shares. The common total is a low one,
    and a sample far below even that has no shares to speak of: it is drawn to the mean.
    """
    totals = np.add.reduceat(values, np.cumsum(sizes) - sizes)
    common = np.maximum(np.quantile(totals, 0.25, axis=1, keepdims=True, method="lower"), prior)
    totals = np.maximum(totals, 1e-9 * prior)
    noise = 1 - values / totals.repeat(sizes, axis=0) if are_counts else 0.0
    factors = (totals / common).repeat(sizes, axis=0)
    logs, weights = steady_log(values, factors, prior, noise), np.minimum(factors / SPARSE_TOTAL, 1)
    means = np.average(logs, axis=1, weights=weights, keepdims=True)
    return means + (logs - means) * weights


def trimmed_library_sizes(counts: Floats) -> Floats:
    """Of genes x samples: totals times edgeR's TMM factors (Robinson and Oshlack 2010)."""
    columns = np.ascontiguousarray(counts.T)
    totals = np.maximum(columns.sum(axis=1), 1)
    quartiles = np.quantile(columns, 0.75, axis=1) / totals
    sparse = np.median(quartiles) < 1e-20
    chosen = (
        np.sqrt(columns).sum(axis=1).argmax()
        if sparse
        else np.abs(quartiles - quartiles.mean()).argmin()
    )
    factors = np.array([_trimmed_ratio(own, columns[chosen]) for own in columns])
    return totals * np.exp(factors - factors.mean())


def _trimmed_ratio(own: Floats, reference: Floats) -> float:
    """The weighted mean log ratio, without the 30% of ratios and 5% of levels at each end."""
    both, own_total, total = (own > 0) & (reference > 0), own.sum(), reference.sum()
    own, reference = own[both], reference[both]
    if len(own) < 2:
        return 0.0
    ratios = own / reference
    kept = _is_central(ratios, 0.3) & _is_central(own * reference, 0.05)
    weights = 1 / np.maximum(
        1 / own[kept] - 1 / own_total + 1 / reference[kept] - 1 / total, 1e-300
    )
    return (
        float(np.log(ratios[kept] * total / own_total) @ weights / weights.sum())
        if kept.any()
        else 0.0
    )


def _is_central(values: Floats, trim: float) -> Flags:
    """By rank, with ties at their mean rank."""
    ordered, cut = np.sort(values), math.floor(len(values) * trim)
    low, high = ordered[cut], ordered[-cut - 1]
    ranks = (
        np.searchsorted(ordered, [low, high]) + np.searchsorted(ordered, [low, high], "right") + 1
    ) / 2
    above = values >= low if ranks[0] >= cut + 1 else values > low
    return above & (values <= high if ranks[1] <= len(values) - cut else values < high)

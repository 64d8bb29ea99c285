"""Differential expression by edgeR's quasi-likelihood F-test (Lund et al. 2012).

The steps are those of calcNormFactors, estimateDisp, glmQLFit and glmQLFTest in edgeR 3. The
dispersion's trend comes from a sample of the genes, which changes little: each gene's own
quasi-likelihood dispersion makes up for it.
"""

import math

import numpy as np
import pandas as pd
import scipy
from scipy.special import chdtrc, fdtrc

from isoprism.compiled import kernel
from isoprism.model.arrays import Floats, Integers
from isoprism.stats.blocked import Blocks, orthonormalise, residualise, weighted_dot
from isoprism.stats.moderation import variance_prior
from isoprism.stats.multiple_testing import benjamini_hochberg
from isoprism.stats.normalisation import trimmed_library_sizes

COUNTS_FOR_THE_TREND, FEWEST_FOR_THE_TREND = 200_000, 500
LOG_DISPERSIONS = np.log(0.1) + np.log(2) * np.arange(-10, 8, 1.5)
PRIOR_COUNT = 0.125
DEVIANCE, DF, SLOPE, ADJUSTED_LIKELIHOOD, LEAST_MEAN = range(5)


def quasi_likelihood_test(counts: Floats, design: Blocks) -> pd.DataFrame:
    """For genes x samples with some count each: log2_fold_change, log2_cpm, p_value, q_value."""
    counts = np.ascontiguousarray(counts[:, design.order], float)
    sizes, null = trimmed_library_sizes(counts), (design.starts, design.columns[:-1].copy())
    full = design.starts, design.columns
    if len(design.starts) == 2 and len(design.columns) == 1 and set(design.columns[0]) == {0, 1}:
        # Two groups alone are two blocks, whose fit needs no exponentials.
        full = np.searchsorted(design.columns[0], [0, 1, 2]), null[1]
    padded = sizes * (1 + 4 / sizes.mean())
    level = np.log2((counts @ (1 / padded) / len(sizes) + 2 / (sizes.mean() + 4)) * 1e6)
    dispersions = _trend(counts, sizes, level, *full)
    fit, reduced = (_fit(counts, sizes, dispersions, *model, 0.0, False) for model in (full, null))
    free, gain = fit[:, DF], np.maximum(reduced[:, DEVIANCE] - fit[:, DEVIANCE], 0)
    variances, known = fit[:, DEVIANCE].clip(0) / free.clip(1), free > 0
    prior = np.ones(len(counts))
    prior[known], prior_df = variance_prior(variances[known], free[known], [level[known]])
    variances = (free * variances + prior_df * prior) / (free + prior_df)
    p_values = fdtrc(1, np.minimum(free + prior_df, free.sum()), gain / variances)
    # Counts vary at least as Poisson's do.
    tight = variances * (1 + fit[:, LEAST_MEAN] * dispersions) < 1
    poisson = [
        _fit(counts[tight], sizes, np.full(tight.sum(), 1e-8), *model, 0.0, False)[:, DEVIANCE]
        for model in (null, full)
    ]
    p_values[tight] = np.maximum(p_values[tight], chdtrc(1, np.maximum(poisson[0] - poisson[1], 0)))
    change = _fit(counts, sizes, dispersions, *full, PRIOR_COUNT, False)[:, SLOPE] / math.log(2)
    return pd.DataFrame(
        {
            "log2_fold_change": change,
            "log2_cpm": level,
            "p_value": p_values,
            "q_value": benjamini_hochberg(p_values),
        }
    )


def _trend(
    counts: Floats, sizes: Floats, level: Floats, starts: Integers, columns: Floats
) -> Floats:
    """Where the adjusted likelihood of the genes near each level of expression is highest."""
    n_taken = min(max(COUNTS_FOR_THE_TREND // len(sizes), FEWEST_FOR_THE_TREND), len(counts))
    taken = np.argsort(level, kind="stable")[np.linspace(0, len(counts) - 1, n_taken).astype(int)]
    own = counts[taken]
    likelihoods = np.column_stack(
        [
            _fit(own, sizes, np.full(n_taken, value), starts, columns, 0.0, True)[
                :, ADJUSTED_LIKELIHOOD
            ]
            for value in np.exp(LOG_DISPERSIONS)
        ]
    )
    knots = np.quantile(level, np.linspace(0, 1, 50))
    distances = np.abs(level[taken] - knots[:, None])
    reach = np.quantile(
        distances, min(0.25 + 0.75 * math.sqrt(50 / len(counts)), 1), axis=1, keepdims=True
    )
    smooth = np.maximum(1 - (distances / (reach + 1e-9)) ** 3, 0) ** 3 @ likelihoods
    grid = np.linspace(LOG_DISPERSIONS[0], LOG_DISPERSIONS[-1], 1000)
    return np.exp(
        np.interp(
            level,
            knots,
            grid[
                scipy.interpolate.CubicSpline(LOG_DISPERSIONS, smooth, axis=1)(grid).argmax(axis=1)
            ],
        )
    )


@kernel
def _fit(
    counts: Floats,
    sizes: Floats,
    dispersions: Floats,
    starts: Integers,
    columns: Floats,
    prior: float,
    adjusted: bool,
) -> Floats:
    """Genes x the five quantities above. Without columns, the slope is last block over first."""
    found, n_samples = np.zeros((len(counts), 5)), len(sizes)
    observed, means, weights = np.empty(n_samples), np.empty(n_samples), np.empty(n_samples)
    basis, norms = np.empty_like(columns), np.empty(len(columns))
    added = prior * sizes / sizes.mean()
    sizes = sizes + 2 * added
    for gene in range(len(counts)):
        dispersion, row = dispersions[gene], found[gene]
        for at in range(n_samples):
            observed[at] = counts[gene, at] + added[at]
        _fit_blocks(observed, sizes, dispersion, starts, means)
        if len(columns):
            row[SLOPE] = _fit_columns(
                observed, dispersion, starts, columns, means, weights, basis, norms
            )
        else:
            row[SLOPE] = np.log(means[-1] / sizes[-1]) - np.log(means[0] / sizes[0])
        if prior == 0:
            for at in range(n_samples):
                weights[at] = (
                    means[at] / (1 + dispersion * means[at])
                    if means[at] > 1e-4 or observed[at] > 0
                    else 0.0
                )
            row[DF], row[LEAST_MEAN] = (
                orthonormalise(columns, weights, starts, basis, norms),
                means.min(),
            )
            if adjusted:
                row[ADJUSTED_LIKELIHOOD] = _adjusted_likelihood(
                    observed, means, 1 / dispersion, weights, starts, norms
                )
            else:
                row[DEVIANCE] = _deviance(observed, means, 1 / dispersion)
    return found


@kernel
def _fit_blocks(
    observed: Floats, sizes: Floats, dispersion: float, starts: Integers, means: Floats
) -> None:
    for block in range(len(starts) - 1):
        rows = slice(starts[block], starts[block + 1])
        own, size, fitted = observed[rows], sizes[rows], means[rows]
        rate = own.sum() / size.sum()
        for _ in range(50 if rate > 0 else 0):
            score = information = 0.0
            for at in range(len(own)):
                damping = 1 / (1 + dispersion * rate * size[at])
                score += (own[at] - rate * size[at]) * damping
                information += rate * size[at] * damping
            rate *= 1 + score / information
            if abs(score) < 1e-6 * information:
                break
        for at in range(len(own)):
            fitted[at] = rate * size[at]


@kernel
def _fit_columns(
    observed: Floats,
    dispersion: float,
    starts: Integers,
    columns: Floats,
    means: Floats,
    weights: Floats,
    basis: Floats,
    norms: Floats,
) -> float:
    """Newton's method from the blocks' fit on. Returns the last column's coefficient."""
    slope, working, rest = 0.0, np.empty(len(means)), np.empty(len(means))
    for _ in range(40):
        for at in range(len(means)):
            spread = 1 + dispersion * means[at]
            weights[at] = means[at] * (1 + dispersion * observed[at]) / spread**2
            working[at] = rest[at] = (
                (observed[at] - means[at]) / spread / weights[at] if weights[at] > 0 else 0.0
            )
        orthonormalise(columns, weights, starts, basis, norms)
        residualise(rest, weights, starts, basis, len(columns))
        largest = 1.0
        for at in range(len(means)):
            rest[at] = working[at] - rest[at] if weights[at] > 0 else 0.0
            largest = max(largest, abs(rest[at]))
        length = min(2 / largest, 1.0)
        slope += (
            length * weighted_dot(working, basis[-1], weights) / norms[-1] if norms[-1] else 0.0
        )
        for at in range(len(means)):
            means[at] *= math.exp(length * rest[at])
        if weighted_dot(rest, rest, weights) < 1e-6:
            break
    return slope


@kernel
def _deviance(observed: Floats, means: Floats, size: float) -> float:
    total = 0.0
    for at in range(len(means)):
        total -= (observed[at] + size) * math.log((observed[at] + size) / (means[at] + size))
        if observed[at] > 0:
            total += observed[at] * math.log(observed[at] / means[at])
    return 2 * total


@kernel
def _adjusted_likelihood(
    observed: Floats, means: Floats, size: float, weights: Floats, starts: Integers, norms: Floats
) -> float:
    """Cox and Reid's, less what does not depend on the dispersion."""
    total = len(means) * (size * math.log(size) - math.lgamma(size))
    for at in range(len(means)):
        total += math.lgamma(observed[at] + size) - (observed[at] + size) * math.log(
            means[at] + size
        )
        total += observed[at] * math.log(means[at]) if observed[at] > 0 else 0.0
    for block in range(len(starts) - 1):
        total -= math.log(max(weights[starts[block] : starts[block + 1]].sum(), 1e-10)) / 2
    for norm in norms:
        total -= math.log(max(norm, 1e-5))
    return total

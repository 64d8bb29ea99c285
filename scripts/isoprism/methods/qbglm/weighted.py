"""The calibrated test: a moderated t-test of inclusion ratios, against relabelled samples.

A sample's weight is 1 / (1 / depth + correlation), the inverse of a beta-binomial's variance. So
deep samples do not outvote the others where PSI varies between samples, and ratios of 0 and 1
need no care.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from isoprism.compiled import kernel, spread
from isoprism.methods.qbglm.quasi_binomial import Counts
from isoprism.model.arrays import Floats, Integers
from isoprism.stats.blocked import Blocks, orthonormalise, residualise, weighted_dot
from isoprism.stats.moderation import variance_prior
from isoprism.stats.permutation import pooled_p_values
from isoprism.stats.variability import LABELLINGS, inflation

NULL_SCORES, FEWEST_LABELLINGS, MOST_LABELLINGS = 100_000, 4, 500
FEWEST_IN_A_STRATUM, MOST_STRATA = 300, 3
LEAST_CORRELATION = 0.002
# The usual correlation counts as this many samples of each event's own.
PRIOR_SAMPLES = 10
CHUNK = 2000


class Sums(NamedTuple):
    """By event. `explained` has a column for the real labels, then one for each relabelling.

    `total` is the sum of squares without the labels, and `usual` what one degree of freedom of it
    would be at the usual correlation. `binomial` is the variance of one read. `sandwiches` are as
    `sandwich_ratios` gives them.
    """

    explained: Floats
    total: Floats
    free: Floats
    usual: Floats
    skew: Floats
    binomial: Floats
    sandwiches: Floats


def labellings_for(n_events: int) -> int:
    return int(np.clip(NULL_SCORES // n_events, FEWEST_LABELLINGS, MOST_LABELLINGS))


def calibrated_test(
    inclusion: Counts,
    exclusion: Counts,
    rows: Integers,
    samples: Integers,
    design: Blocks,
    labellings: Floats,
    threads: int,
) -> Floats:
    """As `published_test`. `labellings` is draws x samples, in the design's order."""
    labels, nuisance = np.vstack([design.columns[-1], labellings]), design.columns[:-1].copy()
    some = rows[:: max(len(rows) // CHUNK, 1)]
    usual = max(
        float(np.median(_correlations(inclusion, exclusion, some, samples))), LEAST_CORRELATION
    )
    parts = spread(
        lambda first: _sums(
            inclusion,
            exclusion,
            rows[first : first + CHUNK],
            samples,
            design.starts,
            nuisance,
            labels,
            usual,
        ),
        range(0, len(rows), CHUNK),
        threads,
        "chunks",
    )
    sums = Sums(*map(np.concatenate, zip(*parts, strict=True)))
    p_values, sound = np.full(len(rows), np.nan), (sums.free > 0) & ~np.isnan(sums.explained[:, 0])
    if sound.any():
        p_values[sound] = _against_relabellings(Sums(*(values[sound] for values in sums)))
    return p_values


def _against_relabellings(sums: Sums) -> Floats:
    free, explained = sums.free[:, None], sums.explained / sums.usual[:, None]
    residual = np.maximum((sums.total / sums.usual)[:, None] - explained, 0)
    # The prior is blind to the labels, and so the same for every labelling. Its trend follows
    # nothing that an effect inflates, or the strongest events would be each other's yardstick.
    blind = np.nanmean(residual, axis=1) / sums.free
    prior, prior_df = variance_prior(blind, sums.free, [np.log(sums.binomial)])
    # Wallace's (1959) normal deviate of t, squared and halved.
    scores = (
        (free + prior_df - 0.5) * np.log1p(explained / (residual + prior_df * prior[:, None])) / 2
    )
    scores[:, 0] /= inflation(sums.sandwiches)
    # Skewed ratios have heavier tails where the groups differ in size.
    count = int(np.clip(len(scores) // FEWEST_IN_A_STRATUM, 1, MOST_STRATA))
    strata = (
        (pd.Series(np.abs(sums.skew)).rank(method="first").to_numpy() - 1) * count // len(scores)
    )
    p_values = np.empty(len(scores))
    for stratum in range(count):
        own = strata == stratum
        p_values[own] = pooled_p_values(scores[own, 0], scores[own, 1:])
    return p_values


@kernel
def _ratios(
    inclusion: Counts, exclusion: Counts, samples: Integers, ratios: Floats, depths: Floats
) -> tuple[float, float]:
    """Fill both arrays. Returns the mean ratio, and the correlation by moments."""
    for at in range(len(samples)):
        ratios[at] = inclusion[np.uint64(samples[at])]
        depths[at] = exclusion[np.uint64(samples[at])]
    count = total = squares = noise = 0.0
    for at in range(len(samples)):
        depths[at] += ratios[at]
        inverse = 1 / depths[at] if depths[at] > 0 else 0.0
        ratios[at] *= inverse
        count, noise = count + (depths[at] > 0), noise + inverse
        total, squares = total + ratios[at], squares + ratios[at] ** 2
    mean = total / count
    variance = (squares - total * mean) / max(count - 1, 1) / max(mean * (1 - mean), 1e-12)
    return mean, min(max((variance - noise / count) / max(1 - noise / count, 0.1), 0.0), 1.0)


@kernel
def _correlations(
    inclusion: Counts, exclusion: Counts, rows: Integers, samples: Integers
) -> Floats:
    found, ratios, depths = np.empty(len(rows)), np.empty(len(samples)), np.empty(len(samples))
    for number, event in enumerate(rows):
        found[number] = _ratios(inclusion[event], exclusion[event], samples, ratios, depths)[1]
    return found


@kernel
def _sums(
    inclusion: Counts,
    exclusion: Counts,
    rows: Integers,
    samples: Integers,
    starts: Integers,
    nuisance: Floats,
    labels: Floats,
    usual: float,
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats, Floats]:
    explained = np.empty((len(rows), len(labels)))
    figures = np.empty((5, len(rows)))
    size = len(samples)
    ratios, depths, weights, label = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    basis, norms = np.empty_like(nuisance), np.empty(len(nuisance))
    sandwiches = np.full((len(rows), min(len(labels), LABELLINGS)), np.nan)
    for number, event in enumerate(rows):
        mean, own = _ratios(inclusion[event], exclusion[event], samples, ratios, depths)
        correlation = (size * own + PRIOR_SAMPLES * usual) / (size + PRIOR_SAMPLES)
        expected = 0.0
        count = 0.0
        for at in range(size):
            inverse = 1 / (1 + (depths[at] - 1) * correlation) if depths[at] > 0 else 0.0
            weights[at], count = depths[at] * inverse, count + (depths[at] > 0)
            expected += (1 + (depths[at] - 1) * usual) * inverse
        free = orthonormalise(nuisance, weights, starts, basis, norms) - 1
        residualise(ratios, weights, starts, basis, len(nuisance))
        total, cubes = weighted_dot(ratios, ratios, weights), 0.0
        for at in range(size):
            cubes += weights[at] * ratios[at] ** 3
        for draw in range(len(labels)):
            for at in range(size):
                label[at] = labels[draw, at]
            before = weighted_dot(label, label, weights)
            residualise(label, weights, starts, basis, len(nuisance))
            length = weighted_dot(label, label, weights)
            explained[number, draw] = np.nan
            if length > 1e-12 * before:
                slope = weighted_dot(label, ratios, weights) / length
                explained[number, draw] = slope**2 * length
                if draw < LABELLINGS:
                    sandwiches[number, draw] = (
                        _sandwich(ratios, label, weights, slope) * count / length
                    )
        figures[0, number], figures[1, number] = total, free
        figures[4, number] = max(mean * (1 - mean), 1e-6)
        figures[2, number] = figures[4, number] * expected / count
        figures[3, number] = cubes * np.sqrt(weights.sum()) / max(total, 1e-100) ** 1.5
    return explained, figures[0], figures[1], figures[2], figures[3], figures[4], sandwiches


@kernel
def _sandwich(ratios: Floats, label: Floats, weights: Floats, slope: float) -> float:
    weighed = plain = 0.0
    for at in range(len(ratios)):
        square = weights[at] * (ratios[at] - slope * label[at]) ** 2
        weighed, plain = weighed + weights[at] * label[at] ** 2 * square, plain + square
    return weighed / max(plain, 1e-100)

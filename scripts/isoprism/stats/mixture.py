"""The posterior share of one of two components, by integration instead of sampling."""

import math

import numpy as np

from isoprism.compiled import kernel
from isoprism.model.arrays import Floats

POINTS, SLOTS = 61, 1 << 16
# On the log odds, in widths of the peak: crowded at the mode, and thinning out in the tails.
STEPS = np.linspace(-math.asinh(16), math.asinh(16), POINTS)
OFFSETS, SPACING = np.sinh(STEPS), np.cosh(STEPS)


@kernel
def share_posteriors(counts: Floats, lengths: Floats) -> Floats:
    """The mean and the ends of the central 95% interval, 3 x cases; NaN without observations.

    `counts` is 3 x cases: observations that fit only the first component, only the second, and
    both. A component yields observations in proportion to its share and its row of `lengths`.
    The prior is uniform. This is MISO's model for two isoforms (Katz et al. 2010).
    """
    answers = np.full((3, counts.shape[1]), np.nan)
    grid = np.zeros((2, POINTS + 2))
    # Small counts recur, so each slot remembers the last case that fell into it.
    earlier, ratios = np.full(SLOTS, -1), lengths[0] / lengths[1]
    for case in range(counts.shape[1]):
        first, second, both = counts[0, case], counts[1, case], counts[2, case]
        slot = int(first * 251 + second + both * 8191 + ratios[case] * 1e6) % SLOTS
        like, earlier[slot] = earlier[slot], case
        known = like >= 0 and ratios[like] == ratios[case] and counts[0, like] == first
        if known and counts[1, like] == second and counts[2, like] == both:
            for row in range(3):
                answers[row, case] = answers[row, like]
        elif first + second + both > 0:
            _integrate(first, second, both, ratios[case], grid, answers[:, case])
    return answers


@kernel
def _integrate(
    first: float, second: float, both: float, ratio: float, grid: Floats, answer: Floats
) -> None:
    total = first + second + both
    # The density's slope is zero at the positive root of a quadratic in the odds.
    square, linear = ratio * (second + 1), (first + 1) * (1 + ratio) + both - 2 - total * ratio
    root = math.sqrt(linear**2 + 4 * square * (first + 1))
    mode = (linear + root) / (2 * square) if linear > 0 else 2 * (first + 1) / (root - linear)
    share, seen = mode / (1 + mode), ratio * mode / (1 + ratio * mode)
    curvature = total * seen * (1 - seen) - (both - 2) * share * (1 - share)
    width = 1 / math.sqrt(max(curvature, 0.5))
    peak = (both - 2) * math.log(1 + mode) - total * math.log(1 + ratio * mode)
    densities, below, mean = grid[0], grid[1], 0.0
    for at in range(POINTS):
        offset = width * OFFSETS[at]
        odds = mode * math.exp(offset)
        log_density = (first + 1) * offset - total * math.log(1 + ratio * odds) - peak
        densities[at + 1] = math.exp(log_density + (both - 2) * math.log(1 + odds)) * SPACING[at]
        mean += odds / (1 + odds) * densities[at + 1]
    answer[0] = mean / densities.sum()
    for at in range(2, POINTS + 1):
        inner, outer = densities[at - 1] + densities[at], densities[at - 2] + densities[at + 1]
        below[at] = below[at - 1] + (13 * inner - outer) / 24
    for end, level in ((1, 0.025), (2, 0.975)):
        odds = mode * math.exp(width * math.sinh(_step_at(level * below[POINTS], densities, below)))
        answer[end] = odds / (1 + odds)


@kernel
def _step_at(mass: float, densities: Floats, below: Floats) -> float:
    """Where the mass below reaches this, on the cubic between two points. The arrays are padded."""
    at = 1
    while below[at + 1] < mass:
        at += 1
    left, right, rise = densities[at], densities[at + 1], below[at + 1] - below[at]
    square, cube = 3 * rise - 2 * left - right, left + right - 2 * rise
    part = (mass - below[at]) / rise
    for _ in range(2):
        excess = below[at] + part * (left + part * (square + part * cube)) - mass
        part -= excess / (left + part * (2 * square + 3 * part * cube))
    return STEPS[at - 1] + part * (STEPS[1] - STEPS[0])

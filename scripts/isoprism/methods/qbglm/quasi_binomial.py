"""The paper's test: R's glm(cbind(inclusion, exclusion) ~ ..., quasibinomial).

It takes R's own steps and stops where R does, since R's standard errors come from the weights
before its last step. Samples with one row of the design are summed into a cell first.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, xlogy

from isoprism.compiled import kernel
from isoprism.model.arrays import Floats, Integers
from isoprism.stats.blocked import Blocks, orthonormalise, residualise, weighted_dot

Counts = NDArray[np.int32]
TABLED = 1 << 14
MOST_STEPS, TOLERANCE, FARTHEST = 25, 1e-8, 30


def published_test(
    inclusion: Counts, exclusion: Counts, rows: Integers, samples: Integers, design: Blocks
) -> Floats:
    """The p-values of some rows of events x samples. `samples` are the design's, in its order."""
    changes = np.any(np.diff(design.columns, axis=1) != 0, axis=0)
    firsts = np.union1d(design.starts, np.flatnonzero(changes) + 1)
    counts = np.arange(TABLED)
    logs = np.column_stack([np.log(counts + 0.5), xlogy(counts, counts)])
    cells = np.searchsorted(firsts, design.starts), design.columns[:, firsts[:-1]].copy()
    t_values, free = _fit(inclusion, exclusion, rows, samples, firsts, *cells, logs)
    return 2 * stdtr(np.where(free > 0, free, np.nan), -np.abs(t_values))


@kernel
def _fit(
    inclusion: Counts,
    exclusion: Counts,
    rows: Integers,
    samples: Integers,
    firsts: Integers,
    starts: Integers,
    columns: Floats,
    logs: Floats,
) -> tuple[Floats, Floats]:
    t_values, free, n_cells = np.full(len(rows), np.nan), np.zeros(len(rows)), len(firsts) - 1
    sums, basis, norms = np.empty((4, n_cells)), np.empty_like(columns), np.empty(len(columns))
    included, depth, weights, working = sums[0], sums[1], sums[2], sums[3]
    rest = np.empty(n_cells)
    chance = np.empty(n_cells)
    other = np.empty(n_cells)
    before = np.empty(n_cells)
    for number, event in enumerate(rows):
        saturated, beyond_cells = _start(
            inclusion[event], exclusion[event], samples, firsts, logs, sums
        )
        deviance = np.inf
        for step in range(MOST_STEPS):
            free[number] = orthonormalise(columns, weights, starts, basis, norms) + beyond_cells
            statistic, fitted = weighted_dot(working, basis[-1], weights), 0.0
            for cell in range(n_cells):
                rest[cell], before[cell] = working[cell], weights[cell]
            residualise(rest, weights, starts, basis, len(columns))
            for cell in range(n_cells):
                logit = working[cell] - rest[cell]
                odds = math.exp(-abs(logit)) if abs(logit) <= FARTHEST else 2.220446049250313e-16
                likely = 1 / (1 + odds)
                chance[cell], other[cell] = (
                    (likely, odds * likely) if logit > 0 else (odds * likely, likely)
                )
                unlikely = depth[cell] - included[cell] if logit > 0 else included[cell]
                fitted += depth[cell] * math.log(likely) - unlikely * abs(logit)
                weights[cell] = depth[cell] * chance[cell] * other[cell]
                excess = (
                    included[cell] * other[cell] - (depth[cell] - included[cell]) * chance[cell]
                )
                working[cell] = logit + excess / weights[cell] if depth[cell] else 0.0
            last, deviance = deviance, 2 * (saturated - fitted)
            if step and abs(deviance - last) < TOLERANCE * (abs(deviance) + 0.1):
                break
        pearson = 0.0
        for cell in range(n_cells):
            squares = 0.0
            for at in range(firsts[cell], firsts[cell + 1]):
                own, others = inclusion[event, samples[at]], exclusion[event, samples[at]]
                squares += (own * other[cell] - others * chance[cell]) ** 2 / max(own + others, 1)
            pearson += (
                squares * before[cell] * depth[cell] / weights[cell] ** 2 if depth[cell] else 0.0
            )
        if norms[-1]:
            t_values[number] = (
                statistic / math.sqrt(pearson / free[number]) if abs(statistic) > 1e-9 else 0.0
            )
    return t_values, free


@kernel
def _start(
    inclusion: Counts,
    exclusion: Counts,
    samples: Integers,
    firsts: Integers,
    logs: Floats,
    sums: Floats,
) -> tuple[float, int]:
    """Fill each cell's inclusion, depth, weight and working response from R's starting values.

    Returns the saturated log likelihood, and how many more samples than cells have reads.
    """
    saturated, spare = 0.0, 0
    for cell in range(len(firsts) - 1):
        included = depth = weight = response = 0.0
        for at in range(firsts[cell], firsts[cell + 1]):
            own, other = inclusion[samples[at]], exclusion[samples[at]]
            total = own + other
            if total < TABLED:
                logit = logs[own, 0] - logs[other, 0]
                saturated += logs[own, 1] + logs[other, 1] - logs[total, 1]
            else:
                logit = math.log((own + 0.5) / (other + 0.5))
                saturated += own * math.log(max(own, 1) / total) + other * math.log(
                    max(other, 1) / total
                )
            inverse = 1 / (total + 1)
            share = total * (own + 0.5) * (other + 0.5) * inverse**2
            included, depth, weight = included + own, depth + total, weight + share
            response += share * logit + (own - other) * inverse / 2
            spare += total > 0
        sums[0, cell], sums[1, cell], sums[2, cell] = included, depth, weight
        sums[3, cell] = response / weight if depth else 0.0
        spare -= depth > 0
    return saturated, spare

"""Logistic regression under glmnet's elastic net (Friedman et al. 2010), with cross-validation."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isoprism.compiled import kernel
from isoprism.model.arrays import Floats, Singles

N_LAMBDAS, PATIENCE, STRIDE = 100, 20, 10
# Folds need only a deviance, and the final model its coefficients.
SPECK = 1e-5
FOLD_TOLERANCE, FINAL_TOLERANCE = 3e-7, 1e-12
FREE_PRIOR_SD = 1.5


class Problem(NamedTuple):
    """`columns` is features x samples, centred and scaled.

    The first is all 1. It and the others up to `n_free` stand outside the net; all but the first
    of those have a normal prior instead.
    """

    columns: Singles
    outcomes: Singles
    n_free: int


class Fold(NamedTuple):
    training: Problem
    columns: Singles
    outcomes: Singles


class Tuned(NamedTuple):
    """`in_folds` has each fold's coefficients at the chosen `alpha` and `penalty`."""

    coefficients: Floats
    alpha: float
    penalty: float
    deviance: float
    in_folds: list[Floats]


def fit_path(
    problem: Problem, alpha: float, penalties: Floats, tolerance: float, start: Floats | None = None
) -> Floats:
    """Penalties x coefficients, each fit starting from the one before."""
    first = np.zeros(len(problem.columns)) if start is None else start.copy()
    return _path(*problem, float(alpha), np.ascontiguousarray(penalties, float), tolerance, first)


def penalty_grid(problem: Problem, alpha: float) -> Floats:
    """From the least penalty that keeps every feature out, down as far as glmnet goes."""
    columns, outcomes, n_free = problem
    plain = fit_path(Problem(columns[:n_free], outcomes, n_free), 1, np.ones(1), FINAL_TOLERANCE)[0]
    slopes = columns[n_free:] @ (outcomes - 1 / (1 + np.exp(-plain @ columns[:n_free]))).astype(
        np.float32
    )
    largest = max(np.abs(slopes).max(initial=0) / len(outcomes), 1e-6) / max(alpha, 1e-3)
    return largest * np.geomspace(1, 0.01 if len(slopes) > len(outcomes) else 1e-4, N_LAMBDAS)


def cross_validate(problem: Problem, folds: Sequence[Fold], alphas: Sequence[float]) -> Tuned:
    """The model at the alpha and penalty whose held-out deviance is least."""
    tried = [_search(folds, alpha, penalty_grid(problem, alpha)) for alpha in alphas]
    best = min(tried, key=lambda own: own.deviance)
    grid = penalty_grid(problem, best.alpha)
    near = fit_path(problem, best.alpha, grid[grid >= best.penalty], FOLD_TOLERANCE)[-1]
    found = fit_path(problem, best.alpha, np.array([best.penalty]), FINAL_TOLERANCE, near)[0]
    # At the largest penalty, rounding lets a speck of a feature in, which would still rank lines.
    found[problem.n_free :][np.abs(found[problem.n_free :]) < SPECK] = 0
    return best._replace(coefficients=found)


def _search(folds: Sequence[Fold], alpha: float, grid: Floats) -> Tuned:
    paths, deviances = [np.zeros((1, len(fold.columns))) for fold in folds], np.empty(0)
    for first in range(0, len(grid), STRIDE):
        losses = []
        for at, fold in enumerate(folds):
            found = fit_path(
                fold.training, alpha, grid[first : first + STRIDE], FOLD_TOLERANCE, paths[at][-1]
            )
            paths[at] = np.vstack([paths[at], found])
            margins = found.astype(np.float32) @ fold.columns * (2 * fold.outcomes - 1)
            # glmnet's bound on a probability, 1e-5, is a loss of 11.5.
            losses.append(np.minimum(np.logaddexp(0, -margins), 11.5129))
        deviances = np.append(deviances, 2 * np.hstack(losses).mean(axis=1, dtype=float))
        if len(deviances) - deviances.argmin() > PATIENCE:
            break
    best = int(deviances.argmin())
    return Tuned(
        np.empty(0), alpha, grid[best], deviances[best], [path[best + 1] for path in paths]
    )


@kernel
def _dot(first: Singles, second: Singles) -> float:
    total = np.float32(0)
    for at in range(len(first)):
        total += first[at] * second[at]
    return float(total)


@kernel
def _path(
    columns: Singles,
    outcomes: Singles,
    n_free: int,
    alpha: float,
    penalties: Floats,
    tolerance: float,
    coefficients: Floats,
) -> Floats:
    """Newton's steps, each solved by coordinate descent over the features that may enter."""
    n_features, n_samples = columns.shape
    path, working = np.empty((len(penalties), n_features)), np.empty(n_features, np.int64)
    weights, residuals = np.empty(n_samples, np.float32), np.empty(n_samples, np.float32)
    curvatures = np.empty(n_features)
    for step, penalty in enumerate(penalties):
        for feature in range(n_features if step > 1 else 0):
            # The path is smooth, so carry it on, but not across 0.
            carried = 2 * coefficients[feature] - path[step - 2, feature]
            coefficients[feature] = carried if carried * coefficients[feature] > 0 else 0.0
        for _ in range(100):
            _weigh(columns, outcomes, coefficients, weights, residuals)
            count = 0
            for feature in range(n_features):
                own = columns[feature]
                if (
                    feature < n_free
                    or coefficients[feature] != 0
                    or abs(_dot(own, residuals)) > n_samples * alpha * penalty
                ):
                    curvature = np.float32(0)
                    for at in range(n_samples):
                        curvature += weights[at] * own[at] * own[at]
                    working[count] = feature
                    curvatures[feature] = curvature / n_samples
                    count = count + 1
            sweeps = 1
            while (
                _sweep(
                    columns,
                    working[:count],
                    n_free,
                    alpha,
                    penalty,
                    curvatures,
                    weights,
                    residuals,
                    coefficients,
                )
                > tolerance
                and sweeps < 5000
            ):
                sweeps += 1
            if sweeps == 1:
                break
        for feature in range(n_features):
            path[step, feature] = coefficients[feature]
    return path


@kernel
def _weigh(
    columns: Singles, outcomes: Singles, coefficients: Floats, weights: Singles, residuals: Singles
) -> None:
    residuals[:] = 0
    for feature in range(len(columns)):
        if coefficients[feature] != 0:
            size = np.float32(coefficients[feature])
            for at in range(len(residuals)):
                residuals[at] += size * columns[feature, at]
    for at in range(len(residuals)):
        chance = 1 / (1 + math.exp(-residuals[at]))
        weights[at], residuals[at] = max(chance * (1 - chance), 1e-5), outcomes[at] - chance


@kernel
def _sweep(
    columns: Singles,
    working: NDArray[np.int64],
    n_free: int,
    alpha: float,
    penalty: float,
    curvatures: Floats,
    weights: Singles,
    residuals: Singles,
    coefficients: Floats,
) -> float:
    """Returns the largest drop of the objective that a coordinate made, doubled."""
    largest, n_samples = 0.0, len(residuals)
    for feature in working:
        lasso, ridge = alpha * penalty, (1 - alpha) * penalty
        if feature < n_free:
            lasso, ridge = 0.0, (feature > 0) / (n_samples * FREE_PRIOR_SD**2)
        row, slope = np.uint64(feature), np.float32(0)
        for at in range(n_samples):
            slope += columns[row, at] * residuals[at]
        target = slope / n_samples + curvatures[row] * coefficients[row]
        change = (
            math.copysign(max(abs(target) - lasso, 0.0), target) / (curvatures[row] + ridge + 1e-30)
            - coefficients[row]
        )
        if change != 0:
            coefficients[row] += change
            largest, size = max(largest, curvatures[row] * change**2), np.float32(change)
            for at in range(n_samples):
                residuals[at] -= size * weights[at] * columns[row, at]
    return largest

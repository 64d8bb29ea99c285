"""Weighted least squares in which runs of rows each have an intercept, at no cost in columns.

Block b is the rows `starts[b]:starts[b + 1]`. Rows may have weight 0.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from isoprism.compiled import kernel
from isoprism.model.arrays import Floats, Integers
from isoprism.model.variables import Variables
from isoprism.stats.design import covariate_columns

# The share of a column's sum of squares below which what is left of it is rounding.
ALIASED = 1e-22


class Blocks(NamedTuple):
    """`order` sorts the samples by block. `columns` x sorted samples has the tested one last."""

    order: Integers
    starts: Integers
    columns: Floats


def block_design(variables: Variables) -> Blocks:
    """The blocks are the patients or else the covariate with most categories."""
    covariates, labels = variables.covariates, variables.patients
    if labels is None and len(sizes := covariates.select_dtypes(exclude="number").nunique()):
        labels, covariates = covariates[sizes.idxmax()], covariates.drop(columns=sizes.idxmax())
    blocks = np.zeros(len(covariates), int) if labels is None else pd.factorize(labels)[0]
    tested = variables.interest if variables.is_numeric else variables.interest.cat.codes
    others = list(covariate_columns(covariates).T) if covariates.shape[1] else []
    columns = np.array([*others, tested], float)
    order = np.lexsort((*columns, blocks))
    return Blocks(
        order, np.searchsorted(blocks[order], np.arange(blocks.max() + 2)), columns[:, order].copy()
    )


@kernel
def weighted_dot(first: Floats, second: Floats, weights: Floats) -> float:
    total = 0.0
    for row in range(len(weights)):
        total += first[row] * second[row] * weights[row]
    return total


@kernel
def residualise(
    values: Floats, weights: Floats, starts: Integers, basis: Floats, count: int
) -> None:
    """In place, take out the blocks' means and the first `count` rows of an orthonormal basis."""
    for block in range(len(starts) - 1):
        first = np.uint64(starts[block])
        last = np.uint64(starts[block + 1])
        total = 0.0
        weight = 0.0
        for row in range(first, last):
            total += weights[row] * values[row]
            weight += weights[row]
        mean = total / weight if weight > 0 else 0.0
        for row in range(first, last):
            values[row] -= mean
    for column in range(count):
        slope = weighted_dot(values, basis[column], weights)
        for at in range(len(values)):
            values[at] -= slope * basis[column, at]


@kernel
def orthonormalise(
    columns: Floats, weights: Floats, starts: Integers, basis: Floats, norms: Floats
) -> int:
    """Fill `basis`, and each column's length beyond the earlier ones; both are 0 if it is aliased.

    Returns the residual degrees of freedom.
    """
    free = 0
    for block in range(len(starts) - 1):
        rows = 0
        for row in range(np.uint64(starts[block]), np.uint64(starts[block + 1])):
            rows += weights[row] > 0
        free += max(rows - 1, 0)
    for column in range(len(columns)):
        own = basis[column]
        for at in range(len(own)):
            own[at] = columns[column, at]
        before = weighted_dot(own, own, weights)
        residualise(own, weights, starts, basis, column)
        after = weighted_dot(own, own, weights)
        norms[column] = math.sqrt(after) if after > ALIASED * before else 0.0
        scale = 1 / norms[column] if norms[column] else 0.0
        for at in range(len(own)):
            own[at] *= scale
        free -= norms[column] > 0
    return free


def last_slopes(rows: Floats, design: Blocks) -> tuple[Floats, Floats, Floats, int]:
    """Plain least squares of each row, whose samples are in the design's order.

    Returns the tested column's slopes, those times its length, the residual variances, and their
    degrees of freedom.
    """
    basis = np.empty_like(design.columns)
    norms = np.empty(len(design.columns))
    sizes = np.diff(design.starts)
    free = max(
        orthonormalise(design.columns, np.ones(rows.shape[1]), design.starts, basis, norms), 1
    )
    centred = rows - (np.add.reduceat(rows, design.starts[:-1], axis=1) / sizes).repeat(
        sizes, axis=1
    )
    parts = centred @ basis.T
    left = np.maximum(np.einsum("ij,ij->i", centred, centred) - np.sum(parts**2, axis=1), 0)
    return parts[:, -1] / max(norms[-1], 1e-300), parts[:, -1], left / free, free
